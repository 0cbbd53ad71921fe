import path from 'node:path';
import { Refusal } from '../base/errors';
import type { FileContent, Overlay } from '../base/fileContent';
import type { FileView, SourceCode } from '../base/fileView';
import { isInside } from '../base/paths';
import { createSearchTerm } from '../base/words';
import { createYielder } from '../base/yielding';
import { findNotebookFormat, isGeneratedSource } from '../languages/projects';
import type { NotebookFormat } from '../languages/projectSupport';
import type { FileTree, TreeFile } from './fileTree';
import { findScriptExtension } from './sourceCode';
import type { FileStore, View } from './store';

/** A sorted list of the tree's files that `filter` accepts, updated incrementally. */
class FilteredFileList {
  private version = -1;
  private files: readonly string[] = [];

  constructor(
    private readonly tree: FileTree,
    private readonly createFilter: () => (file: string, entry: TreeFile) => boolean,
  ) {}

  listFiles(): readonly string[] {
    const { tree, version } = this;
    if (version === tree.fileSetVersion) return this.files;
    const filter = this.createFilter();
    const changes = version < 0 ? undefined : tree.listFileSetChanges(version);
    const changedFiles = new Set(changes);
    const files = changes ? this.files.filter((file) => !changedFiles.has(file)) : [];
    for (const file of changes ? changedFiles : tree.files.keys()) {
      const entry = tree.files.get(file);
      if (entry && filter(file, entry)) files.push(file);
    }
    this.version = tree.fileSetVersion;
    return (this.files = files.sort());
  }
}

/** A session's files on disk. */
export class SourceList {
  readonly sources: FilteredFileList;
  readonly generatedSources: FilteredFileList;
  readonly allFiles: FilteredFileList;

  constructor(
    private readonly store: FileStore,
    private readonly roots: readonly string[],
    /** Whether the name of a file identifies it as a source. Scripts and notebooks are sources regardless. */
    readonly hasSourceName: (file: string) => boolean,
  ) {
    const createList = (filter: (file: string, entry: TreeFile) => boolean): FilteredFileList =>
      new FilteredFileList(store.tree, () => {
        const isInRoots = this.createRootFilter();
        return (file, entry) => filter(file, entry) && isInRoots(file);
      });
    this.sources = createList((file, { ignored }) => !ignored && this.isSourceOnDisk(file));
    this.generatedSources = createList((file, { ignored }) => ignored && isGeneratedSource(file));
    this.allFiles = createList(() => true);
  }

  /** The filter accepts files in the roots, except those in a nested worktree or another separate root. */
  createRootFilter(): (file: string) => boolean {
    const regions = this.roots.map((root) => ({ root, excluded: this.store.tree.listSeparateRoots(root) }));
    return (file) =>
      regions.some(({ root, excluded }) => isInside(root, file) && !excluded.some((other) => isInside(other, file)));
  }

  isSourceOnDisk(file: string): boolean {
    return this.hasSourceName(file) || this.store.scripts.has(file) || findNotebookFormat(file) !== undefined;
  }
}

/** The files as they were when the snapshot was created, regardless of later changes. */
export class Snapshot implements FileView {
  private sources: readonly string[] | undefined;
  private allFiles: readonly string[] | undefined;

  private constructor(
    private readonly store: FileStore,
    private readonly sourceList: SourceList,
    private readonly pinnedContents: Overlay,
    /** Contents that are neither on disk nor in the editor: those of a dry run or of a baseline. */
    readonly hypotheticalContents: Overlay,
    readonly release: () => void,
  ) {}

  static create(store: FileStore, sourceList: SourceList, view: View): Snapshot {
    const pinnedContents = new Map(view === 'editor' ? store.unsaved : []);
    const release = store.subscribe(({ disk }) => {
      for (const { file, before, ignored } of disk)
        if (before && !ignored && !pinnedContents.has(file)) pinnedContents.set(file, before);
    });
    return new Snapshot(store, sourceList, pinnedContents, new Map(), release);
  }

  /** The returned snapshot is valid until this one is released. */
  withOverlay(overlay: Overlay): Snapshot {
    return new Snapshot(
      this.store,
      this.sourceList,
      this.pinnedContents,
      new Map([...this.hypotheticalContents, ...overlay]),
      () => undefined,
    );
  }

