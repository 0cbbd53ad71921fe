// Importers that the changed file's server does not read.
import assert from 'node:assert/strict';
import path from 'node:path';
import { beforeStop } from '../../src/tools/externalEdits';
import { MAX_FILE_BYTES } from '../../src/base/text';
import { catalogCases } from '../support/catalogCases';
import { CLEAN, assertCleanEdit, assertVerdict, breakAdd, replace, sums, tsconfig } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

describe('an importer that its server does not read', () => {
  let workbench;
  afterEach(() => workbench.dispose());

  const library = { 'tsconfig.json': tsconfig({ lib: ['es2020'] }), 'add.ts': sums['add.ts'] };
  const script = "import { add } from './add';\nadd(1);\n";
  const listPossibleRows = (text: string) => text.split(/^Possible: .*\n/m)[1]?.split('\n');
  const listGaps = (text: string) => [...text.matchAll(/^Unverified: (.*?\))/gm)].map(([, gap]) => gap).sort();

  describe('in a component with no server', () => {
    const files = {
      ...library,
      'Cart.vue': `<script setup>\n${script}</script>\n`,
      'Till.vue': `<script setup>\n${script}</script>\n`,
      'Help.vue': '<template>How to add</template>\n',
      'Page.astro': `---\n${script}---\n`,
    };
    const noVue = 'vue cannot run: the project does not install vue-tsc';
    const gaps = [
      'astro cannot run: the project does not install @astrojs/check with TypeScript 5 or 6 (Page.astro)',
      `${noVue} (Cart.vue, Till.vue)`,
    ];
    beforeEach(async () => (workbench = await openWorkbench({ files, server: 'typescript7', git: true })));

    it('is reported after an edit that can break it, until that edit is reverted', async () => {
      assertCleanEdit(await workbench.call('edit', replace('add.ts', 'return a', 'return a + 1')), 'Edited add.ts');
      assert.deepEqual(listGaps(await workbench.call('edit', breakAdd())), gaps);
      assert.deepEqual(listGaps(await workbench.call('edit', replace('add.ts', 'a + 1', 'a + 2'))), gaps);
      assert.deepEqual(listGaps((await beforeStop(workbench.session)).text), gaps);
      assert.equal((await beforeStop(workbench.session)).text, '');
      const text = await workbench.call('check', {});
      assertVerdict(text, /^Unverified:/);
      assert.deepEqual(listGaps(text), gaps);
      assert.deepEqual(listGaps(await workbench.call('check', {})), gaps);
      assertCleanEdit(await workbench.call('edit', replace('add.ts', ', b: number', '')), 'Edited add.ts');
    });

    it('is reported after a shell moves the module', async () => {
      await workbench.call('check', {});
      workbench.remove('add.ts');
      workbench.write('sum.ts', library['add.ts']);
      assert.deepEqual(listGaps(await workbench.call('check', {})), gaps);
    });

    it('is reported after a change of configuration, and of its own text', async () => {
      assert.match(
        await workbench.call('edit', replace('tsconfig.json', 'es2020', 'es2021')),
        /^Unverified: .*Help\.vue/m,
      );
      assert.deepEqual(listGaps(await workbench.call('edit', replace('tsconfig.json', 'es2021', 'es2020'))), []);
      const text = await workbench.call('edit', replace('Help.vue', 'How', 'When'));
      assert.deepEqual(listGaps(text), [`${noVue} (Help.vue)`]);
    });
  });

  it("is checked by Svelte's server, which cannot read an unsaved script", async () => {
    const files = { ...library, 'package.json': '{}', 'Cart.svelte': `<script lang="ts">\n${script}</script>\n` };
    const servers = { svelte: { diagnosticWaitTimeout: 60_000 } };
    workbench = await openWorkbench({ files, server: 'typescript7', servers });
    const PATH = catalogCases.svelte.install() + path.delimiter + process.env.PATH;
    const session = workbench.sessions.open({ id: 'svelte', agent: 'test', view: 'editor', env: { PATH } });
    const edit = (input) => workbench.call('edit', input, session);
    assertVerdict(await edit(breakAdd()), 'New problems: 1 in 1 file', ['Cart.svelte:3']);
    assertVerdict(await edit(replace('add.ts', ', b: number', '')), CLEAN);
    workbench.type('add.ts', `${library['add.ts']}// typed\n`);
    assertVerdict(await edit(breakAdd()), /^Unverified: svelte reads scripts from the disk.*\(Cart\.svelte\)/);
  });

  describe('in a Node script', () => {
    const files = {
      ...library,
      'bin/cli': "#!/usr/bin/env node\r\nconst { add: plus } = require('../add');\r\nplus(1);\r\n",
      'bin/own': '#!/usr/bin/env -S node --no-warnings\nfunction add() {}\nadd();\n',
      'bin/tool': '#!/home/node/bin/python\nfrom add import add\nadd(1)\n',
    };
    beforeEach(async () => (workbench = await openWorkbench({ files, server: 'typescript7' })));

    it('is reported only after a change that can break it', async () => {
      assertCleanEdit(await workbench.call('edit', replace('add.ts', 'return a', 'return a + 1')), 'Edited add.ts');
      const gaps = ['no server checks scripts that have no extension (bin/cli)'];
      assert.deepEqual(listGaps(await workbench.call('edit', breakAdd())), gaps);
      assert.deepEqual(listGaps(await workbench.call('edit', replace('bin/cli', '(1)', '(1, 2)'))), gaps);
    });

    it('is listed as possible', async () => {
      const line = "const { add: plus } = require('../add');";
      const references = await workbench.call('lsp', { operation: 'findReferences', symbol: 'add' });
      assert.deepEqual(listPossibleRows(references), ['bin/cli', `  2:9 ${line}`, '  3:1 plus(1);']);
      const move = await workbench.call('refactor', { operation: 'renameFile', filePath: 'add.ts', newPath: 'sum.ts' });
      assert.deepEqual(listPossibleRows(move), ['bin/cli', `  2:35 ${line}`]);
    });
  });

  const python = {
    library: 'class Till:\n    def ring(self): ...\nclass Big(Till): ...\ndef add(): ...\ndef total(): add()\n',
    lines: ['from lib import Big, total', 'class Mine(Big):', '  def ring(self): ...', 'print(total(), Big())'],
  };
  const typescript = {
    library:
      'export class Till { ring() {} }\nexport class Big extends Till {}\n' +
      'export function add() {}\nexport function total() { add(); }\n',
    lines: [
      "import { Big, total } from './lib';",
      'class Mine extends Big {',
      '  ring() {} }',
      'f(total(), new Big())',
    ],
  };
  const wrapInCell = (source: string) => JSON.stringify({ cells: [{ cell_type: 'code', source }] });
  for (const [server, declaringFile, { library, lines }, name, wrap] of [
    ['ty', 'lib.py', python, 'tool', (code) => `#!/usr/bin/python\n${code}`],
    ['pyright', 'lib.py', python, 'study.ipynb', wrapInCell],
    ['typescript7', 'lib.ts', typescript, 'Cart.vue', (code) => `<script>\n${code}\n</script>\n`],
    ['typescript-language-server', 'lib.ts', typescript, 'cli', (code) => `#!/usr/bin/env node\n${code}`],
  ] as const) {
    it(`is a possible subtype, override, symbol and indirect caller, as ${name} on ${server}`, async () => {
      const files = { 'tsconfig.json': tsconfig(), [declaringFile]: library, [name]: wrap(lines.join('\n')) };
      workbench = await openWorkbench({ files, server });
      const [, heading, override, call] = lines.map((line) => [name, line.trim()]);
      for (const [input, expected] of [
        [{ operation: 'subtypes', symbol: 'Big' }, heading],
        [{ operation: 'subtypes', symbol: 'Till' }, undefined],
        [{ operation: 'subtypes', symbol: 'Till', depth: 2 }, heading],
        [{ operation: 'goToImplementation', symbol: 'Till' }, heading],
        [{ operation: 'goToImplementation', symbol: 'Till.ring' }, override],
        [{ operation: 'workspaceSymbol', query: 'min' }, heading],
        [{ operation: 'workspaceSymbol', query: 'total' }, undefined],
        [{ operation: 'incomingCalls', symbol: 'add' }, undefined],
        [{ operation: 'incomingCalls', symbol: 'add', depth: 2 }, call],
      ] as const) {
        const text = await workbench.call('lsp', input);
        const rows = listPossibleRows(text)?.map((row) => row.replace(/^ +\d+:\d+ /, ''));
        assert.deepEqual(rows, expected, `${JSON.stringify(input)}\n${text}`);
        assert.doesNotMatch(text, /^(Incomplete|Refused)/m);
      }
    });
  }

  describe('in a Python script or a notebook', () => {
    const createNotebook = (source: string[], output = '') =>
      JSON.stringify({ cells: [{ cell_type: 'code', outputs: [{ text: output }], source }] }, null, 1);
    const files = {
      'price.py':
        'def cost(a: int) -> int:\n    return a\n\nrate = 1\n\nclass Till:\n    def ring(self) -> None: ...\n',
      'bin/tool':
        '#!/usr/bin/env python3\nfrom price import cost, Till\ncost(2)\nclass Mine(Till):\n  def ring(self): ...\n',
      'bin/own': '#!/usr/bin/python\ndef cost(): ...\ncost()\n',
      'bin/shell': '#!/bin/sh\n# python\nfrom price import cost\n',
      '.ipynb_checkpoints/study-checkpoint.ipynb': createNotebook(['from price import cost']),
      'other.ipynb': createNotebook(['print("cost")'], 'from price import cost'),
      'study.ipynb': createNotebook(['%matplotlib inline\n', 'import price\n', 'print("cost", price.cost(1))']),
    };
    const gaps = [
      'no server checks notebooks (study.ipynb)',
      'no server checks scripts that have no extension (bin/tool)',
    ];
    const calls = ['  3:1 cost(2)', 'study.ipynb', '  13:28 print("cost", price.cost(1))'];
    const uses = ['bin/tool', '  2:19 from price import cost, Till', ...calls];

    for (const server of ['ty', 'pyright'] as const) {
      it(`is listed as possible, on ${server}`, async () => {
        workbench = await openWorkbench({ files, server });
        const queryPossibleRows = async (tool, operation, input) =>
          listPossibleRows(await workbench.call(tool, { operation, ...input }));
        assert.deepEqual(await queryPossibleRows('lsp', 'findReferences', { symbol: 'cost' }), uses);
        assert.deepEqual(await queryPossibleRows('lsp', 'incomingCalls', { symbol: 'cost' }), ['bin/tool', ...calls]);
        assert.deepEqual(await queryPossibleRows('refactor', 'rename', { symbol: 'Till.ring', newName: 'open' }), [
          'bin/tool',
          '  5:7 def ring(self): ...',
        ]);
        assert.deepEqual(await queryPossibleRows('refactor', 'rename', { symbol: 'cost', newName: 'fee' }), uses);
        assert.deepEqual(
          await queryPossibleRows('refactor', 'renameFile', { filePath: 'price.py', newPath: 'rates.py' }),
          ['bin/tool', '  2:6 from price import cost, Till', 'study.ipynb', '  12:13 import price'],
        );
      });
    }

    it('is reported only after a change to an interface that it imports, whatever the size of its outputs', async () => {
      const large = createNotebook(['from price import cost\n', 'cost(1)'], 'x'.repeat(MAX_FILE_BYTES));
      workbench = await openWorkbench({ files: { ...files, 'study.ipynb': large }, server: 'ty' });
      assertCleanEdit(await workbench.call('edit', replace('price.py', 'return a', 'return a + 1')), 'Edited price.py');
      assert.deepEqual(listGaps(await workbench.call('edit', replace('price.py', 'a: int', 'a: str'))), gaps);
      const text = await workbench.call('lsp', { operation: 'findReferences', symbol: 'cost' });
      assert.match(text, /\nstudy\.ipynb\n.*\n {2}12:6 cost\(1\)$/);
    });

    it('is listed as a possible caller under an alias', async () => {
      const aliased = '#!/usr/bin/python\nfrom price import cost as fee\nfee(1)\n';
      workbench = await openWorkbench({ files: { 'price.py': files['price.py'], tool: aliased }, server: 'ty' });
      const text = await workbench.call('lsp', { operation: 'incomingCalls', symbol: 'cost' });
      assert.deepEqual(listPossibleRows(text), ['tool', '  3:1 fee(1)']);
    });

    it('is read again after it changes', async () => {
      workbench = await openWorkbench({ files, server: 'ty' });
      const findRateReferences = () => workbench.call('lsp', { operation: 'findReferences', symbol: 'rate' });
      assert.equal(listPossibleRows(await findRateReferences()), undefined);
      workbench.write('bin/shell', '#!/usr/bin/python3\nfrom price import *\nprint(rate)\n');
      assert.deepEqual(listPossibleRows(await findRateReferences()), ['bin/shell', '  3:7 print(rate)']);
    });
  });
});
