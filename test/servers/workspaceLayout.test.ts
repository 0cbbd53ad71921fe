import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { runCase } from '../support/cases';
import { commitAll, createTemporaryDirectory, installTypescript, writeFiles } from '../support/projects';
import { programs } from '../support/tools';
import { openWorkbench } from '../support/workbench';

const TSCONFIG = '{ "compilerOptions": { "strict": true, "module": "nodenext", "noEmit": true, "types": [] } }';
const BREAK_RUN = '> edit {"edits":[{"filePath":"task.ts","oldText":"run = ()","newText":"run = (name: string)"}]}';

function runTypescriptCase(steps: string[], files: Record<string, string>, options = {}) {
  const allFiles = { 'tsconfig.json': TSCONFIG, 'task.ts': 'export const run = () => 0;', ...files };
  const sections = Object.entries(allFiles).map(([name, text]) => `-- ${name} --\n${text}`);
  return runCase([...steps, ...sections, ''].join('\n'), { typescript: 7, ...options });
}

describe('files that git tracks although an ignore rule matches them', () => {
  const files = { 'build/steps.ts': "import { run } from '../task.js';\nrun();" };
  const check = '> check {"files":["task.ts"]}';
  const expectation = [BREAK_RUN, '> check {}', '= build/steps.ts'];

  for (const [description, setup] of [
    ['.gitignore', 'echo build > .gitignore'],
    ['info/exclude', 'echo build >> .git/info/exclude'],
    ['core.excludesFile', 'echo "steps.*" > excludes && git config core.excludesFile "$PWD/excludes"'],
  ]) {
    it(`are checked if the rule is in ${description}`, () =>
      runTypescriptCase([`setup git init -q && ${setup} && git add -f build/steps.ts`, check, ...expectation], files));
  }

  it('are checked after git add -f', () =>
    runTypescriptCase(
      ['setup echo build > .gitignore', check, '$ git add -f build/steps.ts', check, ...expectation],
      files,
    ));
});

describe('a symlink to a source file', () => {
  const files = { 'use.ts': "import { run } from './link.js';\nrun();" };
  const start = ['setup ln -s task.ts link.ts', '> check {"files":["use.ts"]}'];

  for (const [description, step] of [
    ['edited', BREAK_RUN],
    ['moved', '$ mv task.ts moved.ts\n> check {}'],
    ['deleted', '> edit {"edits":[{"filePath":"task.ts","delete":true}]}'],
  ]) {
    it(`has its importers checked when its target is ${description}`, () =>
      runTypescriptCase([...start, step, '= ^New problems:', '= use.ts:'], files));
  }
});

describe('an installed package on the scanning watcher', () => {
  it('has its importers checked when its declarations change', () =>
    runTypescriptCase(
      [
        '> check {"files":["use.ts"]}',
        '$ echo "export declare function go(name: string): void;" > node_modules/dep/types/index.d.ts',
        '> check {}',
        '= use.ts:2:',
      ],
      {
        'package.json': '{ "dependencies": { "dep": "1" } }',
        'node_modules/dep/package.json': '{ "types": "types/index.d.ts" }',
        'node_modules/dep/types/index.d.ts': 'export declare function go(): void;',
        'use.ts': "import { go } from 'dep';\ngo();",
      },
      { watchMode: 'scan' },
    ));
});

describe('code that no server checks', () => {
  it('is unverified while .lsp.json is unreadable, and is checked after the repair', () =>
    runCase(`
      > edit {"edits":[{"filePath":"a.pyx","oldText":"print","newText":"prnt"}]}
      = ^Unverified:
      = \\.lsp\\.json:1:29
      > check {"files":["a.pyx"]}
      ! ^Clean:
      $ sed -i 's/"ty" /"ty", /' .lsp.json
      > check {"files":["a.pyx"]}
      = prnt
      ! Not valid JSON
      -- .lsp.json --
      { "mine": { "command": "ty" "args": ["server"], "extensionToLanguage": { ".pyx": "python" }, "diagnosticWaitTimeout": 60000 } }
      -- a.pyx --
      print(1)
    `));

  it('is unverified in a language without a server, unlike prose', () =>
    runCase(`
      > edit {"edits":[{"filePath":"README.md","oldText":"old","newText":"new"}]}
      ! Unverified
      > edit {"edits":[{"filePath":"a.cob","oldText":"STOP","newText":"STP"}]}
      = ^Unverified:
      = no server checks \\.cob files
      -- README.md --
      old
      -- a.cob --
      STOP RUN.
    `));

  it('is refused while the workspace directory does not exist', async () => {
    const workbench = await openWorkbench({ files: { 'README.md': '' } });
    try {
      await workbench.call('check', {});
      workbench.remove('.');
      assert.match(await workbench.call('check', {}), /^Refused: the workspace directory .* does not exist/);
      workbench.write('README.md', '');
      assert.doesNotMatch(await workbench.call('check', {}), /^Refused/);
    } finally {
      await workbench.dispose();
    }
  });
});

describe('a sibling git worktree without an environment', () => {
  it("resolves the main checkout's packages, and its own editable sources", async () => {
    const parent = createTemporaryDirectory();
    const [main, worktree] = ['main', 'feature'].map((name) => path.join(parent, name));
    const runInMain = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: main }).toString();
    writeFiles(main, {
      '.gitignore': '.venv\nnode_modules\n',
      'packages/core/src/core.py': 'def run() -> None: ...\n',
      'app.py': 'import dependency\nfrom core import run\n\nrun()\n',
      'tsconfig.json': TSCONFIG,
      'a.ts': 'export const a: number = 1;\n',
    });
    commitAll(main);
    installTypescript(main, 7);
    runInMain('python3', '-m', 'venv', '--without-pip', '.venv');
    const sitePackages = runInMain('.venv/bin/python', '-c', 'import site; print(site.getsitepackages()[0])').trim();
    writeFiles(sitePackages, { 'dependency.py': '', 'core.pth': path.join(main, 'packages/core/src') });
    symlinkSync(programs.ty(), path.join(main, '.venv/bin/ty'));
    runInMain('git', 'worktree', 'add', '-q', '--detach', worktree);
    const servers = { ty: { diagnosticWaitTimeout: 60_000 }, typescript: { diagnosticWaitTimeout: 60_000 } };
    const workbench = await openWorkbench({ root: worktree, servers });
    const edit = (filePath: string, oldText: string, newText: string) =>
      workbench.call('edit', { edits: [{ filePath, oldText, newText }] });
    try {
      assert.doesNotMatch(
        await workbench.call('lsp', { operation: 'diagnostics', filePath: 'app.py' }),
        /resolve|Refused/,
      );
      assert.match(await edit('packages/core/src/core.py', 'run()', 'run(name: str)'), /app\.py:4:/);
      assert.match(await edit('a.ts', '1', "'1'"), /a\.ts:1:/);
    } finally {
      await workbench.dispose();
      rmSync(parent, { recursive: true });
    }
  });
});
