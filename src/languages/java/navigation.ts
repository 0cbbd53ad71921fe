import type { FlatNode } from '../../syntax/flatTree';
import { createWordSet, type NameUsage, type NavigationSupport } from '../navigationSupport';

const DECLARATION_SLOTS = createWordSet(`
  class_declaration.name interface_declaration.name enum_declaration.name record_declaration.name
  annotation_type_declaration.name`);
const BINDING_SLOTS = createWordSet(`
  method_declaration.name constructor_declaration.name variable_declarator.name formal_parameter.name
  catch_formal_parameter.name enum_constant.name enhanced_for_statement.name annotation_type_element_declaration.name`);
const CALLEE_SLOTS = createWordSet('method_invocation.name object_creation_expression.type');

export const javaNavigation: NavigationSupport = {
  keywords: createWordSet(`
    abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while`),
  identifierTypes: ['identifier', 'type_identifier'],
  leadingTypes: ['line_comment', 'block_comment'],
  variableTypes: ['field_declaration', 'local_variable_declaration'],
  hasImplicitImports: () => true,
  classifyName,
};

function classifyName({ slot, parent }: FlatNode): NameUsage {
  if (DECLARATION_SLOTS.has(slot)) return { role: 'declaration' };
  if (BINDING_SLOTS.has(slot)) return { role: 'binding' };
  const isMember = slot === 'method_invocation.name' || slot === 'field_access.field';
  const operand = isMember ? parent?.findChild('object') : undefined;
  const receiver = operand && ((operand.isLeaf ? operand : operand.findChild('field'))?.text ?? '');
  return { role: 'use', receiver, isCall: CALLEE_SLOTS.has(slot) };
}
