// `Sightline: Connect an Agent`: pick, preview, apply, undo.
import { homedir } from 'node:os';
import path from 'node:path';
import { createPatch } from 'diff';
import * as vscode from 'vscode';
import { type UserEnvironment, getAgentSetup, type TerminalAgent } from '../../../bridge/connect/agents';
import {
  applyChanges,
  canApply,
  type FileChange,
  planConnect,
  planDisconnect,
  reverseChanges,
} from '../../../bridge/connect/plan';
import { agentNames, dialects } from '../../../bridge/dialects';
import { getLauncherPath } from '../../../bridge/launcher';
import { getSightlineHome } from '../../../bridge/windows';
import { getErrorMessage, Refusal } from '../../../base/errors';

interface Choice extends vscode.QuickPickItem {
  readonly agent: TerminalAgent;
  readonly action: 'Connect' | 'Disconnect';
}

const PREVIEW_SCHEME = 'sightline-connect';
const planners = { Connect: planConnect, Disconnect: planDisconnect };

/** `opened` settles once the launcher and the socket exist. Without them, connecting would achieve nothing. */
export function createConnectAgentCommand(opened: Promise<void>): () => Promise<void> {
  return async () => {
    try {
      await opened;
      await connectAgent({
        userHome: homedir(),
        env: process.env,
        launcher: getLauncherPath(getSightlineHome()),
        platform: process.platform,
      });
    } catch (error) {
      // A notification would turn brackets in a path or in the file's text into links. A dialog shows its detail as
      // text.
      void vscode.window.showErrorMessage("Sightline cannot change the agent's set-up.", {
        modal: true,
        detail: getErrorMessage(error),
      });
    }
  };
}

async function connectAgent(environment: UserEnvironment): Promise<void> {
  const choice = await vscode.window.showQuickPick(listChoices(environment), {
    title: 'Connect an Agent',
    placeHolder: "Choose a terminal agent. VS Code's own agent mode needs no set-up.",
    // A webview that has just come into view, such as the panel, takes the focus a moment later.
    ignoreFocusOut: true,
  });
  if (!choice) return;
  const { agent, action } = choice;
  const { title } = dialects[agent];
  if (!(await confirmChanges(`${action} ${title}`, planners[action](agent, environment)))) return;

  // Plans again, because a running agent may have rewritten its own files during the preview.
  const changes = planners[action](agent, environment);
  assertSaved(changes);
  applyChanges(changes);

  const outcome =
    action === 'Connect'
      ? `${title} is connected. ${getAgentSetup(agent, environment).nextStep}`
      : `${title} is disconnected.`;
  if (!(await vscode.window.showInformationMessage(outcome, 'Undo'))) return;
  const inverseChanges = reverseChanges(changes);
  const undo = canApply(inverseChanges)
    ? inverseChanges
    : planners[action === 'Connect' ? 'Disconnect' : 'Connect'](agent, environment);
  assertSaved(undo);
  applyChanges(undo);
  void vscode.window.showInformationMessage(`The change to ${title} is undone.`);
}

function listChoices(environment: UserEnvironment): Choice[] {
  const agents = agentNames.filter((agent) => agent !== 'vscode');
  return (['Connect', 'Disconnect'] as const).flatMap((action) =>
    agents.flatMap((agent): Choice[] => {
      const choice = { agent, action, label: `${action} ${dialects[agent].title}` };
      try {
        const files = planners[action](agent, environment).map(({ file }) => abbreviatePath(file));
        return files.length > 0 ? [{ ...choice, description: files.join(', ') }] : [];
      } catch (error) {
        return action === 'Connect' ? [{ ...choice, detail: `$(warning) ${getErrorMessage(error)}` }] : [];
      }
    }),
  );
}

/** Shows every change in one read-only diff while the prompt is open. */
async function confirmChanges(title: string, changes: readonly FileChange[]): Promise<boolean> {
  const patches = changes.map(({ file, before, after }) =>
    createPatch(
      abbreviatePath(file),
      before ?? '',
      after ?? '',
      before === undefined ? '(new file)' : undefined,
    ).replace(/^.*\n=+\n/, ''),
  );
  const uri = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: `/${title}.diff`, query: String(Date.now()) });
  const provider = vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
    // The quick pick covers the first lines.
    provideTextDocumentContent: () => `\n\n\n${patches.join('\n')}`,
  });
  try {
    await vscode.window.showTextDocument(uri, { preview: false });
    // A dialog would block scrolling the diff, and a notification would time out while the user reads it.
    const options = { title: `${title} with the changes below?`, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick(['Apply', 'Cancel'], options)) === 'Apply';
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.path === uri.path),
    );
    provider.dispose();
  }
}

function assertSaved(changes: readonly FileChange[]): void {
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty).map(({ uri }) => uri.fsPath);
  const conflict = changes.find(({ file }) => unsaved.includes(vscode.Uri.file(file).fsPath));
  if (conflict) throw new Refusal(`${conflict.file} has unsaved changes. Save or revert it, then try again.`);
}

function abbreviatePath(file: string): string {
  return file.startsWith(homedir() + path.sep) ? `~${file.slice(homedir().length)}` : file;
}
