import * as vscode from 'vscode';
import type { SightlineApi } from '../../../api/sightline';
import { resolveLinkTarget } from '../../base/fileSystem';
import { createHandler } from '../../bridge/handler';
import type { Receiver } from '../../bridge/listener';
import { createValidatingReceiver } from '../../bridge/requests';
import { SessionManager } from '../../session/manager';
import { createApi } from './api';
import { PendingChatEdits } from './bridge/chatEdits';
import { createConnectAgentCommand } from './bridge/connectAgent';
import { createChatHandler } from './chat/participant';
import { type Command, createCommands } from './commands';
import { createConfiguration } from './configuration';
import { showProblems } from './configurationProblems';
import { createDoctorCommand } from './doctor';
import { getWorkspaceRoots } from './workspaceState';
import { createHost } from './host';
import { createModelTools } from './modelTools';
import { StatusPanel } from './panel/panel';
import { createHistoryCommand } from './undo';

/** The lazily loaded implementation of everything that activation registers. */
export interface Engine {
  readonly sessions: SessionManager;
  readonly api: SightlineApi;
  /** By their names in the manifest. */
  readonly tools: Readonly<Record<string, vscode.LanguageModelTool<unknown>>>;
  readonly commands: Readonly<Record<string, Command>>;
  readonly chat: vscode.ChatRequestHandler;
  readonly panel: StatusPanel;
  readonly receive: Receiver;
  showConfigurationProblems(collection: vscode.DiagnosticCollection): void;
}

/** `socketOpened` settles once terminal agents can reach this window. */
export function startEngine(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  socketOpened: Promise<void>,
): Engine {
  const configuration = createConfiguration(context, log);
  const sessions = new SessionManager(createHost(context, log, configuration));
  const services = { context, sessions, log };
  const panel = new StatusPanel(services);
  const chatEdits = new PendingChatEdits();
  const saveListener = vscode.workspace.onDidSaveTextDocument(({ uri }) => {
    if (uri.scheme === 'file') sessions.recordEditorSave(resolveLinkTarget(uri.fsPath)?.path ?? uri.fsPath);
  });
  context.subscriptions.push(panel, chatEdits, saveListener);
  return {
    sessions,
    panel,
    api: createApi(services),
    tools: createModelTools(sessions),
    chat: createChatHandler(sessions),
    receive: createValidatingReceiver(createHandler(sessions, getWorkspaceRoots, chatEdits)),
    commands: {
      ...createCommands(services),
      'sightline.showStatus': () => panel.show(),
      'sightline.doctor': createDoctorCommand(services, configuration),
      'sightline.undoEdit': createHistoryCommand(sessions.history, 'undo'),
      'sightline.redoEdit': createHistoryCommand(sessions.history, 'redo'),
      'sightline.connectAgent': createConnectAgentCommand(socketOpened),
    },
    showConfigurationProblems: (collection) => showProblems(configuration.load(), collection),
  };
}
