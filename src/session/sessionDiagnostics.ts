import { Refusal, getErrorMessage } from '../base/errors';
import type { TextChange } from '../base/fileView';
import { isInside, resolveLinkPath } from '../base/paths';
import type { Call, CallOptions, ToolResult } from '../base/result';
import { ChangeTracker, ORIGINS } from '../diagnostics/changeTracker';
import type { CheckRequest, DiagnosticContext, DiagnosticState } from '../diagnostics/context';
import { DependentFinder } from '../diagnostics/dependents';
import { DiagnosticStore } from '../diagnostics/diagnosticStore';
import { prepareDryRun } from '../diagnostics/dryRun';
import { FileStatusStore } from '../diagnostics/fileStatus';
import type { Rename } from '../diagnostics/matching';
import { DiagnosticScheduler } from '../diagnostics/scheduler';
import { isGeneratedSource } from '../languages/projects';
import type { FileEventBatch } from '../workspace/store';
import type { SessionEnvironment } from './environment';
import { GitBaseline } from './gitBaseline';
import { Reporter } from './reporter';
import type { SessionWorkspace } from './sessionWorkspace';

const CHECK_TIMEOUT_MS = 30_000;
const EDIT_TIMEOUT_MS = 3000;
const MAX_FILES_FOR_TIMEOUT = 100;

export interface CheckOptions {
  readonly files: readonly string[] | undefined;
  readonly scope: CheckRequest['scope'];
  readonly path?: { readonly glob: string; readonly matches: (file: string) => boolean };
  readonly offset?: number;
}

export interface EditOptions {
  readonly scope: CheckRequest['scope'];
  readonly rename?: Rename;
}

/** A hook's data about a write by the agent's own tool. */
export interface ExternalEdit {
  /** Undefined for a shell command. */
  readonly files: readonly string[] | undefined;
  readonly filesOutsideRoots: readonly string[];
  /** Files whose changes of unknown origin are now known to be the session's own. */
  readonly ownFiles: readonly string[];
  /** The files that changed during the tool call. Undefined if no hook announced the call. */
  readonly observedFiles: ReadonlySet<string> | undefined;
}

/** A session's diagnostic state, and the operations that the tools and hooks perform on it. */
export class SessionDiagnostics {
  private readonly state: DiagnosticState = {
    changes: new ChangeTracker(),
    statuses: new FileStatusStore(),
    store: new DiagnosticStore(),
  };
  /** Whether a command of this session may have made a change that still has an unknown origin. */
  private hasObservedUnknown = false;
  private readonly gitBaseline: GitBaseline;
  private readonly reporter: Reporter;
  private readonly scheduler: DiagnosticScheduler;

  constructor(private readonly session: SessionEnvironment) {
    const { shared } = session;
    this.gitBaseline = new GitBaseline(session, this.state);
    this.reporter = new Reporter(session);
    this.scheduler = new DiagnosticScheduler(
      () => session.createSnapshot(),
      (error) => {
        if (error) shared.host.log(`A check failed in the background: ${getErrorMessage(error)}`);
        shared.notifyStatusChange();
      },
    );
  }

  getCounts(): { openProblems: number; uncheckedFiles: number } {
    const { changes, statuses, store } = this.state;
    const unchecked = new Set([
      ...statuses.listFiles(({ kind, reason }) => kind !== 'checked' && reason.origin === 'own'),
      ...changes.listUnexpanded().flatMap(({ origin, path }) => (origin === 'own' ? path : [])),
    ]);
    return { openProblems: store.getOpenIds().size, uncheckedFiles: unchecked.size };
  }

  recordSetupChange(): void {
    this.state.changes.addSetupChange();
  }

  recordQuery(): void {
    this.gitBaseline.recordQuery();
  }

  recordFileEvents(batch: FileEventBatch, { sources, roots }: SessionWorkspace): void {
    const { changes, statuses } = this.state;
    const { id, view, shared } = this.session;
    const { store, attribution } = shared;
    const isMember = sources.createRootFilter();
    const isProvingOwnChanges =
      [...changes.listUnexpanded(), ...changes.listPartlyExpanded()].some(({ origin }) => origin === 'own') ||
      statuses.listFiles(({ kind, reason }) => kind === 'pending' && reason.origin === 'own').length > 0;
    for (const event of batch[view]) {
      const { file, before, exists, ignored } = event;
      const isNamed = batch.claim?.session === id && batch.claim.files?.has(file) === true;
      const isExternal = store.isExternalFile(file);
      for (const source of store.findAssetDependents(event).filter(isMember))
        changes.addAssetChange(source, !exists, attribution.getOrigin(event, batch.claim, id));
      if (!isNamed && (!(isMember(file) || isExternal) || (ignored && !isGeneratedSource(file)))) continue;
      // A change that is detected through a link has the author of the link's target.
      const writtenFile = (ignored || isExternal ? resolveLinkPath(file) : undefined) ?? file;
      const origin = attribution.getOrigin({ ...event, file: writtenFile }, batch.claim, id);
      if (origin !== 'own' && !isProvingOwnChanges) changes.disownBaseline(file);
      changes.addFileChange(file, before, origin, isNamed || !(ignored || isExternal));
    }
    const packageOrigin = batch.claim?.session === id && !batch.claim.files ? 'own' : 'unknown';
    for (const directory of batch.packages)
      if (roots.some((root) => isInside(root, directory)) || store.tree.packageDirectories.isExternalPackage(directory))
        changes.addPackageChange(directory, packageOrigin);
  }

