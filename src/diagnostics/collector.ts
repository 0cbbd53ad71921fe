import { Refusal } from '../base/errors';
import { type DiagnosticResult, ServerFailure } from '../base/languageService';
import type { Severity } from '../base/status';
import type { Snapshot } from '../workspace/snapshot';
import { findExcludedFiles } from './probe';
import { isAtLeast } from './problem';
import type { DiagnosticProvider } from './provider';

const BATCH_SIZE = 32;
const MAX_CONCURRENT_REQUESTS = 4;

export interface CollectedDiagnostics extends DiagnosticResult {
  /** Whether `incompleteReason` is that the provider's configuration excludes the file. */
  readonly isExcluded?: boolean;
  /** The editor's language service, if it answered in place of a server. */
  readonly editorService?: string;
}

export interface CollectorOptions {
  readonly minSeverity: Severity;
  /** Cancels the requests in progress. */
  readonly signal: AbortSignal;
  readonly pacing?: Pacing;
}

/** Controls when the collector may send its next request. */
export interface Pacing {
  isBackground(): boolean;
  /** In the background, resolves once no call is in progress. */
  waitForTurn(): Promise<void>;
  /** Whether to send no further request. */
  isStopping(): boolean;
}

export interface CollectionRequest {
  readonly snapshot: Snapshot;
  readonly files: readonly string[];
  /** Whether an empty answer is verified with a syntax-error probe. */
  readonly detectsExclusion: boolean;
  readonly shouldPause?: () => boolean;
  readonly onResult: (file: string, result: CollectedDiagnostics | Error) => void;
}

/** The one way in which diagnostics are requested from a provider. */
export class DiagnosticCollector {
  /** After a crash or a timeout every other file fails immediately, since more requests would exhaust the restarts. */
  fatalFailure: ServerFailure | undefined;

  constructor(
    private readonly provider: DiagnosticProvider,
    private readonly options: CollectorOptions,
  ) {}

  /** Resolves to the files that were not requested because of a pause or a stop. */
  async collect(request: CollectionRequest): Promise<string[]> {
    const { provider } = this;
    const { signal, pacing } = this.options;
    const { snapshot, files, detectsExclusion, shouldPause, onResult } = request;
    const shouldStop = (): boolean => (shouldPause?.() ?? false) || (pacing?.isStopping() ?? false);
    let nextIndex = 0;
    while (nextIndex < files.length) {
      await pacing?.waitForTurn();
      if (shouldStop()) break;
      // A call that arrives during background work then waits for one file at most.
      const isBackground = pacing?.isBackground() ?? false;
      const batch = files.slice(nextIndex, nextIndex + (isBackground ? 1 : BATCH_SIZE));
      const endIndex = nextIndex + batch.length;
      const excluded = await this.tryRequest(() =>
        findExcludedFiles(provider, detectsExclusion ? batch : [], snapshot, signal),
      );
      if (batch.length > 1 && provider.launch) {
        await this.tryRequest(() =>
          provider.runWithSnapshot(batch[0] ?? '', snapshot, signal, async (service) =>
            service.prepare?.(batch, files.length - nextIndex),
          ),
        );
      }
      const requestRemaining = async (): Promise<void> => {
        while (nextIndex < endIndex && !shouldStop() && (isBackground || !pacing?.isBackground())) {
          const file = files[nextIndex++] ?? '';
          onResult(file, applyExclusion(file, await this.tryRequest(() => this.requestFile(snapshot, file)), excluded));
        }
      };
      await Promise.all(Array.from({ length: MAX_CONCURRENT_REQUESTS }, requestRemaining));
    }
    return files.slice(nextIndex);
  }

  private async tryRequest<Result>(task: () => Promise<Result>): Promise<Result | Error> {
    try {
      return this.fatalFailure ?? (await task());
    } catch (error) {
      this.options.signal.throwIfAborted();
      if (error instanceof ServerFailure && ['crashed', 'down', 'timedOut'].includes(error.kind))
        this.fatalFailure ??= error;
      if (error instanceof ServerFailure || error instanceof Refusal) return error;
      throw error;
    }
  }

  private requestFile(snapshot: Snapshot, file: string): Promise<CollectedDiagnostics> {
    const { signal, minSeverity } = this.options;
    return this.provider.runWithSnapshot(file, snapshot, signal, async (service) => {
      const result = await service.getDiagnostics(file);
      return {
        ...result,
        diagnostics: result.diagnostics.filter((diagnostic) => isAtLeast(diagnostic, minSeverity)),
        editorService: service.kind === 'editor' ? service.name : undefined,
      };
    });
  }
}

function applyExclusion(
  file: string,
  result: CollectedDiagnostics | Error,
  excluded: ReadonlyMap<string, string> | Error,
): CollectedDiagnostics | Error {
  if (result instanceof Error || result.diagnostics.length > 0) return result;
  if (excluded instanceof Error) return excluded;
  return excluded.has(file) ? { ...result, incompleteReason: excluded.get(file), isExcluded: true } : result;
}
