import type { Range } from 'vscode-languageserver-protocol';
import { Refusal } from '../base/errors';
import { type LanguageService, ServerFailure } from '../base/languageService';
import { convertPosition, convertRange } from '../base/lineTerminators';
import { toUri } from '../base/paths';
import { deduplicatePositions, type FilePosition } from '../base/positions';
import { isRange, toArray, toRecord } from '../base/responses';
import { createYielder } from '../base/yielding';
import type { ModuleImport } from '../languages/moduleSupport';
import type { NavigationContext, Occurrence, ParsedFile, SourceText } from '../languages/navigationSupport';
import { runSyntaxFunction } from '../languages/parser';
import { findAdapter } from '../languages/registry';
import { classifyWord, listOccurrences } from './occurrences';
import type { Project } from './project';
import { getLanguageKey, SourceFile } from './sourceFile';

export interface ResolvedLocation extends FilePosition {
  readonly range: Range;
}

/** Concurrent requests: enough to hide the round trips, and well below the limit on open documents. */
export const BATCH_SIZE = 16;

/** One tool call's access to files and servers. It collects the reasons why the result may be incomplete. */
export class QueryContext implements NavigationContext {
  readonly incompleteReasons = new Set<string>();
  /** The editor's own language services that responded. */
  readonly editorServiceNames = new Set<string>();
  readonly yieldIfDue = createYielder();
  /** The service that responded last, for messages. */
  serverName = 'the server';
  lineTerminators: LanguageService['lineTerminators'];
  private readonly sources = new Map<string, SourceFile>();
  private readonly filesByUri = new Map<string, string | undefined>();
  private readonly filesByName = new Map<string, Promise<string[]>>();
  private lastProjectFile: string | undefined;

  constructor(readonly project: Project) {}

  resolveExistingFile(filePath: string): string {
    const { paths, cache, files } = this.project;
    const file = paths.resolveForRead(filePath);
    if (!cache.sources.has(this.getCacheKey(file)) && files.getText(file) === undefined)
      throw new Refusal(`${paths.getDisplayPath(file)} does not exist. Check the path, or give \`symbol\` alone.`);
    return file;
  }

  getSource(file: string): SourceFile {
    const source = this.sources.get(file) ?? this.readSource(file);
    this.sources.set(file, source);
    return source;
  }

  parseFile(file: string): Promise<ParsedFile> {
    return this.getSource(file).parse();
  }

  async listImports({ file, text }: SourceText): Promise<readonly ModuleImport[]> {
    const adapter = findAdapter(file);
    return adapter?.modules
      ? (await runSyntaxFunction(adapter, adapter.modules.summarizeModule, { file, text })).imports
      : [];
  }

