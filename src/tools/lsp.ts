import { Refusal } from '../base/errors';
import { formatCount } from '../base/format';
import { comparePositions, deduplicatePositions, type FilePosition, getPositionKey } from '../base/positions';
import type { ToolResult } from '../base/result';
import { findCallees, findCallers, findEnclosingCallers, prepareCallHierarchy } from '../navigation/calls';
import { formatSignature } from '../navigation/declarationText';
import { findDefinitions, type Target } from '../navigation/definitions';
import { type HierarchyRow, traverseHierarchy } from '../navigation/hierarchy';
import { findImplementations } from '../navigation/implementations';
import { formatListing, type Listing, type Row } from '../navigation/listing';
import { getQualifiedName } from '../navigation/outline';
import type { Project } from '../navigation/project';
import { QueryContext } from '../navigation/queryContext';
import { describeType, explainUnresolved, listDocumentSymbols, listProblems, readSymbol } from '../navigation/reading';
import { addAliasReferences, findReferences } from '../navigation/references';
import { searchSymbols, type SymbolMatch } from '../navigation/search';
import { findTarget } from '../navigation/target';
import { findSubtypes, findSupertypes, prepareTypeHierarchy } from '../navigation/types';
import { findUnlistedReferences, type UnlistedReferences } from '../navigation/unlistedReferences';
import { findPossibleInUnserved, mayExtend } from '../navigation/unservedFiles';
import type { LspInput } from './definitions';

/** Runs one `lsp` call. */
export async function runQuery(project: Project, input: LspInput): Promise<ToolResult> {
  const context = new QueryContext(project);
  const { operation, depth = 1 } = input;
  switch (operation) {
    case 'documentSymbol':
      return listDocumentSymbols(context, await resolveFile(context, input), input);
    case 'diagnostics':
      return listProblems(context, await resolveFile(context, input), input);
    case 'workspaceSymbol':
      return formatListing(context, await listWorkspaceSymbols(context, input), input);
    case 'hover':
      return describeType(context, await findTarget(context, input));
    case 'readSymbol':
      return readSymbol(context, await findTarget(context, input), input);
    default:
      return formatListing(context, await LISTINGS[operation](context, await findTarget(context, input), depth), input);
  }
}

const LISTINGS = {
  goToDefinition: listDefinitions,
  goToTypeDefinition: listTypeDefinitions,
  goToImplementation: listImplementations,
  findReferences: listReferences,
  prepareCallHierarchy: listCallHierarchyRoot,
  incomingCalls: listIncomingCalls,
  outgoingCalls: listOutgoingCalls,
  supertypes: listSupertypes,
  subtypes: listSubtypes,
} satisfies Record<string, (context: QueryContext, target: Target, depth: number) => Promise<Listing>>;

async function resolveFile(context: QueryContext, input: LspInput): Promise<string> {
  if (input.filePath !== undefined) return context.resolveExistingFile(input.filePath);
  if (input.symbol !== undefined) return (await findTarget(context, input)).file;
  throw new Refusal(`${input.operation} needs \`filePath\`.`);
}

async function listDefinitions(context: QueryContext, target: Target): Promise<Listing> {
  const definitions = await findDefinitions(context, target);
  if (definitions.length > 0) return { noun: 'definition', rows: createSignatureRows(context, definitions) };
  if (!(await context.supports(target.file, 'textDocument/definition')))
    context.throwUnsupported('goToDefinition', 'Search for the name as text.');
  return { noun: 'definition', rows: [], emptyReason: await explainUnresolved(context, target) };
}

async function listTypeDefinitions(context: QueryContext, target: Target): Promise<Listing> {
  const requestTypes = async (): Promise<readonly unknown[]> =>
    (await context.requestAt(target, 'textDocument/typeDefinition')) ??
    context.throwUnsupported('goToTypeDefinition', 'Try hover.');
  let response = await requestTypes();
  if (response.length === 0) response = await context.waitUntilReady(target.file, []).then(requestTypes);
  return {
    noun: 'type definition',
    rows: createSignatureRows(context, await context.parseLocations(response)),
    emptyReason: `The type of ${target.name} may be built in, unnamed or unknown; hover shows it.`,
  };
}