  /** Both stages, for changes of every origin. */
  async check(options: CheckOptions, call: Call): Promise<ToolResult> {
    const { changes } = this.state;
    const deadline = performance.now() + CHECK_TIMEOUT_MS;
    const { files, path, offset } = options;
    const missing = await this.gitBaseline.prepareCheck(files ?? [], options.scope !== 'file', call.signal);
    for (const file of files ?? []) this.requireCheckable(file);
    for (const file of files ?? []) changes.claimFile(file);
    // With no git and no earlier call, nothing records what changed.
    const scope = missing.allFiles === 'now' && !files ? 'workspace' : options.scope;
    const hasNoBaseline = missing.allFiles === 'now' || (missing.allFiles === 'atStart' && scope === 'workspace');
    const withoutBaseline = hasNoBaseline ? 'all' : missing.files;
    const request: CheckRequest = {
      goal: 'proof',
      origins: ORIGINS,
      scope,
      files,
      pathFilter: path?.matches,
      withoutBaseline,
    };
    const context = this.createContext(call);
    const progress = await this.scheduler.runCheck(request, context, deadline - performance.now(), call.signal);
    return this.reporter.deliverReport('check', context, request, progress, { path: path?.glob, offset });
  }

  /** Call it before `changes` are written. It checks now the files that cannot be compared with an overlay later. */
  async prepareEdit(changes: readonly TextChange[], call: Call): Promise<void> {
    await this.gitBaseline.prepareWrite(call.signal);
    await this.recordBaselines(changes, call);
  }

  /** Call it when a hook announces a write. */
  async prepareExternalEdit(files: readonly string[], call: Call): Promise<void> {
    this.gitBaseline.recordHook();
    const routing = this.session.createRouting();
    const editorFiles = files.filter((file) => routing.isCode(file) && !routing.getPrimary(file).launch);
    await this.recordBaselines(
      editorFiles.map((file) => ({ file, after: undefined })),
      call,
    );
  }

  /** Stage 1 for the session's own changes. Stage 2 continues in the background. */
  checkEdit(files: readonly string[], { scope, rename }: EditOptions, call: Call): Promise<ToolResult> {
    if (rename) this.state.changes.addRename(rename);
    return this.runStageOne('edit', { goal: 'nearest', origins: ['own'], scope, files }, call);
  }

  async checkExternalEdit(edit: ExternalEdit, call: Call): Promise<ToolResult> {
    const { changes } = this.state;
    const { files, observedFiles } = edit;
    const missing = observedFiles ? undefined : await this.gitBaseline.prepareCheck(files ?? [], true, call.signal);
    for (const file of edit.ownFiles) changes.claimFile(file);
    const routing = this.session.createRouting();
    for (const file of edit.filesOutsideRoots)
      if (routing.isCode(file)) changes.addFileChange(file, undefined, 'own', true);
    if (!this.session.shared.host.getSettings().checkOnEdit) return { text: '' };
    const unexpanded = changes.listUnexpanded();
    // What a command may have changed is reported, with an unknown origin.
    const includesUnknown = unexpanded.some(
      ({ kind, origin, path }) =>
        !files && origin === 'unknown' && (kind === 'package' || (observedFiles?.has(path) ?? true)),
    );
    this.hasObservedUnknown ||= includesUnknown;
    if (!includesUnknown && !files?.length && !unexpanded.some(({ origin }) => origin === 'own'))
      return this.takeLateReport() ?? { text: '' };
    const origins = includesUnknown ? (['own', 'unknown'] as const) : (['own'] as const);
    const withoutBaseline = missing?.files;
    return this.runStageOne('hook', { goal: 'nearest', origins, scope: 'dependents', files, withoutBaseline }, call);
  }

