import type { Position } from 'vscode-languageserver-protocol';
import type { FileContent } from '../base/fileContent';
import type { ServerProfile } from './serverDefinition';

/** The `project` member of a language adapter: how the language's projects are laid out on disk. */
export interface ProjectSupport {
  /** Extensions of git-ignored files that sources may import. Bundles and data are not listed. */
  readonly generatedExtensions?: readonly string[];
  /** Names of generated project files, whose changes count even if git ignores them. */
  readonly generatedFileNames?: readonly string[];
  /** Further extensions of files outside the workspace that a source or a project file may reference. */
  readonly externalFileExtensions?: readonly string[];
  /** Names of directories that the language's tools write caches to. They are never traversed. */
  readonly cacheDirectories?: readonly string[];
  /** Markup files that contain code. Without a server of their own, they belong to the project of `extension` files. */
  readonly components?: { readonly extensions: readonly string[]; readonly extension: string };
  /** Identifies a script without an extension by its first line. Its code is that of an `extension` file. */
  readonly shebang?: { readonly pattern: RegExp; readonly extension: string };
  readonly notebook?: NotebookFormat;
  readonly packages?: PackageLayout;
  readonly environments?: EnvironmentLayout;
  readonly toolchain?: Toolchain;

  /** Whether `file`, whatever its name, may be the base of a project file. */
  isCompilerConfiguration?(file: string, getTexts: TextVersions): boolean;
  /** Returns the part of a project file that can affect a server's results, or undefined for an unknown file. */
  getRelevantSettings?(file: string, text: string): string | undefined;
  /** Returns undefined if the source requires no other file to exist. */
  parseAssetDependencies?(source: FileContent): AssetMatcher | undefined;
}

/** Returns a file's text before and after a change. */
export type TextVersions = () => readonly (string | null | undefined)[];

/**
 * Whether creating or deleting `asset` can change the source's diagnostics.
 * `listSiblings` returns files in the same directory that exist both before and after the change.
 */
export type AssetMatcher = (asset: string, listSiblings: () => readonly string[]) => boolean;

export interface NotebookFormat {
  readonly extension: string;
  /** The extension of a file in the language of the code cells. */
  readonly codeExtension: string;
  extractCode(text: string): { code: string; toFilePosition: (codeOffset: number) => Position };
}

/** How installed packages are stored. Each `packagePath` is an entry of one of the package directories. */
export interface PackageLayout {
  /** Names of the directories that contain installed packages, in lower case. */
  readonly directoryNames: readonly string[];
  /** Set if imports also resolve to the package directories in the parents of a workspace root. */
  readonly isInherited?: boolean;
  /** Extensions of files whose server loads these packages. */
  readonly consumerExtensions: readonly string[];
  /** Matches the names of the files in a package that a checker reads. */
  readonly typeFilePattern: RegExp;
  /** The file that is rewritten when a package is installed, and that declares a project's dependencies. */
  readonly manifest?: { readonly name: string; listDependencies(text: string): string[] };
  /** The name by which sources import the package, or undefined if the entry is only metadata. */
  getPackageName(packagePath: string): string | undefined;
  /** An identifier that every import of the package contains. */
  getImportName(packagePath: string): string;
  /** Whether the entry is a directory of further packages. */
  isScope?(entry: string): boolean;
  /** Whether the package can affect files that do not import it. */
  declaresGlobals?(packagePath: string): boolean;
  /** The directory whose projects can import the package. Without this method, every project can. */
  getOwnerDirectory?(packagePath: string): string;
  /** The location outside the package to which a code generator writes its types. It need not exist. */
  findGeneratedTypes?(packagePath: string): { directory: string; entryFile: string } | undefined;
}

export interface EnvironmentLayout {
  /** Names of entries that identify a directory as an environment. */
  readonly markers: readonly string[];
  /** Matches each path segment from an environment to its package directory. No other entry is traversed. */
  readonly packagePathPattern: RegExp;
}

