import { LRUCache } from 'lru-cache';
import { raceAbort } from '../base/async';
import { Refusal } from '../base/errors';
import type { FileContent } from '../base/fileContent';
import { type DiagnosticResult, type LanguageService, ServerFailure } from '../base/languageService';
import { isInside, toUri } from '../base/paths';
import type { ServerHooks, SnapshotConnection } from '../languages/serverDefinition';
import type { Snapshot } from '../workspace/snapshot';
import type { FileStore } from '../workspace/store';
import { DiagnosticRequester } from './diagnosticRequester';
import { DocumentSynchronizer, MAX_OPEN_DOCUMENTS } from './documents';
import { ExcludedFileDetector } from './excludedFileDetector';
import { redactSecrets } from './log';
import type { ServerConnection } from './serverConnection';
import { SnapshotLock } from './snapshotLock';

/** A larger batch would close its own first files before they are used. */
const MAX_OPENED_PER_BATCH = MAX_OPEN_DOCUMENTS / 2;

export interface SnapshotService extends LanguageService {
  /**
   * Announces that the diagnostics of `files` will be requested, so that the server can compute them together.
   * `expectedCount` also counts the files of later batches.
   */
  prepare?(files: readonly string[], expectedCount?: number): Promise<void>;
  readonly exclusions?: ExcludedFileDetector;
}

interface CallContext {
  readonly snapshot: Snapshot;
  readonly viewKey: string;
  readonly signal: AbortSignal;
  readonly hookConnection: SnapshotConnection;
}

/** A running server, which provides a `LanguageService` for each snapshot. */
export class ServerInstance {
  readonly documents: DocumentSynchronizer;
  private readonly lock = new SnapshotLock();
  private readonly requester: DiagnosticRequester;
  private readonly exclusions: ExcludedFileDetector;
  private readonly hooks: ServerHooks;
  /** Sessions that share the server, and repeated checks, often request the same file in the same view. */
  private readonly resultCache = new LRUCache<string, DiagnosticResult>({
    maxSize: 200_000,
    sizeCalculation: ({ diagnostics }) => 20 * diagnostics.length + 5,
  });
  /** The latest document version of each file that the server is known to have parsed. */
  private readonly parsedVersions = new LRUCache<string, number>({ max: MAX_OPEN_DOCUMENTS });

  constructor(
    readonly connection: ServerConnection,
    private readonly store: FileStore,
  ) {
    this.documents = new DocumentSynchronizer(connection, store);
    this.requester = new DiagnosticRequester(connection, this.documents);
    this.exclusions = new ExcludedFileDetector(connection, store);
    this.hooks = connection.profile?.createHooks?.() ?? {};
    connection.onLogMessage = (message) => this.hooks.handleLogMessage?.(message);
    this.documents.beforeOpen = async (file) => this.hooks.beforeOpen?.(connection.createProfileConnection(), file);
  }

  runWithSnapshot<Result>(
    snapshot: Snapshot,
    signal: AbortSignal,
    task: (service: SnapshotService) => Promise<Result>,
  ): Promise<Result> {
    let viewKey = '';
    const getViewKey = (): string => (viewKey = this.documents.getViewKey(snapshot.getOverlay()));
    return this.lock.runWithLock(getViewKey, signal, async () => {
      if (this.connection.profile?.opensWhenReady) await this.waitForProjectLoad(signal);
      // The connection has no signal, so that a cancelled call cannot leave the server partly updated.
      const runHook = async (): Promise<void> => this.hooks.synchronize?.(this.createHookConnection(snapshot, viewKey));
      await raceAbort(
        this.documents.synchronize(() => snapshot.getOverlay(), runHook),
        signal,
      );
      const hookConnection = this.createHookConnection(snapshot, viewKey, signal);
      return task(this.createService({ snapshot, viewKey, signal, hookConnection }));
    });
  }