  /** The source files that contain the word `name`, including those with embedded code. */
  findFilesContaining(name: string): Promise<string[]> {
    const files = this.filesByName.get(name) ?? this.project.files.findFilesContaining([name.replace(/^#/, '')]);
    this.filesByName.set(name, files);
    return files;
  }

  async findOccurrences(file: string, name: string): Promise<readonly Occurrence[]> {
    const { files, cache } = this.project;
    const key = `occurrences ${name} ${file}`;
    const contentHash = files.getContentHash(file);
    return (
      cache.get<Occurrence>(key, contentHash) ??
      cache.set(key, contentHash, await listOccurrences(await this.parseFile(file), name))
    );
  }

  /** Searches the files that pass `filter`, except those with embedded code, which no server can be queried about. */
  async findProjectOccurrences(name: string, filter: (file: string) => boolean): Promise<Occurrence[]> {
    const files = (await this.findFilesContaining(name)).filter((file) => !this.hasEmbeddedCode(file) && filter(file));
    const occurrences = await this.mapInBatches(
      files.sort().map((file) => ({ file })),
      ({ file }) => this.findOccurrences(file, name),
    );
    return occurrences.flat();
  }

  findLanguageOccurrences(name: string, file: string): Promise<Occurrence[]> {
    const language = getLanguageKey(file);
    return this.findProjectOccurrences(name, (other) => getLanguageKey(other) === language);
  }

  /** Whether `file` is a script without an extension, or a notebook. */
  hasEmbeddedCode(file: string): boolean {
    return !file.toLowerCase().endsWith(this.project.files.getSourceExtension(file));
  }

  /** Whether a name in an import or a re-export is at `position`. Some servers list those as declarations. */
  async isImport({ file, position }: FilePosition): Promise<boolean> {
    const parsed = await this.parseFile(file);
    return classifyWord(parsed, '', parsed.document.offsetAt(position))?.role === 'import';
  }

  /** A dependency's file goes to the server of the last project file, which knows the dependency's environment. */
  withService<Result>(file: string, callback: (service: LanguageService) => Promise<Result>): Promise<Result> {
    this.project.signal.throwIfAborted();
    if (this.project.paths.isOwn(file)) this.lastProjectFile = file;
    const routingFile = this.lastProjectFile ?? file;
    return this.project.withService(routingFile, async (service) => {
      this.serverName = service.name;
      this.lineTerminators = service.lineTerminators;
      if (service.kind === 'editor') this.editorServiceNames.add(service.name);
      if (routingFile !== file) await service.open(file);
      return callback(service);
    });
  }

  supports(file: string, method: string): Promise<boolean> {
    return this.withService(file, (service) => Promise.resolve(service.supports(method)));
  }

  request(file: string, method: string, params: object): Promise<readonly unknown[] | undefined> {
    return this.withService(file, async (service) => {
      if (!service.supports(method)) return undefined;
      try {
        return toArray(await service.request(method, params));
      } catch (error) {
        // One capability covers several requests, and a server may implement only some of them.
        if (error instanceof ServerFailure && /method not found|unhandled method/i.test(error.message))
          return undefined;
        throw error;
      }
    });
  }

  async requestAt(
    { file, position }: FilePosition,
    method: string,
    params?: object,
  ): Promise<readonly unknown[] | undefined> {
    const { text, hasLineSeparator } = this.getSource(file);
    const rule =
      hasLineSeparator && (await this.withService(file, (service) => Promise.resolve(service.lineTerminators)));
    const serverPosition = rule ? convertPosition(text, position, 'protocol', rule) : position;
    return this.request(file, method, { textDocument: { uri: toUri(file) }, position: serverPosition, ...params });
  }

  async requestLocations(origin: FilePosition, method: string): Promise<ResolvedLocation[]> {
    return deduplicatePositions(await this.parseLocations((await this.requestAt(origin, method)) ?? []));
  }

  requestDefinitions(origin: FilePosition): Promise<ResolvedLocation[]> {
    return this.requestLocations(origin, 'textDocument/definition');
  }

  throwUnsupported(operation: string, alternative: string): never {
    throw new Refusal(`${this.serverName} does not offer ${operation}. ${alternative}`);
  }

  /** Waits until the server of `file` can answer for the whole project, or records why it cannot. */
  async waitUntilReady(file: string, names: readonly string[]): Promise<void> {
    const reason = await this.withService(file, (service) => service.waitUntilReady(names));
    if (reason !== undefined) this.incompleteReasons.add(reason);
  }

  async mapInBatches<Item extends { file: string }, Result>(
    items: readonly Item[],
    callback: (item: Item) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    const failedServers = new Set<string | undefined>();
    const runItem = async (item: Item): Promise<Result[]> => {
      if (failedServers.size > 0 && failedServers.has(this.project.getServerKey(item.file))) return [];
      try {
        return [await callback(item)];
      } catch (error) {
        if (!(error instanceof ServerFailure)) throw error;
        if (error.kind !== 'rejected') failedServers.add(this.project.getServerKey(item.file));
        this.incompleteReasons.add(error.remedy ? `${error.message}. ${error.remedy}` : error.message);
        return [];
      }
    };
    for (let start = 0; start < items.length; start += BATCH_SIZE) {
      this.project.signal.throwIfAborted();
      const batch = await Promise.all(items.slice(start, start + BATCH_SIZE).map(runItem));
      for (const result of batch) results.push(...result);
      await this.yieldIfDue();
    }
    return results;
  }

  /** Reads a `Location` or a `LocationLink`. An unusable one makes the result incomplete. */
  parseLocation(value: unknown): ResolvedLocation | undefined {
    const fields = toRecord(value);
    const uri = fields.targetUri ?? fields.uri;
    const range = fields.targetSelectionRange ?? fields.selectionRange ?? fields.range;
    if (typeof uri !== 'string' || !isRange(range)) return this.reportMalformed();
    if (!this.filesByUri.has(uri)) this.filesByUri.set(uri, this.project.paths.resolveServerUri(uri));
    const file = this.filesByUri.get(uri);
    if (file === undefined)
      return void this.incompleteReasons.add(`${this.serverName} returned locations that are not files on this disk`);
    const converted = this.toProtocolRange(file, range);
    const corrected = converted.end.line === 0 ? this.getSource(file).correctBomOffset(converted) : converted;
    return { file, position: corrected.start, range: corrected };
  }

  /** Converts a range from the server that answered last, where that ends a line at U+2028 and U+2029. */
  toProtocolRange(file: string, range: Range): Range {
    if (this.lineTerminators !== 'lineSeparators' || !this.getSource(file).hasLineSeparator) return range;
    return convertRange(this.getSource(file).text, range, 'lineSeparators', 'protocol');
  }

  async parseLocations(values: readonly unknown[]): Promise<ResolvedLocation[]> {
    const locations: ResolvedLocation[] = [];
    for (const value of values) {
      const location = this.parseLocation(value);
      if (location) locations.push(location);
      await this.yieldIfDue();
    }
    return locations;
  }

  reportMalformed(): undefined {
    this.incompleteReasons.add(`part of the response from ${this.serverName} was malformed and is left out`);
    return undefined;
  }

  private readSource(file: string): SourceFile {
    const { sources } = this.project.cache;
    const key = this.getCacheKey(file);
    const source = sources.get(key) ?? new SourceFile(file, this.readText(file));
    // An empty text may represent a missing or unreadable file, which each call must record.
    if (source.text !== '') sources.set(key, source);
    return source;
  }

  /** Empty for an unreadable file, so that one such location does not fail the whole call. */
  private readText(file: string): string {
    try {
      return this.project.files.getText(file) ?? '';
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const displayPath = this.project.paths.getDisplayPath(file);
      this.incompleteReasons.add(error.message.replace(file, displayPath).replace(/\.$/, ''));
      return '';
    }
  }

  private getCacheKey(file: string): string {
    return `${this.project.files.getContentHash(file)} ${file}`;
  }
}
