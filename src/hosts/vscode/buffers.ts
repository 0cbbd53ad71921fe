import * as vscode from 'vscode';
import { computeTextChange } from '../../servers/textChange';
import { ConditionVariable, runWithTimeout } from '../../base/async';
import type { Buffers } from '../../workspace/buffers';
import { resolveRealPath } from '../../base/paths';

const RELOAD_WAIT_MS = 1000;
const KEYSTROKE_MS = 200;

/** The editor's open documents. */
export class EditorBuffers implements Buffers, vscode.Disposable {
  private typedFiles = new Set<string>();
  private lastChange: { document: vscode.TextDocument; time: number } | undefined;
  private readonly texts = new WeakMap<vscode.TextDocument, { version: number; text: string }>();
  private readonly changed = new ConditionVariable();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme !== 'file') return;
      if (contentChanges.length > 0) this.lastChange = { document, time: Date.now() };
      this.changed.notifyAll();
    }),
    // The API does not identify a change's author. It does report when the keyboard moved the cursor along with the
    // change.
    vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document }, kind }) => {
      const followsChange = this.lastChange?.document === document && Date.now() - this.lastChange.time < KEYSTROKE_MS;
      if (followsChange && kind === vscode.TextEditorSelectionChangeKind.Keyboard)
        this.typedFiles.add(getDocumentPath(document));
    }),
  );

  getUnsavedTexts(): ReadonlyMap<string, string> {
    const dirty = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
    return new Map(dirty.map((document) => [getDocumentPath(document), this.getDocumentText(document)]));
  }

  takeTypedFiles(): ReadonlySet<string> {
    const { typedFiles } = this;
    this.typedFiles = new Set();
    return typedFiles;
  }

  async replace(changes: Parameters<Buffers['replace']>[0]): Promise<boolean> {
    const edit = new vscode.WorkspaceEdit();
    for (const { file, before, after } of changes) {
      const document = vscode.workspace.textDocuments.find(
        (each) => each.isDirty && each.uri.scheme === 'file' && getDocumentPath(each) === file,
      );
      if (document?.getText() !== before) return false;
      const { range, text } = computeTextChange(before, after);
      const lines = range
        ? new vscode.Range(range.start.line, 0, range.end.line, 0)
        : new vscode.Range(0, 0, document.lineCount, 0);
      edit.replace(document.uri, document.validateRange(lines), text);
    }
    return vscode.workspace.applyEdit(edit);
  }

  async waitForReload(files: ReadonlyMap<string, string>): Promise<void> {
    const visible = vscode.window.visibleTextEditors
      .map(({ document }) => document)
      .filter(({ uri }) => uri.scheme === 'file');
    const staleDocuments = visible
      .filter((document) => files.has(getDocumentPath(document)))
      .map((document) => ({ document, version: document.version }));
    const areReloaded = (): boolean =>
      staleDocuments.every(
        ({ document, version }) =>
          document.version !== version || document.getText() === files.get(getDocumentPath(document)),
      );
    // The write has already succeeded. A late file watcher only delays the display.
    await runWithTimeout(
      RELOAD_WAIT_MS,
      () => new Error(`The editor did not reload within ${RELOAD_WAIT_MS} ms`),
      [],
      (signal) => this.changed.waitUntil(areReloaded, signal),
    ).catch(() => undefined);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private getDocumentText(document: vscode.TextDocument): string {
    const known = this.texts.get(document);
    const text = known?.version === document.version ? known.text : document.getText();
    this.texts.set(document, { version: document.version, text });
    return text;
  }
}

function getDocumentPath({ uri }: vscode.TextDocument): string {
  try {
    return resolveRealPath(uri.fsPath);
  } catch {
    return uri.fsPath;
  }
}
