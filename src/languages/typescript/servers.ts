import { type ServerProfile, type ServerSupport, mapFileTypes } from '../serverDefinition';
import { NativeBackend } from './nativeServer';
import { TypeScriptHooks } from './serverHooks';
import { projectHooks } from './serverProjects';
import { TsserverBackend, pullTsserverDiagnostics, reloadProjectsIfNeeded, virtualFilesPlugin } from './tsserver';

const commonProfile = {
  readiness: 'request',
  projects: projectHooks,
  projectFiles: ['tsconfig*.json', 'jsconfig*.json', 'package.json'],
} satisfies Partial<ServerProfile>;

const tsserverProfile = {
  ...commonProfile,
  lineTerminators: 'lineSeparators',
  createHooks: () => new TypeScriptHooks(new TsserverBackend()),
  pullDiagnostics: pullTsserverDiagnostics,
  backendExitPattern: /\[tsserver\] Exited|tsserver process has exited|TSServer exited/,
  onFileSetChange: reloadProjectsIfNeeded,
} satisfies Partial<ServerProfile>;

export const typescriptLanguageServerProfile: ServerProfile = {
  ...tsserverProfile,
  programPattern: /typescript-language-server/i,
  initializationOptions: {
    disableAutomaticTypingAcquisition: true,
    plugins: [virtualFilesPlugin],
    // The syntax server responds from one file while the project loads. tsserver's own file watcher is delayed.
    tsserver: { useSyntaxServer: 'never', useClientFileWatcher: true },
  },
  // Its pushes have no version, and it sends none when a file stays free of errors.
  disablesPushDiagnostics: true,
  settings: { implicitProjectConfiguration: { checkJs: true } },
};

const vtslsProfile: ServerProfile = {
  ...tsserverProfile,
  programPattern: /\bvtsls\b/i,
  settings: {
    typescript: { disableAutomaticTypeAcquisition: true, tsserver: { useSyntaxServer: 'never' } },
    'js/ts': { implicitProjectConfig: { checkJs: true } },
    vtsls: { tsserver: { globalPlugins: [{ ...virtualFilesPlugin, enableForWorkspaceTypeScriptVersions: true }] } },
  },
};

export const typescriptNativeProfile: ServerProfile = {
  ...commonProfile,
  programPattern: /\b(tsc|tsgo)(\.\w+)?\s.*--lsp\b|^typescript-go$/i,
  lineTerminators: 'protocol',
  settings: {
    'js/ts': { disableAutomaticTypeAcquisition: true },
    typescript: { disableAutomaticTypeAcquisition: true },
  },
  createHooks: () => new TypeScriptHooks(new NativeBackend()),
};

export const SCRIPT_FILE_TYPES = mapFileTypes({
  typescript: '.ts .mts .cts',
  typescriptreact: '.tsx',
  javascript: '.js .mjs .cjs',
  javascriptreact: '.jsx',
});

export const typescriptServers: ServerSupport = {
  definitions: [
    {
      name: 'typescript',
      language: 'TypeScript and JavaScript',
      fields: { command: 'typescript-language-server', args: ['--stdio'], extensionToLanguage: SCRIPT_FILE_TYPES },
      toolchain: 'typescript',
      install: { commands: ['npm install -g typescript-language-server'] },
      profile: typescriptLanguageServerProfile,
    },
  ],
  additionalProfiles: [vtslsProfile, typescriptNativeProfile],
};
