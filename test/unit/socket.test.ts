// The transport from the `sightline` command to a window. The windows here are mocks; sessions are tested on real
// servers.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as fc from 'fast-check';
import { getLauncherPath, writeLauncher } from '../../src/bridge/launcher';
import { listen, type Listener } from '../../src/bridge/listener';
import { type Handler, createValidatingReceiver } from '../../src/bridge/requests';
import { MAX_MESSAGE_BYTES } from '../../src/bridge/protocol';
import { readWindows, getWindowsDirectory, listWindowsForDirectory } from '../../src/bridge/windows';
import { connectMcp, Conversation, createHomeWithCli, shell, wires } from '../support/bridge';
import { commitAll, createTemporaryDirectory, writeFiles } from '../support/projects';
import { waitUntil } from '../support/wait';

describe('the socket and the sightline command', () => {
  let home: string;
  let root: string;
  let listeners: Listener[];
  let clients: Client[];

  async function openWindow(roots: string[], answer: string | Handler) {
    const listener = await listen(
      home,
      createValidatingReceiver(typeof answer === 'string' ? async () => ({ text: answer }) : answer),
      assert.fail,
    );
    listener.publishRoots(roots);
    listeners.push(listener);
    return listener;
  }

  async function connectClient(cwd = root, client?: Client) {
    const connection = await connectMcp(home, cwd, client);
    clients.push(connection.client);
    return connection;
  }

  async function send(bytes: string | Uint8Array) {
    const socket = connect(listWindowsForDirectory(home, root)[0]!.socket);
    socket.write(bytes);
    return JSON.parse(await text(socket));
  }

  before(() => (home = createHomeWithCli()));
  after(() => rmSync(home, { recursive: true }));
  beforeEach(() => {
    root = writeFiles(createTemporaryDirectory(), { 'app/a.ts': '', 'app2/a.ts': '' });
    [listeners, clients] = [[], []];
  });
  afterEach(async () => {
    for (const client of clients) await client.close();
    for (const listener of listeners) listener.dispose();
    for (const directory of [root, getWindowsDirectory(home)]) rmSync(directory, { recursive: true, force: true });
  });

  it('lists the tools and reports that there is no window, then finds one that opens', async () => {
    const { client, call } = await connectClient();
    const { tools } = await client.listTools();
    const readOnly = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations?.readOnlyHint]));
    assert.deepEqual(readOnly, { lsp: true, check: true, edit: false, refactor: false });
    assert.match(await call('check'), /^Refused: No editor window with Sightline has \S+ open\./);
    await assert.rejects(call('toString'), /There is no tool "toString"/);
    await openWindow([root], 'here');
    assert.equal(await call('check'), 'here');
  });

  it('prefers the window with the nearest directory, through symlinks, and does not treat a shared name prefix as a subdirectory', async () => {
    await openWindow([path.join(root, 'app')], 'inner');
    const outer = await openWindow([root], 'outer');
    symlinkSync(path.join(root, 'app'), path.join(root, 'link'));
    const getStopReply = (directory: string) =>
      new Conversation('claude', home, path.join(root, directory)).hook('stop');
    assert.deepEqual([await getStopReply('link'), await getStopReply('app2')], ['inner', 'outer']);
    outer.dispose();
    assert.equal(await getStopReply('app2'), '');
  });

  it('serves a worktree that its repository names, and no directory that only claims to be one', async () => {
    const app = path.join(root, 'app');
    commitAll(app);
    execFileSync('git', ['worktree', 'add', '--quiet', '../branch'], { cwd: app });
    writeFiles(root, { 'app2/.git': `gitdir: ${app}/.git/worktrees/branch\n` });
    await openWindow([app], 'app');
    assert.equal(listWindowsForDirectory(home, path.join(root, 'branch')).length, 1);
    assert.equal(listWindowsForDirectory(home, path.join(root, 'app2')).length, 0);
  });

  it("requests the client's roots when it was started outside the workspace", async () => {
    await openWindow([root], async ({ folder }) => ({ text: folder }));
    const client = new Client({ name: 'IDE', version: '1' }, { capabilities: { roots: {} } });
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
    assert.equal(await (await connectClient(home, client)).call('check'), root);
  });

  it('passes progress to the client, and cancellation to the window', async () => {
    let isCancelled = false;
    await openWindow([root], async (_request, { signal, onProgress }) => {
      onProgress!('Starting ty');
      await once(signal!, 'abort');
      isCancelled = true;
      throw signal!.reason;
    });
    const cancellation = new AbortController();
    const onprogress = ({ message }: { message?: string }) => cancellation.abort(message);
    await assert.rejects(
      (await connectClient()).call('check', {}, { signal: cancellation.signal, onprogress }),
      /Starting ty/,
    );
    await waitUntil('the window sees the cancellation', () => isCancelled);
  });

  it('retries a read that a reload interrupted, and never a write', async () => {
    const { call } = await connectClient();
    const reloadsMidCall = async () => {
      const window = await openWindow([root], async () => {
        window.dispose();
        await openWindow([root], 'reloaded');
        return { text: 'lost' };
      });
    };
    await reloadsMidCall();
    assert.equal(await call('check'), 'reloaded');
    listeners.at(-1)!.dispose();
    await reloadsMidCall();
    assert.match(
      await call('edit'),
      /^Refused: The editor window closed before it answered\. The change may or may not/,
    );
    await waitUntil('the window is back', () => listeners.length === 4);
    listeners.at(-1)!.dispose();
    assert.equal(await call('edit', {}, { onprogress: () => void openWindow([root], 'back') }), 'back');
  });

  it("skips a killed window's record, which the next window removes", async () => {
    await openWindow([root], 'alive');
    const socket = path.join(getWindowsDirectory(home), 'dead.sock');
    spawnSync(process.execPath, [
      '-e',
      'net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))',
      socket,
    ]);
    const record = { socket, folders: [root], pid: 1, host: hostname(), opened: Date.now() + 1000 };
    writeFiles(getWindowsDirectory(home), {
      'dead.json': JSON.stringify(record),
      'afar.json': JSON.stringify({ ...record, host: 'another machine' }),
      'damaged.json': '{"folders": 1',
    });
    assert.ok(statSync(socket).isSocket());
    assert.equal(await new Conversation('claude', home, root).hook('stop'), 'alive');
    await openWindow([], 'next');
    assert.deepEqual(
      readdirSync(getWindowsDirectory(home)).filter((name) => /^(dead|afar)\./.test(name)),
      ['afar.json'],
    );
    assert.equal(readWindows(home).size, 3);
  });

  it('restricts the socket to its user, and uses no directory that others can enter or that is a link', async () => {
    await openWindow([root], 'secret');
    const directory = getWindowsDirectory(home);
    assert.deepEqual(
      [directory, listWindowsForDirectory(home, root)[0]!.socket].map((file) => statSync(file).mode & 0o777),
      [0o700, 0o600],
    );
    chmodSync(directory, 0o755);
    await assert.rejects(openWindow([root], ''), /must belong to you and have mode 700/);
    assert.match(await (await connectClient()).call('check'), /^Refused: .* mode 700/);
    chmodSync(directory, 0o700);
    renameSync(directory, path.join(root, 'moved'));
    symlinkSync(path.join(root, 'moved'), directory);
    await assert.rejects(openWindow([root], ''), /is a link or a file/);
  });

  it('refuses a home too long for a socket', async () => {
    await assert.rejects(
      listen(path.join(root, 'x'.repeat(100)), assert.fail as never, assert.fail),
      /too long for a socket/,
    );
  });

  it('transfers a message just under the limit, and refuses one over it at either end', async () => {
    await openWindow([root], async (request) => ({
      text: String(JSON.stringify(request).length > MAX_MESSAGE_BYTES - 1000),
    }));
    const { call } = await connectClient();
    assert.equal(await call('edit', { content: 'x'.repeat(MAX_MESSAGE_BYTES - 1000) }), 'true');
    assert.match(
      await call('edit', { content: 'x'.repeat(MAX_MESSAGE_BYTES) }),
      /^Refused: A message may hold at most 16 MiB/,
    );
    assert.match(
      (await send(Buffer.alloc(MAX_MESSAGE_BYTES + 1, 'x'))).text,
      /^Refused: A message may hold at most 16 MiB/,
    );
  });

  it('refuses any malformed message, and continues serving', async () => {
    await openWindow([root], 'served');
    const valid = {
      kind: 'hook',
      agent: 'codex',
      folder: root,
      conversation: 'c',
      parent: 1,
      phase: 'after',
      files: [root],
    };
    const invalidValue = fc.oneof(
      fc.constantFrom(null, -1, 0.5, '', true, ['relative'], [[]]),
      fc.dictionary(fc.string(), fc.jsonValue()),
    );
    const corruptedRequest = fc
      .tuple(fc.constantFrom(...Object.keys(valid)), invalidValue)
      .map(([field, value]) => JSON.stringify({ ...valid, [field]: value }));
    await fc.assert(
      fc.asyncProperty(fc.oneof(corruptedRequest, fc.json(), fc.uint8Array()), async (bytes) => {
        const reply = await send(Buffer.concat([Buffer.from(bytes), Buffer.from('\n')]));
        assert.deepEqual([reply.refused, reply.text.slice(0, 8)], [true, 'Refused:']);
      }),
      { seed: 4, numRuns: 300 },
    );
    assert.deepEqual(await send(`${JSON.stringify(valid)}\n`), { text: 'served' });
  });

  it('exits every hook with code 0 and no reply, on any failure', async () => {
    const payload = JSON.stringify(wires.copilot.payload('before', 'id', root, wires.copilot.shell));
    const runHookCommand = async (input: string | Buffer, agent = 'copilot') => {
      const { code, stdout, stderr } = await shell(`${getLauncherPath(home)} hook ${agent}`, input);
      assert.deepEqual({ code, stdout }, { code: 0, stdout: '' });
      return stderr;
    };
    assert.equal(await runHookCommand(`\uFEFF${payload}\r\n`), '');
    assert.match(await runHookCommand('{'), /JSON/);
    assert.match(await runHookCommand(payload, 'clod'), /claude, codex, gemini/);
    assert.match(await runHookCommand(Buffer.alloc(65 * 1024 * 1024, ' ')), /over 64 MiB/);
    await openWindow([root], () => Promise.reject(new Error('it broke')));
    assert.match(await runHookCommand(payload), /it broke/);
  });

  it('reports an edit that could not be checked, since an empty reply means clean', async () => {
    const window = await openWindow([root], async () => (window.dispose(), { text: 'lost' }));
    const replyText = await new Conversation('codex', home, root).hook('after', wires.codex.shell);
    assert.equal(
      replyText,
      'Unverified: Sightline could not check this change. The editor window closed before it answered.',
    );
  });

  it("keeps Copilot CLI's context under 10 KB", async () => {
    await openWindow([root], `New problems: 30\n${`a.ts:1:1 error ${'é'.repeat(500)}\n`.repeat(30)}`);
    const replyText = await new Conversation('copilot', home, root).hook('after', wires.copilot.shell);
    assert.ok(Buffer.byteLength(replyText) < 10_000);
    assert.equal(replyText.match(/a\.ts:1:1 error/g)?.length, 30);
  });

  it('follows the extension to a new directory, and is harmless in between', async () => {
    const [first, second] = [path.join(root, "it's 1.0"), path.join(root, '$(2.0)')];
    mkdirSync(first);
    writeFiles(first, { 'cli.js': 'console.log(__dirname)' });
    writeLauncher(root, process.execPath, path.join(first, 'cli.js'));
    assert.equal((await shell(getLauncherPath(root))).stdout, `${first}\n`);
    renameSync(first, second);
    assert.deepEqual(await shell(`${getLauncherPath(root)} hook claude`), { code: 0, stdout: '', stderr: '' });
    assert.match((await shell(`${getLauncherPath(root)} mcp`)).stderr, /Open the editor once/);
    writeLauncher(root, process.execPath, path.join(second, 'cli.js'));
    assert.equal((await shell(getLauncherPath(root))).stdout, `${second}\n`);
  });
});
