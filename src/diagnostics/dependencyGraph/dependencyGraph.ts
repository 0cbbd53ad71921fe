import path from 'node:path';
import { raceAbort } from '../../base/async';
import type { FileView } from '../../base/fileView';
import type { ImportResolution, ModuleImport, ModuleSummary } from '../../languages/moduleSupport';
import type { SyntaxOptions } from '../../syntax/syntaxWorker';
import { analyzeChanges, type InterfaceChange, type SourceChange } from './changeAnalysis';
import { type AffectedFile, ImportIndex, type TraversalResult } from './importIndex';
import { ModuleLocator } from './moduleLocator';
import {
  createSummaryCache,
  findModuleAdapter,
  type ModuleAdapter,
  moduleAdapters,
  ModuleReader,
} from './moduleReader';
import { findNearestFiles } from './nearestFiles';
import { ResolutionCache } from './resolutionCache';

export interface GraphOptions extends SyntaxOptions {
  /** Undefined for a file that no provider checks. Consulted only for languages that have no adapter. */
  getServerName(file: string): string | undefined;
}

/** `files` is ordered by distance, and has no git-ignored files. */
export type AffectedFiles =
  | { readonly kind: 'complete'; readonly files: readonly AffectedFile[] }
  | {
      readonly kind: 'project';
      readonly files: readonly AffectedFile[];
      /** Why the imports do not bound the change, such as `env.d.ts declares globals`. */
      readonly reason: string;
    };

export interface ResolvedImport extends ModuleImport {
  readonly resolution: ImportResolution;
  /** Whether a manifest that governs the importer declares the package that the specifier names. */
  readonly isDeclaredDependency: boolean;
}

interface PartialResult {
  readonly files: readonly AffectedFile[];
  readonly reason?: string;
}

/** Finds the files that a change can affect, from syntax trees and without a language server. */
export class DependencyGraph {
  private readonly summaries = createSummaryCache();
  private readonly resolutionCaches = new Map<string, ResolutionCache>();
  /** Serializes the use of the import indexes, each of which reflects one view at a time. */
  private indexQueue: Promise<unknown> = Promise.resolve();

  /** Stage 1: the files that `changes` most likely break. A heuristic, so it may order work but not end it. */
  async findNearest(changes: readonly SourceChange[], view: FileView, options: GraphOptions): Promise<string[]> {
    const interfaceChanges = await analyzeChanges(changes, view, options);
    const files: string[][] = [];
    for (const adapter of moduleAdapters) {
      const ownChanges = await this.selectChanges(interfaceChanges, adapter, view, options);
      if (ownChanges.length > 0)
        files.push(await findNearestFiles(ownChanges, this.createReader(adapter, view, options)));
    }
    for (const [serverName, changedFiles] of groupUnanalyzedFiles(interfaceChanges, view, options)) {
      const matches = await view.findFilesContaining(changedFiles.map((file) => path.parse(file).name));
      files.push(matches.filter((file) => options.getServerName(file) === serverName));
    }
    const isReported = createResultFilter(interfaceChanges, view);
    return [...new Set(files.flat())].filter(isReported);
  }

  /** Stage 2: every file that `changes` can affect. `view` shows the state after them. */
  async findAffected(changes: readonly SourceChange[], view: FileView, options: GraphOptions): Promise<AffectedFiles> {
    const interfaceChanges = await analyzeChanges(changes, view, options);
    const results: PartialResult[] = [];
    for (const adapter of moduleAdapters) {
      const ownChanges = await this.selectChanges(interfaceChanges, adapter, view, options);
      if (ownChanges.length === 0) continue;
      const result = await this.useIndex(adapter, view, options, async (index, reader) => {
        const keys: string[] = [];
        for (const { file, isCreatedOrDeleted } of ownChanges) {
          keys.push(...reader.listModuleKeys(file, isCreatedOrDeleted));
          await reader.checkpoint();
        }
        return widenIfNeeded(await index.findImporters(keys, reader), ownChanges, reader);
      });
      results.push(result);
    }
    for (const [serverName, [changedFile = '']] of groupUnanalyzedFiles(interfaceChanges, view, options)) {
      const files = view.listSources().filter((file) => options.getServerName(file) === serverName);
      results.push({
        files: files.map(toUnconnectedFile),
        reason: `the imports of ${path.basename(changedFile)} cannot be analysed`,
      });
    }
    return mergeResults(results, createResultFilter(interfaceChanges, view));
  }

