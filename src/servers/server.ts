import type { Launch } from '../config/launch';
import type { ServerProfile } from '../languages/serverDefinition';
import type { ServerStatus } from '../base/status';
import { formatSignature, getFileStats } from '../base/fileSystem';
import { getErrorMessage } from '../base/errors';
import type { Snapshot } from '../workspace/snapshot';
import type { FileEventBatch, FileStore } from '../workspace/store';
import type { CreateProtocolClient } from './protocolClient';
import { MAX_OPEN_DOCUMENTS } from './documents';
import { type SnapshotService, ServerInstance } from './instance';
import { ServerConnection } from './serverConnection';
import { LogBuffer } from './log';
import { isBaseFile, isProjectFile, servesPackage } from '../config/projectFiles';
import { altersProject } from '../languages/projects';
import { ServerFailure } from '../base/languageService';
import { raceAbort } from '../base/async';

export const IDLE_TIMEOUT_MS = 15 * 60_000;
export const RESTART_COUNT_RESET_MS = 10 * 60_000;
const MAX_CALL_RETRIES = 2;
const RESTART_REMEDY = 'Ask the user to look at its log and press Restart in the Sightline panel.';

export interface ServerContext {
  readonly connect: CreateProtocolClient;
  readonly store: FileStore;
  /** Finds a profile by the name that a server reports, for a server that was started through a wrapper. */
  readonly findProfile: (text: string) => ServerProfile | undefined;
  readonly log: (line: string) => void;
  readonly onStatusChange: () => void;
}

type ServerState =
  | { readonly kind: 'stopped' }
  | { readonly kind: 'starting'; readonly instance: ServerInstance; readonly started: Promise<unknown> }
  | { readonly kind: 'running'; readonly instance: ServerInstance; readonly since: number }
  | { readonly kind: 'stopping'; readonly stopped: Promise<void> }
  | { readonly kind: 'error'; readonly cause: ServerFailure };

/** The lifecycle of one server: lazy start, crash, restart and stop. */
export class Server {
  lastUsed = Date.now();
  readonly log: LogBuffer;
  private state: ServerState = { kind: 'stopped' };
  private profile: ServerProfile | undefined;
  private startupSignature = '';
  private restarts = 0;
  private activeCallCount = 0;
  private isDisposed = false;
  private idleTimer: NodeJS.Timeout | undefined;
  private lastError: string | undefined;
  private readonly latencies: number[] = [];
  private readonly history: ServerStatus['history'][number][] = [];
  /** Instances that were stopped in order to be replaced. Their calls are retried on the new instance. */
  private readonly replacedInstances = new WeakSet<ServerInstance>();

  constructor(
    readonly id: string,
    readonly launch: Launch,
    private readonly context: ServerContext,
  ) {
    this.profile = launch.profile;
    this.log = new LogBuffer(launch.secrets);
  }

  get isStarted(): boolean {
    return 'instance' in this.state;
  }

  get isInUse(): boolean {
    return this.activeCallCount > 0;
  }

  /** Runs `work` with the server started and synchronized with `snapshot`. */
  async runWithSnapshot<Result>(
    snapshot: Snapshot,
    signal: AbortSignal,
    task: (service: SnapshotService) => Promise<Result>,
  ): Promise<Result> {
    this.activeCallCount++;
    try {
      for (let attempt = 0; ; attempt++) {
        if (this.isStarted && this.startupSignature !== this.readStartupSignature())
          this.replaceInstance(`${this.launch.startupFiles?.join(' or ')} changed`);
        const instance = await this.ensureRunning(signal);
        const shouldRetry = (): boolean =>
          attempt < MAX_CALL_RETRIES && (this.replacedInstances.has(instance) || instance.connection.isRetryable);
        try {
          const result = await instance.runWithSnapshot(snapshot, signal, task);
          if (!shouldRetry()) return result;
        } catch (error) {
          if (!shouldRetry() || signal.aborted) throw error;
        }
      }
    } finally {
      this.activeCallCount--;
      this.resetIdleTimer();
    }
  }

  handleFileEvents({ disk, packages }: FileEventBatch): void {
    if (!('instance' in this.state)) return;
    const { instance } = this.state;
    instance.documents.queueFileEvents(disk);
    const reader = { root: this.launch.root, profile: this.profile };
    const read = (file: string): string | null => this.context.store.getDiskContent(file).getTextOrNull();
    // Servers do not report when they have reloaded their configuration, so only a new process is known to be current.
    const project = disk.find(({ file, before }) => {
      const readVersions = (): [string | null | undefined, string | null] => [before?.getTextOrNull(), read(file)];
      return (
        (isProjectFile(reader, file, readVersions) || isBaseFile(reader, file, read)) &&
        altersProject(file, ...readVersions())
      );
    });
    if (project) this.replaceInstance(`${project.file} changed`);
    else if (packages.some((installed) => servesPackage(this.launch, installed)))
      this.replaceInstance('installed packages changed');
    else if (instance.documents.embedsAny(disk)) this.replaceInstance('an embedded file was created or deleted');
    else if (instance.documents.pendingOpenCount > MAX_OPEN_DOCUMENTS / 2)
      this.replaceInstance('many files changed at once');
  }

  /** Resets the restart count and starts a new process. */
  async restart(): Promise<void> {
    this.replaceInstance('Restart was pressed');
    if (this.state.kind === 'error') this.setState({ kind: 'stopped' });
    this.restarts = 0;
    this.lastError = undefined;
    await this.ensureRunning().catch(() => undefined);
  }

