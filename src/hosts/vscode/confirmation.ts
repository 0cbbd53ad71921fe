import path from 'node:path';
import { diffLines } from 'diff';
import * as vscode from 'vscode';
import { formatCount } from '../../base/format';
import { type FileEdit, type ToolName, editInput, refactorInput } from '../../tools/definitions';
import { escapeMarkdown } from './chat/markdown';

const MAX_DIFF_LINES = 300;
const MAX_NAMED_FILES = 3;

/** The confirmation shown before a tool writes. A call that cannot write needs none. */
export function createConfirmation(name: ToolName, input: unknown): vscode.PreparedToolInvocation {
  const message = new vscode.MarkdownString();
  const createPrompt = (title: string): vscode.PreparedToolInvocation => ({
    invocationMessage: title,
    confirmationMessages: { title, message },
  });
  if (name === 'refactor') {
    const { data } = refactorInput.safeParse(input);
    if (!data || data.dryRun || data.operation === 'codeActions')
      return { invocationMessage: 'Asking about a refactoring' };
    const { operation, ...fields } = data;
    message.appendMarkdown(
      formatCodeBlock(
        Object.entries(fields).map(([field, value]) => `${field}: ${JSON.stringify(value)}`),
        'yaml',
      ),
    );
    return createPrompt(
      { rename: 'Rename a symbol everywhere', renameFile: 'Move a file', applyCodeAction: 'Apply a code action' }[
        operation
      ],
    );
  }
  const { data } = editInput.safeParse(input);
  if (!data || data.dryRun) return { invocationMessage: 'Trying an edit without writing it' };
  const maxLinesPerEdit = Math.max(6, Math.floor(MAX_DIFF_LINES / data.edits.length));
  message.appendMarkdown(
    formatCodeBlock(
      data.edits.flatMap((edit) => formatDiff(edit, maxLinesPerEdit)),
      'diff',
    ),
  );
  const files = [...new Set(data.edits.map(({ filePath }) => filePath))];
  const title = `Edit ${formatCount(files.length, 'file')}`;
  // This line stays in the chat after the confirmation has closed.
  const summary =
    files.length > MAX_NAMED_FILES ? title : `Edit ${files.map((file) => path.basename(file)).join(', ')}`;
  return { ...createPrompt(title), invocationMessage: new vscode.MarkdownString(escapeMarkdown(summary)) };
}

function formatDiff({ filePath, oldText, newText, content, replaceAll }: FileEdit, maxLines: number): string[] {
  const action =
    content !== undefined
      ? ' (whole file)'
      : oldText === undefined
        ? ' (deleted)'
        : replaceAll
          ? ' (every occurrence)'
          : '';
  const [before, after] = [oldText ?? '', newText ?? content ?? ''];
  const parts = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: MAX_DIFF_LINES }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const lines = parts
    .filter(({ value }) => value !== '')
    .flatMap(({ value, added, removed }) => {
      const sign = added ? '+' : removed ? '-' : ' ';
      return value
        .replace(/\n$/, '')
        .split(/\r\n?|\n/)
        .map((line) => sign + line);
    });
  const truncationNote = lines.length > maxLines ? [`@@ ${lines.length - maxLines} more lines @@`] : [];
  return [`--- ${JSON.stringify(filePath).slice(1, -1)}${action}`, ...lines.slice(0, maxLines), ...truncationNote];
}

/** A fence longer than any run of backticks inside, so that the text cannot close it. */
function formatCodeBlock(lines: readonly string[], language: string): string {
  const text = lines.join('\n');
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}`;
}
