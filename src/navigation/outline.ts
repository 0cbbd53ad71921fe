import type { Position, Range } from 'vscode-languageserver-protocol';
import { toUri } from '../base/paths';
import { comparePositions, contains, type FilePosition } from '../base/positions';
import { isRange, toArray, toRecord } from '../base/responses';
import { isDataFile } from '../languages/dataFiles';
import { type Declaration, isCallable } from '../languages/navigationSupport';
import { findDeclaredName } from './declarationText';
import { classifyWord } from './occurrences';
import type { QueryContext } from './queryContext';
import { type SourceFile, findNavigationSupport, truncate } from './sourceFile';

interface OutlineEntry {
  readonly name: string;
  readonly kind: string;
  readonly range: Range;
  readonly selectionRange: Range;
}

/** Indexed by `SymbolKind`, which starts at 1. */
const KIND_NAMES = (
  'symbol file module namespace package class method property field constructor enum interface function variable constant ' +
  'string number boolean array object key null member struct event operator type'
).split(' ');

export function getKindName(kind: unknown): string {
  return (typeof kind === 'number' ? KIND_NAMES[kind] : undefined) ?? 'symbol';
}

export function getQualifiedName({ containers, name }: Pick<Declaration, 'containers' | 'name'>): string {
  return truncate([...containers, name].join('.'), 120);
}

/** Splits `Class.method` and the servers' forms of it: `(*T).Method`, `ns::f`, `List[T].Add`, `(get) size`, `run()`. */
export function splitName(text: string): string[] {
  const plainName = text
    .replace(/^\((?:get|set)\) |(?<=\)) : .*$/g, '')
    .replace(/(?<=\w)(?:\[[^\]]*\]|<[^>]*>|\([^()]*\)$)/g, '');
  const segments = plainName.replace(/^\(\*?(\w+)\)/, '$1').split(/\.|::/);
  return segments.every((segment) => /^[^\s()]+$/.test(segment)) ? segments : [text];
}

/** The declarations of `file` in preorder. Undefined if its server does not support outlines. */
export async function getOutline(context: QueryContext, file: string): Promise<readonly Declaration[] | undefined> {
  const { files, cache } = context.project;
  const key = `outline ${context.project.getServerKey(file)} ${file}`;
  const contentHash = files.getContentHash(file);
  const cached = cache.get<Declaration>(key, contentHash);
  if (cached) return cached;
  const symbols = await context.request(file, 'textDocument/documentSymbol', { textDocument: { uri: toUri(file) } });
  if (!symbols) return undefined;
  const outline = await nestEntries(context, context.getSource(file), await flattenSymbols(context, file, symbols));
  // An empty outline may come from a server that is still loading.
  const isFinal = outline.length > 0 && context.incompleteReasons.size === 0 && context.editorServiceNames.size === 0;
  return isFinal ? cache.set(key, contentHash, outline) : outline;
}

/** The declaration whose name starts at `position`. */
export async function findDeclarationAt(
  context: QueryContext,
  { file, position }: FilePosition,
): Promise<Declaration | undefined> {
  const outline = (await getOutline(context, file)) ?? [];
  return outline.find((declaration) => comparePositions(declaration.position, position) === 0);
}

/** The innermost named function that contains `position`, or else the outermost declaration. */
export async function findEnclosingDeclaration(
  context: QueryContext,
  { file, position }: FilePosition,
): Promise<Declaration | undefined> {
  const enclosing = ((await getOutline(context, file)) ?? []).filter(({ range }) => contains(range, position));
  return (
    enclosing.findLast((declaration) => isCallable(declaration) && !declaration.name.includes(' ')) ?? enclosing[0]
  );
}

async function flattenSymbols(
  context: QueryContext,
  file: string,
  symbols: readonly unknown[],
): Promise<OutlineEntry[]> {
  const entries: OutlineEntry[] = [];
  const queue = [...symbols];
  for (const symbol of queue) {
    const { name, kind, children, location, selectionRange, range = toRecord(location).range } = toRecord(symbol);
    if (typeof name === 'string' && isRange(range)) {
      const nameRange = isRange(selectionRange) ? selectionRange : range;
      entries.push({
        name,
        kind: getKindName(kind),
        range: context.toProtocolRange(file, range),
        selectionRange: context.toProtocolRange(file, nameRange),
      });
    } else {
      context.reportMalformed();
    }
    for (const child of toArray(children)) queue.push(child);
    await context.yieldIfDue();
  }
  return entries.sort(
    (a, b) => comparePositions(a.range.start, b.range.start) || comparePositions(b.range.end, a.range.end),
  );
}

/** Nests by range, which works both for servers that return a tree and for those that return a list. */
async function nestEntries(
  context: QueryContext,
  source: SourceFile,
  entries: readonly OutlineEntry[],
): Promise<Declaration[]> {
  const outline: Declaration[] = [];
  const stack: Declaration[] = [];
  const support = findNavigationSupport(source.file);
  for (const entry of entries) {
    const { kind, range } = entry;
    const qualifiers = isDataFile(source.file) ? [entry.name] : splitName(entry.name);
    const name = qualifiers.pop() ?? entry.name;
    const position = await findEntryName(source, name, entry);
    stack.length = stack.findLastIndex((outer) => strictlyContains(outer.range, range)) + 1;
    let parent = stack.at(-1);
    // A field that a method assigns, or that a constructor parameter declares, is a member of the class.
    if (parent?.parent && isCallable(parent)) {
      const usage = classifyWord(await source.parse(), name, source.document.offsetAt(position));
      if (usage?.owner === 'class') parent = parent.parent;
    }
    const containers = [
      ...(parent ? [...parent.containers, support?.getContainerName?.(parent.name) ?? parent.name] : []),
      ...qualifiers,
    ];
    const isLocal = parent !== undefined && (parent.isLocal || isCallable(parent));
    const declaration = { file: source.file, position, name, containers, kind, range, parent, isLocal };
    outline.push(declaration);
    stack.push(declaration);
    await context.yieldIfDue();
  }
  return outline;
}

async function findEntryName(source: SourceFile, name: string, entry: OutlineEntry): Promise<Position> {
  const { range, selectionRange } = entry;
  // The range of `object.name = function () {}` may cover only the function.
  const linePrefix = { start: { line: range.start.line, character: 0 }, end: range.start };
  return (
    (await findDeclaredName(source, name, selectionRange)) ??
    (await findDeclaredName(source, name, range)) ??
    (await findDeclaredName(source, name, linePrefix)) ??
    selectionRange.start
  );
}

function strictlyContains(outer: Range, inner: Range): boolean {
  const isEqual = comparePositions(outer.start, inner.start) === 0 && comparePositions(outer.end, inner.end) === 0;
  return !isEqual && contains(outer, inner.start) && contains(outer, inner.end);
}
