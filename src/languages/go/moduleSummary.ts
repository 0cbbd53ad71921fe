import { findDescendants, listFieldChildren, listNamedChildren } from '../../syntax/nodes';
import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';
import { createModuleInterface, type Declaration, hasUnparsedImport, locateImport } from '../fingerprint';
import { type ModuleImport, type ModuleInterface, type ModuleSummary, WILDCARD } from '../moduleSupport';

export const CGO_SPECIFIER = 'C';

const IMPORT_KEYWORD = /\bimport\s*(?:[("`]|[\w.]+\s+["`])/g;
const DIRECTIVE_COMMENT = /^\/[/*](?:go:|export |line |\s*\+build)|\bDeprecated:/;

export function summarizeModule({ rootNode }: SyntaxTree, text: string): ModuleSummary {
  const imports = findDescendants(rootNode, ['import_spec']).flatMap((spec): ModuleImport[] => {
    const source = spec.childForFieldName('path');
    if (!source) return [];
    const location = locateImport(spec, source, 1);
    const name = spec.childForFieldName('name')?.text ?? location.specifier.replace(/.*\//, '');
    const bindings = name === '_' ? [] : [{ importedName: WILDCARD, localName: name === '.' ? WILDCARD : name }];
    return [{ ...location, bindings, isReexport: false, isSideEffect: false }];
  });
  const hasInvalidImport = listNamedChildren(rootNode).some(
    (node) => node.type === 'import_declaration' && node.hasError,
  );
  return {
    imports,
    aliases: [],
    hasUnknownImports: hasInvalidImport || hasUnparsedImport(rootNode, text, IMPORT_KEYWORD, imports),
    declaresGlobals: false,
  };
}

export function summarizeInterface(tree: SyntaxTree, text: string): ModuleInterface {
  const root = tree.rootNode;
  const summary = summarizeModule(tree, text);
  const hasCgoPreamble = summary.imports.some(({ specifier }) => specifier === CGO_SPECIFIER);
  const comments = findDescendants(root, ['comment']);
  // The package clause and the build constraints decide whether any declaration is visible.
  const header = listNamedChildren(root).filter(
    (node) => node.type === 'package_clause' || (node.type === 'comment' && /^\/\/\s*(?:go:|\+)build/.test(node.text)),
  );
  const declarations = listNamedChildren(root).flatMap(listDeclarations);
  return createModuleInterface(root, text, {
    summary,
    declarations: declarations.map((declaration) => ({ ...declaration, nodes: [...header, ...declaration.nodes] })),
    inertNodes: hasCgoPreamble ? [] : comments.filter((comment) => !DIRECTIVE_COMMENT.test(comment.text)),
    opaqueBodies: findDescendants(root, ['function_declaration', 'method_declaration', 'func_literal'])
      .filter((node) => !isVariadic(node))
      .flatMap((node) => node.childForFieldName('body') ?? []),
    literalTypes: ['interpreted_string_literal', 'raw_string_literal'],
  });
}

/** Its body can make it a `printf` wrapper, whose calls `go vet` checks. */
function isVariadic(functionNode: SyntaxNode): boolean {
  return listNamedChildren(functionNode.childForFieldName('parameters')).some(
    ({ type }) => type === 'variadic_parameter_declaration',
  );
}

function listDeclarations(node: SyntaxNode): Declaration[] {
  const names = listFieldChildren(node, 'name')
    .filter(({ isNamed }) => isNamed)
    .map(({ text }) => text);
  switch (node.type) {
    case 'function_declaration':
    case 'var_spec':
      return names.map((name) => ({ name, nodes: [node] }));
    case 'const_spec': {
      // With `iota`, a value depends on the rest of its group.
      const group = node.parent && findDescendants(node.parent, ['iota']).length > 0 ? node.parent : node;
      return names.map((name) => ({ name, nodes: [group] }));
    }
    case 'method_declaration': {
      // An interface is satisfied without naming the method, so the method is also part of its type.
      const owner = findDescendants(node.childForFieldName('receiver') ?? node, ['type_identifier'])[0]?.text ?? '';
      return [...names.map((name) => ({ name, owner, nodes: [node] })), { name: owner, nodes: [node] }];
    }
    case 'type_spec':
    case 'type_alias':
      return names.flatMap((owner) => [
        { name: owner, nodes: [node] },
        ...findDescendants(node, ['field_identifier']).map((field) => ({
          name: field.text,
          owner,
          nodes: [field.parent ?? field],
        })),
      ]);
    case 'ERROR':
      return [{ name: WILDCARD, nodes: [node] }];
    default:
      return listNamedChildren(node).flatMap(listDeclarations);
  }
}
