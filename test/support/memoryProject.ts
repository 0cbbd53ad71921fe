import assert from 'node:assert/strict';
import path from 'node:path';
import { FileContent } from '../../src/base/fileContent';
import { createSearchTerm } from '../../src/base/words';
import { findAdapter } from '../../src/languages/registry';

export type Project = Record<string, string>;
/** A file's new text, a replacement in it, or null to delete it. */
export type Edits = Record<string, string | [string, string] | null>;

export const PROJECT_ROOT = path.resolve('/project');

/** A `FileView` of `project`. Directories named `dist` or `generated` are git-ignored. */
export function createMemoryView(project: Project, root = PROJECT_ROOT, symlinks: string[] = []) {
  const contents = new Map(
    Object.entries(project).map(([name, text]) => [
      path.join(root, name),
      new FileContent(path.join(root, name), text),
    ]),
  );
  const getContent = (file) => contents.get(file) ?? new FileContent(file, null);
  const isIgnored = (file) => /(?:^|[\\/])(?:dist|generated)[\\/]/.test(file.slice(root.length));
  const getSourceExtension = (file) =>
    path.extname(file) || (getContent(file).getText()?.startsWith('#!/usr/bin/env python') ? '.py' : '');
  const files = [...contents.keys()];
  const allSources = files.filter((file) => findAdapter(`file${getSourceExtension(file)}`) || file.endsWith('.rb'));
  const sources = allSources.filter((file) => !isIgnored(file));
  const generatedSources = allSources.filter(isIgnored);
  return {
    getText: (file) => getContent(file).getText() ?? undefined,
    getCode: (file) => ({ extension: getSourceExtension(file), content: getContent(file) }),
    getContentHash: (file) => getContent(file).contentHash,
    getSourceExtension,
    isIgnored,
    listFiles: () => files,
    listSymlinks: () => symlinks,
    listSources: () => sources,
    listGeneratedSources: () => generatedSources,
    async findFilesContaining(words, { includeGenerated = false } = {}) {
      const terms = words.map(createSearchTerm).filter((term) => term.words.length > 0);
      if (terms.length === 0) return [];
      return (includeGenerated ? allSources : sources).filter((file) => getContent(file).containsAnyName(terms));
    },
  };
}

export function applyEdits(project: Project, edits: Edits, root = PROJECT_ROOT) {
  const editedProject = { ...project };
  const changes = Object.entries(edits).map(([name, edit]) => {
    if (Array.isArray(edit)) assert.ok(project[name].includes(edit[0]), `${name} lacks ${edit[0]}`);
    const after = Array.isArray(edit) ? project[name].replace(edit[0], () => edit[1]) : edit;
    if (after === null) delete editedProject[name];
    else editedProject[name] = after;
    return { file: path.join(root, name), before: project[name] ?? null, after };
  });
  return { changes, editedProject };
}

export function toProjectPath(file: string, root = PROJECT_ROOT) {
  return path.relative(root, file).replaceAll(path.sep, '/');
}
