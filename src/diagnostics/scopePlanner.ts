import { isSameContent } from '../base/fileContent';
import type { Snapshot } from '../workspace/snapshot';
import { type Change, ORIGINS, type Origin, listEarlierContents } from './changeTracker';
import { type CheckRequest, type DiagnosticContext, isInRequestScope } from './context';
import type { DependentFinder, Dependents } from './dependents';
import { type TrackedProblem, isOpenProblem } from './diagnosticStore';
import type { CheckReason } from './fileStatus';
import { CHECKER_PROVIDER_PREFIX } from './provider';

/** The result of the stage 2 search. */
export interface ProofPlan {
  readonly changes: readonly Change[];
  readonly dependents: ReadonlyMap<Origin, Dependents>;
  /** Unverified files that the session's net changes no longer affect. */
  readonly revertedFiles: readonly string[];
}

/** Decides which files one run has to check, and marks them as pending. */
export class ScopePlanner {
  #hasMarkedCode = false;
  private readonly sequence: number;
  private readonly selectedChanges: readonly Change[];
  private readonly unverifiedFiles: readonly string[];
  private readonly startsNewProof: boolean;
  private readonly checkerInputs = new Map<string, string>();

  constructor(
    private readonly context: DiagnosticContext,
    private readonly request: CheckRequest,
    private readonly snapshot: Snapshot,
    private readonly finder: DependentFinder,
  ) {
    const { changes, statuses, store } = context;
    const named = request.files && new Set(request.files);
    const isSelected = ({ origin, path }: Change): boolean =>
      request.origins.includes(origin) && (origin === 'own' || (named?.has(path) ?? true));
    this.sequence = changes.sequence;
    changes.recordRunStart();
    this.selectedChanges = changes.listUnexpanded().filter(isSelected);
    this.unverifiedFiles = statuses.listFiles(({ kind }) => kind === 'unverified');
    this.startsNewProof =
      changes.listPartlyExpanded().length === 0 && statuses.listFiles(({ kind }) => kind === 'pending').length === 0;
    if (this.startsNewProof) store.resetRepairs();
    if (this.startsNewProof && store.getOpenIds().size === 0) changes.markClean();
  }

  /** Whether this run has put any code in scope. */
  get hasMarkedCode(): boolean {
    return this.#hasMarkedCode;
  }

  /** Stage 1: marks the requested files, the changed files and their nearest dependents. */
  async planNearest(): Promise<void> {
    const { changes } = this.context;
    const { goal, scope, files } = this.request;
    const nearest = scope === 'file' ? undefined : await this.findByOrigin(this.selectedChanges, 'findNearest');
    // Nothing below waits, so an aborted run leaves each change either unexpanded or fully marked.
    for (const change of scope === 'file' && files ? [] : this.selectedChanges) {
      if (change.kind !== 'file' || !change.isChecked) continue;
      const { path, origin, before } = change;
      if (listEarlierContents(change).some((content) => !isSameContent(content, this.snapshot.getContent(path))))
        this.markPending(path, { origin, originWithoutBaseline: before ? undefined : origin });
    }
    for (const file of files ?? []) this.markPending(file, { origin: 'own', isAffected: changes.hasChanged(file) });
    for (const [origin, dependents] of nearest ?? []) this.markDependents(dependents, origin);
    if (nearest) changes.markPartlyExpanded(this.selectedChanges, this.snapshot);
    for (const file of scope === 'workspace' ? this.snapshot.listSources() : [])
      this.markPending(file, { origin: 'own', distance: Number.MAX_SAFE_INTEGER, isAffected: false });
    if (goal !== 'baseline') this.requeueEarlierFiles();
  }

  /** Stage 2: searches for every transitive dependent. It changes no state. */
  async findProofPlan(): Promise<ProofPlan> {
    const changes = this.context.changes.listPartlyExpanded();
    const mayRevert = changes.length > 0 && this.unverifiedFiles.length > 0;
    const netChanges = mayRevert ? this.context.changes.listNetChanges(this.snapshot) : undefined;
    const dependents = await this.findByOrigin(changes, 'findAffected');
    if (!netChanges) return { changes, dependents, revertedFiles: [] };
    const affected = await this.finder.findAffected(netChanges);
    const changed = new Set(netChanges.map(({ path }) => path));
    const revertedFiles = this.unverifiedFiles.filter((file) => !changed.has(file) && !affected.has(file));
    return { changes, dependents, revertedFiles };
  }

  applyProofPlan({ changes, dependents, revertedFiles }: ProofPlan): void {
    const { statuses } = this.context;
    const { goal, scope, files, pathFilter } = this.request;
    const latestSequence = changes.reduce((latest, { sequence }) => Math.max(latest, sequence), 0);
    const isOutstanding = ([file]: [string, unknown]): boolean => {
      const status = statuses.get(file);
      return status?.kind !== 'checked' || !status.reason.isDependent || status.reason.sequence < latestSequence;
    };
    for (const [origin, found] of dependents) this.markDependents(new Map([...found].filter(isOutstanding)), origin);
    this.context.changes.markExpanded(changes);
    const retained = new Set([...this.listFilesWithOpenProblems(), ...((goal === 'proof' && files) || [])]);
    for (const file of scope === 'workspace' ? [] : revertedFiles)
      if (!retained.has(file) && statuses.get(file)?.kind !== 'checked') statuses.delete(file);
    const deleted = changes.find((change) => change.kind === 'file' && this.isDeletedCode(change.path))?.path;
    if (deleted !== undefined || pathFilter) this.markSampleIfScopeIsEmpty(deleted ?? '');
  }

