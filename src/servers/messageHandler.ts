import type * as lsp from 'vscode-languageserver-protocol';
import type { Launch } from '../config/launch';
import type { ProjectStatus, ServerProfile } from '../languages/serverDefinition';
import type { ServerStatus } from '../base/status';
import { createInitializeParams, getSettingsSection } from './capabilities';
import type { ProtocolClientOptions } from './protocolClient';
import { redactSecrets } from './log';
import { mergeSettings } from '../base/json';
import { ConditionVariable } from '../base/async';

const ERROR_MESSAGE_TYPE: lsp.MessageType = 1;

export interface MessageHandlerEvents {
  log(text: string): void;
  onStatusChange(): void;
}

interface ProgressReport {
  readonly token: lsp.ProgressToken;
  readonly value: Partial<Record<'kind' | 'title' | 'message' | 'percentage', unknown>>;
}

/** Handles the notifications and requests that one server process sends. */
export class ServerMessageHandler {
  readonly registrations = new Set<lsp.Registration>();
  readonly progress = new Map<lsp.ProgressToken, ServerStatus['progress'][number]>();
  /** Notified after each message that can change what a caller waits for. */
  readonly messageReceived = new ConditionVariable();
  readonly pushListeners = new Set<(params: lsp.PublishDiagnosticsParams) => void>();
  readonly settings: unknown;
  firstLogLine: string | undefined;
  /** Updated as the profile's `readiness` specifies. */
  projectStatus: ProjectStatus = { isReady: false };
  /** How many times the server has declared its earlier pulled diagnostics outdated. */
  diagnosticRefreshCount = 0;
  onLogMessage: (message: string) => void = () => undefined;
  onPush: (params: lsp.PublishDiagnosticsParams) => void = () => undefined;
  onRegistration: (registration: lsp.Registration) => void = () => undefined;

  readonly requests: ProtocolClientOptions['requests'] = {
    'workspace/configuration': ({ items }: lsp.ConfigurationParams) =>
      items.map(({ section }) => getSettingsSection(this.settings, section) ?? null),
    'workspace/workspaceFolders': () => createInitializeParams(this.launch, this.profile).workspaceFolders,
    'client/registerCapability': ({ registrations }: lsp.RegistrationParams) => {
      // A server may add watchers under an id that it has used before.
      for (const registration of registrations) this.registrations.add(registration);
      registrations.forEach(this.onRegistration);
      if (registrations.some(({ method }) => method === this.getReadinessRegistration()))
        this.projectStatus = { ...this.projectStatus, isReady: true };
      this.messageReceived.notifyAll();
      return null;
    },
    'client/unregisterCapability': ({ unregisterations }: lsp.UnregistrationParams) => {
      for (const registration of this.registrations)
        if (unregisterations.some(({ id }) => id === registration.id)) this.registrations.delete(registration);
      return null;
    },
    'workspace/applyEdit': () => ({
      applied: false,
      failureReason: 'Sightline applies only the edits that it asked for.',
    }),
    'window/showDocument': () => ({ success: false }),
    'window/showMessageRequest': () => null,
    'window/workDoneProgress/create': () => null,
    'workspace/diagnostic/refresh': () => {
      this.diagnosticRefreshCount++;
      return null;
    },
  };

  readonly notifications: ProtocolClientOptions['notifications'] = {
    'window/logMessage': (params: lsp.LogMessageParams) => this.handleLogMessage(params),
    'window/showMessage': (params: lsp.LogMessageParams) => this.handleLogMessage(params),
    '$/progress': (report: ProgressReport) => this.updateProgress(report),
    'textDocument/publishDiagnostics': (params: lsp.PublishDiagnosticsParams) => {
      this.onPush(params);
      for (const listener of this.pushListeners) listener(params);
      this.messageReceived.notifyAll();
    },
  };

  constructor(
    private readonly launch: Launch,
    private readonly profile: ServerProfile | undefined,
    private readonly events: MessageHandlerEvents,
  ) {
    this.settings = mergeSettings(profile?.settings, launch.settings);
    const readiness = profile?.readiness;
    if (typeof readiness !== 'object' || !('notification' in readiness)) return;
    this.notifications = {
      ...this.notifications,
      [readiness.notification]: (params: unknown) => {
        this.projectStatus = readiness.parseStatus(params) ?? this.projectStatus;
        this.messageReceived.notifyAll();
      },
    };
  }

  getReadinessRegistration(): string | undefined {
    const readiness = this.profile?.readiness;
    return typeof readiness === 'object' && 'registration' in readiness ? readiness.registration : undefined;
  }

  private handleLogMessage({ message, type }: lsp.LogMessageParams): void {
    const { isReady, isFatal } = this.projectStatus;
    if (type === ERROR_MESSAGE_TYPE && !isReady && !isFatal && this.getReadinessRegistration() !== undefined)
      this.projectStatus = { isReady, problem: message.replace(/\s+/g, ' '), isFatal: true };
    this.firstLogLine ??= message;
    this.events.log(`${message}\n`);
    this.onLogMessage(message);
    const ready = this.profile?.readiness;
    if (typeof ready === 'object' && 'log' in ready && ready.log.test(message)) this.projectStatus = { isReady: true };
    this.messageReceived.notifyAll();
  }

  private updateProgress({ token, value }: ProgressReport): void {
    const title = value.kind === 'begin' ? String(value.title) : this.progress.get(token)?.title;
    if (title === undefined) return;
    const message = typeof value.message === 'string' ? redactSecrets(value.message, this.launch.secrets) : undefined;
    const percentage = typeof value.percentage === 'number' ? value.percentage : undefined;
    if (value.kind === 'end') this.progress.delete(token);
    else this.progress.set(token, { title, message, percentage });
    this.messageReceived.notifyAll();
    this.events.onStatusChange();
  }
}
