import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { PathGuard } from '../../src/workspace/guard';
import { fromUri, isInside, getUriScheme, toUri } from '../../src/base/paths';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

const segment = fc.constantFrom(
  'a',
  'A b',
  '(auth)',
  '[id]',
  '100%',
  '%41',
  '#x',
  'q?',
  'é',
  '😀',
  '..x',
  "it's",
  'a+b',
);
const segments = fc.array(segment, { minLength: 1, maxLength: 4 });

describe('paths', () => {
  it('round-trips any path through its URI, in two encodings', () => {
    const property = fc.property(segments, (parts) => {
      const file = path.resolve('/', ...parts);
      assert.equal(fromUri(toUri(file)), file);
      assert.equal(fromUri(pathToFileURL(file).href), file);
    });
    fc.assert(property, { seed: 6 });
  });

  it('normalizes every form of a drive letter, and keeps the host of a share', () => {
    const spellings = ['file:///C:/a/b.ts', 'file:///c%3A/a/b.ts', 'file:///c:/a/b.ts', 'FILE:///C%3a/a/b.ts'];
    assert.deepEqual([...new Set(spellings.map(fromUri))], [['C:', 'a', 'b.ts'].join(path.sep)]);
    assert.equal(fromUri('file://host/share/a.ts'), ['', '', 'host', 'share', 'a.ts'].join(path.sep));
    assert.deepEqual(['C:\\a', 'c:/a', 'a.ts:12', 'vscode-vfs://github/a', 'untitled:One'].map(getUriScheme), [
      undefined,
      undefined,
      undefined,
      'vscode-vfs',
      'untitled',
    ]);
  });

  it('detects containment in a Windows drive or share, in any letter case', () => {
    const property = fc.property(fc.constantFrom('C:\\Work', '\\\\host\\share\\Work'), segments, (root, parts) => {
      assert.ok(isInside(root, path.win32.join(root.toLowerCase(), ...parts), path.win32));
      for (const outsideDirectory of [`${root}shop`, `${root}\\..`, 'D:\\Work', '\\\\other\\share\\Work']) {
        assert.ok(!isInside(root, `${outsideDirectory}\\${parts.join('\\')}`, path.win32));
      }
    });
    fc.assert(property, { seed: 7 });
  });
});

describe('the path guard', () => {
  let parentDirectory, root, guard;
  before(() => {
    parentDirectory = writeFiles(createTemporaryDirectory(), {
      'root/src/a.ts': '',
      'root/env/pyvenv.cfg': '',
      'root/.git/config': '',
      'outside/secret.ts': '',
    });
    root = path.join(parentDirectory, 'root');
    symlinkSync(path.join(parentDirectory, 'outside'), path.join(root, 'out'));
    symlinkSync(path.join(parentDirectory, 'outside', 'missing.ts'), path.join(root, 'dangling'));
    symlinkSync(path.join(root, 'src'), path.join(root, 'in'));
    symlinkSync(path.join(root, '.git'), path.join(root, 'innocent'));
    symlinkSync(path.join(root, 'loop'), path.join(root, 'loop'));
    guard = new PathGuard(root, [{ name: 'root', path: root }]);
  });
  after(() => rmSync(parentDirectory, { recursive: true }));

  it('rejects every path that escapes the root through links or dot segments', () => {
    let accepted = 0;
    const parts = fc.array(
      fc.constantFrom('..', '.', 'src', 'in', 'out', 'dangling', 'root', 'outside', 'new', 'loop'),
      { minLength: 1, maxLength: 5 },
    );
    const property = fc.property(parts, (list) => {
      let file;
      try {
        file = guard.resolveForWrite(list.join('/'));
      } catch (error) {
        return assert.match(error.message, /outside the workspace|cannot be resolved/);
      }
      accepted++;
      assert.ok(isInside(root, file) && !/^(out|dangling|in)\b/.test(path.relative(root, file)), file);
    });
    fc.assert(property, { seed: 8, numRuns: 1000 });
    assert.ok(accepted > 100);
  });

  it('resolves a relative path, root name, link or URI to one display path', () => {
    const file = path.join(root, 'src', 'a.ts');
    for (const spelling of ['src/a.ts', './src/../src/a.ts', 'root/src/a.ts', 'in/a.ts', file, toUri(file)])
      assert.equal(guard.resolveForRead(spelling), file);
    assert.equal(guard.getDisplayPath(file), 'src/a.ts');
  });

  it('refuses remote files by their scheme', () => {
    for (const scheme of [
      'vscode-remote://ssh-remote+box',
      'vscode-vfs://github',
      'untitled:',
      'https://example.invalid',
    ]) {
      assert.throws(() => guard.resolveForRead(`${scheme}${root}/src/a.ts`), /not on this machine's disk/);
    }
  });

  it('refuses to write git data, packages, environments and files that name commands', () => {
    const names = [
      '.git/config',
      '.GIT/hooks/x',
      'innocent/config',
      'node_modules/a/index.js',
      'env/bin/ty',
      '.lsp.json',
      'sub/.LSP.json',
    ];
    const otherNames = [
      '.vscode/settings.json',
      '.vscode/tasks.json',
      '.github/lsp.json',
      '.github/hooks/a.json',
      '.claude/settings.local.json',
    ];
    for (const name of [
      ...names,
      ...otherNames,
      '.mcp.json',
      '.codex/config.toml',
      '.cursor/hooks.json',
      '.gemini/settings.json',
      'a.code-workspace',
    ]) {
      assert.throws(() => guard.resolveForWrite(name), /Ask the user/, name);
    }
    for (const name of ['.gitignore', 'src/hooks/useThing.ts', '.claude/worktrees/a/b.ts'])
      assert.equal(guard.resolveForWrite(name), path.join(root, name));
  });

  it('reads a file outside only after a server has referenced it, and never writes it', () => {
    const secret = path.join(parentDirectory, 'outside', 'secret.ts');
    assert.throws(() => guard.resolveForRead(secret), /outside/);
    assert.equal(guard.resolveForRead(guard.getDisplayPath(guard.resolveServerUri(toUri(secret)))), secret);
    assert.throws(() => guard.resolveForWrite(secret), /outside/);
  });
});
