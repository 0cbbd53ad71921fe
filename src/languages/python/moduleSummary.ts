import { findDescendants, hasChild, listFieldChildren, listNamedChildren } from '../../syntax/nodes';
import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';
import { createModuleInterface, type Declaration, hasUnparsedImport, locateImport } from '../fingerprint';
import { type ModuleImport, type ModuleInterface, type ModuleSummary, WILDCARD } from '../moduleSupport';

const IMPORT_KEYWORD = /(?<=^|[;:])[ \t]*(?:lazy[ \t]+)?(?:from[ \t]+[\w.]+[ \t]+)?import\b/gm;
const DIRECTIVE_COMMENT = /\b(?:type|pyright|mypy|ty|pyrefly|coding)\s*[:=]/;
const BUILTINS_STUB = /[\\/](?:__builtins__|builtins)\.pyi$/;
const SPECIAL_NAME = /^__\w+__$/;
/** Statements whose blocks belong to the enclosing scope. */
const COMPOUND_STATEMENT = /^(?:(?:if|try|with|for|while|match)_statement|\w+_clause|block)$/;

export function summarizeModule({ rootNode }: SyntaxTree, text: string, file: string): ModuleSummary {
  const imports: ModuleImport[] = [];
  const aliases: ModuleSummary['aliases'][number][] = [];
  for (const node of findDescendants(rootNode, ['import_statement', 'import_from_statement', 'class_definition'])) {
    if (node.type !== 'class_definition') {
      imports.push(...parseImport(node));
      continue;
    }
    const name = node.childForFieldName('name')?.text ?? '';
    for (const base of listNamedChildren(node.childForFieldName('superclasses'))) {
      const target = base.type === 'attribute' ? base.lastChild : base.type === 'subscript' ? base.firstChild : base;
      if (target) aliases.push({ name, target: target.text });
    }
  }
  return {
    imports,
    aliases,
    hasUnknownImports: hasUnparsedImport(rootNode, text, IMPORT_KEYWORD, imports),
    declaresGlobals: BUILTINS_STUB.test(file),
  };
}

export function summarizeInterface(tree: SyntaxTree, text: string, file: string): ModuleInterface {
  const root = tree.rootNode;
  const functions = findDescendants(root, ['function_definition']).filter(hasOpaqueBody);
  const bodies = functions.flatMap((node) => node.childForFieldName('body') ?? []);
  return createModuleInterface(root, text, {
    summary: summarizeModule(tree, text, file),
    declarations: listStatements(root).flatMap(listDeclarations),
    inertNodes: findDescendants(root, ['comment', 'expression_statement']).filter(isInert),
    opaqueBodies: bodies,
    literalTypes: ['string_content'],
    // `yield` changes what a call returns, and a stub body makes a protocol's method abstract.
    extraFacts: bodies.map((body) => [findDescendants(body, ['yield']).length > 0, isStubBody(body)]),
  });
}

function parseImport(statement: SyntaxNode): ModuleImport[] {
  const flags = { isReexport: true, isSideEffect: false };
  const names = listFieldChildren(statement, 'name').map((node) => ({
    nameNode: node.childForFieldName('name') ?? node,
    alias: node.childForFieldName('alias')?.text,
  }));
  const moduleNode = statement.childForFieldName('module_name');
  if (!moduleNode) {
    return names.map(({ nameNode, alias }) => ({
      ...locateImport(statement, nameNode, 0),
      ...flags,
      bindings: [{ importedName: WILDCARD, localName: alias ?? nameNode.firstChild?.text ?? '' }],
    }));
  }
  const bindings = hasChild(statement, 'wildcard_import')
    ? [{ importedName: WILDCARD, localName: WILDCARD }]
    : names.map(({ nameNode, alias }) => ({ importedName: nameNode.text, localName: alias ?? nameNode.text }));
  return [{ ...locateImport(statement, moduleNode, 0), ...flags, bindings }];
}

/** A comment that is no directive, or a docstring. */
function isInert(node: SyntaxNode): boolean {
  if (node.type === 'comment') return !DIRECTIVE_COMMENT.test(node.text);
  const expression = node.firstChild;
  return node.childCount === 1 && expression?.type === 'string' && !hasChild(expression, 'interpolation');
}

