// Compares the tools' results with the checker's findings. It shares no code with the product's own matching.
import { diffArrays } from 'diff';
import type { Checker, Findings, Problem } from './checkers';
import type { Files } from './project';

export interface ProjectState extends Findings {
  files: Files;
}

/** One edit within a session. */
export interface Step {
  sessionStart: ProjectState;
  before: ProjectState;
  after: ProjectState;
  /** The step restores `sessionStart`. */
  isUndo: boolean;
}

/** What one tool result reported. */
export interface Claim {
  new: Problem[];
  open: Problem[];
  isClean: boolean;
  isUnverified: boolean;
}

export interface Judgement {
  /** The tools that said `Clean:` while the checker has a problem that the session introduced. */
  falseCleanTools: ('edit' | 'check')[];
  /** The problems that this step certainly introduced, and their files. */
  newProblems: Problem[];
  brokenFiles: string[];
  /** The broken files for which the `edit` result has no new problem. Undefined if the step was a plain write. */
  stageOneMissedFiles: string[] | undefined;
  /** The broken files for which neither result has a new problem, although the check finished. */
  missedFiles: string[];
  oldAsNew: Problem[];
  /** Reported, as new or open, at a position where the checker has no problem. */
  stale: Problem[];
}

export function judgeStep(
  { sessionStart, before, after, isUndo }: Step,
  { edit, check }: { edit?: Claim; check: Claim },
  checker: Pick<Checker, 'isComparedByFile' | 'isOutOfScope'> = {},
): Judgement {
  const sinceStart = compareStates(sessionStart, after);
  const sinceBefore = compareStates(before, after);
  const newProblems = sinceBefore.added.filter((problem) => sinceStart.added.includes(problem));
  // An error can hide older problems. Those that its undo reveals, outside the restored lines, are old.
  const hadError = isUndo && compareStates(sessionStart, before).added.some(({ isWarning }) => !isWarning);
  const isOld = (problem: Problem) =>
    sinceBefore.unchanged.has(problem) || (hadError && !sinceBefore.isOnWrittenLine(problem));
  const possiblyNew = after.problems.filter((problem) => problem.isUncertain || !isOld(problem));

  const countAt = (problems: readonly Problem[], { file, line }: Problem) =>
    problems.filter((each) => each.file === file && (checker.isComparedByFile || each.line === line)).length;
  const canBeJudged = (problem: Problem) => !after.isPartial && !checker.isOutOfScope?.(problem);
  const reportedNew = [...(edit?.new ?? []), ...check.new];
  const isReportedAgain = (problem: Problem) =>
    checker.isComparedByFile
      ? canBeJudged(problem) && countAt(after.problems, problem) > 0 && countAt(possiblyNew, problem) === 0
      : Math.min(countAt(reportedNew, problem), countAt(after.problems, problem)) > countAt(possiblyNew, problem);
  const brokenFiles = [...new Set(newProblems.map(({ file }) => file))];
  const listMissedFiles = (reported: readonly Problem[]) =>
    brokenFiles.filter((file) => !reported.some((each) => each.file === file));
  const claims = { edit, check };
  return {
    falseCleanTools: (['edit', 'check'] as const).filter(
      // The status line of an edit may speak of that edit alone.
      (tool) => claims[tool]?.isClean && (tool === 'edit' ? newProblems : sinceStart.added).length > 0,
    ),
    newProblems,
    brokenFiles,
    stageOneMissedFiles: edit && listMissedFiles(edit.new),
    missedFiles: check.isUnverified ? [] : listMissedFiles(reportedNew),
    oldAsNew: reportedNew.filter(isReportedAgain),
    stale: [...reportedNew, ...check.open].filter((each) => canBeJudged(each) && countAt(after.problems, each) === 0),
  };
}

export function listFaults({ falseCleanTools, newProblems, missedFiles, oldAsNew, stale }: Judgement): string[] {
  const format = ({ file, line, message }: Problem) => `${file}:${line} ${message.split('\n')[0]}`;
  return [
    ...falseCleanTools.map((tool) => `false Clean from ${tool}`),
    ...missedFiles.map((file) => `missed file: ${format(newProblems.find((each) => each.file === file)!)}`),
    ...oldAsNew.map((each) => `old as new: ${format(each)}`),
    ...stale.map((each) => `stale: ${format(each)}`),
  ];
}

/**
 * Classifies the problems of `later`. One is `unchanged` if `earlier` has the same message on the same line, wherever
 * that line or its file moved. One is in neither set if it could be an earlier problem that was reworded, or rewritten
 * with its line, or if the checker stopped early in `earlier`.
 */
function compareStates(earlier: ProjectState, later: ProjectState) {
  const getOrigin = createPositionMap(earlier.files, later.files);
  const unmatchedEarlier = new Set(earlier.problems);
  const unmatchedLater = new Set(later.problems.filter(({ isUncertain }) => !isUncertain));
  const matchProblems = (isMatch: (candidate: Problem, problem: Problem, origin: Origin) => boolean) =>
    [...unmatchedLater].filter((problem) => {
      const origin = getOrigin(problem);
      const match = unmatchedEarlier
        .values()
        .find((each) => each.file === origin.file && isMatch(each, problem, origin));
      return match && unmatchedEarlier.delete(match) && unmatchedLater.delete(problem);
    });
  const unchanged = new Set(matchProblems((a, b, { line }) => a.line === line && a.message === b.message));
  matchProblems((a, b, { line }) => a.line === line && line !== 0 && a.code === b.code);
  matchProblems((a, b, { isWritten }) => isWritten && a.message === b.message);
  return {
    unchanged,
    added: earlier.isPartial ? [] : [...unmatchedLater],
    isOnWrittenLine: (problem: Problem) => getOrigin(problem).isWritten,
  };
}

interface Origin {
  file: string | undefined;
  line: number | undefined;
  /** The line was added or replaced. */
  isWritten: boolean;
}

/** Maps a position in `later` to its position in `earlier`. A new file with the text of a deleted one has moved. */
function createPositionMap(earlier: Files, later: Files): (position: Problem) => Origin {
  const lineMaps = new Map<string, Map<number, Omit<Origin, 'file'>>>();
  return ({ file, line }) => {
    const text = later.get(file);
    if (text === earlier.get(file)) return { file, line, isWritten: false };
    if (!earlier.has(file)) {
      const source = earlier.keys().find((each) => !later.has(each) && earlier.get(each) === text);
      return { file: source, line, isWritten: source === undefined };
    }
    if (line === 0) return { file, line, isWritten: true };
    if (!lineMaps.has(file)) lineMaps.set(file, mapLines(earlier.get(file)!, text ?? ''));
    return { file, line: undefined, isWritten: true, ...lineMaps.get(file)!.get(line) };
  };
}

/** Maps the unchanged lines of `after`, and each line that replaces exactly one line, to their lines in `before`. */
function mapLines(before: string, after: string): Map<number, Omit<Origin, 'file'>> {
  const origins = new Map<number, Omit<Origin, 'file'>>();
  let [oldLine, newLine, removedCount] = [1, 1, 0];
  for (const { added, removed, count } of diffArrays(before.split('\n'), after.split('\n'))) {
    if (added && count === 1 && removedCount === 1) origins.set(newLine, { line: oldLine - 1, isWritten: true });
    for (let offset = 0; !added && !removed && offset < count; offset++)
      origins.set(newLine + offset, { line: oldLine + offset, isWritten: false });
    if (!added) oldLine += count;
    if (!removed) newLine += count;
    removedCount = removed ? count : 0;
  }
  return origins;
}
