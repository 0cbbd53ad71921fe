import type { Diagnostic } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { toDisplayPosition } from '../base/positions';
import type { Severity } from '../base/status';
import type { ReportedProblem } from '../base/result';
import type { FileContent } from '../base/fileContent';
import { findAdapter } from '../languages/registry';

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'information', 'hint'];

const MAX_MESSAGE_LENGTH = 400;
const MAX_EXCERPT_LENGTH = 160;

export interface Problem extends ReportedProblem {
  /** Its source line, trimmed and clipped. */
  readonly excerpt: string;
  /** The start of the text that it underlines. */
  readonly flaggedText: string;
}

/** The protocol leaves a missing severity to the client, and error is the conservative default. */
function getSeverity({ severity }: Diagnostic): Severity {
  return SEVERITIES[(severity ?? 1) - 1] ?? 'error';
}

export function isAtLeast(diagnostic: Diagnostic, minSeverity: Severity): boolean {
  return SEVERITIES.indexOf(getSeverity(diagnostic)) <= SEVERITIES.indexOf(minSeverity);
}

export function toProblems(content: FileContent, diagnostics: readonly Diagnostic[]): Problem[] {
  if (diagnostics.length === 0) return [];
  const { file } = content;
  const document =
    (content.getTextOrNull() === null ? null : content.getDocument()) ?? TextDocument.create(file, '', 0, '');
  const text = document.getText();
  return diagnostics.map((diagnostic) => {
    const { range, code, source, message } = diagnostic;
    const start = document.offsetAt(range.start);
    const lineStart = document.offsetAt({ line: range.start.line, character: 0 });
    const lineEnd = document.offsetAt({ line: range.start.line + 1, character: 0 });
    const from =
      lineEnd - lineStart > 2 * MAX_EXCERPT_LENGTH ? Math.max(lineStart, start - MAX_EXCERPT_LENGTH / 2) : lineStart;
    return {
      ...toDisplayPosition(file, range.start),
      severity: getSeverity(diagnostic),
      message: clipText(
        (typeof message === 'string' ? message : message.value).replace(/\s+/g, ' '),
        MAX_MESSAGE_LENGTH,
      ),
      source: typeof source === 'string' ? clipText(source, 40) : undefined,
      code: typeof code === 'string' || typeof code === 'number' ? clipText(String(code), 80) : undefined,
      excerpt: clipText(text.slice(from, Math.min(lineEnd, from + 2 * MAX_EXCERPT_LENGTH)), MAX_EXCERPT_LENGTH),
      flaggedText: clipText(text.slice(start, Math.min(document.offsetAt(range.end), lineEnd, start + 60)), 60),
    };
  });
}

export function isUnresolvedImport({ file, message }: Problem): boolean {
  return findAdapter(file)?.diagnostics?.unresolvedImportPattern.test(message) ?? false;
}

function clipText(text: string, length: number): string {
  const trimmed = text.trim().replace(/[\r\n]/g, ' ');
  // A copy: a slice would keep the whole file's text alive for as long as the problem is remembered.
  return Buffer.from(trimmed.length > length ? `${trimmed.slice(0, length - 1)}…` : trimmed).toString();
}
