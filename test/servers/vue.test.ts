import { runCase } from '../support/cases';
import { packages } from '../support/tools';

const compilerOptions = {
  strict: true,
  module: 'esnext',
  target: 'es2022',
  moduleResolution: 'bundler',
  noEmit: true,
  skipLibCheck: true,
  types: [],
  paths: { '@/*': ['./src/*'] },
};
const tsconfig = JSON.stringify({ compilerOptions, include: ['src/**/*.ts', 'src/**/*.vue'] });

const sources = `
      -- package.json --
      { "type": "module" }
      -- src/money.ts --
      export const money = (cents: number): string => String(cents / 100);
      -- src/Price.vue --
      <script setup lang="ts">
      import { money } from './money';
      defineProps<{ cents?: number }>();
      </script>
      <template><b>{{ money(cents ?? 0) }}</b></template>
      -- src/Cart.vue --
      <script setup lang="ts">
      import Price from '@/Price.vue';
      const cents = 250;
      </script>
      <template>
        <Price :cents />
        <i :class="{ cents }" />
      </template>
`;
const project = `${sources}      -- tsconfig.json --\n      ${tsconfig}\n`;

describe('a Vue project', () => {
  const run = (text: string) => runCase(text, { installedPackage: packages.vue() });

  it('gets verdicts across scripts, components and templates', () =>
    run(`
      > edit {"edits":[{"filePath":"src/main.ts","content":"import Price from './Price.vue';\\nexport const props: InstanceType<typeof Price>['$props'] = { cents: 1 };\\n"}]}
      ! ^(New problems|Unverified):
      > edit {"edits":[{"filePath":"src/money.ts","oldText":"(cents: number)","newText":"(cents: number, unit: string)"}]}
      = ^src/Price.vue:5:
      = ^New problems: 1\\b
      > edit {"edits":[{"filePath":"src/money.ts","oldText":", unit: string","newText":""}]}
      > check {}
      = ^Clean: .*vue
      > edit {"edits":[{"filePath":"src/Price.vue","oldText":"cents?: number }","newText":"cents?: 7 }"}]}
      > check {}
      = src/Cart.vue:6:
      = src/main.ts:2:
      $ sed -i 's/cents?: 7/cents?: number/' src/Price.vue
      > check {}
      = ^Clean:
      > edit {"edits":[{"filePath":"src/Total.vue","content":"<script setup lang=\\"ts\\">\\nimport Price from './Price.vue';\\n</script>\\n<template><Price cents=\\"1\\" /></template>\\n"}]}
      = ^src/Total.vue:4:
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"./Price.vue","newText":"./Missing.vue"}]}
      = ^src/main.ts:1:.*Missing.vue${project}`));

  it('navigates and renames across them', () =>
    run(`
      > lsp {"operation":"findReferences","filePath":"src/money.ts","symbol":"money"}
      = src/Price.vue\\n.*2:10.*\\n.*5:17
      ! ^(Possible|Incomplete):
      > lsp {"operation":"documentSymbol","filePath":"src/Cart.vue"}
      = cents
      ! __VLS
      > lsp {"operation":"goToDefinition","filePath":"src/Price.vue","symbol":"money","line":5}
      = src/money.ts\\n +1:14
      > refactor {"operation":"rename","filePath":"src/money.ts","symbol":"money","newName":"format"}
      > refactor {"operation":"rename","filePath":"src/Price.vue","symbol":"cents","line":3,"newName":"amount"}
      > refactor {"operation":"renameFile","filePath":"src/Price.vue","newPath":"src/parts/Price.vue"}
      $ cat src/parts/Price.vue src/Cart.vue
      = import { format } from '../money'
      = format\\(amount \\?\\? 0\\)
      = <Price :amount="cents" />
      = parts/Price.vue
      > refactor {"operation":"rename","filePath":"src/Cart.vue","symbol":"cents","line":3,"newName":"total"}
      > check {}
      = ^Clean:
      $ cat src/Cart.vue
      = :amount="total"
      = { cents: total }${project}`));

  it('finds components through project references, and leaves one outside every project unverified', () =>
    run(`
      > edit {"edits":[{"filePath":"src/Cart.vue","oldText":"250","newText":"'250'"}]}
      = ^src/Cart.vue:6:
      = ^New problems: 1\\b
      > edit {"edits":[{"filePath":"docs/Demo.vue","content":"<script setup>\\nconst pick = (x) => x;\\n</script>\\n"}]}
      = ^Unverified: no tsconfig.json or jsconfig.json includes this component
      ! ^docs/Demo.vue:${sources}      -- tsconfig.json --
      { "files": [], "references": [{ "path": "./tsconfig.app.json" }] }
      -- tsconfig.app.json --
      ${tsconfig}
`));

  for (const typescript of [5, 7] as const) {
    it(`raises no false alarm without vue-tsc, with TypeScript ${typescript}`, () =>
      runCase(
        `
      > edit {"edits":[{"filePath":"src/main.ts","content":"import Price from './Price.vue';\\nimport Cart from '@/Cart.vue';\\nexport default [Price, Cart];\\n"}]}
      ! ^(New problems|Clean):
      = ^Unverified: .*vue-tsc
      > edit {"edits":[{"filePath":"src/main.ts","oldText":"@/Cart","newText":"@/Missing"}]}
      = ^src/main.ts:2:
      = ^New problems: 1\\b
      > edit {"edits":[{"filePath":"src/Cart.vue","oldText":"250","newText":"251"}]}
      = ^Unverified: vue cannot run: .*Cart.vue.*vue-tsc${project}`,
        { typescript },
      ));
  }
});
