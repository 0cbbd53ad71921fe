import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { tsconfig } from '../support/scenarios';
import { openWorkbench, type Workbench } from '../support/workbench';

const add = 'function add() {}\n';
const createRequirers = (from: string) => ({
  'b.js': `const { add } = require('${from}');\nadd();\n`,
  'c.js': `const m = require('${from}');\nm.add();\n`,
});
const importers = {
  'package.json': '{ "type": "module" }',
  'b.js': "const { add } = await import('./a.js');\nadd();\nexport {};\n",
  'c.js': "import * as m from './a.js';\nm.add();\n",
};
const modules = {
  shorthand: { 'a.js': `${add}module.exports = { add };\n`, ...createRequirers('./a') },
  assigned: { 'a.js': `${add}exports.add = add;\n`, ...createRequirers('./a') },
  direct: { 'a.js': 'exports.add = function () {};\n', ...createRequirers('./a') },
  method: { 'a.js': 'module.exports = { add() {} };\n', ...createRequirers('./a') },
  barrel: {
    'a.js': 'exports.add = () => {};\n',
    'i.js': "const { add } = require('./a');\nmodule.exports = { add };\n",
    ...createRequirers('./i'),
  },
  list: { 'a.js': `${add}export { add };\n`, ...importers },
  declared: { 'a.js': `export ${add}`, ...importers },
};

const prefixPaths = (directory: string, files: object) =>
  Object.entries(files).map(([name, text]) => [`${directory}/${name}`, text]);

for (const server of ['typescript7', 'typescript-language-server'] as const) {
  describe(`renaming in unchecked JavaScript with ${server}`, () => {
    let workbench: Workbench;
    before(async () => {
      const files = Object.fromEntries(Object.entries(modules).flatMap(([form, texts]) => prefixPaths(form, texts)));
      workbench = await openWorkbench({
        files: { 'package.json': '{}', ...files },
        server,
        settings: { checkOnEdit: false },
      });
    });
    after(() => workbench.dispose());

    for (const form of Object.keys(modules)) {
      it(`leaves code that runs, for the form of export "${form}"`, async () => {
        const rename = async (target: object) => {
          const text = await workbench.call('refactor', {
            operation: 'rename',
            symbol: 'add',
            newName: 'plus',
            ...target,
          });
          assert.match(text, /^Renamed add to plus/);
          execFileSync(process.execPath, ['-e', "import('./b.js').then(() => import('./c.js'))"], {
            cwd: workbench.file(form),
            stdio: 'pipe',
          });
          return text;
        };
        const text = await rename({ filePath: `${form}/a.js`, line: 1 });
        assert.match(workbench.read(`${form}/a.js`), /^.*plus/);
        const exporter = /^Still exported as add from (\S+\/a\.js)\./m.exec(text)?.[1];
        assert.equal(exporter !== undefined, ['shorthand', 'assigned', 'list'].includes(form), text);
        if (exporter) await rename({ filePath: exporter });
        assert.match(workbench.read(`${form}/c.js`), form === 'barrel' ? /m\.add\(/ : /m\.plus\(/);
      });
    }
  });

  describe(`a package that is imported through its build, with ${server}`, () => {
    let workbench: Workbench;
    before(async () => {
      const files = {
        '.gitignore': 'node_modules\ndist\n',
        'lib/package.json': '{ "name": "@shop/lib", "types": "dist/main.d.ts" }',
        'lib/tsconfig.json': tsconfig({}, { include: ['src'] }),
        'lib/src/main.ts':
          'export function add() {}\nconst rate = 1;\nfunction due() {\n  const tax = 2;\n  return rate * tax;\n}\n',
        'lib/src/bundled.ts': 'export function cut() {}\n',
        'lib/dist/main.d.ts': 'export declare function add(): void;\nexport declare function cut(): void;\n',
        'app/tsconfig.json': tsconfig(),
        'app/use.ts': "import { add, cut } from '@shop/lib';\nadd();\ncut();\n",
        'app/keyed.ts': "import { add } from '@shop/lib';\nexport const all = { add };\n",
      };
      workbench = await openWorkbench({ files, server, git: true, settings: { checkOnEdit: false } });
      mkdirSync(workbench.file('node_modules/@shop'), { recursive: true });
      symlinkSync(workbench.file('lib'), workbench.file('node_modules/@shop/lib'), 'junction');
    });
    after(() => workbench.dispose());

    it('has its uses found, and listed as possible where the build is a bundle', async () => {
      const findReferences = (symbol: string, filePath?: string) =>
        workbench.call('lsp', { operation: 'findReferences', symbol, filePath });
      assert.match(
        await findReferences('add', 'lib/src/main.ts'),
        /^5 references in 3 files\n[^]*\napp\/use\.ts\n.*\n {2}2:1 add\(\);\n/,
      );
      assert.match(await findReferences('cut'), /^1 reference [^]*\nPossible: 2 uses.*\napp\/use\.ts\n/);
    });

    it('has them renamed, with a note about rebuilding', async () => {
      const text = await workbench.call('refactor', {
        operation: 'rename',
        symbol: 'add',
        filePath: 'lib/src/main.ts',
        newName: 'plus',
      });
      assert.match(text, /until its package is built again/);
      assert.equal(workbench.read('app/use.ts'), "import { plus, cut } from '@shop/lib';\nplus();\ncut();\n");
      assert.equal(
        workbench.read('app/keyed.ts'),
        "import { plus } from '@shop/lib';\nexport const all = { add: plus };\n",
      );
    });

    it('gets a warning where a new name is taken', async () => {
      const text = await workbench.call('refactor', { operation: 'rename', symbol: 'rate', newName: 'tax' });
      assert.match(text, /^tax was in use already at lib\/src\/main\.ts:4:9\./m);
    });
  });
}
