import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { format } from 'node:util';
import * as vscode from 'vscode';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const socket = connect(process.env.SIGHTLINE_DRIVER_SOCKET!);
const connection = createMessageConnection(socket, socket);

export function activate(context: vscode.ExtensionContext) {
  context.subscriptions.push(connection);
  connection.onRequest('evaluate', async ({ source, args }) => {
    try {
      // tsx wraps inner functions in calls of `__name`.
      const compile = new Function('require', '__name', `return ${source}`);
      return { value: await compile(createRequire(__filename), (inner: unknown) => inner)(vscode, ...args) };
    } catch (error) {
      return { error: error instanceof Error ? (error.stack ?? error.message) : String(error) };
    }
  });
  connection.listen();
}

/** The editor's test mode calls this, and closes the window when it ends. */
export async function run() {
  await once(socket, 'close');
}

/** Prints in the terminal of the process that opened the editor. */
export function print(...args: unknown[]) {
  void connection.sendNotification('print', { text: format(...args) });
}
