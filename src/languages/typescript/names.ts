// Classifies the identifiers in a TypeScript or JavaScript syntax tree.
import type { FlatNode } from '../../syntax/flatTree';
import { createWordSet, type NameUsage, type TypeHeading } from '../navigationSupport';

export interface ExportedName {
  readonly exportedName: string;
  /** The text of the exported expression. */
  readonly localName: string | undefined;
}

const DECLARATION_SLOTS = createWordSet(`
  function_declaration.name generator_function_declaration.name function_expression.name generator_function.name
  function_signature.name class_declaration.name abstract_class_declaration.name class.name interface_declaration.name
  type_alias_declaration.name enum_declaration.name internal_module.name module.name variable_declarator.name`);
const BINDING_SLOTS = createWordSet(`
  method_definition.name method_signature.name abstract_method_signature.name public_field_definition.name
  property_signature.name pair.key enum_body.name enum_assignment.name type_parameter.name required_parameter.pattern
  optional_parameter.pattern arrow_function.parameter catch_clause.parameter for_in_statement.left
  assignment_expression.left object_pattern array_pattern rest_pattern pair_pattern.key pair_pattern.value
  object_assignment_pattern.left assignment_pattern.left import_alias`);
const MEMBER_SLOTS = createWordSet('member_expression.property nested_type_identifier.name nested_identifier.property');
const CALLEE_SLOTS = createWordSet('call_expression.function new_expression.constructor');
const CALLEE_WRAPPERS = createWordSet('non_null_expression instantiation_expression await_expression');
const PATTERN_TYPES = createWordSet('object_pattern pair_pattern object_assignment_pattern rest_pattern');
const PARAMETER_MODIFIERS = ['accessibility_modifier', '"readonly"'];
const TYPE_DECLARATIONS = ['class_declaration', 'abstract_class_declaration', 'class', 'interface_declaration'];
const HERITAGE_CLAUSES = ['extends_clause', 'implements_clause', 'extends_type_clause'];

export function classifyName(node: FlatNode): NameUsage {
  const { slot, parent } = node;
  if (slot.startsWith('export_specifier') || findImportSource(node)) {
    const aliasField = { 'import_specifier.name': 'alias', 'pair_pattern.key': 'value' }[slot];
    return { role: 'import', alias: aliasField === undefined ? undefined : parent?.findChild(aliasField) };
  }
  if (DECLARATION_SLOTS.has(slot)) return { role: 'declaration' };
  const member = MEMBER_SLOTS.has(slot) ? parent : undefined;
  const receiver = member && (findLastName(member.children[0])?.text ?? '');
  const expression = member ?? node;
  if (!BINDING_SLOTS.has(expression.slot) || (member && expression.slot === 'pair_pattern.value'))
    return { role: 'use', receiver, isCall: isCallee(expression) };
  const isParameterProperty = node.field === 'pattern' && PARAMETER_MODIFIERS.some((type) => parent?.hasChild(type));
  const isField = receiver === 'this' || isParameterProperty;
  return { role: 'binding', receiver, owner: isField ? 'class' : receiver === 'exports' ? 'module' : undefined };
}

/** The module specifier of the import, re-export or `require` that binds the identifier `node`. */
export function findImportSource(node: FlatNode): FlatNode | undefined {
  const statement = node.findAncestor(['import_require_clause', 'import_statement', 'export_statement']);
  const source = statement?.findChild('source');
  if (source) return source;
  let pattern = node;
  while (pattern.field !== 'right' && pattern.parent && PATTERN_TYPES.has(pattern.parent.type))
    pattern = pattern.parent;
  if (pattern.slot !== 'variable_declarator.name') return undefined;
  let value = pattern.parent?.findChild('value');
  const isAwaited = value?.type === 'await_expression';
  if (isAwaited) value = value?.children.at(-1);
  while (value?.type === 'member_expression') value = value.findChild('object');
  const isLoad = value?.findChild('function')?.text === (isAwaited ? 'import' : 'require');
  return isLoad ? value?.findChild('arguments')?.children[0] : undefined;
}

/** The names in export lists, in assignments to `exports.name` and in `module.exports = { … }`. */
export function listExports(root: FlatNode): ExportedName[] {
  return root.findDescendants(['export_specifier', 'assignment_expression']).flatMap((node): ExportedName[] => {
    if (node.type === 'export_specifier') {
      const localName = node.findChild('name')?.text ?? '';
      return [{ exportedName: node.findChild('alias')?.text ?? localName, localName }];
    }
    const [left, right] = [node.findChild('left'), node.findChild('right')];
    if (findLastName(left?.findChild('object'))?.text === 'exports')
      return [{ exportedName: findLastName(left)?.text ?? '', localName: right?.text }];
    if (findLastName(left)?.text !== 'exports' || right?.type !== 'object') return [];
    return right.children
      .filter(({ type }) => type === 'pair' || type === 'shorthand_property_identifier')
      .map((property) => ({
        exportedName: (property.findChild('key') ?? property).text,
        localName: (property.findChild('value') ?? property).text,
      }));
  });
}

/** Whether the identifier `node` is, or names, the value of `export default`, `export =` or `module.exports =`. */
export function isDefaultExport(node: FlatNode): boolean {
  const value = DECLARATION_SLOTS.has(node.slot) ? node.parent : node;
  const statement = value?.parent;
  if (value?.slot === 'assignment_expression.right') return statement?.findChild('left')?.text === 'module.exports';
  return statement?.type === 'export_statement' && (statement.hasChild('"default"') || value?.type === 'identifier');
}

export function listTypeHeadings(root: FlatNode): TypeHeading[] {
  return root.findDescendants(TYPE_DECLARATIONS).map((node) => ({
    kind: node.type === 'interface_declaration' ? 'interface' : 'class',
    node,
    name: node.findChild('name'),
    bases: node.children
      .flatMap((child) => (child.type === 'class_heritage' ? child.children : [child]))
      .filter(({ type }) => HERITAGE_CLAUSES.includes(type))
      .flatMap((clause) => clause.children.flatMap(listBaseNames)),
  }));
}

/** A mixin call, `extends Mixin(Base)`, names both. */
function listBaseNames(node: FlatNode): FlatNode[] {
  if (node.type === 'call_expression' || node.type === 'arguments') return node.children.flatMap(listBaseNames);
  const name = findLastName(node);
  return name?.type.endsWith('identifier') ? [name] : [];
}

/** `c` in `a.b.c` or `a.b.c<T>`. */
function findLastName(node: FlatNode | undefined): FlatNode | undefined {
  if (node?.type === 'generic_type' || node?.type === 'instantiation_expression') return findLastName(node.children[0]);
  if (node?.type.endsWith('identifier') && node.isLeaf) return node;
  if (node?.type === 'this' || node?.type === 'super') return node;
  return node?.children.find(({ slot }) => MEMBER_SLOTS.has(slot));
}

function isCallee({ slot, parent }: FlatNode): boolean {
  return CALLEE_SLOTS.has(slot) || (parent !== undefined && CALLEE_WRAPPERS.has(parent.type) && isCallee(parent));
}
