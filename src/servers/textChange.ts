import { type Range, TextDocument } from 'vscode-languageserver-textdocument';

/**
 * Returns the lines that differ, so that a server can parse incrementally. Servers disagree on non-ASCII columns and on
 * rare line terminators, so the range spans whole lines, and a text with such terminators is sent in full.
 */
export function computeTextChange(before: string, after: string): { text: string; range?: Range } {
  // eslint-disable-next-line no-control-regex -- some servers treat these as line terminators
  if (/\r(?!\n)|[\v\f\x1c-\x1e\x85\u2028\u2029]/.test(before)) return { text: after };
  const minLength = Math.min(before.length, after.length);
  let prefixLength = 0;
  while (prefixLength < minLength && before[prefixLength] === after[prefixLength]) prefixLength++;
  const start = prefixLength === 0 ? 0 : before.lastIndexOf('\n', prefixLength - 1) + 1;
  let suffixLength = 0;
  while (
    suffixLength < minLength - start &&
    before[before.length - 1 - suffixLength] === after[after.length - 1 - suffixLength]
  )
    suffixLength++;
  const end = before.indexOf('\n', before.length - suffixLength) + 1;
  if (end === 0) return { text: after };
  const document = TextDocument.create('', '', 0, before);
  const range = { start: document.positionAt(start), end: document.positionAt(end) };
  return { range, text: after.slice(start, after.length - (before.length - end)) };
}
