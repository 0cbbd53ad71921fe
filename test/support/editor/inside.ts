// Helpers for tests that run inside the extension host.
import { mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { writeFiles } from '../projects';

export const workspaceRoot = vscode.workspace.workspaceFolders![0]!.uri.fsPath;

/** Calls a tool as a chat's model would, and returns the text that the model would read. */
export async function invoke(
  tool: 'lsp' | 'check' | 'edit' | 'refactor',
  input: object,
  token?: vscode.CancellationToken,
) {
  const result = await vscode.lm.invokeTool(`sightline_${tool}`, { input, toolInvocationToken: undefined }, token);
  return result.content.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('');
}

export interface Project {
  readonly root: string;
  /** The folder's name, with which paths in results begin. */
  readonly name: string;
  /** The absolute path of a file in it. */
  file(name: string): string;
  remove(): void;
}

/** A new folder in the open workspace. All tests share that workspace, so remove the project when done. */
export function createProject(files: Record<string, string> = {}): Project {
  const root = writeFiles(mkdtempSync(path.join(workspaceRoot, 'p')), files);
  return {
    root,
    name: path.basename(root),
    file: (name) => path.join(root, name),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}

/** Changes user settings, given by their full names. The function that it returns puts them back. */
export async function changeSettings(settings: Record<string, unknown>): Promise<() => Promise<void>> {
  const before = Object.keys(settings).map(
    (key) => [key, vscode.workspace.getConfiguration().inspect(key)?.globalValue] as const,
  );
  const write = async (entries: (readonly [string, unknown])[]) => {
    for (const [key, value] of entries)
      await vscode.workspace.getConfiguration().update(key, value, vscode.ConfigurationTarget.Global);
  };
  await write(Object.entries(settings));
  return () => write(before);
}

/**
 * Gives the workspace a `.lsp.json` with these servers, approved, and has the default session take it up.
 * The function that it returns stops every server, and takes the file away.
 */
export async function configureProject(servers: object): Promise<() => Promise<void>> {
  const restore = await changeSettings({ 'sightline.approveProjectServers': 'always' });
  writeFiles(workspaceRoot, { '.lsp.json': JSON.stringify(servers) });
  await vscode.commands.executeCommand('sightline.restartServer', '*');
  return async () => {
    await vscode.commands.executeCommand('sightline.stopServer', '*');
    rmSync(path.join(workspaceRoot, '.lsp.json'));
    await restore();
    await vscode.commands.executeCommand('sightline.restartServer', '*');
  };
}
