import type { Stats } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../base/errors';
import {
  UNSTABLE_SIGNATURE,
  getFileSignature,
  getFileStats,
  isWorktree,
  readDirectoryNames,
  resolveLinkTarget,
} from '../base/fileSystem';
import { isInside, listAncestors } from '../base/paths';
import { createYielder } from '../base/yielding';
import {
  ENVIRONMENT_MARKERS,
  INHERITED_PACKAGE_DIRECTORIES,
  isCacheDirectory,
  isPackageDirectory,
  leadsToPackages,
} from '../languages/projects';
import { DirectoryWatcher, type WatchMode } from './directoryWatcher';
import { FileLinks } from './fileLinks';
import { GitIndex } from './gitIndex';
import { type IgnoreRules, matchesIgnoreRules, readIgnoreRules } from './ignoreRules';
import { PackageDirectories } from './packageDirectories';

export const MAX_FILES = 300_000;
const MAX_ENTRIES_PER_IGNORED_DIRECTORY = 5000;
const MAX_EXTERNAL_ENTRIES = 50_000;
const MAX_FILE_SET_CHANGES = 1000;
const SAMPLE_SIZE = 32;
const VERSION_CONTROL_DIRECTORIES = new Set(['.git', '.hg', '.svn', '.jj']);
/** A change to one of these entries can reclassify everything in its directory. */
const RESCAN_TRIGGERS = new Set(['.gitignore', '.git', ...ENVIRONMENT_MARKERS]);

export interface TreeFile {
  readonly signature: string;
  readonly ignored: boolean;
  /** Unlike `ignored`, also true for a matching file that git tracks. */
  readonly matchesIgnoreRules: boolean;
}

export interface TreeChanges {
  /** Files and links to files that may have changed, and whether each existed before. */
  readonly files: Map<string, boolean>;
  /** The subset of `files` that is no longer ignored because git now tracks it. */
  readonly addedToIndex: Set<string>;
  /** The subset of `files` that was removed and had not been ignored. */
  readonly removedUnignored: Set<string>;
  readonly packages: Set<string>;
}

interface TreeDirectory {
  readonly identity: string;
  readonly entryNames: Set<string>;
  readonly ignoreRules: IgnoreRules;
  readonly exclusion: Exclusion | undefined;
  readonly gitIndex: GitIndex | undefined;
}

/** A subtree whose files count as ignored. */
interface Exclusion {
  readonly root: string;
  readonly isEnvironment: boolean;
  /** Generated code must be watched, but a build directory can be arbitrarily large. */
  remainingEntries: number;
}

/** `touched`: an event named the entry. `recursive`: only signatures can reveal a change, at any depth. */
type VisitMode = 'touched' | 'recursive';

/** Tracks the files under the roots, and which of them may have changed. Calls must not overlap. */
export class FileTree {
  readonly roots = new Set<string>();
  readonly files = new Map<string, TreeFile>();
  /** Git worktrees nested in a root. Each is a copy of the project, and is traversed only as a root of its own. */
  readonly worktrees = new Set<string>();
  /** Directories that have their own git repository and are not ignored. */
  readonly repositories = new Set<string>();
  /** Directories outside the roots that the roots reference. Their files count as ignored. */
  readonly externalDirectories = new Set<string>();
  /** The symlinks to directories that were found since a caller last cleared this set. */
  readonly newDirectoryLinks = new Set<string>();
  readonly directoryLinks = new Set<string>();
  readonly fileLinks = new FileLinks();
  readonly packageDirectories: PackageDirectories;
  /** Incremented when a file is created, deleted or reclassified. */
  fileSetVersion = 0;
  private recentFileSetChanges: string[] = [];
  private readonly watcher: DirectoryWatcher;
  private readonly directories = new Map<string, TreeDirectory>();
  private readonly gitIndexes = new Map<string, { index: GitIndex; isRepositoryRoot: boolean }>();
  private readonly externalExclusion = { root: '', isEnvironment: false, remainingEntries: MAX_EXTERNAL_ENTRIES };
  private readonly yieldIfDue = createYielder();
  private changes = createTreeChanges();
  private hasNewlyIgnoredFiles = false;

