import path from 'node:path';
import type { ModuleImport, ModuleSummary } from '../../languages/moduleSupport';
import type { ModuleReader } from './moduleReader';

export interface AffectedFile {
  readonly file: string;
  /** The number of imports between it and a changed file. Infinity if no known chain of imports connects them. */
  readonly distance: number;
  /** Its imports that lead to a changed or affected file. */
  readonly imports: readonly ModuleImport[];
}

interface IndexedModule {
  readonly file: string;
  readonly contentHash: number;
  readonly summary: ModuleSummary;
  /** The keys of each of `summary.imports`, then those of the implicit imports. */
  readonly importKeys: readonly (readonly string[])[];
}

export interface TraversalResult {
  /** Nearest first. A start file is included if an import leads to it. */
  readonly files: AffectedFile[];
  /** The first of `files` that declares globals. */
  readonly globalsFile: string | undefined;
}

/** The reverse import graph of one language. It is valid only for the resolver state that it was built with. */
export class ImportIndex {
  private readonly modules = new Map<string, IndexedModule>();
  private readonly importersByKey = new Map<string, Set<IndexedModule>>();
  private readonly modulesWithUnknownImports = new Set<IndexedModule>();
  /** In lower case. Never shrinks, since it only filters candidates. */
  private readonly importedBaseNames = new Set<string>();

  /** Parses and resolves only the files that differ from the last update. An aborted update can be resumed. */
  async update(reader: ModuleReader): Promise<void> {
    const members = new Set<string>();
    for (let files = reader.listModules(); files.length > 0; files = this.listIncludedFiles(reader, members)) {
      const outdatedHashes = new Map<string, number>();
      for (const file of files) {
        members.add(file);
        const contentHash = reader.view.getContentHash(file);
        if (this.modules.get(file)?.contentHash !== contentHash) outdatedHashes.set(file, contentHash);
        const yielding = reader.checkpoint();
        if (yielding) await yielding;
      }
      await reader.visitSummaries([...outdatedHashes.keys()], (file, summary) =>
        this.addModule({ file, summary, contentHash: outdatedHashes.get(file) ?? 0 }, reader),
      );
    }
    if (this.modules.size === members.size) return;
    for (const file of this.modules.keys()) {
      if (members.has(file)) continue;
      this.removeModule(file);
      await reader.checkpoint();
    }
  }

  /** A breadth-first search from the files that have `startKeys`. */
  async findImporters(startKeys: Iterable<string>, reader: ModuleReader): Promise<TraversalResult> {
    const distancesByKey = new Map([...startKeys].map((key) => [key, 0]));
    const distances = new Map<IndexedModule, number>();
    const reachModule = (module: IndexedModule, distance: number): void => {
      if (distances.has(module)) return;
      distances.set(module, distance);
      for (const key of reader.listModuleKeys(module.file)) {
        if (!distancesByKey.has(key) && this.importersByKey.has(key)) distancesByKey.set(key, distance);
      }
    };
    let visitedKeyCount = 0;
    for (const [key, distance] of distancesByKey) {
      for (const importer of this.importersByKey.get(key) ?? []) {
        reachModule(importer, distance + 1);
        const yielding = reader.checkpoint();
        if (yielding) await yielding;
      }
      // Modules that may import anything come after all known importers.
      if (++visitedKeyCount < distancesByKey.size) continue;
      for (const module of this.modulesWithUnknownImports) reachModule(module, Infinity);
    }
    const files: AffectedFile[] = [];
    for (const [{ file, summary, importKeys }, distance] of distances) {
      const imports = summary.imports.filter((_, index) => importKeys[index]?.some((key) => distancesByKey.has(key)));
      files.push({ file, distance, imports });
      const yielding = reader.checkpoint();
      if (yielding) await yielding;
    }
    return { files, globalsFile: [...distances.keys()].find(({ summary }) => summary.declaresGlobals)?.file };
  }

  /** The text files of other types that a member includes, which can include further files. */
  private listIncludedFiles(reader: ModuleReader, members: ReadonlySet<string>): string[] {
    if (!reader.adapter.modules.hasTextualImports) return [];
    return reader.view
      .listFiles()
      .filter(
        (file) =>
          !members.has(file) &&
          this.importedBaseNames.has(path.basename(file).toLowerCase()) &&
          reader.listModuleKeys(file).some((key) => this.importersByKey.has(key)) &&
          reader.view.getCode(file).content.getTextOrNull() !== null,
      );
  }

  private addModule(
    { file, summary, contentHash }: Omit<IndexedModule, 'importKeys'>,
    { adapter: { modules }, context }: ModuleReader,
  ): void {
    this.removeModule(file);
    const importKeys = [
      ...summary.imports.map((moduleImport) => modules.resolveImport(moduleImport, file, context).moduleKeys),
      modules.listImplicitImportKeys?.(file, context) ?? [],
    ];
    const module: IndexedModule = { file, contentHash, summary, importKeys };
    this.modules.set(file, module);
    if (summary.hasUnknownImports) this.modulesWithUnknownImports.add(module);
    for (const key of importKeys.flat()) {
      if (!this.importersByKey.get(key)?.add(module)) this.importersByKey.set(key, new Set([module]));
    }
    if (!modules.hasTextualImports) return;
    for (const { specifier } of summary.imports)
      this.importedBaseNames.add(path.win32.basename(specifier).toLowerCase());
  }

  private removeModule(file: string): void {
    const module = this.modules.get(file);
    if (!module) return;
    this.modules.delete(file);
    this.modulesWithUnknownImports.delete(module);
    for (const key of module.importKeys.flat()) {
      const importers = this.importersByKey.get(key);
      if (importers?.delete(module) && importers.size === 0) this.importersByKey.delete(key);
    }
  }
}
