import * as vscode from 'vscode';

export type Stopwatch = ReturnType<typeof activate>;

export function activate(context: vscode.ExtensionContext) {
  let onRequest: (token: vscode.ChatParticipantToolToken) => Promise<unknown>;
  const invoke = () => new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart('Nothing')]);
  context.subscriptions.push(
    vscode.lm.registerTool('empty', { invoke }),
    vscode.chat.createChatParticipant(
      'sightline-tests.stopwatch',
      async (request) => void (await onRequest(request.toolInvocationToken)),
    ),
  );

  async function time(tool: string, input: object, toolInvocationToken?: vscode.ChatParticipantToolToken) {
    const start = performance.now();
    const { content } = await vscode.lm.invokeTool(tool, { input, toolInvocationToken });
    return {
      ms: performance.now() - start,
      text: content.map((part) => (part as vscode.LanguageModelTextPart).value).join(''),
    };
  }

  /** Times each call in one new chat. It needs the model of the `chat` extension. */
  async function timeInNewChat(calls: [tool: string, input: object][]) {
    const answers: Awaited<ReturnType<typeof time>>[] = [];
    async function callAll(token: vscode.ChatParticipantToolToken) {
      for (const [tool, input] of calls) answers.push(await time(tool, input, token));
    }
    const finished = new Promise((resolve, reject) => {
      onRequest = (token) => callAll(token).then(resolve, reject);
      setTimeout(() => reject(new Error('The chat did not finish within a minute.')), 60_000);
    });
    const options = { query: '@stopwatch go', mode: 'ask', modelSelector: { vendor: 'scripted' } };
    await vscode.commands.executeCommand('workbench.action.chat.open', options);
    await finished;
    await vscode.commands.executeCommand('workbench.action.chat.newChat');
    return answers;
  }

  return { time, timeInNewChat };
}
