import { ServerFailure } from '../base/languageService';
import { createYielder } from '../base/yielding';
import { getFileKind } from '../config/fileKinds';
import { readsFile } from '../servers/readableFiles';
import type { Snapshot } from '../workspace/snapshot';
import { BaselineSet } from './baseline';
import { type Change, ORIGINS, type Origin } from './changeTracker';
import { CheckerStage } from './checkers/checkerStage';
import { type ClassificationContext, DiagnosticClassifier } from './classifier';
import type { CollectedDiagnostics, Pacing } from './collector';
import type { CheckRequest, DiagnosticContext } from './context';
import { CoverageAnalyzer, RUN_PROJECT_CHECK } from './coverage';
import type { DependentFinder } from './dependents';
import { isOpenProblem } from './diagnosticStore';
import type { CheckReason, CoverageGap } from './fileStatus';
import { CONFIGURATION_PROVIDER_ID, type DiagnosticProvider, NoServerError, PRIMARY_PROVIDER_ID } from './provider';

const MAX_FILES_BEFORE_CHECKER = 20;
const EXCLUDED_FILE_REMEDY = 'Check it another way, such as by running it.';

/** A pending file whose providers have not all answered. */
interface FileProgress {
  readonly reason: CheckReason;
  remainingCount: number;
  readonly providerNames: string[];
  editorService?: string;
  /** Whether an extension of the editor makes this a checked file, although it has no route. */
  isEditorSource?: boolean;
  gap?: CoverageGap;
}

/** Takes pending files to `checked` or `unverified`, at one snapshot. */
export class FileChecker {
  /** Whether a change that the run checks was made before the session began. */
  readonly isSinceHead: boolean;
  #hasEditorSource = false;
  private readonly sequence: number;
  private readonly untestedChanges: readonly Change[];
  private readonly baselines: BaselineSet;
  private readonly coverage: CoverageAnalyzer;
  readonly checkerStage: CheckerStage;

  constructor(
    private readonly context: DiagnosticContext,
    private readonly request: CheckRequest,
    private readonly snapshot: Snapshot,
    private readonly finder: DependentFinder,
    private readonly signal: AbortSignal,
    private readonly pacing: Pacing,
  ) {
    this.sequence = context.changes.sequence;
    this.untestedChanges = [...context.changes.listUnexpanded(), ...context.changes.listPartlyExpanded()].filter(
      ({ origin }) => !request.origins.includes(origin),
    );
    this.baselines = new BaselineSet(context.changes, request.scope === 'workspace');
    this.isSinceHead = context.changes
      .listUnexpanded()
      .some(
        ({ origin, path }) =>
          request.origins.includes(origin) && context.changes.getBaselines(origin).get(path)?.isFromGit,
      );
    this.coverage = new CoverageAnalyzer(context, snapshot, finder);
    this.checkerStage = new CheckerStage(context, snapshot, (provider) => {
      const shared = this.createClassificationContext(provider);
      // Unlike a server, a checker can be shown the earlier state of its configuration.
      const lacksBaseline = (file: string): boolean =>
        shared.layers.length === 0 ||
        (context.changes.getSessionBaselines().get(file)?.content === undefined && context.changes.hasChanged(file));
      return {
        ...shared,
        getOriginWithoutBaseline: (file) =>
          lacksBaseline(file)
            ? this.getOriginWithoutBaseline(file, provider, context.statuses.get(file)?.reason)
            : undefined,
      };
    });
  }

  get hasEditorSource(): boolean {
    return this.#hasEditorSource;
  }

  async checkFiles(files: readonly string[]): Promise<void> {
    const { providers, statuses, store } = this.context;
    const groups = new Map<string, { provider: DiagnosticProvider; files: string[] }>();
    const progress = new Map<string, FileProgress>();
    const yieldIfDue = createYielder();
    for (const [from, to] of this.baselines.findMoves(files, this.snapshot))
      if (!store.hasRecord(to)) store.moveRecords(from, to);
    for (const file of files) {
      await yieldIfDue();
      this.signal.throwIfAborted();
      const reason = statuses.get(file)?.reason;
      if (!reason) continue;
      if (!this.snapshot.getContent(file).exists) {
        store.deleteRecords(file);
        statuses.delete(file);
        continue;
      }
      const limitation = this.context.limitations?.findGapBeforeCheck(file, reason);
      const fileProviders =
        limitation || this.isLeftToChecker(file, reason, files.length) ? [] : providers.listProviders(file);
      const gap = limitation ?? providers.findGap(file);
      const routed = providers.listProviders(file);
      store.deleteUnroutedRecords(file, (id) => routed.some(({ providerId }) => providerId === id));
      const entry = { reason, remainingCount: fileProviders.length, providerNames: [], gap };
      progress.set(file, entry);
      if (fileProviders.length === 0) this.completeFile(file, entry);
      for (const provider of fileProviders) {
        const key = `${provider.key}\0${provider.providerId}`;
        if (!groups.get(key)?.files.push(file)) groups.set(key, { provider, files: [file] });
      }
    }
    await Promise.all([...groups.values()].map((group) => this.checkWithProvider(group, progress)));
  }

