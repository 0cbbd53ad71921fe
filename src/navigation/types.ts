import { Refusal } from '../base/errors';
import { deduplicatePositions, type FilePosition, getPositionKey } from '../base/positions';
import { type Declaration, getNodePosition, isType, type NamedPosition } from '../languages/navigationSupport';
import { findDefinitions, type Target } from './definitions';
import { type HierarchyEdge, type HierarchyNode, parseHierarchyItems, traverseHierarchy } from './hierarchy';
import { findDeclarationAt, getOutline } from './outline';
import type { QueryContext } from './queryContext';
import { findReferences } from './references';
import { findNavigationSupport } from './sourceFile';
import { findUnlistedReferences } from './unlistedReferences';

/** A class or interface with the bases that its declaration names. */
interface Heading {
  readonly type: HierarchyNode;
  readonly bases: readonly NamedPosition[];
  readonly isStructural: boolean | undefined;
}

const MAX_DEPTH = 32;

/** The type that `target` names, as the root of a type hierarchy. */
export async function prepareTypeHierarchy(context: QueryContext, target: Target): Promise<HierarchyNode> {
  const items = await context.requestAt(target, 'textDocument/prepareTypeHierarchy');
  const [prepared] = await parseHierarchyItems(context, items?.slice(0, 1) ?? []);
  if (prepared) return prepared;
  if (!items && !findNavigationSupport(target.file)?.listTypeHeadings)
    context.throwUnsupported('type hierarchies', 'Try goToImplementation or findReferences.');
  for (const definition of await findDefinitions(context, target)) {
    const heading = await findHeadingAt(context, definition);
    if (heading) return heading.type;
  }
  throw new Refusal(`${target.name} is not a class or an interface. For the type of a value, use goToTypeDefinition.`);
}

export async function findSupertypes(context: QueryContext, type: HierarchyNode): Promise<HierarchyEdge[]> {
  if (type.item !== undefined) return requestTypes(context, type, 'supertypes');
  const nodes: HierarchyNode[] = [];
  for (const base of (await findHeadingAt(context, type))?.bases ?? []) {
    const [definition] = await findDefinitions(context, base);
    if (definition) nodes.push({ ...definition, name: base.name, kind: 'class' });
    else context.incompleteReasons.add(`${context.serverName} could not resolve ${base.name}, a base of ${type.name}`);
  }
  return nodes.map((node) => ({ node, location: node }));
}

export async function findAncestors(context: QueryContext, type: Declaration): Promise<HierarchyNode[]> {
  const rows = await traverseHierarchy(context, type, MAX_DEPTH, (node) => findSupertypes(context, node));
  return rows.map(({ node }) => node);
}

export async function findSubtypes(context: QueryContext, type: HierarchyNode): Promise<HierarchyEdge[]> {
  if (type.item !== undefined) return requestTypes(context, type, 'subtypes');
  const listed = await findReferences(context, type);
  const references = [...listed, ...(await findUnlistedReferences(context, type, listed)).confirmed];
  const keys = new Set(references.map(getPositionKey));
  const files = [...new Set(references.map(({ file }) => file))].sort().map((file) => ({ file }));
  return (await context.mapInBatches(files, ({ file }) => getHeadings(context, file)))
    .flat()
    .filter(({ bases }) => bases.some((base) => keys.has(getPositionKey(base))))
    .map(({ type: node }) => ({ node, location: node }));
}

/** The declaration of `target`, and the type that it is or that it is a member of. */
export async function findOwnerType(
  context: QueryContext,
  target: Target,
): Promise<{ declaration: Declaration; owner: Declaration } | undefined> {
  const [definition] = await findDefinitions(context, target);
  const declaration = definition && (await findDeclarationAt(context, definition));
  const owner = declaration && isType(declaration) ? declaration : declaration?.parent;
  return declaration && owner && isType(owner) ? { declaration, owner } : undefined;
}

/** For a server without `textDocument/implementation`: the subclasses of a class, or the overrides of a method. */
export async function findOverrides(context: QueryContext, target: Target): Promise<FilePosition[]> {
  const { declaration, owner } =
    (await findOwnerType(context, target)) ??
    context.throwUnsupported(
      `goToImplementation for ${target.name}, which is no class or method`,
      'Try goToDefinition.',
    );
  const root = await prepareTypeHierarchy(context, owner);
  const rows = await traverseHierarchy(context, root, MAX_DEPTH, (type) => findSubtypes(context, type));
  const subtypes = deduplicatePositions(rows.map(({ node }) => node));
  if ((await findHeadingAt(context, owner))?.isStructural)
    context.incompleteReasons.add(`classes that implement ${owner.name} without naming it are not found`);
  if (owner === declaration) return subtypes;
  const overrides = await context.mapInBatches(subtypes, async (subtype) => {
    const outline = (await getOutline(context, subtype.file)) ?? [];
    return outline.filter(
      ({ name, parent }) => name === declaration.name && parent && getPositionKey(parent) === getPositionKey(subtype),
    );
  });
  return overrides.flat();
}

async function requestTypes(
  context: QueryContext,
  type: HierarchyNode,
  direction: 'supertypes' | 'subtypes',
): Promise<HierarchyEdge[]> {
  // With structural typing, supertypes also depend on the whole project.
  await context.waitUntilReady(type.file, [type.name]);
  const items =
    (await context.request(type.file, `typeHierarchy/${direction}`, { item: type.item })) ??
    context.throwUnsupported(direction, 'Try findReferences.');
  return (await parseHierarchyItems(context, items)).map((node) => ({ node, location: node }));
}

async function findHeadingAt(context: QueryContext, origin: FilePosition): Promise<Heading | undefined> {
  return (await getHeadings(context, origin.file)).find(({ type }) => getPositionKey(type) === getPositionKey(origin));
}

async function getHeadings(context: QueryContext, file: string): Promise<readonly Heading[]> {
  const { files, cache } = context.project;
  const key = `headings ${file}`;
  const contentHash = files.getContentHash(file);
  const cached = cache.get<Heading>(key, contentHash);
  if (cached) return cached;
  const parsed = await context.parseFile(file);
  const headings = parsed.support
    ?.listTypeHeadings?.(parsed.root)
    .map(({ kind, node, name, bases, isStructural }) => ({
      type: { ...getNodePosition(parsed, name ?? node), name: name?.text ?? 'an unnamed class', kind, isLeaf: !name },
      bases: bases.map((base) => ({ ...getNodePosition(parsed, base), name: base.text })),
      isStructural,
    }));
  return cache.set(key, contentHash, headings ?? []);
}
