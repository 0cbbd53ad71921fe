import * as vscode from 'vscode';
import { getErrorMessage } from '../../base/errors';
import { isRecord } from '../../base/json';
import type { Direction, EditHistory, TurnPreview } from '../../session/editHistory';

const MAX_LISTED_FILES = 12;

/** The command shows the turn and asks first, unless its argument is `{ "confirm": false }`. */
export function createHistoryCommand(history: EditHistory, direction: Direction): (options?: unknown) => Promise<void> {
  const participle = direction === 'undo' ? 'undone' : 'redone';
  return async (options) => {
    try {
      const preview = await history.previewTurn(direction);
      if (!preview) return void vscode.window.showInformationMessage(`There is no agent turn to ${direction}.`);
      if (isRecord(options) && options.confirm === false) {
        if (preview.conflicts.length > 0)
          throw new Error(`the same lines have since changed in ${listFiles(preview.conflicts).join(', ')}.`);
      } else if (!(await confirmTurn(preview))) return;
      const { unsavedFiles } = await history.applyTurn(preview);
      vscode.window.setStatusBarMessage(`Sightline: the turn of ${preview.agent} is ${participle}`, 5000);
      if (unsavedFiles.length > 0)
        showWarning(
          `The turn is ${participle} in the editor, but not yet saved: ${listFiles(unsavedFiles).join(', ')}`,
        );
    } catch (error) {
      showWarning(`Nothing was ${participle}: ${getErrorMessage(error)}`);
    }
  };
}

export function showWarning(message: string): void {
  // A notification turns [text](target) into a link, and `message` holds file names.
  void vscode.window.showWarningMessage(message.replaceAll('](', '] ('));
}

async function confirmTurn(preview: TurnPreview): Promise<boolean> {
  const { direction, agent, time, changes, conflicts, irreversibleFiles } = preview;
  const sections: [string, readonly string[]][] = [
    ['Changes', changes.filter(({ before, after }) => before !== null && after !== null).map(({ file }) => file)],
    ['Creates', changes.filter(({ before }) => before === null).map(({ file }) => file)],
    ['Deletes', changes.filter(({ after }) => after === null).map(({ file }) => file)],
    ['Skips, because the same lines have changed since', conflicts],
    ['Skips, because the earlier content was not recorded', irreversibleFiles],
  ];
  const lines = sections.flatMap(([title, files]) =>
    files.length > 0 ? `${title}: ${listFiles(files).join(', ')}` : [],
  );
  const verb = direction === 'undo' ? 'Undo' : 'Redo';
  const hasSkips = conflicts.length + irreversibleFiles.length > 0;
  const action = changes.length === 0 ? 'Skip This Turn' : hasSkips ? `${verb} the Other Files` : verb;
  const date = new Date(time).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
  const choice = await vscode.window.showWarningMessage(
    `${verb} the turn of ${agent} from ${date}?`,
    { modal: true, detail: lines.join('\n') || 'No file would change.' },
    action,
  );
  return choice === action;
}

function listFiles(files: readonly string[]): string[] {
  const names = files.slice(0, MAX_LISTED_FILES).map((file) => vscode.workspace.asRelativePath(file));
  return files.length > MAX_LISTED_FILES ? [...names, `and ${files.length - MAX_LISTED_FILES} more`] : names;
}
