import { setMaxListeners } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as lsp from 'vscode-languageserver-protocol';
import type { Launch } from '../config/launch';
import type { ProfileConnection, ServerProfile } from '../languages/serverDefinition';
import { fromUri, resolveRealPath } from '../base/paths';
import { getErrorMessage } from '../base/errors';
import { createInitializeParams, supportsMethod } from './capabilities';
import type { CreateProtocolClient, ProtocolClient } from './protocolClient';
import { ServerMessageHandler, type MessageHandlerEvents } from './messageHandler';
import { LogBuffer, redactSecrets } from './log';
import { ServerProcess } from './process';
import { ServerFailure } from '../base/languageService';
import { settlesWithin, formatSeconds, runWithTimeout } from '../base/async';

const RETRYABLE_CODES = new Set<unknown>([
  lsp.LSPErrorCodes.ContentModified,
  lsp.LSPErrorCodes.ServerCancelled,
  lsp.LSPErrorCodes.RequestCancelled,
]);
const CONNECTION_LOST_CODES = new Set<unknown>([
  lsp.ErrorCodes.PendingResponseRejected,
  lsp.ErrorCodes.ConnectionInactive,
  lsp.ErrorCodes.MessageWriteError,
]);
const MAX_RETRIES = 4;
const INITIAL_BACKOFF_MS = 25;
const TIMEOUTS_BEFORE_PING = 2;
const PING_TIMEOUT_MS = 5000;
const SUSPENSION_CHECK_MS = 1500;

export interface ConnectionEvents extends MessageHandlerEvents {
  onLatency(ms: number): void;
}

