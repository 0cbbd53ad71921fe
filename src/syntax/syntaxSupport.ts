import type { Node, Tree } from '@vscode/tree-sitter-wasm';

export type { Node as SyntaxNode, Tree as SyntaxTree };

/**
 * A pure function that runs in the worker thread, where the syntax trees are. `argument` and the result must be plain
 * data, and `argument` must survive `JSON.stringify`. `startIndex`, `endIndex` and `column` count UTF-16 code units.
 */
export type SyntaxFunction<Result, Argument = undefined> = (
  tree: Tree,
  text: string,
  file: string,
  argument: Argument,
) => Result;

/** How one language is parsed. */
export interface SyntaxSupport {
  /** The grammars to ship, named as in `tree-sitter-<name>.wasm`. */
  readonly grammars: readonly [string, ...string[]];

  /**
   * Chooses the grammar and the text to parse; by default the first grammar and all of `text`. To keep positions valid,
   * the parts of `text` in another language must be replaced with spaces. Runs in the worker thread.
   */
  prepareSource?(text: string, file: string): { readonly grammar: string; readonly text: string };

  /** Every function that may be run on this language's trees. */
  readonly functions: readonly SyntaxFunction<unknown, never>[];
}
