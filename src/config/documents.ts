import {
  type Node,
  type ParseError,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { type Range, TextDocument } from 'vscode-languageserver-textdocument';
import { getErrorMessage } from '../base/errors';
import { formatPosition, toLineNumber } from '../base/positions';
import { readText } from '../base/text';
import { MAX_CONFIGURATION_BYTES } from './schema';
import type { JsonPath } from './validation';

/** The location of a configuration value. */
export interface ConfigurationOrigin {
  /** For display: `.lsp.json`, `user settings`. */
  readonly label: string;
  readonly file?: string;
  readonly path: JsonPath;
}

export interface ConfigurationProblem extends ConfigurationOrigin {
  readonly message: string;
  /** Set for a syntax error, which has no path. */
  readonly offset?: number;
  /** `offset` as `line:character`. */
  readonly position?: string;
  /** Set if none of the file could be used. */
  readonly isFatal?: boolean;
}

export type ProblemReporter = (problem: ConfigurationProblem) => void;

export function appendPath(origin: ConfigurationOrigin, ...steps: JsonPath): ConfigurationOrigin {
  return { label: origin.label, file: origin.file, path: [...origin.path, ...steps] };
}

/** Reads JSON with comments. Returns undefined for a missing or empty file, and after reporting an error. */
export function readDocument(file: string, label: string, report: ProblemReporter): unknown {
  const origin = { label, file, path: [] };
  try {
    const text = readText(file) ?? '';
    if (Buffer.byteLength(text) > MAX_CONFIGURATION_BYTES) throw new Error('The file is over the limit of 1 MiB.');
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return tree && getNodeValue(tree);
    const cause = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    const position = TextDocument.create('', '', 0, text).positionAt(first.offset);
    report({
      ...origin,
      offset: first.offset,
      position: formatPosition(position),
      isFatal: true,
      message: `Not valid JSON (${cause} on line ${toLineNumber(position.line)}), so none of it is used.`,
    });
  } catch (error) {
    report({
      ...origin,
      isFatal: true,
      message: error instanceof RangeError ? 'The file is nested too deeply.' : getErrorMessage(error),
    });
  }
  return undefined;
}

/** Finds each problem's range in its file: the name of the invalid field, or else of its nearest ancestor. */
export function locateProblems(problems: readonly ConfigurationProblem[]): (ConfigurationProblem & { range: Range })[] {
  const parsed = new Map(
    [...new Set(problems.map(({ file }) => file))].map((file) => [file, parseWithPositions(file)]),
  );
  return problems.map((problem) => {
    const { document, tree } = parsed.get(problem.file) ?? parseWithPositions(undefined);
    const node = tree && findNearestNode(tree, problem.path);
    const start = problem.offset ?? node?.offset ?? 0;
    return {
      ...problem,
      range: { start: document.positionAt(start), end: document.positionAt(start + (node?.length ?? 1)) },
    };
  });
}

function parseWithPositions(file: string | undefined): { document: TextDocument; tree?: Node } {
  try {
    const text = file === undefined ? '' : (readText(file) ?? '');
    return {
      document: TextDocument.create('', '', 0, text),
      tree: text.length > MAX_CONFIGURATION_BYTES ? undefined : parseTree(text),
    };
  } catch {
    // The problem is that the file is unreadable, and it is shown on the first line.
    return { document: TextDocument.create('', '', 0, '') };
  }
}

function findNearestNode(tree: Node, path: JsonPath): Node | undefined {
  if (path.length === 0) return undefined;
  const node = findNodeAtLocation(tree, [...path]);
  if (!node) return findNearestNode(tree, path.slice(0, -1));
  return node.parent?.type === 'property' ? node.parent.children?.[0] : node;
}
