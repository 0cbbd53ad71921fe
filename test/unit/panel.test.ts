import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { install, type Clock } from '@sinonjs/fake-timers';
import { findLinks } from '../../src/hosts/vscode/panel/links';
import { measureMemory } from '../../src/hosts/vscode/panel/memory';
import { parseRequest } from '../../src/hosts/vscode/panel/requests';
import { PanelUpdater } from '../../src/hosts/vscode/panel/updates';
import { EMPTY_FILTER, isEntryVisible } from '../../src/panel/filter';
import { describeEmptyVerdict, getSessionNames, formatRoot } from '../../src/panel/format';
import type { Update } from '../../src/panel/protocol';
import { getSummary } from '../../src/panel/summary';
import type { Status } from '../../src/base/status';
import { busy, entry, problem, server, update } from '../support/panelStates';

describe('panel updates', () => {
  let clock: Clock;
  beforeEach(() => void (clock = install({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] })));
  afterEach(() => clock.uninstall());

  function createUpdater(
    initialStatus: Partial<Status>,
    measure: () => Promise<Update['memory']> = async () => ({ 7: 100 }),
  ) {
    let status: Status = { availability: 'ready', sessions: [], servers: [], feed: [], ...initialStatus };
    const listeners = new Set<() => void>();
    const posted: Update[] = [];
    const logged: string[] = [];
    const onDidChange = (listener: () => void) => (
      listeners.add(listener),
      { dispose: () => listeners.delete(listener) }
    );
    const source = {
      getStatus: () => status,
      onDidChange,
      getWorkspaceFolders: () => [],
      measureMemory: measure,
      log: (line: string) => logged.push(line),
    };
    const updates = new PanelUpdater(source, (each) => posted.push(each));
    function updateStatus(next: Partial<Status>) {
      status = { ...status, ...next };
      for (const listener of listeners) listener();
    }
    return { updates, posted, logged, listeners, change: updateStatus };
  }

  it('sends one update for a burst of changes', () => {
    const { posted, change } = createUpdater({});
    for (let restarts = 1; restarts <= 1000; restarts++) change({ servers: [server({ name: 'ty', restarts })] });
    clock.tick(1000);
    assert.deepEqual(
      posted.map(({ servers }) => servers[0]?.restarts),
      [undefined, 1000],
    );
  });

  it('sends a verdict again only when one of its problems changes state', () => {
    const createEntry = (id: number, state: 'open' | 'fixed') =>
      entry({ id, lines: [problem('a.ts', 1, 'error', state, 'x')] });
    const { posted, change } = createUpdater({
      feed: [createEntry(1, 'open'), createEntry(2, 'open'), createEntry(3, 'open')],
    });
    change({ feed: [createEntry(2, 'fixed'), createEntry(3, 'open'), entry({ id: 4 })] });
    clock.tick(1000);
    assert.deepEqual(
      posted.map(({ changed }) => changed.map(({ id }) => id)),
      [
        [1, 2, 3],
        [2, 4],
      ],
    );
    assert.deepEqual(posted[1].feedIds, [2, 3, 4]);
  });

  it('measures a new process at once, and continues when measuring fails', async () => {
    let sampleCount = 0;
    const measure = async () => (++sampleCount === 2 ? Promise.reject(new Error('no ps')) : { 7: sampleCount });
    const { posted, logged } = createUpdater({ servers: [server({ name: 'ty', pid: 7 })] }, measure);
    await clock.tickAsync(11_000);
    assert.deepEqual(
      posted.map(({ memory }) => memory),
      [{}, { 7: 1 }, {}, { 7: 3 }],
    );
    assert.deepEqual(logged, ['Server memory could not be measured: no ps']);
  });

  it('leaves no timer or listener once the page is hidden, even in the middle of a measurement', async () => {
    const { updates, posted, listeners, change } = createUpdater({ servers: [server({ name: 'ty', pid: 7 })] });
    change({});
    updates.dispose();
    await clock.tickAsync(0);
    assert.deepEqual([clock.countTimers(), listeners.size, posted.length], [0, 0, 1]);
  });
});

describe('server memory', () => {
  it('includes child processes, and omits a process that has exited', async () => {
    const child = 'globalThis.held = Buffer.alloc(300e6, 1); console.log("full"); process.stdin.resume()';
    const parent = spawn(process.execPath, [
      '-e',
      `child_process.spawn(process.execPath, ['-e', '${child}'], { stdio: 'inherit' })`,
    ]);
    await once(parent.stdout, 'data');
    const memory = await measureMemory([parent.pid!]).finally(() => parent.stdin.end());
    await once(parent, 'exit');
    assert.ok(memory[parent.pid!] > 300e6, JSON.stringify(memory));
    assert.deepEqual(await measureMemory([parent.pid!]), {});
  });
});

