// The `sightline` command as agents meet it: through the launcher, with each agent's own payloads.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { buildSync } from 'esbuild';
import type { AgentName } from '../../src/bridge/dialects';
import { getLauncherPath, quoteShellArgument, writeLauncher } from '../../src/bridge/launcher';
import { createTemporaryDirectory } from './projects';
import { repository } from '../../scripts/support/provision';

/** A fresh SIGHTLINE_HOME with a launcher for the sources as they are now. The caller removes it. */
export function createHomeWithCli(): string {
  const home = createTemporaryDirectory('home');
  const entryPoints = ['cli', 'mcp'].map((name) => path.join(repository, 'src', 'bridge', `${name}.ts`));
  buildSync({ entryPoints, outdir: path.join(home, 'dist'), bundle: true, platform: 'node', external: ['./mcp.js'] });
  writeLauncher(home, process.execPath, path.join(home, 'dist', 'cli.js'));
  return home;
}

/** Runs a command line in a shell with an empty environment: there is no Node on its PATH. */
export function shell(command: string, input: string | Buffer = '', env: Record<string, string> = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      '/bin/sh',
      ['-c', command],
      { env: { PATH: '/nowhere', ...env } },
      (_error, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin!.on('error', () => {}).end(input);
  });
}

export async function connectMcp(home: string, cwd: string, client = new Client({ name: 'SDK client', version: '1' })) {
  await client.connect(
    new StdioClientTransport({ command: getLauncherPath(home), args: ['mcp'], cwd, env: { PATH: '/nowhere' } }),
  );
  async function call(name: string, input: Record<string, unknown> = {}, options?: Parameters<Client['callTool']>[2]) {
    const { content } = await client.callTool({ name, arguments: input }, undefined, options);
    return (content as { text: string }[])[0]!.text;
  }
  return { client, call };
}

type Step = 'prompt' | 'before' | 'after' | 'stop';
type Tool = [name: string, input: unknown];

interface Wire {
  payload(step: Step, id: string, cwd: string, tool?: Tool): object;
  edit(file: string): Tool;
  shell: Tool;
  /** A tool that only reads, and our own edit tool. */
  ignored(file: string): Tool[];
  informed(text: string): object;
  held(text: string): object;
}

function snakeCase(events: Record<Step, string>): Wire['payload'] {
  return (step, id, cwd, tool) => ({
    hook_event_name: events[step],
    session_id: id,
    cwd,
    ...(tool && { tool_name: tool[0], tool_input: tool[1] }),
    ...(step === 'stop' && { stop_hook_active: false }),
  });
}

const claudeEvents = { prompt: 'UserPromptSubmit', before: 'PreToolUse', after: 'PostToolUse', stop: 'Stop' };
const likeClaude = {
  payload: snakeCase(claudeEvents),
  informed: (text: string) => ({ hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: text } }),
  held: (text: string) => ({ decision: 'block', reason: text }),
};

/**
 * What each agent sends and expects, by its own reference. Kept apart from src/bridge/dialects.ts, so that a slip there
 * shows.
 */
