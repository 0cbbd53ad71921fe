import type { LspInput } from '../../../tools/definitions';

/** Splits at white space. Double quotes or backticks keep a name with spaces whole. */
export function splitWords(text: string): string[] {
  return [...text.matchAll(/(?:"[^"]*"|`[^`]*`|\S)+/g)].map(([word]) => word.replace(/["`]/g, '')).filter(Boolean);
}

/** Reads `symbol`, `symbol [in] file[:line]` or `file:line:character`. Undefined for anything else. */
export function parseTarget(words: readonly string[]): Omit<LspInput, 'operation'> | undefined {
  const [first, second, ...rest] = words.length === 3 && words[1] === 'in' ? words.toSpliced(1, 1) : words;
  if (first === undefined || rest.length > 0) return undefined;
  const symbol = first.replace(/\(\)$/, '');
  if (second !== undefined) {
    const { filePath, line } = parseLocation(second);
    return { symbol, filePath, line };
  }
  const location = parseLocation(first);
  return location.line === undefined ? { symbol } : location;
}

function parseLocation(word: string): Pick<LspInput, 'filePath' | 'line' | 'character'> {
  const [, filePath = word, line, character] = /^(.+?):(\d+)(?::(\d+))?$/.exec(word) ?? [];
  return { filePath, line: line ? Number(line) : undefined, character: character ? Number(character) : undefined };
}
