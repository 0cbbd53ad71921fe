import type * as vscode from 'vscode';
import type { SessionManager } from '../../session/manager';

/** The dependencies shared by the components of this host. */
export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly sessions: SessionManager;
  readonly log: vscode.LogOutputChannel;
}
