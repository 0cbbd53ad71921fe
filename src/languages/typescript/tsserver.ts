import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, DiagnosticSeverity, type Position } from 'vscode-languageserver-protocol';
import { type DiagnosticResult, ServerFailure } from '../../base/languageService';
import type { FileSetChange, ProfileConnection } from '../serverDefinition';
import type { CompilerBackend, VirtualFiles } from './serverHooks';
import { normalizeCompilerPath } from './serverProjects';

interface TsserverLocation {
  readonly line: number;
  readonly offset: number;
}

interface TsserverDiagnostic {
  readonly start?: TsserverLocation;
  readonly end?: TsserverLocation;
  readonly text: string;
  readonly code?: number;
  readonly category: string;
  readonly source?: string;
}

const SEVERITIES: Readonly<Record<string, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
};

/** tsserver watches for unresolved imports only in directories with at least this many path segments. */
const MIN_WATCHED_DEPTH = 5;

export const virtualFilesPlugin = { name: 'sightline-virtual-files', location: path.join(__dirname, 'tsserverPlugin') };

/** tsserver reads configuration only from disk, so `virtualFilesPlugin` serves the virtual files. */
export class TsserverBackend implements CompilerBackend {
  readonly checksInferredProjects = true;
  readonly lineTerminators = 'lineSeparators';
  private virtualFiles: VirtualFiles | undefined;
  private isPluginLoaded: boolean | undefined;

  async setVirtualFiles(connection: ProfileConnection, files: VirtualFiles): Promise<boolean> {
    const previousFiles = this.virtualFiles;
    this.virtualFiles = files;
    if (this.isPluginLoaded === false || isDeepStrictEqual(files, previousFiles ?? new Map()))
      return this.isPluginLoaded ?? true;
    if (this.isPluginLoaded === undefined) await loadPlugin(connection);
    const response = await sendTsserverRequest(connection, '_sightline:setVirtualFiles', { files: [...files] }).catch(
      ignoreRejection,
    );
    this.isPluginLoaded = response?.body === true;
    if (previousFiles) await reloadProjects(connection);
    return this.isPluginLoaded;
  }

  async findConfiguration(connection: ProfileConnection, file: string): Promise<string | undefined> {
    const response = await sendTsserverRequest(connection, 'projectInfo', { file, needFileNameList: false });
    const { configFileName } = (response?.body ?? {}) as { configFileName?: string };
    // The name of an inferred project is not a JSON file.
    return configFileName?.endsWith('.json') ? normalizeCompilerPath(configFileName) : undefined;
  }

  /** tsserver rejects a request for a file that is in no project. */
  async readsComponent(connection: ProfileConnection, component: string): Promise<boolean> {
    const args = { file: component, needFileNameList: false };
    return (await sendTsserverRequest(connection, 'projectInfo', args).catch(ignoreRejection))?.body !== undefined;
  }

  async getOptionDiagnostics(connection: ProfileConnection, tsconfig: string): Promise<DiagnosticResult> {
    return { diagnostics: await pullOptionDiagnostics(connection, tsconfig) };
  }
}

/** tsserver loads plugins for a project after it has read its tsconfig, so an empty project loads the plugin first. */
async function loadPlugin(connection: ProfileConnection): Promise<void> {
  const projectFileName = path.join(virtualFilesPlugin.location, 'empty-project');
  await sendTsserverRequest(connection, 'openExternalProject', { projectFileName, rootFiles: [], options: {} });
  await sendTsserverRequest(connection, 'closeExternalProject', { projectFileName });
}

export function ignoreRejection(error: unknown): undefined {
  if (!(error instanceof ServerFailure) || error.kind !== 'rejected') throw error;
}

/** Servers that wrap tsserver forward its requests through this command. tsserver responds in request order. */
export function sendTsserverRequest(
  connection: ProfileConnection,
  ...args: unknown[]
): Promise<{ body?: unknown } | null> {
  return connection.request('workspace/executeCommand', { command: 'typescript.tsserverRequest', arguments: args });
}

/** Reloads all projects if tsserver would otherwise miss one of the created or deleted files. */
export async function reloadProjectsIfNeeded(
  connection: ProfileConnection,
  changes: readonly FileSetChange[],
): Promise<void> {
  const isShallowRoot = connection.root.split(path.sep).length < MIN_WATCHED_DEPTH;
  if (!changes.some(({ wasCreated, isWatched }) => !isWatched || (wasCreated && isShallowRoot))) return;
  await reloadProjects(connection);
}

async function reloadProjects(connection: ProfileConnection): Promise<void> {
  // tsserver does not respond to a reload, which typescript-language-server reports as an error after forwarding it.
  await sendTsserverRequest(connection, 'reloadProjects', {}, { expectsResult: false }).catch(ignoreRejection);
}

export async function pullTsserverDiagnostics(connection: ProfileConnection, file: string): Promise<Diagnostic[]> {
  const commands = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'];
  const responses = await Promise.all(commands.map((command) => sendTsserverRequest(connection, command, { file })));
  return responses.flatMap((response) => {
    if (!Array.isArray(response?.body))
      throw new ServerFailure('noEvidence', `${connection.name} got no answer from tsserver`);
    return (response.body as TsserverDiagnostic[]).map(convertTsserverDiagnostic);
  });
}

/** Returns the errors in the compiler options of a loaded project. */
async function pullOptionDiagnostics(connection: ProfileConnection, tsconfig: string): Promise<Diagnostic[]> {
  const commands = ['semanticDiagnosticsSync', 'compilerOptionsDiagnostics-full'];
  const responses = await Promise.all(
    commands.map((command) => sendTsserverRequest(connection, command, { file: tsconfig, projectFileName: tsconfig })),
  );
  return responses
    .flatMap((response) => (response?.body ?? []) as (TsserverDiagnostic & { message?: string })[])
    .map((diagnostic) => convertTsserverDiagnostic({ ...diagnostic, text: diagnostic.message ?? diagnostic.text }));
}

export function convertTsserverDiagnostic(diagnostic: TsserverDiagnostic): Diagnostic {
  const { start, end, text, code, category, source } = diagnostic;
  return {
    range: { start: convertLocation(start), end: convertLocation(end) },
    message: text,
    code,
    severity: SEVERITIES[category] ?? DiagnosticSeverity.Hint,
    source: source ?? 'ts',
  };
}

function convertLocation({ line, offset }: TsserverLocation = { line: 1, offset: 1 }): Position {
  return { line: line - 1, character: offset - 1 };
}
