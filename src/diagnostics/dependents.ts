import path from 'node:path';
import { FileContent } from '../base/fileContent';
import { isInside } from '../base/paths';
import { createYielder } from '../base/yielding';
import type { Launch } from '../config/launch';
import { isBaseFile, isProjectFile, hasProjectFileName, servesPackage } from '../config/projectFiles';
import type { ModuleImport } from '../languages/moduleSupport';
import { altersProject, declaresGlobals, getComponentCodeExtension, getPackageImportName } from '../languages/projects';
import { findAdapter } from '../languages/registry';
import { readsFile } from '../servers/readableFiles';
import type { Snapshot } from '../workspace/snapshot';
import { type Change, listEarlierContents } from './changeTracker';
import type { SourceChange } from './dependencyGraph/changeAnalysis';
import type { DependencyGraph, GraphOptions } from './dependencyGraph/dependencyGraph';
import type { ProviderLookup } from './provider';

/** The distance of a file that a change can affect without an import. */
export const UNCONNECTED = Number.MAX_SAFE_INTEGER;

export interface Dependent {
  readonly distance: number;
  /** Whether the file's server can be shown the state before the change. */
  readonly hasBaseline: boolean;
}

export type Dependents = ReadonlyMap<string, Dependent>;

/** Lists a file's imports, each with the workspace files that it may resolve to. */
export type ImportLookup = (
  file: string,
  view: Snapshot,
) => Promise<(ModuleImport & { readonly files: readonly string[]; readonly isDeclaredDependency: boolean })[]>;

/** Maps changes of every kind to the files that they can affect. */
export class DependentFinder {
  private readonly options: GraphOptions;
  private readonly resolvers = new WeakMap<Snapshot, ReturnType<DependencyGraph['createImportResolver']>>();

  constructor(
    private readonly context: { readonly graph: DependencyGraph; readonly providers: ProviderLookup },
    private readonly snapshot: Snapshot,
    signal: AbortSignal,
  ) {
    this.options = { signal, getServerName: (file) => context.providers.getPrimary(file).launch?.name };
  }

  readonly findImports: ImportLookup = async (file, view) => {
    const resolveImports = this.resolvers.get(view) ?? this.context.graph.createImportResolver(view, this.options);
    this.resolvers.set(view, resolveImports);
    const imports = await resolveImports(file);
    return imports.map((each) => ({
      ...each,
      files: each.resolution.kind === 'workspace' ? each.resolution.files : [],
    }));
  };

  /** Stage 1. It only orders the work. */
  async findNearest(changes: readonly Change[]): Promise<Dependents> {
    const dependents = new Map<string, Dependent>();
    const yieldIfDue = createYielder();
    for (const change of changes)
      if (change.kind === 'asset') addDependent(dependents, change.path, 0, !change.isDeleted);
    for (const group of this.groupSourceChanges(this.listSourceChanges(changes)))
      for (const file of await this.context.graph.findNearest(group, this.snapshot, this.options)) {
        await yieldIfDue();
        addDependent(dependents, file, 0, this.canShowBaseline(file, group));
      }
    return dependents;
  }

  /** Stage 2: every file that `changes` can affect. */
  async findAffected(changes: readonly Change[]): Promise<Dependents> {
    const { graph, providers } = this.context;
    const options = { ...this.options, isBackground: true };
    const dependents = new Map<string, Dependent>();
    const sourceChanges = this.listSourceChanges(changes);
    const yieldIfDue = createYielder();
    for (const group of this.groupSourceChanges(sourceChanges))
      for (const { file, distance } of (await graph.findAffected(group, this.snapshot, options)).files) {
        // The first file of each directory is routed from the disk.
        await yieldIfDue();
        addDependent(dependents, file, distance, this.canShowBaseline(file, group));
      }
    // A module that a package shadows has no module name, so its own relative imports fail.
    for (const { file, before, after } of sourceChanges) {
      const shadowed = findAdapter(file)?.diagnostics?.findShadowedModule?.(file)?.file;
      if (shadowed && (before === null || after === null) && this.snapshot.getContent(shadowed).exists)
        addDependent(dependents, shadowed, 1, true);
    }
    for (const file of await this.findReconfiguredFiles(sourceChanges))
      addDependent(dependents, file, UNCONNECTED, false);
    // The graph does not cover the code outside the roots, so any file may reach it.
    for (const group of this.groupSourceChanges(sourceChanges.filter(({ file }) => !providers.isInRoots(file))))
      for (const file of await this.listServedFiles((launch) => group.some((each) => launch.getLanguageId(each.file))))
        addDependent(dependents, file, UNCONNECTED, this.canShowBaseline(file, group));
    const packages = changes.flatMap((change) => (change.kind === 'package' ? change.path : []));
    for (const file of await this.findPackageUsers(packages)) addDependent(dependents, file, UNCONNECTED, false);
    return dependents;
  }