  /** Both stages for the session's own changes. The text is empty unless the agent should continue. */
  async checkBeforeStop(call: Call): Promise<ToolResult> {
    if (!this.gitBaseline.isActive) return { text: '' };
    const origins = this.hasObservedUnknown ? (['own', 'unknown'] as const) : (['own'] as const);
    const request: CheckRequest = { goal: 'proof', origins, scope: 'dependents' };
    const context = this.createContext(call);
    const progress = await this.scheduler.runCheck(request, context, CHECK_TIMEOUT_MS, call.signal);
    this.hasObservedUnknown = false;
    return this.reporter.deliverReport('stop', context, request, progress);
  }

  /** The report that `changes` would get. It is computed on a copy of the state. */
  async checkDryRun(changes: readonly TextChange[], { scope, rename }: EditOptions, call: Call): Promise<ToolResult> {
    const current = this.session.createSnapshot();
    const { context, snapshot } = prepareDryRun(changes, this.createContext(call), current, this.session.shared.store);
    const scheduler = new DiagnosticScheduler(
      () => snapshot,
      () => undefined,
    );
    try {
      if (rename) context.changes.addRename(rename);
      const request: CheckRequest = { goal: 'proof', origins: ['own'], scope, files: changes.map(({ file }) => file) };
      const progress = await scheduler.runCheck(request, context, CHECK_TIMEOUT_MS, call.signal);
      return this.reporter.deliverReport('dryRun', context, request, progress);
    } finally {
      scheduler.dispose();
      current.release();
    }
  }

  /** What the background proof has found since the last report, unless the files have changed since. */
  takeLateReport(): ToolResult | undefined {
    const { sequence } = this.state.changes;
    if (this.scheduler.getBackgroundSequence() !== sequence) return undefined;
    const request: CheckRequest = { goal: 'nearest', origins: ['own'], scope: 'dependents' };
    const result = this.reporter.deliverReport('late', this.createContext({}), request, {
      sequence,
      isPlanned: true,
      isSinceHead: false,
    });
    return result.text === '' ? undefined : result;
  }

  dispose(): void {
    this.scheduler.dispose();
  }

  private requireCheckable(file: string): void {
    const { store } = this.session.shared;
    const content = (this.session.view === 'editor' ? store.unsaved.get(file) : undefined) ?? store.retainContent(file);
    if (content.getText() !== null || this.state.changes.hasChanged(file)) return;
    const name = this.session.getWorkspace().guard.getDisplayPath(file);
    throw new Refusal(`${name} does not exist, and was not deleted in this session. Check the path.`);
  }

  private async runStageOne(occasion: 'edit' | 'hook', request: CheckRequest, call: Call): Promise<ToolResult> {
    const context = this.createContext(call);
    const progress = await this.scheduler.runCheck(request, context, this.getEditTimeout(request.files), call.signal);
    if (!progress.concernsCode) return this.takeLateReport() ?? { text: '' };
    return this.reporter.deliverReport(occasion, context, request, progress);
  }

  private async recordBaselines(
    changes: readonly { file: string; after: string | null | undefined }[],
    call: Call,
  ): Promise<void> {
    const context = this.createContext(call);
    const supportsOverlay = (file: string): boolean => {
      const { launch } = context.providers.getPrimary(file);
      return launch !== undefined && !launch.profile?.importsSavedTextOnly;
    };
    if (changes.every(({ file, after }) => after !== null && supportsOverlay(file))) return;
    const snapshot = this.session.createSnapshot();
    const finder = new DependentFinder(context, snapshot, call.signal);
    const affected = await finder.findFilesNeedingBaseline(changes).finally(snapshot.release);
    const files = affected.filter((file) => !this.state.store.hasRecord(file));
    const request: CheckRequest = { goal: 'baseline', origins: ['own'], scope: 'file', files };
    if (files.length > 0) await this.scheduler.runCheck(request, context, this.getEditTimeout(files), call.signal);
  }

  private createContext(options: CallOptions): DiagnosticContext {
    const { graph, activity, host } = this.session.shared;
    const providers = this.session.createRouting(options);
    return { ...this.state, providers, graph, activity, minSeverity: host.getSettings().minSeverity };
  }

  private getEditTimeout(files: readonly string[] | undefined): number {
    const routing = this.session.createRouting();
    const timeouts = (files ?? this.state.changes.listUnexpanded().map(({ path }) => path))
      .slice(0, MAX_FILES_FOR_TIMEOUT)
      .flatMap((file) => routing.listProviders(file).flatMap(({ launch }) => launch?.diagnosticWaitTimeout ?? []));
    return timeouts.length > 0 ? Math.max(...timeouts) : EDIT_TIMEOUT_MS;
  }
}
