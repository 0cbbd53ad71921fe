import { formatCount } from '../base/format';
import type { ReportedProblem, VerdictData } from '../base/result';
import type { FeedEntry, FeedLine, VerdictKind } from '../base/status';
import { removeDuplicates } from './checkers/duplicates';
import type { Delivery, DeliveryHistory } from './deliveryLog';
import { type TrackedProblem, isOpenProblem } from './diagnosticStore';
import { type FileStatuses, listAwaitedCheckers } from './fileStatus';
import { SEVERITIES } from './problem';
import { type StatusInput, formatStatusLines } from './statusLines';

const MAX_LISTED_PER_FILE = 10;
const MAX_LISTED = 30;
const MAX_NAMED_FILES = 50;

/** Everything that a report is computed from. */
export interface ReportInput extends StatusInput {
  /** The session's problems that are not known to be old. */
  readonly problems: readonly TrackedProblem[];
  /** The statuses of all files, also those outside the request's scope. */
  readonly allStatuses: FileStatuses;
  readonly openIds: ReadonlySet<number>;
  /** The files that were edited or requested. Their problems come first. */
  readonly namedFiles: ReadonlySet<string>;
  readonly oldProblemCount: number;
  readonly offset: number;
}

export interface ReportLine extends Omit<FeedLine, 'problem'> {
  readonly problem?: TrackedProblem;
}

export interface Report {
  readonly data: VerdictData;
  readonly lines: readonly ReportLine[];
  readonly omitted: FeedEntry['omitted'];
  /** To be recorded once the agent has received the report. */
  readonly delivery: Delivery;
}

/** Computes the text and the data of a verdict. It changes no state. */
export function formatReport(input: ReportInput): Report {
  const { occasion, history, statuses, getDisplayPath } = input;
  const awaitedCheckers = listAwaitedCheckers(input.allStatuses);
  const current = removeDuplicates(
    (input.isPlanned ? input.problems : []).filter(
      (problem) => isCurrent(problem, input.allStatuses) && !awaitedCheckers.includes(problem.source ?? ''),
    ),
    ({ file, line, code, severity, origin }) => code && [file, line, code, severity, origin].join(),
  );
  // An error of unknown origin may be the session's own, so the agent must see it once.
  const blocksStop = ({ origin, severity, id, file }: TrackedProblem): boolean =>
    (origin === 'own' || (origin === 'unknown' && statuses.has(file) && !history.reportedIds.has(id))) &&
    severity === 'error' &&
    !history.stopKeys.has(id);
  const reported = sortProblems(current.filter(occasion === 'stop' ? blocksStop : isOpenProblem), input.namedFiles);
  const newProblems = reported.filter(({ id }) => !history.reportedIds.has(id));
  const stillOpen = occasion === 'late' ? [] : reported.filter(({ id }) => history.reportedIds.has(id));
  const isListed = ({ id, message }: TrackedProblem): boolean => history.listedMessages.get(id) === message;
  const repeated = stillOpen.filter(isListed);
  const page = selectPage([...newProblems, ...stillOpen.filter((each) => !isListed(each))], repeated, input);
  const fixedIds = [...history.reportedIds].filter((id) => !input.openIds.has(id));

  const lines: ReportLine[] = [];
  const addSection = (title: string, problems: readonly TrackedProblem[], suffix: string): void => {
    if (problems.length === 0) return;
    const members = new Set(problems);
    const fileCount = formatCount(new Set(problems.map(({ file }) => file)).size, 'file');
    const fixed = fixedIds.length > 0 && lines.length === 0 ? ` (${fixedIds.length} fixed)` : '';
    lines.push({ text: `${title}: ${problems.length} in ${fileCount}${suffix}${fixed}` });
    for (const problem of page.listed) if (members.has(problem)) lines.push(...formatProblem(problem, getDisplayPath));
    const omitted = page.omitted.filter((problem) => members.has(problem));
    const pagingHint = occasion === 'dryRun' ? '' : `; check with offset ${page.nextOffset} lists them`;
    if (omitted.length > 0)
      lines.push({ text: `${omitted.length} more: ${formatCountsByFile(omitted, getDisplayPath)}${pagingHint}` });
  };
  addSection('New problems', newProblems, input.isSinceHead ? ' since HEAD' : '');
  addSection('Still open', stillOpen, '');
  if (newProblems.some(({ hasBaseline }) => !hasBaseline))
    lines.push({
      text: 'No earlier state could be had for comparison, so all current problems are shown; some may be old.',
    });
  const status = formatStatusLines(input, { hasProblems: lines.length > 0, fixedCount: fixedIds.length });
  lines.push(...status.lines.map((text) => ({ text })));
  const foreign = occasion === 'check' ? current.filter(({ origin }) => origin === 'foreign') : [];
  if (foreign.length > 0) {
    const files = formatCountsByFile(foreign, getDisplayPath, 5);
    lines.push({ text: `Not from your edits: ${formatCount(foreign.length, 'problem')} in ${files}` });
  }
  const editorServices = new Set(
    [...statuses.values()].flatMap((each) => ('editorService' in each && each.editorService) || []),
  );
  if (editorServices.size > 0 && lines.length > 0) lines.push({ text: `Source: ${[...editorServices].join(', ')}` });

  const counted = [...newProblems, ...stillOpen];
  const kind: VerdictKind = newProblems.length > 0 ? 'new' : stillOpen.length > 0 ? 'open' : status.kind;
  const unproven = [...statuses].flatMap(([file, each]) => (each.kind === 'checked' ? [] : file));
  return {
    lines,
    data: {
      kind,
      new: newProblems.map(toReportedProblem),
      open: stillOpen.map(toReportedProblem),
      own: counted.filter(({ origin }) => origin === 'own').length,
      fixed: fixedIds.length,
      checked: statuses.size - unproven.length,
      unverified: unproven,
    },
    omitted: [
      {
        count: page.omitted.length,
        reason: `over the limit of ${MAX_LISTED_PER_FILE} a file and ${MAX_LISTED} in all`,
      },
      { count: repeatsProblems(input) ? 0 : repeated.length, reason: 'already shown, so only counted' },
      { count: foreign.length, reason: "from another session's edits or from typing" },
      { count: input.oldProblemCount, reason: 'there before the change' },
    ].filter(({ count }) => count > 0),
    delivery: {
      ...status.delivery,
      reported: counted,
      listed: page.listed,
      listingOrder: page.order,
      fixedIds: lines.length > 0 || occasion === 'hook' ? fixedIds : [],
      stopKeys: occasion === 'stop' ? [...counted.map(({ id }) => id), ...status.delivery.stopKeys] : [],
    },
  };
}