  /** The files with an import whose specifier contains one of `importNames`, and their transitive importers. */
  async findPackageImporters(
    importNames: readonly string[],
    view: FileView,
    options: SyntaxOptions,
  ): Promise<AffectedFiles> {
    const candidates = await view.findFilesContaining(importNames, { includeGenerated: true });
    const results: PartialResult[] = [];
    for (const adapter of moduleAdapters) {
      const files = candidates.filter((file) => findModuleAdapter(file, view) === adapter);
      if (files.length === 0) continue;
      const result = await this.useIndex(adapter, view, options, async (index, reader) => {
        const importers: AffectedFile[] = [];
        let globalsFile: string | undefined;
        await reader.visitSummaries(files, (file, summary) => {
          const imports = summary.imports.filter(({ specifier }) =>
            importNames.some((name) => specifier.includes(name)),
          );
          if (imports.length === 0 && !summary.hasUnknownImports) return;
          importers.push({ file, distance: 1, imports });
          if (summary.declaresGlobals) globalsFile ??= file;
        });
        const indirect = await index.findImporters(
          importers.flatMap(({ file }) => reader.listModuleKeys(file)),
          reader,
        );
        const indirectFiles = indirect.files.map((affected) => ({ ...affected, distance: affected.distance + 1 }));
        return widenIfNeeded(
          { files: [...importers, ...indirectFiles], globalsFile: globalsFile ?? indirect.globalsFile },
          [],
          reader,
        );
      });
      results.push(result);
    }
    return mergeResults(results, createResultFilter([], view));
  }

  /** Undefined for a language that has no adapter. For a notebook, positions are those of `view.getCode(file)`. */
  async getSummary(file: string, view: FileView, options: SyntaxOptions = {}): Promise<ModuleSummary | undefined> {
    const adapter = findModuleAdapter(file, view);
    return adapter && this.createReader(adapter, view, options).getSummary(file);
  }

  /** Parses no file other than `file`. */
  resolveImports(file: string, view: FileView, options: SyntaxOptions = {}): Promise<ResolvedImport[]> {
    return this.createImportResolver(view, options)(file);
  }

  /** `resolveImports` for many files of one view. It validates the resolution cache once instead of for each file. */
  createImportResolver(view: FileView, options: SyntaxOptions = {}): (file: string) => Promise<ResolvedImport[]> {
    const readers = new Map<ModuleAdapter, ModuleReader>();
    return async (file) => {
      const adapter = findModuleAdapter(file, view);
      if (!adapter) return [];
      const reader = readers.get(adapter) ?? this.createReader(adapter, view, options);
      readers.set(adapter, reader);
      const { context } = reader;
      const { imports } = await reader.getSummary(file);
      const locator = context.memoize('module locator', () => new ModuleLocator());
      if (imports.length > 0) await locator.update(reader);
      return imports.map((moduleImport) => ({
        ...moduleImport,
        resolution: locator.locateTarget(adapter.modules.resolveImport(moduleImport, file, context), file, view),
        isDeclaredDependency: adapter.modules.isDeclaredDependency?.(moduleImport.specifier, file, context) ?? false,
      }));
    };
  }

  /** The changes to `adapter`'s own files, and to files of other types that they may import. */
  private async selectChanges(
    changes: readonly InterfaceChange[],
    adapter: ModuleAdapter,
    view: FileView,
    options: SyntaxOptions,
  ): Promise<InterfaceChange[]> {
    const isImportable = ({ file, adapter: owner }: InterfaceChange): boolean =>
      owner === adapter || adapter.modules.importableFilePattern?.test(file) === true;
    const otherChanges = changes.filter((change) => !change.adapter && !isImportable(change));
    if (otherChanges.length === 0) return changes.filter(isImportable);
    const importedChanges = await selectImportedChanges(otherChanges, this.createReader(adapter, view, options));
    return [...changes.filter(isImportable), ...importedChanges];
  }

  private useIndex<Result>(
    adapter: ModuleAdapter,
    view: FileView,
    options: SyntaxOptions,
    query: (index: ImportIndex, reader: ModuleReader) => Promise<Result>,
  ): Promise<Result> {
    const result = this.indexQueue.then(async () => {
      options.signal?.throwIfAborted();
      // A cache of its own, so that a concurrent query of another view cannot discard the index.
      const reader = this.createReader(adapter, view, options, `${adapter.id} index`);
      const index = reader.context.memoize('import index', () => new ImportIndex());
      await index.update(reader);
      return query(index, reader);
    });
    this.indexQueue = result.catch(() => undefined);
    return raceAbort(result, options.signal);
  }

