import type { FlatNode } from '../../syntax/flatTree';
import { createWordSet, type NameUsage, type NavigationContext, type NavigationSupport } from '../navigationSupport';

const DECLARATION_SLOTS = createWordSet(
  'function_declaration.name type_spec.name type_alias.name var_spec.name const_spec.name',
);
const BINDING_SLOTS = createWordSet(`
  method_declaration.name method_elem.name field_declaration.name parameter_declaration.name
  variadic_parameter_declaration.name type_parameter_declaration.name short_var_declaration.left range_clause.left
  keyed_element.key package_clause`);
/** The grammar cannot distinguish `F[T](x)`, a generic call, from a conversion or an index expression. */
const CALLEE_SLOTS = createWordSet('call_expression.function type_conversion_expression.type');
const INSTANTIATED_SLOTS = createWordSet('generic_type.type index_expression.operand');

/** Go builds a file only for the operating system or architecture that its name ends with. */
const PLATFORM_SUFFIX = new RegExp(
  '_(aix|android|darwin|dragonfly|(free|net|open)bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos|' +
    '386|amd64|arm(64)?|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x|wasm)(_test)?\\.go$',
);
const BUILD_CONSTRAINT = '//go:build';

export const goNavigation: NavigationSupport = {
  keywords: createWordSet(`
    break case chan const continue default defer else fallthrough for func go goto if import interface map package range
    return select struct switch type var`),
  identifierTypes: ['identifier', 'field_identifier', 'type_identifier', 'package_identifier'],
  leadingTypes: ['comment'],
  variableTypes: ['var_spec', 'const_spec', 'short_var_declaration', 'field_declaration'],
  importsDirectories: true,
  classifyName,
  isConditionallyBuilt,
};

function classifyName(node: FlatNode): NameUsage {
  const { slot, parent } = node;
  if (DECLARATION_SLOTS.has(slot)) return { role: 'declaration' };
  const isWrapped = slot === 'expression_list' || slot === 'literal_element';
  if (BINDING_SLOTS.has((isWrapped ? parent?.slot : slot) ?? '')) return { role: 'binding' };
  const selector = slot === 'selector_expression.field' || slot === 'qualified_type.name' ? parent : undefined;
  const operand = selector?.children[0];
  const receiver = operand && ((operand.isLeaf ? operand : operand.findChild('field'))?.text ?? '');
  const expression = selector ?? node;
  const callee = INSTANTIATED_SLOTS.has(expression.slot) ? expression.parent : expression;
  return { role: 'use', receiver, isCall: CALLEE_SLOTS.has(callee?.slot ?? '') };
}

async function isConditionallyBuilt(context: NavigationContext, file: string): Promise<boolean> {
  if (PLATFORM_SUFFIX.test(file)) return true;
  if (!context.getSource(file).text.includes(BUILD_CONSTRAINT)) return false;
  const { root } = await context.parseFile(file);
  return root.children.some(({ type, text }) => type === 'comment' && text.startsWith(BUILD_CONSTRAINT));
}