async function listImplementations(context: QueryContext, target: Target): Promise<Listing> {
  const implementations = await findImplementations(context, target);
  const symbols = implementations.flatMap(({ file, position }) => context.getSource(file).getWordAt(position) ?? []);
  return {
    noun: 'implementation',
    rows: createSignatureRows(context, implementations),
    possible: await findPossibleInUnserved(context, [...symbols, target], mayExtend, implementations),
    emptyReason: `Nothing in the project implements or overrides ${target.name}; for a plain function, use goToDefinition.`,
  };
}

async function listReferences(context: QueryContext, target: Target): Promise<Listing> {
  const listed = await findReferences(context, target);
  if (listed.length === 0 && target.declaration) {
    context.incompleteReasons.add(
      `${context.serverName} returned no references to ${target.name}, not even its declaration: ` +
        'it may still be loading, or the build may exclude that code',
    );
  }
  const unlisted = await findUnlistedReferences(context, target, listed);
  const confirmed = await addAliasReferences(context, unlisted.confirmed, target.name);
  const rows = deduplicatePositions([...listed, ...confirmed]);
  return {
    noun: 'reference',
    rows,
    possible: collectPossible(context, unlisted),
    skipsIgnored: true,
    emptyReason: rows.length === 0 ? await explainUnresolved(context, target) : undefined,
  };
}

async function listCallHierarchyRoot(context: QueryContext, target: Target): Promise<Listing> {
  return { noun: 'function', rows: createSignatureRows(context, [await prepareCallHierarchy(context, target)]) };
}

async function listIncomingCalls(context: QueryContext, target: Target, depth: number): Promise<Listing> {
  const root = await prepareCallHierarchy(context, target);
  const listed = await findCallers(context, root);
  const unlisted = await findUnlistedReferences(
    context,
    { ...root, declaration: target.declaration },
    [root, ...listed.map(({ location }) => location)],
    { onlyCalls: true },
  );
  const listedKeys = new Set(listed.map(({ location }) => getPositionKey(location)));
  const confirmed = (await addAliasReferences(context, unlisted.confirmed, root.name)).filter(
    (reference) => !listedKeys.has(getPositionKey(reference)),
  );
  const rootEdges = [...listed, ...(await findEnclosingCallers(context, confirmed))];
  const rows = await traverseHierarchy(context, root, depth, (node) =>
    node === root ? Promise.resolve(rootEdges) : findCallers(context, node),
  );
  const formatCall = ({ node, location }: HierarchyRow): string =>
    `${node.kind === 'file' ? 'at' : 'in'} ${node.name}: ${context.getSource(location.file).getExcerpt(location.position)}`;
  const indirect = await findPossibleInUnserved(
    context,
    listExpandedNodes(rows, depth),
    ({ isCall }) => isCall === true,
    rows.map(({ location }) => location),
  );
  return {
    noun: 'call',
    subject: `to ${root.name}`,
    ...layOutHierarchy(context, rows, depth, formatCall),
    possible: deduplicatePositions([...collectPossible(context, unlisted), ...indirect]),
    emptyReason: 'It may be passed as a value, or called from outside the project; findReferences shows every use.',
  };
}

async function listOutgoingCalls(context: QueryContext, target: Target, depth: number): Promise<Listing> {
  const root = await prepareCallHierarchy(context, target);
  const rows = await traverseHierarchy(context, root, depth, (node) => findCallees(context, node));
  return {
    noun: 'function',
    subject: `called by ${root.name}`,
    ...layOutHierarchy(context, rows, depth),
    emptyReason: 'It calls nothing that the server can resolve; readSymbol shows its body.',
  };
}

