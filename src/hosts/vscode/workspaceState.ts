import * as vscode from 'vscode';
import type { HostState, Settings } from '../../session/host';
import { resolveRealPath } from '../../base/paths';

export const workspaceState: HostState = {
  listWorkspaceFolders: () =>
    (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({ name, uri: uri.toString() })),
  isTrusted: () => vscode.workspace.isTrusted,
  getSettings: readSettings,
};

/** The real paths of the workspace folders that are on this disk. */
export function getWorkspaceRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => resolveRealPath(uri.fsPath));
}

function readSettings(): Settings {
  const settings = vscode.workspace.getConfiguration('sightline');
  const minSeverity = settings.get('diagnostics.minSeverity');
  return {
    enabled: settings.get('enabled') !== false,
    isolation: settings.get('isolation') === 'session' ? 'session' : 'shared',
    checkOnEdit: settings.get('diagnostics.onEdit') !== false,
    minSeverity:
      minSeverity === 'error' || minSeverity === 'information' || minSeverity === 'hint' ? minSeverity : 'warning',
  };
}
