// No case imports a module that Deno would download while it checks.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { runCase } from '../support/cases';
import { packages } from '../support/tools';
import { openWorkbench } from '../support/workbench';

const breakShout = (filePath: string) =>
  `> edit ${JSON.stringify({ edits: [{ filePath, oldText: 'text: string', newText: 'text: string, count: number' }] })}`;
const shout = 'export function shout(text: string): string { return text.toUpperCase(); }';

const besideNode = `
      -- tsconfig.json --
      { "compilerOptions": { "strict": true, "noEmit": true, "types": [] }, "include": ["src"] }
      -- src/site.ts --
      export const title = 'home';
      -- functions/deno.jsonc --
      { "imports": { "@shared/": "./shared/" }, /* generated */ "exclude": ["build"] }
      -- functions/shared/text.ts --
      ${shout}
      -- functions/hello.ts --
      import { shout } from '@shared/text.ts';
      console.log(shout('a'));
`;

describe('a Deno project', () => {
  const run = (text: string) => runCase(text, { installedPackage: packages.deno() });

  it('is checked, searched and renamed by Deno, beside a Node project', () =>
    run(`
      > edit {"edits":[{"filePath":"functions/hello.ts","oldText":"'a'","newText":"Deno.args[0]"},{"filePath":"src/site.ts","oldText":"home","newText":"start"}]}
      > check {}
      = ^Clean: .*(deno, typescript|typescript, deno)
      > lsp {"operation":"findReferences","filePath":"functions/shared/text.ts","symbol":"shout"}
      = functions/hello.ts
      > refactor {"operation":"rename","filePath":"functions/shared/text.ts","symbol":"shout","newName":"yell"}
      $ cat functions/hello.ts
      = yell\\(Deno
      ${breakShout('functions/shared/text.ts')}
      = ^functions/hello.ts:2:
      > edit {"edits":[{"filePath":"functions/path.ts","content":"export { join } from 'jsr:@example/uncached@1';\\n"}]}
      = ^Unverified: deno has not downloaded
      ! ^functions/path.ts:
      > edit {"edits":[{"filePath":"functions/build/out.ts","content":"export const out: number = 'a';\\n"}]}
      = ^Unverified: deno is configured to skip${besideNode}`));

  it('follows an import map file, a scope and a workspace member', () =>
    run(`
      ${breakShout('text/source/loud.ts')}
      > check {}
      = app/byMap.ts:2:
      = app/byName.ts:2:
      = tools/byScope.ts:2:
      -- deno.json --
      { "workspace": ["./app", "./text"], "importMap": "./maps/imports.json" }
      -- maps/imports.json --
      { "imports": { "mapped": "../text/source/loud.ts" }, "scopes": { "../tools/": { "scoped": "../text/source/loud.ts" } } }
      -- text/deno.json --
      { "name": "@shop/text", "exports": { "./upper": "./source/loud.ts" } }
      -- text/source/loud.ts --
      ${shout}
      -- app/deno.json --
      {}
      -- app/byMap.ts --
      import { shout } from 'mapped';
      shout('a');
      -- tools/byScope.ts --
      import { shout } from 'scoped';
      shout('a');
      -- app/byName.ts --
      import { shout } from '@shop/text/upper';
      shout('a');
`));

  it('is unverified without Deno, and does not go to tsserver', () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"functions/hello.ts","oldText":"'a'","newText":"Deno.args[0]"}]}
      = ^Unverified: deno cannot run
      ! ^(New problems|Clean):${besideNode}`,
      { server: 'typescript7', servers: { deno: { command: 'deno-is-not-installed' } } },
    ));
});

describe('a Deno project without deno', () => {
  it("is not given to the editor's TypeScript", async () => {
    const findEditorService = mock.fn(async () => undefined);
    const workbench = await openWorkbench({
      host: { findEditorService },
      files: { 'deno.json': '{}', 'main.ts': 'Deno.exit(0);\n' },
      servers: { deno: { command: 'no-such-deno' } },
    });
    try {
      const text = await workbench.call('edit', { edits: [{ filePath: 'main.ts', oldText: '0', newText: '1' }] });
      assert.match(text, /^Unverified: deno cannot run/m);
      assert.equal(findEditorService.mock.callCount(), 0);
    } finally {
      await workbench.dispose();
    }
  });
});
