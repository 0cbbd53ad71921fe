// Small projects and edits that the verdict tests share.
import assert from 'node:assert/strict';

export const tsconfig = (options = {}, rest = {}) =>
  JSON.stringify({
    compilerOptions: {
      strict: true,
      module: 'esnext',
      moduleResolution: 'bundler',
      types: [],
      lib: ['es5'],
      ...options,
    },
    ...rest,
  });

/** `use.ts` calls `add`, and has one error from the start. */
export const sums = {
  'tsconfig.json': tsconfig(),
  'add.ts': 'export function add(a: number): number {\n  return a;\n}\n',
  'use.ts': "import { add } from './add';\nexport const old: string = 1;\nadd(1);\n",
  'other.ts': 'export const other: number = 1;\n',
};

export const replace = (filePath, oldText, newText, more = {}) => ({
  edits: [{ filePath, oldText, newText }],
  ...more,
});

export const breakAdd = (more = {}) => replace('add.ts', 'a: number)', 'a: number, b: number)', more);

/** The first line of a verdict, and the `file:line` of each problem that it lists. */
export function assertVerdict(text, heading, expectedLocations = []) {
  const lines = text.split('\n').filter((line) => !/^(Edited|Created|Deleted|Would) /.test(line));
  if (typeof heading === 'string') assert.equal(lines[0] ?? '', heading, text);
  else assert.match(lines[0] ?? '', heading, text);
  assert.deepEqual(
    lines.flatMap((line) => /^(\S.*?:\d+):\d+ (error|warning)/.exec(line)?.[1] ?? []),
    expectedLocations,
    text,
  );
}

export const CLEAN = /^Clean: \d+ files? checked \(.+\)/;
export const OTHER_CHANGE_PENDING = 'Pending: nothing new in the nearest file; call check for 1 other change';

/** Asserts that an edit's result is its receipt and a `Clean:` line. */
export function assertCleanEdit(text, receipt) {
  assert.equal(
    text.replace(/\nClean: \d+ files? checked \(.+\)(, \d+ problems? fixed)?$/, '\nClean'),
    `${receipt}\nClean`,
  );
}
