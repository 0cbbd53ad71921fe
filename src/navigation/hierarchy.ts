import { type FilePosition, getPositionKey } from '../base/positions';
import { isRange, toRecord } from '../base/responses';
import { findDeclaredName } from './declarationText';
import type { Target } from './definitions';
import { getKindName, splitName } from './outline';
import type { QueryContext } from './queryContext';

/** A function in a call hierarchy, or a type in a type hierarchy. */
export interface HierarchyNode extends Target {
  readonly kind: string;
  /** The server's own item. Undefined if the hierarchy is derived from references and definitions. */
  readonly item?: unknown;
  /** It cannot have edges, like the top level of a file. */
  readonly isLeaf?: boolean;
}

export interface HierarchyEdge {
  readonly node: HierarchyNode;
  /** The position to show: a call, or the declaration of `node`. */
  readonly location: FilePosition;
}

export interface HierarchyRow extends HierarchyEdge {
  /** 0 for the edges of the root. */
  readonly level: number;
  readonly annotation: 'cycle' | 'see above' | undefined;
}

const MAX_EXPANDED_NODES = 300;

/** Expands each node once, breadth first, and returns the rows depth first. */
export async function traverseHierarchy(
  context: QueryContext,
  root: HierarchyNode,
  depth: number,
  findEdges: (node: HierarchyNode) => Promise<HierarchyEdge[]>,
): Promise<HierarchyRow[]> {
  let frontier = await findEdges(root);
  const edgesByNode = new Map([[getPositionKey(root), frontier]]);
  for (let level = 1; level < depth; level++) {
    const nodes = [...new Map(frontier.map(({ node }) => [getPositionKey(node), node])).values()].filter(
      (node) => !node.isLeaf && !edgesByNode.has(getPositionKey(node)) && context.project.paths.isOwn(node.file),
    );
    const remainingCount = MAX_EXPANDED_NODES - edgesByNode.size;
    if (nodes.length > remainingCount) {
      context.incompleteReasons.add(
        `only ${MAX_EXPANDED_NODES} symbols were followed; query one of them, or reduce \`depth\``,
      );
    }
    const expanded = await context.mapInBatches(nodes.slice(0, remainingCount), async (node) => ({
      node,
      edges: await findEdges(node),
    }));
    for (const { node, edges } of expanded) edgesByNode.set(getPositionKey(node), edges);
    frontier = expanded.flatMap(({ edges }) => edges);
  }
  return flattenHierarchy(edgesByNode, root, depth);
}

/** Reads call or type hierarchy items, without the malformed ones. */
export async function parseHierarchyItems(context: QueryContext, items: readonly unknown[]): Promise<HierarchyNode[]> {
  const nodes: HierarchyNode[] = [];
  for (const item of items) {
    const { name: label, kind: kindId, range } = toRecord(item);
    const location = typeof label === 'string' ? context.parseLocation(item) : context.reportMalformed();
    if (!location) continue;
    const { file } = location;
    const kind = getKindName(kindId);
    const name = splitName(String(label)).at(-1) ?? '';
    const source = context.getSource(file);
    const position =
      (await findDeclaredName(source, name, location.range)) ??
      (isRange(range)
        ? await findDeclaredName(source, name, context.toProtocolRange(source.file, range))
        : undefined) ??
      location.position;
    nodes.push(kind === 'file' || kind === 'module' ? createTopLevelNode(file) : { file, position, name, kind, item });
    await context.yieldIfDue();
  }
  return nodes;
}

export function createTopLevelNode(file: string): HierarchyNode {
  return { file, position: { line: 0, character: 0 }, name: 'top level', kind: 'file', isLeaf: true };
}

function flattenHierarchy(
  edgesByNode: ReadonlyMap<string, readonly HierarchyEdge[]>,
  root: HierarchyNode,
  depth: number,
): HierarchyRow[] {
  const rows: HierarchyRow[] = [];
  const expansionLevels = new Map<string, number>();
  const visitNode = (parentKey: string, ancestorKeys: readonly string[]): void => {
    const level = ancestorKeys.length - 1;
    const edges = edgesByNode.get(parentKey) ?? [];
    // A function with several calls has its own callers listed once, under its last call.
    const lastEdges = new Map(edges.map((edge) => [getPositionKey(edge.node), edge]));
    for (const edge of edges) {
      const key = getPositionKey(edge.node);
      const isCycle = !edge.node.isLeaf && ancestorKeys.includes(key);
      const hasChildren =
        !isCycle && level + 1 < depth && lastEdges.get(key) === edge && (edgesByNode.get(key)?.length ?? 0) > 0;
      const isRepeated = hasChildren && (expansionLevels.get(key) ?? Infinity) <= level;
      rows.push({ ...edge, level, annotation: isCycle ? 'cycle' : isRepeated ? 'see above' : undefined });
      if (!hasChildren || isRepeated) continue;
      expansionLevels.set(key, level);
      visitNode(key, [...ancestorKeys, key]);
    }
  };
  visitNode(getPositionKey(root), [getPositionKey(root)]);
  return rows;
}
