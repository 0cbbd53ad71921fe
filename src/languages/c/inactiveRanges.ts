import type { SemanticTokens } from 'vscode-languageserver-protocol';
import type { DiagnosticResult, LineRange } from '../../base/languageService';
import { toUri } from '../../base/paths';
import type { SnapshotConnection } from '../serverDefinition';

/** Only a prefilter: a match in a comment or a string costs one request. */
const CONDITIONAL_DIRECTIVE = /#.*if/;
const INTEGERS_PER_TOKEN = 5;
const TOKEN_TYPE_OFFSET = 3;

/**
 * Adds the lines that the preprocessor skips. Every version of clangd marks them as `comment` semantic tokens, unless
 * the client declares support for `textDocument/inactiveRegions`, a notification that has no document version.
 */
export async function getDiagnosticsWithInactiveRanges(
  connection: SnapshotConnection,
  file: string,
): Promise<DiagnosticResult> {
  const result = await connection.getDiagnostics(file);
  if (!CONDITIONAL_DIRECTIVE.test(connection.files.getText(file) ?? '')) return result;
  const commentType = connection.capabilities.semanticTokensProvider?.legend.tokenTypes.indexOf('comment') ?? -1;
  if (commentType < 0)
    return { ...result, incompleteReason: `${connection.name} does not report which lines the preprocessor skips` };
  const { data } = await connection.request<SemanticTokens>('textDocument/semanticTokens/full', {
    textDocument: { uri: toUri(file) },
  });
  const inactiveRanges: LineRange[] = [];
  for (let index = 0, line = 0; index < data.length; index += INTEGERS_PER_TOKEN) {
    line += data[index] ?? 0;
    if (data[index + TOKEN_TYPE_OFFSET] !== commentType) continue;
    const previous = inactiveRanges.at(-1)?.endLine === line - 1 ? inactiveRanges.pop() : undefined;
    inactiveRanges.push({ startLine: previous?.startLine ?? line, endLine: line });
  }
  return { ...result, inactiveRanges };
}
