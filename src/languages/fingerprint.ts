// Helpers for the adapters' syntax functions. They run in the parser thread.
import { hash } from 'node:crypto';
import { findSyntaxErrors } from '../syntax/nodes';
import type { SyntaxNode } from '../syntax/syntaxSupport';
import type { DeclarationFingerprint, ModuleImport, ModuleInterface, ModuleSummary } from './moduleSupport';

export interface Declaration {
  readonly name: string;
  readonly owner?: string;
  readonly nodes: readonly SyntaxNode[];
}

export interface InterfaceRules {
  readonly summary: ModuleSummary;
  readonly declarations: readonly Declaration[];
  /** Inert comments and docstrings. */
  readonly inertNodes: readonly SyntaxNode[];
  /** Function bodies of which only the presence counts. */
  readonly opaqueBodies: readonly SyntaxNode[];
  /** Node types whose whole text is one token, since whitespace in them is significant. */
  readonly literalTypes: readonly string[];
  /** Anything else that other files can observe. */
  readonly extraFacts?: unknown;
}

interface Token {
  readonly offset: number;
  readonly text: string;
  readonly isIdentifier?: boolean;
}

export function createModuleInterface(root: SyntaxNode, text: string, rules: InterfaceRules): ModuleInterface {
  const { summary, declarations, extraFacts } = rules;
  const tokens = listTokens(root, text, rules);
  // An import inside an opaque body still adds its module to the program.
  const specifiers = [...new Set(summary.imports.map(({ specifier }) => specifier))].sort();
  return {
    summary,
    hash: hashTokens(tokens, JSON.stringify([specifiers, extraFacts])),
    declarations: declarations.map(({ name, owner, nodes }): DeclarationFingerprint => {
      const ownTokens = nodes.flatMap((node) =>
        tokens.slice(findTokenIndex(tokens, node.startIndex), findTokenIndex(tokens, node.endIndex)),
      );
      const references = new Set(ownTokens.filter((token) => token.isIdentifier).map((token) => token.text));
      // Structure tokens at the edges depend on the surrounding nodes.
      const textTokens = ownTokens.filter((token) => !token.text.startsWith('\0'));
      return { name, owner, hash: hashTokens(textTokens), references: [...references] };
    }),
  };
}

/** The position fields of a `ModuleImport`. `quoteLength` characters at each end of `specifierNode` are left out. */
export function locateImport(
  statement: SyntaxNode,
  specifierNode: SyntaxNode,
  quoteLength: number,
): Pick<ModuleImport, 'specifier' | 'specifierStart' | 'specifierEnd' | 'startLine' | 'endLine'> {
  const { text, startIndex, endIndex } = specifierNode;
  return {
    specifier: text.slice(quoteLength, text.length - quoteLength),
    specifierStart: startIndex + quoteLength,
    specifierEnd: endIndex - quoteLength,
    startLine: statement.startPosition.row,
    endLine: statement.endPosition.row,
  };
}

/** Whether a line with a syntax error matches the global `keywordPattern` outside comments and `imports`. */
export function hasUnparsedImport(
  root: SyntaxNode,
  text: string,
  keywordPattern: RegExp,
  imports: readonly ModuleImport[],
): boolean {
  return findSyntaxErrors(root).some(({ startIndex, startPosition, endIndex }) => {
    const start = startIndex - startPosition.column;
    const lineEnd = text.indexOf('\n', endIndex);
    return [...text.slice(start, lineEnd < 0 ? undefined : lineEnd).matchAll(keywordPattern)].some((match) => {
      const node = root.descendantForIndex(start + match.index, start + match.index + 1);
      const line = node?.startPosition.row ?? -1;
      return (
        node?.type !== 'comment' && !imports.some(({ startLine, endLine }) => startLine <= line && line <= endLine)
      );
    });
  });
}

/** The leaves of the tree, and markers for its structure, which holds the meaning of indentation and line breaks. */
function listTokens(root: SyntaxNode, text: string, rules: InterfaceRules): Token[] {
  const inertIds = new Set(rules.inertNodes.map(({ id }) => id));
  // After a syntax error, the compiler and the grammar may disagree about where a body ends.
  const opaqueIds = new Set(rules.opaqueBodies.filter((body) => !body.hasError).map(({ id }) => id));
  const tokens: Token[] = [];
  const cursor = root.walk();
  let previousEnd = 0;
  const addGap = (end: number): void => {
    // Hidden tokens have no node.
    const gap = text.slice(previousEnd, end).trim();
    if (gap) tokens.push({ offset: previousEnd, text: gap });
    previousEnd = Math.max(previousEnd, end);
  };
  try {
    for (;;) {
      const { nodeId, nodeType, startIndex } = cursor;
      const isSkipped = inertIds.has(nodeId) || opaqueIds.has(nodeId);
      const isAtomic = isSkipped || nodeType === 'ERROR' || rules.literalTypes.includes(nodeType);
      if (!isAtomic && cursor.gotoFirstChild()) {
        tokens.push({ offset: tokens.at(-1)?.offset ?? 0, text: `\0${nodeType}` });
        continue;
      }
      addGap(startIndex);
      previousEnd = cursor.endIndex;
      if (!inertIds.has(nodeId)) {
        const tokenText = isSkipped ? '{}' : text.slice(startIndex, previousEnd);
        tokens.push({
          offset: startIndex,
          text: tokenText,
          isIdentifier: !isSkipped && nodeType.includes('identifier'),
        });
      }
      while (!cursor.gotoNextSibling()) {
        tokens.push({ offset: tokens.at(-1)?.offset ?? 0, text: '\0' });
        if (cursor.gotoParent()) continue;
        addGap(text.length);
        return tokens;
      }
    }
  } finally {
    cursor.delete();
  }
}

/** The index of the first token at or after `offset`. */
function findTokenIndex(tokens: readonly Token[], offset: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((tokens[middle]?.offset ?? offset) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

function hashTokens(tokens: readonly Token[], suffix = ''): string {
  return hash('sha1', tokens.map((token) => token.text).join('\x01') + suffix, 'base64');
}
