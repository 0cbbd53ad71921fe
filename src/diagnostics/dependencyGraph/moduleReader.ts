import { LRUCache } from 'lru-cache';
import type { FileView } from '../../base/fileView';
import { isInside } from '../../base/paths';
import { createYielder } from '../../base/yielding';
import type { LanguageAdapter } from '../../languages/adapter';
import type { ModuleSummary, ModuleSupport, ResolutionContext } from '../../languages/moduleSupport';
import { runSyntaxFunction } from '../../languages/parser';
import { adapters } from '../../languages/registry';
import { ParseFailure, type SyntaxOptions } from '../../syntax/syntaxWorker';
import { findLinkTarget } from './resolutionCache';

/** Enough to keep the parser thread busy, and few enough that the texts in flight take little memory. */
const MAX_CONCURRENT_PARSES = 192;
const MAX_CACHED_SUMMARIES = 100_000;

const UNKNOWN_SUMMARY: ModuleSummary = { imports: [], aliases: [], hasUnknownImports: true, declaresGlobals: false };

export type ModuleAdapter = LanguageAdapter & { readonly modules: ModuleSupport };

export const moduleAdapters = adapters.filter((adapter): adapter is ModuleAdapter => adapter.modules !== undefined);

const adaptersByExtension = new Map(
  moduleAdapters.flatMap((adapter) => adapter.extensions.map((extension) => [extension, adapter] as const)),
);

export function findModuleAdapter(file: string, view: FileView): ModuleAdapter | undefined {
  return adaptersByExtension.get(view.getSourceExtension(file));
}

export type SummaryCache = LRUCache<string, { readonly contentHash: number; readonly summary: ModuleSummary }>;

export function createSummaryCache(): SummaryCache {
  return new LRUCache({ maxSize: MAX_CACHED_SUMMARIES, sizeCalculation: () => 1 });
}

/** The modules of one language in one view, for the duration of one query. */
export class ModuleReader {
  private readonly yieldIfDue = createYielder();
  private symlinks: (readonly [link: string, target: string])[] | undefined;

  constructor(
    readonly adapter: ModuleAdapter,
    readonly view: FileView,
    readonly context: ResolutionContext,
    private readonly summaries: SummaryCache,
    private readonly options: SyntaxOptions,
  ) {}

  /** For long loops. Throws if the query was aborted, and returns a promise when the event loop is due a turn. */
  checkpoint(): Promise<void> | undefined {
    this.options.signal?.throwIfAborted();
    return this.yieldIfDue();
  }

  hasLanguage(file: string): boolean {
    return findModuleAdapter(file, this.view) === this.adapter;
  }

  /** Includes the git-ignored generated sources, through which a change can propagate. */
  listModules(): string[] {
    return [...this.view.listSources(), ...this.view.listGeneratedSources()].filter((file) => this.hasLanguage(file));
  }

  async findModulesContaining(words: Iterable<string>): Promise<string[]> {
    const files = await this.view.findFilesContaining([...new Set(words)], { includeGenerated: true });
    return files.filter((file) => this.hasLanguage(file));
  }

  /** `file` and the paths that lead to it through a symlink. */
  listPaths(file: string): string[] {
    this.symlinks ??= this.view.listSymlinks().map((link) => [link, findLinkTarget(link) ?? link] as const);
    const links = this.symlinks.filter(([, target]) => file.startsWith(target) && isInside(target, file));
    return [file, ...links.map(([link, target]) => link + file.slice(target.length))];
  }

  listModuleKeys(file: string, isCreatedOrDeleted = false): string[] {
    const { modules } = this.adapter;
    return this.listPaths(file).flatMap((entry) => [
      ...modules.listModuleKeys(entry, this.context),
      ...(isCreatedOrDeleted ? (modules.listExistenceKeys?.(entry, this.context) ?? []) : []),
    ]);
  }

  async getSummary(file: string): Promise<ModuleSummary> {
    const contentHash = this.view.getContentHash(file);
    const cacheKey = `${this.adapter.id}\0${file}`;
    const cached = this.summaries.get(cacheKey);
    if (cached?.contentHash === contentHash) return cached.summary;
    const { adapter } = this;
    const text = this.view.getCode(file).content.getTextOrNull();
    if (text === null) return UNKNOWN_SUMMARY;
    const parsing = runSyntaxFunction(adapter, adapter.modules.summarizeModule, { file, text }, this.options);
    const summary = (await ignoreParseFailure(parsing)) ?? UNKNOWN_SUMMARY;
    this.summaries.set(cacheKey, { contentHash, summary });
    return summary;
  }

  /** Calls `visit` as each summary arrives. If the query is aborted, finished summaries stay cached. */
  async visitSummaries(files: readonly string[], visit: (file: string, summary: ModuleSummary) => void): Promise<void> {
    const pending: Promise<readonly [string, ModuleSummary]>[] = [];
    const visitOldest = async (): Promise<void> => {
      const result = await pending.shift();
      if (result) visit(...result);
      await this.checkpoint();
    };
    for (const file of files) {
      await this.checkpoint();
      const result = this.getSummary(file).then((summary) => [file, summary] as const);
      // An abort rejects every pending parse, but only the first is awaited.
      result.catch(() => undefined);
      if (pending.push(result) >= MAX_CONCURRENT_PARSES) await visitOldest();
    }
    while (pending.length > 0) await visitOldest();
  }
}

export async function ignoreParseFailure<Result>(parsing: Promise<Result>): Promise<Result | undefined> {
  try {
    return await parsing;
  } catch (error) {
    if (error instanceof ParseFailure) return undefined;
    throw error;
  }
}
