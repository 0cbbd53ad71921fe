import path from 'node:path';
import { LRUCache } from 'lru-cache';
import * as vscode from 'vscode';
import type { DiagnosticResult } from '../../../base/languageService';
import { MAX_OPEN_DOCUMENTS, openCurrentDocument, type RequestContext } from './documents';
import type { EditorProvider } from './service';
import { toLspDiagnostic } from './converters';
import { waitForCondition } from './timeouts';

const PUBLISH_TIMEOUT_MS = 2000;

/** These check only files that have a tab, so for any other there is nothing to wait for. */
const NEEDS_TAB = ['vscode.css-language-features', 'vscode.html-language-features'];

/**
 * The fallback source of diagnostics. The Problems list records neither the document version of an entry nor whether a
 * file was checked.
 */
export class ProblemsList implements vscode.Disposable {
  /** Documents whose entries are older than their text, with the time at which it changed. */
  private readonly outdated = new LRUCache<string, number>({ max: 1000 });
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(({ uri }) => this.outdated.set(uri.toString(), Date.now())),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.outdated.set(document.uri.toString(), Date.now());
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.outdated.delete(uri.toString()))),
  );

  createProvider(languageId: string, extensions: readonly string[]): EditorProvider {
    const name = `the editor's ${languageId} support`;
    const needsTab = extensions.every((id) => NEEDS_TAB.includes(id));
    return {
      name,
      async waitUntilReady(names, requestContext): Promise<string> {
        // Many servers search only the files that are open.
        const candidateFiles = (await requestContext.files.findFilesContaining(names)).filter(
          (file) => path.extname(file) === path.extname(requestContext.file),
        );
        await Promise.all(
          candidateFiles.slice(0, MAX_OPEN_DOCUMENTS).map((file) => openCurrentDocument(file, requestContext)),
        );
        return `${name} does not say whether it has read the whole project`;
      },
      getDiagnostics: (requestContext) => this.read(requestContext, name, needsTab),
    };
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async read(requestContext: RequestContext, name: string, needsTab: boolean): Promise<DiagnosticResult> {
    const { uri } = await openCurrentDocument(requestContext.file, requestContext);
    if (needsTab && !hasTab(uri))
      return { diagnostics: [], incompleteReason: `${name} checks only files that are open in a tab` };
    const key = uri.toString();
    const timeout = (this.outdated.get(key) ?? 0) + PUBLISH_TIMEOUT_MS - Date.now();
    if (
      !(await waitForCondition(
        timeout,
        vscode.languages.onDidChangeDiagnostics,
        () => !this.outdated.has(key),
        requestContext.signal,
      ))
    ) {
      return { diagnostics: [], incompleteReason: `${name} has reported nothing since the file changed` };
    }
    return {
      diagnostics: vscode.languages.getDiagnostics(uri).map(toLspDiagnostic),
      incompleteReason: `${name} does not say when it has finished a file`,
    };
  }
}

function hasTab(uri: vscode.Uri): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}
