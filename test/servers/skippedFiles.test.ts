import assert from 'node:assert/strict';
import { assertCleanEdit, assertVerdict, replace, tsconfig } from '../support/scenarios';
import { programs } from '../support/tools';
import { openWorkbench } from '../support/workbench';

const SKIPPED = /^Unverified: \w+ is configured to skip this file, .*\(gen\/a\.\w+\)/;
const python = {
  'lib.py': 'def size(a: int) -> int:\n    return a\n',
  'gen/a.py': 'from lib import size\n\nsize(1)\n',
};
const tyExcludes = { 'ty.toml': '[src]\nexclude = ["gen"]\n' };
const pyrightIgnores = { 'pyrightconfig.json': '{"ignore": ["gen"]}' };

const withRuff = () => ({
  servers: {
    ruff: { command: programs.ruff(), args: ['server'], extensionToLanguage: { '.py': 'python' }, role: 'linter' },
  },
});

describe('a file that its server is configured to skip', () => {
  let workbench;
  const openProject = async (server, files, options = {}) =>
    (workbench = await openWorkbench({ server, files, ...options }));
  const writeFile = (filePath, content, otherInput = {}) =>
    workbench.call('edit', { edits: [{ filePath, content }], ...otherInput });
  const getDiagnostics = (filePath) => workbench.call('lsp', { operation: 'diagnostics', filePath });
  afterEach(() => workbench.dispose());

  for (const [server, description, files, entry] of [
    ['ty', 'exclude', tyExcludes],
    ['ty', 'include', { 'pyproject.toml': '[tool.ty.src]\ninclude = ["lib.py"]\n' }],
    ['pyright', 'ignore', pyrightIgnores],
    ['pyright', 'ignore in pyproject.toml', { 'pyproject.toml': '[tool.pyright]\nignore = ["**/a.py"]\n' }],
    ['pyright', 'a base file', { 'pyrightconfig.json': '{"extends": "b.json"}', 'b.json': '{"ignore": ["gen"]}' }],
    ['pyright', 'its settings', {}, { settings: { python: { analysis: { ignore: ['gen'] } } } }],
  ]) {
    it(`is unverified when it is edited, named or affected, until that is reverted, on ${server} with ${description}`, async () => {
      await openProject(server, { ...python, ...files }, { entry });
      assertVerdict(await workbench.call('edit', replace('lib.py', 'a: int', 'a: int, b: int')), SKIPPED);
      assertCleanEdit(await workbench.call('edit', replace('lib.py', 'a: int, b: int', 'a: int')), 'Edited lib.py');
      assertVerdict(await workbench.call('edit', replace('gen/a.py', '(1)', '(1')), SKIPPED);
      assertVerdict(await workbench.call('check', {}), SKIPPED);
      assertVerdict(await workbench.call('check', { files: ['gen/a.py'] }), SKIPPED);
      assert.match(await getDiagnostics('gen/a.py'), /^Incomplete: \w+ is configured to skip this file[^\n]*$/);
      assertVerdict(await workbench.call('edit', replace('lib.py', 'return a', 'return a + 1')), SKIPPED);
      assertVerdict(await workbench.call('edit', replace('gen/a.py', '(1', '(1)')), /^Clean: /);
      assertVerdict(await workbench.call('check', {}), /^Clean: /);
      assert.equal(await getDiagnostics('lib.py'), 'No problems in lib.py');
    });
  }

  for (const [server, files] of Object.entries({ ty: tyExcludes, pyright: pyrightIgnores })) {
    it(`is unverified when a shell changes it or a dry run makes it, on ${server}`, async () => {
      await openProject(server, { ...python, ...files }, { git: true });
      workbench.write('gen/a.py', ')\n');
      assertVerdict(await workbench.call('check', {}), SKIPPED);
      workbench.write('gen/a.py', python['gen/a.py']);
      assertVerdict(await workbench.call('check', {}), /^Clean: /);
      assertVerdict(await writeFile('gen/a.pyi', ')\n', { dryRun: true }), SKIPPED);
      assertVerdict(await writeFile('new/b.py', 'b = 1\n', { dryRun: true }), /^Clean: /);
      assertCleanEdit(await writeFile('new/b.py', 'b = 1\n'), 'Created new/b.py');
    });

    it(`still has its dependents checked, and no probe reaches them, on ${server}`, async () => {
      await openProject(server, {
        ...files,
        'gen/a.py': 'one = 1\ntwo = 2\n',
        'use.py': 'from gen.a import one, two\n',
      });
      const [text, other] = await Promise.all([getDiagnostics('gen/a.py'), getDiagnostics('use.py')]);
      assert.match(text, /^Incomplete: /);
      assert.equal(other, 'No problems in use.py');
      const verdict = await workbench.call('edit', replace('gen/a.py', 'two', 'three'));
      assertVerdict(verdict, 'New problems: 1 in 1 file', ['use.py:1']);
      assert.match(verdict.split('\n').at(-1), SKIPPED);
    });

    it(`does not have its problems fixed by a new setting, and is checked once that is removed, on ${server}`, async () => {
      const [[name, setting]] = Object.entries(files);
      await openProject(server, python);
      assertVerdict(await workbench.call('edit', replace('gen/a.py', '(1)', '()')), /^New problems/, ['gen/a.py:3']);
      workbench.write(name, setting);
      assertVerdict(await workbench.call('check', {}), SKIPPED);
      workbench.remove(name);
      assert.match(await getDiagnostics('gen/a.py'), /^1 problem in 1 file\n/);
    });
  }

  it("may be excluded later by a base file that pyright's settings extend", async () => {
    await openProject('pyright', { ...python, 'pyrightconfig.json': '{"extends": "b.json"}', 'b.json': '{}' });
    assertCleanEdit(await writeFile('gen/a.py', 'a = 1\n'), 'Edited gen/a.py');
    workbench.write('b.json', '{"ignore": ["gen"]}');
    assertVerdict(await writeFile('gen/a.py', 'a = 2\n'), SKIPPED);
  });

  it('may be in a directory that ty skips by default', async () => {
    await openProject('ty', python);
    assertVerdict(await writeFile('dist/a.py', ')\n'), /^Unverified: ty is configured to skip this file/);
  });

  it('may disable pyright with a leading comment', async () => {
    await openProject('pyright', python);
    assertVerdict(await writeFile('gen/a.py', '#!/usr/bin/env python\n\n# type: ignore\n)\n'), SKIPPED);
    assertCleanEdit(await writeFile('gen/a.py', 'a: int = ""  # type: ignore\n'), 'Edited gen/a.py');
  });

  it('adds no line where only the linter skips it, here by a base of its settings', async () => {
    await openProject('ty', { ...python, 'ruff.toml': 'extend = "b.toml"\n', 'b.toml': '' }, withRuff());
    assert.match(await writeFile('gen/a.py', 'import os\n'), /F401/);
    workbench.write('b.toml', 'extend-exclude = ["gen"]\n');
    assertCleanEdit(await writeFile('gen/a.py', 'import sys\n'), 'Edited gen/a.py');
    assert.equal(await getDiagnostics('gen/a.py'), 'No problems in gen/a.py');
    const text = await writeFile('gen/a.py', 'a: int = ""\n');
    assertVerdict(text, 'New problems: 1 in 1 file', ['gen/a.py:1']);
    assert.doesNotMatch(text, /Unverified/);
  });

  it('is unverified where ruff is its only server', async () => {
    const servers = { ruff: { ...withRuff().servers.ruff, role: 'primary', priority: 100 } };
    await openProject(undefined, { 'ruff.toml': 'exclude = ["gen"]\n' }, { servers });
    assertVerdict(await writeFile('gen/a.py', ')\n'), SKIPPED);
  });

  it('may be suppressed in .clangd', async () => {
    await openProject('clangd', { '.clangd': 'If:\n  PathMatch: gen/.*\nDiagnostics:\n  Suppress: "*"\n' });
    assertCleanEdit(await writeFile('b.c', 'int b;\n'), 'Created b.c');
    assertVerdict(await writeFile('gen/a.c', ')\n'), SKIPPED);
  });

  const outsideInclude = { 'tsconfig.json': tsconfig({}, { include: ['src'] }), 'src/b.ts': 'export {};\n' };
  for (const [server, files, name, text] of [
    ['pyright', { ...python, 'pyrightconfig.json': '{"exclude": ["gen"]}' }, 'gen/b.py', 'a: int = ""\n'],
    ['typescript7', outsideInclude, 'gen/a.ts', "export const a: number = '';\n"],
    ['typescript-language-server', outsideInclude, 'gen/a.ts', "export const a: number = '';\n"],
    ['gopls', { 'go.mod': 'module m\n\ngo 1.21\n' }, 'testdata/a.go', 'package a; var A int = ""\n'],
  ]) {
    it(`is still checked once it is open, on ${server}`, async () => {
      await openProject(server, files);
      assertVerdict(await writeFile(name, text), 'New problems: 1 in 1 file', [`${name}:1`]);
    });
  }
});
