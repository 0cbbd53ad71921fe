// Finds the workspace packages that import each other through links in node_modules.
import { existsSync, realpathSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { type ParseError, applyEdits, modify, parse } from 'jsonc-parser';
import { isWorktree } from '../../base/fileSystem';
import { isInside, listAncestors } from '../../base/paths';
import { createYielder } from '../../base/yielding';
import type { DiskView } from '../serverDefinition';
import { listCompilerConfigurations } from './compilerConfiguration';
import { type PackageManifest, listStrings, readPackageManifest, toJsonObject } from './packageManifest';
import { createSourceManifest } from './sourceManifest';

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];
const LOCAL_VERSION = /^(workspace|link|file|portal):/;
const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

export interface LinkedPackage extends PackageManifest {
  /** The files that git does not ignore, without those of nested packages. */
  readonly trackedFiles: string[];
  readonly ignoredFiles: string[];
  /** The entries of node_modules directories that link to this package. */
  readonly links: Set<string>;
  readonly dependencies: Set<LinkedPackage>;
  /** What importers read instead of the sources: unmapped entry points, and installed copies of the package. */
  readonly unmappedOutputs: string[];
  /** The package.json that redirects importers to the sources. */
  sourceManifestText?: string;
}

/** Returns the workspace's packages by directory. */
export async function findLinkedPackages(disk: DiskView): Promise<Map<string, LinkedPackage>> {
  const packages = new Map<string, LinkedPackage>();
  const files = [...disk.listFiles()];
  for (const [file] of files) {
    const manifest = file.endsWith(`${path.sep}package.json`) && readPackageManifest(path.dirname(file), disk);
    // An output directory often has a manifest that sets only `type`.
    if (!manifest || Object.keys(manifest.fields).every((field) => field === 'type')) continue;
    const collections = { trackedFiles: [], ignoredFiles: [], unmappedOutputs: [] };
    packages.set(manifest.directory, { ...manifest, ...collections, links: new Set(), dependencies: new Set() });
  }
  const yieldIfNeeded = createYielder();
  const packagesByName = Map.groupBy(packages.values(), ({ fields }) => fields.name);
  for (const importer of packages.values()) {
    resolveDependencies(importer, packages, packagesByName);
    await yieldIfNeeded();
  }
  const linkedPackages = [...packages.values()].filter(
    ({ links, unmappedOutputs }) => links.size + unmappedOutputs.length > 0,
  );
  if (linkedPackages.length === 0) return new Map();
  for (const [file, { ignored }] of files) {
    findContainingPackage(file, packages)?.[ignored ? 'ignoredFiles' : 'trackedFiles'].push(file);
    const pause = yieldIfNeeded();
    if (pause) await pause;
  }
  const texts = new Map<string, string | undefined>();
  const getText = (file: string): string | undefined =>
    (texts.has(file) ? texts : texts.set(file, disk.listFiles().has(file) ? disk.getText(file) : undefined)).get(file);
  for (const linked of linkedPackages) {
    const { text, unmappedOutputs } = createSourceManifest(linked, linked.trackedFiles, { getText });
    linked.sourceManifestText = text;
    linked.unmappedOutputs.push(...unmappedOutputs);
    await yieldIfNeeded();
  }
  return packages;
}

function resolveDependencies(
  importer: LinkedPackage,
  packages: ReadonlyMap<string, LinkedPackage>,
  packagesByName: ReadonlyMap<unknown, readonly LinkedPackage[]>,
): void {
  const { directory, fields } = importer;
  const ancestors = [...listAncestors(directory, path.parse(directory).root)];
  const declared = DEPENDENCY_FIELDS.flatMap((field) => Object.entries(toJsonObject(fields[field])));
  // A package's own name finds the hoisted link through which others import it without declaring it.
  for (const [name, version] of [...declared, [String(fields.name), ''] as const]) {
    const isLocal = LOCAL_VERSION.test(String(version));
    if (!isLocal && !packagesByName.has(name)) continue;
    const installedPath = ancestors
      .map((ancestor) => path.join(ancestor, 'node_modules', name))
      .find((candidate) => existsSync(candidate));
    if (installedPath === undefined) continue;
    const realPath = realpathSync.native(installedPath);
    const nearest = ancestors
      .map((ancestor) => packagesByName.get(name)?.find((candidate) => isInside(ancestor, candidate.directory)))
      .find((candidate) => candidate !== undefined);
    // In a worktree without its own node_modules, the link leads to the package in the main checkout.
    const isOtherCheckout =
      nearest !== undefined &&
      !realPath.split(path.sep).includes('node_modules') &&
      isWorktreeMember(nearest.directory, realPath);
    const linked = isOtherCheckout ? undefined : packages.get(realPath);
    const copied = !linked && (isLocal || isOtherCheckout) ? nearest : undefined;
    linked?.links.add(installedPath);
    copied?.unmappedOutputs.push(installedPath);
    const dependency = linked ?? copied;
    if (dependency && dependency !== importer) importer.dependencies.add(dependency);
  }
}

