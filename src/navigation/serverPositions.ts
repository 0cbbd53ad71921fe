// Converts the ranges of a server's edit to protocol positions. Servers disagree on which characters end a line, and
// on whether a byte order mark is a column.
import path from 'node:path';
import { type Position, TextDocument, type TextEdit } from 'vscode-languageserver-textdocument';
import type { LineTerminators } from '../base/languageService';
import { TERMINATOR_PATTERNS } from '../base/lineTerminators';
import { comparePositions } from '../base/positions';

// eslint-disable-next-line no-control-regex -- these control characters end a line for some servers
const RARE_TERMINATOR = /\r(?!\n)|[\v\f\x1c-\x1e\x85\u2028\u2029]/;

/** The offsets of the text that one edit replaces. */
interface Span {
  readonly start: number;
  readonly end: number;
  readonly isInsertion: boolean;
}

/** Whether the span of `text` is something that the operation can have meant to replace. */
export type SpanValidator = (text: string, span: Span) => boolean;

export interface PositionRules {
  /** Undefined where the server's rule is not known, so that every rule is considered. */
  readonly lineTerminators: LineTerminators | undefined;
  /** Whether the server may have read the file from disk with a byte order mark. */
  mayCountBom(): boolean;
  readonly validate: SpanValidator | undefined;
}

/** Undefined unless exactly one reading of the ranges is valid. */
export function convertServerEdits(
  text: string,
  edits: readonly TextEdit[],
  rules: PositionRules,
): TextEdit[] | undefined {
  const { lineTerminators, validate } = rules;
  const patterns = !RARE_TERMINATOR.test(text)
    ? [TERMINATOR_PATTERNS.protocol]
    : lineTerminators
      ? [TERMINATOR_PATTERNS[lineTerminators]]
      : Object.values(TERMINATOR_PATTERNS);
  const isOnFirstLine = edits.some(({ range: { start, end } }) =>
    [start, end].some(({ line, character }) => line === 0 && character > 0),
  );
  const bomWidths = isOnFirstLine && rules.mayCountBom() ? [0, 1] : [0];
  const readings = patterns
    .flatMap((pattern) => bomWidths.map((bomWidth) => computeSpans(text, edits, pattern, bomWidth)))
    .filter((spans) => spans.every((span) => span.start <= span.end && (validate?.(text, span) ?? true)));
  const [spans] = readings;
  if (!spans || new Set(readings.map((reading) => JSON.stringify(reading))).size > 1) return undefined;
  const document = TextDocument.create('', '', 0, text);
  return spans.map(({ start, end }, index) => ({
    range: { start: document.positionAt(start), end: document.positionAt(end) },
    newText: edits[index]?.newText ?? '',
  }));
}

/** A rename replaces text that holds `name`. It may insert text, or replace punctuation, on a line that holds it. */
export function createRenameValidator(name: string): SpanValidator {
  return (text, span) => text.slice(span.start, span.end).includes(name) || isPunctuationBeside(text, span, name);
}

/** A move replaces a part of the old path, or a whole string: an alias, or a relative import of the moved file. */
export function createMoveValidator(oldFile: string): SpanValidator {
  const stem = path.basename(oldFile).replace(/(?<=.)\..*/, '');
  const names = [stem, path.basename(path.dirname(oldFile))];
  return (text, span) => {
    const replaced = text.slice(span.start, span.end);
    const quote = text[span.start - 1] ?? '';
    return (
      span.isInsertion ||
      (names.some((name) => replaced.includes(name)) && !splitsToken(text, span)) ||
      (/["'`]/.test(quote) && text[span.end] === quote && /^[^"'`\n]+$/.test(replaced)) ||
      isPunctuationBeside(text, span, stem)
    );
  };
}

/** A span that is off by one column can still hold the name. */
function splitsToken(text: string, { start, end }: Span): boolean {
  const replaced = text.slice(start, end);
  const hasUnpairedQuote = !replaced.includes('\n') && (replaced.match(/["'`]/g)?.length ?? 0) % 2 === 1;
  return hasUnpairedQuote || [start, end].some((offset) => /^\w\w$/.test(text.slice(offset - 1, offset + 1)));
}

function isPunctuationBeside(text: string, { start, end, isInsertion }: Span, name: string): boolean {
  if (!isInsertion && !/^[^\p{L}\p{N}]+$/u.test(text.slice(start, end))) return false;
  const lineEnd = text.indexOf('\n', end);
  const lineStart = start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1;
  return text.slice(lineStart, lineEnd < 0 ? undefined : lineEnd).includes(name);
}

function computeSpans(text: string, edits: readonly TextEdit[], terminator: RegExp, bomWidth: number): Span[] {
  const [lineStarts, lineEnds] = [[0], [] as number[]];
  for (const match of text.matchAll(terminator)) {
    lineEnds.push(match.index);
    lineStarts.push(match.index + match[0].length);
  }
  // As in the protocol, a position past the end of its line or of the text means that end.
  const toOffset = ({ line, character }: Position): number =>
    Math.min(
      (lineStarts[line] ?? text.length) + Math.max(0, character - (line === 0 ? bomWidth : 0)),
      lineEnds[line] ?? text.length,
    );
  return edits.map(({ range: { start, end } }) => ({
    start: toOffset(start),
    end: toOffset(end),
    isInsertion: comparePositions(start, end) === 0,
  }));
}
