import * as vscode from 'vscode';
import type { SessionManager } from '../../session/manager';
import type { Session } from '../../session/session';
import { type ToolName, tools } from '../../tools/definitions';
import { runTool } from '../../tools/registry';
import { createConfirmation } from './confirmation';

export function createModelTools(sessions: SessionManager): Record<string, vscode.LanguageModelTool<unknown>> {
  return Object.fromEntries(
    (Object.keys(tools) as ToolName[]).map((name) => [`sightline_${name}`, createModelTool(name, sessions)]),
  );
}

/**
 * The token's shape is undocumented. Its resource's path, decoded, is the `session_id` that the chat's hooks are given.
 */
export function getChatSessionId(toolInvocationToken: unknown): string | undefined {
  const resource = (toolInvocationToken as { sessionResource?: Partial<vscode.Uri> } | null | undefined)
    ?.sessionResource;
  if (typeof resource?.path !== 'string') return undefined;
  return resource.authority === 'local'
    ? Buffer.from(resource.path.slice(1), 'base64url').toString()
    : `${resource.scheme}:${resource.path}`;
}

function createModelTool(name: ToolName, sessions: SessionManager): vscode.LanguageModelTool<unknown> {
  const openSession = (token: unknown): Session => {
    const id = getChatSessionId(token);
    return sessions.open({ id, agent: id === undefined ? 'Editor tools' : 'VS Code chat', view: 'editor' });
  };
  return {
    prepareInvocation: tools[name].readOnly ? undefined : ({ input }) => createConfirmation(name, input),
    async invoke({ input, toolInvocationToken }, token) {
      const controller = new AbortController();
      const cancel = (): void => controller.abort(new vscode.CancellationError());
      const listener = token.onCancellationRequested(cancel);
      if (token.isCancellationRequested) cancel();
      try {
        const { text } = await runTool(openSession(toolInvocationToken), name, input, { signal: controller.signal });
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      } finally {
        listener.dispose();
      }
    },
  };
}
