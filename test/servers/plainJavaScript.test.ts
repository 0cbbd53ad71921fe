import assert from 'node:assert/strict';
import { tsconfig } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

const modules = {
  'package.json': '{}',
  '.gitignore': 'node_modules\n',
  'node_modules/untyped/index.js': 'Object.assign(exports, { dynamic: 1 });\n',
  'esm.mjs': 'export const present = 1;\n',
  'object.js': 'function present() {}\nmodule.exports = { present };\n',
  'assigned.js': 'exports.present = () => {};\n',
  'script.js': 'const shared = 1;\n',
  'data.json': '{ "present": 1 }',
  'style.css': '',
  'logo.svg': '',
};

/** Each of these files fails to load, or opts in to type checking. */
const brokenFiles = {
  'syntax.js': 'const a = ;\n',
  'redeclared.mjs': 'export default 1; export default 2;\n',
  'missingModule.mjs': "import { a } from './absent.mjs';\n",
  'missingSideEffect.mjs': "import './absent.mjs';\n",
  'missingPackage.mjs': "import a from 'absent';\n",
  'missingExport.mjs': "import { absent } from './esm.mjs';\n",
  'missingDefault.mjs': "import a from './esm.mjs';\n",
  'missingReexport.mjs': "export { absent } from './esm.mjs';\n",
  'missingLocal.mjs': 'export { absent };\n',
  'missingRequire.js': "require('./absent');\n",
  'destructuredObject.js': "const { present, absent } = require('./object');\n",
  'destructuredAssigned.js': "const { absent: renamed } = require('./assigned.js');\n",
  'namespaceCall.js': "const object = require('./object'); object.absent();\n",
  'noExports.js': "const { absent } = require('./script');\n",
  'optedIn.js': '// @ts-check\nMath.abs("a");\n',
};

const loadableFiles = {
  'imports.mjs': `
    import fs, { readFileSync } from 'node:fs';
    import path from 'path';
    import { dynamic } from 'untyped';
    import data from './data.json' with { type: 'json' };
    import './style.css';
    import logo from './logo.svg?url';
    import alias from '@/alias';
    import virtual from 'virtual:module';
    import { present } from './object.js';
    await import(process.argv[2]);
    console.log(import.meta.dirname, present(1, 2), data.absent, 'a' * {}, undeclaredGlobal);
  `,
  'requires.js': `
    const { join } = require('path');
    const { dynamic } = require('untyped');
    const { absent } = require('./data.json');
    const { optional = 1 } = require('./object');
    require('./script');
    try { require('optional-package'); } catch {}
    /** @param {import('./absent').Type} a @returns {Array<} */
    function f(a) { return { a: 1, a: 2 }.b; }
    module.exports = { f, directory: __dirname };
  `,
  'otherScript.js': 'const shared = 2;\nconst name = 3;\n',
};

for (const server of ['typescript7', 'typescript-language-server', 'vtsls'] as const) {
  describe(`JavaScript that no tsconfig includes, on ${server}`, () => {
    let workbench;
    const getDiagnostics = (filePath) => workbench.call('lsp', { operation: 'diagnostics', filePath });
    afterEach(() => workbench.dispose());

    it('has the errors that prevent loading, and no type errors', async () => {
      workbench = await openWorkbench({ server, files: { ...modules, ...brokenFiles, ...loadableFiles } });
      for (const name of Object.keys(brokenFiles))
        assert.match(await getDiagnostics(name), /^\d problems? in 1 file/, name);
      for (const name of Object.keys(loadableFiles)) assert.equal(await getDiagnostics(name), `No problems in ${name}`);
    });

    it('is checked beside a tsconfig, whose own JavaScript follows its options, and when it is new', async () => {
      const brokenImport = "import { absent } from '../esm.mjs';\n";
      const files = {
        ...modules,
        'tsconfig.json': tsconfig({ allowJs: true, noEmit: true }, { include: ['src'] }),
        'src/unchecked.mjs': brokenImport,
        'scripts/plain.mjs': brokenImport,
        'nested/tsconfig.json': tsconfig({ composite: true }, { include: ['src'] }),
        'nested/src/index.ts': 'export {};\n',
        'nested/.config.mjs': brokenImport,
      };
      workbench = await openWorkbench({ server, files });
      assert.match(await getDiagnostics('scripts/plain.mjs'), /has no exported member 'absent'/);
      assert.match(await getDiagnostics('nested/.config.mjs'), /has no exported member 'absent'/);
      assert.equal(await getDiagnostics('src/unchecked.mjs'), 'No problems in src/unchecked.mjs');
      const edits = [{ filePath: 'scripts/new.mjs', content: brokenImport }];
      assert.match(await workbench.call('edit', { edits, dryRun: true }), /has no exported member 'absent'/);
      assert.match(await workbench.call('edit', { edits }), /has no exported member 'absent'/);
    });
  });
}
