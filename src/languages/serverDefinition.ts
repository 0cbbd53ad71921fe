import type { Diagnostic, ServerCapabilities } from 'vscode-languageserver-protocol';
import type { LineTerminators } from '../base/languageService';
import type { CheckerProfile } from './checkerProfile';
import type { FileView } from '../base/fileView';
import type { DiagnosticResult } from '../base/languageService';

/** The `servers` member of a language adapter. */
export interface ServerSupport {
  /** Of two servers that rank equally for a file, the earlier one is used. */
  readonly definitions: readonly ServerDefinition[];
  /** Profiles of programs that have no definition, and that a configuration or a toolchain may select. */
  readonly additionalProfiles?: readonly ServerProfile[];
}

/** A file whose presence identifies a project or a tool. `file` may be a glob of file names. */
export interface MarkerFile {
  readonly file: string;
  readonly containing?: RegExp;
  /** For a workspace marker with the content `text`: whether the project in `projectRoot` is one of its members. */
  includesProject?(text: string, markerDirectory: string, projectRoot: string): boolean;
}

/** The configuration fields that a built-in server sets. They have the same meaning as in `.lsp.json`. */
export interface ServerDefaults {
  readonly command: string;
  readonly args?: string[];
  readonly env?: Record<string, string>;
  readonly extensionToLanguage: Record<string, string>;
  /** Unset for a server that finds the projects below its root by itself, so that one process serves them all. */
  readonly rootMarkers?: string[];
  readonly role?: 'primary' | 'linter' | 'checker';
  readonly priority?: number;
  readonly diagnostics?: boolean;
  readonly startupTimeout?: number;
}

/** One entry of the built-in catalog. */
export interface ServerDefinition {
  readonly name: string;
  /** The language's display name. Definitions with the same `language` are alternatives to each other. */
  readonly language: string;
  readonly fields: ServerDefaults;
  /** The nearest directory with one of these is the root, even above a directory with a `rootMarkers` file. */
  readonly workspaceMarkers?: readonly MarkerFile[];
  /** Files that show that a project uses this tool. They rank a server first, and a linter requires one. */
  readonly adoptedBy?: readonly MarkerFile[];
  /** The id of the adapter whose toolchain determines the command and its environment. */
  readonly toolchain?: string;
  /** Returns the directory at or above the project root `root` in which the server must start to read its settings. */
  findConfigurationRoot?(root: string, workspaceRoot: string): string | undefined;
  /** Finds a program that the server's configuration file in `directory` tells it to run, which needs approval. */
  findConfiguredProgram?(directory: string): { readonly program: string; readonly origin: string } | undefined;
  /** An editor extension that contains the server. It ranks after the project's own copy, and before PATH. */
  readonly extension?: ExtensionServer;
  /** Shell commands that install the server, of which the first available one is offered, or a documentation URL. */
  readonly install: { readonly commands: readonly string[] } | { readonly page: string };
  /** The server is used if it is installed, and is not reported as missing otherwise. */
  readonly optional?: boolean;
  /** Required for the role `checker`. Such an entry runs in the projects that have an `adoptedBy` file. */
  readonly checker?: CheckerProfile;
  readonly profile?: ServerProfile;
}

export interface ExtensionServer {
  readonly id: string;
  /** Relative to the extension's directory: a program without `.exe`, or a script for Node.js. */
  readonly path: string;
  /**
   * For a server that needs another runtime: returns the command that starts `file`, to which the entry's arguments
   * are appended. `findProgram` takes an absolute path, or a name to find on PATH.
   */
  createCommand?(
    file: string,
    findProgram: (command: string) => string | undefined,
  ): { readonly program: string; readonly args: readonly string[] } | undefined;
}

/** What one server program requires, beyond the protocol, to give current and complete results. */
export interface ServerProfile {
  /** Matches the program's command line, its real path, or the name that it reports. */
  readonly programPattern: RegExp;
  /** Unset: an edit whose position depends on a rare line terminator must be proven by the text that it replaces. */
  readonly lineTerminators?: LineTerminators;
  /** Overrides the server's capabilities, for requests that it answers without declaring them, or answers wrongly. */
  readonly methodSupport?: Readonly<Record<string, boolean>>;
  /** Appended to the configured arguments unless they are already present. */
  readonly args?: readonly string[];
  /** Returns the options, by flag, that point the server to its data directory. A configured flag is not added. */
  getDataDirectoryArgs?(directory: string): Readonly<Record<string, string>>;
  /** Defaults that the configured values override. */
  readonly initializationOptions?: Readonly<Record<string, unknown>>;
  readonly settings?: Readonly<Record<string, unknown>>;

