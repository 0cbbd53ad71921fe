import { diffArrays } from 'diff';

/** Bounds the time of one diff. Past it, the lines between the common prefix and suffix form a single hunk. */
const MAX_EDIT_LENGTH = 600;

/** The lines `[start, end)` of the old text are replaced by the lines `[newStart, newEnd)` of the new text. */
export interface Hunk {
  readonly start: number;
  readonly end: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** The lines without their terminators. A text that ends in a terminator has an empty last line. */
export function splitLines(text: string): string[] {
  return text.split(/\r?\n/);
}

export function computeHunks(oldLines: readonly string[], newLines: readonly string[]): Hunk[] {
  const shorterLength = Math.min(oldLines.length, newLines.length);
  let prefix = 0;
  while (prefix < shorterLength && oldLines[prefix] === newLines[prefix]) prefix++;
  let suffix = 0;
  while (suffix < shorterLength - prefix && oldLines.at(-1 - suffix) === newLines.at(-1 - suffix)) suffix++;
  const [end, newEnd] = [oldLines.length - suffix, newLines.length - suffix];
  const parts = diffArrays(oldLines.slice(prefix, end), newLines.slice(prefix, newEnd), {
    maxEditLength: MAX_EDIT_LENGTH,
  });
  if (!parts) return [{ start: prefix, end, newStart: prefix, newEnd }];
  const hunks: Hunk[] = [];
  let [oldIndex, newIndex] = [prefix, prefix];
  for (const { added, removed, count } of parts) {
    const { start = oldIndex, newStart = newIndex } =
      ((added || removed) && hunks.at(-1)?.end === oldIndex ? hunks.pop() : undefined) ?? {};
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
    if (added || removed) hunks.push({ start, end: oldIndex, newStart, newEnd: newIndex });
  }
  return hunks;
}

/** Copies a per-line array from the old text to the new one. `fillHunk` gives the values of each hunk's new lines. */
export function mapThroughHunks<Value>(
  values: readonly Value[],
  hunks: readonly Hunk[],
  fillHunk: (hunk: Hunk) => readonly Value[],
): Value[] {
  const parts = hunks.flatMap((hunk, index) => [values.slice(hunks[index - 1]?.end ?? 0, hunk.start), fillHunk(hunk)]);
  return ([] as Value[]).concat(...parts, values.slice(hunks.at(-1)?.end ?? 0));
}

/** The terminator of the line at `offset`, or of the last terminated line. Undefined if `text` has none. */
function findLineEnding(text: string, offset: number): string | undefined {
  const next = text.indexOf('\n', offset);
  const index = next >= 0 ? next : text.lastIndexOf('\n');
  return index < 0 ? undefined : text[index - 1] === '\r' ? '\r\n' : '\n';
}

/**
 * Adapts `newText`, which replaces `[start, end)` of `text`, to the file's line endings. A line that it repeats keeps
 * its own terminator, and a changed line takes that of the line it replaces.
 */
export function adaptLineEndings(text: string, newText: string, start = 0, end = text.length): string {
  const defaultEnding = newText.includes('\n') ? findLineEnding(text, start) : undefined;
  if (defaultEnding === undefined) return newText;
  const replacedText = text.slice(start, end);
  if (!/(?<!\r)\n/.test(replacedText) || !replacedText.includes('\r\n'))
    return newText.replace(/\r?\n/g, defaultEnding);
  const [oldLines, newLines] = [splitLines(replacedText), splitLines(newText)];
  const oldEndings = [...(replacedText.match(/\r?\n/g) ?? []), findLineEnding(text, end) ?? defaultEnding];
  const endings = mapThroughHunks(oldEndings, computeHunks(oldLines, newLines), (hunk) => {
    // A hunk past MAX_EDIT_LENGTH also holds unchanged lines.
    const indexByLine = new Map(oldLines.slice(hunk.start, hunk.end).map((line, index) => [line, hunk.start + index]));
    return newLines.slice(hunk.newStart, hunk.newEnd).map((line, offset) => {
      const index = Math.min(hunk.start + offset, Math.max(hunk.end - 1, 0));
      return oldEndings[oldLines[index] === line ? index : (indexByLine.get(line) ?? index)] ?? defaultEnding;
    });
  });
  return newLines.map((line, index) => (index < newLines.length - 1 ? line + endings[index] : line)).join('');
}

/**
 * Three-way merge: applies the change from `base` to `target` to `current`. Null is a missing file, and undefined is a
 * conflict. Unlike in diff3, changes to adjacent lines do not conflict.
 */
export function mergeTexts(
  base: string | null,
  current: string | null,
  target: string | null,
): string | null | undefined {
  if (current === base || current === target) return target;
  if (base === null || current === null || target === null) return undefined;
  const baseLines = splitLines(base);
  const hunks = [current, target]
    .map(splitLines)
    .flatMap((lines) =>
      computeHunks(baseLines, lines).map((hunk) => ({ ...hunk, lines: lines.slice(hunk.newStart, hunk.newEnd) })),
    )
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const merged: typeof hunks = [];
  for (const hunk of hunks) {
    const previous = merged.at(-1);
    if (previous?.start === hunk.start && previous.end === hunk.end) {
      if (JSON.stringify(previous.lines) !== JSON.stringify(hunk.lines)) return undefined;
    } else if (previous && hunk.start < previous.end) return undefined;
    else merged.push(hunk);
  }
  let index = 0;
  return adaptLineEndings(current, mapThroughHunks(baseLines, merged, () => merged[index++]?.lines ?? []).join('\n'));
}
