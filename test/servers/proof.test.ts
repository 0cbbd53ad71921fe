// `Clean:` is a proof: every file that a change can affect is checked, or the report says that it is not.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterEdit, beforeEdit, beforeStop } from '../../src/tools/externalEdits';
import { runCase } from '../support/cases';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { assertVerdict, breakAdd, replace, sums, tsconfig } from '../support/scenarios';
import { waitUntil } from '../support/wait';
import { openWorkbench } from '../support/workbench';

describe('the proof', () => {
  let workbench;
  const open = async (files, options = {}) =>
    (workbench = await openWorkbench({ files, server: 'typescript7', git: true, ...options }));
  afterEach(() => workbench?.dispose());

  describe('finds a break that no changed name leads to', () => {
    const shapes = {
      'a default import beside a longer name': [
        {
          'a.ts': 'export default function add(a: number): number { return a; }\nexport function addAll(): void {}\n',
          'use.ts': "import add, { addAll } from './a';\nadd(1);\naddAll();\n",
        },
        ['add(a: number)', 'add(a: number, b: number)'],
      ],
      'a default export under another name, through a barrel': [
        {
          'a.ts': 'export default (a: number) => a;\n',
          'index.ts': "export { default as first } from './a';\n",
          'use.ts': "import * as all from '.';\nall['first'](1);\n",
        },
        ['a: number', 'a: string'],
      ],
      'a union member that makes an inferred result undefined': [
        {
          'a.ts': "export type Kind = 'a' | 'b';\n",
          'label.ts':
            "import type { Kind } from './a';\n" +
            "export function label(k: Kind) { switch (k) { case 'a': return 1; case 'b': return 2; } }\n",
          'middle.ts': "import { label } from './label';\nexport const n = label('a');\n",
          'use.ts': "import { n } from './middle';\nn.toFixed();\n",
        },
        ["'b'", "'b' | 'c'"],
      ],
      'a function body whose result type is inferred': [
        {
          'a.ts': 'export function load() {\n  return { size: 1 };\n}\n',
          'middle.ts': "import { load } from './a';\nexport const items = [load()];\n",
          'use.ts': "import { items } from './middle';\nitems[0].size.toFixed();\n",
        },
        ['size: 1', "size: ''"],
      ],
      'a global declaration': [
        {
          'a.ts': 'interface Options { size: number }\n',
          'use.ts': 'export declare const o: Options;\no.size.toFixed();\n',
        },
        ['number', 'string'],
      ],
    };
    for (const [name, [files, [oldText, newText]]] of Object.entries(shapes)) {
      it(name, async () => {
        await open({ 'tsconfig.json': tsconfig(), ...files });
        assertVerdict(await workbench.call('edit', replace('a.ts', oldText, newText)), 'New problems: 1 in 1 file', [
          'use.ts:2',
        ]);
      });
    }
  });

  describe('of a large scope', () => {
    const createChain = (count) => ({
      'tsconfig.json': tsconfig(),
      'core/a.ts': 'export const value0 = 1;\nexport const label = 1;\n',
      ...Object.fromEntries(
        Array.from({ length: count }, (_, index) => [
          `chain/m${index + 1}.ts`,
          `import { value${index} } from '${index === 0 ? '../core/a' : `./m${index}`}';\n` +
            `export const value${index + 1} = [value${index}][0];\n`,
        ]),
      ),
      'app/use.ts': `import { value${count} } from '../chain/m${count}';\nvalue${count}.toFixed();\n`,
    });
    const breakChain = replace('core/a.ts', 'value0 = 1', "value0 = ''");
    const pendingLine = /^Pending: nothing new in the \d nearest files; \d+ importers follow$/;
    beforeEach(() => open(createChain(40)));

    it('is pending after the edit, and finished by check', async () => {
      const { text, verdict } = await workbench.run('edit', breakChain);
      assertVerdict(text, pendingLine);
      assert.equal(verdict.kind, 'pending');
      assert.ok(verdict.unverified.includes(workbench.file('app/use.ts')));
      assertVerdict(await workbench.call('check', {}), 'New problems: 1 in 1 file', ['app/use.ts:2']);
    });

    it('continues in the background, and its problems are appended to the next result once', async () => {
      await workbench.call('edit', breakChain);
      await waitUntil('the proof has finished', () => workbench.session.getStatus().uncheckedFiles === 0);
      const hover = () => workbench.call('lsp', { operation: 'hover', symbol: 'label' });
      assert.match(await hover(), /\n\nNew problems: 1 in 1 file\napp\/use.ts:2:/);
      assert.doesNotMatch(await hover(), /problem/);
    });

    it('leaves a hook silent, and is awaited by the stop hook', async () => {
      await beforeEdit(workbench.session, ['core/a.ts']);
      workbench.write('core/a.ts', "export const value0 = '';\n");
      assert.equal((await afterEdit(workbench.session, ['core/a.ts'])).text, '');
      assertVerdict((await beforeStop(workbench.session)).text, 'New problems: 1 in 1 file', ['app/use.ts:2']);
    });

    it('is restated by a second check, and is not needed for a comment', async () => {
      await workbench.call('edit', replace('core/a.ts', 'label = 1', 'label = 2'));
      assert.equal(await workbench.call('check', {}), 'Clean: 42 files checked (typescript7)');
      assert.equal(await workbench.call('check', {}), 'Clean: 42 files checked (typescript7)');
      const commented = await workbench.call('edit', replace('core/a.ts', 'label = 2;', 'label = 2; // two'));
      assertVerdict(commented, 'Clean: 1 file checked (typescript7)');
    });

    it('is narrowed by `path`, which `Clean:` names', async () => {
      await workbench.call('edit', breakChain);
      assert.equal(
        await workbench.call('check', { path: 'chain/**' }),
        'Clean: 40 files checked in chain/** (typescript7)',
      );
      assertVerdict(await workbench.call('check', { path: 'app' }), 'New problems: 1 in 1 file', ['app/use.ts:2']);
      assert.match(await workbench.call('check', { path: 'chian/**' }), /^Refused: .*matches no source file/);
    });

    it('keeps a distant problem open through an unrelated edit, and closes it with its repair', async () => {
      await workbench.call('edit', breakChain);
      await workbench.call('check', {});
      assertVerdict(await workbench.call('edit', replace('core/a.ts', 'label = 1', 'label = 2')), /^Still open: 1 /);
      const repaired = await workbench.call('edit', replace('core/a.ts', "''", '1'));
      assertVerdict(repaired, 'Clean: 42 files checked (typescript7), 1 problem fixed');
    });
  });

  it('checks a file even where a deleted one had no importer', async () => {
    await open(sums);
    const text = await workbench.call('edit', { edits: [{ filePath: 'other.ts', delete: true }] });
    assertVerdict(text, 'Clean: 1 file checked (typescript7)');
  });

  it('counts the older problems of a named file', async () => {
    await open(sums);
    assert.equal(
      await workbench.call('check', { files: ['use.ts'] }),
      'Clean: no new problems; 1 older one (use diagnostics)',
    );
  });

  it('says where a scope of one file leaves importers unchecked', async () => {
    await open(sums);
    await workbench.call('edit', breakAdd({ scope: 'none' }));
    const text = await workbench.call('check', { files: ['add.ts'], scope: 'file' });
    assert.equal(text, 'Clean: 1 file checked (typescript7); importers were not checked');
  });

  it('reports no old problem after a change of configuration', async () => {
    await open({ ...sums, 'tsconfig.json': tsconfig({ strict: false }), 'other.ts': 'export const f = (x) => x;\n' });
    const text = await workbench.call('edit', replace('tsconfig.json', '"strict":false', '"strict":true'));
    assertVerdict(text, 'New problems: 1 in 1 file', ['other.ts:1']);
    assert.doesNotMatch(text, /may be old/);
  });

  it('tells a hook and the stop once of code that was changed outside the workspace', async () => {
    await open(sums);
    const outside = writeFiles(createTemporaryDirectory(), { 'b.ts': 'export {};\n', 'notes.md': '' });
    const editOutside = async (name) => {
      await beforeEdit(workbench.session, [path.join(outside, name)]);
      return (await afterEdit(workbench.session, [path.join(outside, name)])).text;
    };
    try {
      assert.equal(await editOutside('notes.md'), '');
      assert.match(await editOutside('b.ts'), /^Unverified: no server checks a file outside the workspace \(.*b\.ts\)/);
      assert.match((await beforeStop(workbench.session)).text, /^Unverified: /);
      assert.equal((await beforeStop(workbench.session)).text, '');
    } finally {
      rmSync(outside, { recursive: true });
    }
    assertVerdict(await workbench.call('check', {}), /^Clean: /);
  });
});

