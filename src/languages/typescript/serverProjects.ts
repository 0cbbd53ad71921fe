import { existsSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { isRecord } from '../../base/json';
import { isInside, listAncestors } from '../../base/paths';
import type { ProjectHooks, SnapshotConnection } from '../serverDefinition';

export const TSCONFIG_NAMES = ['tsconfig.json', 'jsconfig.json'];
const MAX_FILES_OPENED_PER_PROJECT = 8;

export const projectHooks: ProjectHooks = {
  isConfigurationFile: isTsconfig,
  getSampleSource: (tsconfig) => path.join(path.dirname(tsconfig), 'index.ts'),
  selectFilesToLoad: (files, root) => selectOnePerProject(files, root, TSCONFIG_NAMES),
};

export function isTsconfig(file: string): boolean {
  return TSCONFIG_NAMES.includes(path.basename(file));
}

/** The compiler reports paths with forward slashes and, on Windows, a drive letter in lower case. */
export function normalizeCompilerPath(file: string): string {
  return path.resolve(file).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** A tsconfig with an empty `files` list is never loaded as a project. */
function hasOnlyReferences(tsconfigText: string): boolean {
  const configuration: unknown = parse(tsconfigText);
  return isRecord(configuration) && Array.isArray(configuration.files) && configuration.files.length === 0;
}

/** Returns source files that load the project of `tsconfig` when they are opened. */
export function listFilesToLoad(connection: SnapshotConnection, tsconfig: string): string[] {
  if (hasOnlyReferences(connection.files.getText(tsconfig) ?? '')) return [];
  const sources = connection.files
    .listSources()
    .filter((file) => isInside(path.dirname(tsconfig), file) && connection.handlesFile(file));
  return selectOnePerProject(sources, connection.root, [path.basename(tsconfig)])
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_FILES_OPENED_PER_PROJECT);
}

/**
 * Selects one file for each project, top-level directory and file suffix, because the projects of one directory often
 * differ by these (`src` and `test`, `.ts` and `.spec.ts`).
 */
function selectOnePerProject(files: readonly string[], root: string, tsconfigNames: readonly string[]): string[] {
  const isProject = (directory: string): boolean =>
    tsconfigNames.some((name) => existsSync(path.join(directory, name)));
  const projectsByDirectory = new Map<string, string | undefined>();
  const selectedFiles = new Map<string, string>();
  for (const file of files) {
    const directory = path.dirname(file);
    if (!projectsByDirectory.has(directory))
      projectsByDirectory.set(directory, [...listAncestors(directory, root)].find(isProject));
    const project = projectsByDirectory.get(directory);
    const suffix = path.basename(file).replace(/^[^.]*/, '');
    const key = project && [project, path.relative(project, directory).split(path.sep)[0], suffix].join('\0');
    selectedFiles.set(key ?? file, file);
  }
  return [...selectedFiles.values()];
}
