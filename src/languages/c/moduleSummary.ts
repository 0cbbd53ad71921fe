import { findDescendants, listFieldChildren, listNamedChildren } from '../../syntax/nodes';
import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';
import { createModuleInterface, type Declaration, hasUnparsedImport } from '../fingerprint';
import { type ModuleImport, type ModuleInterface, type ModuleSummary, WILDCARD } from '../moduleSupport';

const INCLUDE_DIRECTIVE = /^#\s*(?:include|include_next|import|embed)$/;
const INCLUDE_KEYWORD = /#[ \t]*(?:include|include_next|import|embed)\b/g;
const HEADER_NAME = /^\s*(?:"([^"\n]+)"|<([^>\n]+)>)/d;
const DIRECTIVE_COMMENT = /IWYU|[@\\]deprecated/;
const PREPROCESSOR_TYPES = [
  'preproc_include',
  'preproc_def',
  'preproc_function_def',
  'preproc_call',
  'preproc_if',
  'preproc_ifdef',
];
const CONTAINER_TYPE =
  /^(?:preproc_(?:if|ifdef|else|elif|elifdef)|namespace_definition|linkage_specification|declaration_list|template_declaration|ERROR)$/;

/** Includes are found by their first token, since the grammar accepts them only between declarations. */
export function summarizeModule({ rootNode }: SyntaxTree, text: string): ModuleSummary {
  const directives = findDescendants(rootNode, ['#include', 'preproc_directive']).filter((node) =>
    INCLUDE_DIRECTIVE.test(node.text),
  );
  const imports = directives.flatMap(({ endIndex, endPosition: { row } }): ModuleImport[] => {
    const lineEnd = text.indexOf('\n', endIndex);
    const indices = HEADER_NAME.exec(text.slice(endIndex, lineEnd < 0 ? undefined : lineEnd))?.indices;
    const range = indices?.[1] ?? indices?.[2];
    if (!range) return [];
    const [specifierStart, specifierEnd] = [endIndex + range[0], endIndex + range[1]];
    const bindings = [{ importedName: WILDCARD, localName: WILDCARD }];
    const specifier = text.slice(specifierStart, specifierEnd);
    return [
      {
        specifier,
        specifierStart,
        specifierEnd,
        startLine: row,
        endLine: row,
        bindings,
        isReexport: true,
        isSideEffect: false,
      },
    ];
  });
  const hasComputedInclude = imports.length < directives.length;
  const hasModuleImport = findDescendants(rootNode, ['import_declaration']).length > 0;
  return {
    imports,
    aliases: [],
    hasUnknownImports:
      hasComputedInclude || hasModuleImport || hasUnparsedImport(rootNode, text, INCLUDE_KEYWORD, imports),
    declaresGlobals: false,
  };
}

export function summarizeInterface(tree: SyntaxTree, text: string): ModuleInterface {
  const root = tree.rootNode;
  return createModuleInterface(root, text, {
    summary: summarizeModule(tree, text),
    declarations: listNamedChildren(root).flatMap(listDeclarations),
    inertNodes: findDescendants(root, ['comment']).filter((comment) => !DIRECTIVE_COMMENT.test(comment.text)),
    opaqueBodies: findDescendants(root, ['function_definition']).flatMap(
      (definition) => findOpaqueBody(definition, text) ?? [],
    ),
    literalTypes: ['string_literal', 'raw_string_literal', 'char_literal'],
  });
}

/** Callers evaluate a constant function, deduce `auto`, and instantiate a template. A directive outlasts the body. */
function findOpaqueBody(definition: SyntaxNode, text: string): SyntaxNode | undefined {
  const body = definition.childForFieldName('body');
  // A macro before the result type, which may expand to `constexpr`, is a syntax error to the grammar.
  if (!body || definition.hasError || !definition.childForFieldName('type')) return undefined;
  if (/\b(?:constexpr|consteval|auto)\b/i.test(text.slice(definition.startIndex, body.startIndex))) return undefined;
  for (let ancestor = definition.parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor.type === 'template_declaration' || ancestor.isError) return undefined;
  }
  return findDescendants(body, PREPROCESSOR_TYPES).length === 0 ? body : undefined;
}

function listDeclarations(node: SyntaxNode): Declaration[] {
  if (node.type === 'comment') return [];
  if (CONTAINER_TYPE.test(node.type)) return listNamedChildren(node).flatMap(listDeclarations);
  if (node.type === 'preproc_include') return [{ name: WILDCARD, nodes: [node] }];
  const namedNodes = [
    node,
    ...findDescendants(node, ['enumerator']),
    ...listFieldChildren(node, 'type').filter((type) => type.childForFieldName('body')),
  ];
  const names = [
    ...namedNodes.flatMap((each) => listFieldChildren(each, 'name')),
    ...listFieldChildren(node, 'declarator'),
  ].map(getDeclaredName);
  const [owner] = names;
  // Without a name it is most likely a macro call, which can declare anything.
  if (owner === undefined) return node.type === 'identifier' ? [] : [{ name: WILDCARD, nodes: [node] }];
  const members = findDescendants(node, ['field_declaration']).flatMap((field) =>
    listFieldChildren(field, 'declarator').map((declarator) => ({
      name: getDeclaredName(declarator),
      owner,
      nodes: [field],
    })),
  );
  return [...names.map((name) => ({ name, nodes: [node] })), ...members];
}

function getDeclaredName(declarator: SyntaxNode): string {
  const inner =
    declarator.childForFieldName('declarator') ?? declarator.childForFieldName('name') ?? declarator.lastNamedChild;
  return inner ? getDeclaredName(inner) : declarator.text;
}