  constructor(mode?: WatchMode) {
    this.watcher = new DirectoryWatcher(mode);
    this.packageDirectories = new PackageDirectories(this.watcher, (packagePath) => {
      this.changes.packages.add(packagePath);
      if (getFileStats(packagePath)?.isSymbolicLink()) this.newDirectoryLinks.add(packagePath);
    });
  }

  /** Call it directly after `detectChanges`. The files that it finds are the initial state, not changes. */
  async addRoot(root: string): Promise<void> {
    if (this.roots.has(root)) return;
    this.roots.add(root);
    const known = this.directories.get(root);
    try {
      if (!known || known.exclusion) await this.scanDirectory(root);
      for (const ancestor of listAncestors(path.dirname(root), path.parse(root).root))
        for (const name of INHERITED_PACKAGE_DIRECTORIES) this.addPackageDirectory(path.join(ancestor, name));
    } catch (error) {
      this.roots.delete(root);
      this.removeEntry(root);
      throw error;
    } finally {
      const modifiedFiles = [...this.changes.files].filter(([, existed]) => existed);
      this.changes = { ...createTreeChanges(), files: new Map(modifiedFiles) };
    }
  }

  async addExternalDirectory(directory: string): Promise<void> {
    if (this.directories.has(directory)) return;
    this.externalDirectories.add(directory);
    await this.scanDirectory(directory, this.externalExclusion);
    this.takeChanges();
  }

  /** Returns false if `directory` is already tracked or is not a directory. */
  addPackageDirectory(directory: string): boolean {
    if (this.packageDirectories.has(directory) || !getFileStats(directory)?.isDirectory()) return false;
    this.packageDirectories.externalDirectories.add(directory);
    this.packageDirectories.scanDirectory(directory);
    this.changes.packages.clear();
    return true;
  }

  /** Does nothing if `root` contains another root. */
  removeRoot(root: string): void {
    const otherRoots = [...this.roots].filter((other) => other !== root);
    if (otherRoots.some((other) => isInside(root, other))) return;
    const isPartOfOtherRoot = otherRoots.some((other) => isInside(other, root)) && !this.isSeparateRoot(root);
    this.roots.delete(root);
    if (!isPartOfOtherRoot) this.untrackEntry(root);
    if (otherRoots.length === 0) {
      for (const directory of this.externalDirectories) this.untrackEntry(directory);
      this.externalDirectories.clear();
      this.externalExclusion.remainingEntries = MAX_EXTERNAL_ENTRIES;
    }
    this.takeChanges();
  }

  /** If finding every change requires a scan, `writtenFiles` limits the search to those files. */
  async detectChanges(writtenFiles?: readonly string[]): Promise<TreeChanges> {
    const touchedPaths = this.watcher.isReliable
      ? await this.watcher.takeTouchedPaths()
      : writtenFiles && this.listWrittenPaths(writtenFiles);
    await this.updateGitIndexes('index');
    for (const rootDirectory of [...this.roots, ...this.externalDirectories]) {
      if (!touchedPaths || this.directories.get(rootDirectory)?.identity !== getIdentity(getFileStats(rootDirectory)))
        await this.scanDirectory(rootDirectory, this.externalExclusion);
    }
    const rescans = new Set<string>(touchedPaths ? [] : this.packageDirectories.externalDirectories);
    for (const entry of touchedPaths ?? []) {
      const parent = path.dirname(entry);
      if (this.packageDirectories.has(parent) || RESCAN_TRIGGERS.has(path.basename(entry))) rescans.add(parent);
      else await this.visitEntry(entry, 'touched');
    }
    for (const directory of rescans) {
      if (this.packageDirectories.has(directory)) this.packageDirectories.scanDirectory(directory);
      else if (this.roots.has(directory) || this.externalDirectories.has(directory))
        await this.scanDirectory(directory, this.externalExclusion);
      else await this.visitEntry(directory, 'recursive');
    }
    if (this.hasNewlyIgnoredFiles) await this.updateGitIndexes('rules');
    if (touchedPaths) {
      // No event names a link when only its target changes.
      for (const link of this.fileLinks.listAffected(touchedPaths.size > 0, (target) => this.files.has(target)))
        await this.visitEntry(link, 'recursive');
    }
    return this.takeChanges();
  }

