import { Refusal } from '../base/errors';
import { indexOfWord } from '../base/identifiers';
import { ServerFailure } from '../base/languageService';
import { type FilePosition, formatPosition, toLineNumber, toPosition } from '../base/positions';
import { isDataFile } from '../languages/dataFiles';
import { type Declaration, isType, type NamedPosition, type Occurrence } from '../languages/navigationSupport';
import {
  deduplicateSymbols,
  findDeclarations,
  findFileDeclarations,
  isQualifiedBy,
  type SymbolQuery,
} from './declarations';
import { groupByDefinition, type SymbolGroup, type Target } from './definitions';
import type { HierarchyNode } from './hierarchy';
import { classifyWord, mayDeclare } from './occurrences';
import { findDeclarationAt, getQualifiedName, splitName } from './outline';
import type { QueryContext } from './queryContext';
import { findNavigationSupport } from './sourceFile';
import { findSupertypes } from './types';

export interface TargetInput {
  readonly symbol?: string;
  readonly filePath?: string;
  readonly line?: number;
  readonly character?: number;
}

const MAX_CANDIDATES = 20;
const MAX_USES = 48;
const MAX_INHERITANCE_DEPTH = 12;

/** The one symbol that the input names. Otherwise throws a `Refusal` that lists the candidates. */
export async function findTarget(
  context: QueryContext,
  { symbol, filePath, line, character }: TargetInput,
): Promise<Target> {
  const query = symbol === undefined ? undefined : parseSymbol(symbol);
  if (filePath === undefined) {
    if (query && line === undefined) return findInProject(context, query);
    throw new Refusal(
      query ? '`line` needs `filePath`.' : 'no target. Give `symbol`, or `filePath` with `line` and `character`.',
    );
  }
  const file = context.resolveExistingFile(filePath);
  if (line === undefined) {
    if (query) return findInFile(context, file, query);
    throw new Refusal('no target in that file. Give `symbol`, or `line` and `character`.');
  }
  const origin = resolvePosition(context, file, line, character);
  const word = character === undefined ? undefined : context.getSource(file).getWordAt(origin.position);
  if (word && (!query || word.name === query.name) && !(await isKeyword(context, word))) return word;
  if (query) return findOnLine(context, origin, query);
  const cause =
    character === undefined ? '`line` alone names no symbol' : `no symbol at ${formatFilePosition(context, origin)}`;
  throw new Refusal(`${cause}. Give one of the line's names as \`symbol\`.\n${await formatLineHint(context, origin)}`);
}

export function resolvePosition(context: QueryContext, file: string, line: number, character?: number): FilePosition {
  const { lineCount } = context.getSource(file).document;
  if (line > lineCount)
    throw new Refusal(`${context.project.paths.getDisplayPath(file)} ends at line ${lineCount}, before line ${line}.`);
  return { file, position: toPosition(line, character) };
}

export function formatFilePosition(context: QueryContext, { file, position }: FilePosition): string {
  return `${context.project.paths.getDisplayPath(file)}:${formatPosition(position)}`;
}

/** The line, and the names on it with their positions. */
export async function formatLineHint(context: QueryContext, { file, position }: FilePosition): Promise<string> {
  const source = context.getSource(file);
  const clamped = { ...position, character: Math.min(position.character, source.getLine(position.line).length) };
  const names: string[] = [];
  for (const word of source.listWordsNear(clamped))
    if (!(await isKeyword(context, word))) names.push(`${word.name} (${formatPosition(word.position)})`);
  const list = names.slice(0, MAX_CANDIDATES).join(', ') || 'none';
  return `  ${toLineNumber(position.line)}: ${source.getExcerpt(clamped)}\n  Names on this line: ${list}`;
}

/** A reserved word can still be the name of a member, such as `catch`. */
async function isKeyword(context: QueryContext, { file, position, name }: NamedPosition): Promise<boolean> {
  if (!findNavigationSupport(file)?.keywords.has(name)) return false;
  const parsed = await context.parseFile(file);
  const role = classifyWord(parsed, name, parsed.document.offsetAt(position))?.role;
  return role === undefined || role === 'unknown';
}

