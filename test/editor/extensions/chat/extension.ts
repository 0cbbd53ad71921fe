import * as vscode from 'vscode';

/** One model response: text, a failure or a tool call. A call that is `held` waits for the command `scripted.release`. */
export type Step = string | { error: string } | { tool: string; input: object; held?: boolean };

export interface Script {
  steps: Step[];
  /** For each request, the text of its messages and the names of its tools. */
  requests: { text: string; tools: string[] }[];
}

const model = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 100_000,
  maxOutputTokens: 4000,
  capabilities: { toolCalling: true },
  isUserSelectable: true,
  isDefault: true,
};

export function activate(context: vscode.ExtensionContext): Script {
  const script: Script = { steps: [], requests: [] };
  let release = () => {};
  context.subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider('scripted', {
      provideLanguageModelChatInformation: () => [model],
      provideTokenCount: async (_model, text) => JSON.stringify(text).length / 4,
      async provideLanguageModelChatResponse(_model, messages, options, progress) {
        script.requests.push({ text: textOf(messages), tools: options.tools?.map(({ name }) => name) ?? [] });
        const step = script.steps.shift() ?? 'The script has ended.';
        if (typeof step === 'string') return progress.report(new vscode.LanguageModelTextPart(step));
        if ('error' in step) throw new Error(step.error);
        if (step.held) await new Promise<void>((resolve) => (release = resolve));
        progress.report(new vscode.LanguageModelToolCallPart(crypto.randomUUID(), step.tool, step.input));
      },
    }),
    vscode.commands.registerCommand('scripted.release', () => release()),
    vscode.chat.createChatParticipant(
      'sightline-tests.other',
      async ({ prompt, toolInvocationToken }, _context, stream, token) => {
        const { tool, input } = JSON.parse(prompt);
        const result = await vscode.lm.invokeTool(tool, { input, toolInvocationToken }, token);
        stream.markdown(new vscode.MarkdownString().appendText(textOf(result.content)));
      },
    ),
  );
  return script;
}

function textOf(parts: readonly any[]): string {
  return parts.map((part) => (part.content ? textOf(part.content) : (part.value ?? ''))).join('\n');
}
