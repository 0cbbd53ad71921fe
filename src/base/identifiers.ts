// Whole-word search. It is language-independent, so it does not distinguish code from comments or strings.

const IDENTIFIER_PART = /[\p{ID_Continue}$]/u;
const IDENTIFIERS = /#?[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;

export function listWords(text: string): { name: string; offset: number }[] {
  return Array.from(text.matchAll(IDENTIFIERS), (match) => ({ name: match[0], offset: match.index }));
}

export function isIdentifier(text: string): boolean {
  return listWords(text)[0]?.name === text;
}

/** Like `indexOf`, for a whole word. It compiles no pattern, because a Unicode pattern takes a millisecond. */
export function indexOfWord(text: string, name: string, fromIndex = 0): number {
  if (name === '') return -1;
  const isPart = (index: number): boolean => IDENTIFIER_PART.test(text.charAt(index));
  let index = text.indexOf(name, fromIndex);
  while (index >= 0 && (isPart(index - 1) || isPart(index + name.length))) index = text.indexOf(name, index + 1);
  return index;
}

export function containsIdentifier(text: string, name: string): boolean {
  return indexOfWord(text, name) >= 0;
}

export function listWordOffsets(text: string, name: string): number[] {
  const offsets: number[] = [];
  for (let index = indexOfWord(text, name); index >= 0; index = indexOfWord(text, name, index + 1)) offsets.push(index);
  return offsets;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
