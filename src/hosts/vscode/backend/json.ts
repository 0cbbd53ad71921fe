import * as vscode from 'vscode';
import type { DiagnosticResult } from '../../../base/languageService';
import type { EditorProvider } from './service';
import { toLspDiagnostic } from './converters';
import { withEditorTimeout } from './timeouts';

const TRAILING_COMMA = 519;
const COMMENT_NOT_PERMITTED = 521;

/**
 * Checks syntax through the built-in `json.validate`, which takes the text itself and a schema, here one that accepts
 * anything.
 */
export function createJsonProvider(anySchema: vscode.Uri): EditorProvider {
  return {
    name: "the editor's JSON syntax check",
    // A hover would download the file's schema.
    supports: (method) => method === 'textDocument/documentSymbol',
    waitUntilReady: () => Promise.resolve("the editor's JSON support reads one file at a time"),
    async getDiagnostics({ file, files, signal }, languageId): Promise<DiagnosticResult> {
      const isEnabled = vscode.workspace.getConfiguration('json').get('validate.enable');
      if (!isEnabled) return { diagnostics: [], incompleteReason: 'json.validate.enable is off' };
      const text = maskSchemaKey(files.getText(file) ?? '');
      const found = await withEditorTimeout(
        vscode.commands.executeCommand<vscode.Diagnostic[]>('json.validate', anySchema, text),
        signal,
      );
      // The command takes every text for strict JSON.
      const allowed: unknown[] = languageId === 'jsonc' ? [TRAILING_COMMA, COMMENT_NOT_PERMITTED] : [];
      return { diagnostics: found.map(toLspDiagnostic).filter(({ code }) => !allowed.includes(code)) };
    },
  };
}

/**
 * The editor would download the schema that `$schema` names. The key is replaced with one of equal length, which
 * preserves positions.
 */
function maskSchemaKey(text: string): string {
  const key = /"(\$|\\u0024)((?:[schema]|\\u00[67][\da-f]){6}")/gi;
  return text.replace(key, (_, dollar: string, rest: string) => `"${'§'.repeat(dollar.length)}${rest}`);
}