export const wires: Record<AgentName, Wire> = {
  claude: {
    ...likeClaude,
    edit: (file) => ['Edit', { file_path: file, old_string: 'a', new_string: 'b' }],
    shell: ['Bash', { command: 'sed -i' }],
    ignored: (file) => [
      ['Read', { file_path: file }],
      ['mcp__sightline__edit', { edits: [] }],
    ],
  },
  codex: {
    ...likeClaude,
    edit: (file) => [
      'apply_patch',
      { command: `*** Begin Patch\n*** Update File: ${path.basename(file)}\n@@\n-a\n+b\n*** End Patch` },
    ],
    shell: ['Bash', { command: 'sed -i' }],
    ignored: (file) => [
      ['view_image', { path: file }],
      ['mcp__sightline__edit', { edits: [] }],
    ],
  },
  gemini: {
    payload: snakeCase({ prompt: 'BeforeAgent', before: 'BeforeTool', after: 'AfterTool', stop: 'AfterAgent' }),
    edit: (file) => ['replace', { file_path: file, old_string: 'a', new_string: 'b' }],
    shell: ['run_shell_command', { command: 'sed -i' }],
    ignored: (file) => [
      ['read_file', { file_path: file }],
      ['mcp_sightline_edit', { edits: [] }],
    ],
    informed: (text) => ({ hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: text } }),
    held: (text) => ({ decision: 'deny', reason: text }),
  },
  cursor: {
    payload: (step, id, cwd, tool) => ({
      hook_event_name: { prompt: 'beforeSubmitPrompt', before: 'preToolUse', after: 'postToolUse', stop: 'stop' }[step],
      conversation_id: id,
      workspace_roots: [cwd],
      ...(tool && { tool_name: tool[0], tool_input: tool[1], cwd: '' }),
      ...(step === 'stop' && { status: 'completed', loop_count: 0 }),
    }),
    edit: (file) => ['Write', { file_path: file, content: 'b' }],
    shell: ['Shell', { command: 'sed -i' }],
    ignored: (file) => [
      ['Read', { file_path: file }],
      ['MCP:edit', { edits: [] }],
    ],
    informed: (text) => ({ additional_context: text }),
    held: (text) => ({ followup_message: text }),
  },
  copilot: {
    payload: (step, id, cwd, tool) => ({
      sessionId: id,
      cwd,
      ...(step === 'prompt' && { prompt: 'Go on' }),
      ...(tool && { toolName: tool[0], toolArgs: JSON.stringify(tool[1]) }),
      ...(step === 'after' && { toolResult: { resultType: 'success', textResultForLlm: '' } }),
      ...(step === 'stop' && { stopReason: 'end_turn', stop_hook_active: false }),
    }),
    edit: (file) => ['edit', { path: file, old_str: 'a', new_str: 'b' }],
    shell: ['bash', { command: 'sed -i' }],
    ignored: (file) => [
      ['view', { path: file }],
      ['sightline-edit', { edits: [] }],
    ],
    informed: (text) => ({ additionalContext: text }),
    held: likeClaude.held,
  },
  vscode: {
    ...likeClaude,
    edit: (file) => [
      'multi_replace_string_in_file',
      { replacements: [{ filePath: file, oldString: 'a', newString: 'b' }] },
    ],
    shell: ['run_in_terminal', { command: 'sed -i' }],
    ignored: (file) => [
      ['read_file', { filePath: file }],
      ['sightline_edit', { edits: [] }],
    ],
    held: (text) => ({ hookSpecificOutput: { hookEventName: 'Stop', decision: 'block', reason: text } }),
  },
};

/**
 * One conversation of an agent that edits with its own tools. Each call returns the text that the agent would be given.
 */
export class Conversation {
  constructor(
    readonly agent: AgentName,
    readonly home: string,
    public cwd: string,
    readonly id: string = randomUUID(),
  ) {}

  async hook(step: Step, tool?: Tool): Promise<string> {
    const wire = wires[this.agent];
    // `|| exit` keeps the shell between this process and the hook, as agents have it.
    const command = `${quoteShellArgument(getLauncherPath(this.home))} hook ${this.agent} || exit`;
    const { code, stdout, stderr } = await shell(command, JSON.stringify(wire.payload(step, this.id, this.cwd, tool)));
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    if (stdout === '') return '';
    const reply = JSON.parse(stdout);
    const text = Object.values<string>(reply.hookSpecificOutput ?? reply).at(-1)!;
    assert.deepEqual(reply, step === 'stop' ? wire.held(text) : wire.informed(text));
    return text;
  }

  async edit(name: string, from: string, to: string, by: 'edit' | 'shell' = 'edit'): Promise<string> {
    const file = path.resolve(this.cwd, name);
    const tool = by === 'edit' ? wires[this.agent].edit(file) : wires[this.agent].shell;
    assert.equal(await this.hook('before', tool), '');
    const text = readFileSync(file, 'utf8');
    assert.ok(text.includes(from), `${name} does not hold ${from}`);
    writeFileSync(file, text.replace(from, to));
    return this.hook('after', tool);
  }
}

/** `price` has two callers, and `old.ts` has an error from the start. */
export const shop = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [] } }\n',
  '.gitignore': 'node_modules\n',
  'price.ts': 'export function price(net: number) {\n  return net;\n}\n',
  'cart.ts': "import { price } from './price';\nexport const cart = price(1);\n",
  'invoice.ts': "import { price } from './price';\nexport const invoice = price(2);\n",
  'old.ts': "import { price } from './price';\nexport const old: string = price.length;\n",
};

/**
 * Breaks a signature, is told of the other files, repairs them and hears nothing more. Leaves `shop` one parameter
 * further.
 */
export async function breakAndRepair(conversation: Conversation): Promise<string> {
  assert.equal(await conversation.hook('prompt'), '');
  const broken = await conversation.edit('price.ts', 'price(', `price(${conversation.agent}: number, `);
  assert.match(
    broken,
    /^New problems: 2 in 2 files\ncart\.ts:2:21 error Expected \d+ arguments[^]*\ninvoice\.ts:2:24 error/,
  );
  assert.match(await conversation.edit('cart.ts', 'price(', 'price(0, '), /^Still open: 1 in 1 file/);
  assert.match(await conversation.hook('stop'), /invoice\.ts:2:24 error/);
  assert.equal(await conversation.hook('stop'), '');
  assert.equal(await conversation.edit('invoice.ts', 'price(', 'price(0, ', 'shell'), '');
  assert.equal(await conversation.hook('stop'), '');
  return broken;
}
