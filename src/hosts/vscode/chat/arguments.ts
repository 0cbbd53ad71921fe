import * as vscode from 'vscode';
import type { LspInput } from '../../../tools/definitions';
import { parseTarget, splitWords } from './words';

/** The target of a navigation command: the words of the prompt, or else the cursor position. */
export function getTarget(request: vscode.ChatRequest): Omit<LspInput, 'operation'> | undefined {
  const words = listPromptWords(request);
  if (words.length > 0) {
    const target = parseTarget(words);
    return target && { filePath: listAttachedFiles(request)[0], ...target };
  }
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { line, character } = editor.selection.start;
  return { filePath: getFilePath(editor.document.uri), line: line + 1, character: character + 1 };
}

/** The file in the active editor, or none. */
export function listActiveFiles(): string[] {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri ? [getFilePath(uri)] : [];
}

export function getReferenceUri({ value }: vscode.ChatPromptReference): vscode.Uri | undefined {
  if (value instanceof vscode.Location) return value.uri;
  return value instanceof vscode.Uri ? value : undefined;
}

/** The editor attaches the open file and instruction files by itself, under ids of its own. */
export function listAttachedFiles(request: vscode.ChatRequest): string[] {
  const explicitReferences = request.references.filter(
    ({ id }) => !/^vscode\.(implicit|instructions|prompt|customizations)/.test(id),
  );
  return explicitReferences.flatMap((reference) => getReferenceUri(reference) ?? []).map(getFilePath);
}

/** Another scheme stays a URI, for the tools to refuse. */
function getFilePath(uri: vscode.Uri): string {
  return uri.scheme === 'file' ? uri.fsPath : uri.toString();
}

export function listPromptWords({ prompt, references }: vscode.ChatRequest): string[] {
  const eraseReference = (text: string, { range: [start, end] = [0, 0] }: vscode.ChatPromptReference): string =>
    text.slice(0, start) + ' '.repeat(end - start) + text.slice(end);
  return splitWords(references.reduce(eraseReference, prompt));
}