function parseSymbol(symbol: string): SymbolQuery {
  const text = symbol.trim();
  const qualifiers = splitName(text.replace(/(?<=\w)#/, '.'));
  return { text, name: qualifiers.pop() ?? text, qualifiers };
}

async function findInProject(context: QueryContext, query: SymbolQuery): Promise<Target> {
  const owner = query.qualifiers.at(-1);
  const owners = new Set(owner === undefined ? [] : await context.findFilesContaining(owner));
  const isSearched = (file: string): boolean =>
    !isDataFile(file) && (owner === undefined || owners.has(file) || indexOfWord(file, owner) >= 0);
  const occurrences = await context.findProjectOccurrences(query.name, isSearched);
  const declarations = await findDeclarations(context, occurrences, query);
  // A name that the project only uses, such as a library's, is followed from each file's first use.
  const firstUses = [
    ...new Map(
      occurrences.toReversed().map((occurrence) => [`${occurrence.receiver} ${occurrence.file}`, occurrence]),
    ).values(),
  ];
  const target =
    (await selectDeclaration(context, declarations, query)) ??
    (await findInherited(context, query)) ??
    (await selectUse(context, firstUses.reverse(), query));
  if (target) return target;
  if (context.incompleteReasons.size > 0)
    throw new ServerFailure(
      'noEvidence',
      `${query.text} was not found, but ${[...context.incompleteReasons].join('; ')}`,
    );
  const alternative = owner === undefined ? 'use workspaceSymbol with part of the name' : `try ${query.name} alone`;
  throw new Refusal(
    `no symbol ${query.text} was found in the project's code. Check the spelling, add \`filePath\`, or ${alternative}.`,
  );
}

/** Resolves `Class.method` if the class inherits the method. */
async function findInherited(
  context: QueryContext,
  { text, name, qualifiers }: SymbolQuery,
): Promise<Target | undefined> {
  const owner = qualifiers.at(-1);
  if (owner === undefined) return undefined;
  const occurrences = await context.findProjectOccurrences(owner, (file) => !isDataFile(file));
  const declaring = occurrences.filter(({ role }) => role === 'declaration');
  const types = (
    await findDeclarations(context, declaring, { text, name: owner, qualifiers: qualifiers.slice(0, -1) })
  ).filter(isType);
  const findNearest = async (type: HierarchyNode, depth: number): Promise<Declaration[]> => {
    const own = await findFileDeclarations(context, type.file, { text, name, qualifiers: [type.name] });
    if (own.length > 0 || depth >= MAX_INHERITANCE_DEPTH) return own;
    const found: Declaration[] = [];
    for (const { node } of await findSupertypes(context, type)) {
      // The first base that has the member takes precedence.
      if (found.length === 0) found.push(...(await findNearest(node, depth + 1)));
    }
    return found;
  };
  const found = await context.mapInBatches(types, (type) => findNearest(type, 0));
  return selectDeclaration(context, found.flat(), { text, name, qualifiers });
}

async function findInFile(context: QueryContext, file: string, query: SymbolQuery): Promise<Target> {
  const occurrences = await context.findOccurrences(file, query.name);
  const needsOutline = occurrences.length === 0 || occurrences.some(mayDeclare);
  const declarations = needsOutline ? await findFileDeclarations(context, file, query) : [];
  const imported = query.qualifiers.length === 0 ? occurrences.find(({ role }) => role === 'import') : undefined;
  if (imported && declarations.every(({ isLocal }) => isLocal))
    return { file, position: imported.position, name: query.name };
  const target =
    (await selectDeclaration(context, declarations, query)) ?? (await selectUse(context, occurrences, query));
  if (target) return target;
  const displayPath = context.project.paths.getDisplayPath(file);
  throw new Refusal(
    `no symbol ${query.text} in the code of ${displayPath}. Leave out \`filePath\`, or list the file with documentSymbol.`,
  );
}

async function findOnLine(context: QueryContext, origin: FilePosition, query: SymbolQuery): Promise<Target> {
  const { line } = origin.position;
  const occurrences = await context.findOccurrences(origin.file, query.name);
  const onLine = occurrences.filter(({ position }) => position.line === line);
  const use = await selectUse(context, onLine, query);
  if (use) return use;
  const declarations = await findFileDeclarations(context, origin.file, query);
  const enclosing = declarations.findLast(({ range }) => range.start.line <= line && line <= range.end.line);
  if (enclosing) return toTarget(enclosing);
  const lines = [...new Set(occurrences.map(({ position }) => toLineNumber(position.line)))].slice(0, MAX_CANDIDATES);
  const linesHint = lines.length > 0 ? ` ${query.name} occurs on these lines: ${lines.join(', ')}.` : '';
  const displayPath = context.project.paths.getDisplayPath(origin.file);
  throw new Refusal(
    `no symbol ${query.text} on line ${toLineNumber(line)} of ${displayPath}.${linesHint}\n${await formatLineHint(context, origin)}`,
  );
}

async function selectDeclaration(
  context: QueryContext,
  declarations: readonly Declaration[],
  query: SymbolQuery,
): Promise<Target | undefined> {
  const symbols = await deduplicateSymbols(context, declarations);
  if (symbols.length > 1)
    throw createAmbiguityRefusal(context, query, symbols, (symbol) => `${symbol.kind} ${getQualifiedName(symbol)}: `);
  return symbols[0] && toTarget(symbols[0]);
}

async function selectUse(
  context: QueryContext,
  uses: readonly Occurrence[],
  query: SymbolQuery,
): Promise<Target | undefined> {
  const [first] = uses;
  if (!first) return undefined;
  const toUseTarget = ({ file, position }: FilePosition): Target => ({ file, position, name: query.name });
  if (uses.length === 1 && query.qualifiers.length === 0) return toUseTarget(first);
  const groups = await groupByDefinition(context, uses.slice(0, MAX_USES));
  const matching: SymbolGroup<Occurrence>[] = [];
  for (const group of groups) if (await matchesQualifiers(context, group, query)) matching.push(group);
  const resolved = matching.filter(({ definitions }) => definitions.length > 0);
  if (resolved.length > 1)
    throw createAmbiguityRefusal(
      context,
      query,
      resolved.map(({ members }) => members[0]),
      () => '',
    );
  if (resolved[0]) return { ...toUseTarget(resolved[0].members[0]), definitions: resolved[0].definitions };
  return matching[0] && toUseTarget(matching[0].members[0]);
}

/** A use matches `A.b` if its receiver is `A`, or if it resolves to the `b` that `A` declares. */
async function matchesQualifiers(
  context: QueryContext,
  { members, definitions }: SymbolGroup<Occurrence>,
  { qualifiers }: SymbolQuery,
): Promise<boolean> {
  if (qualifiers.length === 0 || members.some(({ receiver }) => receiver === qualifiers.at(-1))) return true;
  const declaration = definitions[0] && (await findDeclarationAt(context, definitions[0]));
  return declaration !== undefined && isQualifiedBy(declaration, qualifiers);
}

function toTarget(declaration: Declaration): Target {
  return { file: declaration.file, position: declaration.position, name: declaration.name, declaration };
}

function createAmbiguityRefusal<Item extends FilePosition>(
  context: QueryContext,
  query: SymbolQuery,
  candidates: readonly Item[],
  formatLabel: (item: Item) => string,
): Refusal {
  const rows = candidates
    .slice(0, MAX_CANDIDATES)
    .map(
      (candidate) =>
        `  ${formatFilePosition(context, candidate)} ${formatLabel(candidate)}${context.getSource(candidate.file).getExcerpt(candidate.position)}`,
    );
  if (candidates.length > rows.length) rows.push(`  ${candidates.length - rows.length} more`);
  const heading = `${query.text} is ambiguous. Write it as Class.method, or add the \`filePath\` and \`line\` of one of these:`;
  return new Refusal(
    [heading, ...rows, ...[...context.incompleteReasons].map((reason) => `Incomplete: ${reason}`)].join('\n'),
  );
}
