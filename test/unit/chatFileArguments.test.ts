import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../src/base/errors';
import { type FileIndex, resolveFileArguments, resolveMentionedFiles } from '../../src/hosts/vscode/chat/fileArguments';
import { splitWords } from '../../src/hosts/vscode/chat/words';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

describe("a slash command's file arguments", () => {
  const sources = ['src/broken.ts', 'src/unbroken.ts', 'src/my app/index.ts', 'test/index.ts'];
  let root: string;
  let index: FileIndex;

  before(() => {
    root = writeFiles(
      createTemporaryDirectory(),
      Object.fromEntries([...sources, 'docs/a.md'].map((file) => [file, ''])),
    );
    index = {
      sourceFiles: sources.map((file) => path.join(root, file)),
      isSource: (file) => file.endsWith('.ts'),
      resolvePath: (filePath) => path.resolve(root, filePath),
      getDisplayPath: (file) => path.relative(root, file).replaceAll(path.sep, '/'),
    };
  });
  after(() => rmSync(root, { recursive: true }));

  const resolveFix = (prompt: string) => resolveMentionedFiles(splitWords(prompt), index).map(index.getDisplayPath);
  const resolveCheck = (prompt: string) => resolveFileArguments(splitWords(prompt), index).map(index.getDisplayPath);

  for (const [prompt, expected] of [
    ['broken.ts', ['src/broken.ts']],
    ['"my app/index.ts"', ['src/my app/index.ts']],
    ['src', sources.slice(0, 3)],
    ['test/ test/index.ts', ['test/index.ts']],
    ['.', sources],
  ] as const) {
    it(`resolves ${prompt}`, () => assert.deepEqual([resolveFix(prompt), resolveCheck(prompt)], [expected, expected]));
  }

  it('finds the paths among instructions', () => {
    assert.deepEqual(resolveFix('the test of Cart.total in broken.ts:3:1, please'), ['src/broken.ts']);
    assert.deepEqual(resolveFix('the failing test'), []);
  });

  for (const [prompt, expected] of [
    ['brokn.ts', /no file or directory matches "brokn.ts"/],
    ['scr', /no file or directory matches "scr"/],
    ['the error in src/brokn', /no file or directory matches "src\/brokn"/],
    ['broken.ts brokn.ts', /no file or directory matches "brokn.ts"/],
    ['src/broken.ts/child.ts', /no file or directory matches/],
    ['index.ts', /2 files match "index.ts".*src\/my app\/index.ts, test\/index.ts/],
    ['docs', /docs contains no source file/],
  ] as const) {
    it(`refuses /fix ${prompt}`, () =>
      assert.throws(
        () => resolveFix(prompt),
        (error) => error instanceof Refusal && expected.test(error.message),
      ));
  }

  it('passes a path that does not exist on to check', () => assert.deepEqual(resolveCheck('gone.ts'), ['gone.ts']));
});
