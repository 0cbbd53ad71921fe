/** The API of the extension `sightline.sightline`. This file needs no other: copy it into your project. */
export interface SightlineApi {
  /** Starts no process and never throws. With bad options, the session is unavailable and its calls name the cause. */
  createSession(options?: SessionOptions): SightlineSession;
}

export interface SessionOptions {
  /** An absolute path, a URI string or a `vscode.Uri`. Default: the parent's root, else the workspace folders. */
  readonly root?: string | { readonly scheme: string; toString(): string };
  /** Laid over the environment that servers are looked up in and started with. */
  readonly env?: Readonly<Record<string, string>>;
  /** Server entries by name, in the form of `.lsp.json`. They win over all other configuration. */
  readonly servers?: Readonly<Record<string, unknown>>;
  /** The session whose frozen configuration this one inherits. */
  readonly parent?: SightlineSession;
  /** What the status panel calls this session. Default: the parent's name, else `Extension API`. */
  readonly agent?: string;
}

/**
 * One agent conversation, with server processes of its own. It sees unsaved text.
 * A call rejects only when its signal aborts. Bad input gives a result with `refused` set.
 */
export interface SightlineSession {
  /**
   * False for bad options or a remote root, in an untrusted workspace, with Sightline turned off, and after `dispose`.
   */
  readonly available: boolean;
  query(input: QueryInput, signal?: AbortSignal): Promise<Result>;
  /**
   * Records the state that `afterEdit` compares with. Omit `files` where you cannot know them, as for a shell command.
   */
  beforeEdit(files?: readonly string[], signal?: AbortSignal): Promise<Result>;
  /** Says what your writes broke, in dependent files too. `text` is empty when there is nothing to say. */
  afterEdit(files?: readonly string[], signal?: AbortSignal): Promise<Result>;
  /** Says what is new since this session last looked, and which of its own problems stand. */
  check(input?: CheckInput, signal?: AbortSignal): Promise<Result>;
  status(): SessionState;
  /** Stops the session's servers. */
  dispose(): Promise<void>;
}

/** A target is `symbol`, narrowed by `filePath` and `line`, or `filePath` with `line` and `character` (1-based). */
export interface QueryInput {
  operation:
    | 'goToDefinition'
    | 'goToTypeDefinition'
    | 'goToImplementation'
    | 'findReferences'
    | 'hover'
    | 'documentSymbol'
    | 'workspaceSymbol'
    | 'prepareCallHierarchy'
    | 'incomingCalls'
    | 'outgoingCalls'
    | 'supertypes'
    | 'subtypes'
    | 'readSymbol'
    | 'diagnostics';
  /** `name` or `Class.method`. */
  symbol?: string;
  /** Absolute, relative to the session's root, or a `file:` URI. */
  filePath?: string;
  line?: number;
  character?: number;
  /** For `workspaceSymbol`. */
  query?: string;
  /** Levels of calls or types to follow, up to 5. */
  depth?: number;
  /** A glob that filters the results. */
  path?: string;
  /** Source lines to show around each result. */
  context?: number;
  limit?: number;
  offset?: number;
}

export interface CheckInput {
  /** Default: every file that changed since the session last looked. */
  files?: string[];
  /** Default: `dependents`. */
  scope?: 'file' | 'dependents' | 'workspace';
  /** A glob that narrows the check. */
  path?: string;
  offset?: number;
}

export interface Result {
  /** Written for a model to read. */
  readonly text: string;
  /** Set where `text` starts with `Refused:`. */
  readonly refused?: boolean;
  /** Why the answer to a query may be partial. */
  readonly incomplete?: string;
  /** The places that the answer to a query shows. */
  readonly locations?: readonly Place[];
  readonly verdict?: Verdict;
}

/** `file` is absolute. `line` and `character` are 1-based. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly character: number;
}

export interface Verdict {
  /** Only `clean` is proof that nothing broke. `pending`: the nearest files are checked, and `check` waits for the rest. */
  readonly kind: 'new' | 'open' | 'unverified' | 'pending' | 'clean';
  /** Every new problem, also those that `text` leaves out. */
  readonly new: readonly Problem[];
  /** Problems reported earlier that still stand. */
  readonly open: readonly Problem[];
  /** How many of `new` and `open` arose in this session's own edits. */
  readonly own: number;
  readonly fixed: number;
  /** How many files were checked. */
  readonly checked: number;
  /** Files in scope that were not proven, as absolute paths. */
  readonly unverified: readonly string[];
}

export interface Problem extends Place {
  readonly severity: 'error' | 'warning' | 'information' | 'hint';
  readonly message: string;
  readonly source?: string;
  readonly code?: string;
}

export interface SessionState {
  readonly openProblems: number;
  /** Files that the session has still to hear about. */
  readonly uncheckedFiles: number;
  /** The servers it has used. */
  readonly servers: readonly ServerState[];
}

export interface ServerState {
  readonly name: string;
  readonly root: string;
  readonly state: 'stopped' | 'starting' | 'running' | 'stopping' | 'error';
  readonly pid?: number;
  readonly lastError?: string;
  readonly remedy?: string;
}
