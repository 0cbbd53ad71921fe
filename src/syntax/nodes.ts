import type { SyntaxNode } from './syntaxSupport';

export function listChildren(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.children.filter((child) => child !== null) ?? [];
}

export function listNamedChildren(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren.filter((child) => child !== null) ?? [];
}

export function listFieldChildren(node: SyntaxNode, fieldName: string): SyntaxNode[] {
  return node.childrenForFieldName(fieldName).filter((child) => child !== null);
}

/** In source order, including `node` itself. The walk runs in WebAssembly, so it is much faster than a recursion. */
export function findDescendants(node: SyntaxNode, types: readonly string[]): SyntaxNode[] {
  return node.descendantsOfType([...types]).filter((descendant) => descendant !== null);
}

export function hasChild(node: SyntaxNode, type: string): boolean {
  return node.children.some((child) => child?.type === type);
}

/** The outermost `ERROR` nodes and the missing tokens, in source order. */
export function findSyntaxErrors(node: SyntaxNode): SyntaxNode[] {
  if (node.isError || node.isMissing) return [node];
  return node.hasError ? listChildren(node).flatMap(findSyntaxErrors) : [];
}
