/** What the panel, the status bar and `/status` show. Plain data: it crosses to the webview as JSON. */
export interface Status {
  readonly availability: Availability;
  readonly sessions: readonly SessionStatus[];
  readonly servers: readonly ServerStatus[];
  /** Oldest first, bounded. */
  readonly feed: readonly FeedEntry[];
}

export type Availability = 'ready' | 'disabled' | 'untrusted' | 'remote' | 'noFolder';

export interface SessionStatus {
  readonly id: string;
  readonly agent: string;
  readonly root: string;
  readonly openProblems: number;
  /** Files whose check has not been reported yet. */
  readonly uncheckedFiles: number;
  readonly lastActive: number;
  /** Ids of the servers it has used. */
  readonly servers: readonly string[];
}

export interface ServerStatus {
  readonly id: string;
  readonly name: string;
  readonly root: string;
  readonly fileTypes: readonly string[];
  readonly state: 'stopped' | 'starting' | 'running' | 'stopping' | 'error';
  /** Leader of the server's process group. */
  readonly pid?: number;
  readonly restarts: number;
  readonly maxRestarts: number;
  readonly lastError?: string;
  readonly remedy?: string;
  readonly progress: readonly { readonly title: string; readonly message?: string; readonly percentage?: number }[];
  /** Recent request times in ms, oldest first. */
  readonly latencies: readonly number[];
  readonly history: readonly { readonly at: number; readonly cause: string; readonly stderr: string }[];
}

/** One verdict, exactly as the agent received it. */
export interface FeedEntry {
  readonly id: number;
  readonly at: number;
  readonly sessionId: string;
  readonly agent: string;
  readonly verdict: VerdictKind;
  /** Joined with newlines, these are the text. Empty where a clean edit added nothing. */
  readonly lines: readonly FeedLine[];
  /** What the agent was not shown. */
  readonly omitted: readonly { readonly count: number; readonly reason: string }[];
}

export type VerdictKind = 'new' | 'open' | 'unverified' | 'pending' | 'clean';

export interface FeedLine {
  readonly text: string;
  /** 1-based; the file is absolute. */
  readonly position?: { readonly file: string; readonly line: number; readonly character: number };
  readonly problem?: { readonly severity: Severity; readonly state: 'open' | 'fixed' };
}

export type Severity = 'error' | 'warning' | 'information' | 'hint';
