import { escapeRegExp } from '../base/identifiers';
import { deduplicatePositions } from '../base/positions';
import { toRecord } from '../base/responses';
import { isDataFile } from '../languages/dataFiles';
import type { Declaration } from '../languages/navigationSupport';
import { isComponent } from '../languages/projects';
import { findDeclaredName } from './declarationText';
import type { Row } from './listing';
import { mayDeclare } from './occurrences';
import { findDeclarationAt, getKindName, getOutline, splitName } from './outline';
import type { QueryContext } from './queryContext';
import { findNavigationSupport } from './sourceFile';
import { findUnservedOccurrences, parseUnservedCode } from './unservedFiles';

export type SymbolMatch = Pick<Declaration, 'file' | 'position' | 'name' | 'containers' | 'kind'>;

/** A file, with its words that contain the query. */
interface CandidateFile {
  readonly file: string;
  readonly names: readonly string[];
}

/** The lengths at which servers are known to truncate their response without saying so. */
const SERVER_LIMITS = new Set([100, 256]);
const MAX_NAMES = 32;
const MAX_OUTLINES = 200;

/**
 * The declarations whose name contains `query`, ignoring case. Only the servers of files that contain it are queried,
 * or only that of `serverFile`. `possible` is from files that no server analyses.
 */
export async function searchSymbols(
  context: QueryContext,
  query: string,
  serverFile: string | undefined,
): Promise<{ matches: SymbolMatch[]; possible: Row[] }> {
  const { project } = context;
  const qualifiers = splitName(query);
  const substring = (qualifiers.pop() ?? query).toLowerCase();
  const byServer = new Map<string | undefined, { file: string; candidates: CandidateFile[] }>();
  if (serverFile !== undefined) byServer.set(project.getServerKey(serverFile), { file: serverFile, candidates: [] });
  const possible: Row[] = [];
  for (const candidate of await findCandidateFiles(context, new RegExp(escapeRegExp(substring), 'gi'))) {
    const { file } = candidate;
    const serverKey = project.getServerKey(file);
    if (context.hasEmbeddedCode(file) || (serverKey === undefined && isComponent(file))) {
      possible.push(...(await findUnservedDeclarations(context, candidate)));
      continue;
    }
    if (serverFile === undefined && !byServer.has(serverKey)) byServer.set(serverKey, { file, candidates: [] });
    byServer.get(serverKey)?.candidates.push(candidate);
  }
  const responses = await context.mapInBatches(
    [...byServer.values()],
    async ({ file, candidates }) =>
      (await searchIndex(context, file, candidates, substring)) ?? searchOutlines(context, candidates, substring),
  );
  const owner = qualifiers.at(-1)?.toLowerCase();
  const matches = await context.mapInBatches(deduplicatePositions(responses.flat()), async (match) => {
    if (!project.paths.isOwn(match.file) || (await context.isImport(match))) return [];
    if (owner === undefined) return [match];
    // Some servers' indexes omit the containers.
    const { containers } = match.containers.length > 0 ? match : ((await findDeclarationAt(context, match)) ?? match);
    return containers.at(-1)?.toLowerCase() === owner ? [{ ...match, containers }] : [];
  });
  return { matches: matches.flat(), possible };
}

async function findCandidateFiles(context: QueryContext, pattern: RegExp): Promise<CandidateFile[]> {
  const { files, cache } = context.project;
  const candidates: CandidateFile[] = [];
  for (const file of files.listSources()) {
    if (isDataFile(file)) continue;
    const key = `names ${pattern.source} ${file}`;
    const { content } = files.getCode(file);
    const names =
      cache.get<string>(key, content.contentHash) ??
      cache.set(key, content.contentHash, listMatchingNames(content.getTextOrNull() ?? '', pattern));
    if (names.length > 0) candidates.push({ file, names });
    await context.yieldIfDue();
  }
  return candidates;
}

