import { settlesWithin } from '../base/async';
import type { Snapshot } from '../workspace/snapshot';
import type { CheckRequest, DiagnosticContext } from './context';
import { DiagnosticRun } from './run';

/** The progress of a request when its call returned. The file statuses contain the details. */
export type RunProgress = Pick<DiagnosticRun, 'sequence' | 'isPlanned' | 'concernsCode' | 'isSinceHead'>;

interface ScheduledRun {
  readonly run: DiagnosticRun;
  readonly finished: Promise<void>;
  /** Resolves once its caller has stopped waiting. */
  readonly answered: Promise<void>;
  isAwaited: boolean;
}

/** Executes one run at a time for a session, and lets a run continue in the background after its caller is answered. */
export class DiagnosticScheduler {
  private current: ScheduledRun | undefined;

  constructor(
    private readonly createSnapshot: () => Snapshot,
    private readonly onRunFinished: (backgroundError?: unknown) => void,
  ) {}

  /** The sequence number of the last run, unless a caller is waiting for that run. */
  getBackgroundSequence(): number | undefined {
    return this.current?.isAwaited ? undefined : this.current?.run.sequence;
  }

  async runCheck(
    request: CheckRequest,
    context: DiagnosticContext,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<RunProgress> {
    const deadline = performance.now() + timeoutMs;
    const settlesInTime = (task: Promise<unknown>): Promise<boolean> =>
      settlesWithin(deadline - performance.now(), task, signal);
    for (;;) {
      const previous = this.current;
      if (previous) {
        const { sequence } = context.changes;
        if (previous.run.sequence !== sequence) previous.run.abort();
        else void previous.answered.then(() => previous.run.stop());
        if (!(await settlesInTime(previous.finished)))
          return { sequence, isPlanned: false, concernsCode: true, isSinceHead: false };
        if (this.current !== previous) continue;
      }
      const run = new DiagnosticRun(context, request, this.createSnapshot());
      const [goal, answered] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      let isGoalReached = false;
      const execution = run.execute(() => {
        isGoalReached = true;
        goal.resolve();
      });
      const finished = execution.catch(() => undefined);
      const scheduled: ScheduledRun = (this.current = { run, finished, answered: answered.promise, isAwaited: true });
      try {
        const isSettled = await settlesInTime(Promise.race([goal.promise, execution]));
        // A later change ended this run, so the request is repeated for the files as they are now.
        if (isSettled && !isGoalReached && this.current) continue;
        run.moveToBackground();
        void execution.then(() => this.onRunFinished(), this.onRunFinished);
        const { sequence, isPlanned, concernsCode, isSinceHead } = run;
        return { sequence, isPlanned, concernsCode, isSinceHead };
      } catch (error) {
        run.abort();
        throw error;
      } finally {
        scheduled.isAwaited = false;
        answered.resolve();
      }
    }
  }

  dispose(): void {
    this.current?.run.abort();
    this.current = undefined;
  }
}
