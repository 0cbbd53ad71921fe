import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { DiagnosticResult } from '../../base/languageService';
import type { ProjectServerDefinition } from '../projectServer';
import type { ServerProfile, SnapshotConnection } from '../serverDefinition';
import { DENO_CONFIGURATION_NAMES } from './importMaps';
import { hasConfigurationFile } from './projectPackages';
import { SCRIPT_FILE_TYPES } from './servers';

/** The server reports these for a dependency that `deno check` would download. */
const UNCACHED_DEPENDENCY_CODES = new Set<unknown>(['no-cache', 'not-installed-jsr', 'not-installed-npm']);

const settings = { enable: true, lint: false, cacheOnSave: false, suggest: { imports: { autoDiscover: false } } };

const denoProfile: ServerProfile = {
  programPattern: /\bdeno(\.\w+)?\s+lsp\b|^deno-language-server$/i,
  initializationOptions: settings,
  settings: { deno: settings },
  readiness: 'request',
  projectFiles: [...DENO_CONFIGURATION_NAMES, 'deno.lock', 'package.json', 'tsconfig.json'],
  extendsBase: /"importMap"\s*:\s*"([^"]+)"/,
  exclusion: { parseSettings: (text) => (/"(exclude|\w+ablePaths)"/.test(text) ? () => true : undefined) },
  createHooks: () => ({ getDiagnostics }),
};

export const denoServer: ProjectServerDefinition = {
  name: 'deno',
  language: 'Deno',
  fields: {
    command: 'deno',
    args: ['lsp'],
    env: { DENO_NO_UPDATE_CHECK: '1' },
    extensionToLanguage: SCRIPT_FILE_TYPES,
    rootMarkers: DENO_CONFIGURATION_NAMES,
  },
  workspaceMarkers: DENO_CONFIGURATION_NAMES.map((file) => ({ file, containing: /"workspace"\s*:/ })),
  install: { page: 'https://docs.deno.com/runtime/getting_started/installation/' },
  profile: denoProfile,
  excludesEditor: true,
  getUsage: (_file, context) => (hasConfigurationFile(DENO_CONFIGURATION_NAMES, context) ? 'required' : 'excluded'),
};

async function getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
  const result = await connection.getDiagnostics(file);
  const isUncached = ({ code }: Diagnostic): boolean => UNCACHED_DEPENDENCY_CODES.has(code);
  if (!result.diagnostics.some(isUncached)) return result;
  return {
    diagnostics: result.diagnostics.filter((diagnostic) => !isUncached(diagnostic)),
    incompleteReason: `${connection.name} has not downloaded a dependency that this file imports; run deno install`,
  };
}
