import type { Verdict } from './run';

/** The verdicts of each subject, by its name. */
export type Results = ReadonlyMap<string, readonly Verdict[]>;

const MIN_STAGE_ONE_RECALL = 0.95;
const MAX_UNVERIFIED_SHARE = 0.02;
const MIN_EDIT_COUNT = 2000;
const MIN_PROJECT_COUNT = 15;

export function formatTable(results: Results): string {
  const formatRow = (name: string, verdicts: readonly Verdict[]) => {
    const totals = getTotals(verdicts);
    return [
      name,
      totals.editCount,
      totals.breakingEditCount,
      totals.falseCleanCount,
      totals.oldAsNewCount,
      totals.staleCount,
      `${totals.missedFileCount} of ${totals.brokenFileCount}`,
      `${totals.stageOneFoundCount} of ${totals.stageOneBrokenCount}`,
      `${totals.unverifiedCount} of ${verdicts.length}`,
      formatMedian(verdicts.flatMap(({ editMilliseconds }) => editMilliseconds ?? [])),
      formatMedian(verdicts.map(({ checkMilliseconds }) => checkMilliseconds)),
    ];
  };
  const header = ['Subject', 'Edits', 'Breaking', 'False Clean', 'Old as new', 'Stale', 'Broken files missed'];
  header.push('Found in stage 1', 'Unverified checks', 'Median edit', 'Median check');
  return [
    header,
    header.map(() => '---'),
    ...[...results].map(([name, verdicts]) => formatRow(name, verdicts)),
    formatRow('All', [...results.values()].flat()),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

/** A full run must also be large enough. */
export function listMissedTargets(results: Results, isFullRun = false): string[] {
  const verdicts = [...results.values()].flat();
  const totals = getTotals(verdicts);
  const projectCount = new Set(results.keys().map((name) => name.split('/')[1])).size;
  return [
    totals.falseCleanCount > 0 && 'a false Clean',
    totals.oldAsNewCount > 0 && 'an old problem was reported as new',
    totals.staleCount > 0 && 'a stale problem',
    totals.missedFileCount > 0 && 'a finished check missed a broken file',
    totals.stageOneFoundCount < MIN_STAGE_ONE_RECALL * totals.stageOneBrokenCount &&
      `stage 1 found under ${MIN_STAGE_ONE_RECALL * 100}% of broken files`,
    totals.unverifiedCount > MAX_UNVERIFIED_SHARE * verdicts.length &&
      `over ${MAX_UNVERIFIED_SHARE * 100}% of checks were Unverified`,
    totals.brokenFileCount === 0 && 'no edit broke a file',
    isFullRun && totals.editCount < MIN_EDIT_COUNT && `fewer than ${MIN_EDIT_COUNT} edits`,
    isFullRun && projectCount < MIN_PROJECT_COUNT && `fewer than ${MIN_PROJECT_COUNT} projects`,
  ].filter((target) => target !== false);
}

function getTotals(verdicts: readonly Verdict[]) {
  const sum = (getCount: (verdict: Verdict) => number | boolean) =>
    verdicts.reduce((total, verdict) => total + Number(getCount(verdict)), 0);
  const stageOneBrokenCount = sum(
    ({ stageOneMissedFiles, brokenFiles }) => stageOneMissedFiles !== undefined && brokenFiles.length,
  );
  return {
    editCount: sum(({ isUndo }) => !isUndo),
    breakingEditCount: sum(({ isUndo, brokenFiles }) => !isUndo && brokenFiles.length > 0),
    falseCleanCount: sum(({ falseCleanTools }) => falseCleanTools.length),
    oldAsNewCount: sum(({ oldAsNew }) => oldAsNew.length),
    staleCount: sum(({ stale }) => stale.length),
    brokenFileCount: sum(({ brokenFiles }) => brokenFiles.length),
    missedFileCount: sum(({ missedFiles }) => missedFiles.length),
    stageOneBrokenCount,
    stageOneFoundCount: stageOneBrokenCount - sum(({ stageOneMissedFiles }) => stageOneMissedFiles?.length ?? 0),
    unverifiedCount: sum(({ isCheckUnverified }) => isCheckUnverified),
  };
}

function formatMedian(milliseconds: number[]): string {
  const median = milliseconds.sort((a, b) => a - b)[milliseconds.length >> 1];
  return median === undefined ? '' : `${Math.round(median)} ms`;
}