/** The whole words around the matches of `pattern`. */
function listMatchingNames(text: string, pattern: RegExp): string[] {
  const names = new Set<string>();
  for (const { 0: match, index } of text.matchAll(pattern)) {
    const prefix = /[\w$]*$/.exec(text.slice(Math.max(0, index - 64), index))?.[0] ?? '';
    const suffix = /^[\w$]*/.exec(text.slice(index + match.length, index + match.length + 64))?.[0] ?? '';
    if (names.add(prefix + match + suffix).size >= MAX_NAMES) break;
  }
  return [...names];
}

async function findUnservedDeclarations(context: QueryContext, { file, names }: CandidateFile): Promise<Row[]> {
  const code = await parseUnservedCode(context, file);
  const occurrences = await Promise.all(names.map((name) => findUnservedOccurrences(code, name)));
  return occurrences.flat().filter(({ role }) => role === 'declaration' || role === 'binding');
}

async function searchIndex(
  context: QueryContext,
  file: string,
  candidates: readonly CandidateFile[],
  substring: string,
): Promise<SymbolMatch[] | undefined> {
  if (!(await context.supports(file, 'workspace/symbol'))) return undefined;
  // One name from each file is enough to load its project.
  await context.waitUntilReady(file, [...new Set(candidates.flatMap(({ names }) => names.slice(0, 1)))]);
  const symbols = (await context.request(file, 'workspace/symbol', { query: substring })) ?? [];
  const matches: SymbolMatch[] = [];
  for (const symbol of symbols) {
    const { name: label, kind, containerName, location: rawLocation } = toRecord(symbol);
    // A server's own URI scheme names a built-in library, and the result lists only the project's symbols.
    if (/^(?!file:)[a-z]{2,}:/.test(String(toRecord(rawLocation).uri))) continue;
    const containers = typeof label === 'string' ? splitName(label) : [];
    const name = containers.pop() ?? context.reportMalformed();
    const location = name?.toLowerCase().includes(substring) ? context.parseLocation(rawLocation) : undefined;
    if (name === undefined || !location) continue;
    // Where directories are imported, the container is the package's import path.
    const isImportPath = findNavigationSupport(location.file)?.importsDirectories;
    if (containers.length === 0 && typeof containerName === 'string' && !isImportPath)
      containers.push(...splitName(containerName).filter(Boolean));
    const position = await findDeclaredName(context.getSource(location.file), name, location.range);
    matches.push({ ...location, position: position ?? location.position, name, containers, kind: getKindName(kind) });
    await context.yieldIfDue();
  }
  // Fuzzy matches rank last, so a response that has some contains every substring match.
  if (SERVER_LIMITS.has(symbols.length) && matches.length === symbols.length)
    context.incompleteReasons.add(`${context.serverName} stops at ${symbols.length} symbols; give more of the name`);
  return matches;
}

/** For a server without `workspace/symbol`. */
async function searchOutlines(
  context: QueryContext,
  candidates: readonly CandidateFile[],
  substring: string,
): Promise<SymbolMatch[]> {
  const declaring = await context.mapInBatches(candidates, async ({ file, names }) => {
    const occurrences = await Promise.all(names.map((name) => context.findOccurrences(file, name)));
    return names.length >= MAX_NAMES || occurrences.flat().some(mayDeclare) ? [{ file }] : [];
  });
  const files = declaring.flat();
  if (files.length > MAX_OUTLINES)
    context.incompleteReasons.add(`${files.length - MAX_OUTLINES} more files were not searched; give more of the name`);
  const outlines = await context.mapInBatches(files.slice(0, MAX_OUTLINES), async ({ file }) => {
    const outline = await getOutline(context, file);
    if (!outline) context.incompleteReasons.add(`${context.serverName} lists no symbols`);
    return outline ?? [];
  });
  return outlines.flat().filter(({ name, isLocal }) => !isLocal && name.toLowerCase().includes(substring));
}
