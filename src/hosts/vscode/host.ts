import * as vscode from 'vscode';
import type { Host, Settings } from '../../session/host';
import { createBackend } from './backend/backend';
import { EditorBuffers } from './buffers';
import type { EditorConfiguration } from './configuration';
import { workspaceState } from './workspaceState';
import { getStateDirectory } from './stateDirectory';
import { showWarning } from './undo';
import { WriteApprovals } from './writeApprovals';
import type * as client from './client';

const KNOWN_SESSIONS = 'knownSessions';

export function createHost(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  configuration: EditorConfiguration,
): Host {
  const buffers = new EditorBuffers();
  const writeApprovals = new WriteApprovals(log);
  let settings: Settings | undefined;
  const encodings = new Map<string | undefined, string>();
  context.subscriptions.push(
    buffers,
    vscode.workspace.onDidChangeConfiguration(() => {
      settings = undefined;
      encodings.clear();
    }),
  );
  return {
    // The client library is a bundle of its own, which is not loaded until a server starts.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    connect: (options) => (require('./client') as typeof client).connect(options, log),
    ...workspaceState,
    getSettings: () => (settings ??= workspaceState.getSettings()),
    loadConfiguration: configuration.loadConfiguration,
    onServerUnavailable: configuration.onServerUnavailable,
    buffers,
    findEditorService: createBackend(context),
    getEncoding(file) {
      const folders = vscode.workspace.workspaceFolders ?? [];
      const folder = folders.length > 1 ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file)) : folders[0];
      const encoding =
        encodings.get(folder?.uri.path) ?? vscode.workspace.getConfiguration('files', folder).get('encoding', 'utf8');
      encodings.set(folder?.uri.path, encoding);
      return encoding;
    },
    knownSessions: {
      load: () => context.workspaceState.get<string[]>(KNOWN_SESSIONS, []),
      save: (ids) => void context.workspaceState.update(KNOWN_SESSIONS, ids),
    },
    stateDirectory: getStateDirectory(),
    requestWriteApproval: (agent, changes) => writeApprovals.requestApproval(agent, changes),
    showWarning,
    log: (line) => log.info(line),
  };
}
