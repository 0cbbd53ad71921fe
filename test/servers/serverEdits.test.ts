import assert from 'node:assert/strict';
import { convertServerEdits, createMoveValidator, createRenameValidator } from '../../src/navigation/serverPositions';
import { type Workbench, openWorkbench } from '../support/workbench';

const tsconfig = '{ "compilerOptions": { "strict": true, "module": "nodenext", "noEmit": true, "types": [] } }';
const prefixes = {
  'U+2028': '/* one\u2028two */\n',
  'U+2029': '/* one\u2029\u2029two */\n',
  'a lone CR': '/* one\rtwo */\n',
  'a form feed': '/* one\ftwo */\n',
  'a BOM': '\uFEFF',
  'mixed line endings': '// one\r\n// two\n',
};

describe("a server's edit", () => {
  let workbench: Workbench | undefined;
  afterEach(() => workbench?.dispose().then(() => (workbench = undefined)));
  const createFiles = (extension: string, body: string) =>
    Object.fromEntries(Object.values(prefixes).map((prefix, index) => [`user${index}.${extension}`, prefix + body]));
  const assertFiles = (expected: Record<string, string>) =>
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, workbench!.read(name)])), expected);

  for (const server of ['typescript-language-server', 'typescript7'] as const) {
    const body = 'import { rate } from "./rate.js";\nexport const twice = rate * 2; // this line stays as it is\n';

    it(`moves a file past every kind of line terminator (${server})`, async () => {
      const files = {
        'tsconfig.json': tsconfig,
        'rate.ts': '/* \u2028 */\nexport const rate = 1;\n',
        ...createFiles('ts', body),
      };
      workbench = await openWorkbench({ server, files, settings: { checkOnEdit: false } });
      const input = { operation: 'renameFile', filePath: 'rate.ts', newPath: 'price.ts' };
      assert.match(await workbench.call('refactor', input), /^Moved /);
      assertFiles(createFiles('ts', body.replace('./rate', './price')));
      const renamed = await workbench.call('refactor', {
        operation: 'rename',
        filePath: 'price.ts',
        symbol: 'rate',
        newName: 'cost',
      });
      assert.match(renamed, /^Renamed /);
      assertFiles(createFiles('ts', body.replace('./rate', './price').replaceAll('rate', 'cost')));
    });

    it(`applies a code action past every kind of line terminator (${server})`, async () => {
      const imports = 'import { b, a } from "./values.js";\nexport const sum = a + b;\n';
      const values = 'export const a = 1;\nexport const b = 2;\n';
      const files = createFiles('ts', imports);
      workbench = await openWorkbench({
        server,
        files: { 'tsconfig.json': tsconfig, 'values.ts': values, ...files },
        settings: { checkOnEdit: false },
      });
      for (const filePath of Object.keys(files)) {
        const title = /^ {2}(Organize imports.*?) \[/im.exec(
          await workbench.call('refactor', { operation: 'codeActions', filePath }),
        )?.[1];
        assert.match(await workbench.call('refactor', { operation: 'applyCodeAction', filePath, title }), /^Applied /);
      }
      assertFiles(createFiles('ts', imports.replace('b, a', 'a, b')));
    });
  }

  describe('from a server whose line terminators are unknown', () => {
    const createEdit = (line: number, start: number, end: number) => ({
      range: { start: { line, character: start }, end: { line, character: end } },
      newText: 'x',
    });
    const convert = (text, edit, validate?, hasBom = false) =>
      convertServerEdits(text, [edit], { lineTerminators: undefined, mayCountBom: () => hasBom, validate });

    it('is placed by the name that it replaces', () => {
      const validate = createRenameValidator('rate');
      assert.deepEqual(convert('a\fb\nuse rate\nother text\n', createEdit(2, 4, 8), validate), [createEdit(1, 4, 8)]);
      assert.deepEqual(convert('a\rb\nuse rate\n', createEdit(1, 4, 8), validate), [createEdit(2, 4, 8)]);
      assert.deepEqual(convert('use rate;\n', createEdit(0, 5, 9), validate, true), [createEdit(0, 4, 8)]);
    });

    it('is rejected where two readings are valid', () => {
      assert.equal(convert('a\u2028b\nrate\nrate\n', createEdit(2, 0, 4), createRenameValidator('rate')), undefined);
      assert.equal(convert('a\u2028b\none\ntwo\n', createEdit(2, 0, 3)), undefined);
      assert.equal(convert('one two\n', createEdit(0, 2, 3), undefined, true), undefined);
      assert.deepEqual(convert('one\na\u2028b\n', createEdit(0, 0, 3)), [createEdit(0, 0, 3)]);
    });

    it('is rejected where the range holds other text than the old name or path', () => {
      assert.equal(convert('other = rate\n', createEdit(0, 0, 4), createRenameValidator('rate')), undefined);
      assert.equal(
        convert('import value from "./rate"\n', createEdit(0, 7, 12), createMoveValidator('/src/rate.ts')),
        undefined,
      );
    });
  });
});
