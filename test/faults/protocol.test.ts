import assert from 'node:assert/strict';
import { assertCleanEdit } from '../support/scenarios';
import { readFileSync } from 'node:fs';
import { runTool } from '../../src/tools/registry';
import { waitUntil } from '../support/wait';
import { addError, addWord, findOne, useFake } from './fixture';

const fixError = { edits: [{ filePath: 'a.fake', oldText: 'badOne', newText: 'good' }] };
const oneNewProblem = /^(Edited a\.fake\n)?New problems: 1 in 1 file.*\na\.fake:2:5 error badOne is not allowed/;

describe('requests', () => {
  const open = useFake();
  const hover = { ...findOne, operation: 'hover' };

  it('are cancelled at the server when they time out', async () => {
    const { call, received } = await open({ faults: ['staysSilent'] }, { requestTimeout: 300 });
    assert.match(await call('edit', addError), /\nUnverified: .*did not answer .* within 0\.3 s/);
    assert.equal((await received('$/cancelRequest')).params.id, (await received('textDocument/diagnostic')).id);
  });

  it('are cancelled at the server when the caller cancels', async () => {
    const { call, fake, received, session } = await open({ faults: ['staysSilent'] });
    const cancel = new AbortController();
    const pending = runTool(session, 'lsp', hover, { signal: cancel.signal });
    const { id } = await received('textDocument/hover');
    cancel.abort();
    await assert.rejects(pending, { name: 'AbortError' });
    assert.equal((await received('$/cancelRequest')).params.id, id);
    fake.set({ faults: [] });
    assert.match(await call('lsp', hover), /word one/);
  });

  for (const [name, code] of Object.entries({ ContentModified: -32801, ServerCancelled: -32802 })) {
    it(`are retried four times after ${name}`, async () => {
      const { call } = await open({ error: { method: 'textDocument/hover', code, times: 4 } });
      assert.match(await call('lsp', hover), /word one/);
    });
  }

  it('are not retried a fifth time', async () => {
    const { call, fake } = await open({ error: { method: 'textDocument/hover', code: -32801, times: 100 } });
    assert.match(await call('lsp', hover), /^(Incomplete|Refused): .*Not now/);
    assert.equal(fake.journal('textDocument/hover').length, 5);
  });

  it('return any other error at once', async () => {
    const { call, fake, server } = await open({ error: { method: 'textDocument/hover', code: -32603, times: 1 } });
    assert.match(await call('lsp', hover), /^(Incomplete|Refused): .*Not now/);
    assert.equal(fake.journal('textDocument/hover').length, 1);
    assert.equal(server().state, 'running');
  });

  it("of the server's own are all answered, unknown ones too", async () => {
    const { call, fake } = await open({ faults: ['asksClient'] }, { settings: { fake: { depth: 3 } } });
    assert.match(await call('edit', addError), oneNewProblem);
    const reply = (method: string) => fake.journal(`reply to ${method}`)[0]?.params;
    assert.deepEqual(reply('workspace/configuration'), { result: [3, null] });
    assert.deepEqual(reply('client/registerCapability'), { result: null });
    assert.deepEqual(reply('window/showDocument'), { result: { success: false } });
    assert.equal(reply('fake/unknown').error.code, -32601);
  });

  it('wait for an index that is being built', async () => {
    const { call, fake, received } = await open({ faults: ['indexesSlowly'] });
    const pending = call('lsp', findOne);
    await received('textDocument/documentSymbol');
    fake.set({ faults: [] });
    assert.match(await pending, /^2 references in 1 file/);
  });

  it('do not treat an empty pull as clean while the index is being built', async () => {
    const { call, fake, received } = await open({ evidence: 'pull', faults: ['indexesSlowly'] });
    const pending = call('edit', addError);
    await received('textDocument/diagnostic');
    fake.set({ faults: [] });
    assert.match(await pending, /^New problems: 1 in 1 file/m);
  });

  it('say so when the index is never finished, and rename nothing', async () => {
    const { call, read } = await open({ faults: ['indexesSlowly'] }, { requestTimeout: 400 });
    assert.match(await call('lsp', findOne), /^Incomplete: .*indexing/m);
    assert.match(await call('refactor', { ...findOne, operation: 'rename', newName: 'uno' }), /^Refused: .*indexing/);
    assert.equal(read('a.fake'), 'one\ntwo one\n');
  });
});

