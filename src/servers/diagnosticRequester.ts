import { type Diagnostic, type PublishDiagnosticsParams, Range } from 'vscode-languageserver-protocol';
import { isRecord } from '../base/json';
import { fromUri, resolveRealPath, toUri } from '../base/paths';
import type { FileContent } from '../base/fileContent';
import type { DocumentSynchronizer } from './documents';
import type { ServerConnection } from './serverConnection';
import { type DiagnosticResult, ServerFailure } from '../base/languageService';
import { runWithTimeout } from '../base/async';

const MAX_DIAGNOSTICS_PER_FILE = 5000;

const CONFIGURATION_PUSH_TIMEOUT_MS = 2000;
const PULL_METHOD = 'textDocument/diagnostic';

/** Gets a file's diagnostics by the most reliable method that the server supports. */
export class DiagnosticRequester {
  /** The latest push for each open file, and the version that was open when it arrived. */
  private readonly pushes = new Map<string, { diagnostics: unknown; version: number; hasVersion: boolean }>();
  private pushesHaveVersions = false;
  /**
   * The latest push for each configuration file and, from a server that pushes only changes, for each file with
   * problems.
   */
  private readonly retainedPushes = new Map<string, unknown>();
  /** Versions that were sent by `didOpen` while no earlier push was in flight. */
  private readonly drainedOpenVersions = new Map<string, number>();

  constructor(
    private readonly connection: ServerConnection,
    private readonly documents: DocumentSynchronizer,
  ) {
    connection.messages.onPush = (params) => this.handlePush(params);
    documents.onClose = (file) => {
      this.pushes.delete(file);
      this.drainedOpenVersions.delete(file);
    };
  }

  /** Opens the file so that the server starts to compute its diagnostics for the current view. */
  async prepare(content: FileContent): Promise<void> {
    const { file } = content;
    const document = this.documents.get(file);
    // A push is valid for one version of one file. After any other file changes, a new version must be sent.
    const isCurrent =
      document?.changeCountAtSend === this.documents.changeCount &&
      (this.pushesHaveVersions || this.drainedOpenVersions.get(file) === document.version);
    if (this.supportsPull() || isCurrent) return this.documents.open(content);
    let isDrained = true;
    await this.documents.open(
      content,
      async () => (isDrained = this.pushesHaveVersions || (await this.connection.ping())),
    );
    const opened = this.documents.get(file);
    if (opened && isDrained) this.drainedOpenVersions.set(file, opened.version);
  }

  async getDiagnostics(content: FileContent, signal: AbortSignal): Promise<DiagnosticResult> {
    const { file } = content;
    const { connection } = this;
    await this.prepare(content);
    const rule = connection.profile?.pushCompletion;
    if (typeof rule === 'object') {
      await connection.request(rule.afterRequest, { textDocument: { uri: toUri(file) } }, signal);
      return this.validateDiagnostics(this.retainedPushes.get(file) ?? []);
    }
    const getCurrentPush = (): ReturnType<typeof this.pushes.get> => {
      const latest = this.pushes.get(file);
      return latest?.version === this.documents.get(file)?.version ? latest : undefined;
    };
    // A server may register its pull only after it has started.
    const canGetResult = (): boolean => this.supportsPull() || getCurrentPush() !== undefined;
    await connection.waitUntil('report diagnostics', canGetResult, signal);
    if (this.supportsPull()) return this.pullDiagnostics(file, signal);
    const isComplete =
      getCurrentPush()?.hasVersion === true ||
      (connection.profile?.pushCompletion === 'firstAfterOpen' && this.drainedOpenVersions.has(file));
    const result = this.validateDiagnostics(getCurrentPush()?.diagnostics);
    return isComplete
      ? result
      : { ...result, incompleteReason: `${connection.launch.name} does not say which text its diagnostics are for` };
  }

  async waitForPushedDiagnostics(file: string, signal: AbortSignal): Promise<DiagnosticResult> {
    const { connection } = this;
    const createTimeoutError = (): Error =>
      new ServerFailure('noEvidence', `${connection.launch.name} did not load this project`);
    await runWithTimeout(CONFIGURATION_PUSH_TIMEOUT_MS, createTimeoutError, [signal], (deadline) =>
      connection.messages.messageReceived.waitUntil(() => this.retainedPushes.has(file), deadline),
    );
    return this.validateDiagnostics(this.retainedPushes.get(file));
  }

  async pullDiagnostics(file: string, signal: AbortSignal): Promise<DiagnosticResult> {
    const { connection } = this;
    if (connection.profile?.pullDiagnostics)
      return this.validateDiagnostics(
        await connection.profile.pullDiagnostics(connection.createProfileConnection(signal), file),
      );
    const requestReport = (): Promise<unknown> =>
      connection.request(PULL_METHOD, { textDocument: { uri: toUri(file) } }, signal);
    const isIdle = (): boolean => connection.messages.progress.size === 0;
    let report = await requestReport();
    // While it loads the project, a server without a readiness rule may return an empty result.
    if (connection.profile?.readiness === undefined && !isIdle()) {
      await connection.waitUntil('finish indexing', isIdle, signal);
      report = await requestReport();
    }
    return this.validateDiagnostics(isRecord(report) ? report.items : undefined);
  }

  private supportsPull(): boolean {
    return (
      this.connection.profile?.pullDiagnostics !== undefined ||
      this.connection.supports(PULL_METHOD) ||
      typeof this.connection.profile?.pushCompletion === 'object'
    );
  }

  private handlePush({ uri, version, diagnostics }: PublishDiagnosticsParams): void {
    const { pushCompletion, projects } = this.connection.profile ?? {};
    const isProject = projects?.isConfigurationFile(String(uri));
    const isRetained = typeof pushCompletion === 'object' || isProject;
    const pushedFile = this.supportsPull() && !isRetained ? undefined : fromUri(uri);
    if (pushedFile === undefined) return;
    if (isRetained) {
      if (!isProject && Array.isArray(diagnostics) && diagnostics.length === 0)
        this.retainedPushes.delete(resolveRealPath(pushedFile));
      else this.retainedPushes.set(resolveRealPath(pushedFile), diagnostics);
      return;
    }
    const hasVersion = typeof version === 'number';
    this.pushesHaveVersions ||= hasVersion;
    const file = this.documents.get(pushedFile) ? pushedFile : resolveRealPath(pushedFile);
    const open = this.documents.get(file);
    // From a server that versions its pushes, one without a version only clears a closed file.
    if (!open || (hasVersion ? version !== open.version : this.pushesHaveVersions)) return;
    this.pushes.set(file, { diagnostics, version: open.version, hasVersion });
  }

  validateDiagnostics(list: unknown): DiagnosticResult {
    const { name } = this.connection.launch;
    if (!Array.isArray(list))
      throw new ServerFailure('noEvidence', `${name} sent something other than a list of diagnostics`);
    const items = (list as unknown[]).slice(0, MAX_DIAGNOSTICS_PER_FILE);
    const diagnostics = items.filter(
      (item): item is Diagnostic => isRecord(item) && Range.is(item.range) && typeof item.message === 'string',
    );
    if (diagnostics.length < items.length) throw new ServerFailure('noEvidence', `${name} sent malformed diagnostics`);
    if (items.length < list.length)
      return {
        diagnostics,
        incompleteReason: `${name} sent ${list.length} diagnostics for one file, and ${items.length} were read`,
      };
    return { diagnostics };
  }
}