/** The programs that the host provides. `node` runs scripts; the other keys are defined by toolchains. */
export interface BundledPrograms {
  readonly node: string;
  readonly [name: string]: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ToolchainContext {
  /** The directory of the file that needs a server. */
  readonly directory: string;
  /** The workspace root, or the nested git worktree that contains `directory`. */
  readonly workspaceRoot: string;
  /** Set if `directory` is in a linked git worktree. */
  readonly worktree?: { readonly root: string; readonly mainCheckout: string };
  readonly env: Environment;
  readonly bundled: BundledPrograms;
  /**
   * The directories whose installed tools apply to `directory`, nearest first: its ancestors in the repository, then
   * the same directories in the main checkout.
   */
  listSearchDirectories(directory: string): string[];
  /** Caches `compute()` under `key` until the project's structure changes. */
  getOrCompute<Value>(key: string, compute: () => Value): Value;
  /**
   * Like `getOrCompute`, for state that no file event reports. `read` runs again before each call, and a different
   * result resolves every launch again. It must be fast and return JSON data.
   */
  observeValue<Value>(key: string, read: () => Value): Value;
  /** Returns the current value of a setting of the editor. Call it inside `observeValue`. */
  findSetting(key: string): EditorSetting | undefined;
  /** Call it inside `observeValue`. */
  findExtension(id: string): InstalledExtension | undefined;
  /** Substitutes `${workspaceFolder}`, `${userHome}`, environment variables and a leading `~`. */
  expandVariables(text: string): string;
}

export interface EditorSetting {
  readonly value: unknown;
  /** Where the value is set, for display. */
  readonly origin: string;
  /** Set if the project supplies the value, which therefore must not select a program without approval. */
  readonly isFromProject: boolean;
}

export interface InstalledExtension {
  readonly directory: string;
  /** What the extension exports. Undefined until it is active. */
  readonly api: unknown;
  activate(): void;
  /** Converts a path to the editor's URI type, which the API expects. */
  createResource(file: string): unknown;
}

/** One choice that determines a server's results, with its reason, as Doctor shows it. */
export interface SetupDetail {
  readonly label: string;
  readonly text: string;
}

/** What a toolchain adds to a launch. Configured values take precedence. */
export interface LaunchSetup {
  readonly args?: readonly string[];
  /** An undefined value removes the variable. */
  readonly env?: Environment;
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Is searched for the server's program first, and is prepended to PATH. */
  readonly programDirectory?: string;
  /**
   * Set if a project's file names `programDirectory`. A server then needs the user's approval, unless it is installed
   * elsewhere and has `runsNoProjectProgram`. `fallback` applies if the user denies it.
   */
  readonly approval?: { readonly origin: string; readonly program: string; readonly fallback: LaunchSetup };
  /** A program that the server cannot work without, and the page that says how to install it. */
  readonly requiredProgram?: { readonly name: string; readonly page: string };
  /** Files that the server reads only when it starts. A change restarts it, whether or not they are watched. */
  readonly startupFiles?: readonly string[];
  readonly details?: readonly SetupDetail[];
}

export interface ToolchainCommand {
  readonly program: string;
  readonly args: readonly string[];
  /** Where the program was found, for display. */
  readonly foundIn: string;
  /** The file that identifies the server for display, if `program` is only its runtime. */
  readonly displayedProgram?: string;
  readonly profile?: ServerProfile;
  /** Variables to add to the server's environment. */
  readonly env?: Environment;
  /** Used unless the entry configures its own. */
  readonly initializationOptions?: unknown;
}

/** How the tools that a project installs determine a server's launch. */
export interface Toolchain {
  // These methods apply to the servers whose `toolchain` is the adapter's id.

  /** Returns the project root if the installed tools require one other than the workspace root. */
  findRoot?(context: ToolchainContext): string | undefined;
  /** Runs for each directory. `root` is the directory's project root, and `args` are the configured arguments. */
  findSetup?(root: string, context: ToolchainContext, args: readonly string[]): LaunchSetup;
  /** Replaces the lookup of the built-in server's command. */
  findCommand?(
    args: readonly string[],
    context: ToolchainContext,
  ): ToolchainCommand | { cause: string; remedy: string };

  // These methods apply to every server, because a package manager can install a server for any language.

  listProjectProgramDirectories?(root: string, context: ToolchainContext): string[];
  listUserProgramDirectories?(env: Environment, homeDirectory: string): string[];
  /** Returns the name of the installed package that contains the program `file`. */
  findProgramPackage?(file: string): string | undefined;
  /** Files of one project root share a launch only if their keys are equal. */
  getLaunchKey?(context: ToolchainContext): string | undefined;
  /** Returns undefined to leave the `configured` options unchanged. */
  getInitializationOptions?(command: ToolchainCommand, configured: unknown, context: ToolchainContext): unknown;
}