  /** Queues the files with open problems, whose last check a change may have outdated. */
  requeueOpenProblems(): void {
    for (const problem of this.context.store.listActiveProblems())
      if (problem.sequence < this.sequence && isOpenProblem(problem))
        this.requeueFile(this.findFileToRecheck(problem), 'own');
  }

  listFilesWithOpenProblems(): Set<string> {
    const problems = this.context.store.listActiveProblems().filter(isOpenProblem);
    return new Set(problems.map((problem) => this.findFileToRecheck(problem)));
  }

  private requeueEarlierFiles(): void {
    const { changes, statuses, store } = this.context;
    const { goal, scope, origins, files } = this.request;
    const open = this.listFilesWithOpenProblems();
    for (const file of this.unverifiedFiles) {
      const status = statuses.get(file);
      if (status?.kind !== 'unverified') continue;
      // A file that was only requested does not block later reports.
      if (!status.reason.isAffected && !open.has(file)) statuses.delete(file);
      else if (goal === 'proof') statuses.markPending(file, status.reason);
    }
    const hasOtherChanges = changes.listUnexpanded().some(({ origin }) => !origins.includes(origin));
    if (goal === 'proof' || scope === 'file' || hasOtherChanges) this.requeueOpenProblems();
    if (!origins.includes('foreign') || files) return;
    for (const problem of store.listActiveProblems())
      if (problem.origin === 'unclassified' || problem.origin === 'foreign')
        this.requeueFile(this.findFileToRecheck(problem), problem.origin === 'foreign' ? 'foreign' : 'unknown');
  }

  /** Any input of a command checker makes it run again. A changed one is preferred, since it is already in scope. */
  private findFileToRecheck(problem: TrackedProblem): string {
    const { changes, store, providers } = this.context;
    const providerId = store.findProviderId(problem);
    if (!providerId?.startsWith(CHECKER_PROVIDER_PREFIX)) return problem.file;
    const isInput = (file: string): boolean =>
      providers.listCheckers(file).some((each) => each.providerId === providerId) &&
      this.snapshot.getContent(file).exists;
    const input =
      this.checkerInputs.get(providerId) ??
      [...changes.getSessionBaselines().keys()].findLast(isInput) ??
      this.snapshot.listSources().find(isInput);
    if (input !== undefined) this.checkerInputs.set(providerId, input);
    return input ?? problem.file;
  }

  private requeueFile(file: string, origin: Origin): void {
    const reason = { origin, sequence: this.sequence, distance: 0, isAffected: origin === 'own', isDependent: false };
    this.context.statuses.markPending(file, reason);
  }

  /** `Clean:` never rests on zero checked files, so a source near `path` shows that the project still loads. */
  private markSampleIfScopeIsEmpty(path: string): void {
    const { statuses, providers } = this.context;
    const isInScope = (file: string, reason: CheckReason): boolean =>
      isInRequestScope(this.request, file, reason) && this.snapshot.getContent(file).exists;
    if (statuses.listFiles(({ reason }, file) => isInScope(file, reason)).length > 0) return;
    const family = providers.getServerName(path);
    const candidates = this.snapshot
      .listSources()
      .filter((file) => (this.request.pathFilter?.(file) ?? true) && providers.hasServer(file))
      .filter((file) => family === undefined || providers.getServerName(file) === family);
    const sample = candidates.find((file) => file > path) ?? candidates.at(-1);
    if (sample !== undefined) this.markPending(sample, { origin: 'own', isAffected: false });
  }

  private isDeletedCode(file: string): boolean {
    return this.context.providers.isCode(file) && !this.snapshot.getContent(file).exists;
  }

  private async findByOrigin(
    changes: readonly Change[],
    search: 'findNearest' | 'findAffected',
  ): Promise<Map<Origin, Dependents>> {
    const found = new Map<Origin, Dependents>();
    for (const origin of ORIGINS) {
      const group = changes.filter((change) => change.origin === origin);
      if (group.length > 0) found.set(origin, await this.finder[search](group));
    }
    return found;
  }

  private markDependents(dependents: Dependents, origin: Origin): void {
    for (const [file, { distance, hasBaseline }] of dependents) {
      const originWithoutBaseline = hasBaseline ? undefined : origin;
      this.markPending(file, { origin, distance, isDependent: true, originWithoutBaseline });
    }
  }

  private markPending(file: string, fields: Partial<CheckReason> & Pick<CheckReason, 'origin'>): void {
    const { changes, statuses, store, providers } = this.context;
    const { withoutBaseline, goal } = this.request;
    const lacksBaseline = (withoutBaseline === 'all' || withoutBaseline?.has(file)) && !store.hasRecord(file);
    // Without a baseline, another writer's problems cannot be told from the session's own.
    const isUncertain = lacksBaseline || fields.originWithoutBaseline !== undefined;
    const originWithoutBaseline = fields.originWithoutBaseline === 'own' ? 'own' : isUncertain ? 'unknown' : undefined;
    if (originWithoutBaseline) changes.discardLastClean();
    if (!this.#hasMarkedCode && providers.isChecked(file)) {
      if (this.startsNewProof && goal !== 'baseline') statuses.clearChecked();
      this.#hasMarkedCode = true;
    }
    const defaults = { sequence: this.sequence, distance: 0, isAffected: true, isDependent: false };
    statuses.markPending(file, { ...defaults, ...fields, originWithoutBaseline });
  }
}
