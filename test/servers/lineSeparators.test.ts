import { runCase } from '../support/cases';

for (const typescript of [5, 7] as const) {
  it(`reports and fixes a problem below U+2028 on its own line, with TypeScript ${typescript}`, () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"main.ts","content":"/* \\u2028 \\u2029 */\\nexport const first = '\\u2028', second: number = limit;\\nexport const third = 3;\\n"}]}
      = ^main.ts:2:44.*limit
      > refactor {"operation":"codeActions","filePath":"main.ts","line":2}
      = Add import from
      -- tsconfig.json --
      { "compilerOptions": { "strict": true, "types": [] } }
      -- limit.ts --
      export const limit = 1;
`,
      { typescript },
    ));
}
