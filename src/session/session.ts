import { setMaxListeners } from 'node:events';
import { raceAbort } from '../base/async';
import type { CallOptions } from '../base/result';
import type { PathGuard } from '../workspace/guard';
import { Refusal } from '../base/errors';
import { Snapshot } from '../workspace/snapshot';
import { type FileEventBatch, type Claim, type View } from '../workspace/store';
import type { SessionEnvironment, SharedServices } from './environment';
import { SessionDiagnostics } from './sessionDiagnostics';
import type { SessionConfiguration } from './host';
import { OverwriteGuard } from './overwriteGuard';
import { Routing } from './routing';
import type { SessionStatus } from '../base/status';
import { SessionWorkspace, resolveWorkspaceRoots } from './sessionWorkspace';

export interface SessionOptions {
  readonly id?: string;
  readonly agent: string;
  readonly view: View;
  /** A path or URI. Default: the parent's, else the workspace folders. */
  readonly root?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly servers?: unknown;
  readonly parent?: Session;
  /** Its server processes are its own. */
  readonly private?: boolean;
}

/** One agent conversation: its workspace, its frozen configuration, and its diagnostic state. */
export class Session implements SessionEnvironment {
  agent: string;
  lastActive = Date.now();
  /** Appended once, to its next result. */
  notice: string | undefined;
  readonly diagnostics: SessionDiagnostics;
  readonly overwriteGuard: OverwriteGuard;
  /** The ids of the servers that it has used, each with a file that routes to it. */
  readonly usedServers = new Map<string, string>();
  private readonly options: SessionOptions;
  private readonly lifetime = new AbortController();
  private readonly owner: string | undefined;
  /** `foldersKey` identifies the workspace folders that `workspace` was resolved for. */
  private resolved: { workspace: SessionWorkspace; foldersKey: string } | undefined;
  private unsubscribe: (() => void) | undefined;

  constructor(
    readonly id: string,
    options: SessionOptions,
    readonly shared: SharedServices,
  ) {
    const inherited = options.parent?.options;
    this.options = { ...options, root: options.root ?? inherited?.root, env: { ...inherited?.env, ...options.env } };
    this.agent = options.agent;
    this.overwriteGuard = new OverwriteGuard(id);
    this.diagnostics = new SessionDiagnostics(this);
    this.owner = options.private || shared.host.getSettings().isolation === 'session' ? id : undefined;
    setMaxListeners(0, this.lifetime.signal);
    // Resolving the workspace freezes the configuration. If that fails, each call tries again.
    void this.available;
  }

  get view(): View {
    return this.options.view;
  }

  get isPrivate(): boolean {
    return this.options.private ?? false;
  }

  get root(): string {
    return this.resolved?.workspace.layout.base ?? this.options.root ?? '';
  }

  get roots(): readonly string[] {
    return this.resolved?.workspace.roots ?? [];
  }

  get available(): boolean {
    try {
      return Boolean(this.getWorkspace());
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  /** Aborts when the session is disposed. */
  get ended(): AbortSignal {
    return this.lifetime.signal;
  }

  get guard(): PathGuard {
    return this.getWorkspace().guard;
  }

  /** Throws a `Refusal` with the cause if the session is unavailable. */
  getWorkspace(): SessionWorkspace {
    const { host } = this.shared;
    this.ended.throwIfAborted();
    if (!host.getSettings().enabled) throw new Refusal('Sightline is turned off by the setting sightline.enabled.');
    if (!host.isTrusted())
      throw new Refusal('the workspace is not trusted, so no language server may run. Ask the user to trust it.');
    const foldersKey = this.isPrivate ? '' : JSON.stringify(host.listWorkspaceFolders());
    if (this.resolved?.foldersKey === foldersKey && !this.resolved.workspace.router.isOutdated())
      return this.resolved.workspace;
    const inherited =
      !this.resolved && this.options.servers === undefined
        ? this.options.parent?.resolved?.workspace.configuration
        : undefined;
    return this.resolveWorkspace(inherited, foldersKey);
  }

  /** Makes the next call read the configuration again. */
  reconfigure(): void {
    this.resolved &&= { ...this.resolved, foldersKey: 'stale' };
  }

  /** Reads every change made before this call. `files` are the ones that the call is about. */
  async syncFileChanges(
    files: readonly string[],
    signal: AbortSignal | undefined,
    claim?: Omit<Claim, 'session'>,
  ): Promise<void> {
    const { store } = this.shared;
    this.lastActive = Date.now();
    if (this.getWorkspace().router.refreshSetups()) this.diagnostics.recordSetupChange();
    await raceAbort(this.getWorkspace().trackFiles(), signal);
    await raceAbort(store.refresh(claim && { ...claim, session: this.id }), signal);
    const workspace = this.getWorkspace().includeWorktrees(files);
    if (this.resolved) this.resolved = { ...this.resolved, workspace };
    await raceAbort(workspace.trackFiles(), signal);
    this.unsubscribe ??= store.subscribe((batch) => this.recordFileEvents(batch));
  }

  /** The caller must release it. */
  createSnapshot(): Snapshot {
    return Snapshot.create(this.shared.store, this.getWorkspace().sources, this.view);
  }

  createRouting({ onProgress }: CallOptions = {}): Routing {
    return new Routing(
      this.getWorkspace().router,
      {
        id: this.id,
        view: this.view,
        roots: this.roots,
        owner: this.owner,
        recordServerUse: (serverId, file) => this.usedServers.set(serverId, file),
      },
      this.shared,
      onProgress,
    );
  }

  getStatus(): SessionStatus {
    const { id, agent, root, lastActive } = this;
    return { id, agent, root, lastActive, ...this.diagnostics.getCounts(), servers: [...this.usedServers.keys()] };
  }

  async dispose(): Promise<void> {
    this.lifetime.abort(new Refusal('this session has ended.'));
    this.diagnostics.dispose();
    this.unsubscribe?.();
    this.shared.attribution.closeAll(this.id);
    await this.shared.releaseSession(this.id);
  }

  private resolveWorkspace(inherited: SessionConfiguration | undefined, foldersKey: string): SessionWorkspace {
    const { host, store } = this.shared;
    const { root, servers, env = {} } = this.options;
    const layout = resolveWorkspaceRoots(host.listWorkspaceFolders(), root, this.isPrivate);
    const configuration =
      inherited ??
      host.loadConfiguration(
        layout.roots.map(({ path }) => path),
        servers,
      );
    this.resolved = { workspace: new SessionWorkspace(layout, configuration, env, store), foldersKey };
    return this.resolved.workspace;
  }

  private recordFileEvents(batch: FileEventBatch): void {
    if (!this.resolved) return;
    const { router } = this.resolved.workspace;
    const { attribution } = this.shared;
    for (const event of batch[this.view])
      this.overwriteGuard.recordChange(event, batch.claim, attribution.findAuthor(event, batch.claim));
    this.diagnostics.recordFileEvents(batch, this.resolved.workspace);
    // A root marker or an installed program may have been created or deleted.
    const isStructural = batch.disk.some(
      ({ file, before, exists, ignored }) => !ignored && (before?.exists !== exists || !router.isSource(file)),
    );
    if (isStructural || batch.packages.length > 0) router.clearCache();
  }
}
