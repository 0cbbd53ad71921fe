// Baselines that cannot be sent to a server as a simple overlay.
import assert from 'node:assert/strict';
import { commitAll, writeFiles } from '../support/projects';
import {
  CLEAN,
  OTHER_CHANGE_PENDING,
  assertCleanEdit,
  assertVerdict,
  replace,
  sums,
  tsconfig,
} from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

describe('a baseline', () => {
  let workbench;
  const createFile = (filePath, content, ...otherEdits) =>
    workbench.call('edit', { edits: [{ filePath, content }, ...otherEdits] });
  afterEach(() => workbench.dispose());

  for (const server of ['ty', 'pyright'] as const) {
    it(`lacks a new Python file that shadows a module, on ${server}`, async () => {
      const files = {
        'pyproject.toml': '[project]\nname = "p"\nversion = "1"\n',
        'pkg/__init__.py': '',
        'pkg/base.py': 'one: int = 1\n',
        'pkg/text.py': 'from .base import one\ndef cap() -> int: return one\n',
        'use.py': 'from pkg import text\nfrom pkg.text import one\nold: str = one\ntext.cap()\n',
        'dump.py': 'import colorsys\ncolorsys.rgb_to_hls(0, 0, 0)\n',
      };
      workbench = await openWorkbench({ files, server });
      const moved = await createFile('pkg/text/__init__.py', 'from ..base import one\n', {
        filePath: 'pkg/text.py',
        delete: true,
      });
      assertVerdict(moved, 'New problems: 1 in 1 file', ['use.py:4']);
      // Pyright prefers the standard library's module.
      if (server === 'ty')
        assertVerdict(await createFile('colorsys.py', 'x = 1\n'), 'New problems: 1 in 1 file', ['dump.py:2']);
    });
  }

  it('has a deleted module that pyright resolves under an alias', async () => {
    const files = {
      'pyrightconfig.json': '{}',
      'pkg/__init__.py': 'from pkg import tokens\n',
      'pkg/tokens.py': 'Number = 1\n',
      'use.py': 'from pkg import tokens as T\nprint(T.Number)\n',
    };
    workbench = await openWorkbench({ files, server: 'pyright' });
    assertVerdict(
      await workbench.call('edit', { edits: [{ filePath: 'pkg/tokens.py', delete: true }] }),
      /^New problems/,
      ['use.py:2'],
    );
  });

  it('lacks a new TypeScript file that shadows an index', async () => {
    const files = {
      'tsconfig.json': tsconfig(),
      'a/index.ts': "export * from './b';\n",
      'a/b.ts': 'export const one = 1, two = 2;\n',
      'use.ts': "import { one, two } from './a';\nexport const old: string = one;\ntwo.toFixed();\n",
    };
    workbench = await openWorkbench({ files, server: 'typescript7' });
    assertVerdict(await createFile('a.ts', "export const one = 1, two = '';\n"), 'New problems: 1 in 1 file', [
      'use.ts:3',
    ]);
  });

  it('has the Go warnings that an error masked in the meantime', async () => {
    const files = {
      'go.mod': 'module example.com/m\n\ngo 1.22\n',
      'b.go': 'package m\n\nimport "fmt"\n\nfunc B() { fmt.Printf("%s", "old") }\n\nfunc C() { fmt.Printf("%t", 1) }\n',
    };
    workbench = await openWorkbench({ files, server: 'gopls' });
    assertVerdict(
      await workbench.call('edit', replace('b.go', '"%s", "old"', '"%s", absent')),
      'New problems: 1 in 1 file',
      ['b.go:5'],
    );
    assertVerdict(
      await workbench.call('edit', replace('b.go', 'absent', '1.5')),
      'New problems: 1 in 1 file (1 fixed)',
      ['b.go:5'],
    );
  });

  const maskedErrorCases = {
    gopls: ['a.go', 'package m\n\nfunc A() {}\n\nvar old string = 1\n', 'A() {}', 'A( {}'],
    pylsp: ['a.py', 'def a(): pass\nprint(old)\n', 'a():', 'a(:'],
    clangd: ['a.c', '#include "a.h"\nint a(void) { return point.old; }\n', 'a.h', 'absent.h'],
    typescript7: ['a.ts', "import { one } from './one';\nexport const old: string = one;\n", './one', './absent'],
  };
  for (const [server, [file, text, validText, brokenText]] of Object.entries(maskedErrorCases)) {
    it(`has the old error that a new one masked until it was fixed, on ${server}`, async () => {
      const otherFiles = {
        'go.mod': 'module m\n',
        'a.h': 'struct { int x; } point;\n',
        'one.ts': 'export const one = 1;\n',
      };
      workbench = await openWorkbench({ files: { ...otherFiles, 'tsconfig.json': tsconfig(), [file]: text }, server });
      assert.match(await workbench.call('lsp', { operation: 'diagnostics', filePath: file }), /old/);
      assert.match(await workbench.call('edit', replace(file, validText, brokenText)), /New problems/);
      assertVerdict(await workbench.call('edit', replace(file, brokenText, validText)), CLEAN);
    });
  }

  it("excludes the session's own warning that an error masked", async () => {
    const files = {
      'go.mod': 'module m\n',
      'a.go': 'package m\n\nimport "fmt"\n\nfunc A() { fmt.Printf("%d", 1) }\n\nvar b = 1\n',
    };
    workbench = await openWorkbench({ files, server: 'gopls' });
    assertVerdict(await workbench.call('edit', replace('a.go', '%d', '%s')), 'New problems: 1 in 1 file', ['a.go:5']);
    await workbench.call('edit', replace('a.go', 'b = 1', 'b = absent'));
    assertVerdict(await workbench.call('edit', replace('a.go', 'absent', '1')), /^New problems: 1 in 1 file/, [
      'a.go:5',
    ]);
  });

  it('excludes an old error that is reintroduced while another is unresolved', async () => {
    workbench = await openWorkbench({ files: sums, server: 'typescript7' });
    await workbench.call('edit', replace('other.ts', '1', "''"));
    await workbench.call('edit', replace('use.ts', 'string = 1', 'number = 1'));
    assertVerdict(
      await workbench.call('edit', replace('use.ts', 'number = 1', 'string = 1')),
      'New problems: 1 in 1 file',
      ['use.ts:2'],
    );
  });

  it('excludes an old error that was fixed and recurs beside an unrelated one', async () => {
    const files = {
      ...sums,
      't.ts': 'export type T = string;\n',
      'c.ts': "import { T } from './t';\nexport const c: T = 1;\n",
    };
    workbench = await openWorkbench({ files, server: 'typescript7' });
    await workbench.call('edit', replace('other.ts', '1', "''"));
    await workbench.call('edit', replace('t.ts', 'string', 'number'));
    assertVerdict(await workbench.call('edit', replace('t.ts', 'number', 'string')), 'New problems: 1 in 1 file', [
      'c.ts:2',
    ]);
  });

  it('has the old import errors about a module with the same name as a moved one', async () => {
    const files = { 'p/__init__.py': '', 'p/absent.py': 'one = 1\n', 'use.py': 'import absent.driver\n' };
    workbench = await openWorkbench({ files, server: 'ty' });
    const edits = [
      { filePath: 'p/absent/__init__.py', content: 'one = 1\n' },
      { filePath: 'p/absent.py', delete: true },
    ];
    assertVerdict(await workbench.call('edit', { edits, scope: 'workspace' }), CLEAN);
  });

  it('has the old errors that a rename rewords', async () => {
    const files = {
      ...sums,
      'a.ts': 'class User {}\nexport const user = new User();\n',
      'b.ts': "import { user } from './a';\nuser.absent;\n",
    };
    workbench = await openWorkbench({ files, server: 'typescript7' });
    const renamed = await workbench.call('refactor', { operation: 'rename', symbol: 'User', newName: 'Person' });
    assertCleanEdit(renamed, 'Renamed User to Person, editing 1 file: a.ts');
  });

  describe('for a change made before the first call', () => {
    const breakAdd = (directory = '.') =>
      workbench.write(`${directory}/add.ts`, sums['add.ts'].replace('number)', 'number, b: number)'));

    it("is git's when that call is an edit of another file", async () => {
      workbench = await openWorkbench({ files: sums, server: 'typescript7', git: true });
      breakAdd();
      assertVerdict(await workbench.call('edit', replace('other.ts', '1', '2')), OTHER_CHANGE_PENDING);
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file since HEAD', ['use.ts:3']);
    });

    it("is a nested repository's own", async () => {
      workbench = await openWorkbench({ files: { 'README.md': '' }, server: 'typescript7', git: true });
      commitAll(writeFiles(workbench.file('sub'), sums));
      breakAdd('sub');
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file since HEAD', ['sub/use.ts:3']);
    });

    it('is missing for a file that git ignores', async () => {
      workbench = await openWorkbench({ files: { ...sums, '.gitignore': 'use.ts' }, server: 'typescript7', git: true });
      assert.match(
        await workbench.call('check', { files: ['use.ts'] }),
        /^New problems: 1 [^]*all current problems are shown/,
      );
    });

    for (const inputs of [[{ files: ['add.ts'] }], [{ files: ['add.ts'], scope: 'file' }, { scope: 'workspace' }]]) {
      it(`is missing without git, also for dependents: ${JSON.stringify(inputs)}`, async () => {
        workbench = await openWorkbench({ files: sums, server: 'typescript7' });
        breakAdd();
        let text;
        for (const input of inputs) text = await workbench.call('check', input);
        assertVerdict(text, 'New problems: 2 in 1 file', ['use.ts:2', 'use.ts:3']);
        assert.match(text, /all current problems are shown/);
      });
    }
  });
});