  /** Lists the roots under `root` that are not part of it: worktrees, and roots in ignored directories. */
  listSeparateRoots(root: string): string[] {
    return [...this.roots].filter((other) => other !== root && isInside(root, other) && this.isSeparateRoot(other));
  }

  /** Lists the files among the `SAMPLE_SIZE` oldest entries of `directory`. */
  sampleFiles(directory: string): string[] {
    const entries: string[] = [];
    for (const name of this.directories.get(directory)?.entryNames ?? [])
      if (entries.push(path.join(directory, name)) === SAMPLE_SIZE) break;
    return entries.filter((entry) => this.files.has(entry));
  }

  /** Lists the files that incremented `fileSetVersion` since `version`. Returns undefined if there are too many. */
  listFileSetChanges(version: number): readonly string[] | undefined {
    const startIndex = this.recentFileSetChanges.length - (this.fileSetVersion - version);
    return startIndex >= 0 ? this.recentFileSetChanges.slice(startIndex) : undefined;
  }

  recordFileSetChange(file: string): void {
    this.fileSetVersion++;
    if (this.recentFileSetChanges.push(file) > MAX_FILE_SET_CHANGES) this.recentFileSetChanges = [];
  }

  dispose(): void {
    this.watcher.dispose();
  }

  /** The paths of `files`, also through linked directories, each after its ancestors. */
  private listWrittenPaths(files: readonly string[]): Set<string> {
    const linkedFiles = [...this.directoryLinks].flatMap((link) => {
      const target = resolveLinkTarget(link)?.path;
      return files.flatMap((file) =>
        target && isInside(target, file) ? path.join(link, path.relative(target, file)) : [],
      );
    });
    return new Set(
      [...files, ...linkedFiles].flatMap((file) => [...listAncestors(file, path.parse(file).root)].reverse()),
    );
  }

  private takeChanges(): TreeChanges {
    const { changes } = this;
    this.changes = createTreeChanges();
    return changes;
  }

  private isSeparateRoot(root: string): boolean {
    const parent = this.directories.get(path.dirname(root));
    return (
      !parent ||
      parent.exclusion !== undefined ||
      this.worktrees.has(root) ||
      matchesIgnoreRules(parent.ignoreRules, root, true)
    );
  }

  /** `index`: git changed the index. `rules`: an ignore rule changed, which can match files that were already tracked. */
  private async updateGitIndexes(cause: 'index' | 'rules'): Promise<void> {
    for (const { index } of [...this.gitIndexes.values()]) {
      if (cause === 'index' && !index.isOutdated()) continue;
      for (const entry of await index.update()) {
        const wasIgnored = this.files.get(entry)?.ignored !== false;
        if (!this.directories.has(entry)) await this.visitEntry(entry, 'recursive');
        if (cause === 'rules' || !wasIgnored || this.files.get(entry)?.ignored !== false) continue;
        this.reportFile(entry);
        this.changes.addedToIndex.add(entry);
      }
    }
    this.hasNewlyIgnoredFiles = false;
  }

  private async openGitIndex(directory: string, isRepositoryRoot: boolean): Promise<GitIndex> {
    const known = this.gitIndexes.get(directory);
    if (known?.isRepositoryRoot === isRepositoryRoot) return known.index;
    const index = await GitIndex.open(directory);
    await index.update();
    this.gitIndexes.set(directory, { index, isRepositoryRoot });
    return index;
  }