  private createReader(
    adapter: ModuleAdapter,
    view: FileView,
    options: SyntaxOptions,
    cacheId = adapter.id,
  ): ModuleReader {
    const cache = this.resolutionCaches.get(cacheId) ?? new ResolutionCache();
    this.resolutionCaches.set(cacheId, cache);
    return new ModuleReader(adapter, view, cache.createContext(view), this.summaries, options);
  }
}

/** Prose and assets cost one word search, unless a module spells their names. */
async function selectImportedChanges(
  changes: readonly InterfaceChange[],
  reader: ModuleReader,
): Promise<readonly InterfaceChange[]> {
  const {
    adapter: { modules },
    context,
    view,
  } = reader;
  const baseNames = changes.flatMap(({ file }) => reader.listPaths(file)).map((file) => path.basename(file));
  const candidates = await reader.findModulesContaining(baseNames);
  if (modules.hasTextualImports) {
    // The name may be the value of a macro that a computed include uses.
    if (candidates.length > 0) return changes;
    candidates.push(...view.listFiles().filter((file) => modules.importableFilePattern?.test(file)));
  }
  const importedKeys = new Set<string>();
  await reader.visitSummaries(candidates, (file, { imports }) => {
    for (const moduleImport of imports) {
      for (const key of modules.resolveImport(moduleImport, file, context).moduleKeys) importedKeys.add(key);
    }
  });
  if (importedKeys.size === 0) return [];
  return changes.filter(({ file }) => reader.listModuleKeys(file).some((key) => importedKeys.has(key)));
}

function widenIfNeeded(
  { files, globalsFile }: TraversalResult,
  changes: readonly InterfaceChange[],
  reader: ModuleReader,
): PartialResult {
  const { adapter, context } = reader;
  const describe = (file: string | undefined, cause: string | undefined): string | undefined =>
    file && cause && `${path.basename(file)} ${cause}`;
  const widening = changes.find((change) => change.adapter === adapter && change.wideningCause);
  const forcedImport = [...changes, ...files].find(({ file }) =>
    adapter.modules.isImportedByConfiguration?.(file, context),
  );
  const reason =
    describe(widening?.file, widening?.wideningCause) ??
    describe(globalsFile, 'declares globals') ??
    describe(forcedImport?.file, 'is included by a compiler flag');
  return reason ? { files: [...files, ...reader.listModules().map(toUnconnectedFile)], reason } : { files };
}

function toUnconnectedFile(file: string): AffectedFile {
  return { file, distance: Infinity, imports: [] };
}

/** The changed sources of the languages that have no adapter, by server. */
function groupUnanalyzedFiles(
  changes: readonly InterfaceChange[],
  view: FileView,
  options: GraphOptions,
): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const { file } of changes) {
    const serverName = findModuleAdapter(file, view) ? undefined : options.getServerName(file);
    if (serverName !== undefined && !groups.get(serverName)?.push(file)) groups.set(serverName, [file]);
  }
  return groups;
}

/** A changed file is a result only if there is another change for it to depend on. */
function createResultFilter(changes: readonly InterfaceChange[], view: FileView): (file: string) => boolean {
  const onlyChangedFile = changes.every(({ file }) => file === changes[0]?.file) ? changes[0]?.file : undefined;
  return (file) => file !== onlyChangedFile && !view.isIgnored(file);
}

function mergeResults(results: readonly PartialResult[], isReported: (file: string) => boolean): AffectedFiles {
  const filesByPath = new Map<string, AffectedFile>();
  for (const affected of results.flatMap(({ files }) => files)) {
    const known = filesByPath.get(affected.file);
    if (!known && isReported(affected.file)) filesByPath.set(affected.file, affected);
    else if (known && affected.imports.length > 0)
      filesByPath.set(affected.file, { ...known, imports: [...new Set([...known.imports, ...affected.imports])] });
  }
  const files = [...filesByPath.values()].sort((first, second) =>
    first.distance === second.distance ? 0 : first.distance - second.distance,
  );
  const reason = results.find((result) => result.reason)?.reason;
  return reason ? { kind: 'project', files, reason } : { kind: 'complete', files };
}