async function listSupertypes(context: QueryContext, target: Target, depth: number): Promise<Listing> {
  const root = await prepareTypeHierarchy(context, target);
  const rows = await traverseHierarchy(context, root, depth, (node) => findSupertypes(context, node));
  return {
    noun: 'supertype',
    subject: `of ${root.name}`,
    ...layOutHierarchy(context, rows, depth),
    emptyReason: 'It extends and implements nothing that the server can resolve.',
  };
}

async function listSubtypes(context: QueryContext, target: Target, depth: number): Promise<Listing> {
  const root = await prepareTypeHierarchy(context, target);
  const rows = await traverseHierarchy(context, root, depth, (node) => findSubtypes(context, node));
  const layout = layOutHierarchy(context, rows, depth);
  return {
    noun: 'subtype',
    subject: `of ${root.name}`,
    ...layout,
    possible: await findPossibleInUnserved(context, [...listExpandedNodes(rows, depth), root], mayExtend, layout.rows),
    emptyReason: 'Nothing in the project names it as a base; goToImplementation may find structural implementations.',
  };
}

async function listWorkspaceSymbols(context: QueryContext, input: LspInput): Promise<Listing> {
  const query = (input.query ?? input.symbol ?? '').trim();
  if (query === '') throw new Refusal('workspaceSymbol needs `query`: a name, or part of one.');
  const serverFile = input.filePath === undefined ? undefined : context.resolveExistingFile(input.filePath);
  const { matches, possible } = await searchSymbols(context, query, serverFile);
  // Files with an exact match come first, so that paging never hides it.
  const exactFiles = new Set(matches.filter(({ name }) => name === query).map(({ file }) => file));
  const getSortKey = ({ file }: SymbolMatch): string => `${exactFiles.has(file) ? 0 : 1}${file}`;
  matches.sort((a, b) =>
    a.file === b.file ? comparePositions(a.position, b.position) : getSortKey(a) < getSortKey(b) ? -1 : 1,
  );
  const rows = matches.map((match) => ({
    ...match,
    formatText: () =>
      `${match.kind} ${getQualifiedName(match)}: ${context.getSource(match.file).getExcerpt(match.position)}`,
  }));
  const emptyReason = `No declaration in the project has ${JSON.stringify(query)} in its name. Dependencies are not searched.`;
  return { noun: 'symbol', rows, possible, layout: 'given', skipsIgnored: true, emptyReason };
}

/** Returns the possible uses, and marks the result as incomplete if some candidates were not examined. */
function collectPossible(context: QueryContext, { possible, unexaminedCount }: UnlistedReferences): readonly Row[] {
  if (unexaminedCount > 0) {
    context.incompleteReasons.add(
      `the name is so common that ${formatCount(unexaminedCount, 'other use')} of it went unexamined`,
    );
  }
  return possible;
}

/** The nodes whose own edges a hierarchy of this `depth` lists. */
function listExpandedNodes(rows: readonly HierarchyRow[], depth: number): Target[] {
  return rows.flatMap(({ node, level }) => (level + 1 < depth && !node.isLeaf ? [node] : []));
}

function createSignatureRows(context: QueryContext, locations: readonly FilePosition[]): Row[] {
  return deduplicatePositions(locations).map(({ file, position }) => ({
    file,
    position,
    formatText: () => formatSignature(context.getSource(file), position),
  }));
}

/** Without `formatRow`, each row shows a signature. */
function layOutHierarchy(
  context: QueryContext,
  hierarchyRows: readonly HierarchyRow[],
  depth: number,
  formatRow?: (row: HierarchyRow) => string,
): Pick<Listing, 'rows' | 'layout'> {
  const rows = hierarchyRows.map((row) => {
    const { file, position } = row.location;
    const suffix = row.annotation ? ` (${row.annotation})` : '';
    const formatText = async (): Promise<string> =>
      (formatRow?.(row) ?? (await formatSignature(context.getSource(file), position))) + suffix;
    return { file, position, level: row.level, formatText };
  });
  return depth > 1 ? { rows, layout: 'tree' } : { rows: deduplicatePositions(rows), layout: 'sorted' };
}
