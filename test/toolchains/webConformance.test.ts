// The conformance suite on the TypeScript fixture, adapted to each server that the catalog selects by the project.
import type { Fixture } from '../conformance/fixture';
import { typescript } from '../conformance/fixtures/typescript';
import { describeConformance } from '../conformance/suite';
import { packages } from '../support/tools';

/** The files that depend on a changed signature and on a moved module become components. */
function createComponentFixture(extension: string, [start, end]: [string, string], extraFiles = {}): Fixture {
  const files = Object.entries(typescript.files).map(([file, text]) =>
    /far|ruler/.test(file)
      ? [file.replace('.ts', extension), `${start}\n${text.replaceAll('export ', '')}${end}\n`]
      : [file, text.replace('"types":[]', '"types":[],"skipLibCheck":true')],
  );
  return { ...typescript, files: { ...Object.fromEntries(files), 'package.json': '{}', ...extraFiles } };
}

const denoFiles = Object.entries(typescript.files)
  .filter(([file]) => file !== 'tsconfig.json')
  .map(([file, text]) => [file, text.replace(/(from '[^']+)'/g, "$1.ts'")]);
const deno: Fixture = {
  ...typescript,
  files: { ...Object.fromEntries(denoFiles), 'deno.json': '{}' },
  module: { ...typescript.module, newImport: /from '\.\/si\/measures\.ts'/ },
};

const fixtures = {
  vue: createComponentFixture('.vue', ['<script setup lang="ts">', '</script>']),
  svelte: createComponentFixture('.svelte', ['<script lang="ts">', '</script>']),
  astro: createComponentFixture('.astro', ['---', '---'], { 'astro.config.mjs': 'export default {};\n' }),
  deno,
};

const limits = {
  deno: { '`renameFile`': { cell: 'refused', result: /^Refused: deno does not offer renameFile/ } },
  astro: {
    '`codeActions`, `applyCodeAction`': { cell: 'no quick fix', result: /^\d+ code actions in .*(\n.*\[refactor.*)+$/ },
  },
  svelte: { '`renameFile`': { cell: '`Possible:`', result: /^Possible: 1 use.*left unchanged\nsrc\/ruler\.svelte/m } },
};

for (const [title, fixture] of Object.entries(fixtures))
  describeConformance({ title, fixture, installPackage: packages[title], limits: limits[title] ?? {} });