describe('a server that', () => {
  const open = useFake();

  for (const evidence of ['pull', 'push'] as const) {
    describe(`gives diagnostics by ${evidence}`, () => {
      for (const faults of [[], ['answersTwice'], ['respellsUris']] as const) {
        it(`has its problems reported once, and their fix seen: ${faults[0] ?? 'well behaved'}`, async () => {
          const { call } = await open({ evidence, faults });
          assert.match(await call('edit', addError), oneNewProblem);
          assert.match(await call('check', {}), /^Still open: 1 in 1 file/);
          assert.match(await call('lsp', findOne), /^2 references in 1 file\na\.fake\n/);
          assertCleanEdit(await call('edit', fixError), 'Edited a.fake');
        });
      }

      it('is never treated as clean while it is slower than the budget, and is waited for by check', async () => {
        const { call, fake } = await open({ evidence }, { diagnosticWaitTimeout: 50 });
        await call('lsp', findOne);
        fake.set({ faults: ['answersLate'], delay: 500 });
        assert.match(await call('edit', addError), /^Edited a\.fake\nUnverified: .*call check/);
        assert.match(await call('check', {}), oneNewProblem);
        assert.match(await call('check', {}), /^Still open: 1/);
      });

      it('has a clean file that it finished late counted by the next check', async () => {
        const { call, fake, session } = await open({ evidence }, { diagnosticWaitTimeout: 50 });
        await call('lsp', findOne);
        fake.set({ faults: ['answersLate'], delay: 300 });
        assert.match(await call('edit', addWord), /\nUnverified: /);
        await waitUntil('the check has ended', () => session.getStatus().uncheckedFiles === 0);
        assert.equal(await call('check', {}), 'Clean: 1 file checked (fake)');
      });

      it('has a late result appended to a later result, once', async () => {
        const { call, fake } = await open({ evidence }, { diagnosticWaitTimeout: 50 });
        await call('lsp', findOne);
        fake.set({ faults: ['answersLate'], delay: 300 });
        assert.match(await call('edit', addError), /\nUnverified: /);
        fake.set({ faults: [] });
        await waitUntil(
          'the problem is delivered',
          async () => /New problems: 1.*\n.*badOne is not/.test(await call('lsp', findOne)),
          20_000,
        );
        assert.doesNotMatch(await call('lsp', findOne), /New problems/);
        assert.match(await call('check', {}), /^Still open: 1/);
      });

      it('has a late result dropped when it is no longer true', async () => {
        const { call, fake } = await open({ evidence }, { diagnosticWaitTimeout: 50 });
        await call('lsp', findOne);
        fake.set({ faults: ['answersLate'], delay: 500 });
        assert.match(await call('edit', addError), /\nUnverified: /);
        assert.doesNotMatch(await call('edit', fixError), /badOne/);
        assert.match(await call('check', {}), /^Clean: /);
      });

      it('has its malformed responses discarded', async () => {
        const { call } = await open({ evidence, faults: ['sendsWrongShapes'] });
        assert.match(await call('edit', addWord), /\nUnverified: .*malformed/);
        assert.match(await call('lsp', findOne), /^(Incomplete|Refused): /m);
      });

      it('does not lose an open problem to a malformed response', async () => {
        const { call, fake, write } = await open({ evidence });
        assert.match(await call('edit', addError), /New problems: 1/);
        fake.set({ faults: ['sendsWrongShapes'] });
        write('b.fake', 'one\n');
        assert.match(await call('check', {}), /^Unverified: /);
        fake.set({ faults: [] });
        write('b.fake', 'two\n');
        assert.match(await call('check', {}), /^Still open: 1/);
      });

      it('gets a short result for 100,000 diagnostics', async () => {
        const { call } = await open({ evidence, faults: ['floodsDiagnostics'] });
        const text = await call('edit', addError);
        assert.match(text, /^Edited a\.fake\nNew problems: /);
        assert.match(text, /\nUnverified: .*100,?000/);
        assert.ok(text.length < 3000, text.slice(0, 3000));
      });
    });
  }

  it('pushes for an old version proves nothing', async () => {
    const { call, fake } = await open({ evidence: 'push' }, { requestTimeout: 500 });
    await call('lsp', findOne);
    fake.set({ faults: ['publishesOldVersion'] });
    assert.doesNotMatch(await call('edit', addError), /^Edited a\.fake$/);
    assert.doesNotMatch(await call('check', {}), /^Clean:/);
  });

  it('pushes with no version has its problems shown, and is never treated as clean', async () => {
    const { call } = await open({ evidence: 'pushWithoutVersion' });
    assert.match(await call('edit', addWord), /^Edited a\.fake\nUnverified: /);
    assert.match(await call('edit', addError), /badOne is not allowed/);
  });

  it('never pushes is never treated as clean', async () => {
    const { call } = await open({ evidence: 'push', faults: ['staysSilent'] }, { requestTimeout: 300 });
    assert.match(await call('edit', addError), /^Edited a\.fake\nUnverified: fake /);
    assert.match(await call('check', {}), /^Unverified: fake /);
  });

  for (const fault of ['writesNoise', 'sendsBrokenJson', 'sendsShortLength', 'sendsLongLength'] as const) {
    it(`corrupts its output is restarted, and its response discarded: ${fault}`, async () => {
      const { call, fake } = await open({}, { requestTimeout: 500 });
      await call('lsp', findOne);
      fake.set({ faults: [fault] });
      assert.match(await call('edit', addError), /^Edited a\.fake\nUnverified: fake /);
      fake.set({ faults: [] });
      const settled = async () => [await call('check', {})].find((text) => !text.startsWith('Unverified:'));
      assert.match(await waitUntil('a check is answered', settled, 20_000), oneNewProblem);
    });
  }

  it('writes 100 MB to stderr still answers, and 64 KiB of it are kept', async () => {
    const { call, sessions, server } = await open({ faults: ['floodsStderr'] });
    assert.match(await call('edit', addError), oneNewProblem);
    await waitUntil('the log is full', () => sessions.getServerLog(server().id).length >= 64 * 1024);
    assert.equal(sessions.getServerLog(server().id).length, 64 * 1024);
  });

  it('proposes edits outside the workspace gets none applied', async () => {
    const { call, fake, read, received } = await open({ faults: ['editsOutside'] });
    assert.match(await call('refactor', { ...findOne, operation: 'rename', newName: 'uno' }), /^Refused: .*outside/);
    assert.equal((await received('reply to workspace/applyEdit')).params.result.applied, false);
    assert.equal(readFileSync(fake.outsideFile, 'utf8'), 'untouched');
    assert.equal(read('a.fake'), 'one\ntwo one\n');
  });
});
