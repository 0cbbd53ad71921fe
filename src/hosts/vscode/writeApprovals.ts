import { createPatch } from 'diff';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../base/errors';
import type { WriteApproval } from '../../session/host';
import type { ExecutionChange } from '../../workspace/executionGuard';

/** The user's answers about writes that change what a server executes. They last until the window closes. */
export class WriteApprovals {
  private readonly answers = new Map<string, WriteApproval>();

  constructor(private readonly log: vscode.LogOutputChannel) {}

  /** Returns immediately. Without a stored answer, prompts the user in the background. */
  requestApproval(agent: string, changes: readonly ExecutionChange[]): WriteApproval {
    // Only the user setting applies; a workspace value is ignored.
    const policy = vscode.workspace.getConfiguration('sightline').inspect('approveProjectServers')?.globalValue;
    if (policy === 'always') return 'approved';
    const key = changes.map(({ id }) => id).join();
    const answer = this.answers.get(key);
    if (answer) return answer;
    this.answers.set(key, 'pending');
    askUser(agent, changes).then(
      (choice) => (choice ? this.answers.set(key, choice) : this.answers.delete(key)),
      (error: unknown) => this.log.error(`Could not ask for approval of a write: ${getErrorMessage(error)}`),
    );
    return 'pending';
  }
}

async function askUser(agent: string, changes: readonly ExecutionChange[]): Promise<WriteApproval | undefined> {
  const subjects = changes.map(({ file, subject }) => `${vscode.workspace.asRelativePath(file)} (${subject})`);
  const message = `${agent} wants to change code that a language server runs: ${subjects.join(', ')}. Allow this edit?`;
  // A notification turns [text](target) into a link.
  const choice = await vscode.window.showWarningMessage(
    message.replaceAll('](', '] ('),
    'Allow',
    "Don't Allow",
    'Show Change',
  );
  if (choice !== 'Show Change') return choice && (choice === 'Allow' ? 'approved' : 'denied');
  const content = changes.map(({ file, before, after }) => createPatch(file, before ?? '', after ?? '')).join('\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'diff', content }));
  return askUser(agent, changes);
}
