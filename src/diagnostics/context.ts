import type { ActivityMonitor } from '../base/activity';
import type { Severity } from '../base/status';
import type { ChangeTracker, Origin } from './changeTracker';
import type { DependencyGraph } from './dependencyGraph/dependencyGraph';
import type { ImportLookup } from './dependents';
import type { DiagnosticStore } from './diagnosticStore';
import type { CheckReason, CoverageGap, FileStatusStore } from './fileStatus';
import type { ProviderLookup } from './provider';

/** A session's diagnostic state. Each part is changed only through its own methods. */
export interface DiagnosticState {
  readonly changes: ChangeTracker;
  readonly statuses: FileStatusStore;
  readonly store: DiagnosticStore;
}

export interface DiagnosticContext extends DiagnosticState {
  readonly providers: ProviderLookup;
  readonly graph: DependencyGraph;
  readonly activity: ActivityMonitor;
  readonly minSeverity: Severity;
  /** What a dry run cannot show a server. */
  readonly limitations?: {
    findGapBeforeCheck(file: string, reason: CheckReason): CoverageGap | undefined;
    findGapAfterCheck(file: string, findImports: ImportLookup): Promise<CoverageGap | undefined>;
  };
}

export interface CheckRequest {
  /**
   * What the caller waits for. `nearest` is stage 1, and stage 2 if that is small. `proof` is both stages, and retries
   * the unverified files. `baseline` is only `files`, and nothing continues in the background.
   */
  readonly goal: 'nearest' | 'proof' | 'baseline';
  /** The origins of the changes to check. */
  readonly origins: readonly Origin[];
  readonly scope: 'file' | 'dependents' | 'workspace';
  /** Files to check first. Where given, changes by others are checked only in these files. */
  readonly files?: readonly string[];
  /** Restricts the files that the caller waits for. */
  readonly pathFilter?: (file: string) => boolean;
  /** The files, or all files, for which no earlier state exists. */
  readonly withoutBaseline?: ReadonlySet<string> | 'all';
}

/** Whether a file with this reason belongs to the scope of `request`. */
export function isInRequestScope(request: CheckRequest, file: string, { origin, distance }: CheckReason): boolean {
  return (
    request.origins.includes(origin) &&
    (request.scope !== 'file' || distance === 0) &&
    (request.pathFilter?.(file) ?? true)
  );
}
