import path from 'node:path';
import { getFileStats } from '../base/fileSystem';
import { FileChangeType, TextDocumentSyncKind } from 'vscode-languageserver-protocol';
import { isInside, listAncestors, toUri } from '../base/paths';
import type { FileEvent, FileStore } from '../workspace/store';
import type { Overlay, FileContent } from '../base/fileContent';
import { readsFile } from './readableFiles';
import type { ServerConnection } from './serverConnection';
import { computeTextChange } from './textChange';
import { FileWatchers, listWatchedPackageDirectories } from './watchers';

const TIMESTAMP_RESOLUTION_MS = 10;
export const MAX_OPEN_DOCUMENTS = 400;

export interface OpenDocument {
  readonly content: FileContent;
  readonly version: number;
  /** The value of `changeCount` after this version was sent. While both are equal, no other file has changed. */
  readonly changeCountAtSend: number;
}

/** Keeps one server's view of the files equal to the disk plus an overlay. */
export class DocumentSynchronizer {
  /** Incremented for each change to the server's view. */
  changeCount = 0;
  /** The number of changed files that must be opened, because the server would not detect their changes in time. */
  pendingOpenCount = 0;
  beforeOpen: (file: string) => Promise<void> = () => Promise.resolve();
  onClose: (file: string) => void = () => undefined;
  /** Incremented for each change on disk that is relevant to the server. */
  private diskGeneration = 0;
  /** Least recently used first. */
  private readonly openDocuments = new Map<string, OpenDocument>();
  /** Changes on disk that were not sent yet. `existed` refers to the server's last view. */
  private readonly pendingChanges = new Map<string, { existed: boolean; ignored: boolean }>();
  private readonly watchers: FileWatchers;
  private activeOverlay: Overlay = new Map();
  private lastVersion = 0;
  /** Whether each directory existed when the server was last notified of a file in it. */
  private readonly announcedDirectories = new Map<string, boolean>();
  private readonly startTime = Date.now() - TIMESTAMP_RESOLUTION_MS;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: ServerConnection,
    private readonly store: FileStore,
  ) {
    this.watchers = new FileWatchers(connection.launch.root, connection.messages.registrations);
    connection.messages.onRegistration = (registration) =>
      listWatchedPackageDirectories(registration).forEach((directory) => void store.trackPackages(directory));
  }

  queueFileEvents(changes: readonly FileEvent[]): void {
    for (const { file, before, ignored } of changes) {
      if (!this.isRelevant(file)) continue;
      this.diskGeneration++;
      if (this.pendingChanges.has(file)) continue;
      const existed = before?.exists ?? true;
      this.pendingChanges.set(file, { existed, ignored });
      if (this.mustOpen(file, existed, ignored)) this.pendingOpenCount++;
    }
  }

  /** Whether a file came or went that one of its sources embeds. */
  embedsAny(changes: readonly FileEvent[]): boolean {
    if (!this.connection.profile?.embeds) return false;
    const assets = changes.filter(({ file }) => !this.handlesFile(file));
    return assets.some((asset) =>
      this.store.findAssetDependents(asset).some((file) => isInside(this.connection.launch.root, file)),
    );
  }

  /** Returns a key that is equal for two calls only if the server's view of the files is equal. */
  getViewKey(overlay: Overlay): string {
    let hashSum = 0n;
    for (const { contentHash, exists } of this.filterOverlay(overlay).values())
      hashSum += BigInt(exists ? contentHash : -contentHash);
    return `${this.diskGeneration}:${hashSum}`;
  }

  /** Returns the part of `overlay` that changes this server's view. */
  private filterOverlay(overlay: Overlay): Overlay {
    const differsFromDisk = (version: FileContent): boolean => {
      const disk = this.store.getDiskContent(version.file);
      return version.contentHash !== disk.contentHash || version.exists !== disk.exists;
    };
    return new Map([...overlay].filter(([file, version]) => this.readsFile(file) && differsFromDisk(version)));
  }

  get(file: string): OpenDocument | undefined {
    return this.openDocuments.get(file);
  }

  /** Whether closing this file changes the server's view of other files. */
  isOverlaidHeader(file: string): boolean {
    return this.activeOverlay.has(file) && this.connection.profile?.headerPattern?.test(file) === true;
  }

  /** Sends the disk changes up to the last refresh, and replaces the previous overlay. `beforeSend` runs first. */
  synchronize(getOverlay: () => Overlay, beforeSend?: () => Promise<void>): Promise<void> {
    return this.enqueue(async () => {
      await beforeSend?.();
      const [before, now] = [this.activeOverlay, this.filterOverlay(getOverlay())];
      const pendingChanges = new Map(this.pendingChanges);
      this.pendingChanges.clear();
      this.pendingOpenCount = 0;
      this.activeOverlay = now;
      const steps = [...new Set([...pendingChanges.keys(), ...before.keys(), ...now.keys()])].map((file) => {
        const disk =
          this.readsFile(file) && (this.openDocuments.has(file) || now.has(file))
            ? this.store.getDiskContent(file)
            : undefined;
        const onDisk = disk?.exists ?? this.store.exists(file);
        const wasOnDisk = pendingChanges.get(file)?.existed ?? onDisk;
        // A server may have ignored a file that existed only in an overlay, so its creation on disk is still reported.
        const existed = wasOnDisk || (!onDisk && before.get(file)?.exists === true);
        return { file, existed, exists: onDisk || now.get(file)?.exists === true, disk };
      });
      for (const { file, exists } of steps) if (!exists) await this.close(file);
      await this.notifyFileChanges(
        steps.filter(({ file, existed, exists }) => existed !== exists || (exists && pendingChanges.has(file))),
      );
      for (const { file, existed, exists, disk } of steps) {
        const shouldOpen =
          now.has(file) ||
          this.openDocuments.has(file) ||
          this.mustOpen(file, existed, pendingChanges.get(file)?.ignored ?? false);
        if (!exists || !shouldOpen) continue;
        await this.sendContent(
          now.get(file) ?? disk ?? this.store.getDiskContent(file),
          now.has(file) || before.has(file) || pendingChanges.has(file),
        );
        if (pendingChanges.has(file) && !now.has(file)) await this.notifySaved(file);
      }
      const fileSetChanges = steps.filter(({ file, existed, exists }) => existed !== exists && this.handlesFile(file));
      await this.connection.profile?.onFileSetChange?.(
        this.connection.createProfileConnection(),
        fileSetChanges.map(({ file, exists }) => ({ wasCreated: exists, isWatched: this.watchers.matches(file) })),
      );
      await this.closeExcessDocuments();
    });
  }

  /** Opens a file unless it is open. With `afterClose`, closes it first, which makes any server analyse it again. */
  open(content: FileContent, afterClose?: () => Promise<unknown>): Promise<void> {
    return this.enqueue(async () => {
      if (afterClose && this.openDocuments.has(content.file)) {
        await this.close(content.file);
        await afterClose();
        if (this.isOverlaidHeader(content.file)) this.changeCount++;
      }
      await this.sendContent(content, this.openDocuments.has(content.file));
      await this.closeExcessDocuments();
    });
  }

  private isRelevant(file: string): boolean {
    return this.readsFile(file) || this.openDocuments.has(file) || this.watchers.matches(file);
  }

  private readsFile(file: string): boolean {
    return readsFile(this.connection.launch, file, this.connection.profile);
  }

  private handlesFile(file: string): boolean {
    return this.connection.launch.getLanguageId(file) !== undefined;
  }

  /**
   * A server with a profile handles a watcher event for a project file before its next request. In any other case, only
   * opening the file is reliable.
   */
  private mustOpen(file: string, existed: boolean, ignored: boolean): boolean {
    if (!this.handlesFile(file)) return false;
    if (this.connection.profile?.readsChangesAsynchronously) return !ignored;
    const isNotified =
      this.connection.profile !== undefined && !this.store.isExternalFile(file) && this.watchers.matches(file);
    return isNotified ? !existed && !ignored : true;
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async notifyFileChanges(
    steps: readonly { file: string; existed: boolean; exists: boolean }[],
  ): Promise<void> {
    if (steps.length === 0) return;
    this.changeCount++;
    const watched = steps.filter(({ file }) => this.watchers.matches(file));
    const directories = watched.flatMap((step) =>
      step.existed === step.exists ? [] : this.listDirectoryEvents(step.file),
    );
    const changes = [...directories, ...watched].map(({ file, existed, exists }) => ({
      uri: toUri(file),
      type: exists ? (existed ? FileChangeType.Changed : FileChangeType.Created) : FileChangeType.Deleted,
    }));
    if (changes.length === 0) return;
    await this.connection.notify('workspace/didChangeWatchedFiles', { changes });
    await this.connection.profile?.waitForFileEvents?.(this.connection.createProfileConnection());
  }

  /** A directory can be a module by itself, and a server does not infer its creation from that of a file in it. */
  private listDirectoryEvents(file: string): { file: string; existed: boolean; exists: boolean }[] {
    const { root } = this.connection.launch;
    return [...listAncestors(path.dirname(file), root)].slice(0, -1).flatMap((directory) => {
      const stats = getFileStats(directory);
      const exists = stats !== undefined;
      const existed = this.announcedDirectories.get(directory) ?? (!stats || stats.birthtimeMs < this.startTime);
      this.announcedDirectories.set(directory, exists);
      return existed === exists ? [] : { file: directory, existed, exists };
    });
  }

  private async sendContent(content: FileContent, isChange: boolean): Promise<void> {
    const { file } = content;
    const previous = this.openDocuments.get(file);
    this.openDocuments.delete(file);
    if (previous?.content.contentHash === content.contentHash && previous.content.exists === content.exists)
      return void this.openDocuments.set(file, previous);
    const [uri, version, text] = [toUri(file), ++this.lastVersion, this.getDocumentText(content)];
    if (isChange) this.changeCount++;
    this.openDocuments.set(file, { content, version, changeCountAtSend: this.changeCount });
    const sync = this.connection.capabilities.textDocumentSync;
    const kind = typeof sync === 'object' ? sync.change : sync;
    // typescript-language-server turns a full change into a range by its own line count, which leaves old text in
    // tsserver where that counts more lines.
    const mustReopen =
      previous &&
      this.connection.profile?.lineTerminators === 'lineSeparators' &&
      /[\u2028\u2029]/.test(this.getDocumentText(previous.content));
    if (previous && !mustReopen && (kind === TextDocumentSyncKind.Full || kind === TextDocumentSyncKind.Incremental)) {
      const change =
        kind === TextDocumentSyncKind.Full ? { text } : computeTextChange(this.getDocumentText(previous.content), text);
      return this.connection.notify('textDocument/didChange', {
        textDocument: { uri, version },
        contentChanges: [change],
      });
    }
    if (previous) await this.connection.notify('textDocument/didClose', { textDocument: { uri } });
    await this.beforeOpen(file);
    const settings = this.connection.profile?.getSettingsForFile?.(file, this.store.tree.files.keys());
    if (settings) await this.connection.notify('workspace/didChangeConfiguration', { settings });
    const languageId = this.connection.launch.getLanguageId(file) ?? 'plaintext';
    await this.connection.notify('textDocument/didOpen', { textDocument: { uri, languageId, version, text } });
  }

  /** The protocol cannot hide a file that is on disk, so a deleted file is sent as one that declares nothing. */
  private getDocumentText(content: FileContent): string {
    return content.getTextOrNull() ?? this.connection.profile?.emptyFileText ?? '';
  }

  private async notifySaved(file: string): Promise<void> {
    const sync = this.connection.capabilities.textDocumentSync;
    const save = typeof sync === 'object' ? sync.save : Boolean(sync);
    const content = this.openDocuments.get(file)?.content;
    if (!save || !content) return;
    const text = typeof save === 'object' && save.includeText ? this.getDocumentText(content) : undefined;
    await this.connection.notify('textDocument/didSave', { textDocument: { uri: toUri(file) }, text });
  }

  private async close(file: string): Promise<void> {
    if (!this.openDocuments.delete(file)) return;
    this.onClose(file);
    await this.connection.notify('textDocument/didClose', { textDocument: { uri: toUri(file) } });
  }

  private async closeExcessDocuments(): Promise<void> {
    for (const file of this.openDocuments.keys()) {
      if (this.openDocuments.size <= MAX_OPEN_DOCUMENTS + this.activeOverlay.size) return;
      if (!this.activeOverlay.has(file)) await this.close(file);
    }
  }
}
