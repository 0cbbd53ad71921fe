import type { Severity, VerdictKind } from './status';

export interface ToolResult {
  /** What a model reads. */
  readonly text: string;
  readonly refused?: boolean;
  /** Why a navigation result may be partial. */
  readonly incomplete?: string;
  /** The positions that the text shows. */
  readonly locations?: readonly DisplayPosition[];
  /** Files that were written, as absolute paths. */
  readonly changed?: readonly string[];
  readonly verdict?: VerdictData;
}

/** 1-based; `file` is absolute. */
export interface DisplayPosition {
  readonly file: string;
  readonly line: number;
  readonly character: number;
}

export interface VerdictData {
  readonly kind: VerdictKind;
  /** Every new problem, shown or not. */
  readonly new: readonly ReportedProblem[];
  /** Problems reported earlier that are unresolved. */
  readonly open: readonly ReportedProblem[];
  /** How many of `new` and `open` arose in this session's own edits. */
  readonly own: number;
  readonly fixed: number;
  readonly checked: number;
  /** Files in scope that were not proven, as absolute paths. */
  readonly unverified: readonly string[];
}

export interface ReportedProblem extends DisplayPosition {
  readonly severity: Severity;
  readonly message: string;
  readonly source?: string;
  readonly code?: string;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Receives what the call is waiting for, such as a server that is starting. */
  readonly onProgress?: (message: string) => void;
}

/** A call in progress. Its signal also aborts when the session ends. */
export interface Call extends CallOptions {
  readonly signal: AbortSignal;
}
