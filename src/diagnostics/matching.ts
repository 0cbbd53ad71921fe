import type { FileContent } from '../base/fileContent';
import { computeHunks, splitLines } from '../base/lineDiff';
import type { Problem } from './problem';

type Side = 'before' | 'after';

/** Labels a 1-based line. The label is equal for an unchanged line on both sides, and for all lines of one hunk. */
type LineLabels = Record<Side, (line: number) => string>;

export type Rename = readonly [from: string, to: string];

interface MatchOptions<Earlier> {
  /** Selects the earlier problems whose message a failed repair may have changed. */
  readonly mayChangeMessage?: (problem: Earlier) => boolean;
  /** Renamed symbols, oldest first, which earlier messages may quote. */
  readonly renames?: readonly Rename[];
}

/** Pairs each current problem with the same earlier problem, one to one. Positions only distinguish equal problems. */
export function matchProblems<Earlier extends Problem>(
  earlier: readonly Earlier[],
  current: readonly Problem[],
  [before, after]: readonly [before: FileContent | undefined, after: FileContent],
  { mayChangeMessage, renames = [] }: MatchOptions<Earlier> = {},
): Map<Problem, Earlier> {
  const pairs = new Map<Problem, Earlier>();
  if (earlier.length === 0 || current.length === 0) return pairs;
  const labels = labelLines(before, after);
  const paired = new Set<Earlier>();
  const pairByKey = (getKey: (problem: Problem, side: Side) => string, candidates = earlier): void => {
    if (pairs.size === current.length || paired.size === earlier.length) return;
    const unpaired = candidates.filter((candidate) => !paired.has(candidate)).reverse();
    const unpairedByKey = Map.groupBy(unpaired, (problem) => getKey(problem, 'before'));
    for (const problem of current) {
      const match = pairs.has(problem) ? undefined : unpairedByKey.get(getKey(problem, 'after'))?.pop();
      if (!match) continue;
      pairs.set(problem, match);
      paired.add(match);
    }
  };
  const undoRenames = (text: string): string =>
    text.replaceAll(/[\p{ID_Continue}$]+/gu, (word) =>
      renames.reduceRight((name, [from, to]) => (name === to ? from : name), word),
    );
  pairByKey((problem, side) => `${getIdentity(problem)}\0${labels[side](problem.line)}\0${problem.excerpt}`);
  pairByKey((problem) => `${getIdentity(problem)}\0${problem.excerpt}`);
  pairByKey((problem, side) => `${getIdentity(problem)}\0${labels[side](problem.line)}`);
  pairByKey((problem) => `${getIdentity(problem)}\0${problem.flaggedText}`);
  if (renames.length > 0)
    pairByKey((problem, side) => `${undoRenames(getIdentity(problem))}\0${labels[side](problem.line)}`);
  const rewordable = earlier.filter((problem) => problem.code !== undefined && mayChangeMessage?.(problem));
  pairByKey((problem, side) => `${problem.severity}\0${problem.code}\0${labels[side](problem.line)}`, rewordable);
  return pairs;
}

/**
 * Some messages cite another line, which moves too. The order of a union's members, and whether a type is written as
 * `Self@Type`, depend on which files the server checked first.
 */
function getIdentity({ severity, code, message }: Problem): string {
  let stable = message.replace(/\bline \d+|:\d+:\d+|\(\d+,\s?\d+\)|\bSelf@/g, '');
  if (stable.includes(' | '))
    stable = stable.replace(/(?<!\S)\S+(?: \| \S+)+/g, (union) => String(union.match(/\w+/g)?.sort()));
  return `${severity}\0${code}\0${stable}`;
}

function labelLines(before: FileContent | undefined, after: FileContent): LineLabels {
  if (before?.contentHash === after.contentHash) return { before: String, after: String };
  const hunks = computeHunks(splitLines(before?.getTextOrNull() ?? ''), splitLines(after.getTextOrNull() ?? ''));
  const createLabeler =
    (side: Side) =>
    (line: number): string => {
      const [startKey, endKey] = side === 'before' ? (['start', 'end'] as const) : (['newStart', 'newEnd'] as const);
      const index = hunks.findLastIndex((hunk) => hunk[startKey] < line);
      const hunk = hunks[index];
      if (hunk && line <= hunk[endKey]) return `hunk ${index}`;
      return String(hunk ? line - hunk[endKey] + hunk.newEnd : line);
    };
  return { before: createLabeler('before'), after: createLabeler('after') };
}
