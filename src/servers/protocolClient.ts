import type { Readable, Writable } from 'node:stream';
import type { CancellationToken, InitializeParams, InitializeResult } from 'vscode-languageserver-protocol';

/** The protocol client for one process. The editor supplies it, so that nothing here imports `vscode`. */
export type CreateProtocolClient = (options: ProtocolClientOptions) => ProtocolClient;

export interface ProtocolClientOptions {
  readonly name: string;
  readonly input: Readable;
  readonly output: Writable;
  readonly initialize: InitializeParams;
  /** Handlers by method. They also serve messages that arrive before the `initialize` response. */
  readonly requests: Readonly<Record<string, (params: never) => unknown>>;
  readonly notifications: Readonly<Record<string, (params: never) => void>>;
  /** The stream contained invalid data, so a message may have been lost. */
  readonly onProtocolError: (error: Error) => void;
}

export interface ProtocolClient {
  /** Resolves after the `initialize` response, when `initialized` has been sent. */
  start(): Promise<InitializeResult>;
  request(method: string, params: object | undefined, token: CancellationToken): Promise<unknown>;
  notify(method: string, params?: object): Promise<void>;
  dispose(): void;
}
