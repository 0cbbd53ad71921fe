import path from 'node:path';
import { Refusal } from '../base/errors';
import { FileContent, type Overlay } from '../base/fileContent';
import { readFileStart, resolveLinkTarget } from '../base/fileSystem';
import { isInside } from '../base/paths';
import { readBytes } from '../base/text';
import { createYielder } from '../base/yielding';
import {
  findManifestLayout,
  findShebangExtension,
  isGeneratedSource,
  isReferenceableFile,
} from '../languages/projects';
import { AssetDependencies } from './assetDependencies';
import type { Buffers } from './buffers';
import type { WatchMode } from './directoryWatcher';
import { findExternalReferences, isExternalDirectory } from './externalPaths';
import { FileTree } from './fileTree';
import { InstalledPackageWatcher } from './installedPackageWatcher';
import { NotebookCache, findScriptExtension } from './sourceCode';

const MAX_RETAINED_BYTES = 256 * 1024 * 1024;
const MAX_POLLED_FILES = 200;

/** Callers in the editor see unsaved text. Other callers see the disk. */
export type View = 'editor' | 'disk';

export interface FileEvent {
  readonly file: string;
  /** Undefined if the previous content is unknown. */
  readonly before: FileContent | undefined;
  readonly exists: boolean;
  readonly ignored: boolean;
  readonly typed: boolean;
}

export interface FileEventBatch extends Readonly<Record<View, readonly FileEvent[]>> {
  readonly packages: readonly string[];
  readonly claim: Claim | undefined;
}

/** A session's assertion that it made the changes to `files`, or all changes if `files` is undefined. */
export interface Claim {
  readonly session: string;
  readonly files: ReadonlySet<string> | undefined;
  /** Set if Sightline performed the writes. */
  readonly isCertain?: boolean;
}

/**
 * Retains the content of every source file as of the last refresh, so that a change made by another program can be
 * compared with the content immediately before it.
 */
