import path from 'node:path';
import { getFileStats, readDirectoryNames } from '../base/fileSystem';
import { isInside } from '../base/paths';
import { findPackageLayout, isCacheDirectory } from '../languages/projects';
import type { DirectoryWatcher } from './directoryWatcher';

/** Tracks the packages in each package directory, and reports those that are installed, removed or replaced. */
export class PackageDirectories {
  /** The package directories outside the roots, such as an interpreter's own. */
  readonly externalDirectories = new Set<string>();
  /** For each package directory or scope, the signatures of its entries by path. */
  private readonly entriesByDirectory = new Map<string, Map<string, string>>();

  constructor(
    private readonly watcher: DirectoryWatcher,
    private readonly onPackageChange: (packagePath: string) => void,
  ) {}

  has(directory: string): boolean {
    return this.entriesByDirectory.has(directory);
  }

  isExternalPackage(packagePath: string): boolean {
    return [...this.externalDirectories].some((directory) => isInside(directory, packagePath));
  }

  listPackages(): string[] {
    return [...this.entriesByDirectory.values()].flatMap((entries) =>
      [...entries.keys()].filter((entry) => !isScope(entry)),
    );
  }

  scanDirectory(directory: string): void {
    const previous = this.entriesByDirectory.get(directory);
    this.watcher.add(directory);
    const current = readPackageSignatures(directory);
    this.entriesByDirectory.set(directory, current);
    for (const entry of new Set([...(previous?.keys() ?? []), ...current.keys()])) {
      if (!isScope(entry)) {
        if (previous?.get(entry) !== current.get(entry)) this.onPackageChange(entry);
      } else if (current.has(entry)) this.scanDirectory(entry);
      else this.removeDirectory(entry);
    }
  }

  removeDirectory(directory: string): void {
    const entries = this.entriesByDirectory.get(directory);
    if (!entries) return;
    for (const entry of entries.keys()) {
      if (isScope(entry)) this.removeDirectory(entry);
      else this.onPackageChange(entry);
    }
    this.entriesByDirectory.delete(directory);
    this.watcher.remove(directory);
  }
}

function isScope(entry: string): boolean {
  return findPackageLayout(entry)?.isScope?.(entry) ?? false;
}

/** A package's signature changes when it is reinstalled or its types are generated again. */
function readPackageSignatures(directory: string): Map<string, string> {
  const layout = findPackageLayout(directory);
  const signatures = new Map<string, string>();
  for (const name of readDirectoryNames(directory)) {
    if (name.startsWith('.') || isCacheDirectory(name)) continue;
    const entry = path.join(directory, name);
    const stats = (layout?.manifest && getFileStats(path.join(entry, layout.manifest.name))) ?? getFileStats(entry);
    const generatedTypes = layout?.findGeneratedTypes?.(entry);
    const generationTime = generatedTypes && getFileStats(generatedTypes.entryFile)?.ctimeMs;
    // Writing a cache changes a directory's modification time, so only its identity counts.
    if (stats)
      signatures.set(entry, `${stats.ino}:${stats.isFile() ? stats.mtimeMs : stats.birthtimeMs}:${generationTime}`);
  }
  return signatures;
}
