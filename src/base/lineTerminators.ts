// Converts positions between the rules by which servers count lines.
import type { Position, Range } from 'vscode-languageserver-protocol';
import type { LineTerminators } from './languageService';

export const TERMINATOR_PATTERNS: Readonly<Record<LineTerminators, RegExp>> = {
  protocol: /\r\n?|\n/g,
  lineFeed: /\r?\n/g,
  lineSeparators: /\r\n?|[\n\u2028\u2029]/g,
  // eslint-disable-next-line no-control-regex -- these control characters end a line for some servers
  unicode: /\r\n?|[\n\v\f\x1c-\x1e\x85\u2028\u2029]/g,
};

/** The same position in `text`, with its line counted by the rule `to` in place of `from`. */
export function convertPosition(
  text: string,
  { line, character }: Position,
  from: LineTerminators,
  to: LineTerminators,
): Position {
  const terminators = [...text.matchAll(TERMINATOR_PATTERNS[from])];
  const previous = terminators[line - 1];
  // As in the protocol, a position past the end of its line or of the text means that end.
  const lineStart = previous ? previous.index + previous[0].length : line === 0 ? 0 : text.length;
  const offset = Math.min(lineStart + character, terminators[line]?.index ?? text.length);
  const lines = text.slice(0, offset).split(TERMINATOR_PATTERNS[to]);
  return { line: lines.length - 1, character: lines.at(-1)?.length ?? 0 };
}

export function convertRange(text: string, { start, end }: Range, from: LineTerminators, to: LineTerminators): Range {
  return { start: convertPosition(text, start, from, to), end: convertPosition(text, end, from, to) };
}
