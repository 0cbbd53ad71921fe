// Classifies the identifiers in a Python syntax tree.
import type { FlatNode } from '../../syntax/flatTree';
import { createWordSet, type NameUsage, type TypeHeading } from '../navigationSupport';

const IMPORT_TYPES = ['import_statement', 'import_from_statement', 'future_import_statement'];
const DECLARATION_SLOTS = createWordSet('function_definition.name class_definition.name');
const BINDING_SLOTS = createWordSet(`
  assignment.left for_statement.left for_in_clause.left named_expression.name pattern_list tuple_pattern list_pattern
  list_splat_pattern dictionary_splat_pattern as_pattern_target parameters lambda_parameters typed_parameter
  default_parameter.name typed_default_parameter.name keyword_argument.name`);

export function classifyName(node: FlatNode): NameUsage {
  const { slot, parent } = node;
  if (node.findAncestor(IMPORT_TYPES)) {
    const isAliased = parent?.slot === 'aliased_import.name' && parent.end === node.end;
    return { role: 'import', alias: isAliased ? parent.parent?.findChild('alias') : undefined };
  }
  if (DECLARATION_SLOTS.has(slot)) {
    const scope = parent?.parent?.findAncestor(['class_definition', 'function_definition']);
    return { role: 'declaration', owner: scope?.type === 'class_definition' ? 'class' : undefined };
  }
  const attribute = slot === 'attribute.attribute' ? parent : undefined;
  const receiver = attribute && (findLastName(attribute.findChild('object'))?.text ?? '');
  const expression = attribute ?? node;
  if (BINDING_SLOTS.has(expression.slot) || isTypeAliasName(node))
    return { role: 'binding', receiver, owner: receiver === 'self' ? 'class' : undefined };
  return { role: 'use', receiver, isCall: expression.slot === 'call.function' };
}

export function listTypeHeadings(root: FlatNode): TypeHeading[] {
  return root.findDescendants(['class_definition']).map((node) => {
    const bases = (node.findChild('superclasses')?.children ?? [])
      .filter(({ type }) => type !== 'keyword_argument')
      .flatMap((base) => findLastName(base.findChild('value') ?? base.findChild('function') ?? base) ?? []);
    const isStructural = bases.some(({ text }) => text === 'Protocol');
    return { kind: 'class', node, name: node.findChild('name'), bases, isStructural };
  });
}

/** `Name` in `type Name = …` and `type Name[T] = …`. */
function isTypeAliasName(node: FlatNode): boolean {
  const type = node.findAncestor(['type']);
  return type?.slot === 'type_alias_statement.left' && type.start === node.start;
}

/** `c` in `a.b.c`. */
function findLastName(node: FlatNode | undefined): FlatNode | undefined {
  return node?.type === 'identifier' ? node : node?.findChild('attribute');
}
