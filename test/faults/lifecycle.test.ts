import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import { install } from '@sinonjs/fake-timers';
import { RESTART_COUNT_RESET_MS } from '../../src/servers/server';
import { FakeServer } from '../fake/control';
import { waitUntil } from '../support/wait';
import { addError, addWord, findOne, useFake, type Fixture } from './fixture';

async function crash({ server }: Fixture) {
  process.kill(server().pid!, 'SIGKILL');
  await waitUntil('the crash is noticed', () => server().state === 'error');
}

describe("a server's lifecycle", () => {
  const open = useFake();

  it('passes through starting, running, stopping and stopped', async () => {
    const { call, sessions, server } = await open();
    const states = new Set<string>();
    sessions.onDidChange(() => server() && states.add(server().state));
    await call('lsp', findOne);
    await sessions.stop(server().id);
    states.delete('stopped');
    assert.deepEqual([...states, server().state], ['starting', 'running', 'stopping', 'stopped']);
  });

  it('gets its arguments as they are, with no shell between', async () => {
    const { call, fake, sessions } = await open();
    const odd = ['two words', '$(touch x)', '"; exit 1', '*', ''];
    const servers = { fake: { ...fake.entry(), args: [...fake.entry().args, ...odd] } };
    await call('lsp', findOne, sessions.open({ agent: 'test', view: 'disk', private: true, servers }));
    assert.deepEqual(fake.journal('started')[0]?.params.args, odd);
  });

  describe('when it crashes', () => {
    for (const fault of [
      'diesBeforeInitialize',
      'diesDuringInitialize',
      'diesAfterInitialize',
      'diesMidRequest',
    ] as const) {
      it(`${fault}: the edit is kept, is unverified with the cause, and is checked once the server recovers`, async () => {
        const { call, fake, read } = await open({ faults: [fault] }, { maxRestarts: 10 });
        assert.match(await call('edit', addError), /^Edited a\.fake\nUnverified: .*code 3.*the fake server gave up/);
        assert.equal(read('a.fake'), 'one\ntwo badOne one\n');
        fake.set({ faults: [] });
        assert.match(await call('check', {}), /^New problems: 1 in 1 file.*\na\.fake:2:5 error badOne is not allowed/);
      });
    }

    it('does not count a problem of a moved file as still open', async () => {
      const { call, fake, read, remove, write } = await open();
      await call('edit', addError);
      write('moved/a.fake', read('a.fake').replace('badOne', 'good'));
      remove('a.fake');
      fake.set({ faults: ['diesMidRequest'] });
      assert.match(
        await call('edit', { edits: [{ ...addWord.edits[0], filePath: 'moved/a.fake' }] }),
        /^Edited \S+\nUnverified: /,
      );
    });

    it('ends pending requests at once', async () => {
      const fixture = await open({ faults: ['staysSilent'] }, { requestTimeout: 600_000, restartOnCrash: false });
      const pending = fixture.call('lsp', { ...findOne, operation: 'hover' });
      await fixture.received('textDocument/hover');
      await crash(fixture);
      assert.match(await pending, /^(Incomplete|Refused): .*SIGKILL/);
    });

    it('restarts on the next use, with the documents opened again', async () => {
      const fixture = await open();
      await fixture.call('edit', addWord);
      await crash(fixture);
      assert.equal(fixture.fake.starts().length, 1);
      assert.match(await fixture.call('lsp', findOne), /^2 references/);
      const reopened = fixture.fake.journal('textDocument/didOpen').at(-1);
      assert.equal(reopened?.pid, fixture.fake.starts()[1]);
      assert.equal(reopened?.params.textDocument.text, 'one\ntwo more one\n');
      assert.equal(fixture.server().restarts, 1);
    });

    it('stays down past maxRestarts, until Restart', async () => {
      const { call, fake, sessions, server } = await open({ faults: ['diesDuringInitialize'] }, { maxRestarts: 2 });
      for (let attempt = 0; attempt < 5; attempt++) await call('lsp', findOne);
      fake.set({ faults: [] });
      assert.match(await call('edit', addError), /\nUnverified: .*stays down/);
      assert.equal(fake.starts().length, 3);
      assert.equal(server().state, 'error');
      await sessions.restart(server().id);
      assert.match(await call('check', {}), /^New problems: 1/);
    });

    it('stays down at once with restartOnCrash off', async () => {
      const fixture = await open({}, { restartOnCrash: false });
      await fixture.call('lsp', findOne);
      await crash(fixture);
      assert.match(await fixture.call('edit', addWord), /\nUnverified: .*restartOnCrash/);
      assert.equal(fixture.fake.starts().length, 1);
    });

    it('has its crash count reset after a long healthy run', async () => {
      const clock = install({ toFake: ['Date'], now: Date.now() });
      try {
        const fixture = await open({}, { maxRestarts: 1 });
        await fixture.call('lsp', findOne);
        await crash(fixture);
        await fixture.call('lsp', findOne);
        clock.tick(RESTART_COUNT_RESET_MS + 1);
        await crash(fixture);
        assert.match(await fixture.call('lsp', findOne), /^2 references/);
      } finally {
        clock.uninstall();
      }
    });

    it('has 512 characters of its stderr quoted, and no env value', async () => {
      const lastWords = `${'x'.repeat(5000)} token hunter2-secret the end`;
      const { call, sessions, server } = await open(
        { faults: ['diesMidRequest'], lastWords },
        { env: { TOKEN: 'hunter2-secret' } },
      );
      const text = await call('edit', addError);
      assert.match(text, /x{400} token \S+ the end/);
      assert.doesNotMatch(text, /x{513}/);
      assert.doesNotMatch(text + sessions.getServerLog(server().id) + JSON.stringify(sessions.getStatus()), /hunter2/);
    });
  });

  it('names a missing program, and finds it once it is installed', async () => {
    const { call, fake, read, root, sessions, write } = await open();
    const servers = { fake: fake.entry({ command: 'fake-language-server', diagnosticWaitTimeout: 30_000 }) };
    const session = sessions.open({
      agent: 'test',
      view: 'disk',
      private: true,
      servers,
      env: { PATH: path.join(root, 'bin') },
    });
    assert.match(await call('edit', addError, session), /^Edited a\.fake\nUnverified: .*fake-language-server.*PATH/);
    assert.match(read('a.fake')!, /badOne/);
    assert.deepEqual(
      sessions.getStatus().servers.map(({ state, pid }) => [state, pid]),
      [['error', undefined]],
    );

    write('bin/fake-language-server', `#!/bin/sh\nexec '${process.execPath}' "$@"\n`);
    chmodSync(path.join(root, 'bin/fake-language-server'), 0o755);
    assert.match(await call('check', {}, session), /^New problems: 1/);
    assert.deepEqual(
      sessions.getStatus().servers.map(({ state }) => state),
      ['running'],
    );
  });

  describe('when it hangs', () => {
    it('in initialize: it is killed at startupTimeout', async () => {
      const { call, fake } = await open(
        { faults: ['hangsInInitialize'] },
        { startupTimeout: 300, restartOnCrash: false },
      );
      assert.match(await call('edit', addError), /\nUnverified: .*did not start within 0\.3 s/);
      await waitUntil('it is gone', () => fake.processes().length === 0, 5000);
    });

    it('and fails a probe: it counts as crashed, and is replaced', async () => {
      const { call, fake, server } = await open({}, { requestTimeout: 500 });
      await call('lsp', findOne);
      fake.set({ faults: ['hangs'] });
      assert.match(await call('edit', addError), /\nUnverified: .*did not answer/);
      assert.match(await call('check', {}), /^Unverified: /);
      await waitUntil('it counts as crashed', () => server().state === 'error');
      assert.match(server().lastError!, /hangs/);
      fake.set({ faults: [] });
      assert.match(await call('check', {}), /^New problems: 1/);
    });

    it('but answers a probe: it is left running', async () => {
      const { call, fake, received } = await open({ faults: ['staysSilent'] }, { requestTimeout: 500 });
      assert.match(await call('edit', addError), /\nUnverified: /);
      assert.match(await call('check', {}), /^Unverified: /);
      await received('$/sightline/ping');
      fake.set({ faults: [] });
      assert.match(await call('check', {}), /^New problems: 1/);
      assert.equal(fake.starts().length, 1);
    });

    it('with its stdin full: the call ends, and the server is replaced', async () => {
      const { call, fake, server, sessions } = await open({}, { requestTimeout: 500 });
      await call('lsp', findOne);
      fake.set({ faults: ['stopsReading'] });
      await call('edit', addWord);
      const edits = [{ filePath: 'large.fake', content: `badOne\n${`${'-'.repeat(99)}\n`.repeat(20_000)}` }];
      assert.match(await call('edit', { edits }), /\nUnverified: /);
      await waitUntil('it counts as crashed', () => /crashed/.test(server().lastError ?? ''));
      fake.set({ faults: [] });
      await sessions.stop(server().id);
      assert.match(await call('check', {}), /^New problems: 1/);
    });
  });

  it('ignores a late event from a process that was replaced', async () => {
    const { call, fake, sessions, server, received } = await open(
      { evidence: 'push' },
      { diagnosticWaitTimeout: 100, shutdownTimeout: 1000 },
    );
    await call('lsp', findOne);
    // The old process publishes its error while it is being stopped, and after the error was fixed.
    fake.set({ faults: ['answersLate', 'ignoresExit'], delay: 600 });
    assert.match(await call('edit', addError), /\nUnverified: /);
    const restarted = sessions.restart(server().id);
    await received('shutdown');
    await call('edit', { edits: [{ filePath: 'a.fake', oldText: 'badOne', newText: 'good' }], scope: 'none' });
    await restarted;
    fake.set({ faults: [] });
    assert.match(await call('check', {}), /^Clean: 1 file checked/);
    assert.deepEqual([server().state, server().restarts], ['running', 0]);
  });

  describe('when it is stopped', () => {
    it('gets shutdown, then exit', async () => {
      const { call, fake, sessions, server } = await open({}, { shutdownTimeout: 30_000 });
      await call('lsp', findOne);
      await sessions.stop(server().id);
      assert.deepEqual(
        fake
          .journal()
          .slice(-2)
          .map(({ method }) => method),
        ['shutdown', 'exit'],
      );
      assert.deepEqual(fake.processes(), []);
    });

    for (const faults of [
      ['diesAtShutdown'],
      ['ignoresExit', 'ignoresSigterm'],
      ['hangs', 'ignoresExit'],
      [],
    ] as const) {
      it(`leaves no process, nor its children: ${faults.join(', ') || 'a server with no fault'}`, async () => {
        const { call, fake, sessions, server } = await open(
          { faults: ['leavesGrandchildren', 'ignoresSigterm'] },
          { shutdownTimeout: 200 },
        );
        await call('lsp', findOne);
        assert.equal(fake.processes().length, 2);
        fake.set({ faults });
        await sessions.stop(server().id);
        assert.deepEqual([server().state, server().lastError], ['stopped', undefined]);
        await waitUntil('all are gone', () => fake.processes().length === 0, 5000);
      });
    }

    it('releases the calls that wait on it', async () => {
      const { call, sessions, server, received } = await open({ faults: ['staysSilent'] }, { requestTimeout: 600_000 });
      const pending = call('edit', addError);
      await received('textDocument/diagnostic');
      await sessions.stop(server().id);
      assert.match(await pending, /\nUnverified: .*stopped/);
    });

    it('does not block other servers when it hangs', async () => {
      const stuck = new FakeServer({ faults: ['ignoresExit'] });
      const { call, fake, sessions } = await open();
      const servers = { fake: stuck.entry({ shutdownTimeout: 60_000 }) };
      await call('lsp', findOne, sessions.open({ agent: 'test', view: 'disk', private: true, servers }));
      await call('lsp', findOne);
      const disposed = sessions.dispose();
      await waitUntil('the willing one is gone', () => fake.processes().length === 0, 20_000);
      assert.deepEqual(stuck.processes(), stuck.starts());
      process.kill(stuck.starts()[0]!, 'SIGKILL');
      await disposed;
      stuck.dispose();
    });
  });
});
