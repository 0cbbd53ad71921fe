import * as vscode from 'vscode';
import { getSummary } from '../../../panel/summary';
import { getAvailability } from '../../../session/availability';
import { workspaceState } from '../workspaceState';
import { Throttle } from '../panel/throttle';
import type { LazyEngine } from './lazyEngine';

const UPDATE_DELAY_MS = 500;

/** Shows the status in the status bar, and sets the context key that hides the tools where they cannot work. */
export function createStatusBar(engine: LazyEngine): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('sightline.status', vscode.StatusBarAlignment.Right);
  item.name = 'Sightline';
  item.command = 'sightline.showStatus';

  const throttle = new Throttle(UPDATE_DELAY_MS, () => {
    const status = engine.loaded?.sessions.getStatus() ?? {
      availability: getAvailability(workspaceState),
      servers: [],
      sessions: [],
    };
    const { state, icon, text, openProblems } = getSummary(status);
    const label = `Sightline: ${text}`;
    // Every assignment is a message to the window, and most calls change nothing that shows here.
    if (item.tooltip === label) return;
    item.tooltip = label;
    item.accessibilityInformation = { label, role: 'button' };
    item.text = `$(${icon}) Sightline${openProblems > 0 ? ` $(error) ${openProblems}` : ''}`;
    item.backgroundColor = state === 'failing' ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  });
  const update = (): void => {
    void vscode.commands.executeCommand(
      'setContext',
      'sightline.unavailable',
      getAvailability(workspaceState) !== 'ready',
    );
    void engine.loaded?.sessions.handleAvailabilityChange();
    throttle.request();
  };
  update();
  return vscode.Disposable.from(
    engine.onDidChange(() => throttle.request()),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    // The engine's own listener, which comes later, must first drop the settings that it holds.
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('sightline.enabled') && queueMicrotask(update),
    ),
    throttle,
    item,
  );
}
