import { deduplicatePositions, type FilePosition, getPositionKey } from '../../base/positions';
import {
  type Declaration,
  getNodePosition,
  isCallable,
  isType,
  type ParsedFile,
  type RenameCompletion,
  type RenameContext,
} from '../navigationSupport';

interface MethodAncestry {
  readonly method: Declaration;
  /** The position key of the method's class. */
  readonly classKey: string;
  /** The position keys of that class and of its ancestors. */
  readonly ancestorKeys: ReadonlySet<string>;
  readonly isComplete: boolean;
}

/**
 * Python servers rename a method without its overrides, which no checker reports, and some skip `super().name` and
 * `__all__`. pylsp replaces the whole file, which hides what it skipped, so the replacements cover every reference.
 */
export async function completeRename(context: RenameContext): Promise<RenameCompletion> {
  const { navigation, target } = context;
  const declaration = await context.findDeclarationAt(target);
  const { overrides, possible } = await findOverrideGroup(context, declaration);
  const { listed, unlisted } = await context.findReferences(overrides);
  const positions = [...listed, ...unlisted];
  for (const file of declaration && !declaration.parent ? new Set(positions.map((use) => use.file)) : [])
    positions.push(...findExportListEntries(await navigation.parseFile(file), target.name));
  const replacements = deduplicatePositions(positions).map(({ file, position }) => ({
    file,
    position,
    isExhaustive: true,
  }));
  return { replacements, possible };
}

/** The methods linked to `method` by any chain of overrides, and those of its name whose bases do not resolve. */
async function findOverrideGroup(
  context: RenameContext,
  method: Declaration | undefined,
): Promise<{ overrides: Declaration[]; possible: Declaration[] }> {
  if (!method?.parent || !isType(method.parent) || !isCallable(method)) return { overrides: [], possible: [] };
  const { navigation } = context;
  const occurrences = await navigation.findLanguageOccurrences(method.name, method.file);
  const declarations = await navigation.mapInBatches(
    occurrences.filter(({ role }) => role === 'declaration' || role === 'binding'),
    (occurrence) => context.findDeclarationAt(occurrence),
  );
  const candidates = declarations.filter((declaration) => declaration !== undefined);
  const ancestries = (await navigation.mapInBatches(candidates, (other) => findAncestry(context, other))).flat();
  const group = new Set(ancestries.filter((ancestry) => getPositionKey(ancestry.method) === getPositionKey(method)));
  for (const member of group) {
    for (const other of ancestries)
      if (other.ancestorKeys.has(member.classKey) || member.ancestorKeys.has(other.classKey)) group.add(other);
  }
  return {
    overrides: [...group].slice(1).map((ancestry) => ancestry.method),
    possible: ancestries.filter((other) => !other.isComplete && !group.has(other)).map((other) => other.method),
  };
}

async function findAncestry(context: RenameContext, method: Declaration): Promise<MethodAncestry[]> {
  const { parent } = method;
  if (!parent || !isType(parent)) return [];
  const { ancestors, isComplete } = await context.findAncestors(parent);
  const ancestorKeys = new Set([parent, ...ancestors].map(getPositionKey));
  return [{ method, classKey: getPositionKey(parent), ancestorKeys, isComplete }];
}

/** The strings equal to `name` in the statements that assign to `__all__` or call one of its methods. */
function findExportListEntries(parsed: ParsedFile, name: string): FilePosition[] {
  return parsed.root
    .findDescendants(['assignment', 'augmented_assignment', 'call'])
    .filter((node) => (node.findChild('left') ?? node.findChild('function')?.findChild('object'))?.text === '__all__')
    .flatMap((node) => node.findDescendants(['string_content']))
    .filter(({ text }) => text === name)
    .map((node) => getNodePosition(parsed, node));
}
