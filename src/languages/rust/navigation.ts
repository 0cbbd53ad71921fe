import type { FlatNode } from '../../syntax/flatTree';
import { createWordSet, type NameUsage, type NavigationSupport } from '../navigationSupport';

const DECLARATION_SLOTS = createWordSet(`
  function_item.name struct_item.name enum_item.name union_item.name trait_item.name type_item.name const_item.name
  static_item.name mod_item.name macro_definition.name`);
const BINDING_SLOTS = createWordSet(`
  function_signature_item.name associated_type.name field_declaration.name enum_variant.name parameter.pattern
  let_declaration.pattern for_expression.pattern closure_parameters type_parameter.name field_initializer.field`);
const QUALIFIED_SLOTS = createWordSet('field_expression.field scoped_identifier.name scoped_type_identifier.name');

export const rustNavigation: NavigationSupport = {
  keywords: createWordSet(`
    as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut
    pub ref return self Self static struct super trait true type unsafe use where while`),
  identifierTypes: ['identifier', 'field_identifier', 'type_identifier', 'shorthand_field_identifier'],
  leadingTypes: ['line_comment', 'block_comment', 'attribute_item'],
  variableTypes: ['const_item', 'static_item', 'let_declaration', 'field_declaration'],
  classifyName,
  // The outline names a block `impl Trait for Type<T>`, and its members belong to the type.
  getContainerName: (name) => /^impl (?:.* for )?&?(?:mut |dyn )?(?:\w+::)*(\w+)/.exec(name)?.[1] ?? name,
};

function classifyName(node: FlatNode): NameUsage {
  const { slot, parent } = node;
  // A method may implement a trait's.
  const isMember = ['impl_item.body', 'trait_item.body'].includes(parent?.parent?.slot ?? '');
  if (DECLARATION_SLOTS.has(slot)) return { role: isMember ? 'binding' : 'declaration' };
  if (BINDING_SLOTS.has(slot)) return { role: 'binding' };
  for (let ancestor = parent; ancestor; ancestor = ancestor.parent)
    if (ancestor.type === 'use_declaration') return { role: 'import' };
  const qualified = QUALIFIED_SLOTS.has(slot) ? parent : undefined;
  const qualifier = qualified?.children[0];
  const receiver =
    qualifier &&
    ((qualifier.isLeaf ? qualifier : (qualifier.findChild('field') ?? qualifier.findChild('name')))?.text ?? '');
  const expression = qualified ?? node;
  const callee = expression.slot === 'generic_function.function' ? expression.parent : expression;
  return { role: 'use', receiver, isCall: callee?.slot === 'call_expression.function' };
}
