import { listWordOffsets } from '../../base/identifiers';
import type { FilePosition } from '../../base/positions';
import type { FlatNode } from '../../syntax/flatTree';
import {
  getNodeAt,
  type NavigationContext,
  type ParsedFile,
  type RenameCompletion,
  type RenameContext,
  type Replacement,
} from '../navigationSupport';
import { classifyName, findImportSource, listExports } from './names';

/**
 * A reference to the target need not change with it: a module may still export the old name, and `const { name } = …`
 * declares a variable of its own.
 */
export async function completeRename(context: RenameContext): Promise<RenameCompletion> {
  const { navigation, target, newName } = context;
  const { name } = target;
  const { listed, unlisted } = await context.findReferences();
  if (unlisted.length === 0) return { replacements: [] };
  const isPublic = isPublicName(getNodeAt(await navigation.parseFile(target.file), target));
  const reexporters = new Set<string>();
  for (const file of new Set([...listed, ...unlisted].map((reference) => reference.file))) {
    const exports = file === target.file ? [] : listExports((await navigation.parseFile(file)).root);
    if (exports.some(({ exportedName }) => exportedName === name)) reexporters.add(file);
  }
  const replacements: Replacement[] = [];
  const possible: FilePosition[] = [];
  for (const reference of unlisted) {
    const { file, position } = reference;
    const parsed = await navigation.parseFile(file);
    const node = getNodeAt(parsed, reference);
    const { receiver } = classifyName(node);
    if (receiver === 'exports' || (!isPublic && receiver !== undefined)) continue;
    const newText = receiver === undefined ? getBareReplacement(parsed, node, name, newName, isPublic) : newName;
    if (newText === undefined) continue;
    const origin = reexporters.size > 0 ? await findOriginModule(navigation, parsed, receiver ?? name) : undefined;
    if (origin === undefined || origin === target.file)
      replacements.push({ file, position, newText, defersToServer: receiver === undefined });
    else if (!reexporters.has(origin)) possible.push(reference);
  }
  return { replacements, possible };
}

/** Renaming an export alias to its local name leaves `export { newName as newName }`. */
export function removeRedundantAliases({ root, text }: ParsedFile, newName: string): string {
  let result = text;
  for (const specifier of root.findDescendants(['import_specifier', 'export_specifier']).reverse()) {
    const [name, alias] = [specifier.findChild('name'), specifier.findChild('alias')];
    if (name?.text === newName && alias?.text === newName) result = result.slice(0, name.end) + result.slice(alias.end);
  }
  return result;
}

export function listIdentifiers({ root, text, support }: ParsedFile, name: string): FlatNode[] {
  return listWordOffsets(text, name)
    .map((offset) => root.getNodeAt(offset))
    .filter((node) => support?.identifierTypes.includes(node.type) && node.text === name);
}

/** Whether other files refer to the declaration by its own name: it is a member, or it is exported in place. */
function isPublicName(node: FlatNode): boolean {
  if (node.type.endsWith('property_identifier') && !isShorthand(node)) return true;
  const statement = node.findAncestor(['export_statement', 'statement_block', 'formal_parameters']);
  return statement?.type === 'export_statement' && !statement.hasChild('"default"');
}

/** Undefined if the name, which has no receiver, stays unchanged. */
function getBareReplacement(
  parsed: ParsedFile,
  node: FlatNode,
  name: string,
  newName: string,
  isPublic: boolean,
): string | undefined {
  const bareNames = listIdentifiers(parsed, name).filter((other) => classifyName(other).receiver === undefined);
  const isBoundLocally = bareNames.some(
    (other) => isPatternKey(other) || ['import', 'declaration'].includes(classifyName(other).role),
  );
  if (!isBoundLocally) return isShorthand(node) ? `${name}: ${newName}` : newName;
  if (!isPublic) return undefined;
  if (isPatternKey(node)) return isShorthand(node) ? `${newName}: ${name}` : newName;
  // An import is renamed together with its uses, unless one of them is also a key or an export.
  const keepsLocalName = bareNames.some(
    (other) => isShorthand(other) || (other.slot === 'export_specifier.name' && isUnaliasedSpecifier(other)),
  );
  if (!isSpecifierName(node)) return !keepsLocalName && bareNames.some(isUnaliasedSpecifier) ? newName : undefined;
  if (!findImportSource(node)) return keepsLocalName ? undefined : newName;
  return keepsLocalName && isUnaliasedSpecifier(node) ? `${newName} as ${name}` : newName;
}

function isShorthand({ type }: FlatNode): boolean {
  return type.startsWith('shorthand_property_identifier');
}

function isPatternKey({ type, slot }: FlatNode): boolean {
  return type === 'shorthand_property_identifier_pattern' || slot === 'pair_pattern.key';
}

function isSpecifierName({ slot }: FlatNode): boolean {
  return slot === 'import_specifier.name' || slot === 'export_specifier.name';
}

function isUnaliasedSpecifier(node: FlatNode): boolean {
  return isSpecifierName(node) && !node.parent?.findChild('alias');
}

/** The module from which `parsed` imports `name`. Empty if it does not resolve; undefined if there is no import. */
async function findOriginModule(
  navigation: NavigationContext,
  parsed: ParsedFile,
  name: string,
): Promise<string | undefined> {
  const source = listIdentifiers(parsed, name).map(findImportSource).find(Boolean);
  if (!source) return undefined;
  const position = parsed.document.positionAt(source.start + 1);
  return (await navigation.requestDefinitions({ file: parsed.file, position }))[0]?.file ?? '';
}
