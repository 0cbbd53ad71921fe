import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { CONFIGURATION_FILES } from '../../../config/configurationFiles';
import { getWorkspaceRoots } from '../workspaceState';
import type { LazyEngine } from './lazyEngine';

/** Keeps the configuration's entries in the Problems list up to date. */
export function watchConfiguration(engine: LazyEngine): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('sightline');
  let timer: NodeJS.Timeout | undefined;
  // Deferred, so that activation reads no file and a burst of events is handled once.
  const refresh = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (engine.loaded || isConfigured())
        void engine.load().then((each) => each.showConfigurationProblems(collection));
    }, 100);
  };
  const watcher = vscode.workspace.createFileSystemWatcher(
    '**/{.lsp.json,.github/lsp.json,.claude-plugin/plugin.json}',
  );
  refresh();
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    collection,
    watcher,
    watcher.onDidCreate(refresh),
    watcher.onDidChange(refresh),
    watcher.onDidDelete(refresh),
    // A plugin's files may be outside the workspace, where nothing is watched.
    vscode.workspace.onDidSaveTextDocument(
      ({ uri }) => (collection.has(uri) || uri.path.endsWith('lsp.json')) && refresh(),
    ),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('sightline') && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidGrantWorkspaceTrust(refresh),
  );
}

function isConfigured(): boolean {
  const scopes = [undefined, ...(vscode.workspace.workspaceFolders ?? [])];
  const values = scopes.flatMap((scope) =>
    ['servers', 'plugins'].map((key) => vscode.workspace.getConfiguration('sightline', scope).get(key)),
  );
  const files = getWorkspaceRoots().flatMap((root) => CONFIGURATION_FILES.map((name) => path.join(root, name)));
  return values.some((value) => !['{}', '[]'].includes(JSON.stringify(value))) || files.some(existsSync);
}
