import * as vscode from 'vscode';
import { StreamMessageWriter } from 'vscode-jsonrpc/node';
import {
  BaseLanguageClient,
  CloseAction,
  ErrorAction,
  type InitializeParams,
  Message,
  type MessageTransports,
} from 'vscode-languageclient';
import type { ProtocolClientOptions, ProtocolClient } from '../../servers/protocolClient';
import { FirstResponseReader } from '../../servers/reader';

/** A language client that the editor cannot see: no providers, commands, Problems entries or pop-ups. */
export function connect(options: ProtocolClientOptions, log: vscode.LogOutputChannel): ProtocolClient {
  const client = new PrivateClient(options, log);
  for (const [method, handler] of Object.entries(options.requests))
    client.onRequest(method, handler as (params: unknown) => unknown);
  return {
    async start() {
      await client.start();
      if (!client.initializeResult) throw new Error('no answer to initialize');
      return client.initializeResult;
    },
    request: (method, params, token) =>
      params ? client.sendRequest(method, params, token) : client.sendRequest(method),
    notify: (method, params) => (params ? client.sendNotification(method, params) : client.sendNotification(method)),
    dispose: () => client.release(),
  };
}

class PrivateClient extends BaseLanguageClient {
  private readonly reader: FirstResponseReader;

  constructor(
    private readonly options: ProtocolClientOptions,
    log: vscode.LogOutputChannel,
  ) {
    const notifications = new Map(Object.entries(options.notifications));
    super('sightline.client', options.name, {
      outputChannel: log,
      // With its own `workspaceFolder`, the client does not track the editor's workspace folders.
      workspaceFolder: {
        uri: vscode.Uri.parse(options.initialize.workspaceFolders?.[0]?.uri ?? ''),
        name: options.name,
        index: 0,
      },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: (error) => {
          options.onProtocolError(error);
          return { action: ErrorAction.Continue, handled: true };
        },
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
      connectionOptions: {
        // The library's own handlers show messages and drop versions, and ours replace them only after `initialize`.
        messageStrategy: {
          handleMessage: (message, next) => {
            if (Message.isNotification(message)) return notifications.get(message.method)?.(message.params as never);
            const isStartupMessage =
              Message.isRequest(message) && message.method.startsWith('window/show') && !this.isRunning();
            return next(isStartupMessage ? ({ ...message, method: `$/${message.method}` } as Message) : message);
          },
        },
      },
    });
    this.reader = new FirstResponseReader(options.input);
  }

  release(): void {
    this.reader.dispose();
    void this.handleConnectionClosed();
  }

  override registerFeature(): void {
    // Every built-in feature would register a provider in the editor. The build replaces their modules with stubs.
  }

  override error(): void {
    // Failures are thrown to the caller, and the server's messages go to its log with secrets redacted.
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    Object.assign(params, this.options.initialize);
  }

  protected override createMessageTransports(): Promise<MessageTransports> {
    return Promise.resolve({ reader: this.reader, writer: new StreamMessageWriter(this.options.output) });
  }
}