  private async visitEntry(entry: string, mode: VisitMode): Promise<void> {
    const parent = this.directories.get(path.dirname(entry));
    await this.yieldIfDue();
    if (parent) await this.updateEntry(parent, entry, path.basename(entry), mode);
  }

  /** Returns a promise only for a directory, because a promise for each file would slow down the first scan. */
  private updateEntry(parent: TreeDirectory, entry: string, name: string, mode: VisitMode): Promise<void> | void {
    const { exclusion, entryNames } = parent;
    if (VERSION_CONTROL_DIRECTORIES.has(name) || isCacheDirectory(name)) return;
    if (exclusion?.isEnvironment && !leadsToPackages(name)) return;
    const stats = getFileStats(entry);
    const isLink = stats?.isSymbolicLink() === true && this.isFollowedLink(parent, entry, name);
    const target = isLink ? resolveLinkTarget(entry) : undefined;
    if (isLink && !target?.isDirectory) return this.updateFileLink(parent, entry, name, target?.path);
    // A server identifies the files of a linked directory by the link's path, so they are tracked under that path.
    const isDirectory = target ? !isInside(target.path, entry) : (stats?.isDirectory() ?? false);
    if (target) this.newDirectoryLinks.add(entry);
    const isFile = stats?.isFile() ?? false;
    const keepsKind = isDirectory
      ? !this.files.has(entry) && !this.fileLinks.has(entry)
      : isFile && this.files.has(entry);
    if (!keepsKind) this.removeEntry(entry);
    if (!stats || !(isDirectory || isFile)) return;
    if (isLink) this.directoryLinks.add(entry);
    else if (isDirectory) this.directoryLinks.delete(entry);
    const isTracked = parent.gitIndex?.trackedPaths.has(entry) ?? false;
    if (!entryNames.has(name)) {
      if (exclusion && !isTracked && !isPackageDirectory(name) && exclusion.remainingEntries-- <= 0) return;
      entryNames.add(name);
    }
    const matchesRules = !exclusion && matchesIgnoreRules(parent.ignoreRules, entry, isDirectory);
    if (isFile) {
      const isExcluded = matchesRules || exclusion !== undefined;
      const flags = { ignored: isExcluded && !isTracked, matchesIgnoreRules: isExcluded };
      return this.updateFile(entry, { signature: getFileSignature(stats), ...flags }, mode);
    }
    if (isPackageDirectory(name)) return this.packageDirectories.scanDirectory(entry);
    if (mode === 'touched' && this.directories.get(entry)?.identity === getIdentity(stats)) return;
    return this.scanDirectory(entry, matchesRules || isLink ? this.getExclusion(entry, false) : exclusion, stats);
  }

  private isFollowedLink(parent: TreeDirectory, link: string, name: string): boolean {
    if (isPackageDirectory(name)) return false;
    if (parent.gitIndex?.trackedPaths.has(link)) return true;
    return !parent.exclusion && !matchesIgnoreRules(parent.ignoreRules, link, false);
  }

  private updateFileLink(parent: TreeDirectory, link: string, name: string, target: string | undefined): void {
    if (!this.fileLinks.has(link)) {
      this.removeEntry(link);
      this.reportFile(link);
    }
    parent.entryNames.add(name);
    const existed = this.fileLinks.resolves(link);
    if (this.fileLinks.update(link, target) && !this.changes.files.has(link)) this.changes.files.set(link, existed);
  }

  private updateFile(file: string, current: TreeFile, mode: VisitMode): void {
    const previous = this.files.get(file);
    if (!previous && this.files.size >= MAX_FILES) {
      throw new Refusal(
        `the workspace has more than ${MAX_FILES} files. Open the project's own directory, or let git ignore the rest.`,
      );
    }
    const { signature, ignored } = current;
    if (previous?.ignored !== ignored) this.recordFileSetChange(file);
    if (ignored && previous?.ignored === false) this.hasNewlyIgnoredFiles = true;
    if (mode === 'touched' || previous?.signature !== signature || signature === UNSTABLE_SIGNATURE)
      this.reportFile(file);
    this.files.set(file, current);
  }

