import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { MAX_TURNS } from '../../src/session/editHistory';
import { afterEdit, beforeEdit, beginTurn } from '../../src/tools/externalEdits';
import { type Workbench, openWorkbench } from '../support/workbench';

describe('the undo history', () => {
  let workbench: Workbench;
  const replace = (oldText: string, newText: string, filePath = 'a.txt') =>
    workbench.call('edit', { edits: [{ filePath, oldText, newText }] });
  async function applyTurn(direction: 'undo' | 'redo', { sessions } = workbench) {
    const preview = (await sessions.history.previewTurn(direction))!;
    await sessions.history.applyTurn(preview);
    return preview;
  }
  beforeEach(async () => {
    workbench = await openWorkbench({ files: { 'a.txt': 'one\ntwo\nthree\n', 'b.txt': '\uFEFFb\r\n' } });
    await beginTurn(workbench.session);
  });
  afterEach(() => workbench.dispose());

  it('undoes and redoes whole turns, one after the other', async () => {
    await replace('one', '1');
    await beginTurn(workbench.session);
    for (const [oldText, newText] of [
      ['two', '2'],
      ['three', '3'],
      ['3', '33'],
    ])
      await replace(oldText!, newText!);
    const texts = [];
    for (const direction of ['undo', 'undo', 'redo', 'redo'] as const) {
      await applyTurn(direction);
      texts.push(workbench.read('a.txt'));
    }
    assert.deepEqual(texts, ['1\ntwo\nthree\n', 'one\ntwo\nthree\n', '1\ntwo\nthree\n', '1\n2\n33\n']);
    assert.equal(await workbench.sessions.history.previewTurn('redo'), undefined);
  });

  it("undoes an edit by an agent's own tools, and names the agent and the files", async () => {
    await replace('one', '1');
    const session = workbench.sessions.open({ id: 'terminal', agent: 'Claude Code', view: 'disk' });
    await beforeEdit(session, ['a.txt']);
    workbench.write('a.txt', '1\n2\nthree\n');
    await afterEdit(session, ['a.txt']);
    await beforeEdit(session, undefined);
    workbench.write('new.txt', 'new\n');
    workbench.write('b.txt', 'never read before\n');
    await afterEdit(session, undefined);
    const { agent, changes, irreversibleFiles } = await applyTurn('undo');
    assert.deepEqual(
      [agent, changes.map(({ file }) => file), irreversibleFiles, workbench.read('a.txt')],
      ['Claude Code', ['a.txt', 'new.txt'].map(workbench.file), [workbench.file('b.txt')], '1\ntwo\nthree\n'],
    );
  });

  it('does not delete the only copy of a file that a shell command moved', async () => {
    await beforeEdit(workbench.session, undefined);
    fs.renameSync(workbench.file('a.txt'), workbench.file('moved.txt'));
    await afterEdit(workbench.session, undefined);
    assert.ok((await applyTurn('undo')).irreversibleFiles.includes(workbench.file('moved.txt')));
    assert.equal(workbench.read('moved.txt'), 'one\ntwo\nthree\n');
  });

  it('keeps what was saved during the turn and typed after it, also on adjacent lines', async () => {
    await replace('one', '1');
    workbench.write('a.txt', '1\ntwo saved\nthree\n');
    await replace('three', '3');
    workbench.type('a.txt', '1\ntwo saved\n3\ntyped\n');
    await applyTurn('undo');
    assert.equal(workbench.unsaved.get(workbench.file('a.txt')), 'one\ntwo saved\nthree\ntyped\n');
  });

  it('names a file in which the same line changed, and leaves it', async () => {
    await replace('one', '1');
    await replace('b', 'B', 'b.txt');
    workbench.write('a.txt', '1 and mine\ntwo\nthree\n');
    assert.deepEqual((await applyTurn('undo')).conflicts, [workbench.file('a.txt')]);
    assert.deepEqual(['a.txt', 'b.txt'].map(workbench.read), ['1 and mine\ntwo\nthree\n', '\uFEFFb\r\n']);
  });

  it('restores a deleted file with its BOM and mode after a reload', async () => {
    fs.chmodSync(workbench.file('b.txt'), 0o751);
    await workbench.call('edit', { edits: [{ filePath: 'b.txt', delete: true }] });
    const reloaded = await openWorkbench({ root: workbench.root, host: { stateDirectory: workbench.stateDirectory } });
    await applyTurn('undo', reloaded).finally(reloaded.dispose);
    assert.deepEqual(
      [workbench.read('b.txt'), fs.statSync(workbench.file('b.txt')).mode & 0o777],
      ['\uFEFFb\r\n', 0o751],
    );
  });

  it('keeps a bounded number of turns, in files that only the user can read', async () => {
    for (let turn = 0; turn < MAX_TURNS + 3; turn++) {
      await beginTurn(workbench.session);
      await replace('one', 'one+');
    }
    const directory = path.join(workbench.stateDirectory, 'history');
    const modes = fs.readdirSync(directory).map((name) => fs.statSync(path.join(directory, name)).mode & 0o777);
    assert.deepEqual([fs.statSync(directory).mode & 0o777, modes], [0o700, Array(MAX_TURNS).fill(0o600)]);
  });
});
