import path from 'node:path';
import type { FileContent } from '../base/fileContent';
import { getFileStats, readDirectoryNames, readSubdirectoryNames, resolveLinkTarget } from '../base/fileSystem';
import { createYielder } from '../base/yielding';
import { findManifestLayout, findPackageLayout, isCacheDirectory, isPackageDirectory } from '../languages/projects';
import { DirectoryPoller } from './directoryPoller';
import { DirectoryWatcher, type WatchMode } from './directoryWatcher';

/** The `primary` tier covers the shallowest directories of declared dependencies, and `secondary` all others. */
const MAX_DIRECTORIES = { primary: 4000, secondary: 1000 };
const MAX_PRIMARY_DIRECTORIES_PER_PACKAGE = 200;

type Tier = keyof typeof MAX_DIRECTORIES;

interface WatchedPackage {
  readonly path: string;
  readonly isDeclared: boolean;
  readonly isTypeFile: (name: string) => boolean;
  readonly directories: Map<string, Tier>;
  /** Other links to the same directories, as in the projects of a pnpm workspace. */
  readonly aliases: Set<WatchedPackage>;
  /** A directory outside the package that a generator writes its types to. It need not exist. */
  generatedDirectory?: string;
}

/** Detects changes inside installed packages, such as those made by a code generator, a patch tool or `sed`. */
export class InstalledPackageWatcher {
  /** Resolves when the packages of the latest `setPackages` call are watched. */
  settled: Promise<void> = Promise.resolve();
  private readonly watcher: DirectoryWatcher;
  private readonly poller = new DirectoryPoller();
  private readonly packages = new Map<string, WatchedPackage>();
  private readonly packagesByDirectory = new Map<string, WatchedPackage>();
  private readonly packagesByGeneratedDirectory = new Map<string, WatchedPackage>();
  private readonly directoryCounts = { primary: 0, secondary: 0 };

  constructor(mode?: WatchMode) {
    this.watcher = new DirectoryWatcher(mode);
  }

  /** Watches exactly these packages. The directories are added in the background, because no result depends on them. */
  setPackages(packagePaths: readonly string[], manifests: readonly FileContent[], replaced: ReadonlySet<string>): void {
    const declarations = classifyPackages(packagePaths, manifests);
    for (const watched of this.packages.values()) {
      if (declarations.get(watched.path) !== watched.isDeclared || replaced.has(watched.path))
        this.removePackage(watched);
    }
    const added: WatchedPackage[] = [];
    for (const [packagePath, isDeclared] of declarations) {
      if (this.packages.has(packagePath)) continue;
      const pattern = findPackageLayout(packagePath)?.typeFilePattern;
      const isTypeFile = (name: string): boolean => pattern?.test(name) ?? false;
      const watched: WatchedPackage = {
        path: packagePath,
        isDeclared,
        isTypeFile,
        directories: new Map(),
        aliases: new Set(),
      };
      this.packages.set(packagePath, watched);
      added.push(watched);
    }
    this.settled = this.settled.then(() => this.watchPackages(added));
  }

  /** Returns the packages whose types changed before this call. Without `mayPoll`, only events are considered. */
  async takeChangedPackages(mayPoll: boolean): Promise<string[]> {
    if (this.packagesByDirectory.size === 0) return [];
    const usesEvents = this.watcher.isReliable;
    if (!usesEvents && !mayPoll) return [];
    const touchedPaths = await (usesEvents ? this.watcher.takeTouchedPaths() : this.pollDirectories());
    if (!touchedPaths) return [...this.packages.keys()];
    const changed = new Set([...touchedPaths].flatMap((entry) => this.findAffectedPackage(entry) ?? []));
    return [...changed]
      .flatMap((watched) => [watched, ...watched.aliases])
      .filter((watched) => this.isCurrent(watched))
      .map((watched) => watched.path);
  }

  dispose(): void {
    this.watcher.dispose();
    for (const watched of this.packages.values()) this.removePackage(watched);
  }

  private async pollDirectories(): Promise<ReadonlySet<string>> {
    const yieldIfDue = createYielder();
    // The watcher may have become unreliable after these directories were added to it.
    for (const [directory, { isTypeFile }] of this.packagesByDirectory) {
      if (this.poller.has(directory)) continue;
      this.poller.add(directory, isTypeFile);
      await yieldIfDue();
    }
    return this.poller.poll();
  }

  private findAffectedPackage(entry: string): WatchedPackage | undefined {
    const name = path.basename(entry);
    const watched = this.packagesByDirectory.get(path.dirname(entry));
    if (!watched) return this.packagesByGeneratedDirectory.get(entry);
    if (watched.isTypeFile(name) || this.packagesByDirectory.has(entry)) return watched;
    const isNewDirectory = isTraversable(name) && getFileStats(entry)?.isDirectory();
    return isNewDirectory && this.watchNewDirectory(entry, watched) ? watched : undefined;
  }

