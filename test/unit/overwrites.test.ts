import assert from 'node:assert/strict';
import fs, { appendFileSync } from 'node:fs';
import { mock } from 'node:test';
import { afterEdit, beforeEdit } from '../../src/tools/externalEdits';
import { type Workbench, openWorkbench } from '../support/workbench';

describe('a whole-file write', () => {
  let workbench: Workbench;
  const edit = (input: object) => workbench.call('edit', { edits: [{ filePath: 'a.txt', ...input }] });
  const saveLine = () => appendFileSync(workbench.file('a.txt'), 'theirs\n');
  async function assertRefused(input: object = { content: 'ours\n' }, line = /^ {2}\d+: theirs$/m) {
    const text = await edit(input);
    assert.match(text, /^Refused: a\.txt has changed outside your edits/);
    assert.match(text, line);
    return /"expectedHash": "(\w+)"/.exec(text)![1];
  }
  beforeEach(async () => {
    workbench = await openWorkbench({ files: { 'a.txt': 'zero\ntwo\n' }, git: true });
    await edit({ oldText: 'zero', newText: 'one' });
  });
  afterEach(() => (mock.restoreAll(), workbench.dispose()));

  const interleavings = {
    'a check of the file': async () => (saveLine(), workbench.call('check', { files: ['a.txt'] })),
    'a query': async () => (saveLine(), workbench.call('lsp', { operation: 'documentSymbol', filePath: 'a.txt' })),
    'a replacement on another line': async () => (saveLine(), edit({ oldText: 'one', newText: '1' })),
    'a refusal': async () => (saveLine(), assertRefused()),
    'a shell command': async () => (
      await beforeEdit(workbench.session, undefined),
      saveLine(),
      afterEdit(workbench.session, undefined)
    ),
    'a denied shell command': async () => (await beforeEdit(workbench.session, undefined), saveLine()),
    'a denied edit of the file': async () => (await beforeEdit(workbench.session, ['a.txt']), saveLine()),
    'a failed edit of the file': async () => {
      await beforeEdit(workbench.session, ['a.txt']);
      saveLine();
      await afterEdit(workbench.session, ['a.txt'], { hasFailed: true });
    },
    'a move there and back': async () => {
      saveLine();
      await workbench.call('refactor', { operation: 'renameFile', filePath: 'a.txt', newPath: 'b.txt' });
      assert.match(
        await workbench.call('refactor', { operation: 'renameFile', filePath: 'b.txt', newPath: 'a.txt' }),
        /^Moved/,
      );
    },
    'the last moment of its own edit': async () => {
      const { renameSync } = fs;
      mock.method(fs, 'renameSync', (from, to) => (renameSync(from, to), saveLine()), { times: 1 });
      await edit({ content: 'rewritten\n' });
    },
  };
  for (const [name, interleave] of Object.entries(interleavings)) {
    it(`drops no line that was saved around ${name}`, async () => {
      await interleave();
      await assertRefused();
      await assertRefused({ delete: true });
      assert.match(workbench.read('a.txt'), /theirs/);
    });
  }

  it('is applied with the hash of the refusal, until the file changes again', async () => {
    saveLine();
    const staleHash = await assertRefused();
    saveLine();
    assert.match(
      await edit({ content: 'ours\n', expectedHash: staleHash }),
      /^Refused: a\.txt does not match `expectedHash`/,
    );
    assert.match(await edit({ content: 'ours\n', expectedHash: await assertRefused() }), /^Edited/);
    assert.match(await edit({ content: 'again\n' }), /^Edited/);
  });

  it('is applied where it keeps the saved line', async () => {
    saveLine();
    assert.match(await edit({ content: 'one\n2\ntheirs\n' }), /^Edited/);
  });

  it('restores no line that another author deleted, and reverts no reordering', async () => {
    workbench.write('a.txt', 'one\n');
    await assertRefused({ content: 'one\ntwo\nthree\n' }, /removed by that change: two/);
    workbench.write('a.txt', 'two\none\n');
    await assertRefused({ content: 'one\ntwo\n' }, /: (one|two)$/m);
  });

  it('replaces no file that another author created', async () => {
    workbench.write('new.txt', 'theirs\n');
    assert.match(await edit({ filePath: 'new.txt', content: 'ours\n' }), /^Refused: [^]*1: theirs/);
  });

  it("is applied after the session's own edits, also parallel ones by its own tools", async () => {
    const { session } = workbench;
    await beforeEdit(session, ['a.txt'], { toolCallId: '1' });
    workbench.write('a.txt', 'hooked\n');
    await beforeEdit(session, ['b.txt'], { toolCallId: '2' });
    workbench.write('b.txt', 'hooked\n');
    await afterEdit(session, ['a.txt'], { toolCallId: '1' });
    await afterEdit(session, ['b.txt'], { toolCallId: '2' });
    assert.match(await edit({ content: 'ours\n' }), /^Edited/);
    assert.match(await edit({ filePath: 'b.txt', delete: true }), /^Deleted/);
  });

  it('keeps the line ending of each unchanged line, as a replacement does', async () => {
    const content = 'a\r\nb\nc\r\nd\n';
    await edit({ filePath: 'mixed.txt', content });
    await edit({ filePath: 'mixed.txt', oldText: 'a\nb\nc', newText: 'A\nb\nnew\nc' });
    assert.equal(workbench.read('mixed.txt'), 'A\r\nb\nnew\nc\r\nd\n');
    await edit({ filePath: 'mixed.txt', content: 'b\nc\nD\n' });
    assert.equal(workbench.read('mixed.txt'), 'b\nc\r\nD\n');
  });
});
