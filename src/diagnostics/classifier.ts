import type { FileContent, Overlay } from '../base/fileContent';
import { splitLines } from '../base/lineDiff';
import type { Snapshot } from '../workspace/snapshot';
import { type BaselineLayer, BaselineView } from './baseline';
import type { Origin } from './changeTracker';
import { type CollectedDiagnostics, type CollectorOptions, DiagnosticCollector } from './collector';
import type { ImportLookup } from './dependents';
import { type DiagnosticStore, type FileRecord, type TrackedProblem, isOpenProblem } from './diagnosticStore';
import { type Rename, matchProblems } from './matching';
import { type Problem, toProblems } from './problem';
import type { DiagnosticProvider } from './provider';

const FIRST_ROUND_MS = 1000;
const LONGEST_ROUND_MS = 8000;

export interface ClassificationContext extends CollectorOptions {
  readonly snapshot: Snapshot;
  readonly store: DiagnosticStore;
  /** The change sequence number of `snapshot`. */
  readonly sequence: number;
  /** The origins to test for. A problem that may have another origin stays unclassified. */
  readonly testedOrigins: readonly Origin[];
  readonly renames: readonly Rename[];
  /** The states to compare with, latest first. */
  readonly layers: readonly BaselineLayer[];
  /** The last unchecked change that has an untested origin and that no layer can undo, such as a package install. */
  readonly lastHiddenSequence: number | undefined;
  /** The contents before the first open error, while that error is open or was just repaired. */
  readonly lastClean: Overlay | undefined;
  readonly findImports: ImportLookup;
  getOriginWithoutBaseline(file: string): Origin | undefined;
  /** Called once for each file, after its record is stored or its check has failed. */
  onCompleted(file: string, result: CollectedDiagnostics | Error): Promise<void>;
}

/** A file's current problems, some of which have no origin yet. */
interface FileClassification {
  readonly content: FileContent;
  readonly record: FileRecord | undefined;
  readonly problems: readonly Problem[];
  readonly recorded: ReadonlyMap<Problem, TrackedProblem>;
  readonly origins: Map<Problem, TrackedProblem['origin']>;
  /** Set where every change since `record` has this origin, so that no baseline has to be requested. */
  readonly onlyOrigin: Origin | undefined;
  result: CollectedDiagnostics;
  hasBaseline: boolean;
}

type Comparison = (classification: FileClassification, isInBaseline: (problem: Problem) => boolean) => void;

/** Collects one provider's problems, determines the origin of each, and stores them. */
export class DiagnosticClassifier {
  private readonly collector: DiagnosticCollector;
  private readonly completions: Promise<void>[] = [];

  constructor(
    private readonly provider: DiagnosticProvider,
    private readonly context: ClassificationContext,
  ) {
    this.collector = new DiagnosticCollector(provider, context);
  }

  /** Showing a baseline invalidates the server's caches, so that happens once in each round, and rounds grow. */
  async classifyFiles(files: readonly string[]): Promise<void> {
    const { snapshot, pacing } = this.context;
    let remaining = files;
    let roundMs = FIRST_ROUND_MS;
    while (remaining.length > 0 && !pacing?.isStopping()) {
      const incomplete: FileClassification[] = [];
      let roundEnd = Infinity;
      remaining = await this.collector.collect({
        snapshot,
        files: remaining,
        detectsExclusion: true,
        shouldPause: () => performance.now() > roundEnd,
        onResult: (file, result) => {
          if (result instanceof Error) return this.completeFile(file, result);
          const classification = this.classifyByRecord(file, result);
          if (!this.storeIfComplete(classification) && incomplete.push(classification) === 1)
            roundEnd = performance.now() + roundMs;
        },
      });
      await this.classifyByBaselines(incomplete);
      await Promise.all(this.completions.splice(0));
      roundMs = Math.min(2 * roundMs, LONGEST_ROUND_MS);
    }
  }

  private completeFile(file: string, result: CollectedDiagnostics | Error): void {
    const completion = this.context.onCompleted(file, result);
    // The round awaits it later.
    completion.catch(() => undefined);
    this.completions.push(completion);
  }

