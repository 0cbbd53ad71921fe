import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { mock } from 'node:test';
import { replace } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

describe('the edit tool', () => {
  let workbench;
  const openProject = async (files, options = {}) => (workbench = await openWorkbench({ files, ...options }));
  const applyEdits = (...edits) => workbench.call('edit', { edits });
  const readBytes = (name) => fs.readFileSync(workbench.file(name));
  const listEntries = () => fs.readdirSync(workbench.root, { recursive: true }).sort();
  afterEach(() => (mock.restoreAll(), workbench.dispose()));

  it('replaces, creates and deletes in one call, and can be undone as one', async () => {
    await openProject({ 'a.txt': 'one two', 'b.txt': 'b' });
    fs.chmodSync(workbench.file('a.txt'), 0o755);
    const text = await applyEdits(
      { filePath: 'a.txt', oldText: 'two', newText: '$& 2' },
      { filePath: 'new/c.txt', content: 'c' },
      { filePath: 'b.txt', delete: true },
    );
    assert.equal(text, 'Edited a.txt\nCreated new/c.txt\nDeleted b.txt');
    assert.deepEqual(
      [workbench.read('a.txt'), fs.statSync(workbench.file('a.txt')).mode & 0o777, listEntries()],
      ['one $& 2', 0o755, ['a.txt', 'new', 'new/c.txt']],
    );
    await workbench.sessions.history.applyTurn(await workbench.sessions.history.previewTurn('undo'));
    assert.deepEqual(
      [workbench.read('a.txt'), workbench.read('b.txt'), fs.existsSync(workbench.file('new/c.txt'))],
      ['one two', 'b', false],
    );
  });

  it('lists every missing and ambiguous text in one refusal, and applies none', async () => {
    await openProject({ 'a.txt': 'x = 1\n  y = 2\nx = 1\n' });
    const text = await applyEdits(
      ...[
        ['y = 2', 'z'],
        ['x = 1', ''],
        ['absent', ''],
        ['x  =  1', ''],
      ].map(([oldText, newText]) => ({ filePath: 'a.txt', oldText, newText })),
    );
    assert.match(
      text,
      /^Refused: nothing was changed.\nedit 2, a.txt: oldText occurs 2 times.*\n {2}1: x = 1\n {2}3: x = 1\nedit 3, .* not found.*\nedit 4, .*is like:\n {2}1: x = 1/,
    );
    assert.equal(workbench.read('a.txt'), 'x = 1\n  y = 2\nx = 1\n');
  });

  it('counts `line` in the file as the caller read it', async () => {
    await openProject({ 'a.txt': 'x\nx\nx\n' });
    await applyEdits(
      { filePath: 'a.txt', oldText: 'x', newText: 'a\nb', line: 1 },
      { filePath: 'a.txt', oldText: 'x', newText: 'c', line: 3 },
    );
    assert.equal(workbench.read('a.txt'), 'a\nb\nx\nc\n');
  });

  it('does not move a repeated edit to the one match that is left', async () => {
    await openProject({ 'a.txt': 'x\nx\n' });
    const first = { filePath: 'a.txt', oldText: 'x', newText: 'y', line: 1 };
    assert.match(await applyEdits(first, first), /^Refused: .*\nedit 2, a.txt: .* none of them on line 1/);
  });

  it('accepts text that quotes the BOM, and writes one', async () => {
    await openProject({ 'a.txt': '\uFEFFa', 'b.txt': '\uFEFFb' });
    await applyEdits(
      { filePath: 'a.txt', content: '\uFEFFx' },
      { filePath: 'b.txt', oldText: '\uFEFFb', newText: '\uFEFFy' },
    );
    assert.deepEqual(['a.txt', 'b.txt'].map(workbench.read), ['\uFEFFx', '\uFEFFy']);
  });

  it('deletes nothing through a link, and makes no file of a directory name', async () => {
    await openProject({ 'real.md': 'text' });
    fs.symlinkSync('real.md', workbench.file('link.md'));
    assert.match(
      await applyEdits({ filePath: 'link.md', delete: true }),
      /^Refused: link.md is a symbolic link to real.md/,
    );
    assert.match(await applyEdits({ filePath: 'new/', content: '' }), /^Refused: new\/ names a directory/);
    assert.deepEqual(listEntries(), ['link.md', 'real.md']);
  });

  it("keeps another author's text that a check skipped", async () => {
    await openProject({ 'a.md': 'old' });
    await workbench.call('check', {});
    workbench.write('a.md', 'theirs');
    await workbench.call('check', {});
    assert.match(await applyEdits({ filePath: 'a.md', content: 'ours' }), /^Refused: a.md has changed/);
  });

  it('keeps encodings, BOMs and line ends, also mixed ones', async () => {
    const encodeUtf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    await openProject({
      'bom.txt': '\uFEFFa\r\nb\r\n',
      'wide.txt': encodeUtf16('a\r\nb\r\n'),
      'mixed.txt': 'z\na\r\nb\r\nz\n',
      'whole.txt': '\uFEFFa\r\n',
    });
    await applyEdits(
      ...['bom.txt', 'wide.txt', 'mixed.txt'].map((filePath) => ({ filePath, oldText: 'a\nb', newText: 'é\n😀' })),
      { filePath: 'whole.txt', content: 'x\ny\n' },
    );
    assert.deepEqual(['bom.txt', 'mixed.txt', 'whole.txt'].map(workbench.read), [
      '\uFEFFé\r\n😀\r\n',
      'z\né\r\n😀\r\nz\n',
      '\uFEFFx\r\ny\r\n',
    ]);
    assert.deepEqual(readBytes('wide.txt'), encodeUtf16('é\r\n😀\r\n'));
  });

  it('writes in the configured encoding, and refuses what that would damage', async () => {
    const latin = Buffer.from('café a', 'latin1');
    await openProject(
      { 'latin.txt': latin, 'unmarked.txt': latin },
      { host: { getEncoding: (file) => (file.endsWith('latin.txt') ? 'windows1252' : 'utf8') } },
    );
    await workbench.call('edit', replace('latin.txt', 'é a', 'é ü'));
    assert.match(await workbench.call('edit', replace('latin.txt', 'ü', '😀')), /^Refused: .*cannot hold/);
    assert.match(await workbench.call('edit', replace('unmarked.txt', ' a', ' b')), /^Refused: .*not valid utf8/);
    assert.deepEqual([readBytes('latin.txt'), readBytes('unmarked.txt')], [Buffer.from('café ü', 'latin1'), latin]);
  });

  it('loses none of many concurrent edits to one file', async () => {
    const words = Array.from({ length: 40 }, (_, index) => `<${index}>`);
    await openProject({ 'a.txt': words.join('\n') });
    const getSession = (index) => workbench.sessions.open({ id: `${index % 4}`, agent: 'test', view: 'disk' });
    await Promise.all(
      words.map((word, index) => workbench.call('edit', replace('a.txt', word, `${word}!`), getSession(index))),
    );
    assert.equal(workbench.read('a.txt'), words.map((word) => `${word}!`).join('\n'));
  });

  describe('applies nothing', () => {
    const editAll = () =>
      applyEdits(
        { filePath: 'a.txt', content: 'new' },
        { filePath: 'made/c.txt', content: 'c' },
        { filePath: 'b.txt', content: 'new' },
      );
    const assertUntouched = (b = 'b') =>
      assert.deepEqual([workbench.read('a.txt'), workbench.read('b.txt'), listEntries()], ['a', b, ['a.txt', 'b.txt']]);
    const injectOnThirdCall = (method, fault) => {
      const real = fs[method];
      let calls = 0;
      mock.method(fs, method, (...args) => (++calls === 3 ? fault(() => real(...args)) : real(...args)));
    };
    beforeEach(() => openProject({ 'a.txt': 'a', 'b.txt': 'b' }));

    it('where one file is read-only', async () => {
      fs.chmodSync(workbench.file('b.txt'), 0o444);
      assert.match(await editAll(), /^Refused: .*b.txt is read-only/);
      assertUntouched();
    });

    for (const method of ['writeFileSync', 'renameSync']) {
      it(`where the disk fills up during ${method}`, async () => {
        injectOnThirdCall(method, () => assert.fail('ENOSPC: no space left on device'));
        assert.match(await editAll(), /^Refused: .*b.txt could not be written \(ENOSPC/);
        assertUntouched();
      });
    }

    it('where a file changes between the read and the write', async () => {
      injectOnThirdCall(
        'writeFileSync',
        (write) => (write(), execFileSync('sh', ['-c', 'printf theirs > b.txt'], { cwd: workbench.root })),
      );
      assert.match(await editAll(), /^Refused: .*b.txt was changed by someone else/);
      assertUntouched('theirs');
    });

    it('where a whole file would be replaced that changed since the session saw it', async () => {
      await workbench.call('check', {});
      workbench.write('b.txt', 'theirs');
      assert.match(await editAll(), /^Refused: b.txt has changed outside your edits/);
      assertUntouched('theirs');
      await workbench.call('check', { files: ['b.txt'] });
      assert.match(await editAll(), /^Refused: b.txt has changed outside your edits/);
    });
  });

  it("replaces text in an unsaved buffer for the editor's callers only, and reports that it is not on disk", async () => {
    await openProject({ 'a.txt': 'saved' });
    workbench.type('a.txt', 'saved typed');
    assert.match(
      await workbench.call(
        'edit',
        replace('a.txt', 'saved', 'x'),
        workbench.sessions.open({ agent: 'terminal', view: 'disk' }),
      ),
      /^Refused: .*unsaved/,
    );
    assert.match(await applyEdits({ filePath: 'a.txt', content: 'x' }), /^Refused: .*unsaved/);
    assert.match(await applyEdits({ filePath: 'a.txt', delete: true }), /^Refused: .*unsaved/);
    assert.match(
      await workbench.call('edit', replace('a.txt', 'saved', 'edited')),
      /^Edited a.txt\n.*the disk lacks it/,
    );
    assert.deepEqual(
      [workbench.read('a.txt'), workbench.unsaved.get(workbench.file('a.txt'))],
      ['saved', 'edited typed'],
    );
  });

  it('accepts a file just under 10 MiB, and refuses larger, binary and irregular ones', async () => {
    await openProject({
      'fits.txt': `x${' '.repeat(10 * 1024 * 1024 - 1)}`,
      'huge.txt': 'x',
      'image.txt': Buffer.from([120, 0, 1]),
      'directory/a.txt': '',
    });
    fs.truncateSync(workbench.file('huge.txt'), 2 ** 33);
    execFileSync('mkfifo', [workbench.file('pipe.txt')]);
    assert.equal(await workbench.call('edit', replace('fits.txt', 'x', 'y')), 'Edited fits.txt');
    const causes = {
      'huge.txt': /10 MiB/,
      'image.txt': /binary/,
      'pipe.txt': /not a regular file/,
      directory: /is a directory/,
    };
    for (const [name, cause] of Object.entries(causes)) {
      assert.match(await workbench.call('edit', replace(name, 'x', 'y')), cause);
      assert.match(await workbench.call('check', { files: [name] }), cause);
    }
    assert.match(await workbench.call('edit', replace('fits.txt', 'y', 'yy')), /^Refused: .*10 MiB/);
  });

  it('names the field in input that is not valid', async () => {
    await openProject({});
    assert.match(
      await applyEdits({ filePath: 'a.txt', oldText: 'a' }),
      /^Refused: .*edits.0: `oldText` and `newText` go together/,
    );
    assert.match(await workbench.call('check', { file: 'a.txt' }), /^Refused: .*"file"/);
    assert.match(await workbench.call('check', { files: ['typo.ts'] }), /^Refused: typo.ts does not exist/);
    assert.match(await workbench.call('lsp', null), /^Refused: .*operation/);
  });
});
