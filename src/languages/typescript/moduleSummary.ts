import path from 'node:path';
import { findDescendants, hasChild, listChildren, listNamedChildren } from '../../syntax/nodes';
import type { SyntaxNode, SyntaxTree } from '../../syntax/syntaxSupport';
import { hasUnparsedImport, locateImport } from '../fingerprint';
import { DEFAULT_EXPORT, type ImportBinding, type ModuleImport, type ModuleSummary, WILDCARD } from '../moduleSupport';
import { findScriptBlocks, isComponentFile } from './scriptSource';

export const JSX_RUNTIME_SUBPATH = '/jsx-runtime';

const IMPORT_KEYWORD = /\b(?:import|require)\s*[({*'"]|\bimport\s+\w|\bfrom\s*['"]/g;
const JSDOC_IMPORT = /(?:\bimport\(\s*|@import\b[^'"@]*\bfrom\s*)['"]([^'"\n]+)['"]/dg;
const REFERENCE_DIRECTIVE = /^\/\/\/\s*<reference\s+(?:path|types|lib)\s*=\s*['"]([^'"\n]+)['"]/dg;
const JSX_PRAGMA = /@jsxImportSource\s+([^\s*]+)/dg;
const ASSET_SPECIFIER = /\.(?:css|s[ac]ss|less|styl|svg|png|html)(?:\?.*)?$/i;
const WHOLE_MODULE: readonly ImportBinding[] = [{ importedName: WILDCARD, localName: WILDCARD }];

export function isJavaScriptFile(file: string): boolean {
  return !/\.(?:[cm]?ts|tsx)$/i.test(file);
}

export function summarizeModule({ rootNode }: SyntaxTree, text: string, file: string): ModuleSummary {
  const imports: ModuleImport[] = [];
  const aliases: ModuleSummary['aliases'][number][] = [];
  let augmentsGlobals = false;
  let hasCommonJsSyntax = false;
  const nodeTypes = [
    'import_statement',
    'export_statement',
    'import',
    'comment',
    'ambient_declaration',
    'extends_clause',
  ];
  // Listing every call is the slowest step, and most files have no `require`.
  if (text.includes('require')) nodeTypes.push('call_expression');
  for (const node of findDescendants(rootNode, nodeTypes)) {
    switch (node.type) {
      case 'import_statement':
        imports.push(...parseImportStatement(node));
        break;
      case 'export_statement':
        imports.push(...parseReexport(node));
        aliases.push(...parseExportAliases(node));
        augmentsGlobals ||= hasChild(node, 'namespace');
        break;
      case 'import':
        if (node.isNamed && node.parent) imports.push(...parseImportCall(node.parent));
        break;
      case 'call_expression':
        if (node.firstChild?.text !== 'require') break;
        hasCommonJsSyntax = true;
        imports.push(...parseImportCall(node));
        break;
      case 'comment':
        imports.push(...parseCommentImports(node, file));
        break;
      case 'ambient_declaration':
        augmentsGlobals ||=
          hasChild(node, 'global') || node.firstNamedChild?.childForFieldName('name')?.type === 'string';
        break;
      case 'extends_clause': {
        const name = node.parent?.parent?.childForFieldName('name')?.text;
        const target = node.firstNamedChild?.text;
        if (name && target) aliases.push({ name, target });
      }
    }
  }
  const recoveredImports = rootNode.hasError ? recoverImports(rootNode, imports) : [];
  imports.push(...recoveredImports);
  const isKnownModule = recoveredImports.length > 0 || (hasCommonJsSyntax && isJavaScriptFile(file));
  if (isComponentFile(file)) imports.push(...listExternalScripts(text, file));
  return {
    imports,
    aliases,
    // Deno's directives replace the types of an import with those of any other module.
    hasUnknownImports:
      ['@ts-types', '@ts-self-types', '@deno-types'].some((directive) => text.includes(directive)) ||
      hasUnparsedImport(rootNode, text, IMPORT_KEYWORD, imports),
    declaresGlobals: augmentsGlobals || (!isKnownModule && isGlobalScript(rootNode, file)),
  };
}

/** A file with code and no module syntax shares one scope with the whole program. */
function isGlobalScript(root: SyntaxNode, file: string): boolean {
  if (isComponentFile(file) || path.extname(file) === '' || /(?<!\.d)\.[cm][jt]s$/i.test(file)) return false;
  const statements = listNamedChildren(root);
  if (statements.some(({ type }) => type === 'import_statement' || type === 'export_statement')) return false;
  const isCommonJsExport = (assignment: SyntaxNode): boolean =>
    /^(?:module\.)?exports\b/.test(assignment.childForFieldName('left')?.text ?? '');
  if (isJavaScriptFile(file) && findDescendants(root, ['assignment_expression']).some(isCommonJsExport)) return false;
  return statements.some(({ type, text }) => type !== 'comment' || /@(?:typedef|callback)\b/.test(text));
}

function parseImportStatement(statement: SyntaxNode): ModuleImport[] {
  const clause = listNamedChildren(statement).find(({ type }) => type.endsWith('_clause'));
  const source = statement.childForFieldName('source') ?? clause?.childForFieldName('source');
  if (!source) return [];
  const bindings = listNamedChildren(clause).flatMap((child): ImportBinding[] => {
    if (child.type === 'named_imports') return parseSpecifiers(child);
    if (child.type === 'namespace_import') return [{ importedName: WILDCARD, localName: child.lastChild?.text ?? '' }];
    if (child.type !== 'identifier') return [];
    return [{ importedName: clause?.type === 'import_clause' ? DEFAULT_EXPORT : WILDCARD, localName: child.text }];
  });
  const location = locateImport(statement, source, 1);
  const isSideEffect = bindings.length === 0 && !ASSET_SPECIFIER.test(location.specifier);
  return [{ ...location, bindings, isReexport: false, isSideEffect }];
}

function parseReexport(statement: SyntaxNode): ModuleImport[] {
  const source = statement.childForFieldName('source');
  if (!source) return [];
  const children = listNamedChildren(statement);
  const clause = children.find(({ type }) => type === 'export_clause');
  const localName = children.find(({ type }) => type === 'namespace_export')?.lastChild?.text ?? WILDCARD;
  const bindings = clause ? parseSpecifiers(clause) : [{ importedName: WILDCARD, localName }];
  return [{ ...locateImport(statement, source, 1), bindings, isReexport: true, isSideEffect: false }];
}

function parseExportAliases(statement: SyntaxNode): ModuleSummary['aliases'] {
  if (statement.childForFieldName('source')) return [];
  const value = statement.childForFieldName('value');
  if (value?.type === 'identifier') return [{ name: DEFAULT_EXPORT, target: value.text }];
  const clause = listNamedChildren(statement).find(({ type }) => type === 'export_clause');
  return parseSpecifiers(clause).map(({ importedName, localName }) => ({ name: localName, target: importedName }));
}

function parseSpecifiers(list: SyntaxNode | undefined): ImportBinding[] {
  return listNamedChildren(list).flatMap((specifier) => {
    const importedName = specifier.childForFieldName('name')?.text;
    return importedName ? { importedName, localName: specifier.childForFieldName('alias')?.text ?? importedName } : [];
  });
}

/** `import(…)` or `require(…)`. A computed argument adds no dependency, since the checker gives the result no type. */
function parseImportCall(call: SyntaxNode): ModuleImport[] {
  const source = listNamedChildren(call.childForFieldName('arguments')).find(({ type }) => type !== 'comment');
  if (!source || !source.type.endsWith('string') || hasChild(source, 'template_substitution')) return [];
  const parent = call.parent?.type === 'await_expression' ? call.parent.parent : call.parent;
  const pattern = parent?.type === 'variable_declarator' ? parent.childForFieldName('name') : null;
  const isReexport = parent?.type === 'assignment_expression' && parent.firstChild?.text === 'module.exports';
  const bindings = pattern ? parseBindingPattern(pattern) : WHOLE_MODULE;
  return [{ ...locateImport(call, source, 1), bindings, isReexport, isSideEffect: false }];
}

function parseBindingPattern(pattern: SyntaxNode): ImportBinding[] {
  if (pattern.type !== 'object_pattern') return [{ importedName: WILDCARD, localName: pattern.text }];
  return listNamedChildren(pattern)
    .filter(({ type }) => type !== 'comment')
    .map((property) => {
      const key = (property.firstNamedChild ?? property).text;
      const importedName = property.type === 'rest_pattern' ? WILDCARD : key;
      return { importedName, localName: property.childForFieldName('value')?.text ?? key };
    });
}

/** The grammar has no nodes for the inside of a comment. */
function parseCommentImports(comment: SyntaxNode, file: string): ModuleImport[] {
  const { text, startIndex } = comment;
  const isDirective = text.startsWith('///');
  const hasTypes = text.startsWith('/**') && isJavaScriptFile(file);
  const patterns = isDirective ? [REFERENCE_DIRECTIVE] : hasTypes ? [JSDOC_IMPORT, JSX_PRAGMA] : [JSX_PRAGMA];
  return patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      const specifier = text.slice(start, end);
      const isBarePath = isDirective && /\spath\s*=/.test(match[0]) && !/^\.{0,2}\//.test(specifier);
      const line = comment.startPosition.row + text.slice(0, start).split('\n').length - 1;
      return {
        specifier: (isBarePath ? './' : '') + specifier + (match[0].startsWith('@jsx') ? JSX_RUNTIME_SUBPATH : ''),
        specifierStart: startIndex + start,
        specifierEnd: startIndex + end,
        startLine: line,
        endLine: line,
        bindings: isDirective ? [] : WHOLE_MODULE,
        isReexport: false,
        isSideEffect: isDirective,
      };
    });
}

/** Finds the specifiers of statements that the grammar rejects, such as `export … from '…' with { … }`. */
function recoverImports(root: SyntaxNode, knownImports: readonly ModuleImport[]): ModuleImport[] {
  const knownOffsets = new Set(knownImports.map(({ specifierStart }) => specifierStart));
  return findDescendants(root, ['ERROR'])
    .flatMap(listChildren)
    .flatMap((node) => {
      const source = node.nextSibling;
      if (node.text !== 'from' || source?.type !== 'string' || knownOffsets.has(source.startIndex + 1)) return [];
      return { ...locateImport(source, source, 1), bindings: WHOLE_MODULE, isReexport: true, isSideEffect: false };
    });
}

function listExternalScripts(text: string, file: string): ModuleImport[] {
  return findScriptBlocks(text, file).externalScripts.map(({ specifier, offset }) => {
    const specifierStart = Math.max(offset, text.indexOf(specifier, offset));
    const line = text.slice(0, specifierStart).split('\n').length - 1;
    const location = {
      specifierStart,
      specifierEnd: specifierStart + specifier.length,
      startLine: line,
      endLine: line,
    };
    return { specifier, ...location, bindings: WHOLE_MODULE, isReexport: true, isSideEffect: false };
  });
}
