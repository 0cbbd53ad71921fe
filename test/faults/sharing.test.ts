import assert from 'node:assert/strict';
import { install } from '@sinonjs/fake-timers';
import { MAX_OPEN_DOCUMENTS } from '../../src/servers/documents';
import { MAX_RUNNING_SERVERS } from '../../src/servers/pool';
import { waitUntil } from '../support/wait';
import { addError, findOne, useFake } from './fixture';

describe('starting and sharing servers', () => {
  const open = useFake();
  const chat = { agent: 'test', view: 'editor' } as const;

  it('starts nothing until a file of its language is used', async () => {
    const { call, fake, sessions } = await open();
    assert.equal(await call('edit', { edits: [{ filePath: 'notes.md', content: 'bad news' }] }), 'Created notes.md');
    assert.deepEqual(sessions.getStatus().servers, []);
    assert.match(await call('lsp', findOne), /^2 references in 1 file/);
    assert.equal(fake.starts().length, 1);
  });

  it('starts one process for sessions that race to use it', async () => {
    const { call, fake, sessions } = await open();
    const answers = await Promise.all(
      ['a', 'b', 'c', 'd'].map((id) => call('lsp', findOne, sessions.open({ ...chat, id }))),
    );
    for (const answer of answers) assert.match(answer, /^2 references/);
    assert.equal(fake.starts().length, 1);
  });

  it('keeps a shared server warm when one of its sessions ends', async () => {
    const { call, fake, sessions } = await open();
    const first = sessions.open({ ...chat, id: 'first' });
    await call('lsp', findOne, first);
    await first.dispose();
    assert.match(await call('lsp', findOne), /^2 references/);
    assert.equal(fake.starts().length, 1);
  });

  it('gives a private session its own process, which ends with it', async () => {
    const { call, fake, sessions } = await open();
    await call('lsp', findOne);
    const own = sessions.open({ ...chat, private: true });
    await call('lsp', findOne, own);
    assert.equal(fake.processes().length, 2);
    await own.dispose();
    assert.deepEqual(fake.processes(), fake.starts().slice(0, 1));
  });

  it('gives every session its own process under session isolation', async () => {
    const { call, fake, sessions } = await open({}, {}, { settings: { isolation: 'session' } });
    for (const id of ['a', 'b', 'a']) await call('lsp', findOne, sessions.open({ ...chat, id }));
    assert.equal(fake.starts().length, 2);
  });

  it('shares only between equal environments', async () => {
    const { call, fake, sessions } = await open();
    for (const [id, mark] of Object.entries({ a: 'red', b: 'blue', c: 'red' })) {
      await call('lsp', findOne, sessions.open({ ...chat, id, env: { FAKE_MARK: mark } }));
    }
    assert.deepEqual(
      fake.journal('started').map(({ params }) => params.mark),
      ['red', 'blue'],
    );
  });

  it('spawns nothing while disabled', async () => {
    const { call, fake } = await open({}, {}, { settings: { enabled: false } });
    assert.match(await call('lsp', findOne), /^Refused: .*sightline\.enabled/);
    assert.deepEqual(fake.starts(), []);
  });

  it('stops a server after 15 idle minutes, and starts it again on use', async () => {
    const clock = install({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now: Date.now(), shouldAdvanceTime: true });
    try {
      const { call, fake, server } = await open();
      await call('edit', addError);
      clock.tick(14 * 60_000);
      assert.equal(server().state, 'running');
      clock.tick(60_000);
      await waitUntil('it has stopped', () => server().state === 'stopped');
      assert.deepEqual(fake.processes(), []);
      assert.match(await call('check', { files: ['a.fake'] }), /^Still open: 1 in 1 file/);
      assert.equal(server().restarts, 0);
    } finally {
      clock.uninstall();
    }
  });

  it('stops the least recently used server when too many run', async () => {
    const projects = Array.from({ length: MAX_RUNNING_SERVERS + 1 }, (_, index) => `p${index}`);
    const files = Object.fromEntries(
      projects.flatMap((name) => [
        [`${name}/marker`, ''],
        [`${name}/a.fake`, 'one'],
      ]),
    );
    const { call, fake } = await open({}, { rootMarkers: ['marker'] }, { files });
    for (const name of [...projects.slice(0, -1), projects[0], projects.at(-1)]) {
      await call('lsp', { ...findOne, operation: 'hover', filePath: `${name}/a.fake` });
    }
    await waitUntil('one has stopped', () => fake.processes().length === MAX_RUNNING_SERVERS);
    assert.deepEqual(
      fake.starts().filter((pid) => !fake.processes().includes(pid)),
      [fake.starts()[1]],
    );
  });

  it('checks more files than it may keep open, and closes the rest', async () => {
    const { run, fake } = await open();
    const count = MAX_OPEN_DOCUMENTS + 50;
    const edits = Array.from({ length: count }, (_, index) => ({
      filePath: `f${index}.fake`,
      content: `bad${index}\n`,
    }));
    const { verdict } = await run('edit', { edits, scope: 'file' });
    assert.equal(verdict?.new.length, count);
    const openNow = () => fake.journal('textDocument/didOpen').length - fake.journal('textDocument/didClose').length;
    await waitUntil('the surplus is closed', () => openNow() <= MAX_OPEN_DOCUMENTS, 5000);
  });
});
