import { formatCount } from '../base/format';
import type { TextChange, FileView } from '../base/fileView';
import { Refusal } from '../base/errors';
import { adaptLineEndings } from '../base/lineDiff';
import type { FileEdit } from './definitions';

const MAX_QUOTED_LINES = 8;

export interface ResolvedEdit extends FileEdit {
  readonly file: string;
}

interface FileDraft {
  readonly before: string | null;
  text: string | null;
  /** How earlier replacements moved the lines, since a caller's `line` counts in the file as it read it. */
  shifts: { afterLine: number; delta: number }[];
}

/** Computes each file's text after `edits`. One refusal lists every invalid edit. */
export function composeEdits(
  edits: readonly ResolvedEdit[],
  files: Pick<FileView, 'getText'>,
  getDisplayPath: (file: string) => string,
): TextChange[] {
  const drafts = new Map<string, FileDraft>();
  const errors: string[] = [];
  for (const [index, edit] of edits.entries()) {
    const before = drafts.has(edit.file) ? null : (files.getText(edit.file) ?? null);
    const draft = drafts.get(edit.file) ?? { before, text: before, shifts: [] };
    drafts.set(edit.file, draft);
    const error = applyEdit(edit, draft);
    if (error !== undefined) errors.push(`edit ${index + 1}, ${getDisplayPath(edit.file)}: ${error}`);
  }
  if (errors.length > 0) throw new Refusal(`nothing was changed.\n${errors.join('\n')}`);
  return [...drafts].map(([file, { before, text }]) => ({ file, before, after: text }));
}

function applyEdit(edit: FileEdit, draft: FileDraft): string | undefined {
  if (edit.content !== undefined) {
    draft.text = adaptLineEndings(draft.before ?? '', edit.content);
    draft.shifts = [];
  } else if (draft.text === null) {
    return edit.delete ? 'the file does not exist.' : 'the file does not exist. Give `content` to create it.';
  } else if (edit.delete) draft.text = null;
  else return replaceText(edit, draft, draft.text);
  return undefined;
}

function replaceText(edit: FileEdit, draft: FileDraft, text: string): string | undefined {
  const { line, replaceAll } = edit;
  // A caller that read the bytes itself may quote the file's BOM, lineDetail is no part of its text.
  const [oldText = '', newText = ''] = [edit.oldText, edit.newText].map((inputText) =>
    inputText?.replace(/^\uFEFF(?=[^])/, ''),
  );
  const searchText = oldText.replaceAll('\r\n', '\n');
  const matches = findMatches(text, searchText, replaceAll ?? false);
  if (matches.length === 0) return `oldText was not found.${describeSimilarLines(text, searchText)}`;
  const lineSpan = countLineEnds(searchText);
  const expectedLine =
    line &&
    draft.shifts.reduce((shifted, { afterLine, delta }) => (shifted > afterLine ? shifted + delta : shifted), line);
  const starting = matches.filter((match) => match.line === expectedLine);
  const covering =
    starting.length > 0
      ? starting
      : matches.filter((match) => expectedLine && match.line < expectedLine && expectedLine <= match.line + lineSpan);
  // A wrong `line` is ignored only if `oldText` was already unique before the earlier edits of this call.
  const isUnique =
    matches.length === 1 &&
    (line === undefined || text === draft.before || findMatches(draft.before ?? '', searchText, false).length <= 1);
  const selected = replaceAll || isUnique ? matches : covering;
  if (selected.length !== 1 && !replaceAll) {
    const lineDetail =
      line === undefined ? '' : `, ${selected.length === 0 ? 'none' : selected.length} of them on line ${line}`;
    const lines = quoteLines(text, [...new Set(matches.map((match) => match.line))]);
    return `oldText occurs ${formatCount(matches.length, 'time')}${lineDetail}. Give more of the text, \`line\`, or \`replaceAll\`.${lines}`;
  }
  const parts: string[] = [];
  let consumedLength = 0;
  const delta = countLineEnds(newText) - lineSpan;
  for (const [index, match] of selected.entries()) {
    parts.push(text.slice(consumedLength, match.start), adaptLineEndings(text, newText, match.start, match.end));
    consumedLength = match.end;
    if (delta !== 0)
      draft.shifts.push({
        afterLine: match.line + index * delta + lineSpan - (searchText.endsWith('\n') ? 1 : 0),
        delta,
      });
  }
  draft.text = parts.join('') + text.slice(consumedLength);
  return undefined;
}

/**
 * Searches as if every line ended in LF, and gives offsets in the text as it is. Overlapping matches are ambiguous too.
 */
function findMatches(
  text: string,
  searchText: string,
  disjoint: boolean,
): { start: number; end: number; line: number }[] {
  const normalized = text.replaceAll('\r\n', '\n');
  const [starts, ends] = [new Cursor(text), new Cursor(text)];
  const matches = [];
  for (
    let offset = normalized.indexOf(searchText);
    offset >= 0;
    offset = normalized.indexOf(searchText, offset + (disjoint ? searchText.length : 1))
  ) {
    matches.push({ start: starts.seek(offset), end: ends.seek(offset + searchText.length), line: starts.line });
  }
  return matches;
}

/** Walks forward through a text, counting CRLF as one character. */
class Cursor {
  line = 1;
  private normalized = 0;
  private offset = 0;

  constructor(private readonly text: string) {}

  seek(normalized: number): number {
    for (; this.normalized < normalized; this.normalized++) {
      if (this.text.startsWith('\r\n', this.offset)) this.offset++;
      if (this.text[this.offset++] === '\n') this.line++;
    }
    return this.offset;
  }
}

function countLineEnds(text: string): number {
  return text.split('\n').length - 1;
}

/** A mismatch is usually in white space, so this lists the lines that contain the trimmed first line. */
function describeSimilarLines(text: string, searchText: string): string {
  const removeWhitespace = (line: string): string => line.replace(/\s+/g, '');
  const first = searchText.split('\n').map(removeWhitespace).find(Boolean);
  const lines =
    first === undefined
      ? []
      : text.split('\n').flatMap((line, index) => (removeWhitespace(line).includes(first) ? [index + 1] : []));
  return lines.length === 0 ? ' Read the file again.' : ` Its first line is like:${quoteLines(text, lines)}`;
}

function quoteLines(text: string, lineNumbers: readonly number[]): string {
  const lines = text.split('\n');
  const quotedLines = lineNumbers
    .slice(0, MAX_QUOTED_LINES)
    .map((number) => `\n  ${number}: ${lines[number - 1]?.trimEnd().slice(0, 160)}`);
  return (
    quotedLines.join('') +
    (lineNumbers.length > MAX_QUOTED_LINES ? `\n  and ${lineNumbers.length - MAX_QUOTED_LINES} more lines` : '')
  );
}
