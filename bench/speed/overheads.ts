// What the extension and its interfaces cost, apart from any server's work.
import { getLauncherPath, quoteShellArgument } from '../../src/bridge/launcher';
import type { Stopwatch } from '../../test/editor/extensions/stopwatch/extension';
import { connectMcp, shell, wires } from '../../test/support/bridge';
import { listDescendants } from '../../scripts/support/processes';
import { createApiCandidate } from './editorInterfaces';
import { getQuantile, measureTime } from './measure';
import { type TimedResult, findFault, type Query, type Step } from './tasks';
import { addCount, getToolInput } from './interfaces';
import type { Window } from './window';

export type Overheads = Awaited<ReturnType<typeof measureOverheads>>;

const SECOND_CHATS = 11;
const FIRST_USES = 5;

/** Medians over reloads of a window that has no settings, as a new user's has. */
export async function measureFirstUse(window: Window, query: Query) {
  const uses = [];
  while (uses.length < FIRST_USES) {
    const activation = await measureActivation(window);
    const release = await window.monitorEventLoop('first');
    const { ms } = assertCorrect(query, await window.invoke('sightline_lsp', getToolInput(query)));
    await release();
    uses.push({ ...activation, answer: ms, block: window.blocks.get('first')! });
    window.blocks.clear();
  }
  const median = (times: number[]) => getQuantile(times, 0.5);
  return {
    activation: median(uses.map(({ ms }) => ms)),
    processes: Math.max(...uses.map(({ processes }) => processes)),
    answer: median(uses.map(({ answer }) => answer)),
    blocks: uses.map(({ block }) => block),
  };
}

/** The editor's own figure, from Running Extensions. It covers loading the code and calling `activate`. */
async function measureActivation(window: Window): Promise<{ ms: number; processes: number }> {
  const { evaluate, page } = await window.reload();
  const started = await listHostProcesses(window);
  for (const { command } of started) console.error(`  running after activation: ${command}`);
  await evaluate((vscode) => void vscode.commands.executeCommand('workbench.action.showRuntimeExtensions'));
  const row = page.locator('.runtime-extensions-editor .monaco-list-row', {
    has: page.getByText('Sightline', { exact: true }),
  });
  const label = await row.locator('.activation-time').innerText();
  await evaluate((vscode) => vscode.commands.executeCommand('workbench.action.closeActiveEditor'));
  return { ms: Number(/(\d+)ms/.exec(label)![1]), processes: started.length };
}

/** Medians in milliseconds. The calls are interleaved, so that noise affects them equally. */
export async function measureOverheads(window: Window, query: Query, repetitions: number) {
  const [home, { evaluate }] = [await window.home(), await window.editor()];
  const input = getToolInput(query);
  const direct = await createApiCandidate(window).open(false);
  const { client, call } = await connectMcp(home, window.root);
  const node = quoteShellArgument(await evaluate(() => process.execPath));
  const payload = (step: 'before' | 'after') =>
    JSON.stringify(wires.claude.payload(step, 'overheads', window.root, wires.claude.shell));
  const run = (command: string, stdin: string) =>
    measureTime(async () => {
      const { code, stdout, stderr } = await shell(`${command} || exit`, stdin);
      if (code !== 0 || stdout || stderr) throw new Error(`${command} ended with ${code}: ${stdout}${stderr}`);
      return '';
    });
  const calls = {
    emptyTool: () => window.invoke('empty', {}),
    ping: () => measureTime(() => client.ping().then(() => '')),
    api: async () => assertCorrect(query, await direct.perform(query)),
    mcp: async () => assertCorrect(query, await measureTime(() => call('lsp', input))),
    tools: async () => assertCorrect(query, await window.invoke('sightline_lsp', input)),
    node: () => run(`${node} -e ''`, payload('before')),
    hookBefore: () => run(`${quoteShellArgument(getLauncherPath(home))} hook claude`, payload('before')),
    hookAfter: () => run(`${quoteShellArgument(getLauncherPath(home))} hook claude`, payload('after')),
  };
  try {
    const times: Record<string, number[]> = {};
    for (let round = 0; round <= repetitions; round++) {
      for (const [name, each] of Object.entries(calls)) (times[name] ??= []).push((await each()).ms);
    }
    const medians = Object.fromEntries(
      Object.entries(times).map(([name, all]) => [name, getQuantile(all.slice(1), 0.5)]),
    );
    return medians as Record<keyof typeof calls, number>;
  } finally {
    await client.close();
    await direct.close();
  }
}

/** The first answer of each further chat, against that chat's next ones. */
export async function measureSecondChat(window: Window, query: Query) {
  const release = await window.monitorEventLoop('tools');
  const { evaluate } = await window.editor();
  async function timeNewChat(): Promise<number[]> {
    const answers = await evaluate(async (vscode, input) => {
      const stopwatch = await vscode.extensions.getExtension<Stopwatch>('sightline-tests.stopwatch')!.activate();
      // The empty call bears the cost of the chat view's first drawing.
      return stopwatch.timeInNewChat([['empty', {}], ...Array(4).fill(['sightline_lsp', input])]);
    }, getToolInput(query));
    return answers.slice(1).map((answer) => assertCorrect(query, answer).ms);
  }
  try {
    await timeNewChat();
    const before = (await listHostProcesses(window)).map(({ pid }) => pid);
    const chats: number[][] = [];
    while (chats.length < SECOND_CHATS) chats.push(await timeNewChat());
    const processes = (await listHostProcesses(window)).filter(({ pid }) => !before.includes(pid)).length;
    const [first, warm] = [chats.map((times) => times[0]!), chats.flatMap((times) => times.slice(1))];
    return { first: getQuantile(first, 0.5), warm: getQuantile(warm, 0.5), processes };
  } finally {
    await evaluate((vscode) => vscode.commands.executeCommand('workbench.action.closeAuxiliaryBar'));
    await release();
  }
}

export function assertCorrect(step: Step, answer: TimedResult | undefined): TimedResult {
  const fault = answer ? findFault(step, addCount(step, answer) ?? answer) : 'not offered';
  if (fault) throw new Error(fault);
  return answer!;
}

/** The extension host's descendants, without `git` and the JSON server, which the editor's own extensions run. */
async function listHostProcesses(window: Window) {
  const host = await (await window.editor()).evaluate(() => process.pid);
  return listDescendants(host).filter(({ command }) => !/^\S*\bgit\b|jsonServerMain/.test(command));
}
