import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { encodeText } from '../../src/base/text';
import { FileContent } from '../../src/base/fileContent';
import { createSearchTerm } from '../../src/base/words';

describe('searching files for a name', () => {
  it('finds every whole word, in any script and encoding', () => {
    const word = fc.string({ unit: fc.constantFrom(...'abXY_09é名𝒳'), minLength: 1, maxLength: 8 });
    const gap = fc.constantFrom(' ', '.', '\r\n', '$', '(', '—', '🙂');
    const encoding = fc.constantFrom('utf8', 'utf8bom', 'utf16le', 'utf16be', 'gb18030');
    const property = fc.property(
      fc.array(fc.tuple(word, gap), { maxLength: 200, size: 'max' }),
      encoding,
      (pieces, chosen) => {
        const version = new FileContent('a', encodeText(pieces.flat().join(''), undefined, chosen), chosen);
        return pieces.every(([name]) => version.containsAnyName([createSearchTerm('absent'), createSearchTerm(name)]));
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it('skips longer words and binary files', () => {
    const texts = Array.from(
      { length: 1000 },
      (_, at) => `export function totalOf${at}(items: Item[]): number { return items.length; }`,
    );
    const found = texts.filter((text) =>
      new FileContent('a', Buffer.from(text)).containsAnyName([createSearchTerm('total')]),
    );
    assert.deepEqual(found, []);
    assert.equal(new FileContent('a', Buffer.from('\0 total')).containsAnyName([createSearchTerm('total')]), false);
  });
});
