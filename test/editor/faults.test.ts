// The faults that depend on vscode-languageclient, which the suites outside the editor do not use.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { FakeServer, type Script } from '../fake/control';
import { configureProject, invoke, createProject, type Project } from '../support/editor/inside';
import { waitUntil } from '../support/wait';

describe('a faulty server, behind the real language client', () => {
  let fake: FakeServer;
  let project: Project;
  let unconfigure: () => Promise<void>;

  async function serve(script: Partial<Script>, fields: object = {}, name = 'fake') {
    fake = new FakeServer(script);
    project = createProject({ 'a.fake': 'one\ntwo one\n' });
    unconfigure = await configureProject({
      [name]: fake.entry({ diagnosticWaitTimeout: 30_000, workspaceFolder: project.root, ...fields }),
    });
  }

  afterEach(async () => {
    await unconfigure();
    project.remove();
    // Until the session has seen the file go, it would take the next test's for the same one, moved.
    await invoke('check', {});
    fake.dispose();
  });

  /** Resolves to what follows the receipt. */
  async function addError(): Promise<string> {
    const text = await invoke('edit', {
      edits: [{ filePath: project.file('a.fake'), oldText: 'two', newText: 'two badOne' }],
    });
    assert.equal(readFileSync(project.file('a.fake'), 'utf8'), 'one\ntwo badOne one\n');
    assert.equal(text.split('\n')[0], `Edited ${project.name}/a.fake`);
    return text.slice(text.indexOf('\n') + 1);
  }

  async function assertRecovers() {
    fake.set({ faults: [] });
    const check = () => invoke('check', { files: [project.file('a.fake')] });
    const text = await waitUntil(
      'a check is answered',
      async () => [await check()].find((each) => !each.startsWith('Unverified:')),
      20_000,
    );
    assert.match(text, /^New problems: 1 in 1 file.*\n.*a\.fake:2:5 error badOne/);
  }

  it('is missing: the edit is kept, and is unverified with the cause', async () => {
    await serve({}, { command: 'no-such-language-server' });
    assert.match(await addError(), /^Unverified: .*no-such-language-server/);
  });

  for (const fault of ['diesBeforeInitialize', 'diesDuringInitialize', 'diesMidRequest'] as const) {
    it(`${fault}: the edit is kept, and is unverified with the cause`, async () => {
      // The tests share a session, which gives the standard error of a repeated cause only once.
      await serve({ faults: [fault] }, { maxRestarts: 10 }, fault);
      assert.match(await addError(), /^Unverified: .*code 3.*the fake server gave up/);
      await assertRecovers();
    });
  }

  it('stays silent: the edit is kept, is unverified, and the request is cancelled', async () => {
    await serve({ faults: ['staysSilent'] }, { requestTimeout: 1000 });
    assert.match(await addError(), /^Unverified: .*did not answer/);
    await waitUntil('the server hears of the cancellation', () => fake.journal('$/cancelRequest').length > 0);
    await assertRecovers();
  });

  for (const fault of ['writesNoise', 'sendsBrokenJson', 'sendsShortLength', 'sendsLongLength'] as const) {
    it(`${fault}: its response is discarded, and it is restarted`, async () => {
      await serve({}, { requestTimeout: 1000 });
      await invoke('lsp', { operation: 'documentSymbol', filePath: project.file('a.fake') });
      fake.set({ faults: [fault] });
      assert.match(await addError(), /^Unverified: fake /);
      await assertRecovers();
    });
  }

  it('retries a request after ContentModified', async () => {
    await serve({ error: { method: 'textDocument/diagnostic', code: -32801, times: 3 } });
    assert.match(await addError(), /^New problems: 1/);
  });

  it('has all its requests answered, and stays invisible to the editor', async () => {
    await serve({ evidence: 'push', faults: ['asksClient', 'editsOutside'] });
    const editors = vscode.window.visibleTextEditors.length;
    assert.match(await addError(), /^New problems: 1/);
    const reply = await waitUntil('its edit is answered', () => fake.journal('reply to workspace/applyEdit')[0]);
    assert.equal(reply.params.result.applied, false);
    assert.equal(readFileSync(fake.outsideFile, 'utf8'), 'untouched');

    const uri = vscode.Uri.file(project.file('a.fake'));
    assert.deepEqual(vscode.languages.getDiagnostics(uri), []);
    assert.deepEqual(
      await vscode.commands.executeCommand('vscode.executeHoverProvider', uri, new vscode.Position(0, 0)),
      [],
    );
    assert.equal(vscode.window.visibleTextEditors.length, editors);
  });
});