function isStubBody(body: SyntaxNode): boolean {
  return listNamedChildren(body).every(
    (node) => isInert(node) || ['pass_statement', 'raise_statement'].includes(node.type) || node.text === '...',
  );
}

function hasOpaqueBody(definition: SyntaxNode): boolean {
  return (
    definition.childForFieldName('return_type') !== null &&
    findDescendants(definition, ['global_statement']).length === 0 &&
    listAssignedAttributes(definition).length === 0
  );
}

/** The targets of the form `self.name` in a method, from which checkers infer the fields of its class. */
function listAssignedAttributes(definition: SyntaxNode): SyntaxNode[] {
  const parameters = definition.childForFieldName('parameters');
  const receiver = parameters && findDescendants(parameters, ['identifier'])[0]?.text;
  return findDescendants(definition, [
    'assignment',
    'augmented_assignment',
    'for_statement',
    'for_in_clause',
    'as_pattern_target',
  ])
    .flatMap((node) => findDescendants(node.childForFieldName('left') ?? node, ['attribute']))
    .filter((attribute) => attribute.firstChild?.text === receiver);
}

function listStatements(scope: SyntaxNode | null): SyntaxNode[] {
  return listNamedChildren(scope).flatMap((node) => (COMPOUND_STATEMENT.test(node.type) ? listStatements(node) : node));
}

function listDeclarations(statement: SyntaxNode): Declaration[] {
  const definition = statement.childForFieldName('definition') ?? statement;
  const name = definition.childForFieldName('name')?.text ?? '';
  switch (definition.type) {
    case 'function_definition':
      return [{ name: name === '__getattr__' ? WILDCARD : name, nodes: [statement] }];
    case 'class_definition':
      return listClassDeclarations(name, statement, definition);
    case 'import_statement':
    case 'import_from_statement': {
      const source = listFieldChildren(statement, 'module_name');
      if (hasChild(statement, 'wildcard_import')) return [{ name: WILDCARD, nodes: [statement] }];
      return listFieldChildren(statement, 'name').map((node) => ({
        name: (node.childForFieldName('alias') ?? node.firstChild ?? node).text,
        nodes: [...source, node],
      }));
    }
    case 'ERROR':
      return [{ name: WILDCARD, nodes: [statement] }];
    default:
      return findDescendants(statement, ['assignment', 'augmented_assignment', 'type_alias_statement'])
        .flatMap((node) => findDescendants(node.childForFieldName('left') ?? node, ['identifier']))
        .map(({ text }) => ({ name: text === '__all__' ? WILDCARD : text, nodes: [statement] }));
  }
}

/** An ordinary method is used by its name. Everything else in a class can be used through the class alone. */
function listClassDeclarations(owner: string, statement: SyntaxNode, definition: SyntaxNode): Declaration[] {
  const body = definition.childForFieldName('body');
  const header = [...listNamedChildren(statement), ...listNamedChildren(definition)].filter(
    ({ id }) => id !== definition.id && id !== body?.id,
  );
  const members = listStatements(body).flatMap((member): Declaration[] => {
    const method = member.childForFieldName('definition') ?? member;
    const declarations = listDeclarations(member).map((declaration) => ({ owner, ...declaration }));
    if (method.type !== 'function_definition') return [...declarations, { name: owner, nodes: [member] }];
    const fields = listAssignedAttributes(method).map((attribute) => ({
      name: attribute.lastChild?.text ?? '',
      owner,
      nodes: [attribute.parent ?? attribute],
    }));
    const isSpecial = SPECIAL_NAME.test(method.childForFieldName('name')?.text ?? '');
    const isAbstract = member !== method && /\babstract/.test(member.firstChild?.text ?? '');
    return [
      ...fields,
      ...(isSpecial ? [] : declarations),
      ...(isSpecial || isAbstract ? [{ name: owner, nodes: [member] }] : []),
    ];
  });
  return [{ name: owner, nodes: header }, ...members];
}
