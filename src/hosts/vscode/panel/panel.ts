import * as vscode from 'vscode';
import { type Action, type Request, VIEW_TYPE } from '../../../panel/protocol';
import type { FeedEntry } from '../../../base/status';
import type { DisplayPosition } from '../../../base/result';
import { resolveRealPath } from '../../../base/paths';
import { getErrorMessage } from '../../../base/errors';
import type { Services } from '../services';
import { measureMemory } from './memory';
import { createPageHtml } from './page';
import { parseRequest } from './requests';
import { PanelUpdater, type StatusSource } from './updates';

const actionCommands: Record<Action, readonly [string, ...unknown[]]> = {
  check: ['sightline.checkChanges'],
  query: ['sightline.query'],
  doctor: ['sightline.doctor'],
  connect: ['sightline.connectAgent'],
  log: ['sightline.showLog'],
  enable: ['workbench.action.openSettings', 'sightline.enabled'],
  trust: ['workbench.trust.manage'],
  openFolder: ['vscode.openFolder'],
};

const serverCommands = { restart: 'sightline.restartServer', stop: 'sightline.stopServer', log: 'sightline.showLog' };

/** The window's one status panel. */
export class StatusPanel {
  private panel: vscode.WebviewPanel | undefined;
  private updates: PanelUpdater | undefined;

  constructor(private readonly services: Services) {}

  show(): void {
    if (this.panel) this.panel.reveal();
    else this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, 'Sightline', vscode.ViewColumn.Beside));
  }

  /** Attaches to a new panel, or to one that the editor restored after a reload. */
  attach(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const { webview } = panel;
    const getAssetUri = (path: string): vscode.Uri => vscode.Uri.joinPath(this.services.context.extensionUri, path);
    const getWebviewUri = (path: string): string => webview.asWebviewUri(getAssetUri(path)).toString();
    panel.iconPath = new vscode.ThemeIcon('eye');
    webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [getAssetUri('dist'), getAssetUri('media')],
    };
    webview.html = createPageHtml({
      cspSource: webview.cspSource,
      styles: [getWebviewUri('dist/codicons/codicon.css'), getWebviewUri('media/panel.css')],
      script: getWebviewUri('dist/panel.js'),
    });
    // These listeners end with the panel.
    webview.onDidReceiveMessage((message) => this.handleMessage(message));
    panel.onDidChangeViewState(() => {
      if (!panel.visible) this.pause();
      else if (!this.updates) this.resume();
    });
    panel.onDidDispose(() => {
      this.pause();
      this.panel = undefined;
    });
  }

  /** Leaves the tab open, so that the editor restores it. */
  dispose(): void {
    this.pause();
  }

  private pause(): void {
    this.updates?.dispose();
    this.updates = undefined;
  }

  /** Restarts the updates with the full state. */
  private resume(): void {
    this.pause();
    const { panel } = this;
    if (!panel?.visible) return;
    const { sessions, log } = this.services;
    const source: StatusSource = {
      getStatus: () => sessions.getStatus(),
      onDidChange: (listener) => sessions.onDidChange(listener),
      getWorkspaceFolders: () =>
        (vscode.workspace.workspaceFolders ?? [])
          .filter(({ uri }) => uri.scheme === 'file')
          .map(({ name, uri }) => ({ name, path: resolveRealPath(uri.fsPath) })),
      measureMemory,
      log: (line) => log.debug(line),
    };
    this.updates = new PanelUpdater(source, (update) => void panel.webview.postMessage(update));
  }

  private async handleMessage(message: unknown): Promise<void> {
    const request = parseRequest(message);
    if (!request) return this.services.log.warn('Ignored a malformed message from the status panel.');
    try {
      await this.handleRequest(request);
    } catch (error) {
      // A notification would turn `[a](command:b)` in a file's name into a link.
      void vscode.window.showErrorMessage(getErrorMessage(error).replaceAll('](', '] ('));
    }
  }

  private async handleRequest(request: Request): Promise<void> {
    switch (request.kind) {
      case 'ready':
        return this.resume();
      case 'action':
        return vscode.commands.executeCommand(...actionCommands[request.action]);
      case 'open': {
        const location = this.getEntry(request.entry).lines[request.line]?.position;
        return location && this.openLocation(location);
      }
      case 'copy':
        await vscode.env.clipboard.writeText(
          this.getEntry(request.entry)
            .lines.map((line) => line.text)
            .join('\n'),
        );
        return void vscode.window.setStatusBarMessage('Copied the verdict', 3000);
      default:
        return vscode.commands.executeCommand(serverCommands[request.kind], request.server);
    }
  }

  private getEntry(id: number): FeedEntry {
    const entry = this.services.sessions.getStatus().feed.find((each) => each.id === id);
    if (!entry) throw new Error('That verdict is no longer in the feed.');
    return entry;
  }

  private async openLocation({ file, line, character }: DisplayPosition): Promise<void> {
    const position = new vscode.Position(line - 1, character - 1);
    // In another group, so that the feed stays in view.
    const viewColumn =
      this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(vscode.Uri.file(file), {
      viewColumn,
      selection: new vscode.Range(position, position),
    });
  }
}
