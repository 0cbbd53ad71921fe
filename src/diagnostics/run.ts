import { setMaxListeners } from 'node:events';
import { raceAbort, settlesWithin } from '../base/async';
import type { Snapshot } from '../workspace/snapshot';
import type { Pacing } from './collector';
import { type CheckRequest, type DiagnosticContext, isInRequestScope } from './context';
import { DependentFinder, UNCONNECTED } from './dependents';
import type { ProblemOrigin } from './diagnosticStore';
import { FileChecker } from './fileChecker';
import { type CheckReason, getServerStatus, listAwaitedCheckers } from './fileStatus';
import { type ProofPlan, ScopePlanner } from './scopePlanner';

/** An edit waits for stage 2 where no more files than this remain. */
const MAX_SMALL_SCOPE = 20;
/** The same limit after a change that broke a file or reconfigured the project, where more breaks are likely. */
const MAX_SUSPECT_SCOPE = 64;
/** An edit waits for the import graph of a project with no more sources than this. */
const MAX_SMALL_PROJECT = 200;
/** Enough for a graph that is already built. */
const WARM_GRAPH_TIMEOUT_MS = 10;
/** A proof checks both stages in one pass if the graph is ready this soon, which saves showing a baseline twice. */
const SINGLE_PASS_TIMEOUT_MS = 200;

/** Checks a session's changes at one snapshot: first what its caller waits for, then the rest in the background. */
export class DiagnosticRun {
  readonly sequence: number;
  #isPlanned = false;
  private mode: 'foreground' | 'background' | 'stopping' = 'foreground';
  private readonly controller = new AbortController();
  private modeController = new AbortController();
  private readonly planner: ScopePlanner;
  private readonly checker: FileChecker;
  private proofSearch: Promise<ProofPlan> | undefined;
  private isProofPlanned = false;
  private burstEnded: Promise<void> | undefined;

  constructor(
    private readonly context: DiagnosticContext,
    private readonly request: CheckRequest,
    private readonly snapshot: Snapshot,
  ) {
    const { signal } = this.controller;
    setMaxListeners(0, signal, this.modeController.signal);
    const finder = new DependentFinder(context, snapshot, signal);
    const pacing: Pacing = {
      isBackground: () => this.mode === 'background',
      waitForTurn: () => this.waitForTurn(),
      isStopping: () => this.isInterrupted,
    };
    this.sequence = context.changes.sequence;
    this.planner = new ScopePlanner(context, request, snapshot, finder);
    this.checker = new FileChecker(context, request, snapshot, finder, signal, pacing);
  }

  /** Whether the files of stage 1 have their statuses. */
  get isPlanned(): boolean {
    return this.#isPlanned;
  }

  get isSinceHead(): boolean {
    return this.checker.isSinceHead;
  }

  /** False where the changes are known to concern no code. */
  get concernsCode(): boolean {
    if (this.planner.hasMarkedCode || this.checker.hasEditorSource) return true;
    return !this.#isPlanned || (this.request.scope !== 'file' && !this.isProofPlanned);
  }

  /** The session's next edit also ends a proof in the background, since its results would be out of date. */
  get isInterrupted(): boolean {
    const isOutdated = this.mode === 'background' && this.context.changes.lastOwnSequence > this.sequence;
    return this.mode === 'stopping' || isOutdated;
  }

  moveToBackground(): void {
    if (this.mode === 'foreground') this.mode = 'background';
  }

  /** Lets the requests in progress finish, since their answers are still valid, and sends no more. */
  stop(): void {
    this.mode = 'stopping';
    this.modeController.abort();
  }

  abort(): void {
    this.stop();
    this.controller.abort();
  }

  /** Calls `onGoalReached` once the caller can be answered, and resolves when the background work has ended too. */
  async execute(onGoalReached: () => void): Promise<void> {
    try {
      await this.planner.planNearest();
      this.#isPlanned = true;
      await this.reachGoal();
      await this.awaitCheckers();
      this.pruneBaselines();
      if (this.isInterrupted) return;
      this.moveToBackground();
      onGoalReached();
      if (this.request.goal === 'baseline') return;
      await this.planProof(Infinity);
      const isRequested = ({ origin }: CheckReason): boolean => this.request.origins.includes(origin);
      await this.checkPending(isRequested);
      await this.runCheckers(isRequested);
      this.pruneBaselines();
    } catch (error) {
      if (!this.controller.signal.aborted) throw error;
    } finally {
      this.abort();
      this.snapshot.release();
    }
  }

