// Checks the occurrences of a name that the server's list of references may have omitted.
import { ServerFailure } from '../base/languageService';
import { type FilePosition, getPositionKey } from '../base/positions';
import type { ResolvedImport } from '../diagnostics/dependencyGraph/dependencyGraph';
import type { Occurrence } from '../languages/navigationSupport';
import { isComponent } from '../languages/projects';
import { followImports, type Target } from './definitions';
import { findDeclarationAt, getQualifiedName } from './outline';
import type { QueryContext, ResolvedLocation } from './queryContext';
import { findNavigationSupport } from './sourceFile';
import { findEmbeddedOccurrences } from './unservedFiles';

export interface UnlistedReferences {
  /** Occurrences that resolve to the target, such as those in another project. */
  readonly confirmed: readonly FilePosition[];
  /** Occurrences that no server could resolve. */
  readonly possible: readonly FilePosition[];
  /** The number of candidates beyond the limits, for which no definition was requested. */
  readonly unexaminedCount: number;
}

/** How other code can name a symbol: not at all, only after a receiver, or also without one. */
type Visibility = 'local' | 'member' | 'global';

const MAX_CANDIDATES = 400;
const MAX_CANDIDATE_FILES = 48;

export async function findUnlistedReferences(
  context: QueryContext,
  target: Target,
  references: readonly FilePosition[],
  { onlyCalls = false } = {},
): Promise<UnlistedReferences> {
  const knownKeys = new Set(references.map(getPositionKey));
  const isRelevant = (occurrence: Occurrence): boolean =>
    !knownKeys.has(getPositionKey(occurrence)) &&
    (!onlyCalls || occurrence.isCall === true || occurrence.alias !== undefined);
  const unlisted = await findCandidates(context, target, references, isRelevant);
  const embedded = (await findEmbeddedOccurrences(context, target)).filter(isRelevant);
  if (unlisted.length + embedded.length === 0) return { confirmed: [], possible: [], unexaminedCount: 0 };

  const visibility = await findVisibility(context, target, references);
  const isVisible = ({ receiver, role }: Occurrence): boolean =>
    visibility === 'global' || (visibility === 'member' && (receiver !== undefined || role === 'unknown'));
  const visible = unlisted.filter(isVisible);
  const files = new Set([...new Set(visible.map(({ file }) => file))].slice(0, MAX_CANDIDATE_FILES));
  const examined = visible.filter(({ file }) => files.has(file)).slice(0, MAX_CANDIDATES);
  const candidates = await context.mapInBatches(examined, async (occurrence) => {
    const definitions = await requestDefinitionsOrNone(context, occurrence);
    return { occurrence, definitions };
  });

  const support = findNavigationSupport(target.file);
  const equivalents = await support?.findEquivalentDefinitions?.({
    navigation: context,
    target,
    references,
    candidates,
    findQualifiedName: (origin) => findDeclarationAt(context, origin).then((found) => found && getQualifiedName(found)),
  });
  for (const definition of equivalents?.certain ?? []) knownKeys.add(getPositionKey(definition));
  const resolvesTo = (keys: ReadonlySet<string>) => (candidate: (typeof candidates)[number]) =>
    candidate.definitions.some((definition) => keys.has(getPositionKey(definition)));
  // Two passes, because a call may resolve to a body or an import, and only that to a known position.
  for (const { occurrence } of candidates.filter(resolvesTo(knownKeys))) knownKeys.add(getPositionKey(occurrence));
  const confirmed = candidates.filter(resolvesTo(knownKeys));
  const others = candidates.filter((candidate) => !confirmed.includes(candidate));
  const ambiguous = others.filter(resolvesTo(new Set(equivalents?.possible?.map(getPositionKey))));
  const possible = [
    ...ambiguous.map(({ occurrence }) => occurrence),
    ...(await selectUnresolved(context, others)),
    // A method in embedded code may override the target.
    ...embedded.filter((use) => (use.role === 'declaration' ? visibility === 'member' : isVisible(use))),
  ];
  return {
    confirmed: confirmed.map(({ occurrence }) => occurrence),
    possible: possible.filter(({ isCall }) => !onlyCalls || isCall),
    unexaminedCount: visible.length - examined.length,
  };
}