  /**
   * The files to check before these changes are written, since no overlay can show a server their earlier state. An
   * undefined `after` is not yet known.
   */
  async findFilesNeedingBaseline(
    planned: readonly { file: string; after: string | null | undefined }[],
  ): Promise<string[]> {
    const { graph, providers } = this.context;
    const changes = planned.map(({ file, after }): SourceChange => {
      const current = this.snapshot.getContent(file).getTextOrNull();
      return after === undefined ? { file, before: undefined, after: current } : { file, before: current, after };
    });
    const view = this.snapshot.withOverlay(
      new Map(changes.map(({ file, after }) => [file, new FileContent(file, after)])),
    );
    const files = changes.flatMap(({ file, after }) =>
      after === null || !providers.getPrimary(file).launch ? file : [],
    );
    for (const group of this.groupSourceChanges(changes)) {
      const deletesFile = group.some(({ after }) => after === null);
      for (const file of await graph.findNearest(group, view, this.options))
        if (deletesFile || !providers.getPrimary(file).launch || !this.canShowBaseline(file, group)) files.push(file);
    }
    return [...new Set([...files, ...(await this.findReconfiguredFiles(changes))])];
  }

  private listSourceChanges(changes: readonly Change[]): SourceChange[] {
    return changes.flatMap((change) => {
      if (change.kind !== 'file' || (change.isChecked && !this.context.providers.isInRoots(change.path))) return [];
      const after = (change.after ?? this.snapshot.getContent(change.path)).getTextOrNull();
      const earlierTexts = new Set(listEarlierContents(change).map((content) => content?.getTextOrNull()));
      return [...earlierTexts].flatMap((before) => (before === after ? [] : { file: change.path, before, after }));
    });
  }

  /** The changes in one group can be shown undone to the same servers. */
  private groupSourceChanges(changes: readonly SourceChange[]): Iterable<SourceChange[]> {
    const { providers } = this.context;
    return Map.groupBy(
      changes,
      ({ file, before }) => `${before === undefined}\0${providers.getServerName(file)}`,
    ).values();
  }

  private canShowBaseline(file: string, [change]: readonly SourceChange[]): boolean {
    const { launch } = this.context.providers.getPrimary(file);
    if (launch?.profile?.importsSavedTextOnly) return false;
    return change?.before !== undefined && (!launch || readsFile(launch, change.file));
  }

  private async findReconfiguredFiles(changes: readonly SourceChange[]): Promise<string[]> {
    const readText = (file: string): string | null => this.snapshot.getContent(file).getTextOrNull();
    const candidates = changes.filter(
      ({ file, before, after }) =>
        (hasProjectFileName(file) || /\.(json|toml)$/.test(file)) && altersProject(file, before, after),
    );
    if (candidates.length === 0) return [];
    return this.listServedFiles((launch) =>
      candidates.some(
        ({ file, before, after }) =>
          isProjectFile(launch, file, () => [before, after]) || isBaseFile(launch, file, readText),
      ),
    );
  }

  private async findPackageUsers(packages: readonly string[]): Promise<string[]> {
    if (packages.length === 0) return [];
    const samples = [...new Map(packages.map((directory) => [path.dirname(directory), directory])).values()];
    const served = await this.listServedFiles((launch) =>
      samples.some((directory) => servesPackage(launch, directory)),
    );
    if (served.length === 0 || packages.some(declaresGlobals)) return served;
    const names = packages.map(getPackageImportName);
    const { files } = await this.context.graph.findPackageImporters(names, this.snapshot, this.options);
    const importers = new Set(files.map(({ file }) => file));
    return served.filter((file) => importers.has(file));
  }

  private async listServedFiles(predicate: (launch: Launch) => boolean): Promise<string[]> {
    const { providers } = this.context;
    const results = new Map<string, boolean>();
    const served: string[] = [];
    const yieldIfDue = createYielder();
    for (const file of this.snapshot.listSources()) {
      await yieldIfDue();
      // A component, script or notebook has the configuration and the packages of the plain sources beside it.
      const extension = getComponentCodeExtension(file) ?? this.snapshot.getSourceExtension(file);
      const { launch } = providers.getPrimary(file).launch
        ? providers.getPrimary(file)
        : providers.getPrimary(file + extension);
      if (!launch || !isInside(launch.root, file)) continue;
      if (!results.has(launch.key)) results.set(launch.key, predicate(launch));
      if (results.get(launch.key)) served.push(file);
    }
    return served;
  }
}

function addDependent(dependents: Map<string, Dependent>, file: string, distance: number, hasBaseline: boolean): void {
  const known = dependents.get(file);
  dependents.set(file, {
    distance: Math.min(distance, known?.distance ?? UNCONNECTED),
    hasBaseline: hasBaseline && (known?.hasBaseline ?? true),
  });
}