  private reportFile(file: string): void {
    if (!this.changes.files.has(file))
      this.changes.files.set(file, this.files.has(file) || this.fileLinks.resolves(file));
  }

  private getExclusion(root: string, isEnvironment: boolean): Exclusion {
    const known = this.directories.get(root)?.exclusion;
    return known?.root === root && known.isEnvironment === isEnvironment
      ? known
      : { root, isEnvironment, remainingEntries: MAX_ENTRIES_PER_IGNORED_DIRECTORY };
  }

  private async scanDirectory(
    directory: string,
    inheritedExclusion?: Exclusion,
    stats = getFileStats(directory),
  ): Promise<void> {
    const isRoot = this.roots.has(directory);
    const identity = getIdentity(stats);
    const known = this.directories.get(directory);
    if (known?.identity !== identity) {
      // The watch precedes the listing, so that no change falls between them.
      this.watcher.add(directory, stats?.isDirectory() ? stats.dev : undefined);
      this.gitIndexes.delete(directory);
    }
    const names = readDirectoryNames(directory);
    const isRepositoryRoot = names.includes('.git');
    if (isRepositoryRoot && isWorktree(directory)) {
      this.worktrees.add(directory);
      if (!isRoot) return this.untrackEntry(directory);
    }
    const parent = isRoot && this.isSeparateRoot(directory) ? undefined : this.directories.get(path.dirname(directory));
    const isEnvironment = ENVIRONMENT_MARKERS.some((name) => names.includes(name));
    const exclusion = isRoot ? undefined : isEnvironment ? this.getExclusion(directory, true) : inheritedExclusion;
    const hasOwnIndex = !exclusion && (isRepositoryRoot || !parent);
    const ownIndex = hasOwnIndex ? await this.openGitIndex(directory, isRepositoryRoot) : undefined;
    const current = {
      identity,
      entryNames: known?.entryNames ?? new Set(),
      ignoreRules: readIgnoreRules(directory, names, parent?.ignoreRules ?? [], ownIndex?.excludeFiles ?? []),
      exclusion,
      gitIndex: ownIndex ?? parent?.gitIndex,
    };
    this.directories.set(directory, current);
    if (isRepositoryRoot && !exclusion) this.repositories.add(directory);
    const prefix = directory.endsWith(path.sep) ? directory : directory + path.sep;
    for (const name of known ? new Set([...current.entryNames, ...names]) : names) {
      const pending = this.updateEntry(current, prefix + name, name, 'recursive') ?? this.yieldIfDue();
      if (pending) await pending;
    }
  }

  private removeEntry(entry: string): void {
    this.directories.get(path.dirname(entry))?.entryNames.delete(path.basename(entry));
    this.worktrees.delete(entry);
    this.untrackEntry(entry);
  }

  /** Unlike `removeEntry`, keeps the entry's name in its parent. */
  private untrackEntry(entry: string): void {
    if (this.files.has(entry) || this.fileLinks.has(entry)) this.reportFile(entry);
    if (this.files.get(entry)?.ignored === false) this.changes.removedUnignored.add(entry);
    if (this.files.delete(entry)) this.recordFileSetChange(entry);
    this.fileLinks.delete(entry);
    this.directoryLinks.delete(entry);
    for (const name of this.directories.get(entry)?.entryNames ?? []) this.removeEntry(path.join(entry, name));
    this.packageDirectories.removeDirectory(entry);
    this.directories.delete(entry);
    this.repositories.delete(entry);
    this.gitIndexes.delete(entry);
    this.watcher.remove(entry);
  }
}

function createTreeChanges(): TreeChanges {
  return { files: new Map(), addedToIndex: new Set(), removedUnignored: new Set(), packages: new Set() };
}

function getIdentity(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.birthtimeMs}` : '';
}
