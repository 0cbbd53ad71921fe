import * as vscode from 'vscode';
import type { SessionManager } from '../../../session/manager';
import type { Session } from '../../../session/session';
import { runTool } from '../../../tools/registry';
import type { ToolResult } from '../../../base/result';
import type { Reports } from './reports';

/** Runs the user's queries and checks in separate sessions, so that they consume no agent's unreported problems. */
export class CommandRunner {
  private lastCheck: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sessions: SessionManager,
    private readonly reports: Reports,
  ) {}

  async runQuery(input: unknown): Promise<string> {
    const { text, locations } = await runWithProgress(this.openSession('Query'), 'lsp', input);
    await this.reports.show('Sightline Query', text, locations);
    return text;
  }

  /** Checks are serialized, because they share one session id and each disposes that session. */
  runCheck(input: unknown): Promise<string> {
    const check = this.lastCheck.then(() => this.checkInNewSession(input));
    this.lastCheck = check.catch(() => undefined);
    return check;
  }

  /**
   * A new session compares with git's HEAD. An existing one would attribute the user's typing to another writer and
   * omit it.
   */
  private async checkInNewSession(input: unknown): Promise<string> {
    const session = this.openSession('Check Changes');
    try {
      const result = await runWithProgress(session, 'check', input);
      const text = appendAllProblems(result, session);
      await this.reports.show('Sightline Check', text, result.verdict?.new);
      return text;
    } finally {
      await session.dispose();
    }
  }

  private openSession(command: string): Session {
    const session = this.sessions.open({ id: `command:${command}`, agent: `${command} command`, view: 'editor' });
    // These sessions have no state to lose, so the notice about a lost session does not apply.
    session.notice = undefined;
    return session;
  }
}

function runWithProgress(session: Session, tool: 'lsp' | 'check', input: unknown): Thenable<ToolResult> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Sightline' }, (progress) =>
    runTool(session, tool, input, { onProgress: (message) => progress.report({ message }) }),
  );
}

/** The tool's text holds one page of problems. The report lists all of them. */
function appendAllProblems({ text, locations = [], verdict }: ToolResult, session: Session): string {
  const problems = verdict?.new ?? [];
  if (problems.length <= locations.length) return text;
  const lines = problems.map(({ file, line, character, severity, message }) => {
    return `${session.guard.getDisplayPath(file)}:${line}:${character} ${severity} ${message}`;
  });
  return [text.replace(/; check with offset .*/, ''), '', `All ${problems.length}:`, ...lines].join('\n');
}