  private checkWithProvider(
    { provider, files }: { provider: DiagnosticProvider; files: readonly string[] },
    progress: ReadonlyMap<string, FileProgress>,
  ): Promise<void> {
    const { signal, pacing } = this;
    return new DiagnosticClassifier(provider, {
      ...{ ...this.createClassificationContext(provider), signal, pacing },
      getOriginWithoutBaseline: (file) => this.getOriginWithoutBaseline(file, provider, progress.get(file)?.reason),
      onCompleted: async (file, result) => {
        const entry = progress.get(file);
        if (!entry) return;
        entry.isEditorSource ||= this.isEditorSource(file, result);
        const gap = await this.findGap(file, entry, provider, result);
        signal.throwIfAborted();
        entry.gap ??= gap;
        if (!(result instanceof Error)) {
          entry.editorService ??= result.editorService;
          if (!result.isExcluded) entry.providerNames.push(result.editorService ?? provider.name);
        }
        if (--entry.remainingCount === 0) this.completeFile(file, entry);
      },
    }).classifyFiles(files);
  }

  private createClassificationContext(
    provider: DiagnosticProvider,
  ): Omit<ClassificationContext, 'signal' | 'getOriginWithoutBaseline' | 'onCompleted'> {
    const { providers, store, changes, minSeverity } = this.context;
    const { snapshot, sequence } = this;
    const isServed = (file: string): boolean => providers.getPrimary(file).key === provider.key;
    const hasOpenError = store.listActiveProblems().some(({ severity }) => severity === 'error');
    return {
      ...{ snapshot, store, sequence, minSeverity },
      testedOrigins: this.request.origins,
      renames: changes.getRenames(),
      lastHiddenSequence: this.untestedChanges
        .filter(({ kind, path }) => kind !== 'file' || (provider.launch && !readsFile(provider.launch, path)))
        .reduce<number | undefined>((latest, change) => Math.max(latest ?? 0, change.sequence), undefined),
      layers: this.baselines.listLayers(provider, isServed),
      lastClean:
        hasOpenError || store.hasRepairedError
          ? this.baselines.getLastClean(provider, isServed, this.request.origins)
          : undefined,
      findImports: this.finder.findImports,
    };
  }

  /** In a large scope, the server skips a distant file for which it has no problem to update. */
  private isLeftToChecker(file: string, { distance }: CheckReason, fileCount: number): boolean {
    const { providers, store } = this.context;
    return (
      distance > 0 &&
      fileCount > MAX_FILES_BEFORE_CHECKER &&
      !store.getRecord(file, PRIMARY_PROVIDER_ID)?.problems.length &&
      providers.listCheckers(file).some(({ supersedesServer }) => supersedesServer)
    );
  }

  private getOriginWithoutBaseline(
    file: string,
    { providerId }: DiagnosticProvider,
    reason: CheckReason | undefined,
  ): Origin | undefined {
    const isConfiguration = providerId === CONFIGURATION_PROVIDER_ID;
    const origin =
      reason?.originWithoutBaseline ??
      (isConfiguration ? ORIGINS.find((each) => this.baselines.hasChanged(file, each)) : undefined);
    if (origin === undefined || this.context.store.getRecord(file, providerId)) return origin;
    // Many of these problems may be old, so they are the session's own only in a file that it wrote or named.
    return this.baselines.hasChanged(file, 'own') || this.request.files?.includes(file) ? 'own' : 'unknown';
  }

  /** A data or prose file counts only while it has a problem, such as a syntax error in JSON. */
  private isEditorSource(file: string, result: CollectedDiagnostics | Error): boolean {
    const { providers, store } = this.context;
    if (providers.isChecked(file) || result instanceof NoServerError) return false;
    const isData = ['data', 'prose'].includes(getFileKind(file));
    return !isData || (store.getRecord(file, PRIMARY_PROVIDER_ID)?.problems.some(isOpenProblem) ?? false);
  }

  private async findGap(
    file: string,
    { reason, isEditorSource }: FileProgress,
    provider: DiagnosticProvider,
    result: CollectedDiagnostics | Error,
  ): Promise<CoverageGap | undefined> {
    const { providers, limitations } = this.context;
    // The editor may check the syntax of a data file; if it does not, that is no coverage gap.
    const isData = !isEditorSource && !providers.isCode(file) && !providers.hasServer(file);
    if (provider.providerId === PRIMARY_PROVIDER_ID && isData) return undefined;
    if (result instanceof Error) return describeFailure(provider, result);
    if (result.incompleteReason !== undefined)
      return { cause: result.incompleteReason, remedy: result.isExcluded ? EXCLUDED_FILE_REMEDY : RUN_PROJECT_CHECK };
    if (provider.providerId !== PRIMARY_PROVIDER_ID) return undefined;
    return (
      (await this.coverage.findGap(file, reason, provider, result)) ??
      limitations?.findGapAfterCheck(file, this.finder.findImports)
    );
  }

  private completeFile(
    file: string,
    { reason, providerNames, editorService, isEditorSource, gap }: FileProgress,
  ): void {
    const { statuses, providers } = this.context;
    const checkers = providers.listCheckers(file).map(({ name }) => name);
    // Prose and data files add nothing to a report, unless a server is meant to check them.
    this.#hasEditorSource ||= isEditorSource === true;
    if (!isEditorSource && !providers.isChecked(file)) statuses.delete(file);
    else if (gap) statuses.markCompleted(file, { kind: 'unverified', reason, editorService, ...gap }, checkers);
    else statuses.markCompleted(file, { kind: 'checked', reason, editorService, providers: providerNames }, checkers);
  }
}

function describeFailure({ name, launch }: DiagnosticProvider, error: Error): CoverageGap {
  const unserved = launch?.profile?.unservedFileError;
  if (unserved?.pattern.test(error.message)) return { cause: `${name} ${unserved.cause}`, remedy: unserved.remedy };
  return {
    cause: error.message,
    remedy: error instanceof ServerFailure ? (error.remedy ?? RUN_PROJECT_CHECK) : undefined,
  };
}