  /** Every file whose content in this snapshot may differ from the current disk. */
  getOverlay(): Overlay {
    return this.hypotheticalContents.size === 0
      ? this.pinnedContents
      : new Map([...this.pinnedContents, ...this.hypotheticalContents]);
  }

  getContent(file: string): FileContent {
    return this.findOverlayContent(file) ?? this.store.getDiskContent(file);
  }

  getText(file: string): string | undefined {
    return this.getContent(file).getText() ?? undefined;
  }

  getCode(file: string): SourceCode {
    const format = this.findNotebookFormat(file);
    if (!format) return { extension: this.getSourceExtension(file), content: this.getContent(file) };
    const { notebooks, tree } = this.store;
    const content = this.findOverlayContent(file);
    return content && !(content.content instanceof Refusal)
      ? notebooks.getCode(content, format)
      : notebooks.readCode(file, tree.files.get(file), format);
  }

  getSourceExtension(file: string): string {
    const extension = path.extname(file).toLowerCase();
    if (extension !== '') return this.findNotebookFormat(file)?.codeExtension ?? extension;
    const content = this.findOverlayContent(file);
    return (content ? findScriptExtension(content) : this.store.scripts.get(file)) ?? '';
  }

  getContentHash(file: string): number {
    return this.getCodeContent(file).contentHash;
  }

  isIgnored(file: string): boolean {
    return this.store.tree.files.get(file)?.ignored ?? false;
  }

  listSources(): readonly string[] {
    const { sourceList } = this;
    return (this.sources ??= this.applyOverlay(
      sourceList.sources.listFiles(),
      (file) => sourceList.isSourceOnDisk(file),
      (content) =>
        sourceList.hasSourceName(content.file) ||
        Boolean(findNotebookFormat(content.file) ?? findScriptExtension(content)),
    ));
  }

  listFiles(): readonly string[] {
    return (this.allFiles ??= this.applyOverlay(
      this.sourceList.allFiles.listFiles(),
      () => true,
      () => true,
    ));
  }

  listSymlinks(): readonly string[] {
    const { fileLinks, directoryLinks } = this.store.tree;
    return [...fileLinks.listLinks(), ...directoryLinks].filter(this.sourceList.createRootFilter());
  }

  listGeneratedSources(): readonly string[] {
    return this.sourceList.generatedSources.listFiles();
  }

  async findFilesContaining(words: readonly string[], { includeGenerated = false } = {}): Promise<string[]> {
    const terms = words.map(createSearchTerm).filter((term) => term.words.length > 0);
    const matches: string[] = [];
    if (terms.length === 0) return matches;
    const yieldIfDue = createYielder();
    for (const file of includeGenerated
      ? [...this.listSources(), ...this.listGeneratedSources()]
      : this.listSources()) {
      if (this.getCodeContent(file).containsAnyName(terms)) matches.push(file);
      const yielding = yieldIfDue();
      if (yielding) await yielding;
    }
    return matches;
  }

  private getCodeContent(file: string): FileContent {
    return this.findNotebookFormat(file) ? this.getCode(file).content : this.getContent(file);
  }

  private findOverlayContent(file: string): FileContent | undefined {
    return this.hypotheticalContents.get(file) ?? this.pinnedContents.get(file);
  }

  /** A notebook for which a server is configured is an ordinary source. */
  private findNotebookFormat(file: string): NotebookFormat | undefined {
    const format = findNotebookFormat(file);
    return format && !this.sourceList.hasSourceName(file) ? format : undefined;
  }

  /** Returns `diskFiles` itself unless the overlay adds or removes a file. */
  private applyOverlay(
    diskFiles: readonly string[],
    isListedOnDisk: (file: string) => boolean,
    isListed: (content: FileContent) => boolean,
  ): readonly string[] {
    const { files: treeFiles, fileLinks } = this.store.tree;
    const isInRoots = this.sourceList.createRootFilter();
    let files: Set<string> | undefined;
    for (const [file, content] of this.getOverlay()) {
      const isIncluded = content.exists && isListed(content);
      if (isIncluded === (treeFiles.has(file) && isListedOnDisk(file)) || fileLinks.has(file) || !isInRoots(file))
        continue;
      files ??= new Set(diskFiles);
      if (isIncluded) files.add(file);
      else files.delete(file);
    }
    return files ? [...files].sort() : diskFiles;
  }
}