export class FileStore {
  /** Unsaved text that differs from the disk. */
  unsaved: Overlay = new Map();
  readonly tree: FileTree;
  readonly packageWatcher: InstalledPackageWatcher;
  readonly notebooks = new NotebookCache();
  /** The shebang scripts without an extension, with the extension of their language. */
  readonly scripts = new Map<string, string>();
  private readonly retainedContents = new Map<string, FileContent>();
  private retainedBytes = 0;
  /** Retained files that the tree does not track, so that each refresh must read them. */
  private readonly polledFiles = new Set<string>();
  private readonly externalFiles = new Set<string>();
  private readonly assetDependencies = new AssetDependencies();
  /** The files that were created in the latest batch. */
  private createdFiles = new Set<string>();
  private readonly typedFiles = new Set<string>();
  private readonly listeners = new Set<(batch: FileEventBatch) => void>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly buffers: Buffers,
    private readonly getEncoding: (file: string) => string,
    watchMode?: WatchMode,
  ) {
    this.tree = new FileTree(watchMode);
    this.packageWatcher = new InstalledPackageWatcher(watchMode);
  }

  /** Starts tracking `roots`, and retains the content of scripts and of the files that `filter` accepts. */
  track(roots: readonly string[], filter: (file: string) => boolean): Promise<void> {
    return this.runExclusive(async () => {
      await this.applyFileChanges(undefined);
      for (const root of roots) await this.tree.addRoot(root);
      const yieldIfDue = createYielder();
      const contents: FileContent[] = [];
      for (const file of [...this.tree.files.keys(), ...this.tree.fileLinks.listLinks()]) {
        const ignored = this.tree.files.get(file)?.ignored ?? false;
        if (this.retainedContents.has(file) || !this.canRetain(file, ignored)) continue;
        if (roots.some((root) => isInside(root, file)) && (filter(file) || isScriptOnDisk(file)))
          contents.push(this.retainContent(file));
        const yielding = yieldIfDue();
        if (yielding) await yielding;
      }
      await this.trackExternalReferences(contents);
      if (contents.length > 0) this.updateWatchedPackages();
    });
  }

  /** Stops tracking the roots that `isNeeded` rejects. */
  untrack(isNeeded: (root: string) => boolean): Promise<void> {
    return this.runExclusive(() => {
      const unneededRoots = [...this.tree.roots].filter((root) => !isNeeded(root));
      if (unneededRoots.length === 0) return;
      for (const root of unneededRoots) this.tree.removeRoot(root);
      for (const file of this.retainedContents.keys()) {
        if (!this.isInTree(file) && unneededRoots.some((root) => isInside(root, file)))
          this.setContent(new FileContent(file, null));
      }
      this.updateWatchedPackages();
    });
  }

  /** Also tracks the packages in `directory`, which may be outside the roots. */
  trackPackages(directory: string): Promise<void> {
    return this.runExclusive(() => {
      if (this.tree.addPackageDirectory(directory)) this.updateWatchedPackages();
    });
  }

  /** Applies every change made before this call, and notifies the listeners. */
  refresh(claim?: Claim): Promise<void> {
    return this.runExclusive(() => this.applyFileChanges(claim));
  }

  /** Runs `writeFiles` between two consecutive refreshes, so that only its writes are attributed to `session`. */
  write(session: string | undefined, writeFiles: () => Promise<readonly string[]>): Promise<void> {
    return this.runExclusive(async () => {
      await this.applyFileChanges(undefined, []);
      const files = await writeFiles();
      await this.applyFileChanges(
        session === undefined ? undefined : { session, files: new Set(files), isCertain: true },
        files,
      );
    });
  }

  /** Whether `file` is a symlink, or is outside the roots and tracked because they reference it. */
  isExternalFile(file: string): boolean {
    return (
      this.externalFiles.has(file) ||
      this.tree.fileLinks.has(file) ||
      [...this.tree.externalDirectories].some((directory) => file.startsWith(directory + path.sep))
    );
  }

  /** Finds the sources whose diagnostics depend on the existence of a file that was created or deleted. */
  findAssetDependents(
    { file, before, exists }: { file: string; before?: FileContent; exists: boolean },
    otherDeletedFiles: readonly string[] = [],
  ): string[] {
    if ((before?.exists ?? true) === exists) return [];
    const isUnaffected = (sibling: string): boolean =>
      sibling !== file && !this.createdFiles.has(sibling) && !otherDeletedFiles.includes(sibling);
    return this.assetDependencies.findDependents(file, this.unsaved, () =>
      this.tree.sampleFiles(path.dirname(file)).filter(isUnaffected),
    );
  }

  /** Whether a tracked or retained file existed at the last refresh. */
  exists(file: string): boolean {
    return this.tree.files.has(file) || this.tree.fileLinks.resolves(file) || this.retainedContents.has(file);
  }

  getDiskContent(file: string): FileContent {
    return this.retainedContents.get(file) ?? this.readContent(file);
  }

  /** Like `getDiskContent`, and retains the content so that the file's next event has a `before`. */
  retainContent(file: string): FileContent {
    const content = this.getDiskContent(file);
    this.setContent(content);
    return content;
  }

  createContent(file: string, content: Buffer | string | null): FileContent {
    return new FileContent(file, content, Buffer.isBuffer(content) ? this.getEncoding(file) : undefined);
  }

  subscribe(listener: (batch: FileEventBatch) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  dispose(): void {
    this.tree.dispose();
    this.packageWatcher.dispose();
    this.listeners.clear();
  }

  private runExclusive(task: () => Promise<void> | void): Promise<void> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private isInTree(file: string): boolean {
    return this.tree.files.has(file) || this.tree.fileLinks.has(file);
  }

  private canRetain(file: string, ignored: boolean): boolean {
    return (!ignored || isGeneratedSource(file)) && this.retainedBytes < MAX_RETAINED_BYTES;
  }

  private readContent(file: string): FileContent {
    try {
      return this.createContent(file, readBytes(file) ?? null);
    } catch (error) {
      if (error instanceof Refusal) return new FileContent(file, error);
      throw error;
    }
  }

  private setContent(content: FileContent): void {
    const { file } = content;
    this.retainedBytes -= getByteLength(this.retainedContents.get(file));
    this.retainedContents.delete(file);
    this.polledFiles.delete(file);
    this.assetDependencies.update(content);
    const scriptExtension = findScriptExtension(content);
    if (scriptExtension !== this.scripts.get(file)) this.tree.recordFileSetChange(file);
    if (scriptExtension === undefined) this.scripts.delete(file);
    else this.scripts.set(file, scriptExtension);
    if (!content.exists) return;
    this.retainedContents.set(file, content);
    this.retainedBytes += getByteLength(content);
    if (!this.isInTree(file)) this.polledFiles.add(file);
  }

  private async applyFileChanges(claim: Claim | undefined, writtenFiles?: readonly string[]): Promise<void> {
    const [{ files, addedToIndex, removedUnignored, packages }, modifiedPackages] = await Promise.all([
      this.tree.detectChanges(writtenFiles),
      this.packageWatcher.takeChangedPackages(writtenFiles === undefined),
    ]);
    for (const packagePath of modifiedPackages) packages.add(packagePath);
    for (const file of [...this.polledFiles, ...(writtenFiles ?? [])])
      if (!files.has(file)) files.set(file, this.retainedContents.has(file));
    const yieldIfDue = createYielder();
    const contents: FileContent[] = [];
    const changes: Omit<FileEvent, 'typed'>[] = [];
    for (const [file, existed] of files) {
      await yieldIfDue();
      const retained = this.retainedContents.get(file);
      const ignored = this.tree.files.get(file)?.ignored ?? (existed && !retained && !removedUnignored.has(file));
      // An ignored file has never been checked, so its previous content is not a baseline.
      const previous = addedToIndex.has(file) ? undefined : retained;
      const before = previous ?? (existed ? undefined : new FileContent(file, null));
      const after = retained || this.canRetain(file, ignored) ? this.readContent(file) : undefined;
      if (after && after.contentHash === before?.contentHash && after.exists === before.exists) continue;
      if (after) contents.push(after);
      changes.push({ file, before, exists: after?.exists ?? this.exists(file), ignored });
    }
    // There is no `await` until the listeners are notified, so that no snapshot sees part of a batch.
    for (const content of contents) this.setContent(content);
    this.createdFiles = new Set(changes.flatMap(({ file, before }) => (before?.exists === false ? file : [])));
    for (const file of this.buffers.takeTypedFiles()) this.typedFiles.add(file);
    const disk = changes.map((change) => ({ ...change, typed: this.typedFiles.has(change.file) }));
    const editor = this.applyBufferChanges(disk);
    for (const file of this.typedFiles) if (!this.unsaved.has(file)) this.typedFiles.delete(file);
    const listeners = disk.length + editor.length + packages.size > 0 ? [...this.listeners] : [];
    for (const listener of listeners) listener({ disk, editor, packages: [...packages], claim });
    if (packages.size > 0 || contents.some(isManifest)) this.updateWatchedPackages(packages);
    await this.trackExternalReferences(contents);
  }

  private updateWatchedPackages(replacedPackages: ReadonlySet<string> = new Set()): void {
    const manifests = [...this.retainedContents.values()].filter(isManifest);
    const packagePaths = this.tree.roots.size > 0 ? this.tree.packageDirectories.listPackages() : [];
    this.packageWatcher.setPackages(packagePaths, manifests, replacedPackages);
  }

  /** Starts tracking the paths outside the roots that `contents` reference or that new links point to. */
  private async trackExternalReferences(contents: readonly FileContent[]): Promise<void> {
    const { tree } = this;
    const references = new Set(tree.newDirectoryLinks);
    tree.newDirectoryLinks.clear();
    const yieldIfDue = createYielder();
    for (const content of contents) {
      const root = [...tree.roots].find((candidate) => isInside(candidate, content.file));
      for (const reference of root === undefined ? [] : findExternalReferences(content, root))
        references.add(reference);
      await yieldIfDue();
    }
    for (const reference of references) {
      const target = resolveLinkTarget(reference);
      if (target?.isDirectory && isExternalDirectory(target.path, tree.roots))
        await tree.addExternalDirectory(target.path);
      const isUntrackedFile = target?.isDirectory === false && !this.isInTree(reference);
      if (isUntrackedFile && isReferenceableFile(reference) && this.polledFiles.size < MAX_POLLED_FILES)
        this.externalFiles.add(this.retainContent(reference).file);
      await yieldIfDue();
    }
  }

  /** Updates `unsaved`, and returns the events of the editor view. */
  private applyBufferChanges(diskEvents: readonly FileEvent[]): FileEvent[] {
    const previous = this.unsaved;
    const current = new Map<string, FileContent>();
    for (const [file, text] of this.buffers.getUnsavedTexts()) {
      const known = previous.get(file);
      current.set(file, known?.content === text ? known : new FileContent(file, text));
    }
    this.unsaved = current;
    const bufferedFiles = new Set([...previous.keys(), ...current.keys()]);
    const events = diskEvents.filter(({ file }) => !bufferedFiles.has(file));
    for (const file of bufferedFiles) {
      const diskEvent = diskEvents.find((event) => event.file === file);
      const before = previous.get(file) ?? (diskEvent ? diskEvent.before : this.getDiskContent(file));
      const after = current.get(file) ?? this.getDiskContent(file);
      if (before === after || before?.getTextOrNull() === after.getTextOrNull()) continue;
      const ignored = this.tree.files.get(file)?.ignored ?? false;
      events.push({ file, before, exists: after.exists, ignored, typed: this.typedFiles.has(file) });
    }
    return events;
  }
}

function isScriptOnDisk(file: string): boolean {
  return path.extname(file) === '' && findShebangExtension(readFileStart(file)) !== undefined;
}

function isManifest({ file }: FileContent): boolean {
  return findManifestLayout(file) !== undefined;
}

function getByteLength(content: FileContent | undefined): number {
  return Buffer.isBuffer(content?.content) ? content.content.length : 0;
}
