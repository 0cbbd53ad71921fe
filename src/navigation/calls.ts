import { Refusal } from '../base/errors';
import { listWords } from '../base/identifiers';
import { ServerFailure } from '../base/languageService';
import { comparePositions, deduplicatePositions, type FilePosition, getPositionKey } from '../base/positions';
import { isRange, toArray, toRecord } from '../base/responses';
import { type Declaration, isCallable, isType, type NamedPosition } from '../languages/navigationSupport';
import { findDefinitions, groupByDefinition, type Target } from './definitions';
import { createTopLevelNode, type HierarchyEdge, type HierarchyNode, parseHierarchyItems } from './hierarchy';
import { createOutsideProjectTest } from './implementations';
import { classifyWord } from './occurrences';
import { findDeclarationAt, findEnclosingDeclaration } from './outline';
import type { QueryContext } from './queryContext';
import { findExportedNames, findReferences } from './references';
import { findNavigationSupport } from './sourceFile';

const VALUE_KINDS = new Set(['variable', 'constant', 'property', 'field']);
const PREPARE_METHOD = 'textDocument/prepareCallHierarchy';

/** The function that `target` names, as the root of a call hierarchy. */
export async function prepareCallHierarchy(context: QueryContext, target: Target): Promise<HierarchyNode> {
  const items = (await context.requestAt(target, PREPARE_METHOD)) ?? [];
  const [prepared] = await parseHierarchyItems(context, items.slice(0, 1));
  if (prepared) return prepared;
  const [definition] = await findDefinitions(context, target);
  const declaration = definition && (await findDeclarationAt(context, definition));
  if (
    declaration &&
    (isCallable(declaration) || isType(declaration) || ['variable', 'constant'].includes(declaration.kind))
  ) {
    return { ...declaration, declaration };
  }
  throw new Refusal(
    `${context.serverName} knows no function ${target.name} there. Use findReferences for other symbols.`,
  );
}

export async function findCallers(context: QueryContext, callee: HierarchyNode): Promise<HierarchyEdge[]> {
  // Finding the references opens the files that refer to the function only by an alias.
  const references = (await hasExportAlias(context, callee)) ? await findReferences(context, callee) : undefined;
  if (!references) await context.waitUntilReady(callee.file, [callee.name]);
  const [calls, isOutside] = await Promise.all([
    requestCalls(context, callee, 'incomingCalls'),
    createOutsideProjectTest(context, callee.file),
  ]);
  if (!calls) return findEnclosingCallers(context, references ?? (await findReferences(context, callee)));
  const edges: HierarchyEdge[] = [];
  for (const { from, fromRanges } of calls.map(toRecord)) {
    const [node] = await parseHierarchyItems(context, [from]);
    if (!node) continue;
    const source = context.getSource(node.file);
    const locations = toArray(fromRanges)
      .filter(isRange)
      .map((range) => context.toProtocolRange(source.file, range))
      .map((range) => source.correctBomOffset(range))
      .map((range) => ({ file: node.file, position: source.findWord(callee.name, range) ?? range.start }));
    for (const location of locations.length > 0 ? deduplicatePositions(locations) : [node])
      edges.push({ node, location });
  }
  const isPartial = isOutside !== undefined && (await context.findFilesContaining(callee.name)).some(isOutside);
  const listedFiles = new Set(edges.map(({ location }) => location.file));
  const omitted = (references ?? (isPartial ? await findReferences(context, callee) : [])).filter(
    ({ file }) => !listedFiles.has(file),
  );
  edges.push(...(await findEnclosingCallers(context, omitted)));
  // A server may list a caller once for each of its calls, each time with all of them.
  const uniqueEdges = new Map(edges.map((edge) => [getPositionKey(edge.location), edge]));
  return [...uniqueEdges.values()].sort(
    ({ location: a }, { location: b }) => a.file.localeCompare(b.file) || comparePositions(a.position, b.position),
  );
}

/** Pairs each of the `references` that is a call with the function that contains it. */
export async function findEnclosingCallers(
  context: QueryContext,
  references: readonly FilePosition[],
): Promise<HierarchyEdge[]> {
  const edges = await context.mapInBatches(references, async (location) => {
    const source = context.getSource(location.file);
    const name = source.getWordAt(location.position)?.name ?? '';
    const usage = classifyWord(await source.parse(), name, source.document.offsetAt(location.position));
    // In unparsed text, a declaration looks like a call.
    if (!usage?.isCall || (usage.role === 'unknown' && (await findDeclarationAt(context, location)))) return [];
    const node = (await findEnclosingDeclaration(context, location)) ?? createTopLevelNode(location.file);
    return [{ location, node }];
  });
  return edges.flat();
}

