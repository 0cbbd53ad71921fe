import * as vscode from 'vscode';
import type { ApprovalRequest } from '../../config/approval';
import { formatApprovalQuestion } from '../../config/notices';
import { getErrorMessage } from '../../base/errors';

/** The user's decisions about commands that workspace files define. They are stored outside the workspace. */
export class Approvals {
  /** The requests already shown in this window, so that a dismissed prompt does not reappear on every call. */
  private readonly promptedIds = new Set<string>();

  constructor(
    private readonly state: vscode.Memento,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Returns immediately. If `request` is not approved, prompts the user once, in the background. */
  isApprovedOrPrompt(request: ApprovalRequest): boolean {
    if (this.getDecision(request) === true) return true;
    if (!this.promptedIds.has(request.id)) this.promptInBackground(request);
    return false;
  }

  isDeclined(request: ApprovalRequest): boolean {
    return this.getDecision(request) === false;
  }

  /** Returns undefined while the user has not decided. */
  getDecision(request: ApprovalRequest): boolean | undefined {
    // Only the user-level setting applies, so that a workspace cannot approve itself.
    const policy = vscode.workspace.getConfiguration('sightline').inspect('approveProjectServers')?.globalValue;
    return policy === 'always' || this.state.get<boolean>(`approval:${request.id}`);
  }

  promptInBackground(request: ApprovalRequest): void {
    this.promptedIds.add(request.id);
    this.prompt(request).catch((error: unknown) =>
      this.log.error(`Could not ask about ${request.name}: ${getErrorMessage(error)}`),
    );
  }

  private async prompt(request: ApprovalRequest): Promise<void> {
    const choice = await vscode.window.showWarningMessage(
      formatApprovalQuestion(request),
      'Allow',
      "Don't Allow",
      'Show File',
    );
    if (choice === 'Show File') {
      if (request.file) await vscode.window.showTextDocument(vscode.Uri.file(request.file));
      return this.prompt(request);
    }
    if (choice !== undefined) await this.state.update(`approval:${request.id}`, choice === 'Allow');
  }
}
