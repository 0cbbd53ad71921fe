import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';

/** A span of JavaScript that takes part in module loading, as UTF-16 offsets. */
export interface LoadSite {
  readonly start: number;
  readonly end: number;
  /** `binding` names an export of a module, and `localExport` a local declaration. */
  readonly kind: 'specifier' | 'binding' | 'localExport' | 'comment';
  /** For `specifier`, its text without quotes. */
  readonly specifier?: string;
  /** For `specifier`, whether the import names exports, so that it fails on a module without any. */
  readonly needsExports?: boolean;
  /** For `specifier`, whether it is the argument of `require`. */
  readonly isRequire?: boolean;
}

export interface LoadSites {
  readonly sites: readonly LoadSite[];
  /** Whether the file enables type checking with `// @ts-check`. */
  readonly hasCheckDirective: boolean;
}

export function findLoadSites({ rootNode }: SyntaxTree): LoadSites {
  const sites: LoadSite[] = [];
  const addSite = (node: SyntaxNode | null | undefined, kind: LoadSite['kind'], needsExports?: boolean): void => {
    const specifier = kind === 'specifier' ? node?.text.slice(1, -1) : undefined;
    const isRequire = node?.parent?.parent?.childForFieldName('function')?.text === 'require';
    if (node) sites.push({ start: node.startIndex, end: node.endIndex, kind, specifier, needsExports, isRequire });
  };
  const listNodes = (...types: string[]): SyntaxNode[] =>
    rootNode.descendantsOfType(types).filter((node) => node !== null);
  const namespaceNames = new Set<string | undefined>();

  for (const statement of listNodes('import_statement', 'export_statement')) {
    const source = statement.childForFieldName('source');
    const clause = statement.namedChildren.find((child) => child?.type.endsWith('port_clause'));
    addSite(source, 'specifier', clause !== undefined);
    addSite(clause, source ? 'binding' : 'localExport');
    if (source?.text[1] === '.') namespaceNames.add(clause?.descendantsOfType('namespace_import')[0]?.lastChild?.text);
  }
  for (const call of listNodes('call_expression')) {
    const callee = call.childForFieldName('function')?.text;
    const source = call.childForFieldName('arguments')?.firstNamedChild;
    if ((callee !== 'require' && callee !== 'import') || source?.type !== 'string' || isInTryBlock(call)) continue;
    const parent = call.parent?.type === 'await_expression' ? call.parent.parent : call.parent;
    const name = parent?.type === 'variable_declarator' ? parent.childForFieldName('name') : undefined;
    addSite(source, 'specifier', name?.type === 'object_pattern');
    const isModuleValue = callee === 'require' || call.parent?.type === 'await_expression';
    if (!isModuleValue || source.text.endsWith('.json', source.text.length - 1)) continue;
    if (name?.type === 'object_pattern') {
      // A property with a default value may be missing.
      for (const property of name.namedChildren)
        if (property?.type !== 'object_assignment_pattern')
          addSite(property?.childForFieldName('key') ?? property, 'binding');
    } else if (source.text[1] !== '.') continue;
    else if (name) namespaceNames.add(name.text);
    else if (parent?.type === 'member_expression') addSite(parent.childForFieldName('property'), 'binding');
  }
  for (const member of listNodes('member_expression')) {
    // A missing member is only certain to fail where it is called or extended.
    const isRequired = ['call_expression', 'new_expression', 'extends_clause'].includes(member.parent?.type ?? '');
    const object = member.childForFieldName('object');
    if (isRequired && object?.type === 'identifier' && namespaceNames.has(object.text))
      addSite(member.childForFieldName('property'), 'binding');
  }
  const comments = listNodes('comment');
  for (const comment of comments) addSite(comment, 'comment');
  const codeStart = rootNode.children.find((node) => !/^(comment|hash_bang_line)$/.test(node?.type ?? ''))?.startIndex;
  const hasCheckDirective = comments.some(
    ({ startIndex, text }) => startIndex < (codeStart ?? Infinity) && /^\/\/\/?\s*@ts-check\b/.test(text),
  );
  return { sites, hasCheckDirective };
}

/** A module that is loaded inside `try` is optional. */
function isInTryBlock(node: SyntaxNode): boolean {
  for (let child = node; child.parent; child = child.parent)
    if (child.parent.type === 'try_statement' && child.type === 'statement_block') return true;
  return false;
}
