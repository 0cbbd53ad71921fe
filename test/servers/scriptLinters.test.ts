import { runCase } from '../support/cases';
import { packages } from '../support/tools';

const sources = `
      -- tsconfig.json --
      { "compilerOptions": { "strict": true, "target": "es2022", "noEmit": true, "types": [] }, "include": ["src"] }
      -- src/save.ts --
      export function save(): void {
        debugger;
      }
      -- src/main.ts --
      import { save } from './save';
      save();
      -- src/generated.ts --
      export const generated = 1;
`;

const linters = [
  {
    name: 'eslint',
    file: 'eslint.config.mjs',
    text: `import ts from 'typescript-eslint'; export default [{ ignores: ['src/generated.ts'] }, { files: ['**/*.ts'], languageOptions: { parser: ts.parser }, rules: { 'no-debugger': 'error' } }];`,
  },
  {
    name: 'biome',
    file: 'biome.json',
    text: '{ "files": { "includes": ["**", "!src/generated.ts"] }, "linter": { "rules": { "recommended": false, "suspicious": { "noDebugger": "error" } } } }',
  },
  {
    name: 'oxlint',
    file: '.oxlintrc.json',
    text: '{ "ignorePatterns": ["src/generated.ts"], "rules": { "no-debugger": "error" } }',
  },
] as const;

for (const { name, file, text } of linters) {
  describe(`${name} as a linter`, () => {
    const project = `${sources}      -- ${file} --\n      ${text}\n`;

    it('reports new problems, but neither old ones nor those of an ignored file', () =>
      runCase(
        `
      > edit {"edits":[{"filePath":"src/save.ts","oldText":"export","newText":"export const limit = 1;\\nexport"}]}
      > check {}
      = ^Clean: .*${name}
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"save();","newText":"save();\\ndebugger;"}]}
      = ^src/main.ts:3:1.*debugger
      = ^New problems: 1\\b
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"\\ndebugger;","newText":""},{"filePath":"src/generated.ts","oldText":"1;","newText":"1;\\ndebugger;"}]}
      > check {}
      = ^Clean:${project}`,
        { installedPackage: packages[name]() },
      ));

    it('is unverified where it is configured and not installed', () =>
      runCase(
        `
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"save();","newText":"save();\\nsave();"}]}
      = ^Unverified: ${name} cannot run: the project configures it
      ! ^Clean:${project}`,
        { typescript: 7 },
      ));

    it('is unverified with a configuration that it cannot load', () =>
      runCase(
        `
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"save();","newText":"save();\\ndebugger;"}]}
      = ^Unverified: ${name}
      ! ^Clean:${sources}      -- ${file} --
      { "rules": [[
`,
        { installedPackage: packages[name]() },
      ));
  });
}

describe('ESLint', () => {
  it('does not run in a project that does not configure it', () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"save();","newText":"save();\\ndebugger;"}]}
      > check {}
      = ^Clean: .*\\(typescript\\)${sources}`,
      { installedPackage: packages.eslint() },
    ));

  it('reports what a change broke in an importer, for a rule that uses types', () =>
    runCase(
      `
      > check {"files":["src/main.ts"]}
      > edit {"edits":[{"filePath":"src/save.ts","oldText":"function save(): void","newText":"async function save(): Promise<void>"}]}
      = ^src/main.ts:2:1.*no-floating-promises
      $ git checkout --quiet src
      > check {}
      = ^Clean:${sources}      -- eslint.config.mjs --
      import ts from 'typescript-eslint';
      const languageOptions = { parserOptions: { projectService: true } };
      export default [ts.configs.base, { files: ['**/*.ts'], languageOptions, rules: { '@typescript-eslint/no-floating-promises': 'error' } }];
`,
      { installedPackage: packages.eslint() },
    ));
});
