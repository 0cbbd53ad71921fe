// The fake server's language. Every word is a symbol, and a word that starts with `bad` is an error, as is a
// parenthesis at the start of a line.

function listWords(text) {
  return text
    .split(/\r\n|\r|\n/)
    .flatMap((content, line) =>
      [...content.matchAll(/\w+|^\)/g)].map(({ 0: word, index }) => ({
        word,
        range: { start: { line, character: index }, end: { line, character: index + word.length } },
      })),
    );
}

export function listProblems(text) {
  return listWords(text)
    .filter(({ word }) => word.startsWith('bad') || word === ')')
    .map(({ word, range }) => ({ range, severity: 1, source: 'fake', code: 1, message: `${word} is not allowed` }));
}

export function findWordAt(text, { line, character }) {
  return listWords(text).find(
    ({ range }) => range.start.line === line && range.start.character <= character && character <= range.end.character,
  )?.word;
}

export function findRanges(text, expectedWord) {
  return listWords(text)
    .filter(({ word }) => word === expectedWord)
    .map(({ range }) => range);
}

/** The first word of a line declares it. */
export function listSymbols(text) {
  return listWords(text)
    .filter(({ range }) => range.start.character === 0)
    .map(({ word, range }) => ({ name: word, kind: 13, range, selectionRange: range }));
}
