import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isRecord } from '../../base/json';
import { isInside, resolveRealPath } from '../../base/paths';
import type { Toolchain, ToolchainCommand, ToolchainContext } from '../projectSupport';
import { findInstalledPackage } from './projectPackages';
import { typescriptLanguageServerProfile } from './servers';

/** `owner` is the directory that installs the package. */
type Installation = { readonly owner: string; readonly packageDirectory: string; readonly version: string } & (
  | { readonly kind: 'tsserver'; readonly tsserver: string }
  /** `program` is unset if the optional package for this platform is not installed. */
  | { readonly kind: 'native'; readonly program: string | undefined }
);

/** Yarn Plug'n'Play keeps TypeScript among its editor SDKs. */
const PACKAGE_LOCATIONS = ['node_modules/typescript', '.yarn/sdks/typescript'];

/** Lets tsserver read Svelte components from the disk. */
const SVELTE_PLUGIN = 'typescript-svelte-plugin';

/** Uses the bundled programs `languageServer` (typescript-language-server) and `tsserver`. */
export const typescriptToolchain: Toolchain = {
  // A package that installs a different TypeScript than the workspace root is a separate project.
  findRoot(context) {
    const own = findInstallation(context.directory, context);
    const shared = findInstallation(context.workspaceRoot, context);
    if (!own || !shared || own.packageDirectory === shared.packageDirectory) return undefined;
    const { worktree } = context;
    return worktree && !isInside(worktree.root, own.owner)
      ? path.join(worktree.root, path.relative(worktree.mainCheckout, own.owner))
      : own.owner;
  },

  findCommand: findLanguageServerCommand,

  listProjectProgramDirectories: (root, context) =>
    context.listSearchDirectories(root).map((directory) => path.join(directory, 'node_modules', '.bin')),

  findProgramPackage(file) {
    if (!/\.[cm]?js$/.test(file)) return undefined;
    const manifest = readManifest(path.dirname(file)) ?? readManifest(path.join(file, '..', '..'));
    return manifest && String(manifest.name);
  },

  getLaunchKey: (context) =>
    [findInstallation(context.directory, context)?.owner, findInstalledPackage(SVELTE_PLUGIN, context)].join('\0'),

  // typescript-language-server exits if it finds no tsserver, and TypeScript 7 has none.
  getInitializationOptions({ profile, displayedProgram }, configured, context) {
    if (profile?.programPattern !== typescriptLanguageServerProfile.programPattern) return undefined;
    const options = isRecord(configured) ? configured : {};
    const installation = findInstallation(context.directory, context);
    const tsserver = displayedProgram ?? (installation?.kind === 'tsserver' ? installation.tsserver : undefined);
    const paths = { ...(tsserver && { path: tsserver }), fallbackPath: context.bundled.tsserver };
    const sveltePlugin = findInstalledPackage(SVELTE_PLUGIN, context);
    // tsserver looks for a plugin in the node_modules directory of its location.
    const plugins = sveltePlugin && [{ name: SVELTE_PLUGIN, location: path.join(sveltePlugin, '..', '..') }];
    return {
      ...(plugins && { plugins }),
      ...options,
      tsserver: { ...paths, ...(isRecord(options.tsserver) && options.tsserver) },
    };
  },
};

export function findLanguageServerCommand(
  args: readonly string[],
  context: ToolchainContext,
): ToolchainCommand | { cause: string; remedy: string } {
  const { node, languageServer = '', tsserver } = context.bundled;
  const installation = findInstallation(context.directory, context);
  const foundIn = installation ? `the project's TypeScript ${installation.version}` : "the editor's TypeScript";
  if (installation?.kind !== 'native') {
    return {
      program: node,
      args: [languageServer, ...args],
      foundIn,
      displayedProgram: installation?.tsserver ?? tsserver,
      profile: typescriptLanguageServerProfile,
    };
  }
  const { program, version, owner } = installation;
  if (program) return { program, args: ['--lsp', ...args], foundIn };
  return {
    cause: `TypeScript ${version} in ${owner} lacks its program for ${process.platform}-${process.arch}`,
    remedy: "Install the project's packages again, optional dependencies included.",
  };
}

/** Finds the TypeScript that compiles the code in `directory`. */
export function findInstallation(directory: string, context: ToolchainContext): Installation | undefined {
  for (const owner of context.listSearchDirectories(directory)) {
    const installation = context.getOrCompute(`typescript\0${owner}`, () => readInstallation(owner, context));
    if (installation) return installation;
  }
  return undefined;
}

function readInstallation(owner: string, context: ToolchainContext): Installation | undefined {
  for (const location of PACKAGE_LOCATIONS) {
    if (!existsSync(path.join(owner, location))) continue;
    const packageDirectory = resolveRealPath(path.join(owner, location));
    const common = { owner, packageDirectory, version: String(readManifest(packageDirectory)?.version) };
    const tsserver = path.join(packageDirectory, 'lib', 'tsserver.js');
    if (existsSync(tsserver)) return { ...common, kind: 'tsserver', tsserver };
    if (parseInt(common.version) >= 7)
      return { ...common, kind: 'native', program: findNativeProgram(packageDirectory, context) };
  }
  return undefined;
}

/** The package's own `tsc` is a Node script that only locates and runs this program. */
function findNativeProgram(packageDirectory: string, context: ToolchainContext): string | undefined {
  const { platform, arch } = process;
  const program = `@typescript/typescript-${platform}-${arch}/lib/${platform === 'win32' ? 'tsc.exe' : 'tsc'}`;
  return [
    path.join(packageDirectory, 'node_modules'),
    path.dirname(packageDirectory),
    ...context.listSearchDirectories(packageDirectory).map((directory) => path.join(directory, 'node_modules')),
  ]
    .map((directory) => path.join(directory, program))
    .find((file) => existsSync(file));
}

function readManifest(directory: string): { name?: unknown; version?: unknown } | undefined {
  try {
    return (JSON.parse(readFileSync(path.join(directory, 'package.json'), 'utf8')) as object | null) ?? undefined;
  } catch {
    return undefined;
  }
}
