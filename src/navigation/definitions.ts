import { deduplicatePositions, type FilePosition, getPositionKey } from '../base/positions';
import type { Declaration, NamedPosition } from '../languages/navigationSupport';
import type { QueryContext, ResolvedLocation } from './queryContext';
import { findNavigationSupport } from './sourceFile';

/** The symbol that a tool call is about. */
export interface Target extends NamedPosition {
  /** Set if the position is known to declare the symbol. */
  readonly declaration?: Declaration;
  /** Set if they were already requested to select the target. */
  readonly definitions?: readonly ResolvedLocation[];
}

/** Positions that refer to the same symbol. */
export interface SymbolGroup<Item extends FilePosition> {
  readonly members: readonly [Item, ...Item[]];
  /** Empty if the server could not resolve them. */
  readonly definitions: readonly ResolvedLocation[];
}

/** Waits for the server if necessary. Empty if the target comes from an import that does not resolve. */
export async function findDefinitions(context: QueryContext, target: Target): Promise<readonly ResolvedLocation[]> {
  const { file, name, declaration } = target;
  if (findNavigationSupport(file)?.hasPrototypes) {
    // At a body, the server returns the prototype. Elsewhere it needs its index to find the body.
    if (declaration && hasBody(context, declaration)) return [declaration];
    await context.waitUntilReady(file, [name]);
    return context.requestDefinitions(target);
  }
  if (declaration) return [declaration];
  const definitions = await followImports(context, target.definitions ?? (await context.requestDefinitions(target)));
  if (definitions.length > 0) return definitions;
  // A server that is still loading returns nothing, or the import.
  await context.waitUntilReady(file, []);
  return followImports(context, await context.requestDefinitions(target));
}

/** Replaces each import among `definitions` with what it imports. Servers return the import if it does not resolve. */
export async function followImports(
  context: QueryContext,
  definitions: readonly ResolvedLocation[],
): Promise<ResolvedLocation[]> {
  const queue = new Map(definitions.map((definition) => [getPositionKey(definition), definition]));
  const resolved: ResolvedLocation[] = [];
  for (const definition of queue.values()) {
    if (!context.project.paths.isOwn(definition.file) || !(await context.isImport(definition))) {
      resolved.push(definition);
      continue;
    }
    for (const next of await context.requestDefinitions(definition)) queue.set(getPositionKey(next), next);
  }
  return resolved;
}

/** Groups `items` by their definitions, so that a prototype and its body, or a name and its import, count once. */
export async function groupByDefinition<Item extends FilePosition>(
  context: QueryContext,
  items: readonly Item[],
): Promise<SymbolGroup<Item>[]> {
  const resolved = await context.mapInBatches(items, async (item) => ({
    item,
    definitions: await followImports(context, await context.requestDefinitions(item)),
  }));
  let groups: SymbolGroup<Item>[] = [];
  for (const { item, definitions } of resolved) {
    const keys = new Set([item, ...definitions].map(getPositionKey));
    const overlapping = groups.filter((group) =>
      [...group.members, ...group.definitions].some((known) => keys.has(getPositionKey(known))),
    );
    const [first = item, ...rest] = [...overlapping.flatMap((group) => group.members), item];
    const merged = deduplicatePositions([...overlapping.flatMap((group) => group.definitions), ...definitions]);
    groups = [
      ...groups.filter((group) => !overlapping.includes(group)),
      { members: [first, ...rest], definitions: merged },
    ];
  }
  return groups;
}

/** Whether the server's range ends with a block, unlike that of a prototype or an overload signature. */
export function hasBody(context: QueryContext, { file, range }: Declaration): boolean {
  const source = context.getSource(file);
  return source.text[source.document.offsetAt(range.end) - 1] === '}';
}
