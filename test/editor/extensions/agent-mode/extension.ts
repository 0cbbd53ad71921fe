import { exec } from 'node:child_process';
import * as vscode from 'vscode';

export interface Turn {
  /** The instruction files that the workbench attached to the request. */
  references: string[];
  afterEdit: string;
  check: string;
  atStop: string;
}

export function activate(context: vscode.ExtensionContext): Turn[] {
  const turns: Turn[] = [];
  const participant = vscode.chat.createChatParticipant(
    'sightline-tests.agentMode',
    async (request: any, _history, stream: any) => {
      const { filePath, line, character, text } = JSON.parse(request.prompt);
      const tool = { tool_name: 'replace_string_in_file', tool_input: { filePath } };
      const hook = (event: string, fields: object) => {
        const [{ command, cwd, env }] = request.hooks[event];
        const payload = { hook_event_name: event, session_id: request.sessionId, cwd: cwd.fsPath, ...fields };
        return new Promise<string>((resolve, reject) => {
          const options = { cwd: cwd.fsPath, env: { ...process.env, ...env } };
          exec(command, options, (error, stdout) => (error ? reject(error) : resolve(stdout))).stdin!.end(
            JSON.stringify(payload),
          );
        });
      };

      await hook('PreToolUse', tool);
      // As in agent mode, nothing waits for the workbench to apply the edit.
      stream.textEdit(vscode.Uri.file(filePath), [vscode.TextEdit.insert(new vscode.Position(line, character), text)]);
      stream.textEdit(vscode.Uri.file(filePath), true);
      const afterEdit = await hook('PostToolUse', tool);
      const { content } = await vscode.lm.invokeTool('sightline_check', {
        input: {},
        toolInvocationToken: request.toolInvocationToken,
      });
      const atStop = await hook('Stop', { stop_hook_active: false });
      const references = request.references.map(({ id }: { id: string }) => id);
      turns.push({ references, afterEdit, check: (content[0] as vscode.LanguageModelTextPart).value, atStop });
    },
  );
  context.subscriptions.push(participant);
  return turns;
}