  private classifyByRecord(file: string, result: CollectedDiagnostics): FileClassification {
    const { snapshot, store, testedOrigins, renames, layers } = this.context;
    const content = snapshot.getContent(file);
    const problems = toProblems(content, result.diagnostics);
    const record = store.getRecord(file, this.provider.providerId);
    const recorded = matchProblems(record?.problems ?? [], problems, [record?.content, content], {
      renames,
      mayChangeMessage: isOpenProblem,
    });
    const remaining = new Set(recorded.values());
    if (record?.problems.some((each) => isOpenProblem(each) && each.severity === 'error' && !remaining.has(each)))
      store.markErrorRepaired();
    const originWithoutBaseline = this.context.getOriginWithoutBaseline(file);
    const origins: FileClassification['origins'] = new Map();
    for (const problem of problems) {
      const origin = recorded.get(problem)?.origin;
      if (origin && (origin !== 'unclassified' || !testedOrigins.includes('unknown'))) origins.set(problem, origin);
      else if (originWithoutBaseline) origins.set(problem, originWithoutBaseline);
    }
    const later = record && layers.filter(({ lastSequence }) => lastSequence > record.completeSequence);
    const hasOneOrigin = later && later.length <= 1 && !this.hasHiddenChangeSince(record);
    const onlyOrigin = hasOneOrigin ? (later[0]?.origin ?? 'unknown') : undefined;
    const hasBaseline = originWithoutBaseline === undefined || record !== undefined;
    const classification = { content, record, problems, recorded, origins, onlyOrigin, result, hasBaseline };
    if (this.listPossiblyMasked(classification).length === 0) assignOnlyOrigin(classification);
    return classification;
  }

  /** The origin of a problem that no tested change caused. */
  private getDefaultOrigin(record: FileRecord | undefined): 'old' | 'unclassified' {
    const { layers, testedOrigins } = this.context;
    const isTested = layers.every(({ origin }) => testedOrigins.includes(origin)) && !this.hasHiddenChangeSince(record);
    return isTested ? 'old' : 'unclassified';
  }

  private hasHiddenChangeSince(record: FileRecord | undefined): boolean {
    return (this.context.lastHiddenSequence ?? -1) > (record?.completeSequence ?? -1);
  }

  /**
   * An error, such as a syntax error, can mask old problems, which reappear when it is repaired. The candidates are
   * the unrecorded problems on unchanged lines.
   */
  private listPossiblyMasked({ content, record, problems, recorded, origins }: FileClassification): Problem[] {
    const { lastClean, layers } = this.context;
    const unrecorded = lastClean ? problems.filter((each) => !origins.has(each) && !recorded.has(each)) : [];
    const earlier = record?.content ?? layers[0]?.overlay?.get(content.file) ?? content;
    if (unrecorded.length === 0 || earlier.contentHash === content.contentHash) return unrecorded;
    const getLines = (source: FileContent): string[] => splitLines(source.getTextOrNull() ?? '');
    const earlierLines = new Set(getLines(earlier));
    const lines = getLines(content);
    return unrecorded.filter(({ line }) => earlierLines.has(lines[line - 1] ?? ''));
  }

  private async classifyByBaselines(classifications: readonly FileClassification[]): Promise<void> {
    const { store, lastClean, layers, testedOrigins } = this.context;
    const masked: FileClassification[] = [];
    let incomplete: FileClassification[] = [];
    for (const classification of classifications) {
      if (store.hasRepairedError && this.listPossiblyMasked(classification).length > 0) masked.push(classification);
      else if (!this.storeIfComplete(assignOnlyOrigin(classification))) incomplete.push(classification);
    }
    incomplete.push(
      ...(await this.compareWithBaseline(masked, lastClean, (classification, isInBaseline) => {
        for (const problem of this.listPossiblyMasked(classification))
          if (isInBaseline(problem)) classification.origins.set(problem, this.getDefaultOrigin(classification.record));
        assignOnlyOrigin(classification);
      })),
    );
    for (const { overlay, origin } of layers) {
      if (!testedOrigins.includes(origin)) break;
      incomplete = await this.compareWithBaseline(incomplete, overlay, ({ problems, origins }, isInBaseline) => {
        for (const problem of problems)
          if (!origins.has(problem) && !isInBaseline(problem)) origins.set(problem, origin);
      });
    }
    for (const classification of incomplete) this.storeRecord(classification);
  }