/** Whether `directory` is in a git worktree that does not contain `otherDirectory`. */
function isWorktreeMember(directory: string, otherDirectory: string): boolean {
  const worktree = [...listAncestors(directory, path.parse(directory).root)].find(isWorktree);
  return worktree !== undefined && !isInside(worktree, otherDirectory);
}

/** The created and deleted sources, at their paths through links, since that is where the compiler looks them up. */
export function listLinkedFileChanges(
  before: ReadonlyMap<string, LinkedPackage>,
  after: ReadonlyMap<string, LinkedPackage>,
): { file: string; wasCreated: boolean }[] {
  return [...after.values()].flatMap(({ directory, links, trackedFiles }) => {
    const files = new Set(trackedFiles);
    const changed = files.symmetricDifference(new Set(before.get(directory)?.trackedFiles ?? trackedFiles));
    return [...changed].flatMap((file) =>
      [...links].map((link) => ({
        file: path.join(link, path.relative(directory, file)),
        wasCreated: files.has(file),
      })),
    );
  });
}

export function findContainingPackage(
  file: string,
  packages: ReadonlyMap<string, LinkedPackage>,
): LinkedPackage | undefined {
  for (let directory = path.dirname(file); ; directory = path.dirname(directory)) {
    const found = packages.get(directory);
    if (found || directory === path.dirname(directory)) return found;
  }
}

/** Returns the packages that `file` can import at any depth, including through an enclosing package's dependencies. */
export function listReachablePackages(file: string, packages: ReadonlyMap<string, LinkedPackage>): LinkedPackage[] {
  const ancestors = [...listAncestors(path.dirname(file), path.parse(file).root)];
  const reachable = new Set(ancestors.flatMap((directory) => [...(packages.get(directory)?.dependencies ?? [])]));
  for (const { dependencies } of reachable) for (const dependency of dependencies) reachable.add(dependency);
  return [...reachable];
}

/**
 * Returns the tsconfig files of `importer` with project references to its redirected dependencies. A reference makes
 * the compiler resolve the imports in a dependency's sources with that dependency's options, such as its `paths`.
 */
export function createReferencingConfigurations(importer: LinkedPackage, disk: DiskView): Map<string, string> {
  const targets = [...importer.dependencies]
    // The tsconfig of an enclosing package may include the importer's files, and would then take them over.
    .filter(({ directory, sourceManifestText }) => sourceManifestText && !isInside(directory, importer.directory))
    .map(({ directory }) => path.join(directory, 'tsconfig.json'))
    .filter((tsconfig) => disk.listFiles().has(tsconfig));
  const configurations = new Map<string, string>();
  for (const { file } of targets.length > 0 ? listCompilerConfigurations(importer.directory, disk) : []) {
    let text = disk.getText(file) ?? '';
    const errors: ParseError[] = [];
    const { references = [], compilerOptions = {} } = toJsonObject(parse(text, errors, { allowTrailingComma: true }));
    const isEditable = errors.length === 0 && Array.isArray(references) && compilerOptions instanceof Object;
    if (!isEditable || path.dirname(file) !== importer.directory) continue;
    const referenced = listStrings(references).map((reference) => path.resolve(importer.directory, reference));
    // Without formatting options, the insertions add no line, so diagnostics keep their line numbers.
    text = applyEdits(text, modify(text, ['compilerOptions', 'disableSourceOfProjectReferenceRedirect'], false, {}));
    for (const target of targets) {
      if (referenced.includes(target) || referenced.includes(path.dirname(target))) continue;
      text = applyEdits(text, modify(text, ['references', -1], { path: target }, { isArrayInsertion: true }));
    }
    configurations.set(file, text);
  }
  return configurations;
}

/** Whether one of `outputs` is missing, or the package has a source that was saved after the last build. */
export async function isBuildOutdated(linked: LinkedPackage, outputs: readonly string[]): Promise<boolean> {
  const sources = linked.trackedFiles.filter((file) => SOURCE_FILE.test(file));
  // A deletion changes only the directory's time. The package directory also changes when a build creates its output.
  const sourceDirectories = new Set(sources.map((file) => path.dirname(file)));
  sourceDirectories.delete(linked.directory);
  const outputPaths = outputs.map((output) =>
    output.includes('*') ? path.dirname(output.replace(/\*.*/, '_')) : output,
  );
  // An incremental build does not rewrite an unchanged entry point.
  const buildFiles = linked.ignoredFiles.filter(
    (file) => file.endsWith('.tsbuildinfo') || outputPaths.some((output) => isInside(path.dirname(output), file)),
  );
  const [sourceTime, buildTime] = await Promise.all([
    getLatestModificationTime([...sources, ...sourceDirectories]),
    getLatestModificationTime([...outputPaths, ...buildFiles]),
  ]);
  return buildTime === 0 || sourceTime > buildTime;
}

async function getLatestModificationTime(files: readonly string[]): Promise<number> {
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  return stats.reduce((latest, each) => Math.max(latest, each?.mtimeMs ?? 0), 0);
}
