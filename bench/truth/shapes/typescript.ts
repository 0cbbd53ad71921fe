// Generated TypeScript projects: one package with aliases, barrels and ignore rules, or a workspace of three.
import path from 'node:path';
import type { Random } from '../../random';
import { createReplacement } from '../project';
import {
  type Feature,
  fillTemplate,
  formatDeclaration,
  formatJson,
  type GeneratedImport,
  type GeneratedProject,
  generateModules,
  IGNORED_DIRECTORY,
  joinLines,
  listDeclarationEdits,
} from './moduleGraph';

const MODULE_COUNT = 15;
const PACKAGE_NAMES = ['core', 'model', 'view'];

const FEATURES: Feature[] = [
  {
    name: 'compute',
    declaration: 'export function NAME(count: number): number {\n  return count;\n}',
    usage: 'export const resultID: number = NAME(1);',
    edits: {
      'add a parameter': ['count: number', 'count: number, unit: string'],
      'change a declared result': ['): number', '): number | undefined'],
      'harmless: change a body': ['return count', 'return count + 1'],
      'break a body': ['return count', 'return String(count)'],
    },
  },
  {
    name: 'load',
    declaration: 'const privateNAME = 1;\nexport function NAME() {\n  return { sizes: [privateNAME] };\n}',
    usage: 'export const resultID: number = NAME().sizes[0];',
    edits: {
      'change an inferred type through a private constant': ['= 1', "= 'one'"],
      'change an inferred result': ['sizes', 'lengths'],
      'make a function async': ['export function', 'export async function'],
    },
  },
  {
    name: 'defaults',
    declaration: "export const NAME = {\n  mode: 'fast',\n  retries: 3,\n} as const;",
    usage: "export const resultID: { mode: 'fast'; retries: number } = { ...NAME };",
    edits: {
      'change a literal': ["'fast'", "'slow'"],
      'remove a const assertion': [' as const', ''],
      'harmless: add a property': ['retries: 3', 'retries: 3, delay: 1'],
    },
  },
  {
    name: 'Kind',
    isType: true,
    declaration: "export type NAME =\n  | 'circle'\n  | 'square';",
    usage: 'export const labelsID: Record<NAME, number> = { circle: 1, square: 2 };',
    edits: {
      'add a union member': ["'square'", "'square'\n  | 'line'"],
      'remove a union member': ["  | 'circle'\n", ''],
    },
  },
  {
    name: 'Event',
    isType: true,
    declaration:
      "interface OpenNAME {\n  type: 'open';\n  size: number;\n}\nexport type NAME = OpenNAME | { type: 'close' };",
    usage:
      "export function handleID(event: NAME): number {\n  switch (event.type) {\n    case 'open':\n      return event.size;\n    case 'close':\n      return 0;\n  }\n}",
    edits: {
      'add a case to a discriminated union': ["{ type: 'close' }", "{ type: 'close' } | { type: 'move' }"],
      'change a private interface': ['size: number', 'size?: number'],
      'harmless: add an optional member': ['size: number;', 'size: number;\n  label?: string;'],
    },
  },
  {
    name: 'Base',
    declaration: 'export class NAME {\n  limit = 1;\n  run(count: number): number {\n    return count;\n  }\n}',
    usage:
      'export class DerivedID extends NAME {\n  run(count: number): number {\n    return count * this.limit;\n  }\n}',
    edits: {
      'make a member private': ['limit', 'private limit'],
      'change an inferred member': ['= 1', "= 'one'"],
      'change an overridden method': ['run(count: number)', 'run(unit: string, count: number)'],
    },
  },
  {
    name: 'Level',
    declaration: 'export enum NAME {\n  Low,\n  High,\n}',
    usage: 'export const namesID: Record<keyof typeof NAME, number> = { Low: 1, High: 2 };',
    edits: { 'add an enum member': ['High,', 'High,\n  Top,'] },
  },
];

const COMPILER_OPTIONS = {
  target: 'es2022',
  module: 'preserve',
  lib: ['es2022'],
  types: [],
  strict: true,
  skipLibCheck: true,
};

/** Each returns an import statement, and the expression or type that then names the symbol. */
const IMPORT_FORMS: ((name: string, specifier: string, id: number, isType: boolean) => [string, string])[] = [
  (name, specifier) => [`import { ${name} } from '${specifier}';`, name],
  (name, specifier, id) => [`import {\n  ${name} as Local${id}, // renamed\n} from "${specifier}"`, `Local${id}`],
  (name, specifier, id) => [`import * as all${id} from '${specifier}';`, `all${id}.${name}`],
  (name, specifier, id) => [`import first${id}, { ${name} } from '${specifier}';\nfirst${id}();`, name],
  (name, specifier, id) => [`import first${id}, * as all${id} from '${specifier}';\nfirst${id}();`, `all${id}.${name}`],
  (name, specifier, id) => [`import all${id} = require('${specifier}');`, `all${id}.${name}`],
  (name, specifier, id, isType) =>
    isType
      ? ['', `import('${specifier}').${name}`]
      : [`const { ${name}: Lazy${id} } = await import('${specifier}');`, `Lazy${id}`],
];