  private createService(context: CallContext): SnapshotService {
    const { connection } = this;
    const { snapshot, signal } = context;
    return {
      name: connection.launch.name,
      kind: 'server',
      lineTerminators: connection.profile?.lineTerminators,
      exclusions: this.exclusions,
      supports: (method) => connection.supports(method),
      open: async (file) => raceAbort(this.documents.open(getExistingContent(snapshot, file)), signal),
      request: (method, params) => connection.request(method, params, signal),
      waitUntilReady: (names) => this.waitUntilReady(names, context),
      prepare: (files, expectedCount = files.length) => this.prepare(files, expectedCount, context),
      getDiagnostics: (file) => this.getDiagnostics(file, context),
    };
  }

  private createHookConnection(snapshot: Snapshot, viewKey: string, signal?: AbortSignal): SnapshotConnection {
    const { connection, documents, requester, store } = this;
    const waitSignal = signal ?? connection.ended;
    return {
      ...connection.createProfileConnection(signal),
      files: snapshot,
      viewKey,
      disk: {
        fileSetVersion: store.tree.fileSetVersion,
        getText: (file) => store.getDiskContent(file).getTextOrNull() ?? undefined,
        listFiles: () => store.tree.files,
      },
      listOverlayFiles: () => [...snapshot.getOverlay().keys()],
      handlesFile: (file) => this.handlesFile(file),
      isOpen: (file) => documents.get(file) !== undefined,
      open: (file) => documents.open(getExistingContent(snapshot, file)),
      getDiagnostics: (file) => requester.getDiagnostics(getExistingContent(snapshot, file), waitSignal),
      pullDiagnostics: (file) => requester.pullDiagnostics(file, waitSignal),
      validateDiagnostics: (list) => requester.validateDiagnostics(list),
      waitForPushedDiagnostics: (file) => requester.waitForPushedDiagnostics(file, waitSignal),
    };
  }

  private async getDiagnostics(file: string, context: CallContext): Promise<DiagnosticResult> {
    const result = await this.getCachedDiagnostics(file, context);
    const incompleteReason = this.connection.messages.projectStatus.isFatal
      ? this.describeProjectProblem()
      : await this.hooks.getIncompleteReason?.(context.hookConnection, file);
    return incompleteReason === undefined ? result : { ...result, incompleteReason };
  }

  private async getCachedDiagnostics(file: string, context: CallContext): Promise<DiagnosticResult> {
    const { snapshot, signal, hookConnection } = context;
    await this.waitForProjectLoad(signal);
    const { messages } = this.connection;
    // With an invalid configuration, such a server reports nothing or applies its default rules.
    if (messages.projectStatus.isFatal && messages.getReadinessRegistration() !== undefined) return { diagnostics: [] };
    const key = this.getCacheKey(file, context);
    const cached = this.resultCache.get(key);
    if (cached) return cached;
    const content = getExistingContent(snapshot, file);
    const response = this.hooks.getDiagnostics?.(hookConnection, file) ?? hookConnection.getDiagnostics(file);
    const result = this.exclusions.recordResult(content, await raceAbort(response, signal));
    if (result.incompleteReason === undefined && this.exclusions.isServerVerified) this.resultCache.set(key, result);
    return result;
  }

  private async prepare(files: readonly string[], expectedCount: number, context: CallContext): Promise<void> {
    const { snapshot, signal, hookConnection } = context;
    await this.waitForProjectLoad(signal);
    const uncachedFiles = files.filter(
      (file) =>
        this.handlesFile(file) &&
        !this.resultCache.has(this.getCacheKey(file, context)) &&
        snapshot.getContent(file).getTextOrNull() !== null,
    );
    if (this.hooks.prepare) return raceAbort(this.hooks.prepare(hookConnection, uncachedFiles, expectedCount), signal);
    const contents = uncachedFiles.slice(0, MAX_OPENED_PER_BATCH).map((file) => snapshot.getContent(file));
    for (const { file } of contents)
      if (this.documents.isOverlaidHeader(file)) await this.getDiagnostics(file, context);
    for (const content of contents)
      if (!this.resultCache.has(this.getCacheKey(content.file, context)))
        await raceAbort(this.requester.prepare(content), signal);
  }

