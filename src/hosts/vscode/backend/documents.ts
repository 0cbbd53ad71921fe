import path from 'node:path';
import * as vscode from 'vscode';
import { ServerFailure } from '../../../base/languageService';
import type { FileView } from '../../../base/fileView';
import { isInside, resolveRealPath } from '../../../base/paths';
import { waitForCondition, withEditorTimeout } from './timeouts';

/** The editor keeps 50 documents open for extensions, and closes the oldest 10 when there are more. */
export const MAX_OPEN_DOCUMENTS = 40;

const RELOAD_TIMEOUT_MS = 5000;

/** The file that a call is about, and the file contents that it sees. */
export interface RequestContext {
  readonly file: string;
  readonly files: FileView;
  readonly signal: AbortSignal;
}

/** The editor identifies a file by the path through which its workspace folder was opened, which may be a symlink. */
export function getEditorUri(file: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = uri.scheme === 'file' && resolveRealPath(uri.fsPath);
    if (root && isInside(root, file)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(root, file)));
  }
  return vscode.Uri.file(file);
}

/**
 * Opens `file` with no tab, and waits until the document has the text in `files`. The editor rereads a file only when
 * its watcher fires.
 */
export async function openCurrentDocument(
  file: string,
  { files, signal }: RequestContext,
): Promise<vscode.TextDocument> {
  const document = await withEditorTimeout(vscode.workspace.openTextDocument(getEditorUri(file)), signal);
  const text = files.getText(file);
  const name = path.basename(file);
  if (text === undefined) throw new ServerFailure('noEvidence', `the editor still holds the deleted ${name}`);
  const isCurrent = (): boolean => normalizeLineEndings(document.getText()) === normalizeLineEndings(text);
  const timeoutMs = document.isDirty ? 0 : RELOAD_TIMEOUT_MS;
  if (await waitForCondition(timeoutMs, vscode.workspace.onDidChangeTextDocument, isCurrent, signal)) return document;
  throw new ServerFailure(
    'noEvidence',
    `the editor ${document.isDirty ? 'holds unsaved text for' : 'has not reloaded'} ${name}`,
  );
}

/** The editor normalizes the line endings of a document. */
function normalizeLineEndings(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
