import assert from 'node:assert/strict';
import path from 'node:path';
import { createExclusionRule } from '../../src/languages/python/exclusions';
import { FileWatchers } from '../../src/servers/watchers';

const root = path.resolve('/project');

describe('watcher globs', () => {
  for (const [globPattern, matchingFile, otherFile] of [
    ['**/*.{go}', 'pkg/a.go', 'pkg/a.mod'],
    ['**/*.{go,mod}', 'go.mod', 'go.sum'],
    ['**/example.[!0-9]', 'example.a', 'example.1'],
    ['!*.ts', '!a.ts', 'a.js'],
    ['+(a).ts', '+(a).ts', 'a.ts'],
  ] as const) {
    it(`follow the LSP rules for ${globPattern}`, () => {
      const registration = {
        id: '1',
        method: 'workspace/didChangeWatchedFiles',
        registerOptions: { watchers: [{ globPattern }] },
      };
      const watchers = new FileWatchers(root, new Map([['1', registration]]));
      assert.equal(watchers.matches(path.join(root, matchingFile)), true);
      assert.equal(watchers.matches(path.join(root, otherFile)), false);
    });
  }
});

describe('the files that ty may exclude', () => {
  const files = ['src/a.py', 'src/a_pb2.py', 'gen/a.py'];
  for (const [name, text, expected] of [
    ['ty.toml', '[src]\nexclude = ["./gen/", "**/*_pb2.py"]', ['src/a_pb2.py', 'gen/a.py']],
    ['ty.toml', '[src]\nexclude = ["[gh]en"]', files],
    ['pyproject.toml', '[tool.ty.src]\ninclude = ["src"]', ['gen/a.py']],
    ['pyproject.toml', '[tool.hatch]\nexclude = ["gen"]', []],
    ['ty.toml', '[src', files],
  ] as const) {
    it(`follow ${JSON.stringify(text)} in ${name}`, () => {
      const mayExclude = createExclusionRule('ty').parseSettings(text, path.join(root, name));
      assert.deepEqual(
        files.filter((file) => mayExclude?.(path.join(root, file))),
        expected,
      );
    });
  }
});