/** A problem in a file that has not been checked since a change may be fixed, so it is neither listed nor counted. */
function isCurrent({ file, sequence }: TrackedProblem, statuses: FileStatuses): boolean {
  const status = statuses.get(file);
  return !status || status.kind === 'checked' || sequence >= status.reason.sequence;
}

/** `check` and a stop list the open problems again. An edit only counts those that were listed before. */
function repeatsProblems({ occasion }: ReportInput): boolean {
  return occasion === 'check' || occasion === 'stop';
}

function selectPage(
  unlisted: readonly TrackedProblem[],
  repeated: readonly TrackedProblem[],
  input: ReportInput,
): { listed: TrackedProblem[]; omitted: TrackedProblem[]; order: number[]; nextOffset: number } {
  const { offset, history } = input;
  const earlierOrder: DeliveryHistory['listingOrder'] = offset > 0 ? history.listingOrder : [];
  const skipped = offset > 0 || repeatsProblems(input) ? earlierOrder.slice(0, offset) : repeated.map(({ id }) => id);
  const skippedIds = new Set(skipped);
  const indexes = new Map(earlierOrder.map((id, index) => [id, index]));
  const candidates = [...unlisted, ...repeated]
    .filter(({ id }) => !skippedIds.has(id))
    .sort((a, b) => (indexes.get(a.id) ?? -1) - (indexes.get(b.id) ?? -1));
  const countsByFile = new Map<string, number>();
  const [listed, omitted]: [TrackedProblem[], TrackedProblem[]] = [[], []];
  for (const problem of candidates) {
    const count = countsByFile.get(problem.file) ?? 0;
    const isWithinLimits = listed.length < MAX_LISTED && count < MAX_LISTED_PER_FILE;
    if (isWithinLimits) countsByFile.set(problem.file, count + 1);
    (isWithinLimits ? listed : omitted).push(problem);
  }
  const order = candidates.length > 0 ? [...skipped, ...[...listed, ...omitted].map(({ id }) => id)] : [];
  return { listed, omitted, order, nextOffset: skipped.length + listed.length };
}

function sortProblems(problems: readonly TrackedProblem[], namedFiles: ReadonlySet<string>): TrackedProblem[] {
  return problems.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(namedFiles.has(b.file)) - Number(namedFiles.has(a.file)) ||
      (a.file === b.file ? a.line - b.line || a.character - b.character : a.file < b.file ? -1 : 1),
  );
}

function formatProblem(problem: TrackedProblem, getDisplayPath: (file: string) => string): ReportLine[] {
  const { file, line, character, severity, message, source, code, excerpt } = problem;
  const position = { file, line, character };
  const tag = [source, code].filter(Boolean).join(' ');
  const text = `${getDisplayPath(file)}:${line}:${character} ${severity} ${message}${tag ? ` [${tag}]` : ''}`;
  return [{ text, position, problem }, ...(excerpt ? [{ text: `    ${excerpt}`, position }] : [])];
}

function formatCountsByFile(
  problems: readonly TrackedProblem[],
  getDisplayPath: (file: string) => string,
  maxFileCount = MAX_NAMED_FILES,
): string {
  const groups = [...Map.groupBy(problems, ({ file }) => file)];
  const named = groups.slice(0, maxFileCount).map(([file, { length }]) => `${getDisplayPath(file)} (${length})`);
  const remainingCount = groups.length - named.length;
  return named.join(', ') + (remainingCount > 0 ? `, and ${formatCount(remainingCount, 'more file')}` : '');
}

function toReportedProblem({
  file,
  line,
  character,
  severity,
  message,
  source,
  code,
}: TrackedProblem): ReportedProblem {
  return { file, line, character, severity, message, source, code };
}
