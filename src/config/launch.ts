import type { CheckerProfile } from '../languages/checkerProfile';
import type { ServerProfile } from '../languages/serverDefinition';
import type { OutputFormat } from './checkerSchema';

/** Everything needed to run one server for one project root. Equal `key`s may share a process. */
export interface Launch {
  readonly key: string;
  /** The entry's name, as results and the panel show it. */
  readonly name: string;
  /** Absolute path of the program. */
  readonly program: string;
  readonly args: readonly string[];
  /** The whole environment. Its values appear in no log, panel or result. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The configured `env` values, to be redacted wherever the server echoes them. */
  readonly secrets: readonly string[];
  readonly cwd: string;
  readonly root: string;
  readonly profile: ServerProfile | undefined;
  /** Extensions and exact file names, for display. */
  readonly fileTypes: readonly string[];
  /** The language id of a file that this server handles. */
  getLanguageId(file: string): string | undefined;
  readonly initializationOptions: unknown;
  readonly settings: unknown;
  /** Files that the server reads only when it starts. */
  readonly startupFiles?: readonly string[];
  readonly diagnostics: boolean;
  readonly restartOnCrash: boolean;
  readonly maxRestarts: number;
  readonly startupTimeout: number;
  readonly requestTimeout: number;
  readonly shutdownTimeout: number;
  readonly diagnosticWaitTimeout: number;
}

/** The launch of an entry whose role is `checker`. */
export interface CheckerLaunch extends Launch {
  readonly checker: {
    /** The directory that is copied in order to check contents that are not on disk. */
    readonly workspaceRoot: string;
    /** The files that may define or configure the checker, most specific first. */
    readonly definitionFiles: readonly string[];
  } & (
    | { readonly profile: CheckerProfile; readonly format?: undefined }
    | { readonly profile?: undefined; readonly format: OutputFormat }
  );
}

/** A server that a file requires and that cannot run. */
export interface UnavailableServer {
  readonly name: string;
  readonly root: string;
  readonly fileTypes: readonly string[];
  /** `unsupported`: no server is known for the file. `name` is then its file type, and `cause` is a complete clause. */
  readonly reason: 'missing' | 'unapproved' | 'denied' | 'misconfigured' | 'unsupported';
  /** One short clause: what was looked for and where, or what is wrong. */
  readonly cause: string;
  /** One sentence: the action that fixes it. */
  readonly remedy: string;
  /** The shell command that installs it, for the user to run. */
  readonly install?: string;
  /** The page that says how to install it, if no single command does. */
  readonly page?: string;
  /** The language's display name. */
  readonly language?: string;
  /** Set if the editor's language support must not be used instead, because it would not check the file's code. */
  readonly excludesEditor?: boolean;
}

export type ServerChoice<Found extends Launch = Launch> =
  { readonly kind: 'found'; readonly launch: Found } | { readonly kind: 'absent'; readonly server: UnavailableServer };

export interface Route {
  /** Unset only for a file that is not code and has no server. */
  readonly primary: ServerChoice | undefined;
  readonly linters: readonly ServerChoice[];
}

/** A session's frozen configuration, applied to its roots and environment. */
export interface Router {
  /** Found programs are cached by directory and file type. Missing ones are looked up again on each call. */
  route(file: string): Route;
  /** The command checkers that a change to the file requires, available or not. */
  listCheckers(file: string): readonly ServerChoice<CheckerLaunch>[];
  /** Whether an enabled checker covers the file's type. Decided by its name, without I/O. */
  isCheckerInput(file: string): boolean;
  /** Whether the file is a component or an enabled entry covers it. Decided by its name, without I/O. */
  isSource(file: string): boolean;
  /** Whether the file is in a programming language, with or without a server. Decided by its name, without I/O. */
  isCode(file: string): boolean;
  /** Whether a configuration file that could not be parsed has changed, so that the router must be recreated. */
  isOutdated(): boolean;
  /** Clears cached lookups, after root markers or installed packages changed. */
  clearCache(): void;
  /** Clears cached lookups and returns true if a setting, an environment or a build directory has changed. */
  refreshSetups(): boolean;
}