  /**
   * When pushed diagnostics without a document version are complete.
   * `firstAfterOpen`: the first push after `didOpen`.
   * `afterRequest`: the server pushes only changes, and has sent them when it responds to this request for the file.
   */
  readonly pushCompletion?: 'firstAfterOpen' | { readonly afterRequest: string };
  /** Omits the `publishDiagnostics` client capability, for a server that would compute diagnostics twice. */
  readonly disablesPushDiagnostics?: boolean;
  /** Replaces `textDocument/diagnostic` for a server that has its own request. */
  pullDiagnostics?(connection: ProfileConnection, file: string): Promise<Diagnostic[]>;
  createHooks?(): ServerHooks;
  /** For a server that wraps another process: matches the log or stderr output that reports that process's exit. */
  readonly backendExitPattern?: RegExp;

  /**
   * When results about the whole project are complete.
   * `request`: the server delays its response until then. `log`: the server has logged a matching message.
   * `notification`: the server's latest status notification says so.
   * `registration`: the server has registered this method. An error that it logs earlier is a configuration error.
   * Unset: when progress has ended and the files that contain the queried name are open.
   */
  readonly readiness?: 'request' | { readonly log: RegExp } | { readonly registration: string } | StatusNotification;
  /** Omits the `fileOperations` client capability. The server's own capability still applies. */
  readonly omitsFileOperations?: boolean;
  /** The client's `capabilities.experimental`. */
  readonly experimentalCapabilities?: Readonly<Record<string, unknown>>;
  /** Set if it may answer a request before it has read a file that `didChangeWatchedFiles` named. */
  readonly readsChangesAsynchronously?: boolean;
  /** Set if a file that is opened before `readiness` gets empty results. */
  readonly opensWhenReady?: boolean;
  /** Set if one process serves several projects and loads each only when one of its files is open. */
  readonly projects?: ProjectHooks;

  /** Globs of the file names that the server reads as its configuration. A change restarts the server. */
  readonly projectFiles?: readonly string[];
  /** Captures the path of the base file that a project file extends. A change to it restarts the server too. */
  readonly extendsBase?: RegExp;
  /** Set if the server does not detect the creation or deletion of a file that a source file embeds. */
  readonly embeds?: boolean;
  /** Called after source files were created or deleted, for a server that `didChangeWatchedFiles` does not update. */
  onFileSetChange?(connection: ProfileConnection, changes: readonly FileSetChange[]): Promise<void>;
  /** For a server that handles file events asynchronously: resolves when it has handled those that were sent. */
  waitForFileEvents?(connection: ProfileConnection): Promise<void>;
  /** Returns settings to send immediately before `file` is opened. */
  getSettingsForFile?(file: string, projectFiles: Iterable<string>): object | undefined;
  /**
   * Matches files that the server reads while it compiles others. Reopening one exposes its disk content for a moment,
   * so their diagnostics are requested first.
   */
  readonly headerPattern?: RegExp;
  /** Set if a source file can include a file of any type, so that the server must see its changes and overlays. */
  readonly includesAnyFile?: boolean;

  /** The error with which the server rejects a file outside its project, and how to report that. */
  readonly unservedFileError?: { readonly pattern: RegExp; readonly cause: string; readonly remedy: string };
  /** Set if the server can be configured to skip a file, and then returns no diagnostics for it. */
  readonly exclusion?: ExclusionRule;
  /** The text of a file that declares nothing, for a language in which an empty file is an error. */
  readonly emptyFileText?: string;
  /** Set if an import does not resolve to a file that is open but not on disk, such as a new file in a dry run. */
  readonly importsFromDiskOnly?: boolean;
  /** Set if an import resolves to a file's saved text even while it is open, so that importers see no overlay. */
  readonly importsSavedTextOnly?: boolean;
  /** Set if the server only reads the project's environment, and never runs its interpreter. */
  readonly runsNoProjectProgram?: boolean;
  /** Set if the server reads no other file when it checks one, so that it cannot verify a dependent. */
  readonly checksFilesAlone?: boolean;
  /** Set if the server infers no return type for an unannotated function, so that its body cannot affect callers. */
  readonly ignoresUnannotatedResults?: boolean;
}

export interface StatusNotification {
  readonly notification: string;
  /** Returns undefined for a notification that does not change the status. */
  parseStatus(params: unknown): ProjectStatus | undefined;
}

export interface ProjectStatus {
  readonly isReady: boolean;
  /** Why the project is not completely loaded. It makes navigation incomplete and, if `isFatal`, diagnostics too. */
  readonly problem?: string;
  readonly isFatal?: boolean;
}

/** The conditions under which a server may skip a file. Only such a file requires a syntax-error probe. */
export interface ExclusionRule {
  /**
   * Returns a predicate that matches at least the files that `text` excludes. `text` is the content of `settingsFile`,
   * a project file in an ancestor directory, or else the server's configured settings as JSON.
   */
  parseSettings(text: string, settingsFile?: string): FilePredicate | undefined;
  /** Matches the paths, relative to the root, that the server may exclude without any setting. */
  readonly defaultPattern?: RegExp;
  /** Matches a directive at the start of a file that suppresses its diagnostics. */
  readonly directive?: RegExp;
}

