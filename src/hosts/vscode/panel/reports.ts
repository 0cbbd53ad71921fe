import * as vscode from 'vscode';
import type { DisplayPosition } from '../../../base/result';
import { findLinks } from './links';

const SCHEME = 'sightline-report';

/**
 * Shows results and logs as read-only documents in which each location is a link. Each name has one tab, which is
 * reused.
 */
export class Reports implements vscode.TextDocumentContentProvider, vscode.DocumentLinkProvider {
  private readonly reports = new Map<string, { text: string; locations: readonly DisplayPosition[] }>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME }, this),
  );

  async show(name: string, text: string, locations: readonly DisplayPosition[] = []): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}` });
    this.reports.set(uri.path, { text, locations });
    this.changed.fire(uri);
    const reportEditor = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.scheme === SCHEME);
    // Beside the queried code, but never a third column when a second one is there.
    const isFirst = vscode.window.tabGroups.activeTabGroup.viewColumn === vscode.ViewColumn.One;
    const viewColumn = reportEditor?.viewColumn ?? (isFirst ? vscode.ViewColumn.Beside : vscode.ViewColumn.One);
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.reports.get(uri.path)?.text ?? 'This is from before the window was reloaded. Run the command again.';
  }

  provideDocumentLinks(document: vscode.TextDocument): vscode.DocumentLink[] {
    return findLinks(document.getText(), this.reports.get(document.uri.path)?.locations ?? []).map(
      ({ row, start, end, location }) => {
        const target = vscode.Uri.file(location.file).with({ fragment: `L${location.line},${location.character}` });
        return new vscode.DocumentLink(new vscode.Range(row, start, row, end), target);
      },
    );
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