export function generateTypescriptProject(layout: 'package' | 'workspace', random: Random): GeneratedProject {
  const modules = generateModules(FEATURES, MODULE_COUNT, random);
  const getPackage = (index: number) => PACKAGE_NAMES[Math.floor((index * PACKAGE_NAMES.length) / MODULE_COUNT)]!;
  const getSourceRoot = (index: number) => (layout === 'workspace' ? `packages/${getPackage(index)}/src` : 'src');
  const directories = modules.map(() => random.pick(['', '', 'util/', 'app/(routes)/', 'legacy/']));
  const getStem = (index: number) => `${directories[index]}module${index}`;
  const getPath = (index: number) => `${getSourceRoot(index)}/${getStem(index)}.ts`;
  const getRelativeSpecifier = (importer: string, target: string) =>
    path.posix
      .relative(path.posix.dirname(importer), target)
      .replace(/^(?!\.)/, './')
      .replace(/\.ts$/, random.pick(['', '.js']));
  const files = new Map<string, string>();
  const defaultExport = 'export default function (): void {}';

  /** Returns the specifier through which the module `importerIndex` reaches the symbol, and creates any barrel on the way. */
  function createRoute(importerIndex: number, { id, symbol }: GeneratedImport): string {
    const [importer, target] = [getPath(importerIndex), getPath(symbol.moduleIndex)];
    const sourceRoot = getSourceRoot(importerIndex);
    if (sourceRoot !== getSourceRoot(symbol.moduleIndex))
      return `@shapes/${getPackage(symbol.moduleIndex)}${random.pick(['', `/${getStem(symbol.moduleIndex)}`])}`;
    const routes = [
      'relative',
      'barrel',
      'named barrel',
      ...(layout === 'package' ? ['paths', 'imports', 'ignored barrel'] : []),
    ];
    const route = random.pick(routes);
    if (route === 'relative') return getRelativeSpecifier(importer, target);
    if (route === 'paths') return `@/${getStem(symbol.moduleIndex)}`;
    if (route === 'imports') return `#source/${getStem(symbol.moduleIndex)}`;
    const directory = `${sourceRoot}/${route === 'ignored barrel' ? IGNORED_DIRECTORY : 'barrels'}/barrel${id}`;
    const clause = route === 'named barrel' ? `{ ${symbol.name} }` : '*';
    const barrel = `${directory}/index.ts`;
    files.set(barrel, joinLines(`export ${clause} from '${getRelativeSpecifier(barrel, target)}';`, defaultExport));
    return getRelativeSpecifier(importer, directory);
  }

  for (const { index, declarations, imports } of modules) {
    const [header, body] = [[] as string[], [] as string[]];
    for (const each of imports) {
      const { id, symbol, forwardedName } = each;
      const { isType = false, usage } = symbol.feature;
      const [statement, reference] = random.pick(IMPORT_FORMS)(symbol.name, createRoute(index, each), id, isType);
      header.push(statement);
      body.push(
        forwardedName
          ? `export ${isType ? 'type' : 'const'} ${forwardedName} = ${reference};`
          : fillTemplate(usage, reference, id),
      );
    }
    if (random.nextInteger(4) === 0) body.push(`export const oldProblem${index}: string = ${index};`);
    files.set(getPath(index), joinLines(header, declarations.map(formatDeclaration), body, defaultExport));
  }

  const edits = listDeclarationEdits(files, modules, getPath);
  if (layout === 'workspace') {
    for (const name of PACKAGE_NAMES) {
      const ownModules = modules.filter(({ index }) => getPackage(index) === name);
      const reExports = ownModules.map(({ index }) => `export * from './${getStem(index)}';`);
      files.set(`packages/${name}/src/index.ts`, joinLines(reExports, defaultExport));
    }
    return { files, edits, configurationEdits: [] };
  }

  files.set('src/globals.d.ts', 'declare const BUILD_NUMBER: number;\n');
  files.set('src/build.ts', 'export const build: number = BUILD_NUMBER;\n');
  edits.push(createReplacement(files, 'change a global', 'src/globals.d.ts', 'number', 'string'));
  files.set('.gitignore', joinLines('node_modules', IGNORED_DIRECTORY, 'legacy'));
  files.set('package.json', formatJson({ private: true, type: 'module', imports: { '#source/*': './src/*.ts' } }));
  files.set('tsconfig.base.json', formatJson({ compilerOptions: { ...COMPILER_OPTIONS, noEmit: true } }));
  files.set(
    'tsconfig.json',
    formatJson({
      extends: './tsconfig.base.json',
      compilerOptions: { paths: { '@/*': ['./src/*'] } },
      include: ['src'],
    }),
  );
  const enableOption = (option: string, file: string) =>
    createReplacement(
      files,
      `enable ${option}`,
      file,
      '"compilerOptions": {',
      `"compilerOptions": { "${option}": true,`,
    );
  const configurationEdits = [
    enableOption('noUncheckedIndexedAccess', 'tsconfig.json'),
    enableOption('noImplicitOverride', 'tsconfig.base.json'),
    enableOption('verbatimModuleSyntax', 'tsconfig.base.json'),
    createReplacement(files, 'rename a path alias', 'tsconfig.json', '"@/*"', '"~/*"'),
    createReplacement(
      files,
      'exclude the globals',
      'tsconfig.json',
      '"include"',
      '"exclude": ["src/globals.d.ts"], "include"',
    ),
    createReplacement(files, 'rename a subpath import', 'package.json', '#source', '#src'),
  ];
  return {
    files,
    edits,
    configurationEdits,
    forceTrackedFiles: [...files.keys()].filter((file) => file.includes('/legacy/')),
  };
}
