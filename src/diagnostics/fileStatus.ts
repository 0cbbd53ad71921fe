import { ORIGINS, type Origin } from './changeTracker';

/** Why a file is in scope. */
export interface CheckReason {
  readonly origin: Origin;
  /** The change sequence number at which the check was queued. */
  readonly sequence: number;
  /** 0 for stage 1. Otherwise the number of imports between the file and a change. */
  readonly distance: number;
  /** False for a file that was only requested, and that no change is known to affect. */
  readonly isAffected: boolean;
  /** Whether a change to another file affects it. */
  readonly isDependent: boolean;
  /** Set where no server can be shown the state before the change: the origin to give the file's new problems. */
  readonly originWithoutBaseline?: Origin;
}

/** Why a file could not be checked. */
export interface CoverageGap {
  readonly cause: string;
  readonly remedy?: string;
}

interface Completion {
  readonly reason: CheckReason;
  /** The editor's language service, if it answered in place of a server. */
  readonly editorService?: string;
}

/** The servers have answered for a file, and these command checkers have not. */
interface CheckerWait {
  readonly names: readonly string[];
  readonly serverStatus: CompletedStatus;
}

export type FileStatus =
  { readonly kind: 'pending'; readonly reason: CheckReason; readonly checkerWait?: CheckerWait } | CompletedStatus;

export type CompletedStatus =
  | ({ readonly kind: 'checked'; readonly providers: readonly string[] } & Completion)
  | ({ readonly kind: 'unverified' } & CoverageGap & Completion);

export type FileStatuses = ReadonlyMap<string, FileStatus>;

/** The one status of each file in a session's scope. */
export class FileStatusStore {
  private readonly statuses: Map<string, FileStatus>;

  constructor(initial: FileStatuses = new Map()) {
    this.statuses = new Map(initial);
  }

  getAll(): FileStatuses {
    return this.statuses;
  }

  get(file: string): FileStatus | undefined {
    return this.statuses.get(file);
  }

  listFiles(predicate: (status: FileStatus, file: string) => boolean): string[] {
    const files: string[] = [];
    for (const [file, status] of this.statuses) if (predicate(status, file)) files.push(file);
    return files;
  }

  /** The reasons of a check that is still outstanding are kept. */
  markPending(file: string, reason: CheckReason): void {
    const current = this.statuses.get(file);
    const merged = current && current.kind !== 'checked' ? mergeReasons(current.reason, reason) : reason;
    this.statuses.set(file, { kind: 'pending', reason: merged });
  }

  markCompleted(file: string, status: CompletedStatus, awaitedCheckers: readonly string[] = []): void {
    const checkerWait = { names: awaitedCheckers, serverStatus: status };
    this.statuses.set(
      file,
      awaitedCheckers.length > 0 ? { kind: 'pending', reason: status.reason, checkerWait } : status,
    );
  }

  /** Takes a file out of scope: it is deleted, is not code, or is no longer affected. */
  delete(file: string): void {
    this.statuses.delete(file);
  }

  /** Starts a new proof, whose report counts only the files that are checked from now on. */
  clearChecked(): void {
    for (const [file, { kind }] of this.statuses) if (kind === 'checked') this.statuses.delete(file);
  }
}

/** The names of the command checkers that some file waits for. */
export function listAwaitedCheckers(statuses: FileStatuses): string[] {
  return [
    ...new Set(
      [...statuses.values()].flatMap((status) => (status.kind === 'pending' && status.checkerWait?.names) || []),
    ),
  ];
}

/** The status of a file, disregarding the command checkers that it waits for. */
export function getServerStatus(status: FileStatus): FileStatus {
  return (status.kind === 'pending' && status.checkerWait?.serverStatus) || status;
}

function mergeReasons(first: CheckReason, second: CheckReason): CheckReason {
  return {
    origin: ORIGINS.indexOf(first.origin) < ORIGINS.indexOf(second.origin) ? first.origin : second.origin,
    sequence: second.sequence,
    distance: Math.min(first.distance, second.distance),
    isAffected: first.isAffected || second.isAffected,
    isDependent: first.isDependent || second.isDependent,
    originWithoutBaseline: first.originWithoutBaseline ?? second.originWithoutBaseline,
  };
}