  private describeProjectProblem(): string {
    const { launch, messages } = this.connection;
    return redactSecrets(
      `${launch.name} did not load the whole project: ${messages.projectStatus.problem}`,
      launch.secrets,
    );
  }

  private getCacheKey(file: string, { snapshot, viewKey }: CallContext): string {
    return `${viewKey}:${this.connection.messages.diagnosticRefreshCount}:${snapshot.getContentHash(file)}`;
  }

  private handlesFile(file: string): boolean {
    return this.connection.launch.getLanguageId(file) !== undefined;
  }

  /** Waits for the log message or notification, if the profile names one, which reports that the project is loaded. */
  private async waitForProjectLoad(signal: AbortSignal): Promise<void> {
    const { profile, messages } = this.connection;
    if (typeof profile?.readiness === 'object')
      await this.connection.waitUntil('finish indexing', () => messages.projectStatus.isReady, signal);
  }

  private async waitUntilReady(names: readonly string[], context: CallContext): Promise<string | undefined> {
    const { snapshot, signal } = context;
    const { launch, profile, messages } = this.connection;
    try {
      await this.waitForProjectLoad(signal);
      if (messages.projectStatus.problem !== undefined) return this.describeProjectProblem();
      const isGeneric = profile?.readiness === undefined;
      if (!isGeneric && !profile.projects) return undefined;
      const matchingFiles = (await snapshot.findFilesContaining(names)).filter(
        (file) => this.handlesFile(file) && isInside(launch.root, file),
      );
      const requiredFiles =
        profile?.projects && matchingFiles.length > MAX_OPENED_PER_BATCH
          ? profile.projects.selectFilesToLoad(matchingFiles, launch.root)
          : matchingFiles;
      const contents = requiredFiles.slice(0, MAX_OPENED_PER_BATCH).map((file) => snapshot.getContent(file));
      // All files or none are opened, because opening some may close the least recently used of the others.
      const areAllOpen =
        !isGeneric &&
        contents.every(({ file, contentHash }) => this.documents.get(file)?.content.contentHash === contentHash);
      for (const content of areAllOpen ? [] : contents)
        await raceAbort(isGeneric ? this.requester.prepare(content) : this.documents.open(content), signal);
      if (isGeneric) {
        await Promise.all(contents.map((content) => this.waitUntilParsed(content, signal)));
        await this.connection.waitUntil('finish indexing', () => messages.progress.size === 0, signal);
      }
      if (requiredFiles.length === contents.length) return undefined;
      return `${requiredFiles.length} files mention ${names.join(', ')}, and ${launch.name} is only known to have read ${contents.length} of them`;
    } catch (error) {
      if (error instanceof ServerFailure && error.kind === 'timedOut') return error.message;
      throw error;
    }
  }

  private async waitUntilParsed(content: FileContent, signal: AbortSignal): Promise<void> {
    // A server with headers responds from their previous content until it has pushed the file's diagnostics.
    if (this.connection.profile?.headerPattern)
      return void (await raceAbort(this.requester.getDiagnostics(content, signal), signal));
    const { file } = content;
    const version = this.documents.get(file)?.version;
    if (this.parsedVersions.get(file) === version || !this.connection.supports('textDocument/documentSymbol')) return;
    await this.connection.request('textDocument/documentSymbol', { textDocument: { uri: toUri(file) } }, signal);
    this.parsedVersions.set(file, version);
  }
}

function getExistingContent(snapshot: Snapshot, file: string): FileContent {
  const content = snapshot.getContent(file);
  if (content.getText() === null) throw new Refusal(`${file} does not exist.`);
  return content;
}
