import path from 'node:path';
import { runWithTimeout } from '../../base/async';
import { type DiagnosticResult, ServerFailure } from '../../base/languageService';
import { isInside } from '../../base/paths';
import type { Severity } from '../../base/status';
import type { CheckerLaunch, ServerChoice } from '../../config/launch';
import { type CheckerProblem, createRange } from '../../languages/checkerProfile';
import type { Snapshot } from '../../workspace/snapshot';
import { isAtLeast } from '../problem';
import { CHECKER_PROVIDER_PREFIX, type CheckerFindings, type CheckerProvider } from '../provider';
import type { CheckerResult } from './checkerProcess';
import type { CheckerPool } from './checkerRunner';

const QUERY_TIMEOUT_MS = 30_000;

/** One project's command checker, as one session uses it. */
export class CommandChecker implements CheckerProvider {
  readonly name: string;
  /** The key of its records. It is equal for the files of one project. */
  readonly providerId: string;
  readonly launch: CheckerLaunch | undefined;

  constructor(
    private readonly choice: ServerChoice<CheckerLaunch>,
    private readonly pool: CheckerPool,
    private readonly sessionId: string,
    private readonly onUnavailable: () => ServerFailure,
  ) {
    const { name, root } = choice.kind === 'found' ? choice.launch : choice.server;
    this.name = name;
    this.providerId = `${CHECKER_PROVIDER_PREFIX}${name}\0${root}`;
    this.launch = choice.kind === 'found' ? choice.launch : undefined;
  }

  get supersedesServer(): boolean {
    return this.launch?.checker.profile?.supersedesServer ?? false;
  }

  /** The problems of one file, for a caller that waits no longer than `QUERY_TIMEOUT_MS`. */
  async getFileDiagnostics(
    file: string,
    snapshot: Snapshot,
    minSeverity: Severity,
    signal: AbortSignal,
  ): Promise<DiagnosticResult | ServerFailure> {
    const createTimeoutError = (): Error => new ServerFailure('timedOut', `${this.name} has not finished; ask again`);
    try {
      const findings = await runWithTimeout(QUERY_TIMEOUT_MS, createTimeoutError, [signal], (deadline) =>
        this.check(snapshot, deadline),
      );
      const result = findings.getDiagnostics(file);
      return { ...result, diagnostics: result.diagnostics.filter((each) => isAtLeast(each, minSeverity)) };
    } catch (error) {
      if (error instanceof ServerFailure) return error;
      throw error;
    }
  }

  async check(snapshot: Snapshot, signal: AbortSignal): Promise<CheckerFindings> {
    if (this.choice.kind === 'absent') throw this.onUnavailable();
    const { launch } = this.choice;
    const { name, providerId, sessionId } = this;
    const runner = this.pool.getRunner(launch);
    const isOnDisk = runner.getOverlay(launch, snapshot).size === 0;
    // An arbitrary command may name the project's files by absolute paths, and so ignore their copies.
    if (!isOnDisk && !launch.checker.profile)
      throw new ServerFailure('noEvidence', `${name} reads only the disk, which lacks unsaved text and a dry run`);
    const current = await runner.getResult(launch, snapshot, sessionId, signal);
    if (!isOnDisk && current.failure !== undefined)
      throw new ServerFailure('noEvidence', `in a copy of the project with the unsaved text, ${current.failure}`);

    const failureFile = findFailureFile(launch, snapshot);
    const getDiagnostics = (result: CheckerResult, file: string): DiagnosticResult => {
      const { problemsByFile, failure } = result;
      const failures = failure !== undefined && file === failureFile ? [createFailureProblem(failure, name)] : [];
      return {
        diagnostics: [...(problemsByFile.get(file) ?? []), ...failures],
        incompleteReason: failure ?? result.findIncompleteReason(file),
      };
    };
    const earlierResults = new WeakMap<Snapshot, Promise<CheckerResult>>();
    const getEarlierDiagnostics = async (earlier: Snapshot, file: string): Promise<DiagnosticResult> => {
      const pending = earlierResults.get(earlier) ?? runner.getResult(launch, earlier, sessionId, signal);
      earlierResults.set(earlier, pending);
      const result = await pending.catch((error: unknown) => {
        throw error instanceof ServerFailure ? new ServerFailure('noEvidence', error.message) : error;
      });
      // The copy may be what fails, so such a run proves only the problems that it did report.
      if (result.failure !== undefined && result.failure !== current.failure && !result.problemsByFile.has(file))
        throw new ServerFailure('noEvidence', result.failure);
      return { diagnostics: getDiagnostics(result, file).diagnostics };
    };
    return {
      files: [...current.problemsByFile.keys(), ...(current.failure === undefined ? [] : [failureFile])],
      getDiagnostics: (file) => getDiagnostics(current, file),
      provider: {
        ...{ name, providerId, launch, key: launch.key },
        runWithSnapshot: (_file, view, _signal, work) =>
          work({
            name,
            kind: 'server',
            supports: () => false,
            open: () => Promise.resolve(),
            request: (method) => Promise.reject(new ServerFailure('rejected', `${name} does not support ${method}`)),
            waitUntilReady: () => Promise.resolve(undefined),
            getDiagnostics: async (file) =>
              view === snapshot ? getDiagnostics(current, file) : getEarlierDiagnostics(view, file),
          }),
      },
    };
  }
}

/** A problem needs a file, so a failure without a location is shown in the file that defines or configures the checker. */
function findFailureFile(launch: CheckerLaunch, snapshot: Snapshot): string {
  const { root, checker } = launch;
  const files = snapshot.listFiles();
  return (
    checker.definitionFiles.find((file) => files.includes(file)) ??
    files.find((file) => isInside(root, file) && launch.getLanguageId(file) !== undefined) ??
    path.join(root, '.lsp.json')
  );
}

function createFailureProblem(message: string, source: string): CheckerProblem {
  return { file: undefined, range: createRange(), severity: 1, message, source };
}
