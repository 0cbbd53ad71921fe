import { runCase } from '../support/cases';
import { packages } from '../support/tools';

const money = `
      -- package.json --
      { "type": "module", "dependencies": { "astro": "*", "svelte": "*" } }
      -- src/money.ts --
      export const money = (cents: number): string => String(cents / 100);`;

const frameworks = [
  {
    name: 'svelte',
    project: `${money}
      -- tsconfig.json --
      { "compilerOptions": { "strict": true, "module": "esnext", "target": "es2022", "moduleResolution": "bundler", "skipLibCheck": true, "types": [] }, "include": ["src"] }
      -- src/Price.svelte --
      <script lang="ts">
      import { money } from './money';
      const { cents }: { cents: number } = $props();
      </script>
      <b>{money(cents)}</b>
      -- src/Cart.svelte --
      <script lang="ts">
      import Price from './Price.svelte';
      const cents = 250;
      </script>
      <Price {cents} />
`,
    script:
      "import Price from './Price.svelte';\nexport const props: import('svelte').ComponentProps<typeof Price> = { cents: 1 };\n",
  },
  {
    name: 'astro',
    project: `${money}
      -- tsconfig.json --
      { "extends": "astro/tsconfigs/strict", "include": ["src"] }
      -- astro.config.mjs --
      export default {};
      -- src/Price.astro --
      ---
      import { money } from './money';
      type Props = { cents: number }; const { cents } = Astro.props;
      ---
      <b>{money(cents)}</b>
      -- src/Cart.astro --
      ---
      import Price from './Price.astro';
      const cents = 250;
      ---
      <Price cents={cents} />
`,
    script: "import Price from './Price.astro';\nexport const props: Parameters<typeof Price>[0] = { cents: 1 };\n",
  },
] as const;

for (const { name, project, script } of frameworks) {
  describe(`a project with ${name} components`, () => {
    const createMain = `> edit ${JSON.stringify({ edits: [{ filePath: 'src/main.ts', content: script }] })}`;
    const run = (text: string) => runCase(text, { installedPackage: packages[name]() });

    it('gets verdicts across scripts, components and markup', () =>
      run(`
      ${createMain}
      > check {}
      = ^Clean:
      > edit {"edits":[{"filePath":"src/money.ts","oldText":"(cents: number)","newText":"(cents: number, unit: string)"}]}
      = ^src/Price.${name}:5:
      = ^New problems: 1\\b
      > edit {"edits":[{"filePath":"src/money.ts","oldText":", unit: string","newText":""}]}
      > check {}
      = ^Clean: .*${name}
      > edit {"edits":[{"filePath":"src/Price.${name}","oldText":"cents: number","newText":"cents: 7"}]}
      > check {}
      = src/Cart.${name}:5:
      = src/main.ts:2:
      $ git checkout --quiet src
      > check {}
      = ^Clean:
      $ rm src/Price.${name}
      > check {}
      = src/Cart.${name}:2:${project}`));

    it('navigates and renames across them', () =>
      run(`
      > lsp {"operation":"findReferences","filePath":"src/money.ts","symbol":"money"}
      = src/Price.${name}\\n.*2:10.*\\n.*5:5
      ! ^(Possible|Incomplete):
      > lsp {"operation":"goToDefinition","filePath":"src/Price.${name}","symbol":"money","line":5}
      = src/money.ts\\n +1:14
      > refactor {"operation":"rename","filePath":"src/money.ts","symbol":"money","newName":"format"}
      > refactor {"operation":"rename","filePath":"src/Cart.${name}","symbol":"cents","line":3,"newName":"total"}
      > check {}
      = ^Clean:
      $ cat src/Price.${name} src/Cart.${name}
      = import { format } from './money'
      = format\\(cents\\)
      = <Price cents={total} />${project}`));

    it("raises no false alarm on an import without the framework's tools", () =>
      runCase(
        `
      > edit {"edits":[{"filePath":"src/main.ts","content":"export { default } from './Price.${name}';\\n"}]}
      = ^Unverified: typescript cannot check uses of imported .${name} components
      ! ^(New problems|Clean):${project}`,
        { typescript: 7 },
      ));
  });
}