export async function findCallees(context: QueryContext, caller: HierarchyNode): Promise<HierarchyEdge[]> {
  const calls = await requestCalls(context, caller, 'outgoingCalls');
  const items = calls?.map((call) => toRecord(call).to);
  const listed = items && (await parseHierarchyItems(context, items));
  const nodes = listed
    ? [...listed, ...(await findCalledValues(context, caller, listed))]
    : await resolveCallsInBody(context, caller);
  return deduplicatePositions(nodes).map((node) => ({ node, location: node }));
}

async function hasExportAlias(context: QueryContext, { file, name }: HierarchyNode): Promise<boolean> {
  if (!findNavigationSupport(file)?.listExportedNames) return false;
  const occurrences = (await context.findLanguageOccurrences(name, file)).filter(({ isCall }) => !isCall);
  return (await findExportedNames(context, occurrences)).some((other) => other !== name);
}

async function requestCalls(
  context: QueryContext,
  node: HierarchyNode,
  direction: 'incomingCalls' | 'outgoingCalls',
): Promise<readonly unknown[] | undefined> {
  if (node.item === undefined) return undefined;
  const method = `callHierarchy/${direction}`;
  try {
    return await context.request(node.file, method, { item: node.item });
  } catch (error) {
    // A server may accept only the items that it prepared, not those that it returned as callers.
    if (!(error instanceof ServerFailure) || error.kind !== 'rejected') throw error;
    const [item] = (await context.requestAt(node, PREPARE_METHOD)) ?? [];
    if (item === undefined) throw error;
    return context.request(node.file, method, { item });
  }
}

async function listCallsInBody(context: QueryContext, declaration: Declaration): Promise<NamedPosition[]> {
  const parsed = await context.parseFile(declaration.file);
  const { file, text, document } = parsed;
  const start = document.offsetAt(declaration.position) + declaration.name.length;
  return listWords(text.slice(start, document.offsetAt(declaration.range.end)))
    .filter(({ name, offset }) => classifyWord(parsed, name, start + offset)?.isCall)
    .map(({ name, offset }) => ({ file, position: document.positionAt(start + offset), name }));
}

/** The non-local variables that `caller` calls, for a server that lists only functions. */
async function findCalledValues(
  context: QueryContext,
  caller: HierarchyNode,
  listed: readonly HierarchyNode[],
): Promise<HierarchyNode[]> {
  if (!findNavigationSupport(caller.file)?.omitsCalledValues) return [];
  const declaration = await findDeclarationAt(context, caller);
  if (!declaration || isType(declaration)) return [];
  const listedNames = new Set(listed.map(({ name }) => name));
  const calls = (await listCallsInBody(context, declaration)).filter(({ name }) => !listedNames.has(name));
  const values = await context.mapInBatches(calls, async (call) => {
    // The calls in a nested function belong to that function.
    const enclosing = await findEnclosingDeclaration(context, call);
    if (enclosing && comparePositions(enclosing.position, caller.position) > 0) return undefined;
    const definitions = await context.requestDefinitions(call);
    const declarations = await context.mapInBatches(definitions, (found) => findDeclarationAt(context, found));
    return declarations.find((other) => other && !other.isLocal && VALUE_KINDS.has(other.kind));
  });
  return values.filter((value) => value !== undefined);
}

/** For a server without outgoing calls: the definition of each name that the body calls. */
async function resolveCallsInBody(context: QueryContext, caller: HierarchyNode): Promise<HierarchyNode[]> {
  const target = { ...caller, declaration: await findDeclarationAt(context, caller) };
  const [definition = caller] = await findDefinitions(context, target);
  const declaration =
    (await findDeclarationAt(context, definition)) ??
    context.throwUnsupported(`the body of ${caller.name}`, 'Read its file.');
  const nodes: HierarchyNode[] = [];
  const unresolvedNames = new Set<string>();
  for (const { members, definitions } of await groupByDefinition(
    context,
    await listCallsInBody(context, declaration),
  )) {
    const [{ name }] = members;
    const [callee] = definitions;
    if (!callee) unresolvedNames.add(name);
    else if (members.some((member) => getPositionKey(member) !== getPositionKey(callee)))
      nodes.push({ ...callee, name, kind: 'function' });
  }
  if (unresolvedNames.size > 0) {
    context.incompleteReasons.add(
      `${context.serverName} could not resolve these calls in ${caller.name}: ${[...unresolvedNames].join(', ')}`,
    );
  }
  return nodes;
}