  private async reachGoal(): Promise<void> {
    const { request, planner } = this;
    const isInScope = (reason: CheckReason, file: string): boolean => isInRequestScope(request, file, reason);
    if (request.goal === 'baseline') return this.checkPending((_reason, file) => !!request.files?.includes(file));
    if (request.scope === 'file') return this.checkPending(isInScope);
    if (request.goal === 'proof' || request.scope === 'workspace') {
      await this.planProof(SINGLE_PASS_TIMEOUT_MS);
      await this.checkPending(isInScope);
      await this.planProof(Infinity);
      return this.checkPending(isInScope);
    }
    this.startProofSearch().catch(() => undefined);
    await this.checkPending((reason, file) => reason.distance === 0 && isInScope(reason, file));
    await this.planProof(this.snapshot.listSources().length <= MAX_SMALL_PROJECT ? Infinity : WARM_GRAPH_TIMEOUT_MS);
    // A problem is reported as still open only where this change cannot have fixed it.
    if (!this.isProofPlanned) planner.requeueOpenProblems();
    const open = planner.listFilesWithOpenProblems();
    const pending = this.listPending(isInScope);
    const isSuspect =
      open.size > 0 || pending.some((file) => this.context.statuses.get(file)?.reason.distance === UNCONNECTED);
    const isSmallScope = pending.length <= (isSuspect ? MAX_SUSPECT_SCOPE : MAX_SMALL_SCOPE);
    await this.checkPending((reason, file) => isInScope(reason, file) && (isSmallScope || open.has(file)));
  }

  private startProofSearch(): Promise<ProofPlan> {
    return (this.proofSearch ??= this.planner.findProofPlan());
  }

  /** Marks the files of stage 2 as pending, if the search for them ends within `timeoutMs`. */
  private async planProof(timeoutMs: number): Promise<void> {
    if (this.isProofPlanned) return;
    const search = this.startProofSearch();
    if (timeoutMs < Infinity && !(await settlesWithin(timeoutMs, search, this.controller.signal))) return;
    const plan = await raceAbort(search, this.modeController.signal).catch((error: unknown) => {
      if (this.mode !== 'stopping') throw error;
    });
    if (!plan || this.isInterrupted) return;
    this.planner.applyProofPlan(plan);
    this.isProofPlanned = true;
  }

  private listPending(predicate: (reason: CheckReason, file: string) => boolean): string[] {
    const { statuses } = this.context;
    const getDistance = (file: string): number => statuses.get(file)?.reason.distance ?? 0;
    return statuses
      .listFiles((status, file) => getServerStatus(status).kind === 'pending' && predicate(status.reason, file))
      .sort((a, b) => getDistance(a) - getDistance(b));
  }

  private async checkPending(predicate: (reason: CheckReason, file: string) => boolean): Promise<void> {
    const files = this.listPending(predicate);
    if (files.length === 0) return;
    await this.waitForTurn();
    if (!this.isInterrupted) await this.checker.checkFiles(files);
  }

  /** A proof waits for the command checkers. An edit waits only as long as their `diagnosticWaitTimeout`. */
  private async awaitCheckers(): Promise<void> {
    const { request, context } = this;
    const isInScope = (reason: CheckReason, file: string): boolean => isInRequestScope(request, file, reason);
    if (request.goal === 'proof') return this.runCheckers(isInScope);
    if (request.goal === 'baseline' || this.listPending(isInScope).length > 0) return;
    const timeoutMs = context.statuses
      .listFiles(({ kind }) => kind === 'pending')
      .flatMap((file) => context.providers.listCheckers(file))
      .reduce((longest, { launch }) => Math.max(longest, launch?.diagnosticWaitTimeout ?? 0), 0);
    if (timeoutMs > 0) await settlesWithin(timeoutMs, this.runCheckers(isInScope), this.controller.signal);
  }

  private async runCheckers(predicate: (reason: CheckReason, file: string) => boolean): Promise<void> {
    if (listAwaitedCheckers(this.context.statuses.getAll()).length === 0) return;
    await this.waitForTurn();
    if (!this.isInterrupted) await this.checker.checkerStage.checkWaitingFiles(predicate, this.modeController.signal);
  }

  private async waitForTurn(): Promise<void> {
    if (this.mode !== 'background') return;
    const { activity } = this.context;
    const { signal } = this.modeController;
    // These reject only once the run is stopping.
    this.burstEnded ??= activity.waitUntilBurstEnds(signal);
    await this.burstEnded.then(() => activity.waitUntilIdle(signal)).catch(() => undefined);
  }

  /** Files of one server are compared with that server's baselines, so each server's are dropped separately. */
  private pruneBaselines(): void {
    const { changes, statuses, store, providers } = this.context;
    const outstanding = { own: new Set<string | undefined>(), other: new Set<string | undefined>() };
    const addFile = (file: string, origin: ProblemOrigin): unknown =>
      outstanding[origin === 'own' ? 'own' : 'other'].add(providers.getServerName(file));
    if (changes.listPartlyExpanded().length > 0) return;
    for (const { path, origin } of changes.listUnexpanded()) addFile(path, origin);
    for (const [file, { kind, reason }] of statuses.getAll()) if (kind !== 'checked') addFile(file, reason.origin);
    for (const { file, origin } of store.listActiveProblems()) if (origin === 'unclassified') addFile(file, origin);
    changes.pruneBaselines((file, origin) => {
      const server = providers.getServerName(file);
      return outstanding.own.has(server) || (origin !== 'own' && outstanding.other.has(server));
    });
  }
}