describe('messages from the panel', () => {
  it('accepts a link by its index in the feed', () => {
    assert.deepEqual(parseRequest({ kind: 'open', entry: 3, line: 1 }), { kind: 'open', entry: 3, line: 1 });
  });

  it('accepts no path or command that the page chose', () => {
    const messages = [
      null,
      'ready',
      { kind: 'open', file: '/other/file', line: 1 },
      { kind: 'open', entry: 1, line: 1, file: '/other/file' },
      { kind: 'open', entry: 1, line: 'length' },
      { kind: 'action', action: 'workbench.action.terminal.new' },
      { kind: 'action', action: 'constructor' },
      { kind: 'restart' },
    ];
    assert.deepEqual(
      messages.filter((message) => parseRequest(message)),
      [],
    );
  });
});

describe('a verdict with no text', () => {
  it('is not labelled clean while checks are pending', () => {
    assert.match(describeEmptyVerdict('pending'), /^Pending/);
    assert.match(describeEmptyVerdict('clean'), /^Clean/);
  });
});

describe('links in a result', () => {
  function listLinks(text: string, ...locations: [string, number, number][]) {
    const found = findLinks(
      text,
      locations.map(([file, line, character]) => ({ file, line, character })),
    );
    return found.map(
      ({ row, start, end, location }) => `${text.split('\n')[row].slice(start, end)} -> ${location.file}`,
    );
  }

  it('follows the heading of a group, where one path ends in another', () => {
    const text = '2 references in 2 files\nb/a/index.ts\n  1:10 import { f }\na/index.ts\n  1:10 import { f }';
    const found = listLinks(text, ['/r/b/a/index.ts', 1, 10], ['/r/a/index.ts', 1, 10]);
    assert.deepEqual(found, ['1:10 -> /r/b/a/index.ts', '1:10 -> /r/a/index.ts']);
  });

  it('links paths with spaces and brackets, and Windows files', () => {
    const text = 'app/(auth)/log in.tsx:3:4 error x\n  src/a.ts:5:6 main';
    const found = listLinks(text, ['/r/app/(auth)/log in.tsx', 3, 4], ['C:\\r\\src\\a.ts', 5, 6]);
    assert.deepEqual(found, [
      'app/(auth)/log in.tsx:3:4 -> /r/app/(auth)/log in.tsx',
      'src/a.ts:5:6 -> C:\\r\\src\\a.ts',
    ]);
  });

  it('does not link source text that resembles a position', () => {
    assert.deepEqual(listLinks('a.ts:1:1 error x\n    log("b.ts:1:1", "a.ts:9:9")', ['/r/a.ts', 1, 1]), [
      'a.ts:1:1 -> /r/a.ts',
    ]);
  });
});

describe('panel wording', () => {
  it('lists failing servers first', () => {
    assert.equal(getSummary(busy).text, '1 server not working, 1 starting, 1 indexing, 1 running · 2 problems open');
    assert.equal(getSummary(busy).state, 'failing');
    assert.equal(getSummary(update({ servers: [server({ name: 'ty', state: 'stopped' })] })).text, 'Ready');
    assert.equal(getSummary({ ...busy, availability: 'untrusted' }).text, 'Workspace not trusted');
  });

  it('names a root from its workspace folder, and not from one that only shares a prefix', () => {
    const folders = [
      { name: 'shop', path: '/p/shop' },
      { name: 'win', path: 'C:\\w' },
    ];
    const roots = ['/p/shop', '/p/shop/api', '/p/shop-2', 'C:\\w\\a\\b'];
    assert.deepEqual(
      roots.map((root) => formatRoot(root, folders)),
      ['shop', 'shop/api', '/p/shop-2', 'win/a/b'],
    );
  });

  it('distinguishes conversations with the same agent', () => {
    const names = getSessionNames(
      new Map([
        ['a', 'Codex'],
        ['b', 'Codex'],
        ['c', 'Cursor'],
      ]),
    );
    assert.deepEqual(
      [...names.values()].map(({ agent, tag }) => agent + tag),
      ['Codex #0061', 'Codex #0062', 'Cursor'],
    );
  });

  it('filters on the path that is shown, and not on the message or the directories above the root', () => {
    const feedEntry = entry({ id: 1, lines: [problem('src/cart.ts', 1, 'error', 'open', 'see tax.ts:1:1')] });
    const shown = ['src\\Cart', ' cart ', 'tax', 'projects'].map((file) =>
      isEntryVisible({ ...feedEntry, isTracked: true }, { ...EMPTY_FILTER, file }),
    );
    assert.deepEqual(shown, [true, true, false, false]);
  });
});