  /** Returns whether the directory may contain types. One without types, such as a native build, is not a change. */
  private watchNewDirectory(directory: string, watched: WatchedPackage): boolean {
    return (
      !(this.watchDirectory(directory, watched, 'primary') || this.watchDirectory(directory, watched, 'secondary')) ||
      readDirectoryNames(directory).some(watched.isTypeFile) ||
      listSubdirectories(directory).some((subdirectory) => this.watchNewDirectory(subdirectory, watched))
    );
  }

  /** Traverses breadth-first, so that the limits exclude only the deepest directories. */
  private async watchPackages(packages: readonly WatchedPackage[]): Promise<void> {
    const yieldIfDue = createYielder();
    const queues: Record<Tier, [directory: string, watched: WatchedPackage][]> = { primary: [], secondary: [] };
    for (const watched of packages) {
      await yieldIfDue();
      if (!this.isCurrent(watched)) continue;
      const target = resolveLinkTarget(watched.path);
      // The target of a link that leaves the package directories is watched as source code.
      if (target?.isDirectory && target.path.split(path.sep).some(isPackageDirectory))
        queues.primary.push([target.path, watched]);
      watched.generatedDirectory = findPackageLayout(watched.path)?.findGeneratedTypes?.(watched.path)?.directory;
      if (watched.generatedDirectory === undefined) continue;
      this.packagesByGeneratedDirectory.set(watched.generatedDirectory, watched);
      this.watcher.add(path.dirname(watched.generatedDirectory));
      queues.primary.push([watched.generatedDirectory, watched]);
    }
    for (const tier of ['primary', 'secondary'] as const) {
      for (const [directory, watched] of queues[tier]) {
        await yieldIfDue();
        const owner = this.packagesByDirectory.get(directory);
        if (owner) {
          if (owner !== watched && this.isCurrent(watched)) owner.aliases.add(watched);
        } else if (this.watchDirectory(directory, watched, tier)) {
          for (const subdirectory of listSubdirectories(directory)) queues[tier].push([subdirectory, watched]);
        } else if (tier === 'primary') queues.secondary.push([directory, watched]);
      }
    }
  }

  /** Returns false if the tier does not admit the directory, or the package has been removed. */
  private watchDirectory(directory: string, watched: WatchedPackage, tier: Tier): boolean {
    const isEligible =
      tier === 'secondary' || (watched.isDeclared && watched.directories.size < MAX_PRIMARY_DIRECTORIES_PER_PACKAGE);
    if (!isEligible || !this.isCurrent(watched) || this.directoryCounts[tier] >= MAX_DIRECTORIES[tier]) return false;
    this.directoryCounts[tier]++;
    watched.directories.set(directory, tier);
    this.packagesByDirectory.set(directory, watched);
    this.watcher.add(directory);
    if (!this.watcher.isReliable) this.poller.add(directory, watched.isTypeFile);
    return true;
  }

  private isCurrent(watched: WatchedPackage): boolean {
    return this.packages.get(watched.path) === watched;
  }

  /** Also removes the package's aliases, which depend on its watches. */
  private removePackage(watched: WatchedPackage): void {
    if (!this.isCurrent(watched)) return;
    this.packages.delete(watched.path);
    for (const [directory, tier] of watched.directories) {
      this.directoryCounts[tier]--;
      this.packagesByDirectory.delete(directory);
      this.watcher.remove(directory);
      this.poller.remove(directory);
    }
    if (watched.generatedDirectory !== undefined) {
      this.packagesByGeneratedDirectory.delete(watched.generatedDirectory);
      this.watcher.remove(path.dirname(watched.generatedDirectory));
    }
    for (const alias of watched.aliases) this.removePackage(alias);
  }
}

/** Maps each importable package to whether it is declared. In a layout without manifests, every package is. */
function classifyPackages(packagePaths: readonly string[], manifests: readonly FileContent[]): Map<string, boolean> {
  const declaredNames = new Set(
    manifests.flatMap(
      (content) => findManifestLayout(content.file)?.manifest?.listDependencies(content.getTextOrNull() ?? '') ?? [],
    ),
  );
  const declarations = new Map<string, boolean>();
  for (const packagePath of packagePaths) {
    const layout = findPackageLayout(packagePath);
    const name = layout?.getPackageName(packagePath);
    if (name !== undefined) declarations.set(packagePath, !layout?.manifest || declaredNames.has(name));
  }
  return declarations;
}

function listSubdirectories(directory: string): string[] {
  return readSubdirectoryNames(directory)
    .filter(isTraversable)
    .map((name) => path.join(directory, name));
}

/** Using a package creates and deletes caches. */
function isTraversable(name: string): boolean {
  return !name.startsWith('.') && !isCacheDirectory(name) && !isPackageDirectory(name);
}
