import type { FlatNode } from '../../syntax/flatTree';
import {
  createWordSet,
  type EquivalentDefinitions,
  type NameUsage,
  type NavigationSupport,
  type ReferenceContext,
  type TypeHeading,
} from '../navigationSupport';
import { updateImportsForMove } from './move';

const IDENTIFIER_TYPES = ['identifier', 'field_identifier', 'type_identifier', 'namespace_identifier'];
const DECLARATION_SLOTS = createWordSet('preproc_def.name preproc_function_def.name namespace_definition.name');
const BINDING_SLOTS = createWordSet(`
  enumerator.name alias_declaration.name concept_definition.name reference_declarator parenthesized_declarator
  attributed_declarator destructor_name structured_binding_declarator preproc_params type_parameter_declaration`);
const TYPE_SPECIFIERS = ['class_specifier', 'struct_specifier', 'union_specifier', 'enum_specifier'];
/** The nodes that add a qualifier or template arguments to the name in their `name` field. */
const NAME_WRAPPERS = ['qualified_identifier', 'template_function', 'template_method', 'template_type'];
const CALLEE_SLOTS = createWordSet('call_expression.function new_expression.type');
const MAX_PROTOTYPE_LOOKUPS = 48;

export const cNavigation: NavigationSupport = {
  keywords: createWordSet(
    'break case const continue do else enum extern for if return sizeof static struct switch typedef union void while',
  ),
  identifierTypes: IDENTIFIER_TYPES,
  // The grammar reads `bool` and `size_t` as built-in types, although a project may define them.
  unparsedTypes: ['preproc_arg', 'primitive_type'],
  leadingTypes: ['comment', 'attribute_declaration'],
  variableTypes: ['declaration', 'field_declaration', 'enumerator'],
  hasPrototypes: true,
  classifyName,
  listTypeHeadings,
  // Any file may have inactive regions, or be compiled with other flags.
  mayOmitReferences: () => true,
  findEquivalentDefinitions: findPrototypes,
  // clangd's index may advance between two requests, so that its rename lacks a use which its references have.
  async completeRename(context) {
    const { listed, unlisted } = await context.findReferences();
    return { replacements: [...listed, ...unlisted] };
  },
  updateImportsForMove,
};

function classifyName(node: FlatNode): NameUsage {
  let expression = node;
  let qualifier: FlatNode | undefined;
  while (expression.field === 'name' && expression.parent && NAME_WRAPPERS.includes(expression.parent.type)) {
    expression = expression.parent;
    qualifier ??= expression.findChild('scope');
  }
  if (expression.slot === 'field_expression.field' && expression.parent) {
    expression = expression.parent;
    qualifier = expression.findChild('argument');
  }
  const receiver = qualifier && (findLastName(qualifier)?.text ?? '');
  const { slot, field, parent } = expression;
  const isTypeDefinition =
    field === 'name' && TYPE_SPECIFIERS.includes(parent?.type ?? '') && parent?.findChild('body');
  if (DECLARATION_SLOTS.has(slot) || isTypeDefinition) return { role: 'declaration', receiver };
  // Macros make the grammar misread the code around them.
  if (node.findAncestor(['ERROR'])) return { role: 'unknown', receiver, isCall: CALLEE_SLOTS.has(slot) };
  if (field === 'declarator' || BINDING_SLOTS.has(slot)) return { role: 'binding', receiver };
  return { role: 'use', receiver, isCall: CALLEE_SLOTS.has(slot) };
}

function listTypeHeadings(root: FlatNode): TypeHeading[] {
  return root
    .findDescendants(['class_specifier', 'struct_specifier'])
    .filter((node) => node.findChild('body'))
    .map((node) => ({
      kind: node.type === 'class_specifier' ? 'class' : 'struct',
      node,
      name: findLastName(node.findChild('name')),
      bases: node.children
        .filter(({ type }) => type === 'base_class_clause')
        .flatMap((clause) => clause.children.flatMap((base) => findLastName(base) ?? [])),
    }));
}

/** `c` in `a::b::c<T>` or `a.b->c`. */
function findLastName(node: FlatNode | undefined): FlatNode | undefined {
  if (!node || IDENTIFIER_TYPES.includes(node.type)) return node;
  return findLastName(node.findChild('name') ?? node.findChild('field'));
}

/** Without compile commands clangd reads a `.h` file as Objective-C++, whose functions differ from those of C. */
async function findPrototypes(context: ReferenceContext): Promise<EquivalentDefinitions> {
  const { navigation, references, candidates } = context;
  if (!candidates.some(({ occurrence }) => occurrence.file.endsWith('.h'))) return { certain: [] };
  const referencesByFile = new Map(references.filter(({ file }) => file.endsWith('.c')).map((use) => [use.file, use]));
  const prototypes = await navigation.mapInBatches(
    [...referencesByFile.values()].slice(0, MAX_PROTOTYPE_LOOKUPS),
    (reference) => navigation.requestLocations(reference, 'textDocument/declaration'),
  );
  return { certain: prototypes.flat() };
}
