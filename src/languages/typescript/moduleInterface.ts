import { findDescendants, hasChild, listNamedChildren } from '../../syntax/nodes';
import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';
import { createModuleInterface, type Declaration } from '../fingerprint';
import { DEFAULT_EXPORT, type ModuleInterface, WILDCARD } from '../moduleSupport';
import { isJavaScriptFile, summarizeModule } from './moduleSummary';
import { isComponentFile } from './scriptSource';

const DIRECTIVE_COMMENT = /^\/\/\/\s*<|@(?:ts-|deprecated|internal|jsx)/;
const FUNCTION_TYPES = [
  'function_declaration',
  'function_expression',
  'generator_function',
  'generator_function_declaration',
  'arrow_function',
  'method_definition',
];
const MEMBER_TYPES = [
  'method_definition',
  'method_signature',
  'abstract_method_signature',
  'public_field_definition',
  'property_signature',
];

export function summarizeInterface(tree: SyntaxTree, text: string, file: string): ModuleInterface {
  const root = tree.rootNode;
  const isInert = ({ text: comment }: SyntaxNode): boolean =>
    !DIRECTIVE_COMMENT.test(comment) && !(isJavaScriptFile(file) && comment.startsWith('/**') && comment.includes('@'));
  const opaqueBodies = findDescendants(root, FUNCTION_TYPES)
    .filter(hasDeclaredResult)
    .flatMap((node) => node.childForFieldName('body') ?? []);
  const declarations = listNamedChildren(root).flatMap(listStatementDeclarations);
  return createModuleInterface(root, text, {
    summary: summarizeModule(tree, text, file),
    declarations: isComponentFile(file) ? [] : declarations,
    inertNodes: findDescendants(root, ['comment']).filter(isInert),
    opaqueBodies,
    literalTypes: ['string'],
    // A component's markup, which is not parsed, decides its slots and events.
    extraFacts: isComponentFile(file) ? text : undefined,
  });
}

/** Constructors have no result type, so the assignments from which fields are inferred are never opaque. */
function hasDeclaredResult(functionNode: SyntaxNode): boolean {
  if (functionNode.childForFieldName('return_type'))
    return functionNode.childForFieldName('name')?.text !== 'constructor';
  const { parent } = functionNode;
  return parent?.type === 'variable_declarator' && parent.childForFieldName('type') !== null;
}

function listStatementDeclarations(statement: SyntaxNode): Declaration[] {
  if (statement.type === 'comment') {
    return /@(?:typedef|callback)\b/.test(statement.text) ? [{ name: WILDCARD, nodes: [statement] }] : [];
  }
  const previous = statement.previousSibling;
  const documentation = previous?.type === 'comment' ? [previous] : [];
  const names = listDeclaredNames(statement, documentation);
  const owner = names[0]?.name;
  const members = findDescendants(statement, MEMBER_TYPES).flatMap((member) => {
    const name = member.childForFieldName('name')?.text;
    return owner && name && name !== 'constructor' ? { name, owner, nodes: [member] } : [];
  });
  return [...names, ...members];
}

/** `context` holds the nodes outside `node` that belong to each of its declarations, such as the `export` keyword. */
function listDeclaredNames(node: SyntaxNode, context: readonly SyntaxNode[]): Declaration[] {
  const declareName = (name: string, ownNode = node): Declaration => ({ name, nodes: [...context, ownNode] });
  switch (node.type) {
    case 'import_statement':
      return listClauseDeclarations(node);
    case 'export_statement': {
      const declaration = node.childForFieldName('declaration');
      if (hasChild(node, 'default')) {
        return [...(declaration ? listDeclaredNames(declaration, context) : []), declareName(DEFAULT_EXPORT)];
      }
      if (!declaration) return hasChild(node, 'export_clause') ? listClauseDeclarations(node) : [declareName(WILDCARD)];
      const prefix = node.children.filter(
        (child): child is SyntaxNode => child !== null && child.id !== declaration.id,
      );
      return listDeclaredNames(declaration, [...context, ...prefix]);
    }
    case 'ambient_declaration':
    case 'statement_block':
      return listNamedChildren(node).flatMap((child) => listDeclaredNames(child, context));
    case 'lexical_declaration':
    case 'variable_declaration':
      return listNamedChildren(node).flatMap((declarator) =>
        findDescendants(declarator.childForFieldName('name') ?? declarator, [
          'identifier',
          'shorthand_property_identifier_pattern',
        ]).map(({ text }) => ({ name: text, nodes: [...context, node.firstChild ?? node, declarator] })),
      );
    case 'expression_statement': {
      const expression = node.firstNamedChild;
      if (expression?.type === 'internal_module') return listDeclaredNames(expression, context);
      if (expression?.type !== 'assignment_expression') return [];
      const [objectName = '', ...properties] = expression.firstChild?.text.replace(/^module\./, '').split('.') ?? [];
      return [declareName(objectName === 'exports' ? (properties[0] ?? WILDCARD) : objectName)];
    }
    case 'ERROR':
      return [declareName(WILDCARD)];
    default: {
      const name = node.childForFieldName('name');
      if (name?.type === 'string') return listDeclaredNames(node.childForFieldName('body') ?? name, context);
      return name ? [declareName(name.text)] : [];
    }
  }
}

/** One declaration for each name of an import or export list, so that adding a name leaves the others unchanged. */
function listClauseDeclarations(statement: SyntaxNode): Declaration[] {
  const context = statement.children.filter(
    (child): child is SyntaxNode => child?.type === 'type' || child?.type === 'string',
  );
  const specifiers = findDescendants(statement, ['import_specifier', 'export_specifier', 'namespace_import']);
  const defaultName = listNamedChildren(statement).find(({ type }) => type === 'import_clause')?.firstNamedChild;
  return [...specifiers, ...(defaultName?.type === 'identifier' ? [defaultName] : [])].map((node) => ({
    name: (node.lastNamedChild ?? node).text,
    nodes: [...context, node],
  }));
}
