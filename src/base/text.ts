import { readFileSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';
import { Refusal, getErrorMessage } from './errors';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

export function readText(file: string, encoding = 'utf8'): string | undefined {
  const bytes = readBytes(file);
  return bytes && decodeText(file, bytes, encoding);
}

/** Undefined for a missing file. The type and size are checked first, because reading a FIFO would block. */
export function readBytes(file: string): Buffer | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile())
      throw new Refusal(
        `${file} is ${stats.isDirectory() ? 'a directory. Name the files in it' : 'not a regular file'}.`,
      );
    if (stats.size > MAX_FILE_BYTES) throw new Refusal(`${file} is over the limit of 10 MiB.`);
    return readFileSync(file);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new Refusal(`${file} cannot be read (${code ?? getErrorMessage(error)}).`);
  }
}

export function decodeText(file: string, bytes: Buffer, encoding: string): string {
  const text = iconv.decode(bytes, getEncoding(bytes, encoding));
  // A NUL in a string literal is valid source, so only the start of the file is examined, as in the editor.
  if (text.slice(0, 512).includes('\0')) throw new Refusal(`${file} is a binary file.`);
  return text;
}

/** Uses the encoding of `original`, with a BOM if it has one. */
export function encodeText(text: string, original: Buffer | undefined, encoding: string): Buffer {
  const addBOM = original ? getBOMEncoding(original) !== null : encoding === 'utf8bom' || encoding.startsWith('utf16');
  return iconv.encode(addBOM ? text.replace(/^\uFEFF/, '') : text, getEncoding(original, encoding), { addBOM });
}

export function getEncoding(bytes: Buffer | undefined, configured: string): string {
  return (bytes && getBOMEncoding(bytes)) ?? (configured === 'utf8bom' ? 'utf8' : configured);
}
