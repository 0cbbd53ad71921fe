import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { sendRequest } from '../../src/bridge/client';
import { createHandler } from '../../src/bridge/handler';
import { listen, type Listener } from '../../src/bridge/listener';
import { createValidatingReceiver } from '../../src/bridge/requests';
import { listWindowsForDirectory } from '../../src/bridge/windows';
import { connectMcp, Conversation, createHomeWithCli, shop, wires } from '../support/bridge';
import { realAgents, runRealAgent } from '../support/realAgents';
import { openWorkbench } from '../support/workbench';

describe('terminal agents, on TypeScript 7', () => {
  let home: string;
  let workbench: Awaited<ReturnType<typeof openWorkbench>>;
  let listener: Listener;
  let cleanupCallbacks: (() => unknown)[];

  const listAgents = () =>
    workbench.sessions
      .getStatus()
      .sessions.filter(({ id }) => id !== workbench.session.id)
      .map(({ agent }) => agent);
  const breakPrice = (conversation: Conversation) =>
    conversation.edit(path.join(workbench.root, 'price.ts'), 'price(', 'price(tax: number, ');
  async function connectClient() {
    const connection = await connectMcp(home, workbench.root);
    cleanupCallbacks.push(() => connection.client.close());
    return connection;
  }

  before(() => (home = createHomeWithCli()));
  after(() => rmSync(home, { recursive: true }));
  beforeEach(async () => {
    cleanupCallbacks = [];
    workbench = await openWorkbench({
      files: { ...shop, 'docs/notes.md': 'Notes\n' },
      server: 'typescript7',
      git: true,
    });
    const noChatEdits = { recordStates: assert.fail, waitForEdits: assert.fail } as never;
    listener = await listen(
      home,
      createValidatingReceiver(createHandler(workbench.sessions, () => [workbench.root], noChatEdits)),
      assert.fail,
    );
    listener.publishRoots([workbench.root]);
  });
  afterEach(async () => {
    for (const close of cleanupCallbacks) await close();
    listener.dispose();
    await workbench.dispose();
  });

  it('joins hooks and MCP into one session that receives no duplicate report, across a reconnect', async () => {
    const first = await connectClient();
    const references = await first.call('lsp', { operation: 'findReferences', symbol: 'price', filePath: 'price.ts' });
    assert.match(references, /^7 references in 4 files/);
    const claude = new Conversation('claude', home, workbench.root);
    assert.match(await breakPrice(claude), /^New problems: 2 in 2 files/);
    await first.client.close();

    const { call } = await connectClient();
    assert.match(await call('check'), /^Still open: 2 in 2 files/);
    const edits = ['cart.ts', 'invoice.ts'].map((filePath) => ({ filePath, oldText: 'price(', newText: 'price(0, ' }));
    assert.match(await call('edit', { edits }), /^Edited [^\n]*\nClean: [^\n]*$/);
    assert.equal(await claude.hook('stop'), '');
    assert.deepEqual(listAgents(), ['Claude Code']);
  });

  it('gives each conversation of one process its own session, and MCP calls to the most recently active one', async () => {
    const { call } = await connectClient();
    const [first, cleared] = [
      new Conversation('codex', home, workbench.root),
      new Conversation('codex', home, workbench.root),
    ];
    await breakPrice(first);
    await cleared.hook('prompt');
    assert.doesNotMatch(await call('check'), /Still open/);
    assert.equal(await cleared.hook('stop'), '');
    await first.hook('prompt');
    assert.match(await call('check'), /^Still open: 2 in 2 files/);
    assert.deepEqual(listAgents(), ['Codex', 'Codex']);
  });

  it('keeps the session when the agent moves into a subdirectory', async () => {
    const claude = new Conversation('claude', home, workbench.root);
    await claude.hook('prompt');
    claude.cwd = path.join(workbench.root, 'docs');
    assert.match(await breakPrice(claude), /^New problems: 2 in 2 files\ncart\.ts/);
  });

  it('checks a worktree as a project of its own', async () => {
    const worktree = `${workbench.root}-branch`;
    execFileSync('git', ['worktree', 'add', '--quiet', worktree], { cwd: workbench.root });
    cleanupCallbacks.push(() => rmSync(worktree, { recursive: true }));
    const gemini = new Conversation('gemini', home, worktree);
    assert.match(
      await gemini.edit('price.ts', 'price(', 'price(tax: number, '),
      /^New problems: 2 in 2 files\ncart\.ts/,
    );
    assert.match(await workbench.call('check', { files: ['cart.ts'] }), /^Clean:/);
  });

  it('reports nothing for prose, external files or a command that changed nothing', async () => {
    const claude = new Conversation('claude', home, workbench.root);
    await claude.hook('prompt');
    assert.equal(await claude.hook('stop'), '');
    assert.deepEqual(listAgents(), []);
    assert.equal(await claude.edit('docs/notes.md', 'Notes', 'More notes'), '');
    for (const tool of [wires.claude.edit(path.join(home, 'plan.ts')), wires.claude.shell]) {
      assert.deepEqual([await claude.hook('before', tool), await claude.hook('after', tool)], ['', '']);
    }
    assert.equal(await claude.hook('stop'), '');
  });

  it('refuses bad input as an error result, and a root outside the window', async () => {
    const { content, isError } = await (
      await connectClient()
    ).client.callTool({ name: 'lsp', arguments: { operation: 'guess' } });
    assert.equal(isError, true);
    assert.match((content as { text: string }[])[0]!.text, /^Refused: .*operation/);
    const request = { kind: 'tool', folder: home, client: 'c', process: 'p', tool: 'check', input: {} } as const;
    assert.match(
      (await sendRequest(listWindowsForDirectory(home, workbench.root), request, {}))!.text,
      /^Refused: .* is not open in this window/,
    );
  });

  for (const [name, title] of [
    ['codex', 'Codex'],
    ['gemini', 'Gemini CLI'],
  ] as const) {
    it(`the real ${title} passes an injected error to its model, and has its stop blocked once`, async () => {
      const agent = realAgents[name];
      const { requests } = await runRealAgent(name, home, workbench.root, [
        agent.replace(
          'price.ts',
          'export function price(net: number) {',
          'export function price(net: number, tax: number) {',
        ),
        agent.shell("sed -i 's/price(1)/price(1, 0)/' cart.ts"),
        agent.sightline('check', {}),
        'Done.',
        'Done, with one error left.',
      ]);
      const countOccurrences = (text: string) => requests.map((request) => request.split(text).length - 1);
      assert.deepEqual(countOccurrences('New problems: 2 in 2 files'), [0, 1, 1, 1, 1]);
      assert.deepEqual(countOccurrences('Still open: 1 in 1 file').slice(0, 4), [0, 0, 1, 2]);
      const [beforeStop, afterStop] = countOccurrences('invoice.ts:2:24 error Expected 2 arguments').slice(-2);
      assert.equal(afterStop, beforeStop! + 1);
      assert.deepEqual(listAgents(), [title]);
    });
  }
});
