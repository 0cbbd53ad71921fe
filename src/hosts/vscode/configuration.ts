import path from 'node:path';
import * as vscode from 'vscode';
import type { UnavailableServer } from '../../config/launch';
import { Offers } from '../../config/offers';
import { type ExplainingRouter, createRouter } from '../../config/router';
import { type Configuration, loadConfiguration } from '../../config/sources';
import type { SessionConfiguration } from '../../session/host';
import { resolveRealPath } from '../../base/paths';
import { getErrorMessage } from '../../base/errors';
import { Approvals } from './approvals';
import { editorIntegration } from './editorIntegration';
import { getWorkspaceRoots } from './workspaceState';
import { offerInstallation } from './recommendations';

export interface EditorConfiguration {
  readonly loadConfiguration: (roots: readonly string[], servers?: unknown) => FrozenConfiguration;
  readonly onServerUnavailable: (unavailableServer: UnavailableServer) => void;
  readonly approvals: Approvals;
  /** The workspace's configuration as it is now. */
  load(): Configuration;
}

export interface FrozenConfiguration extends SessionConfiguration {
  readonly configuration: Configuration;
  createRouter(roots: readonly string[], env: Readonly<Record<string, string>>): ExplainingRouter;
}

export function createConfiguration(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): EditorConfiguration {
  const approvals = new Approvals(context.workspaceState, log);
  const offers = new Offers(context.globalState);
  const bundled = {
    node: process.execPath,
    languageServer: context.asAbsolutePath(path.join('dist', 'typescript-language-server', 'lib', 'cli.mjs')),
    tsserver: path.join(vscode.env.appRoot, 'extensions', 'node_modules', 'typescript', 'lib', 'tsserver.js'),
  };
  return {
    approvals,
    load: () => readConfiguration(context, getWorkspaceRoots()),
    onServerUnavailable(unavailableServer) {
      offerInstallation(unavailableServer, offers).catch((error: unknown) =>
        log.error(`Could not offer ${unavailableServer.name}: ${getErrorMessage(error)}`),
      );
    },
    loadConfiguration(roots, servers) {
      const configuration = readConfiguration(context, roots, servers);
      for (const problem of configuration.problems) log.warn(`${problem.label}: ${problem.message}`);
      return {
        configuration,
        createRouter: (sessionRoots, env) =>
          createRouter(configuration, {
            roots: sessionRoots,
            env,
            bundled,
            editor: editorIntegration,
            approve: (request) => approvals.isApprovedOrPrompt(request),
            isDenied: (request) => approvals.isDeclined(request),
          }),
      };
    },
  };
}

function readConfiguration(
  context: vscode.ExtensionContext,
  roots: readonly string[],
  extraServers?: unknown,
): Configuration {
  const { workspaceFile, workspaceFolders = [] } = vscode.workspace;
  // `inspect` separates the setting's scopes, which differ in precedence and in whether they need approval.
  const servers = vscode.workspace.getConfiguration('sightline').inspect('servers');
  const plugins = vscode.workspace.getConfiguration('sightline').inspect('plugins');
  // With one folder, its settings are the workspace's.
  const folders = workspaceFile ? workspaceFolders.filter(({ uri }) => uri.scheme === 'file') : [];
  return loadConfiguration({
    roots,
    trusted: vscode.workspace.isTrusted,
    userServers: servers?.globalValue,
    workspaceServers: servers?.workspaceValue,
    workspaceFile: workspaceFile?.scheme === 'file' ? workspaceFile.fsPath : undefined,
    folderServers: new Map(
      folders.map(({ uri }) => [
        resolveRealPath(uri.fsPath),
        vscode.workspace.getConfiguration('sightline', uri).inspect('servers')?.workspaceFolderValue,
      ]),
    ),
    plugins: plugins?.globalValue,
    workspacePlugins: plugins?.workspaceValue,
    pluginData: path.join(context.globalStorageUri.fsPath, 'plugins'),
    extraServers,
  });
}
