import path from 'node:path';
import { readDirectoryNames } from '../base/fileSystem';
import { isInside, listAncestors } from '../base/paths';
import type { ToolResult } from '../base/result';
import { hasProjectFileName } from '../config/projectFiles';
import type { Change } from '../diagnostics/changeTracker';
import { type CheckRequest, type DiagnosticContext, isInRequestScope } from '../diagnostics/context';
import { DeliveryLog } from '../diagnostics/deliveryLog';
import type { FileStatus } from '../diagnostics/fileStatus';
import { type ReportInput, formatReport } from '../diagnostics/report';
import type { RunProgress } from '../diagnostics/scheduler';
import type { Occasion } from '../diagnostics/statusLines';
import type { SessionEnvironment } from './environment';

/** Turns a session's diagnostic state into reports, and records what the agent has received. */
export class Reporter {
  private readonly log = new DeliveryLog();

  constructor(private readonly session: SessionEnvironment) {}

  deliverReport(
    occasion: Occasion,
    context: DiagnosticContext,
    request: CheckRequest,
    progress: Omit<RunProgress, 'concernsCode'>,
    options: { readonly path?: string; readonly offset?: number } = {},
  ): ToolResult {
    const { id, agent, shared } = this.session;
    const report = formatReport(this.createInput(occasion, context, request, progress, options));
    const { lines, data, delivery } = report;
    if (occasion !== 'dryRun') this.log.recordDelivery(delivery);
    if (lines.length > 0 || occasion === 'hook')
      shared.feed.addReport(
        id,
        occasion === 'dryRun' ? `${agent} (dry run)` : agent,
        report,
        context.store.getOpenIds(),
      );
    return {
      text: lines.map(({ text }) => text).join('\n'),
      verdict: data,
      locations: lines.flatMap(({ problem, position }) => (problem && position ? [position] : [])),
    };
  }

  private createInput(
    occasion: Occasion,
    { changes, statuses, store, providers }: DiagnosticContext,
    request: CheckRequest,
    { sequence, isPlanned, isSinceHead }: Omit<RunProgress, 'concernsCode'>,
    options: { readonly path?: string; readonly offset?: number },
  ): ReportInput {
    const { guard } = this.session.getWorkspace();
    // Changes by another session or the user do not block the verdict.
    const isInScope = ([file, { kind, reason }]: [string, FileStatus]): boolean =>
      isInRequestScope(request, file, reason)
        ? kind === 'checked' || reason.origin !== 'foreign'
        : occasion === 'edit' && kind === 'unverified' && reason.origin === 'unknown';
    const inScope = [...statuses.getAll()].filter(isInScope);
    const unexpanded = changes
      .listUnexpanded()
      .filter((change) => change.sequence <= sequence && (change.kind !== 'file' || providers.isChecked(change.path)));
    const isRequested = ({ origin, path: file }: Change): boolean =>
      origin === 'own' || (request.origins.includes('unknown') && (request.files?.includes(file) ?? true));
    const unknownFiles = statuses.listFiles(({ kind, reason }) => kind === 'pending' && reason.origin === 'unknown');
    return {
      occasion,
      sequence,
      isPlanned,
      statuses: new Map(inScope),
      allStatuses: statuses.getAll(),
      problems: store.listActiveProblems().filter(({ file }) => request.pathFilter?.(file) ?? true),
      openIds: store.getOpenIds(),
      hasUnknownDependents: [...unexpanded.filter(isRequested), ...changes.listPartlyExpanded()].some(
        ({ origin }) => origin !== 'foreign',
      ),
      uncheckedChangeCount:
        unexpanded.filter((change) => change.origin === 'unknown' && !isRequested(change)).length +
        (request.origins.includes('unknown') ? 0 : unknownFiles.length),
      narrowing: { path: options.path, excludesDependents: request.scope === 'file' },
      isSinceHead,
      namedFiles: new Set(request.files),
      namedOldProblemCount: occasion === 'check' ? store.countOldProblems(request.files ?? []) : 0,
      oldProblemCount: store.countOldProblems(inScope.map(([file]) => file)),
      offset: options.offset ?? 0,
      history: this.log.getHistory(),
      getDisplayPath: (file) => guard.getDisplayPath(file),
      getPackagePath: this.createPackageLookup(),
      getProviderName: (file) => providers.getPrimary(file).name,
    };
  }

  /** A package is the nearest directory with a project file, or else a top-level directory. */
  private createPackageLookup(): (file: string) => string {
    const { guard, roots } = this.session.getWorkspace();
    const packagesByDirectory = new Map<string, string>();
    const findPackage = (directory: string): string => {
      const root = roots.find((each) => isInside(each, directory)) ?? directory;
      const candidates = [...listAncestors(directory, root)].slice(0, -1);
      const found = candidates.find((each) => readDirectoryNames(each).some(hasProjectFileName)) ?? candidates.at(-1);
      return found === undefined ? 'the root directory' : guard.getDisplayPath(found);
    };
    return (file) => {
      const directory = path.dirname(file);
      const found = packagesByDirectory.get(directory) ?? findPackage(directory);
      packagesByDirectory.set(directory, found);
      return found;
    };
  }
}
