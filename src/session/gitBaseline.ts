import path from 'node:path';
import { raceAbort } from '../base/async';
import { isInside, listAncestors } from '../base/paths';
import { createYielder } from '../base/yielding';
import { hasProjectFileName } from '../config/projectFiles';
import type { DiagnosticState } from '../diagnostics/context';
import { readChangedFilesAtHead } from '../workspace/git';
import type { SessionEnvironment } from './environment';

type BaselineState =
  | { readonly kind: 'unused' }
  /** Its queries saw the files, but it may have changed some before its first call. */
  | { readonly kind: 'queried' }
  /** A hook announced its first write, so every earlier change has another author. */
  | { readonly kind: 'hooked' }
  | {
      readonly kind: 'compared';
      readonly rootsWithoutGit: readonly string[];
      /** Its first call was a check, and git has no baseline for any file. */
      readonly hasNoBaseline: boolean;
    };

export interface MissingBaselines {
  /** The named files that neither the session nor git has an earlier content of. */
  readonly files: ReadonlySet<string>;
  /** `now` if this is the session's first call and no file has a baseline, `atStart` if that was so for its first. */
  readonly allFiles: 'now' | 'atStart' | undefined;
}

/** Takes the state before a session's first call from git's HEAD. */
export class GitBaseline {
  private state: BaselineState = { kind: 'unused' };

  constructor(
    private readonly session: SessionEnvironment,
    private readonly diagnostics: DiagnosticState,
  ) {}

  /** Whether the session has done anything but query. */
  get isActive(): boolean {
    return this.state.kind === 'hooked' || this.state.kind === 'compared';
  }

  recordQuery(): void {
    if (this.state.kind === 'unused') this.state = { kind: 'queried' };
  }

  recordHook(): void {
    if (!this.isActive) this.state = { kind: 'hooked' };
  }

  /** Call it before the session writes. */
  async prepareWrite(signal: AbortSignal): Promise<void> {
    this.recordQuery();
    await this.prepareCheck([], false, signal);
  }

  /**
   * Adds the changes since HEAD where the session needs them. With `includesDependents`, a named file without a
   * baseline counts as entirely changed.
   */
  async prepareCheck(
    namedFiles: readonly string[],
    includesDependents: boolean,
    signal: AbortSignal,
  ): Promise<MissingBaselines> {
    const { changes } = this.diagnostics;
    const { roots } = this.session.getWorkspace();
    const { files, repositories } = this.session.shared.store.tree;
    const isFirstCall = this.state.kind === 'unused';
    const unseenFiles = namedFiles.filter((file) => this.isUnseen(file));
    if (!this.isActive || (this.state.kind === 'hooked' && unseenFiles.length > 0)) {
      const rootsWithoutGit = await raceAbort(this.addChangesSinceHead(), signal);
      const hasNoBaseline = isFirstCall && roots.every((root) => rootsWithoutGit.includes(root));
      this.state = { kind: 'compared', rootsWithoutGit, hasNoBaseline };
    }
    for (const source of namedFiles.flatMap((file) => this.findAssetDependents(file)))
      changes.addAssetChange(source, true, 'own');
    if (this.state.kind !== 'compared') return { files: new Set(), allFiles: undefined };
    const { rootsWithoutGit, hasNoBaseline } = this.state;
    const isUntracked = (file: string): boolean => {
      const ancestors = [...listAncestors(file, path.parse(file).root)];
      const rootDirectory = ancestors.find((directory) => repositories.has(directory) || roots.includes(directory));
      return files.get(file)?.ignored === true || rootsWithoutGit.includes(rootDirectory ?? '');
    };
    const untrackedFiles = unseenFiles.filter(isUntracked);
    for (const file of includesDependents && isFirstCall ? untrackedFiles : [])
      if (files.has(file)) changes.addFileChange(file, undefined, 'unknown', true);
    return { files: new Set(untrackedFiles), allFiles: hasNoBaseline ? (isFirstCall ? 'now' : 'atStart') : undefined };
  }

  private isUnseen(file: string): boolean {
    return !this.diagnostics.store.hasRecord(file) && !this.diagnostics.changes.hasChanged(file);
  }

  /** Resolves to the directories that have no git baseline. */
  private async addChangesSinceHead(): Promise<string[]> {
    const { changes } = this.diagnostics;
    const { store } = this.session.shared;
    const { roots, router, sources } = this.session.getWorkspace();
    const isMember = sources.createRootFilter();
    const isCompared = (file: string): boolean =>
      (router.isSource(file) || router.isCode(file) || hasProjectFileName(file) || path.extname(file) === '.json') &&
      isMember(file) &&
      this.isUnseen(file);
    const unsavedFiles = this.session.view === 'editor' ? [...store.unsaved.keys()] : [];
    const rootsWithoutGit: string[] = [];
    // Git reports nothing about the files in a submodule or a nested clone.
    const repositories = [...new Set([...roots, ...[...store.tree.repositories].filter(isMember)])];
    const innermostFirst = repositories.toSorted((a, b) => b.length - a.length);
    for (const repository of repositories) {
      const isIncluded = (file: string): boolean =>
        innermostFirst.find((each) => isInside(each, file)) === repository &&
        (isCompared(file) || this.findAssetDependents(file).length > 0);
      const heads = await readChangedFilesAtHead(repository, isIncluded, unsavedFiles);
      if (!heads) rootsWithoutGit.push(repository);
      const snapshot = this.session.createSnapshot();
      const yieldIfDue = createYielder();
      for (const [file, bytes] of heads ?? []) {
        await yieldIfDue();
        for (const source of this.findAssetDependents(file)) changes.addAssetChange(source, true, 'unknown');
        const head = store.createContent(file, bytes);
        // Git may store LF where the checkout has CRLF.
        const [before, after] = [head, snapshot.getContent(file)].map((content) =>
          content.getTextOrNull()?.replaceAll('\r\n', '\n'),
        );
        if (before !== after && isCompared(file)) changes.addChangeSinceHead(head);
      }
      snapshot.release();
    }
    return rootsWithoutGit;
  }

  /** The session's sources that need `file` as an asset, if it is missing. */
  private findAssetDependents(file: string): string[] {
    const { store } = this.session.shared;
    const sources = store.findAssetDependents({ file, exists: store.exists(file) });
    return sources.length === 0 ? sources : sources.filter(this.session.getWorkspace().sources.createRootFilter());
  }
}
