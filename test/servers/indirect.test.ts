// Changes that affect a project indirectly.
import assert from 'node:assert/strict';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { commitAll, createTemporaryDirectory, writeFiles } from '../support/projects';
import { CLEAN, assertVerdict, replace, tsconfig } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

describe('a change is detected', () => {
  let parentDirectory, workbench;
  beforeEach(() => (parentDirectory = createTemporaryDirectory()));
  afterEach(async () => {
    await workbench.dispose();
    rmSync(parentDirectory, { recursive: true });
  });

  async function openProject(server, files, links = {}, entryFile = 'a.ts') {
    writeFiles(parentDirectory, files);
    for (const [link, target] of Object.entries(links)) symlinkSync(target, path.join(parentDirectory, link));
    workbench = await openWorkbench({ root: path.join(parentDirectory, 'app'), server });
    assertVerdict(await workbench.call('check', { files: [entryFile], scope: 'file' }), /^Clean: 1 file checked/);
  }

  const createImporter = (from) => ({
    'app/tsconfig.json': tsconfig({}, { files: ['a.ts'] }),
    'app/a.ts': `import { one } from '${from}';\nexport const a: number = one;\n`,
  });
  const [validText, brokenText] = ['export const one = 1;\n', "export const one = '';\n"];

  for (const server of ['typescript7', 'typescript-language-server']) {
    for (const [description, link, target, from] of [
      ['directory', 'app/link', 'real', './link/one'],
      ['file', 'app/link.ts', 'real/one.ts', './link'],
    ]) {
      it(`through a linked ${description}, on ${server}`, async () => {
        await openProject(
          server,
          { ...createImporter(from), 'app/real/one.ts': validText },
          { [link]: target, 'app/loop': '.' },
        );
        assertVerdict(await workbench.call('edit', replace('real/one.ts', '1', "''")), 'New problems: 1 in 1 file', [
          'a.ts:2',
        ]);
      });
    }

    const library = {
      'lib/package.json': '{"name":"lib","types":"one.ts"}',
      'lib/one.ts': validText,
      'app/node_modules/.keep': '',
    };
    for (const [description, from] of [
      ['a linked package', 'lib'],
      ['an imported file', '../lib/one'],
    ]) {
      it(`in ${description} outside the workspace, on ${server}`, async () => {
        await openProject(
          server,
          { ...createImporter(from), ...library },
          from === 'lib' ? { 'app/node_modules/lib': '../../lib' } : {},
        );
        writeFiles(parentDirectory, { 'lib/one.ts': brokenText });
        assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['a.ts:2']);
      });
    }
  }

  for (const base of ['./base.json', '../base.json']) {
    it(`in ${base}, which tsconfig.json extends`, async () => {
      const file = path.join('app', base);
      const files = { 'app/tsconfig.json': JSON.stringify({ extends: base }), 'app/a.ts': 'export function a(b) {}\n' };
      await openProject('typescript7', { ...files, [file]: tsconfig({ strict: false }) });
      writeFiles(parentDirectory, { [file]: tsconfig() });
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['a.ts:1']);
    });
  }

  it('in a Go module that go.mod points to', async () => {
    const files = {
      'app/go.mod': 'module app\ngo 1.22\nrequire lib v0.0.0\nreplace lib => ../lib\n',
      'app/a.go': 'package app\nimport "lib"\nvar A int = lib.One\n',
      'lib/go.mod': 'module lib\n',
      'lib/one.go': 'package lib\nconst One = 1\n',
    };
    await openProject('gopls', files, {}, 'a.go');
    writeFiles(parentDirectory, { 'lib/one.go': 'package lib\nconst One = ""\n' });
    assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['a.go:3']);
  });

  it("in a directory on Python's search path", async () => {
    const files = {
      'app/ty.toml': '[environment]\nextra-paths = ["../lib"]\n',
      'app/a.py': 'import one\na: int = one.one\n',
    };
    await openProject('ty', { ...files, 'lib/one.py': 'one: int = 1\n' }, {}, 'a.py');
    writeFiles(parentDirectory, { 'lib/one.py': 'one: str = ""\n' });
    assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['a.py:2']);
  });

  for (const server of ['typescript7', 'typescript-language-server', 'vtsls']) {
    it(`in an option that ${server} rejects`, async () => {
      await openProject(server, { 'app/tsconfig.json': tsconfig(), 'app/a.ts': validText });
      const text = await workbench.call(
        'edit',
        replace('tsconfig.json', '"types":[]', '"types":["absent"],"target":"es1999"'),
      );
      assertVerdict(text, 'New problems: 2 in 1 file', ['tsconfig.json:1', 'tsconfig.json:1']);
      assertVerdict(await workbench.call('edit', replace('tsconfig.json', '"absent"],"target":"es1999"', ']')), CLEAN);
      assertVerdict(await workbench.call('check', {}), /^Clean:/);
    });

    it(`in a tsconfig.json that only lists references, on ${server}`, async () => {
      const inner = tsconfig({ composite: true }, { include: ['*.ts'] });
      const files = {
        'app/tsconfig.json': '{"files":[],"references":[{"path":"./tsconfig.app.json"}]}',
        'app/tsconfig.app.json': inner,
      };
      await openProject(server, { ...files, 'app/a.ts': validText });
      assertVerdict(
        await workbench.call('edit', replace('tsconfig.json', '"files"', '"compilerOptions":{},"files"')),
        CLEAN,
      );
    });
  }

  it('in a file that Go embeds', async () => {
    await openProject(
      'gopls',
      { 'app/go.mod': 'module app\ngo 1.22\n', 'app/a.go': 'package app\n\nimport _ "embed"\n\nvar A string\n' },
      {},
      'a.go',
    );
    assertVerdict(
      await workbench.call('edit', replace('a.go', 'var', '//go:embed a.txt\nvar')),
      'New problems: 1 in 1 file',
      ['a.go:5'],
    );
    writeFiles(parentDirectory, { 'app/a.txt': '' });
    assertVerdict(await workbench.call('check', {}), /^Clean: .*1 problem fixed/);
  });

  describe('in the deletion of a file that Go embeds', () => {
    const files = {
      'app/go.mod': 'module app\ngo 1.22\n',
      'app/.gitignore': 'dist\n',
      'app/main.go': 'package app\n',
      'app/web/a.go':
        'package web\n\nimport "embed"\n\n//go:embed "a b.txt" *.png\nvar A embed.FS\n\n//go:embed all:dist\nvar B embed.FS\n',
      'app/web/a b.txt': '',
      'app/web/logo.png': '\0',
      'app/web/notes.md': '',
      'app/web/dist/js/index.js': '',
    };
    const [brokenVerdict, fixedVerdict] = [/^New problems: 1 in 1 file/, /^Clean: .*1 problem fixed/];

    it('by an edit, which a dry run cannot simulate', async () => {
      await openProject('gopls', files, {}, 'main.go');
      const createDeletion = (filePath) => ({ edits: [{ filePath, delete: true }] });
      assert.equal(await workbench.call('edit', createDeletion('web/notes.md')), 'Deleted web/notes.md');
      const dryRunResult = await workbench.call('edit', { ...createDeletion('web/a b.txt'), dryRun: true });
      assertVerdict(dryRunResult, /^Unverified: .*dry run.*\(web\/a\.go\)$/);
      assertVerdict(await workbench.call('edit', createDeletion('web/a b.txt')), brokenVerdict, ['web/a.go:5']);
      assertVerdict(await workbench.call('edit', { edits: [{ filePath: 'web/a b.txt', content: '' }] }), CLEAN);
      assertVerdict(await workbench.call('check', {}), /^Clean:/);
    });

    it('by a shell, also for a binary or git-ignored file', async () => {
      await openProject('gopls', files, {}, 'main.go');
      for (const [name, line] of [
        ['web/logo.png', 5],
        ['web/dist', 8],
      ] as const) {
        renameSync(workbench.file(name), path.join(parentDirectory, 'away'));
        assertVerdict(await workbench.call('check', {}), brokenVerdict, [`web/a.go:${line}`]);
        renameSync(path.join(parentDirectory, 'away'), workbench.file(name));
        assertVerdict(await workbench.call('check', {}), fixedVerdict);
      }
    });

    it('only when it is the last in its directory, and causes no restart before', async () => {
      await openProject('gopls', { ...files, 'app/web/dist/js/more.js': '' }, {}, 'main.go');
      const getServerPid = () => workbench.session.shared.pool.getStatus()[0].pid;
      const createDeletion = (...names) => ({
        edits: names.map((name) => ({ filePath: `web/dist/js/${name}`, delete: true })),
      });
      assertVerdict(await workbench.call('check', { files: ['web/a.go'] }), /^Clean:/);
      const first = getServerPid();
      assert.ok(first);
      workbench.write('web/dist/js/.more.js.swp', '');
      workbench.write('web/icon.png', '');
      assertVerdict(await workbench.call('check', { files: ['web/a.go'] }), /^Clean:/);
      assertVerdict(await workbench.call('edit', { ...createDeletion('more.js'), dryRun: true }), /^Clean:/);
      assertVerdict(
        await workbench.call('edit', { ...createDeletion('more.js', 'index.js'), dryRun: true }),
        /^Unverified:/,
      );
      assert.equal(getServerPid(), first);
      workbench.remove('web/dist');
      assertVerdict(await workbench.call('check', {}), brokenVerdict, ['web/a.go:8']);
      for (const name of ['a.js', 'b.js']) workbench.write(`web/dist/${name}`, '');
      assertVerdict(await workbench.call('check', {}), fixedVerdict);
    });

    it('before the session began', async () => {
      writeFiles(parentDirectory, files);
      commitAll(path.join(parentDirectory, 'app'));
      rmSync(path.join(parentDirectory, 'app/web/logo.png'));
      workbench = await openWorkbench({ root: path.join(parentDirectory, 'app'), server: 'gopls' });
      assertVerdict(await workbench.call('check', {}), brokenVerdict, ['web/a.go:5']);
    });
  });

  it('as unverified, by every check, in a Go file that a build tag excludes', async () => {
    const taggedSource = '//go:build integration\n\npackage app\n\nvar B int = A\n';
    await openProject(
      'gopls',
      { 'app/go.mod': 'module app\ngo 1.22\n', 'app/a.go': 'package app\n\nvar A = 1\n', 'app/b.go': taggedSource },
      {},
      'a.go',
    );
    writeFiles(parentDirectory, { 'app/a.go': 'package app\n\nvar A = ""\n' });
    assertVerdict(await workbench.call('check', {}), /^Unverified: gopls .* build tag .*\(b.go\).*buildFlags/);
    assertVerdict(await workbench.call('check', {}), /^Unverified: gopls .* build tag .*\(b.go\)$/);
  });
});
