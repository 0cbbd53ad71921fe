// This side of the driver extension: a private socket that each new extension host connects to.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import type * as vscode from 'vscode';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';

/**
 * Runs a function in the extension host. It is sent as source, so it sees only its arguments, which travel as JSON, and
 * `require`.
 */
export type Evaluate = <Args extends unknown[], Result>(
  code: (api: typeof vscode, ...args: Args) => Result,
  ...args: Args
) => Promise<Awaited<Result>>;

const connectTimeout = 180_000;

export class Driver {
  readonly address: string;
  private readonly server = createServer((socket) => this.attach(socket));
  private host?: { socket: Socket; connection: MessageConnection };

  constructor(profile: string) {
    this.address =
      process.platform === 'win32' ? `\\\\.\\pipe\\${path.basename(profile)}` : path.join(profile, 'driver.sock');
    this.server.listen(this.address);
  }

  /** Resolves when the next extension host has connected. Call it before the step that starts one. */
  async nextHost(): Promise<void> {
    await once(this.server, 'connection', { signal: AbortSignal.timeout(connectTimeout) }).catch(() => {
      throw new Error(`No extension host started within ${connectTimeout / 1000} s.`);
    });
  }

  readonly evaluate: Evaluate = async (code, ...args) => {
    const reply: any = await this.host!.connection.sendRequest('evaluate', { source: code.toString(), args });
    if (reply.error) throw new Error(`In the extension host: ${reply.error}`);
    return reply.value;
  };

  dispose(): void {
    this.host?.socket.destroy();
    this.server.close();
  }

  private attach(socket: Socket): void {
    const connection = createMessageConnection(socket, socket);
    connection.onNotification('print', ({ text }) => console.log(text));
    socket.on('close', () => connection.dispose());
    connection.listen();
    this.host = { socket, connection };
  }
}

/** Calls a tool in a window as a chat's model would, and returns the text that the model would read. */
export function invokeToolInWindow(window: { evaluate: Evaluate }, tool: string, input: object): Promise<string> {
  return window.evaluate(
    async (api, name, input) => {
      await api.extensions.getExtension('sightline.sightline')!.activate();
      const result = await api.lm.invokeTool(name, { input, toolInvocationToken: undefined });
      return result.content.map((part) => (part instanceof api.LanguageModelTextPart ? part.value : '')).join('');
    },
    `sightline_${tool}`,
    input,
  );
}
