// Classifies files by name with the data of GitHub Linguist.
import path from 'node:path';
import type { Language } from 'linguist-languages';
import { findNotebookFormat } from '../languages/projects';
import { findAdapter } from '../languages/registry';
import { listSuffixes } from './fileTypes';

export type FileKind = 'programming' | 'markup' | 'prose' | 'data' | 'unknown';

let kindsBySuffix: ReadonlyMap<string, FileKind> | undefined;

export function getFileKind(file: string): FileKind {
  if (findAdapter(file) || findNotebookFormat(file)) return 'programming';
  // Linguist assigns some lock files to the programming language whose syntax they use.
  if (path.extname(file) === '.lock') return 'data';
  kindsBySuffix ??= loadFileKinds();
  for (const suffix of listSuffixes(file)) {
    const kind =
      kindsBySuffix.get(suffix) ?? (suffix.startsWith('.') ? kindsBySuffix.get(suffix.toLowerCase()) : undefined);
    if (kind) return kind;
  }
  return 'unknown';
}

/**
 * A suffix that several languages share is prose if it is a prose language's primary extension, such as `.md`.
 * Otherwise it is code if any of them is a programming language, so that no code is mistaken for data.
 */
function loadFileKinds(): Map<string, FileKind> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded synchronously on first use
  const languages = Object.values(require('linguist-languages') as Record<string, Language>);
  const kinds = new Map<string, FileKind>();
  for (const kind of ['markup', 'data', 'prose', 'programming'] as const) {
    for (const { extensions = [], filenames = [] } of languages.filter(({ type }) => type === kind))
      for (const suffix of [...extensions, ...filenames]) kinds.set(suffix, kind);
  }
  for (const { type, extensions } of languages)
    if (type === 'prose' && extensions?.[0]) kinds.set(extensions[0], 'prose');
  return kinds;
}