  /** Applies `comparison` with the problems that `overlay` has. Resolves to the files that are still incomplete. */
  private async compareWithBaseline(
    classifications: readonly FileClassification[],
    overlay: Overlay | undefined,
    comparison: Comparison,
  ): Promise<FileClassification[]> {
    const { snapshot, renames, findImports } = this.context;
    const view = classifications.length > 0 && overlay && (await BaselineView.create(overlay, snapshot, findImports));
    const incomplete: FileClassification[] = [];
    const compare = (each: FileClassification, before?: FileContent, earlier: readonly Problem[] = []): void => {
      const matches = matchProblems(earlier, each.problems, [before, each.content], { renames });
      comparison(each, (problem) => matches.has(problem));
      if (!this.storeIfComplete(each)) incomplete.push(each);
    };
    const requested = new Map<string, FileClassification[]>();
    for (const each of classifications) {
      const before = view ? view.findEarlierContent(each.content) : undefined;
      if (!view && !each.record) each.hasBaseline = false;
      if (before) requested.set(before.file, [...(requested.get(before.file) ?? []), each]);
      else compare(each);
    }
    if (!view) return incomplete;
    const results = new Map<string, CollectedDiagnostics | Error>();
    await this.collector.collect({
      snapshot: view.snapshot,
      files: [...requested.keys()],
      detectsExclusion: false,
      onResult: (file, result) => results.set(file, result),
    });
    for (const [file, result] of results) {
      const before = view.snapshot.getContent(file);
      const earlier = result instanceof Error ? [] : await view.filterReliable(toProblems(before, result.diagnostics));
      // A baseline in which a deleted import does not resolve lacks only problems that the current state lacks too.
      const reason = result instanceof Error ? undefined : result.incompleteReason;
      const incompleteReason = reason === undefined || (await view.importsDeletedFile(file)) ? undefined : reason;
      for (const each of requested.get(file) ?? []) {
        if (result === this.collector.fatalFailure) {
          this.completeFile(each.content.file, result);
          continue;
        }
        if (result instanceof Error) each.hasBaseline = false;
        else each.result = { ...each.result, incompleteReason: each.result.incompleteReason ?? incompleteReason };
        compare(each, before, earlier);
      }
    }
    return incomplete;
  }

  private storeIfComplete(classification: FileClassification): boolean {
    const isComplete = classification.origins.size === classification.problems.length;
    if (isComplete) this.storeRecord(classification);
    return isComplete;
  }

  private storeRecord(classification: FileClassification): void {
    const { content, record, recorded, origins, result, hasBaseline } = classification;
    const { store, sequence, signal } = this.context;
    signal.throwIfAborted();
    const defaultOrigin = this.getDefaultOrigin(record);
    const problems = classification.problems.map((problem): TrackedProblem => {
      const earlier = recorded.get(problem);
      const origin = origins.get(problem) ?? defaultOrigin;
      return earlier?.origin === origin
        ? { ...earlier, ...problem, sequence }
        : { ...problem, id: store.createProblemId(), origin, hasBaseline, sequence };
    });
    // A problem that an incomplete answer omits must later be traced to the changes since the last complete one.
    const completeSequence = result.incompleteReason === undefined ? sequence : (record?.completeSequence ?? -1);
    store.setRecord(content.file, this.provider.providerId, { content, problems, completeSequence });
    this.completeFile(content.file, result);
  }
}

function assignOnlyOrigin(classification: FileClassification): FileClassification {
  const { problems, recorded, origins, onlyOrigin } = classification;
  for (const problem of problems)
    if (onlyOrigin && !origins.has(problem) && !recorded.has(problem)) origins.set(problem, onlyOrigin);
  return classification;
}
