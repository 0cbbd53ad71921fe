import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { renameSync, statSync, utimesSync } from 'node:fs';
import { afterEdit, beforeEdit, beforeStop } from '../../src/tools/externalEdits';
import {
  OTHER_CHANGE_PENDING,
  assertCleanEdit,
  assertVerdict,
  breakAdd,
  replace,
  sums,
  tsconfig,
} from '../support/scenarios';
import { programs } from '../support/tools';
import { waitUntil } from '../support/wait';
import { openWorkbench } from '../support/workbench';

describe('verdicts', () => {
  let workbench;
  const openProject = async (files = {}, options = {}) =>
    (workbench = await openWorkbench({ files: { ...sums, ...files }, server: 'typescript7', ...options }));
  const openSession = (id, view = 'editor') => workbench.sessions.open({ id, agent: id, view });
  const runGit = (...args) => execFileSync('git', args, { cwd: workbench.root, stdio: 'pipe' });
  const syncSession = (session?) =>
    workbench.call('lsp', { operation: 'hover', symbol: 'other', filePath: 'other.ts' }, session);
  afterEach(() => workbench.dispose());

  describe('the baseline', () => {
    it("is git's for a session whose first call comes after the edit", async () => {
      await openProject({}, { git: true });
      workbench.write('add.ts', sums['add.ts'].replace('a: number', 'a: string').replace('return a', 'return 1'));
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file since HEAD', ['use.ts:3']);
      runGit('checkout', '.');
      assertVerdict(await workbench.call('check', {}), 'Clean: 2 files checked (typescript7), 1 problem fixed');
      assertVerdict(await workbench.call('check', {}), 'Clean: 2 files checked (typescript7)');
    });

    it("is git's for a file deleted before the first call", async () => {
      await openProject({}, { git: true });
      workbench.remove('add.ts');
      assertVerdict(await workbench.call('check', { files: ['add.ts'] }), 'New problems: 1 in 1 file since HEAD', [
        'use.ts:1',
      ]);
    });

    it('is reported as missing without git', async () => {
      await openProject();
      const text = await workbench.call('check', {});
      assertVerdict(text, 'New problems: 1 in 1 file', ['use.ts:2']);
      assert.match(text, /all current problems are shown/);
    });

    it('is the text just before an edit, whatever was written before it', async () => {
      await openProject();
      await syncSession();
      workbench.write('other.ts', "export const other: number = 'shell';\n");
      assertVerdict(
        await workbench.call('edit', replace('other.ts', 'export', '// above\nexport')),
        OTHER_CHANGE_PENDING,
      );
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['other.ts:2']);
    });

    it('is correct with thousands of old errors in dependents', async () => {
      const createFileWithErrors = (index) => [
        `noisy${index}.ts`,
        `import { add } from './add';\nadd(1);\n${"(1).toFixed('x');\n".repeat(100)}`,
      ];
      await openProject(Object.fromEntries(Array.from({ length: 30 }, (_, index) => createFileWithErrors(index))));
      assert.match(await workbench.call('edit', breakAdd()), /^Edited add.ts\nNew problems: 31 in 31 files\n/);
    });

    it('classifies a problem that was fixed and recurs as new', async () => {
      await openProject();
      assertCleanEdit(await workbench.call('edit', replace('use.ts', 'string = 1', "string = ''")), 'Edited use.ts');
      assertVerdict(
        await workbench.call('edit', replace('use.ts', "string = ''", 'string = 1')),
        'New problems: 1 in 1 file',
        ['use.ts:2'],
      );
    });

    it('follows a file that is moved with its old errors', async () => {
      await openProject();
      await syncSession();
      renameSync(workbench.file('use.ts'), workbench.file('moved.ts'));
      assertVerdict(await workbench.call('check', {}), /^Clean: /);
    });
  });

  describe('changes from any source', () => {
    it('detects a rewrite that keeps the size and the modification time', async () => {
      await openProject();
      await syncSession();
      const { atime, mtime } = statSync(workbench.file('other.ts'));
      workbench.write('other.ts', sums['other.ts'].replace('number', 'string'));
      utimesSync(workbench.file('other.ts'), atime, mtime);
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['other.ts:1']);
    });

    it('detects a checkout of thousands of files', async () => {
      const createGeneratedFiles = (value) =>
        Object.fromEntries(
          Array.from({ length: 2000 }, (_, index) => [
            `many/m${index}.ts`,
            `export const m${index}: number = ${value};\n`,
          ]),
        );
      await openProject({ ...createGeneratedFiles(1), 'use.ts': 'export {};\n' }, { git: true });
      runGit('checkout', '-b', 'next');
      for (const [name, text] of Object.entries({
        ...createGeneratedFiles(2),
        'many/m1234.ts': "export const m1234: number = '';\n",
      }))
        workbench.write(name, text);
      runGit('-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '--all', '--message=Next');
      runGit('checkout', 'main');
      await syncSession();
      runGit('checkout', 'next');
      assert.match(await workbench.call('lsp', { operation: 'diagnostics', filePath: 'many/m1234.ts' }), /2322/);
      const result = await waitUntil('the check is whole', async () => {
        const { verdict } = await workbench.run('check', {});
        return verdict.unverified.length === 0 && verdict;
      });
      assert.deepEqual(
        [...result.new, ...result.open].map(({ file }) => file),
        [workbench.file('many/m1234.ts')],
      );
    });

    for (const server of ['typescript7', 'typescript-language-server']) {
      it(`detects a changed tsconfig.json and a new package on ${server}`, async () => {
        await openProject(
          { 'tsconfig.json': tsconfig({ strict: false }), 'use.ts': 'export const loose = (x) => x;\n' },
          { server },
        );
        assertVerdict(
          await workbench.call(
            'edit',
            replace('other.ts', 'export', "import 'dep';\nimport { d } from 'dep';\nd();\nexport"),
          ),
          /^New problems/,
          server === 'typescript7' ? ['other.ts:1', 'other.ts:2'] : ['other.ts:2'],
        );
        workbench.write('node_modules/dep/index.d.ts', 'export function d(): void;\n');
        assertVerdict(await workbench.call('check', {}), /^Clean: .* fixed$/);
        workbench.write('tsconfig.json', tsconfig());
        assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['use.ts:1']);
        assert.equal(workbench.sessions.getStatus().servers[0].restarts, 0);
      });
    }

    it('ignores a new script in package.json, and prose', async () => {
      await openProject({ 'package.json': '{"scripts": {}}', 'README.md': 'a\n' });
      await workbench.call('edit', breakAdd());
      const { pid } = workbench.sessions.getStatus().servers[0];
      assert.equal(await workbench.call('edit', replace('package.json', '{}', '{"a": "b"}')), 'Edited package.json');
      assert.equal(await workbench.call('edit', replace('README.md', 'a', 'b')), 'Edited README.md');
      assert.equal(workbench.sessions.getStatus().servers[0].pid, pid);
    });

    it('follows a change to a JSON module', async () => {
      await openProject({
        'tsconfig.json': tsconfig({ resolveJsonModule: true }),
        'data.json': '{"size": 1}',
        'other.ts': "import data from './data.json';\nexport const other: number = data.size;\n",
      });
      await syncSession();
      assertVerdict(await workbench.call('edit', replace('data.json', '1', '"big"')), 'New problems: 1 in 1 file', [
        'other.ts:2',
      ]);
    });

    it('follows a change to generated code that git ignores', async () => {
      await openProject({
        '.gitignore': 'gen/\n',
        'gen/api.ts': 'export const size = 1;\n',
        'other.ts': "import { size } from './gen/api';\nexport const other: number = size;\n",
      });
      await syncSession();
      workbench.write('gen/api.ts', "export const size = 'big';\n");
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['other.ts:2']);
    });

    it('answers the editor for unsaved text and a terminal for the disk', async () => {
      await openProject();
      workbench.type('other.ts', "export const other: string = '';\n");
      const answers = await Promise.all(
        [1, 2, 3].flatMap(() => [syncSession(), syncSession(openSession('terminal', 'disk'))]),
      );
      answers.forEach((text, index) => assert.match(text, index % 2 === 0 ? /other: string/ : /other: number/));
    });
  });

  describe('ownership', () => {
    it('reports to each agent only its own problems while the user types', async () => {
      await openProject({ 'typed.ts': 'export const typed = 1;\n' });
      const second = openSession('second');
      await Promise.all([syncSession(), syncSession(second)]);
      workbench.type('typed.ts', 'export const typed = nope;\n');
      assertVerdict(await workbench.call('edit', breakAdd(), second), 'New problems: 1 in 1 file', ['use.ts:3']);
      assertVerdict(
        await workbench.call('edit', replace('use.ts', 'add(1);', 'add(1);\nmine;')),
        'New problems: 1 in 1 file',
        ['use.ts:4'],
      );
      const text = await workbench.call('check', {});
      assertVerdict(text, 'Still open: 1 in 1 file', ['use.ts:4']);
      assert.match(text, /\nNot from your edits: 2 problems in /);
      assertVerdict(await workbench.call('check', {}, second), 'Still open: 1 in 1 file', ['use.ts:3']);
    });

    it("attributes a shell command's writes between two hooks to the agent, and reports them once at the stop", async () => {
      await openProject();
      await beforeEdit(workbench.session, undefined);
      workbench.write('add.ts', sums['add.ts'].replace('a: number)', 'a: number, b: number)'));
      assertVerdict((await afterEdit(workbench.session, undefined)).text, 'New problems: 1 in 1 file', ['use.ts:3']);
      await beforeEdit(workbench.session, undefined);
      assert.equal((await afterEdit(workbench.session, undefined)).text, '');
      assertVerdict((await beforeStop(workbench.session)).text, 'Still open: 1 in 1 file', ['use.ts:3']);
      assert.equal((await beforeStop(workbench.session)).text, '');
    });

    it("leaks no dry run into the disk, the record or another session's answer", async () => {
      await openProject();
      const getSignature = () =>
        workbench.call('lsp', { operation: 'hover', symbol: 'add', filePath: 'use.ts' }, openSession('reader'));
      for (let round = 0; round < 10; round++) {
        const [dryRunResult, ...hovers] = await Promise.all([
          workbench.call('edit', breakAdd({ dryRun: true })),
          getSignature(),
          getSignature(),
        ]);
        assertVerdict(dryRunResult, 'New problems: 1 in 1 file', ['use.ts:3']);
        for (const hover of [...hovers, await getSignature()]) assert.match(hover, /add\(a: number\): number/);
      }
      assert.equal(workbench.read('add.ts'), sums['add.ts']);
      assert.equal(workbench.session.getStatus().openProblems, 0);
    });

    it('does not report a dry run as clean if the server cannot receive its overlay', async () => {
      await openProject({ 'setup.ts': 'export {};\n', 'other.ts': "import './setup';\n" });
      assertVerdict(
        await workbench.call('edit', replace('tsconfig.json', 'es5', 'es2020', { dryRun: true })),
        /^Unverified: .*only from the disk/,
      );
      assertVerdict(
        await workbench.call('edit', { edits: [{ filePath: 'setup.ts', delete: true }], dryRun: true }),
        /^Unverified: .*as an empty one/,
      );
    });

    it('reports that its record was lost', async () => {
      await openProject();
      await openSession('chat').dispose();
      assert.match(await syncSession(openSession('chat')), /record of earlier problems was lost/);
      assert.doesNotMatch(await syncSession(openSession('chat')), /lost/);
    });
  });

  describe('scope and budget', () => {
    it('leaves what a narrower check skipped to the next one', async () => {
      await openProject();
      assertVerdict(await workbench.call('edit', breakAdd({ scope: 'file' })), /^Pending: .*importers wait for check$/);
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['use.ts:3']);
    });

    it('reports nothing for intermediate edits, and checks them all with the last', async () => {
      await openProject();
      assertVerdict(await workbench.call('edit', breakAdd({ scope: 'none' })), /^Pending: not checked/);
      assertVerdict(await workbench.call('edit', replace('other.ts', '1', '2')), 'New problems: 1 in 1 file', [
        'use.ts:3',
      ]);
    });

    it('checks the whole workspace for what is new', async () => {
      await openProject();
      await workbench.call('edit', breakAdd({ scope: 'none' }));
      const { text, verdict } = await workbench.run('check', { scope: 'workspace' });
      assertVerdict(text, 'New problems: 1 in 1 file', ['use.ts:3']);
      assert.equal(verdict.checked, 3);
    });

    it('attaches a late result to the next result, once', async () => {
      await openProject({}, { entry: { diagnosticWaitTimeout: 1 } });
      assertVerdict(await workbench.call('edit', breakAdd()), /^Unverified: .*call check to wait for them$/);
      await waitUntil(
        'the check has ended',
        () => workbench.session.getStatus().uncheckedFiles === 0 && workbench.session.getStatus().openProblems === 1,
      );
      assert.match(await syncSession(), /\n\nNew problems: 1 in 1 file\nuse.ts:3:1 /);
      assert.doesNotMatch(await syncSession(), /problems/);
    });

    it('drops a late result that is no longer true', async () => {
      await openProject({}, { entry: { diagnosticWaitTimeout: 1 } });
      await workbench.call('edit', breakAdd());
      await waitUntil('the check has ended', () => workbench.session.getStatus().openProblems === 1);
      workbench.write('add.ts', sums['add.ts']);
      assert.doesNotMatch(await syncSession(), /problems/);
      assertVerdict(await workbench.call('check', {}), /^Clean: /);
    });

    it('lists 10 problems per file and 30 in total, and pages through the rest without repeating one', async () => {
      const createCallerFile = (index) => [
        `calls${index}.ts`,
        `import { add } from './add';\n${'add(1);\n'.repeat(14)}`,
      ];
      await openProject(Object.fromEntries([0, 1, 2, 3].map(createCallerFile)));
      let result = await workbench.run('edit', breakAdd());
      assert.match(result.text, /^Edited add.ts\nNew problems: 57 in 5 files\n/);
      assert.match(
        result.text,
        /\n27 more: calls0.ts \(4\), calls1.ts \(4\), calls2.ts \(4\), calls3.ts \(14\), use.ts \(1\); check with offset 30 /,
      );
      const listedLocations = [...result.locations];
      for (let offset; (offset = /offset (\d+)/.exec(result.text)?.[1]); listedLocations.push(...result.locations)) {
        result = await workbench.run('check', { offset: Number(offset) });
      }
      assert.equal(listedLocations.length, 57);
      assert.equal(new Set(listedLocations.map(({ file, line }) => `${file}:${line}`)).size, 57);
      assert.equal(
        await workbench.call('edit', replace('use.ts', 'add(1)', 'add(1, 2)')),
        'Edited use.ts\nStill open: 56 in 4 files (1 fixed)',
      );
    });

    it('omits hints', async () => {
      await openProject({}, { server: 'typescript-language-server' });
      assertCleanEdit(
        await workbench.call('edit', replace('add.ts', 'return a', 'const unused = 1;\n  return a')),
        'Edited add.ts',
      );
    });
  });

  it('adds a linter beside the primary server', async () => {
    const ruff = {
      command: programs.ruff(),
      args: ['server'],
      extensionToLanguage: { '.py': 'python' },
      role: 'linter',
    };
    workbench = await openWorkbench({
      files: { 'a.py': 'import sys\n\nsize: int = 1\n' },
      server: 'ty',
      servers: { ruff },
    });
    const text = await workbench.call(
      'edit',
      replace('a.py', 'sys\n\nsize: int = 1', 'os\nimport sys\n\nsize: int = ""'),
    );
    assertVerdict(text, 'New problems: 2 in 1 file', ['a.py:4', 'a.py:1']);
    assert.match(text, /\[ty invalid-assignment][^]*\[Ruff F401]/);
  });
});
