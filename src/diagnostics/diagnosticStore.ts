import type { FileContent } from '../base/fileContent';
import type { Origin } from './changeTracker';
import type { Problem } from './problem';
import { CHECKER_PROVIDER_PREFIX } from './provider';

const MAX_EVICTABLE_RECORDS = 20_000;
const MAX_EVICTABLE_PROBLEMS = 50_000;

/** `unclassified`: not from this session's edits. Its next `check` decides between `old` and another origin. */
export type ProblemOrigin = Origin | 'old' | 'unclassified';

export interface TrackedProblem extends Problem {
  /** Stays the same while the problem moves within the file. */
  readonly id: number;
  readonly origin: ProblemOrigin;
  /** False where no earlier state was available, so that the problem may be old. */
  readonly hasBaseline: boolean;
  /** The change sequence number at which a provider last reported it. */
  readonly sequence: number;
}

/** One provider's latest problems for one file. */
export interface FileRecord {
  readonly content: FileContent;
  readonly problems: readonly TrackedProblem[];
  /** The change sequence number of the last complete answer. */
  readonly completeSequence: number;
}

type RecordsByProvider = ReadonlyMap<string, FileRecord>;

/** Whether a problem prevents `Clean:`. */
export function isOpenProblem({ origin }: TrackedProblem): boolean {
  return origin === 'own' || origin === 'unknown';
}

/** The problems that a session has seen, each with its origin. */
export class DiagnosticStore {
  /** Files that have a problem which is not known to be old. */
  private active = new Map<string, RecordsByProvider>();
  /** The other files, least recently checked first. Their records can be computed again. */
  private evictable = new Map<string, RecordsByProvider>();
  private evictableProblemCount = 0;
  private openIds = new Set<number>();
  private lastId = 0;
  #hasRepairedError = false;

  /** Whether an open error has disappeared since `resetRepairs`. Old problems that it hid can then reappear. */
  get hasRepairedError(): boolean {
    return this.#hasRepairedError;
  }

  markErrorRepaired(): void {
    this.#hasRepairedError = true;
  }

  resetRepairs(): void {
    this.#hasRepairedError = false;
  }

  createProblemId(): number {
    return ++this.lastId;
  }

  /** A live view of the ids of the open problems. */
  getOpenIds(): ReadonlySet<number> {
    return this.openIds;
  }

  getRecord(file: string, providerId: string): FileRecord | undefined {
    return this.getRecords(file)?.get(providerId);
  }

  hasRecord(file: string): boolean {
    return this.getRecords(file) !== undefined;
  }

  setRecord(file: string, providerId: string, record: FileRecord): void {
    this.insertRecords(file, new Map(this.removeRecords(file)).set(providerId, record));
  }

  deleteRecords(file: string): void {
    if (listProblems(this.removeRecords(file)).some(isOpenProblem)) this.markErrorRepaired();
  }

  /** A provider that no longer checks `file` could never report its problems as fixed. */
  deleteUnroutedRecords(file: string, isRouted: (providerId: string) => boolean): void {
    const records = [...(this.getRecords(file) ?? [])];
    const retained = records.filter(
      ([providerId]) => isRouted(providerId) || providerId.startsWith(CHECKER_PROVIDER_PREFIX),
    );
    if (retained.length === records.length) return;
    this.removeRecords(file);
    if (retained.length > 0) this.insertRecords(file, new Map(retained));
  }

  moveRecords(from: string, to: string): void {
    const moved = [...(this.removeRecords(from) ?? [])].map(([providerId, record]) => {
      const problems = record.problems.map((problem) => ({ ...problem, file: to }));
      return [providerId, { ...record, problems }] as const;
    });
    if (moved.length > 0) this.insertRecords(to, new Map(moved));
  }

  /** The problems that are not known to be old. */
  listActiveProblems(): TrackedProblem[] {
    return [...this.active.values()].flatMap(listProblems).filter(({ origin }) => origin !== 'old');
  }

  findProviderId(problem: TrackedProblem): string | undefined {
    return [...(this.getRecords(problem.file) ?? [])].find(([, { problems }]) => problems.includes(problem))?.[0];
  }

  listFilesWithProblems(providerId: string): string[] {
    return [...this.active, ...this.evictable].flatMap(([file, records]) =>
      records.get(providerId)?.problems.length ? file : [],
    );
  }

  countOldProblems(files: Iterable<string>): number {
    let count = 0;
    for (const file of files)
      for (const { origin } of listProblems(this.getRecords(file))) count += Number(origin === 'old');
    return count;
  }

  /** Returns an independent copy, for a dry run. */
  clone(): DiagnosticStore {
    const copy = new DiagnosticStore();
    copy.active = new Map(this.active);
    copy.evictable = new Map(this.evictable);
    copy.evictableProblemCount = this.evictableProblemCount;
    copy.openIds = new Set(this.openIds);
    copy.lastId = this.lastId;
    copy.#hasRepairedError = this.#hasRepairedError;
    return copy;
  }

  private getRecords(file: string): RecordsByProvider | undefined {
    return this.active.get(file) ?? this.evictable.get(file);
  }

  private removeRecords(file: string): RecordsByProvider | undefined {
    const records = this.getRecords(file);
    const problems = listProblems(records);
    if (this.evictable.delete(file)) this.evictableProblemCount -= problems.length;
    this.active.delete(file);
    for (const { id } of problems) this.openIds.delete(id);
    return records;
  }

  private insertRecords(file: string, records: RecordsByProvider): void {
    const problems = listProblems(records);
    for (const problem of problems) if (isOpenProblem(problem)) this.openIds.add(problem.id);
    if (problems.some(({ origin }) => origin !== 'old')) return void this.active.set(file, records);
    this.evictable.set(file, records);
    this.evictableProblemCount += problems.length;
    for (const oldest of this.evictable.keys()) {
      if (this.evictable.size <= MAX_EVICTABLE_RECORDS && this.evictableProblemCount <= MAX_EVICTABLE_PROBLEMS) return;
      this.removeRecords(oldest);
    }
  }
}

function listProblems(records: RecordsByProvider | undefined): TrackedProblem[] {
  return [...(records?.values() ?? [])].flatMap(({ problems }) => problems);
}
