import path from 'node:path';
import { Minimatch } from 'minimatch';
import { isInside } from '../base/paths';
import { findPackageLayout, hasCompilerSettings } from '../languages/projects';
import type { TextVersions } from '../languages/projectSupport';
import { catalog } from './catalog';
import type { Launch } from './launch';

const ALL_PROJECT_FILES = [...new Set(catalog.flatMap(({ profile }) => profile?.projectFiles ?? []))];

/** Whether any known server reads a file with this name as its configuration. */
export function hasProjectFileName(file: string): boolean {
  return matchesFileName(ALL_PROJECT_FILES, file);
}

/** Whether `file` may be the base of a project file although no server knows its name. */
export function isCompilerConfiguration(file: string, getTexts: TextVersions): boolean {
  return !hasProjectFileName(file) && hasCompilerSettings(file, getTexts);
}

/** Whether the launched server reads `file` as its configuration. */
export function isProjectFile(
  { root, profile }: Pick<Launch, 'root' | 'profile'>,
  file: string,
  getTexts: TextVersions,
): boolean {
  if (profile?.projects && isCompilerConfiguration(file, getTexts)) return true;
  return (
    matchesFileName(profile?.projectFiles ?? [], file) && (isInside(root, file) || isInside(path.dirname(file), root))
  );
}

/** Whether the project files in the server's root extend `file`, directly or transitively. */
export function isBaseFile(
  { root, profile }: Pick<Launch, 'root' | 'profile'>,
  file: string,
  readText: (file: string) => string | null,
): boolean {
  if (!profile?.extendsBase || !/\.(json|toml)$/.test(file)) return false;
  const chain = new Set(profile.projectFiles?.map((name) => path.join(root, name)));
  for (const projectFile of chain) {
    const specifier = profile.extendsBase.exec(readText(projectFile) ?? '')?.[1];
    if (specifier === undefined) continue;
    const base = path.resolve(path.dirname(projectFile), specifier);
    if (base === file) return true;
    chain.add(base);
  }
  return false;
}

/** Whether the launched server can load the installed package at `packagePath`. */
export function servesPackage(launch: Pick<Launch, 'root' | 'getLanguageId'>, packagePath: string): boolean {
  const layout = findPackageLayout(packagePath);
  const owner = layout?.getOwnerDirectory?.(packagePath) ?? launch.root;
  return (
    (isInside(launch.root, owner) || isInside(owner, launch.root)) &&
    (layout?.consumerExtensions ?? []).some((extension) => launch.getLanguageId(`file${extension}`) !== undefined)
  );
}

function matchesFileName(globs: readonly string[], file: string): boolean {
  const name = path.basename(file);
  return globs.some((glob) => name.endsWith(glob.slice(glob.lastIndexOf('*') + 1)) && new Minimatch(glob).match(name));
}
