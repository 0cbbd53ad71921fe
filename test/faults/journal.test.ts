import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { commitWrite, prepareWrite, stageWrite } from '../../src/workspace/disk';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { type Workbench, openWorkbench } from '../support/workbench';

describe('an interrupted edit of many files', () => {
  const names = Array.from({ length: 8 }, (_, index) => `${index}.txt`);
  const edits = [
    { filePath: 'made/new.txt', content: 'new\n' },
    ...names.map((filePath) => ({ filePath, oldText: 'old', newText: 'new' })),
  ];
  let root: string;
  let stateDirectory: string;
  let workbench: Workbench | undefined;
  const readAll = () => names.map((name) => fs.readFileSync(path.join(root, name), 'utf8'));
  const listEntries = () => fs.readdirSync(root, { recursive: true }).sort();
  const saveLine = (name: string) => fs.appendFileSync(path.join(root, name), 'saved\n');
  const startHost = async () => (workbench = await openWorkbench({ root, host: { stateDirectory } }));

  async function killDuringEdit(method: string, callCount: number) {
    const options = JSON.stringify({ root, stateDirectory, edits, method, callCount });
    const script = require.resolve('../support/crashingHost');
    const child = spawn(process.execPath, ['--require', 'tsx/cjs', script, options], { stdio: 'inherit' });
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
  }

  /** Runs `action` before each call of `fs.renameSync`, with its 1-based index. */
  function interceptRenames(action: (index: number) => void) {
    const { renameSync } = fs;
    let index = 0;
    mock.method(fs, 'renameSync', (from, to) => (action(++index), renameSync(from, to)));
  }

  beforeEach(() => {
    root = writeFiles(createTemporaryDirectory(), Object.fromEntries(names.map((name) => [name, 'old\n'])));
    stateDirectory = createTemporaryDirectory('state');
  });
  afterEach(async () => {
    mock.restoreAll();
    await workbench?.dispose();
    workbench = undefined;
    for (const directory of [root, stateDirectory]) fs.rmSync(directory, { recursive: true });
  });

  for (const [phase, method] of [
    ['staging', 'writeFileSync'],
    ['replacing', 'renameSync'],
  ]) {
    it(`is reverted after kill -9 while ${phase}, with the saves made since`, async () => {
      await killDuringEdit(method!, 5);
      assert.ok(listEntries().some((name) => name.includes('.tmp')));
      ['0.txt', '7.txt'].forEach(saveLine);
      const { call, warnings } = await startHost();
      assert.match(await call('check', {}), /^Note: An interrupted edit of new\.txt, .* was reverted\.$/m);
      assert.equal(warnings.length, 1);
      assert.deepEqual(readAll(), ['old\nsaved\n', ...Array(6).fill('old\n'), 'old\nsaved\n']);
      assert.deepEqual([listEntries(), fs.readdirSync(path.join(stateDirectory, 'journal'))], [names, []]);
    });
  }

  it('is completed after kill -9 where a later save builds on it', async () => {
    await killDuringEdit('renameSync', 5);
    writeFiles(root, { '0.txt': 'new and mine\n' });
    assert.match(await (await startHost()).call('check', {}), /was completed\.$/m);
    assert.deepEqual(readAll(), ['new and mine\n', ...Array(7).fill('new\n')]);
    assert.deepEqual(listEntries(), [...names, 'made', 'made/new.txt']);
  });

  it('keeps saves to replaced and unreplaced files, and is rolled back', async () => {
    const { call } = await startHost();
    interceptRenames((index) => index === 4 && ['0.txt', '7.txt'].forEach(saveLine));
    assert.match(await call('edit', { edits }), /^Refused: 7\.txt was changed by someone else/);
    assert.deepEqual([readAll(), listEntries()], [['old\nsaved\n', ...Array(6).fill('old\n'), 'old\nsaved\n'], names]);
  });

  it('is reverted before the next edit where its rollback met a full disk', async () => {
    const { call } = await startHost();
    interceptRenames((index) => index > 4 && assert.fail('ENOSPC: no space left on device'));
    assert.match(await call('edit', { edits }), /^Refused: .*The rollback failed too/);
    mock.restoreAll();
    assert.match(await call('edit', { edits: edits.slice(1, 2) }), /^Edited 0\.txt\n[^]*was reverted/);
    assert.deepEqual([readAll(), listEntries()], [['new\n', ...Array(7).fill('old\n')], names]);
  });

  it('keeps the mode and owner through a write and a move', async () => {
    const { call, file } = await startHost();
    // Only root can give a file to another user.
    const [uid, gid] = process.getuid!() === 0 ? [1234, 1234] : [process.getuid!(), process.getgroups!()[0]!];
    fs.chownSync(file('0.txt'), uid, gid);
    fs.chmodSync(file('0.txt'), 0o664);
    await call('edit', { edits: edits.slice(1, 2) });
    await call('refactor', { operation: 'renameFile', filePath: '0.txt', newPath: 'moved.txt' });
    const stats = fs.statSync(file('moved.txt'));
    assert.deepEqual([stats.mode & 0o777, stats.uid, stats.gid], [0o664, uid, gid]);
  });

  it("writes in place where it could not give a new file the old one's owner", async () => {
    const { call, file } = await startHost();
    const { ino, uid } = fs.statSync(file('0.txt'));
    mock.method(process, 'geteuid', () => uid + 1);
    await call('edit', { edits: edits.slice(1, 2) });
    assert.deepEqual([readAll()[0], fs.statSync(file('0.txt')).ino], ['new\n', ino]);
  });

  it('retries a rename that Windows refuses, and compares the file again', async () => {
    const file = path.join(root, '0.txt');
    const [first, second] = [
      ['old\n', 'new\n'],
      ['new\n', 'newer\n'],
    ].map(([before, after]) =>
      prepareWrite({ file, before: Buffer.from(before!), after: Buffer.from(after!), attributes: undefined }),
    );
    [first!, second!].forEach(stageWrite);
    mock.property(process, 'platform', 'win32');
    interceptRenames((index) => {
      if (index === 4) saveLine('0.txt');
      if (index !== 3) throw Object.assign(new Error('locked'), { code: index === 1 ? 'EPERM' : 'EBUSY' });
    });
    await commitWrite(first!);
    await assert.rejects(commitWrite(second!), /changed by someone else/);
    assert.equal(readAll()[0], 'new\nsaved\n');
  });
});
