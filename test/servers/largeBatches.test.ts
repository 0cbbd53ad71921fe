import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { connect } from '../support/connection';
import { replace, tsconfig } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

const IMPORTER_COUNT = 70;

/** Every tenth importer passes a second argument. */
function createImporters(getName, getText) {
  const indexes = Array.from({ length: IMPORTER_COUNT }, (_, index) => index);
  return Object.fromEntries(indexes.map((index) => [getName(index), getText(index % 10 === 0 ? '1, 2' : '1', index)]));
}

const typescript = {
  files: {
    'tsconfig.json': tsconfig(),
    'lib.ts': 'export function add(a: number, b?: number) {}\n',
    ...createImporters(
      (index) => `use${index}.ts`,
      (args) => `import { add } from './lib';\nadd(${args});\n`,
    ),
  },
  edit: replace('lib.ts', 'b?: number', 'b?: string'),
};
const python = {
  files: {
    'lib.py': 'def add(a: int, b: int = 0) -> None: ...\n',
    ...createImporters(
      (index) => `use${index}.py`,
      (args) => `from lib import add\nadd(${args})\n`,
    ),
  },
  edit: replace('lib.py', 'b: int = 0', 'b: str = ""'),
};
const go = {
  files: {
    'go.mod': 'module m\n\ngo 1.22\n',
    'lib/lib.go': 'package lib\n\nfunc Add(a ...int) {}\n',
    ...createImporters(
      (index) => `use/use${index}.go`,
      (args, index) => `package use\n\nimport "m/lib"\n\nfunc F${index}() { lib.Add(${args}) }\n`,
    ),
  },
  edit: replace('lib/lib.go', 'a ...int', 'a int'),
};

describe('a change to a file with many importers', () => {
  let workbench;
  afterEach(() => workbench.dispose());

  for (const [server, { files, edit }] of [
    ['typescript7', typescript],
    ['typescript-language-server', typescript],
    ['vtsls', typescript],
    ['ty', python],
    ['gopls', go],
  ] as const) {
    it(`is checked without opening most of them, on ${server}`, async () => {
      let openCount = 0;
      const connectAndCount = (options) => {
        const client = connect(options);
        const notify = (method, params) => {
          if (method === 'textDocument/didOpen') openCount++;
          return client.notify(method, params);
        };
        return { ...client, notify };
      };
      workbench = await openWorkbench({
        server,
        files,
        host: { connect: connectAndCount },
        settings: { checkOnEdit: false },
      });
      await workbench.call('edit', edit);
      assert.match(await workbench.call('check', {}), /^New problems: 7 in 7 files/);
      assert.ok(openCount < IMPORTER_COUNT / 2, `${openCount} files were opened`);
    });
  }

  it("includes the files that ty's workspace report omits", async () => {
    const brokenImporter = 'from lib import add\nadd(1, 2)\n';
    const files = {
      ...python.files,
      '.gitignore': 'tracked\n',
      'tracked/use.py': brokenImporter,
      'skipped/.ignore': 'use.py\n',
      'skipped/use.py': brokenImporter,
    };
    workbench = await openWorkbench({ server: 'ty', files, git: true, settings: { checkOnEdit: false } });
    execFileSync('git', ['add', '--force', 'tracked'], { cwd: workbench.root });
    await workbench.call('edit', python.edit);
    assert.match(await workbench.call('check', {}), /^New problems: 9 in 9 files/);
  });
});
