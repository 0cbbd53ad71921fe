import type { Diagnostic } from 'vscode-languageserver-protocol';

/** A language server, or the editor as a fallback, synchronized with one view of the files. */
export interface LanguageService {
  /** How results name their source. */
  readonly name: string;
  readonly kind: 'server' | 'editor';
  /** Undefined where the server's rule is not known. */
  readonly lineTerminators?: LineTerminators;
  /** Whether an LSP request, named by its method, is offered. */
  supports(method: string): boolean;
  /** Opens the file with this view's text. Call it before any request about the file. */
  open(file: string): Promise<void>;
  /** Sends an LSP request, with retries and a deadline. Rejects with a `ServerFailure`, or on cancellation. */
  request<Result>(method: string, params: object): Promise<Result>;
  /**
   * Waits until answers about the whole project can be complete for these identifiers.
   * Resolves to the reason if they still may not be.
   */
  waitUntilReady(names: readonly string[]): Promise<string | undefined>;
  /** Every problem of the file at this view. Rejects with a `ServerFailure` where there is no answer at all. */
  getDiagnostics(file: string): Promise<DiagnosticResult>;
}

/**
 * The characters that end a line in a server's positions. `protocol`: LF, CRLF and CR. `lineFeed`: not a lone CR.
 * `lineSeparators`: also U+2028 and U+2029. `unicode`: also form feed and the other Unicode line boundaries.
 */
export type LineTerminators = 'protocol' | 'lineFeed' | 'lineSeparators' | 'unicode';

export interface DiagnosticResult {
  readonly diagnostics: readonly Diagnostic[];
  /** Why the list may be incomplete. Unset only if it is proven complete. */
  readonly incompleteReason?: string;
  /** Lines that conditional compilation excludes. The server reports no diagnostics in them. */
  readonly inactiveRanges?: readonly LineRange[];
}

/** Zero-based line numbers. Both ends are inclusive. */
export interface LineRange {
  readonly startLine: number;
  readonly endLine: number;
}

export type FailureKind = 'absent' | 'down' | 'crashed' | 'timedOut' | 'rejected' | 'noEvidence';

/** A server returned no result, which is distinct from an empty result. The message names the server. */
export class ServerFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly remedy?: string,
  ) {
    super(message);
  }
}