/** The occurrences of the target's name that pass `filter`, in the files where its server may omit references. */
async function findCandidates(
  context: QueryContext,
  target: Target,
  references: readonly FilePosition[],
  filter: (occurrence: Occurrence) => boolean,
): Promise<Occurrence[]> {
  const { project } = context;
  const support = findNavigationSupport(target.file);
  const occurrences = (await context.findLanguageOccurrences(target.name, target.file)).filter(filter);
  const packageName = occurrences.length > 0 ? support?.findPackageName?.(context, target.file) : undefined;
  const listedFiles = new Set(references.map(({ file }) => file));
  // Whether the import may lead to the target by a route that the server does not see.
  const mayBeMissed = (file: string, { specifier, resolution, isSideEffect }: ResolvedImport): boolean => {
    if (isSideEffect) return false;
    if (packageName !== undefined && `${specifier}/`.startsWith(`${packageName}/`)) return true;
    if (resolution.kind !== 'workspace') return resolution.kind === 'unresolved';
    return !listedFiles.has(file) && resolution.files.includes(target.file);
  };
  const files = [...Map.groupBy(occurrences, ({ file }) => file)].map(([file, members]) => ({ file, members }));
  const candidates = await context.mapInBatches(files, async ({ file, members }) => {
    // A declaration in a file that the build excludes may be the target's variant for another platform.
    if (await support?.isConditionallyBuilt?.(context, file)) return members;
    const uses = members.filter(({ role }) => role !== 'declaration');
    const mayBeOmitted =
      !support ||
      support.mayOmitReferences?.(file) === true ||
      project.getServerKey(file) !== project.getServerKey(target.file) ||
      uses.some(({ role }) => role === 'import') ||
      (uses.length > 0 && (await project.resolveImports(file)).some((entry) => mayBeMissed(file, entry)));
    return mayBeOmitted ? uses : [];
  });
  return candidates.flat();
}

/** Leaves out the occurrences that resolve to another symbol, and the keys and parameters of the same name. */
async function selectUnresolved(
  context: QueryContext,
  candidates: readonly { occurrence: Occurrence; definitions: readonly ResolvedLocation[] }[],
): Promise<Occurrence[]> {
  const resolutions = new Map<string, Promise<boolean>>();
  const unresolved = await context.mapInBatches(
    candidates.map(({ occurrence, definitions }) => ({ file: occurrence.file, occurrence, definitions })),
    async ({ occurrence, definitions }) => {
      const key = definitions.map(getPositionKey).join('\n');
      const isResolved = resolutions.get(key) ?? followImports(context, definitions).then(({ length }) => length > 0);
      resolutions.set(key, isResolved);
      return (await isResolved) ? [] : [occurrence];
    },
  );
  const occurrences = unresolved.flat();
  const imports = occurrences.filter(({ role }) => role === 'import');
  const importers = new Set(imports.map(({ file }) => file));
  const aliasUses = await context.mapInBatches(
    imports.flatMap(({ alias }) => alias ?? []),
    ({ file, name }) => context.findOccurrences(file, name),
  );
  return [
    ...occurrences.filter(({ file, role, receiver, isCall }) => {
      if (receiver !== undefined || isCall === true || importers.has(file)) return true;
      // The unparsed text of a component is markup, in which a bare word is prose.
      return role !== 'binding' && !(role === 'unknown' && isComponent(file));
    }),
    ...aliasUses.flat().filter(({ role, receiver }) => role === 'use' && receiver === undefined),
  ];
}

/** A file that has no server, or that its server excludes from the build, resolves nothing. */
async function requestDefinitionsOrNone(context: QueryContext, origin: FilePosition): Promise<ResolvedLocation[]> {
  try {
    return await context.requestDefinitions(origin);
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    if (error.kind === 'rejected' || context.project.getServerKey(origin.file) === undefined) return [];
    throw error;
  }
}

async function findVisibility(
  context: QueryContext,
  target: Target,
  references: readonly FilePosition[],
): Promise<Visibility> {
  const keys = new Set([target, ...references].map(getPositionKey));
  const known = (await context.findOccurrences(target.file, target.name)).filter((use) =>
    keys.has(getPositionKey(use)),
  );
  if (known.some(({ owner }) => owner === 'module')) return 'global';
  const [definition = target] = target.declaration
    ? []
    : (target.definitions ?? (await context.requestDefinitions(target)));
  const declaration = target.declaration ?? (await findDeclarationAt(context, definition));
  if (declaration) return declaration.isLocal ? 'local' : declaration.containers.length > 0 ? 'member' : 'global';
  if (known.some(({ receiver }) => receiver !== undefined)) return 'member';
  return references.some(({ file }) => file !== definition.file) ? 'global' : 'local';
}
