// Each linter runs where the project has its configuration, and always in the version that the project installs.
import path from 'node:path';
import type { ProjectServerDefinition } from '../projectServer';
import { type ServerProfile, mapFileTypes } from '../serverDefinition';
import { BiomeHooks } from './biomeHooks';
import { findInstalledPackage, hasConfigurationFile } from './projectPackages';
import { SCRIPT_FILE_TYPES } from './servers';

interface Linter {
  readonly name: string;
  readonly packageName: string;
  readonly args?: string[];
  readonly configurationNames: string[];
  readonly profile: ServerProfile;
  /** Returns the script that starts the server, and the arguments that precede the configured ones. */
  getScriptArguments(packageDirectory: string): string[];
}

const FILE_TYPES = { ...SCRIPT_FILE_TYPES, ...mapFileTypes({ vue: '.vue', svelte: '.svelte', astro: '.astro' }) };

/** Biome and oxlint register their watchers once they have read their configuration. */
const readiness = { registration: 'workspace/didChangeWatchedFiles' };

const linters: readonly Linter[] = [
  {
    name: 'eslint',
    packageName: 'eslint',
    configurationNames: [
      ...['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((extension) => `eslint.config.${extension}`),
      ...['', '.js', '.cjs', '.json', '.yaml', '.yml'].map((extension) => `.eslintrc${extension}`),
    ],
    profile: {
      programPattern: /^sightline-eslint$/,
      readiness: 'request',
      projectFiles: ['.eslintignore', 'tsconfig*.json'],
    },
    getScriptArguments: (packageDirectory) => [require.resolve('./eslintServer'), packageDirectory],
  },
  {
    name: 'biome',
    packageName: '@biomejs/biome',
    args: ['lsp-proxy'],
    configurationNames: ['biome.json', 'biome.jsonc', '.biome.json', '.biome.jsonc'],
    profile: {
      programPattern: /\bbiome(\.\w+)?\s+lsp-proxy\b/i,
      readiness,
      opensWhenReady: true,
      createHooks: () => new BiomeHooks(),
    },
    getScriptArguments: (packageDirectory) => [
      require.resolve('./biomeLauncher'),
      path.join(packageDirectory, 'bin', 'biome'),
    ],
  },
  {
    name: 'oxlint',
    packageName: 'oxlint',
    args: ['--lsp'],
    configurationNames: ['.oxlintrc.json', '.oxlintrc.jsonc', 'oxlint.config.ts', 'oxlint.config.mts'],
    profile: { programPattern: /\boxlint(\.\w+)?\s+--lsp\b/i, readiness, opensWhenReady: true },
    getScriptArguments: (packageDirectory) => [path.join(packageDirectory, 'bin', 'oxlint')],
  },
];

export const linterServers: readonly ProjectServerDefinition[] = linters.map(createDefinition);

function createDefinition(linter: Linter): ProjectServerDefinition {
  const { name, packageName, configurationNames } = linter;
  const profile = { ...linter.profile, projectFiles: [...configurationNames, ...(linter.profile.projectFiles ?? [])] };
  const installCommand = `npm install -D ${packageName}`;
  return {
    name,
    language: 'TypeScript and JavaScript',
    fields: {
      command: name,
      args: linter.args ?? [],
      role: 'linter',
      extensionToLanguage: FILE_TYPES,
      rootMarkers: configurationNames,
    },
    install: { commands: [installCommand] },
    profile,
    getUsage: (_file, context) => (hasConfigurationFile(configurationNames, context) ? 'required' : 'excluded'),
    findCommand(args, context) {
      const packageDirectory = findInstalledPackage(packageName, context);
      if (packageDirectory === undefined)
        return {
          cause: 'the project configures it and has not installed it',
          remedy: `Install the project's dependencies, or add it with: ${installCommand}`,
        };
      return {
        program: context.bundled.node,
        args: [...linter.getScriptArguments(packageDirectory), ...args],
        foundIn: "the project's environment",
        displayedProgram: packageDirectory,
        profile,
      };
    },
  };
}