  stop(): Promise<void> {
    clearTimeout(this.idleTimer);
    const { state } = this;
    if (state.kind === 'stopping') return state.stopped;
    if (!('instance' in state)) return Promise.resolve();
    // The state changes first, so that the end of the connection is not handled as a crash.
    const stopped = Promise.resolve()
      .then(() => state.instance.connection.stop())
      .then(() => this.setState({ kind: 'stopped' }));
    this.setState({ kind: 'stopping', stopped });
    return stopped;
  }

  dispose(): Promise<void> {
    this.isDisposed = true;
    return this.stop();
  }

  getStatus(): ServerStatus {
    const { state, launch } = this;
    const connection = 'instance' in state ? state.instance.connection : undefined;
    return {
      id: this.id,
      name: launch.name,
      root: launch.root,
      fileTypes: launch.fileTypes,
      state: state.kind,
      pid: connection?.process.child.pid,
      restarts: this.restarts,
      maxRestarts: launch.maxRestarts,
      lastError: this.lastError,
      remedy: state.kind === 'error' && !this.canRestart() ? 'Look at its log, then press Restart.' : undefined,
      progress: [...(connection?.messages.progress.values() ?? [])],
      latencies: [...this.latencies],
      history: [...this.history],
    };
  }

  private async ensureRunning(signal?: AbortSignal): Promise<ServerInstance> {
    for (;;) {
      const { state } = this;
      if (this.isDisposed) throw new ServerFailure('down', `${this.launch.name} was stopped`);
      if (state.kind === 'running') return state.instance;
      if (state.kind === 'stopping') await raceAbort(state.stopped, signal);
      else if (state.kind === 'starting') await raceAbort(state.started, signal);
      else if (state.kind === 'stopped') this.start();
      else if (this.canRestart()) {
        this.restarts++;
        this.start();
      } else {
        const reason = this.launch.restartOnCrash ? `after ${this.restarts} restarts` : 'as restartOnCrash is off';
        throw new ServerFailure('down', `${state.cause.message}; it stays down ${reason}`, RESTART_REMEDY);
      }
    }
  }

  private canRestart(): boolean {
    return this.launch.restartOnCrash && this.restarts < this.launch.maxRestarts;
  }

  private readStartupSignature(): string {
    return (this.launch.startupFiles ?? []).map((file) => formatSignature(getFileStats(file))).join();
  }

  private start(): void {
    this.startupSignature = this.readStartupSignature();
    const connection = this.createConnection();
    const instance = new ServerInstance(connection, this.context.store);
    const isCurrent = (): boolean => 'instance' in this.state && this.state.instance === instance;
    connection.ended.addEventListener(
      'abort',
      () => isCurrent() && this.handleCrash(connection.ended.reason as ServerFailure, connection.stderr.getExcerpt()),
    );
    const started = connection.start().then(
      () => {
        if (!isCurrent()) return;
        const detectedProfile = this.profile ? undefined : this.detectProfile(connection);
        if (!detectedProfile) return this.setState({ kind: 'running', instance, since: Date.now() });
        this.profile = detectedProfile;
        this.replaceInstance('it was recognised, and needs other options');
      },
      (error: unknown) => {
        if (!this.replacedInstances.has(instance)) throw error;
      },
    );
    started.catch(() => undefined);
    this.setState({ kind: 'starting', instance, started });
    this.resetIdleTimer();
  }

  private createConnection(): ServerConnection {
    try {
      return new ServerConnection(this.launch, this.profile, this.context.connect, {
        log: (text) => this.log.append(text),
        onLatency: (ms) => appendBounded(this.latencies, Math.round(ms * 10) / 10, 50),
        onStatusChange: this.context.onStatusChange,
      });
    } catch (error) {
      const cause = new ServerFailure(
        'crashed',
        `${this.launch.name} could not be run (${(error as NodeJS.ErrnoException).code ?? getErrorMessage(error)})`,
      );
      this.handleCrash(cause, '');
      throw cause;
    }
  }

  private detectProfile({ serverName, messages, capabilities }: ServerConnection): ServerProfile | undefined {
    const commands: unknown = capabilities.executeCommandProvider?.commands;
    const texts = [
      messages.firstLogLine ?? '',
      serverName,
      ...(Array.isArray(commands) ? (commands as unknown[]) : []),
    ];
    return texts.map((text) => this.context.findProfile(String(text))).find(Boolean);
  }

  private handleCrash(cause: ServerFailure, stderr: string): void {
    if (this.state.kind === 'running' && Date.now() - this.state.since > RESTART_COUNT_RESET_MS) this.restarts = 0;
    clearTimeout(this.idleTimer);
    this.lastError = cause.message;
    this.recordEvent(cause.message.replace(/; stderr: .*/, ''), stderr);
    this.setState({ kind: 'error', cause });
  }

  private replaceInstance(reason: string): void {
    if (!('instance' in this.state)) return;
    this.replacedInstances.add(this.state.instance);
    this.recordEvent(`Restarted: ${reason}`, '');
    void this.stop();
  }

  private recordEvent(cause: string, stderr: string): void {
    appendBounded(this.history, { at: Date.now(), cause, stderr }, 20);
    this.context.log(`${this.launch.name}: ${cause}`);
  }

  private resetIdleTimer(): void {
    this.lastUsed = Date.now();
    clearTimeout(this.idleTimer);
    if (this.isStarted)
      this.idleTimer = setTimeout(
        () => (this.isInUse ? this.resetIdleTimer() : void this.stop()),
        IDLE_TIMEOUT_MS,
      ).unref();
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.context.log(`${this.launch.name} (${this.launch.root}): ${state.kind}`);
    this.context.onStatusChange();
  }
}

function appendBounded<Item>(list: Item[], item: Item, maxLength: number): void {
  if (list.push(item) > maxLength) list.shift();
}
