// A fresh editor profile: its settings, the driver extension and any other helper extensions.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { cache, repository } from '../support/provision';

export interface WindowOptions {
  /** A folder, or a `.code-workspace` file. */
  folder: string;
  /** User settings. */
  settings?: Record<string, unknown>;
  /** Variables that override this process's environment. */
  env?: Record<string, string>;
  /** Source directories of helper extensions to build and install. */
  extensions?: readonly string[];
  /** Show dialogs as a user sees them. Otherwise the editor is in test mode, which accepts confirmations by itself. */
  dialogs?: boolean;
}

export interface Profile {
  readonly root: string;
  readonly driverExtension: string;
  /** The command-line arguments that select it. */
  readonly args: string[];
}

const DRIVER_EXTENSION = 'driver-extension';

const baseSettings = {
  // These keep the editor off the network.
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'workbench.enableExperiments': false,
  // These make code-server's window behave as a desktop one, with nothing in the way.
  'chat.disableAIFeatures': false,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** Gives each of our bundled files the `__dirname` of its source. */
const sourceDirectories: Plugin = {
  name: 'source-directories',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, (file) => ({
      contents: readFileSync(file.path, 'utf8').replaceAll('__dirname', JSON.stringify(path.dirname(file.path))),
      loader: 'ts',
    })),
};

export const extensionHostBuildOptions: BuildOptions = {
  bundle: true,
  platform: 'node',
  external: ['vscode'],
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  absWorkingDir: repository,
  plugins: [sourceDirectories],
  logLevel: 'error',
};

export async function createProfile(options: WindowOptions): Promise<Profile> {
  // The name is short because the directory contains sockets, whose paths are limited to about 100 bytes.
  const root = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'sightline-ed-')));
  const settings = JSON.stringify({ ...baseSettings, ...options.settings }, null, 2);
  for (const scope of ['User', 'Machine']) {
    mkdirSync(path.join(root, 'data', scope), { recursive: true });
    writeFileSync(path.join(root, 'data', scope, 'settings.json'), settings);
  }
  const extensions = path.join(root, 'extensions');
  for (const source of [path.join(__dirname, DRIVER_EXTENSION), ...(options.extensions ?? [])]) {
    const name = path.basename(source);
    cpSync(source, path.join(extensions, name), { recursive: true });
    const outfile = path.join(extensions, name, 'extension.js');
    await build({ ...extensionHostBuildOptions, entryPoints: [path.join(source, 'extension.ts')], outfile });
  }
  return {
    root,
    driverExtension: path.join(extensions, DRIVER_EXTENSION),
    args: [`--user-data-dir=${path.join(root, 'data')}`, `--extensions-dir=${extensions}`],
  };
}

export function getEditorEnvironment(
  options: WindowOptions,
  profile: Profile,
  driverSocket: string,
): NodeJS.ProcessEnv {
  const directories = process.env.PATH!.split(path.delimiter);
  return {
    ...process.env,
    // npm puts this project's own tools on PATH, and a user's editor would not have them.
    PATH: directories.filter((folder) => !folder.includes('node_modules')).join(path.delimiter),
    SIGHTLINE_HOME: path.join(profile.root, 'home'),
    SIGHTLINE_CACHE: cache,
    ...options.env,
    // This keeps the login shell's environment out.
    VSCODE_CLI: '1',
    SIGHTLINE_DRIVER_SOCKET: driverSocket,
  };
}
