// Extracts the code of files whose extension does not identify its language: shebang scripts and notebooks.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { FileContent } from '../base/fileContent';
import { UNSTABLE_SIGNATURE } from '../base/fileSystem';
import type { SourceCode } from '../base/fileView';
import { findShebangExtension } from '../languages/projects';
import type { NotebookFormat } from '../languages/projectSupport';
import type { TreeFile } from './fileTree';

const SHEBANG_LENGTH = 256;
const MAX_CACHED_CODE_BYTES = 32_000_000;

/** If `content` is a script without an extension, returns the extension of its language. */
export function findScriptExtension({ file, content }: FileContent): string | undefined {
  if (path.extname(file) !== '') return undefined;
  if (Buffer.isBuffer(content)) return findShebangExtension(content.toString('utf8', 0, SHEBANG_LENGTH));
  return typeof content === 'string' ? findShebangExtension(content.slice(0, SHEBANG_LENGTH)) : undefined;
}

/** Caches the code of notebooks. Their outputs, which are often most of the file, are not kept. */
export class NotebookCache {
  private readonly byContent = new WeakMap<FileContent, SourceCode>();
  private readonly byFile = new LRUCache<string, { entry: TreeFile | undefined; code: SourceCode }>({
    maxSize: MAX_CACHED_CODE_BYTES,
  });

  getCode(content: FileContent, format: NotebookFormat): SourceCode {
    const code = this.byContent.get(content) ?? extractCode(content.file, content.getTextOrNull(), format);
    this.byContent.set(content, code);
    return code;
  }

  /** Reads the notebook from disk unless `entry` is unchanged. The size limit for sources does not apply. */
  readCode(file: string, entry: TreeFile | undefined, format: NotebookFormat): SourceCode {
    const cached = this.byFile.get(file);
    const isCurrent =
      entry !== undefined &&
      (cached?.entry === entry ||
        (entry.signature !== UNSTABLE_SIGNATURE && cached?.entry?.signature === entry.signature));
    if (cached && isCurrent) return cached.code;
    const code = extractCode(file, entry ? readNotebook(file) : null, format);
    this.byFile.set(file, { entry, code }, { size: 200 + (code.content.getTextOrNull()?.length ?? 0) });
    return code;
  }
}

function extractCode(file: string, text: string | null, format: NotebookFormat): SourceCode {
  const { code, toFilePosition } = format.extractCode(text ?? '');
  const content = new FileContent(file, text === null ? null : Buffer.from(code));
  return {
    extension: format.codeExtension,
    content,
    toFilePosition: (position) => toFilePosition(content.getDocument()?.offsetAt(position) ?? 0),
  };
}

function readNotebook(file: string): string | null {
  try {
    return readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch {
    // The file is unreadable, or was deleted since the last refresh.
    return null;
  }
}
