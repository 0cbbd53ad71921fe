import { hash } from 'node:crypto';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { Refusal } from './errors';
import { decodeText, getEncoding } from './text';
import { type SearchTerm, WordFilter, containsWord } from './words';

/** A file's bytes or text, null if it does not exist, or the reason that it cannot be read. */
export type RawContent = Buffer | string | null | Refusal;

/** Building a filter costs as much as several searches, so the first searches run without one. */
const SEARCHES_BEFORE_FILTER = 4;

/** One immutable state of a file. Bytes stay off the heap and are decoded on demand. */
export class FileContent {
  #contentHash: number | undefined;
  #wordFilter: WordFilter | undefined;
  #searchCount = 0;
  /** One call reads the text several times. Between calls it may be garbage-collected. */
  #document: WeakRef<TextDocument> | undefined;

  constructor(
    readonly file: string,
    readonly content: RawContent,
    readonly encoding = 'utf8',
  ) {}

  get exists(): boolean {
    return this.content !== null;
  }

  /** Throws a `Refusal` if the content is not text. */
  getText(): string | null {
    return this.getDocument()?.getText() ?? null;
  }

  /** Throws like `getText`. */
  getDocument(): TextDocument | null {
    const { file, content } = this;
    if (content instanceof Refusal) throw content;
    if (content === null) return null;
    let document = this.#document?.deref();
    if (!document) {
      document = TextDocument.create(
        file,
        '',
        0,
        Buffer.isBuffer(content) ? decodeText(file, content, this.encoding) : content,
      );
      this.#document = new WeakRef(document);
    }
    return document;
  }

  /** Returns null for a missing file and for content that is not text. */
  getTextOrNull(): string | null {
    try {
      return this.getText();
    } catch {
      return null;
    }
  }

  /** A digest of path and content, so that caches survive an edit and its undo. */
  get contentHash(): number {
    if (this.#contentHash !== undefined) return this.#contentHash;
    const body = this.content === null || this.content instanceof Refusal ? '' : hash('sha1', this.content);
    return (this.#contentHash = Number.parseInt(hash('sha1', `${this.file}\0${body}`).slice(0, 13), 16));
  }

  /** Whether the text contains any of `names` as a whole word. A non-ASCII letter counts as a word boundary. */
  containsAnyName(names: readonly SearchTerm[]): boolean {
    if (!this.#wordFilter && (this.#searchCount += names.length) > SEARCHES_BEFORE_FILTER)
      this.#wordFilter = new WordFilter(this.getUtf8Bytes());
    let bytes: Buffer | undefined;
    for (const { words, hashes } of names) {
      if (this.#wordFilter?.mayContainAll(hashes) === false) continue;
      if (words.every((word) => containsWord((bytes ??= this.getUtf8Bytes()), word))) return true;
    }
    return false;
  }

  private getUtf8Bytes(): Buffer {
    const { content } = this;
    const isUtf8 =
      Buffer.isBuffer(content) &&
      /^utf-?8$/.test(getEncoding(content, this.encoding)) &&
      !content.subarray(0, 512).includes(0);
    return isUtf8 ? content : Buffer.from(this.getTextOrNull() ?? '');
  }
}

/** Contents that override those on disk, by path. */
export type Overlay = ReadonlyMap<string, FileContent>;

/** Whether `before` is known and has the text of `after`, whatever its encoding. */
export function isSameContent(before: FileContent | undefined, after: FileContent): boolean {
  if (before?.exists !== after.exists) return false;
  return before.contentHash === after.contentHash || before.getTextOrNull() === after.getTextOrNull();
}