describe('an unverified file', () => {
  it('stays unverified while diagnostics are off', () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"job.py","oldText":"print","newText":"prnt"}]}
      = ^Unverified: diagnostics are turned off for ty \\(job.py\\)\\. Run
      > check {}
      > check {"scope":"workspace"}
      = ^Unverified: diagnostics are turned off for ty \\(job.py\\)$
      > edit {"edits":[{"filePath":"job.py","oldText":"prnt","newText":"print"}]}
      > check {}
      = ^Clean:
      -- .lsp.json --
      { "ty": { "diagnostics": false } }
      -- job.py --
      print("hello")
      `,
      { servers: {} },
    ));

  it('is a Python importer whose import of the changed module was never resolved', () =>
    runCase(`
      > edit {"edits":[{"filePath":"libs/geo/src/geo/area.py","oldText":"def square(","newText":"def squared("}]}
      = ^Unverified: ty cannot resolve the import of geo.area.*\\(tools/plot.py\\)
      ! tools/other.py
      -- pyproject.toml --
      -- libs/geo/src/geo/__init__.py --
      -- libs/geo/src/geo/area.py --
      def square(side: int) -> int:
          return side * side
      -- tools/plot.py --
      import geo.area as shapes
      shapes.square(2)
      -- tools/other.py --
      import absent
      `));

  it('is a TypeScript importer of a workspace package that is not linked', () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"packages/lib/index.ts","oldText":"()","newText":"(size: number)"}]}
      = ^(Unverified|New problems): [^]*packages/app/main.ts
      -- package.json --
      { "workspaces": ["packages/*"] }
      -- tsconfig.json --
      ${tsconfig()}
      -- packages/lib/package.json --
      { "name": "lib", "types": "index.ts" }
      -- packages/lib/index.ts --
      export function run() {}
      -- packages/app/main.ts --
      import { run } from 'lib';
      run();
      `,
      { typescript: 7 },
    ));

  it('has changed lines that use a dependency which is declared and not installed', () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"a.ts","oldText":"size = 1","newText":"size = 2"}]}
      = ^Clean:
      > edit {"edits":[{"filePath":"a.ts","oldText":"pad(1)","newText":"pad(1, 2, 3)"}]}
      = ^Unverified: the changed lines use left-pad, .*\\(a.ts\\)\\. Install
      -- package.json --
      { "dependencies": { "left-pad": "1" } }
      -- tsconfig.json --
      ${tsconfig()}
      -- a.ts --
      import { pad } from 'left-pad';
      export const size = 1;
      pad(1);
      `,
      { typescript: 7 },
    ));

  it('has changed lines in an inactive region, and no other', () =>
    runCase(`
      > edit {"edits":[{"filePath":"a.c","oldText":"return 2;","newText":"return 3;"}]}
      = ^Clean:
      > edit {"edits":[{"filePath":"a.c","oldText":"  int unused;\\n","newText":""}]}
      = ^Unverified: clangd did not read the changed lines
      > edit {"edits":[{"filePath":"a.c","oldText":"return 3;","newText":"return 4;"}]}
      > check {}
      = ^Unverified: .*\\(a.c\\)$
      > edit {"edits":[{"filePath":"a.c","oldText":"#if 0","newText":"#if 1"}]}
      = ^Clean:
      -- compile_flags.txt --
      -xc
      -- a.c --
      int size(void) {
      #if 0
        int first = 1;
        int unused;
        return first;
      #endif
        return 2;
      }
      `));
});

describe('a moved Python module', () => {
  it("keeps its importer's old warning old, and shows the linter's new one", () =>
    runCase(`
      > refactor {"operation":"renameFile","filePath":"pkg/middle.py","newPath":"pkg/zlast.py"}
      = ^New problems: 1 in 1 file\\nuse.py:1:1 .*I001
      ! deprecated
      -- pyproject.toml --
      [tool.ruff.lint]
      select = ["I"]
      -- pkg/__init__.py --
      -- pkg/other.py --
      A = 1
      -- pkg/middle.py --
      from typing_extensions import deprecated


      @deprecated("old")
      class Old: ...
      -- use.py --
      from pkg.middle import Old
      from pkg.other import A

      print(A, Old)
      `));
});

describe('a directory without `__init__.py`', () => {
  it('is a module from its first file until it is removed', () =>
    runCase(`
      > check {"files":["pkg/use.py"]}
      > edit {"edits":[{"filePath":"pkg/data/deep/table.py","content":"size = 1"}]}
      = ^New problems: 1 in 1 file\\npkg/use.py:2:
      $ rm -r pkg/data
      > check {}
      = 1 problem fixed
      > lsp {"operation":"diagnostics","filePath":"pkg/use.py"}
      = 1:15 error .* no member .data.
      -- pyproject.toml --
      -- pkg/__init__.py --
      -- pkg/use.py --
      from . import data
      data.absent()
    `));
});

describe('an import without its extension in plain JavaScript', () => {
  for (const [manifest, expected] of [
    ['{ "type": "module" }', "^New problems: 1 in 1 file\\nmain.js:1:.* Write './slug.js'"],
    ['{ "type": "module", "devDependencies": { "vite": "8" } }', '^Clean:'],
  ]) {
    it(`gives ${expected.slice(1, 13)} with ${manifest}`, () =>
      runCase(
        `
        > edit {"edits":[{"filePath":"main.js","oldText":"./slug.js","newText":"./slug"}]}
        = ${expected}
        -- package.json --
        ${manifest}
        -- slug.js --
        export const slug = 1;
        -- main.js --
        import { slug } from './slug.js';
        console.log(slug);
        `,
        { typescript: 7 },
      ));
  }
});

describe("another writer's change", () => {
  const config = `-- tsconfig.json --
      { "compilerOptions": { "strict": true, "module": "preserve", "resolveJsonModule": true, "noEmit": true } }`;

  it('to a package is reported by check, and is not blamed on a later edit', () =>
    runCase(
      `
      > check {"files":["use.ts"]}
      $ echo 'export declare const other: number;' > node_modules/sizes/index.d.ts
      > edit {"edits":[{"filePath":"use.ts","oldText":"= 1","newText":"= 2"}]}
      ! ^New problems
      > check {}
      = ^New problems: 1 in 1 file\\nuse.ts:1:
      ${config}
      -- .gitignore --
      node_modules
      -- package.json --
      { "dependencies": { "sizes": "1" } }
      -- node_modules/sizes/package.json --
      { "name": "sizes", "version": "1.0.0", "types": "index.d.ts" }
      -- node_modules/sizes/index.d.ts --
      export declare const size: number;
      -- use.ts --
      import { size } from 'sizes';
      export const total = 1 + size;
      `,
      { typescript: 7 },
    ));

  it('that deletes a data file is checked in its importers', () =>
    runCase(
      `
      > check {"files":["other.ts"]}
      $ rm limits.json
      > check {}
      = ^New problems: 1 in 1 file\\nuse.ts:1:
      ${config}
      -- limits.json --
      { "size": 1 }
      -- other.ts --
      export const other = 1;
      -- use.ts --
      import limits from './limits.json';
      export const total = limits.size;
      `,
      { typescript: 7 },
    ));

  it('that is reverted is checked again in the files that were checked meanwhile', () =>
    runCase(
      `
      > check {"files":["use.ts"]}
      $ echo 'export const size = 1, extra = 2;' > size.ts
      > edit {"edits":[{"filePath":"use.ts","oldText":"sizes.size","newText":"sizes.extra"}]}
      ! ^New problems
      $ git checkout size.ts
      > check {}
      = ^New problems: 1 in 1 file\\nuse.ts:2:
      ${config}
      -- size.ts --
      export const size = 1;
      -- use.ts --
      import * as sizes from './size';
      export const total = sizes.size;
      `,
      { typescript: 7 },
    ));
});

describe('a Python module that a new package shadows', () => {
  it('is checked for its own relative imports', () =>
    runCase(`
      > edit {"edits":[{"filePath":"pkg/table/__init__.py","content":""}]}
      = ^New problems: 1 in 1 file\\npkg/table.py:1:
      -- pyproject.toml --
      -- pkg/__init__.py --
      -- pkg/sizes.py --
      size = 1
      -- pkg/table.py --
      from .sizes import size
    `));
});
