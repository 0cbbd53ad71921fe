// Queries about paths that combine the `project` members of all adapters.
import path from 'node:path';
import type { FileContent } from '../base/fileContent';
import type { AssetMatcher, NotebookFormat, PackageLayout, TextVersions, Toolchain } from './projectSupport';
import { adapters, findAdapter } from './registry';

const projects = adapters.flatMap((adapter) => adapter.project ?? []);
const packageLayouts = projects.flatMap((project) => project.packages ?? []);
const environmentLayouts = projects.flatMap((project) => project.environments ?? []);
const notebookFormats = projects.flatMap((project) => project.notebook ?? []);
const generatedExtensions = new Set(projects.flatMap((project) => project.generatedExtensions ?? []));
const generatedFileNames = new Set(projects.flatMap((project) => project.generatedFileNames ?? []));
const externalFileExtensions = new Set(projects.flatMap((project) => project.externalFileExtensions ?? []));
const cacheDirectories = new Set(projects.flatMap((project) => project.cacheDirectories ?? []));
const layoutsByDirectoryName = new Map(
  packageLayouts.flatMap((layout) => layout.directoryNames.map((name) => [name, layout] as const)),
);

export const toolchains: readonly Toolchain[] = projects.flatMap((project) => project.toolchain ?? []);

/** Names of entries that identify a directory as an environment of installed tools and packages. */
export const ENVIRONMENT_MARKERS: readonly string[] = environmentLayouts.flatMap((layout) => layout.markers);

/** Names of the package directories that also apply from the parents of a workspace root. */
export const INHERITED_PACKAGE_DIRECTORIES: readonly string[] = packageLayouts.flatMap((layout) =>
  layout.isInherited ? layout.directoryNames : [],
);

export function findToolchain(adapterId: string | undefined): Toolchain | undefined {
  return adapters.find(({ id }) => id === adapterId)?.project?.toolchain;
}

export function isPackageDirectory(name: string): boolean {
  return layoutsByDirectoryName.has(name.toLowerCase());
}

export function isCacheDirectory(name: string): boolean {
  return cacheDirectories.has(name);
}

/** Whether an entry of an environment with this name can lead to a package directory. */
export function leadsToPackages(name: string): boolean {
  return environmentLayouts.some((layout) => layout.packagePathPattern.test(name));
}

/** Finds the layout of the innermost package directory in `entry`'s path. */
export function findPackageLayout(entry: string): PackageLayout | undefined {
  return layoutsByDirectoryName.get(entry.split(path.sep).findLast(isPackageDirectory)?.toLowerCase() ?? '');
}

/** Returns an identifier that every import of the installed package contains. */
export function getPackageImportName(packagePath: string): string {
  return findPackageLayout(packagePath)?.getImportName(packagePath) ?? path.basename(packagePath);
}

export function declaresGlobals(packagePath: string): boolean {
  return findPackageLayout(packagePath)?.declaresGlobals?.(packagePath) ?? false;
}

/** Finds the layout whose dependencies `file` declares. */
export function findManifestLayout(file: string): PackageLayout | undefined {
  return packageLayouts.find(({ manifest }) => manifest && file.endsWith(path.sep + manifest.name));
}

/** Whether sources may import `file` even if git ignores it. */
export function isGeneratedSource(file: string): boolean {
  return generatedExtensions.has(path.extname(file)) || generatedFileNames.has(path.basename(file));
}

/** Whether `file` can affect a workspace that references it from outside its roots. */
export function isReferenceableFile(file: string): boolean {
  return isGeneratedSource(file) || externalFileExtensions.has(path.extname(file));
}

/** If `file` is markup that contains code, returns the extension of the plain sources in its project. */
export function getComponentCodeExtension(file: string): string | undefined {
  const components = findAdapter(file)?.project?.components;
  return components?.extensions.includes(path.extname(file).toLowerCase()) ? components.extension : undefined;
}

export function isComponent(file: string): boolean {
  return getComponentCodeExtension(file) !== undefined;
}

export function findNotebookFormat(file: string): NotebookFormat | undefined {
  return notebookFormats.find(({ extension }) => file.slice(-extension.length).toLowerCase() === extension);
}

/** Returns the extension of the language that the shebang line at the start of `text` names. */
export function findShebangExtension(text: string): string | undefined {
  return projects.find(({ shebang }) => shebang?.pattern.test(text))?.shebang?.extension;
}

export function parseAssetDependencies(source: FileContent): AssetMatcher | undefined {
  return findAdapter(source.file)?.project?.parseAssetDependencies?.(source);
}

export function hasCompilerSettings(file: string, getTexts: TextVersions): boolean {
  return projects.some((project) => project.isCompilerConfiguration?.(file, getTexts));
}

/** Whether a change to a project file can affect a server's results. `before` is undefined if it is unknown. */
export function altersProject(file: string, before: string | null | undefined, after: string | null): boolean {
  return before === undefined || getRelevantSettings(file, before) !== getRelevantSettings(file, after);
}

function getRelevantSettings(file: string, text: string | null): string | null {
  if (text === null) return null;
  return projects.flatMap((project) => project.getRelevantSettings?.(file, text) ?? [])[0] ?? text;
}