export type FilePredicate = (file: string) => boolean;

/** Code that replaces or extends the default behavior for one server process. It may keep state. */
export interface ServerHooks {
  /** Runs before each call's documents are sent, and never concurrently. It must not open documents. */
  synchronize?(connection: SnapshotConnection): Promise<void>;
  /** Receives each message that the server logs, with secrets redacted. */
  handleLogMessage?(message: string): void;
  /** Runs immediately before `file` is opened. It must not open documents. */
  beforeOpen?(connection: ProfileConnection, file: string): Promise<void>;
  /**
   * Replaces the default preparation for a batch of diagnostic requests, which opens `files`.
   * `expectedCount` also counts the files of later batches.
   */
  prepare?(connection: SnapshotConnection, files: readonly string[], expectedCount: number): Promise<void>;
  /** Replaces `connection.getDiagnostics`. */
  getDiagnostics?(connection: SnapshotConnection, file: string): Promise<DiagnosticResult>;
  /** Returns a reason for which the result for `file` may be incomplete. Unlike the result, it is never cached. */
  getIncompleteReason?(connection: SnapshotConnection, file: string): Promise<string | undefined>;
}

export interface FileSetChange {
  readonly wasCreated: boolean;
  /** Whether the server registered a watcher for the file, and so received a notification. */
  readonly isWatched: boolean;
}

/** The part of a running server that profile hooks use. */
export interface ProfileConnection {
  readonly name: string;
  readonly root: string;
  readonly capabilities: ServerCapabilities;
  supports(method: string): boolean;
  notify(method: string, params: object): Promise<void>;
  /** Rejects with a `ServerFailure`, or when the current call is cancelled. */
  request<Result>(method: string, params: object): Promise<Result>;
  /** Returns a directory outside the project that belongs to this process, and is deleted when it ends. */
  getDataDirectory(): string;
  /** Runs `action`, and returns the latest diagnostics pushed for `file` since it began. Waits if there are none. */
  capturePush(file: string, action: () => Promise<unknown>): Promise<unknown>;
}

/** A running server that is synchronized with `files`. */
export interface SnapshotConnection extends ProfileConnection {
  readonly files: FileView;
  /** Equal for two calls only if the server has the same view of the files in both. */
  readonly viewKey: string;
  readonly disk: DiskView;
  /** Returns the files whose text in `files` may differ from the disk. */
  listOverlayFiles(): string[];
  handlesFile(file: string): boolean;
  isOpen(file: string): boolean;
  open(file: string): Promise<void>;
  /** Opens `file` and returns its diagnostics, by pull or by push. */
  getDiagnostics(file: string): Promise<DiagnosticResult>;
  /** Pulls the diagnostics of `file` without opening it. */
  pullDiagnostics(file: string): Promise<DiagnosticResult>;
  /** Throws a `ServerFailure` unless `list` is an array of diagnostics. */
  validateDiagnostics(list: unknown): DiagnosticResult;
  /** Resolves to the latest diagnostics that the server pushed for a configuration file. Rejects on a timeout. */
  waitForPushedDiagnostics(configurationFile: string): Promise<DiagnosticResult>;
}

/** The saved files as of the last refresh. */
export interface DiskView {
  /** Changes when a file is created, deleted or ignored. */
  readonly fileSetVersion: number;
  getText(file: string): string | undefined;
  listFiles(): ReadonlyMap<string, { readonly ignored: boolean; readonly matchesIgnoreRules: boolean }>;
}

export interface ProjectHooks {
  /** Whether `file` defines a project. The server reports diagnostics for such a file. */
  isConfigurationFile(file: string): boolean;
  /** Returns the path of a source file, which need not exist, that is routed to the project's server. */
  getSampleSource(configurationFile: string): string;
  /** Returns a subset of `files` that loads all their projects when it is opened. */
  selectFilesToLoad(files: readonly string[], root: string): string[];
}

/** Converts space-separated file types by language id to the `extensionToLanguage` format. */
export function mapFileTypes(fileTypesByLanguage: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(fileTypesByLanguage).flatMap(([id, types]) => types.split(' ').map((type) => [type, id])),
  );
}

export function createMarkers(...files: string[]): MarkerFile[] {
  return files.map((file) => ({ file }));
}

/** Many systems reject `pip install` outside a virtual environment, so the installers that create one come first. */
export function createPypiInstall(packageName: string): { commands: string[] } {
  return { commands: ['uv tool install', 'pipx install', 'pip install'].map((command) => `${command} ${packageName}`) };
}
