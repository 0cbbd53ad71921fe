import type { Position } from 'vscode-languageserver-protocol';
import type { FileContent } from './fileContent';

/**
 * One consistent view of a session's files. Every path is absolute with symlinks resolved,
 * and text never starts with a BOM.
 */
export interface FileView {
  /** Undefined for a missing file. Throws a `Refusal` for one that is binary, too large or not a regular file. */
  getText(file: string): string | undefined;
  /** The code that `file` contains. Parse and search this instead of the text, which differs for a notebook. */
  getCode(file: string): SourceCode;
  /** Equal to `getCode(file).extension`, without reading a notebook. */
  getSourceExtension(file: string): string;
  /**
   * Source files, shebang scripts and notebooks that git does not ignore, outside installed packages.
   * Returns the same array until the set changes.
   */
  listSources(): readonly string[];
  /** The git-ignored files that sources may import. */
  listGeneratedSources(): readonly string[];
  /** Every regular file in the roots, of any type and including git-ignored ones. The same array until the set changes. */
  listFiles(): readonly string[];
  /** The paths of the symlinks in the roots, including dangling ones. */
  listSymlinks(): readonly string[];
  /** The sources whose code contains any of `words` as a whole word, including in comments and strings. */
  findFilesContaining(words: readonly string[], options?: { includeGenerated?: boolean }): Promise<string[]>;
  /** Equal for two calls only if the file's code is. A cache key that requires no read. */
  getContentHash(file: string): number;
  isIgnored(file: string): boolean;
}

export interface SourceCode {
  /** The file's extension in lower case. For a script or a notebook, the extension of its code's language. */
  readonly extension: string;
  readonly content: FileContent;
  /** Converts a position in `content` to a position in the file. Unset if they are the same. */
  readonly toFilePosition?: (position: Position) => Position;
}

/** A file's text before and after a change. Null means that the file does not exist. */
export interface TextChange {
  readonly file: string;
  readonly before: string | null;
  readonly after: string | null;
}
