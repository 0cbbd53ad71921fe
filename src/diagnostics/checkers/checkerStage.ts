import { ServerFailure } from '../../base/languageService';
import type { Snapshot } from '../../workspace/snapshot';
import { type ClassificationContext, DiagnosticClassifier } from '../classifier';
import type { DiagnosticContext } from '../context';
import { RUN_PROJECT_CHECK } from '../coverage';
import { isOpenProblem } from '../diagnosticStore';
import type { CheckReason, CoverageGap } from '../fileStatus';
import type { CheckerProvider, DiagnosticProvider } from '../provider';

type GapLookup = (file: string) => CoverageGap | undefined;

/** The end of stage 2: completes the files that their servers have checked, and that wait for command checkers. */
export class CheckerStage {
  private readonly outcomes = new Map<string, Promise<GapLookup>>();

  constructor(
    private readonly context: DiagnosticContext,
    private readonly snapshot: Snapshot,
    private readonly createClassificationContext: (
      provider: DiagnosticProvider,
    ) => Omit<ClassificationContext, 'onCompleted' | 'signal'>,
  ) {}

  /** After `signal` aborts, the files stay pending and the processes continue. */
  async checkWaitingFiles(
    predicate: (reason: CheckReason, file: string) => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { statuses, providers } = this.context;
    const checkFile = async (file: string): Promise<void> => {
      const status = statuses.get(file);
      if (status?.kind !== 'pending' || !status.checkerWait) return;
      const checkers = providers.listCheckers(file);
      const outcomes = await Promise.all(checkers.map((checker) => this.getOutcome(checker, signal)));
      if (statuses.get(file) !== status) return;
      const { serverStatus } = status.checkerWait;
      const gap = outcomes.map((findGap) => findGap(file)).find(Boolean);
      if (serverStatus.kind === 'unverified') statuses.markCompleted(file, serverStatus);
      else if (gap) statuses.markCompleted(file, { kind: 'unverified', reason: status.reason, ...gap });
      else {
        const names = [...serverStatus.providers, ...checkers.map(({ name }) => name)];
        statuses.markCompleted(file, { ...serverStatus, providers: names });
      }
    };
    const files = statuses.listFiles(({ reason }, file) => predicate(reason, file));
    await Promise.all(files.map(checkFile)).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  private getOutcome(checker: CheckerProvider, signal: AbortSignal): Promise<GapLookup> {
    const outcome = this.outcomes.get(checker.providerId) ?? this.runChecker(checker, signal);
    this.outcomes.set(checker.providerId, outcome);
    return outcome;
  }

  /** Stores the problems of every file, in scope or not, since the checker has answered for all of them. */
  private async runChecker(checker: CheckerProvider, signal: AbortSignal): Promise<GapLookup> {
    const { snapshot } = this;
    const { store } = this.context;
    try {
      const findings = await checker.check(snapshot, signal);
      const { provider } = findings;
      const files = new Set([...findings.files, ...store.listFilesWithProblems(provider.providerId)]);
      const context = { ...this.createClassificationContext(provider), signal, onCompleted: () => Promise.resolve() };
      await new DiagnosticClassifier(provider, context).classifyFiles([...files]);
      // A new error explains why the run stopped early. It prevents `Clean:` until the checker has run again.
      const hasNewError = findings.files.some((file) =>
        store
          .getRecord(file, provider.providerId)
          ?.problems.some((each) => isOpenProblem(each) && each.severity === 'error'),
      );
      return (file) => {
        const cause = findings.getDiagnostics(file).incompleteReason;
        return cause === undefined || hasNewError ? undefined : { cause };
      };
    } catch (error) {
      if (!(error instanceof ServerFailure)) throw error;
      return () => ({ cause: error.message, remedy: error.remedy ?? RUN_PROJECT_CHECK });
    }
  }
}
