import { statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import * as vscode from 'vscode';
import type { ChatEdits } from '../../../bridge/handler';

/** A failed edit is never applied, and its hook does not report the failure. */
const EDIT_TIMEOUT_MS = 1500;

/** Records the state of each file that agent mode is about to edit, to detect when the edit has been applied. */
export class PendingChatEdits implements ChatEdits, vscode.Disposable {
  private readonly statesBeforeEdit = new LRUCache<string, string>({ max: 1000 });
  private readonly pendingWaits = new Set<() => void>();

  recordStates(files: readonly string[]): void {
    for (const file of files) this.statesBeforeEdit.set(file, getFileState(file));
  }

  async waitForEdits(files: readonly string[]): Promise<void> {
    const isApplied = (): boolean => files.every((file) => this.statesBeforeEdit.get(file) !== getFileState(file));
    if (isApplied()) return;
    await new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        listener.dispose();
        this.pendingWaits.delete(finish);
        resolve();
      };
      const timer = setTimeout(finish, EDIT_TIMEOUT_MS);
      const listener = vscode.workspace.onDidChangeTextDocument(() => isApplied() && finish());
      this.pendingWaits.add(finish);
    });
  }

  dispose(): void {
    for (const finish of this.pendingWaits) finish();
  }
}

/** Opening a document is no change, and neither is the empty file that comes before a new file's text. */
function getFileState(file: string): string {
  const { fsPath } = vscode.Uri.file(file);
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === 'file' && uri.fsPath === fsPath);
  if (document?.isDirty) return `unsaved ${document.version}`;
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.size ? `saved ${stats.ctimeMs} ${stats.size}` : 'empty';
}