/** One process and its connection. A restart creates a new one, which isolates late messages. */
export class ServerConnection {
  capabilities: lsp.ServerCapabilities = {};
  /** The name that the server reports. Unset until the `initialize` response. */
  serverName: string | undefined;
  /** Set if the connection ended for a cause unrelated to its requests, so that a new process can repeat them. */
  isRetryable = false;
  onLogMessage: (message: string) => void = () => undefined;
  readonly messages: ServerMessageHandler;
  readonly stderr: LogBuffer;
  readonly process: ServerProcess;
  private readonly client: ProtocolClient;
  private readonly lifetime = new AbortController();
  private dataDirectory: string | undefined;
  private timeoutCount = 0;
  private pendingOperationCount = 0;
  private suspensionTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly launch: Launch,
    readonly profile: ServerProfile | undefined,
    connect: CreateProtocolClient,
    private readonly events: ConnectionEvents,
  ) {
    setMaxListeners(0, this.lifetime.signal);
    this.messages = new ServerMessageHandler(launch, profile, events);
    this.messages.onLogMessage = (message) => {
      this.detectBackendExit(message);
      this.onLogMessage(redactSecrets(message, launch.secrets));
    };
    this.stderr = new LogBuffer(launch.secrets);
    const args = [...launch.args, ...(profile?.args ?? []).filter((arg) => !launch.args.includes(arg))];
    const dataOptions = profile?.getDataDirectoryArgs?.(this.getDataDirectory());
    for (const [flag, value] of Object.entries(dataOptions ?? {})) if (!args.includes(flag)) args.push(flag, value);
    this.process = new ServerProcess(launch, args, (text) => {
      this.stderr.append(text);
      events.log(text);
      this.detectBackendExit(text);
    });
    this.client = connect({
      name: launch.name,
      input: this.process.child.stdout,
      output: this.process.child.stdin,
      initialize: createInitializeParams(launch, profile),
      requests: this.messages.requests,
      notifications: this.messages.notifications,
      onProtocolError: ({ message }) => {
        if (!this.process.child.stdin.writable) void this.handleConnectionLoss('closed its input');
        else this.fail(`wrote something that is not a protocol message (${message.slice(0, 120)})`);
      },
    });
    void this.process.ended.then((description) => {
      this.fail(description);
      this.client.dispose();
      const { dataDirectory } = this;
      if (dataDirectory !== undefined)
        rm(dataDirectory, { recursive: true, force: true, maxRetries: 3 }).catch((error: unknown) =>
          events.log(`Could not delete ${dataDirectory}: ${getErrorMessage(error)}\n`),
        );
    });
  }

  /** Aborts, with a `ServerFailure`, when the connection ends. */
  get ended(): AbortSignal {
    return this.lifetime.signal;
  }

  async start(): Promise<void> {
    const { startupTimeout, name } = this.launch;
    try {
      const createTimeoutError = (): Error =>
        new ServerFailure('timedOut', `${name} did not start within ${formatSeconds(startupTimeout)}`);
      const result = await runWithTimeout(startupTimeout, createTimeoutError, [this.ended], () => this.client.start());
      this.capabilities = result.capabilities;
      this.serverName = result.serverInfo?.name ?? '';
      const { settings } = this.messages;
      if (settings !== undefined) await this.notify('workspace/didChangeConfiguration', { settings });
    } catch (error) {
      if (error instanceof ServerFailure) this.end(error);
      else await this.handleConnectionLoss(`failed to start (${getErrorMessage(error)})`);
      this.process.kill();
      throw this.ended.reason;
    }
  }

  supports(method: string): boolean {
    return (
      this.profile?.methodSupport?.[method] ??
      supportsMethod(method, this.capabilities, this.messages.registrations.values())
    );
  }

  async request<Result>(method: string, params: object, signal?: AbortSignal): Promise<Result> {
    const started = performance.now();
    try {
      const result = await this.runWithRequestTimeout(`answer ${method}`, signal, (deadline) =>
        this.requestWithRetries(method, params, deadline),
      );
      this.timeoutCount = 0;
      this.events.onLatency(performance.now() - started);
      return result as Result;
    } catch (error) {
      if (error instanceof ServerFailure || signal?.aborted) throw error;
      const { code } = error as { code?: unknown };
      if (code === undefined || CONNECTION_LOST_CODES.has(code))
        throw await this.handleConnectionLoss(`broke off ${method} (${getErrorMessage(error)})`);
      const message = redactSecrets(getErrorMessage(error), this.launch.secrets)
        .split('\n')
        .slice(0, 2)
        .join(' ')
        .slice(0, 300);
      throw new ServerFailure('rejected', `${this.launch.name} failed ${method}: ${message}`);
    }
  }

  createProfileConnection(signal?: AbortSignal): ProfileConnection {
    const { name, root } = this.launch;
    return {
      name,
      root,
      capabilities: this.capabilities,
      supports: (method) => this.supports(method),
      notify: (method, params) => this.notify(method, params),
      request: (method, params) => this.request(method, params, signal),
      getDataDirectory: () => this.getDataDirectory(),
      capturePush: (file, action) => this.capturePush(file, action, signal ?? this.ended),
    };
  }

  /** A notification that cannot be written leaves the server's view unknown, so it ends the connection. */
  async notify(method: string, params: object): Promise<void> {
    try {
      await this.runWithRequestTimeout('read its input', undefined, () => this.client.notify(method, params));
    } catch {
      throw await this.handleConnectionLoss('stopped reading its input');
    }
  }

  /** Waits until a message from the server makes `predicate` true. `action` describes the wait in a timeout error. */
  async waitUntil(action: string, predicate: () => boolean, signal: AbortSignal): Promise<void> {
    if (!predicate())
      await this.runWithRequestTimeout(action, signal, (deadline) =>
        this.messages.messageReceived.waitUntil(predicate, deadline),
      );
  }

  /** Whether the server has read all that was sent. The protocol requires it to reject an unknown `$/` request. */
  ping(): Promise<boolean> {
    const response = this.client.request('$/sightline/ping', {}, lsp.CancellationToken.None).catch(() => undefined);
    return settlesWithin(Math.min(PING_TIMEOUT_MS, this.launch.requestTimeout), response, this.ended).catch(
      () => false,
    );
  }

  async stop(): Promise<void> {
    const wasAlive = !this.ended.aborted;
    this.end(new ServerFailure('down', `${this.launch.name} was stopped`));
    const shutDown = async (): Promise<void> => {
      await this.client.request('shutdown', undefined, lsp.CancellationToken.None);
      await this.client.notify('exit');
      await this.process.ended;
    };
    if (wasAlive && this.serverName !== undefined) {
      await settlesWithin(this.launch.shutdownTimeout, Promise.race([shutDown(), this.process.ended])).catch(
        () => undefined,
      );
    }
    this.process.kill();
    await this.process.ended;
  }

  private getDataDirectory(): string {
    return (this.dataDirectory ??= resolveRealPath(mkdtempSync(path.join(tmpdir(), 'sightline-server-'))));
  }

  private async capturePush(file: string, action: () => Promise<unknown>, signal: AbortSignal): Promise<unknown> {
    let latest: lsp.PublishDiagnosticsParams | undefined;
    const listener = (params: lsp.PublishDiagnosticsParams): void => {
      if (fromUri(params.uri) === file) latest = params;
    };
    this.messages.pushListeners.add(listener);
    try {
      await action();
      await this.waitUntil('report diagnostics', () => latest !== undefined, signal);
      return latest?.diagnostics;
    } finally {
      this.messages.pushListeners.delete(listener);
    }
  }

  /** Runs `work` until the request timeout, the caller's signal or the end of the connection. */
  private async runWithRequestTimeout<Result>(
    action: string,
    signal: AbortSignal | undefined,
    task: (deadline: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { name, requestTimeout } = this.launch;
    const createTimeoutError = (): Error => {
      if (++this.timeoutCount >= TIMEOUTS_BEFORE_PING) void this.checkResponsiveness();
      return new ServerFailure('timedOut', `${name} did not ${action} within ${formatSeconds(requestTimeout)}`);
    };
    this.pendingOperationCount++;
    this.suspensionTimer ??= setInterval(() => void this.detectSuspension(), SUSPENSION_CHECK_MS).unref();
    try {
      return await runWithTimeout(requestTimeout, createTimeoutError, [this.ended, signal], task);
    } finally {
      if (--this.pendingOperationCount === 0) {
        clearInterval(this.suspensionTimer);
        this.suspensionTimer = undefined;
      }
    }
  }

  private async detectSuspension(): Promise<void> {
    if (await this.process.isSuspended()) this.fail('was suspended by a signal', true);
  }

  /** A wrapper whose backend has exited responds with empty results, or restarts the backend without its state. */
  private detectBackendExit(output: string): void {
    if (this.profile?.backendExitPattern?.test(output)) this.fail('reported that its compiler process exited', true);
  }

  private async requestWithRetries(method: string, params: object, deadline: AbortSignal): Promise<unknown> {
    const source = new lsp.CancellationTokenSource();
    deadline.addEventListener('abort', () => this.ended.aborted || source.cancel());
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.client.request(method, params, source.token);
      } catch (error) {
        if (attempt === MAX_RETRIES || !RETRYABLE_CODES.has((error as { code?: unknown }).code)) throw error;
        await sleep(INITIAL_BACKOFF_MS * 2 ** attempt, undefined, { signal: deadline });
      }
    }
  }

  private async checkResponsiveness(): Promise<void> {
    this.timeoutCount = 0;
    if (!(await this.ping())) this.fail('hangs: it keeps timing out and did not answer a probe');
  }

  /** A broken connection usually means that the process died, and its exit code and stderr are more informative. */
  private async handleConnectionLoss(fallbackDescription: string): Promise<unknown> {
    if (!this.ended.aborted) await settlesWithin(500, this.process.ended);
    this.fail(fallbackDescription);
    return this.ended.reason;
  }

  private fail(description: string, isRetryable = false): void {
    if (this.ended.aborted) return;
    this.isRetryable = isRetryable;
    const excerpt = this.stderr.getExcerpt().replace(/\s+/g, ' ');
    const cause = redactSecrets(`${this.launch.name} crashed: it ${description}`, this.launch.secrets);
    this.end(new ServerFailure('crashed', excerpt ? `${cause}; stderr: ${excerpt}` : cause));
    this.process.kill();
  }

  private end(failure: ServerFailure): void {
    this.lifetime.abort(failure);
  }
}
