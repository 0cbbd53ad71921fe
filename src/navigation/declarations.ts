import path from 'node:path';
import { contains, getNameRange, getPositionKey } from '../base/positions';
import { type Declaration, isCallable, isType, type Occurrence } from '../languages/navigationSupport';
import { groupByDefinition, hasBody } from './definitions';
import { mayDeclare } from './occurrences';
import { getOutline, getQualifiedName } from './outline';
import { BATCH_SIZE, type QueryContext } from './queryContext';
import { findNavigationSupport } from './sourceFile';

/** The `symbol` input, split into its name and qualifiers. */
export interface SymbolQuery {
  readonly text: string;
  readonly name: string;
  readonly qualifiers: readonly string[];
}

const MAX_OUTLINES = 160;

/** Whether `qualifiers` name the declaration's containers, optionally preceded by its module or directories. */
export function isQualifiedBy({ file, containers }: Declaration, qualifiers: readonly string[]): boolean {
  const { dir, name } = path.parse(file);
  const directories = dir.split(path.sep);
  const scopes = [containers, [...directories, name, ...containers], [...directories, ...containers]];
  return scopes.some((scope) =>
    qualifiers.every((qualifier, index) => scope.at(index - qualifiers.length) === qualifier),
  );
}

/** The declarations in `file` that match `query`, without the imports that some servers list in an outline. */
export async function findFileDeclarations(
  context: QueryContext,
  file: string,
  query: SymbolQuery,
): Promise<Declaration[]> {
  const declarations: Declaration[] = [];
  const outline = (await getOutline(context, file)) ?? [];
  for (const declaration of [...outline, ...(await findAssignedFields(context, file, outline, query.name))]) {
    if (declaration.name !== query.name || !isQualifiedBy(declaration, query.qualifiers)) continue;
    if (!(await context.isImport(declaration))) declarations.push(declaration);
  }
  return declarations;
}

/**
 * The declarations among `occurrences`. Outlines of the few files that may declare the name cost less than a workspace
 * search, need no index, and start no unrelated server.
 */
export async function findDeclarations(
  context: QueryContext,
  occurrences: readonly Occurrence[],
  query: SymbolQuery,
): Promise<Declaration[]> {
  const certain = occurrences.filter(({ role }) => role === 'declaration');
  const possible = occurrences.filter((use) => mayDeclare(use) && context.project.getServerKey(use.file) !== undefined);
  const files = [...new Set([...certain, ...possible].map(({ file }) => file))].map((file) => ({ file }));
  const declarations: Declaration[] = [];
  let searchedCount = 0;
  // A full batch of declarations already proves that the name is ambiguous.
  while (
    searchedCount < Math.min(files.length, MAX_OUTLINES) &&
    declarations.filter(({ isLocal }) => !isLocal).length < BATCH_SIZE
  ) {
    const batch = files.slice(searchedCount, (searchedCount += BATCH_SIZE));
    const found = await context.mapInBatches(batch, ({ file }) => findFileDeclarations(context, file, query));
    declarations.push(...found.flat());
  }
  if (searchedCount < files.length)
    context.incompleteReasons.add(
      `${files.length - searchedCount} more files contain ${query.name} and were not searched`,
    );
  return declarations;
}

/**
 * One declaration for each symbol: overloads count once, as do a prototype and its body. Local declarations are kept
 * only if there is no other.
 */
export async function deduplicateSymbols(
  context: QueryContext,
  declarations: readonly Declaration[],
): Promise<Declaration[]> {
  const nonLocal = declarations.filter(({ isLocal }) => !isLocal);
  const byScope = new Map<string, Declaration>();
  for (const declaration of nonLocal.length > 0 ? nonLocal : declarations) {
    const scope = declaration.isLocal && declaration.parent ? getPositionKey(declaration.parent) : declaration.file;
    const key = `${getQualifiedName(declaration)} ${scope}`;
    const first = byScope.get(key);
    if (!first || (hasBody(context, declaration) && !hasBody(context, first))) byScope.set(key, declaration);
  }
  const symbols = [...byScope.values()];
  const names = symbols.map(getQualifiedName);
  // Methods of different classes are never one symbol, although a server may resolve an override to its base.
  const mergeable = symbols.filter(
    (symbol, index) =>
      !isCallable(symbol) ||
      symbol.containers.length === 0 ||
      names.some((name, otherIndex) => otherIndex !== index && name === names[index]),
  );
  if (mergeable.length < 2 || mergeable.length >= BATCH_SIZE) return symbols;
  const groups = await groupByDefinition(context, mergeable);
  const grouped = new Set(groups.flatMap(({ members }) => members));
  const representatives = groups.map(({ members, definitions }) => {
    const definitionKeys = new Set(definitions.map(getPositionKey));
    return (
      members.find((member) => hasBody(context, member)) ??
      members.find((member) => definitionKeys.has(getPositionKey(member))) ??
      members[0]
    );
  });
  return symbols.filter((symbol) => representatives.includes(symbol) || !grouped.has(symbol));
}

/** The first assignment to the field `name` in each class whose outline omits it. */
async function findAssignedFields(
  context: QueryContext,
  file: string,
  outline: readonly Declaration[],
  name: string,
): Promise<Declaration[]> {
  if (!findNavigationSupport(file)?.omitsAssignedFields) return [];
  const owners = new Set(outline.filter((declaration) => declaration.name === name).map(({ parent }) => parent));
  const fields: Declaration[] = [];
  for (const { position, role, owner } of await context.findOccurrences(file, name)) {
    if (role !== 'binding' || owner !== 'class') continue;
    const parent = outline.findLast((declaration) => isType(declaration) && contains(declaration.range, position));
    if (!parent || owners.has(parent)) continue;
    owners.add(parent);
    const range = getNameRange(position, name);
    const containers = [...parent.containers, parent.name];
    fields.push({ file, position, name, containers, kind: 'field', range, parent, isLocal: parent.isLocal });
  }
  return fields;
}
