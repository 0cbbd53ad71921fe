import path from 'node:path';
import * as vscode from 'vscode';
import { getLauncherPath, writeLauncher } from '../../../bridge/launcher';
import { listen } from '../../../bridge/listener';
import { getSightlineHome } from '../../../bridge/windows';
import { getErrorMessage } from '../../../base/errors';
import { getWorkspaceRoots } from '../workspaceState';
import type { LazyEngine } from './lazyEngine';

/** Starts the socket for terminal agents. It accesses the disk only after activation has returned. */
export function openSocket(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  engine: LazyEngine,
): Promise<void> {
  const home = getSightlineHome();
  const terminals = context.environmentVariableCollection;
  terminals.description = 'Puts the `sightline` command on the PATH.';
  terminals.append('PATH', path.delimiter + path.dirname(getLauncherPath(home)));

  let isClosed = false;
  context.subscriptions.push({ dispose: () => (isClosed = true) });
  const opened = new Promise(setImmediate).then(async () => {
    writeLauncher(home, process.execPath, context.asAbsolutePath('dist/cli.js'));
    const listener = await listen(
      home,
      async (message, options) => (await engine.load()).receive(message, options),
      (line) => log.warn(line),
    );
    if (isClosed) return listener.dispose();
    context.subscriptions.push(
      listener,
      vscode.workspace.onDidChangeWorkspaceFolders(() => listener.publishRoots(getWorkspaceRoots())),
    );
    listener.publishRoots(getWorkspaceRoots());
  });
  opened.catch((error: unknown) =>
    log.error(`Terminal agents and hooks cannot reach this window: ${getErrorMessage(error)}`),
  );
  return opened;
}
