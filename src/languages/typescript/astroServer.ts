// In an Astro project, the server behind `astro check` reads both components and scripts.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { toUri } from '../../base/paths';
import type { ToolchainContext } from '../projectSupport';
import type { ProjectServerDefinition } from '../projectServer';
import type { ServerProfile } from '../serverDefinition';
import { findInstalledPackage, hasConfigurationFile } from './projectPackages';
import { SCRIPT_FILE_TYPES } from './servers';
import { findInstallation } from './toolchain';

const CONFIGURATION_NAMES = ['mjs', 'js', 'ts', 'mts', 'cjs', 'cts'].map((extension) => `astro.config.${extension}`);
const SERVER_PACKAGE = '@astrojs/language-server';

const astroProfile: ServerProfile = {
  programPattern: /\bastro-ls\b|@astrojs\/language-server/i,
  projectFiles: ['tsconfig*.json', 'jsconfig*.json', 'package.json'],
  readiness: 'request',
  // It returns no calls for an item that came from an earlier list of calls.
  methodSupport: { 'workspace/willRenameFiles': true, 'textDocument/prepareCallHierarchy': false },
  // It pushes partial results under the document's version, and answers a pull although it does not declare one.
  async pullDiagnostics(connection, file) {
    const params = { textDocument: { uri: toUri(file) } };
    return (await connection.request<{ items: Diagnostic[] }>('textDocument/diagnostic', params)).items;
  },
};

export const astroServer: ProjectServerDefinition = {
  name: 'astro',
  language: 'Astro',
  fields: {
    command: 'astro-ls',
    args: ['--stdio'],
    extensionToLanguage: { '.astro': 'astro', ...SCRIPT_FILE_TYPES },
    rootMarkers: CONFIGURATION_NAMES,
  },
  install: { commands: ['npm install -D @astrojs/check typescript@6'] },
  profile: astroProfile,

  getUsage(file, context) {
    if (/\.astro$/i.test(file)) return undefined;
    const canRun = (): boolean => findServerScript(context) !== undefined && findTsserver(context) !== undefined;
    return hasConfigurationFile(CONFIGURATION_NAMES, context) && canRun() ? 'required' : 'excluded';
  },

  findCommand(args, context) {
    const [script, tsserver] = [findServerScript(context), findTsserver(context)];
    if (script === undefined || tsserver === undefined)
      return {
        cause: 'the project does not install @astrojs/check with TypeScript 5 or 6',
        remedy: 'Install them with: npm install -D @astrojs/check typescript@6',
      };
    return {
      program: context.bundled.node,
      args: [script, ...args],
      foundIn: "the project's environment",
      displayedProgram: script,
      profile: astroProfile,
      initializationOptions: { typescript: { tsdk: path.dirname(tsserver) } },
    };
  },
};

function findTsserver(context: ToolchainContext): string | undefined {
  const installation = findInstallation(context.directory, context);
  return installation?.kind === 'tsserver' ? installation.tsserver : undefined;
}

/** pnpm makes the server visible only to the package that depends on it. */
function findServerScript(context: ToolchainContext): string | undefined {
  const owner = findInstalledPackage('@astrojs/check', context) ?? findInstalledPackage(SERVER_PACKAGE, context);
  if (owner === undefined) return undefined;
  try {
    return createRequire(path.join(owner, 'package.json')).resolve(`${SERVER_PACKAGE}/bin/nodeServer.js`);
  } catch {
    return undefined;
  }
}
