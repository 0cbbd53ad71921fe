import type { FeedEntry, FeedLine, Severity } from '../base/status';

/** An empty value matches every entry. */
export interface Filter {
  readonly session: string;
  readonly file: string;
  readonly severity: Severity | '';
  readonly openOnly: boolean;
}

export const EMPTY_FILTER: Filter = { session: '', file: '', severity: '', openOnly: false };

export interface DisplayedEntry extends FeedEntry {
  /** False for a dry run and after the session has ended, when the states of its problems are no longer updated. */
  readonly isTracked: boolean;
}

/** A line, with the indented lines under it: its source line, or the rest of its message. */
export interface Block {
  /** Of `line` in its entry. */
  readonly index: number;
  readonly line: FeedLine;
  readonly rest: string[];
}

export function isFiltering(filter: Filter): boolean {
  return filter.session !== '' || filtersProblems(filter);
}

export function isEntryVisible(entry: DisplayedEntry, filter: Filter): boolean {
  if (filter.session !== '' && entry.sessionId !== filter.session) return false;
  if (filter.openOnly && !entry.isTracked) return false;
  return !filtersProblems(filter) || entry.lines.some((line) => matchesFilter(line, filter));
}

/**
 * Problems that the filter rejects are counted. The lines around them stay, since they show the kind of verdict.
 */
export function getVisibleBlocks(entry: FeedEntry, filter: Filter): { blocks: Block[]; hidden: number } {
  const all: Block[] = [];
  for (const [index, line] of entry.lines.entries()) {
    const previousBlock = all.at(-1);
    if (previousBlock?.line.problem && /^\s/.test(line.text)) previousBlock.rest.push(line.text);
    else all.push({ index, line, rest: [] });
  }
  const blocks = all.filter(({ line }) => !line.problem || matchesFilter(line, filter));
  return { blocks, hidden: all.length - blocks.length };
}

function filtersProblems(filter: Filter): boolean {
  return filter.file.trim() !== '' || filter.severity !== '' || filter.openOnly;
}

function matchesFilter({ problem, text }: FeedLine, filter: Filter): boolean {
  if (!problem || (filter.openOnly && problem.state !== 'open')) return false;
  if (filter.severity !== '' && problem.severity !== filter.severity) return false;
  // Matches the displayed path: the absolute one would match every problem through the directories above the root.
  const file = splitLocation(text).location.toLowerCase();
  return file.includes(filter.file.trim().toLowerCase().replaceAll('\\', '/'));
}

/** Splits `text` after its leading `path:line:column`. */
export function splitLocation(text: string): { location: string; after: string } {
  const location = /^\S.*?:\d+:\d+/.exec(text)?.[0] ?? '';
  return { location, after: text.slice(location.length) };
}
