import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { matchProblems } from '../../src/diagnostics/matching';
import { toProblems } from '../../src/diagnostics/problem';
import { FileContent } from '../../src/base/fileContent';

const createContent = (text) => new FileContent('/a', text);

/** A checker for which each word that starts with `bad` is an error that names it. */
function listProblems(text) {
  const diagnostics = text
    .split(/\r?\n/)
    .flatMap((content, line) =>
      [...content.matchAll(/bad\w*/g)].map(({ 0: word, index }) => ({
        range: { start: { line, character: index }, end: { line, character: index + word.length } },
        message: `${word} is wrong`,
        code: 1,
      })),
    );
  return toProblems(createContent(text), diagnostics);
}

function findNewProblems(before, after, mayChangeMessage?) {
  const current = listProblems(after);
  const pairs = matchProblems(listProblems(before), current, [createContent(before), createContent(after)], {
    mayChangeMessage,
  });
  assert.equal(new Set(pairs.values()).size, pairs.size, 'no earlier problem is used twice');
  return current.filter((problem) => !pairs.has(problem));
}

const createLinesArbitrary = (...choices) => fc.array(fc.constantFrom(...choices), { maxLength: 20 });
const anyLines = createLinesArbitrary('', 'fine', 'bad1', '\tbad1', 'x = bad2', '😀 bad1 bad1');

describe('matching problems across an edit', () => {
  it('ignores the order of union members in a message', () => {
    const createProblems = (message) => [{ ...listProblems('bad')[0], message }];
    const isSameProblem = (before, after) =>
      matchProblems(createProblems(before), createProblems(after), [createContent('bad'), createContent('bad')])
        .size === 1;
    assert.ok(isSameProblem('returns "Self@Base", not "int | str | None"', 'returns "Base", not "None | int | str"'));
    assert.ok(!isSameProblem('"int | str" is not "None"', '"int | None" is not "str"'));
  });

  it('finds as many new problems of each kind as its count increased by, after any edit', () => {
    const property = fc.property(anyLines, anyLines, fc.constantFrom('\n', '\r\n'), (before, after, lineEnd) => {
      const newProblems = findNewProblems(before.join('\n'), after.join(lineEnd));
      for (const word of ['bad1', 'bad2']) {
        const countOccurrences = (list) => list.join(' ').split(word).length - 1;
        assert.equal(
          newProblems.filter(({ message }) => message.startsWith(word)).length,
          Math.max(0, countOccurrences(after) - countOccurrences(before)),
        );
      }
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });

  it('points at the inserted line, and not at an equal problem elsewhere', () => {
    const property = fc.property(
      anyLines,
      fc.nat(),
      createLinesArbitrary('', 'fine'),
      (before, randomIndex, leadingLines) => {
        const index = randomIndex % (before.length + 1);
        const after = [...leadingLines, ...before.slice(0, index), 'added(bad1)', ...before.slice(index)];
        assert.deepEqual(
          findNewProblems(before.join('\n'), after.join('\n')).map(({ line }) => line),
          [leadingLines.length + index + 1],
        );
      },
    );
    fc.assert(property, { seed: 4, numRuns: 1000 });
  });

  it('distinguishes identical lines by their adjacent lines', () => {
    assert.deepEqual(
      findNewProblems('a\nb\nbad1\nc', 'a\nbad1\nb\nbad1\nc').map(({ line }) => line),
      [2],
    );
  });

  it('matches a reworded problem only if `mayChangeMessage` allows it', () => {
    assert.equal(findNewProblems('a\nx = bad1\nb', 'a\nx = bad2\nb').length, 1);
    assert.equal(findNewProblems('a\nx = bad1\nb', 'a\nx = bad2\nb', () => true).length, 0);
  });

  it('counts columns from 1 in UTF-16 units, with tabs, astral characters and CRLF', () => {
    const property = fc.property(createLinesArbitrary('', '\t', '😀', 'é ', '\r\n', '\n'), (parts) => {
      const before = `${parts.join('')} `;
      const [{ line, character, flaggedText }] = listProblems(`${before}bad1\r\n`);
      assert.deepEqual(
        [line, character, flaggedText],
        [before.split('\n').length, before.length - before.lastIndexOf('\n'), 'bad1'],
      );
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});
