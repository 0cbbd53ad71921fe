import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { installPythonServer, installTypescript, createTemporaryDirectory, writeFiles } from '../support/projects';
import { assertVerdict, breakAdd, replace, sums, tsconfig } from '../support/scenarios';
import { getGoEnvironment } from '../support/tools';
import { openWorkbench } from '../support/workbench';

const withLongTimeout = (...names) =>
  Object.fromEntries(names.map((name) => [name, { diagnosticWaitTimeout: 60_000 }]));

describe('monorepos opened at the repository root, with the built-in catalog', () => {
  let workbench;
  const listServerRoots = () =>
    workbench.sessions.getStatus().servers.map(({ root }) => path.relative(workbench.root, root));
  const findReferences = async (symbol, filePath) =>
    (await workbench.call('lsp', { operation: 'findReferences', symbol, filePath })).split('\n')[0];
  afterEach(() => workbench.dispose());

  for (const version of [5, 7]) {
    it(`finds new errors in another workspace package on TypeScript ${version}`, async () => {
      const files = {
        'package.json': '{"workspaces": ["packages/*"]}',
        'packages/lib/package.json': '{"name": "@acme/lib", "types": "add.ts"}',
        'packages/lib/tsconfig.json': tsconfig(),
        'packages/lib/add.ts': sums['add.ts'],
        'packages/app/tsconfig.json': tsconfig(),
        'packages/app/(auth)/login page.ts': sums['use.ts'].replace('./add', '@acme/lib'),
      };
      workbench = await openWorkbench({ files, servers: withLongTimeout('typescript') });
      installTypescript(workbench.root, version);
      mkdirSync(workbench.file('node_modules/@acme'));
      symlinkSync(workbench.file('packages/lib'), workbench.file('node_modules/@acme/lib'));
      assert.equal(await findReferences('add', 'packages/lib/add.ts'), '3 references in 2 files');
      const text = await workbench.call('edit', replace('packages/lib/add.ts', 'a: number)', 'a: number, b: number)'));
      assertVerdict(text, 'New problems: 1 in 1 file', ['packages/app/(auth)/login page.ts:3']);
      assert.deepEqual(listServerRoots(), ['']);
    });

    it(`finds new errors across project references that were never built on TypeScript ${version}`, async () => {
      const files = {
        'tsconfig.json': '{"files": [], "references": [{"path": "lib"}, {"path": "app"}]}',
        'lib/tsconfig.json': tsconfig({ composite: true, outDir: 'out' }),
        'lib/add.ts': sums['add.ts'],
        'app/tsconfig.json': tsconfig(
          { composite: true, paths: { '@lib': ['../lib/add.ts'] } },
          { references: [{ path: '../lib' }] },
        ),
        'app/use.ts': sums['use.ts'].replace('./add', '@lib'),
      };
      workbench = await openWorkbench({ files, servers: withLongTimeout('typescript') });
      installTypescript(workbench.root, version);
      assert.equal(await findReferences('add', 'lib/add.ts'), '3 references in 2 files');
      assertVerdict(
        await workbench.call('edit', replace('lib/add.ts', 'a: number)', 'a: number, b: number)')),
        'New problems: 1 in 1 file',
        ['app/use.ts:3'],
      );
    });
  }

  it('serves a go.work with one gopls, and detects a change to go.mod', async () => {
    const files = {
      'go.work': 'go 1.22\n\nuse (\n\t./lib\n\t./app\n)\n',
      'lib/go.mod': 'module example.com/lib\n\ngo 1.22\n',
      'lib/lib.go': 'package lib\n\nfunc Add(a int) int { return a }\n',
      'app/go.mod': 'module example.com/app\n\ngo 1.22\n',
      'app/main.go':
        'package main\n\nimport "example.com/lib"\n\nfunc main() {\n\tlib.Add(1)\n\tfor range 3 {\n\t}\n}\n',
    };
    workbench = await openWorkbench({ files, servers: withLongTimeout('gopls') });
    const session = workbench.sessions.open({ id: 'go', agent: 'test', view: 'disk', env: getGoEnvironment() });
    assertVerdict(
      await workbench.call('edit', replace('lib/lib.go', 'a int', 'a, b int'), session),
      'New problems: 1 in 1 file',
      ['app/main.go:6'],
    );
    assert.deepEqual(listServerRoots(), ['']);
    workbench.write('app/go.mod', 'module example.com/app\n\ngo 1.21\n');
    assertVerdict(await workbench.call('check', {}, session), 'New problems: 1 in 1 file', [
      'app/main.go:7',
      'app/main.go:6',
    ]);
  });

  it('gives each Python project its own environment, and detects a package installed in it', async () => {
    const createProjectFiles = (name) => ({
      [`${name}/pyproject.toml`]: `[project]\nname = "${name}"\nversion = "1"\n`,
      [`${name}/main.py`]: 'size = 1\n',
    });
    workbench = await openWorkbench({
      files: { ...createProjectFiles('one'), ...createProjectFiles('two') },
      servers: withLongTimeout('ty'),
    });
    const installPackage = (name) =>
      workbench.write(`${name}/.venv/lib/python3.12/site-packages/extra/__init__.py`, 'value = 1\n');
    for (const name of ['one', 'two']) installPythonServer(workbench.file(name), 'ty');
    installPackage('one');
    const edits = ['one', 'two'].map((name) => ({ filePath: `${name}/main.py`, content: 'import extra\n' }));
    assertVerdict(await workbench.call('edit', { edits }), 'New problems: 1 in 1 file', ['two/main.py:1']);
    assert.deepEqual(listServerRoots().sort(), ['one', 'two']);
    installPackage('two');
    assertVerdict(await workbench.call('check', {}), /^Clean: .*1 problem fixed$/);
  });

  for (const server of ['ty', 'pyright']) {
    it(`detects a package installed in an environment outside the workspace on ${server}`, async () => {
      const outside = createTemporaryDirectory('environment');
      try {
        installPythonServer(outside, server);
        const VIRTUAL_ENV = path.join(outside, '.venv');
        const env = { VIRTUAL_ENV, PATH: path.join(VIRTUAL_ENV, 'bin') + path.delimiter + process.env.PATH };
        workbench = await openWorkbench({ files: { 'main.py': 'size = 1\n' }, server, entry: { env } });
        assertVerdict(
          await workbench.call('edit', replace('main.py', 'size = 1', 'import extra')),
          'New problems: 1 in 1 file',
          ['main.py:1'],
        );
        assertVerdict(await workbench.call('check', {}), 'Still open: 1 in 1 file', ['main.py:1']);
        writeFiles(VIRTUAL_ENV, { 'lib/python3.12/site-packages/extra/__init__.py': 'value = 1\n' });
        assertVerdict(await workbench.call('check', {}), /^Clean: .*1 problem fixed$/);
      } finally {
        rmSync(outside, { recursive: true });
      }
    });
  }

  it('names the files of a second workspace folder by that folder', async () => {
    const second = writeFiles(createTemporaryDirectory('second'), sums);
    const name = path.basename(second);
    try {
      workbench = await openWorkbench({ files: sums, folders: [second], server: 'typescript7' });
      assertVerdict(
        await workbench.call('edit', replace(`${name}/add.ts`, 'a: number)', 'a: number, b: number)')),
        'New problems: 1 in 1 file',
        [`${name}/use.ts:3`],
      );
      assert.equal(workbench.read('add.ts'), sums['add.ts']);
    } finally {
      rmSync(second, { recursive: true });
    }
  });

  it('isolates a git worktree from the enclosing checkout', async () => {
    workbench = await openWorkbench({ files: { ...sums, '.gitignore': '.trees\n' }, git: true, server: 'typescript7' });
    execFileSync('git', ['worktree', 'add', '--quiet', '.trees/task'], { cwd: workbench.root });
    assert.equal(await findReferences('add'), '3 references in 2 files');
    const child = workbench.sessions.open({
      id: 'child',
      agent: 'child',
      view: 'disk',
      parent: workbench.session,
      root: workbench.file('.trees/task'),
    });
    assertVerdict(await workbench.call('edit', breakAdd(), child), 'New problems: 1 in 1 file', ['use.ts:3']);
    assertVerdict(await workbench.call('check', {}), 'Clean: nothing changed');
    assertVerdict(
      await workbench.call('edit', replace('.trees/task/add.ts', 'function add', 'function sum')),
      'New problems: 1 in 1 file',
      ['.trees/task/use.ts:1'],
    );
  });

  it('reports errors in other packages to an agent that was started in one package', async () => {
    workbench = await openWorkbench({
      files: { ...sums, 'add.ts': "export * from './lib/add';\n", 'lib/add.ts': sums['add.ts'] },
      server: 'typescript7',
    });
    const session = workbench.sessions.open({ id: 'below', agent: 'test', view: 'disk', root: workbench.file('lib') });
    assertVerdict(await workbench.call('edit', breakAdd(), session), 'New problems: 1 in 1 file', ['../use.ts:3']);
  });
});
