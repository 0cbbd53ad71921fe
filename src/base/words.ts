const SEED = 0x811c9dc5;
const PRIME = 0x01000193;
const PROBES = 3;

// `$` splits words, since PHP and shells put it before a name. So does each non-ASCII byte, which avoids decoding
// the file.
const IS_WORD_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));

/**
 * A Bloom filter of the words in UTF-8 text, an eighth of its size. It lets a search skip nearly every file that
 * lacks a name.
 */
export class WordFilter {
  private readonly bits: Int32Array;

  constructor(utf8: Uint8Array) {
    const bits = (this.bits = new Int32Array(2 ** Math.round(Math.log2(utf8.length / 32 + 8))));
    forEachWord(utf8, (hash) => {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = getBitIndex(hash, probe, bits);
        bits[bit >>> 5] = (bits[bit >>> 5] ?? 0) | (1 << bit);
      }
    });
  }

  mayContainAll(hashes: readonly number[]): boolean {
    for (const hash of hashes) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = getBitIndex(hash, probe, this.bits);
        if (((this.bits[bit >>> 5] ?? 0) & (1 << bit)) === 0) return false;
      }
    }
    return true;
  }
}

/** A name such as `foo-bar` has several words, and a text that mentions it has them all. */
export interface SearchTerm {
  readonly words: readonly Buffer[];
  readonly hashes: readonly number[];
}

export function createSearchTerm(name: string): SearchTerm {
  const hashes: number[] = [];
  forEachWord(Buffer.from(name), (hash) => hashes.push(hash));
  return { words: (name.match(/\p{ID_Continue}+/gu) ?? []).map((word) => Buffer.from(word)), hashes };
}

/** Whether the bytes contain `word` with no other letter, digit or underscore beside it. */
export function containsWord(utf8: Buffer, word: Buffer): boolean {
  for (let index = utf8.indexOf(word); index >= 0; index = utf8.indexOf(word, index + 1)) {
    if (!IS_WORD_BYTE[utf8[index - 1] ?? 0] && !IS_WORD_BYTE[utf8[index + word.length] ?? 0]) return true;
  }
  return false;
}

function forEachWord(utf8: Uint8Array, visit: (hash: number) => void): void {
  for (let index = 0; index < utf8.length; index++) {
    if (!IS_WORD_BYTE[utf8[index] ?? 0]) continue;
    let hash = SEED | 0;
    for (; index < utf8.length && IS_WORD_BYTE[utf8[index] ?? 0]; index++)
      hash = Math.imul(hash ^ (utf8[index] ?? 0), PRIME);
    visit(hash);
  }
}

/** The top bits of a product are the best mixed. */
function getBitIndex(hash: number, probe: number, bits: Int32Array): number {
  return Math.imul(hash ^ (hash >>> (13 + probe)), 0x9e3779b1 + probe * 0x3c6ef372) >>> (Math.clz32(bits.length) - 4);
}
