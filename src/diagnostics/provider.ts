import { type DiagnosticResult, ServerFailure } from '../base/languageService';
import type { Severity } from '../base/status';
import type { Launch } from '../config/launch';
import type { SnapshotService } from '../servers/instance';
import type { Snapshot } from '../workspace/snapshot';
import type { CoverageGap } from './fileStatus';

export const PRIMARY_PROVIDER_ID = '';
/** The id of a server where it checks a file that configures it. */
export const CONFIGURATION_PROVIDER_ID = '\0configuration';

/** The id of each command checker starts with this. */
export const CHECKER_PROVIDER_PREFIX = '\0checker\0';

/** One source of diagnostics for a file: a server, or the editor in its place. */
export interface DiagnosticProvider {
  /** Equal for the files that share the provider. */
  readonly key: string;
  readonly name: string;
  /** The key of its records. All primary servers share one, so that one can replace another. */
  readonly providerId: string;
  /** Undefined where the editor answers, or nothing does. */
  readonly launch: Launch | undefined;
  runWithSnapshot<Result>(
    file: string,
    snapshot: Snapshot,
    signal: AbortSignal,
    task: (service: SnapshotService) => Promise<Result>,
  ): Promise<Result>;
}

/** One project's command checker. It answers for all files at once. */
export interface CheckerProvider extends Pick<DiagnosticProvider, 'name' | 'providerId' | 'launch'> {
  /** Whether it reports every problem that the file's server would. */
  readonly supersedesServer: boolean;
  /** Rejects with a `ServerFailure` if the checker cannot check `snapshot`. */
  check(snapshot: Snapshot, signal: AbortSignal): Promise<CheckerFindings>;
  getFileDiagnostics(
    file: string,
    snapshot: Snapshot,
    minSeverity: Severity,
    signal: AbortSignal,
  ): Promise<DiagnosticResult | ServerFailure>;
}

/** A command checker's findings at one snapshot. */
export interface CheckerFindings {
  /** The files that have a problem. */
  readonly files: readonly string[];
  /** Answers for this snapshot, and runs the checker for an earlier one on demand. */
  readonly provider: DiagnosticProvider;
  getDiagnostics(file: string): DiagnosticResult;
}

export interface ProviderLookup {
  getPrimary(file: string): DiagnosticProvider;
  /** The primary provider and the linters, except those whose diagnostics are turned off. */
  listProviders(file: string): DiagnosticProvider[];
  /** The commands that check the file after its providers. */
  listCheckers(file: string): readonly CheckerProvider[];
  /** A reason for which the file cannot be checked, whatever its providers answer. */
  findGap(file: string): CoverageGap | undefined;
  /** Whether a server is configured or known for the file, installed or not. */
  hasServer(file: string): boolean;
  /** Whether the file is written in a programming language. */
  isCode(file: string): boolean;
  /** Whether a report must account for the file: it is code, or a server is meant to check it. */
  isChecked(file: string): boolean;
  isInRoots(file: string): boolean;
  /** Equal for the file types that one server handles, in any project. */
  getServerName(file: string): string | undefined;
}

export class NoServerError extends ServerFailure {
  constructor(fileType: string) {
    super(
      'absent',
      `no language server is known for ${fileType} files`,
      'Use a text search, or add a server in .lsp.json.',
    );
  }
}
