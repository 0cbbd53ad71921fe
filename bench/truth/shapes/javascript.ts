// Generated plain JavaScript projects, with no jsconfig.json.
import type { Random } from '../../random';
import { createReplacement } from '../project';
import {
  type Feature,
  fillTemplate,
  formatDeclaration,
  formatJson,
  type GeneratedProject,
  generateModules,
  joinLines,
  listDeclarationEdits,
} from './moduleGraph';

const FEATURES: Feature[] = [
  {
    name: 'compute',
    declaration: 'export function NAME(count) {\n  return count;\n}',
    usage: 'export const resultID = NAME(1);',
    edits: {
      'rename an export': ['NAME', 'NAMERenamed'],
      'harmless: add a parameter': ['(count)', '(count, unit)'],
      'remove a brace': [') {', ')'],
    },
  },
  {
    name: 'limit',
    declaration: 'const NAME = 1;\nexport { NAME };',
    usage: 'export const resultID = NAME.toFixed();',
    edits: {
      'export under another name': ['{ NAME }', '{ NAME as NAMERenamed }'],
      'harmless: change a type': ['= 1', "= 'one'"],
    },
  },
  {
    name: 'Base',
    declaration: 'export class NAME {\n  run() {}\n}',
    usage: 'export class DerivedID extends NAME {}',
    edits: { 'remove an export': ['export ', ''], 'harmless: rename a method': ['run', 'start'] },
  },
];

export function generateJavascriptProject(random: Random): GeneratedProject {
  const modules = generateModules(FEATURES, 12, random);
  const extensions = modules.map(() => random.pick(['js', 'js', 'mjs']));
  const getName = (index: number) => `module${index}.${extensions[index]}`;
  const getPath = (index: number) => `src/${getName(index)}`;
  const files = new Map<string, string>();
  const defaultExport = 'export default function () {}';
  for (const { index, declarations, imports } of modules) {
    const lines = imports.flatMap(({ id, symbol: { name, moduleIndex, feature }, forwardedName }) => {
      const specifier = random.pick([
        `./${getName(moduleIndex)}`,
        `#source/${getName(moduleIndex)}`,
        `./barrel${id}.js`,
      ]);
      if (specifier.includes('barrel'))
        files.set(`src/barrel${id}.js`, joinLines(`export * from './${getName(moduleIndex)}';`, defaultExport));
      if (forwardedName) return `export { ${name} as ${forwardedName} } from '${specifier}';`;
      const clause = `${random.pick(['', `first${id}, `])}{ ${name} as Local${id} }`;
      return [`import ${clause} from '${specifier}';`, fillTemplate(feature.usage, `Local${id}`, id)];
    });
    files.set(getPath(index), joinLines(lines, declarations.map(formatDeclaration), defaultExport));
  }
  files.set('.gitignore', 'node_modules\n');
  files.set('package.json', formatJson({ private: true, type: 'module', imports: { '#source/*': './src/*' } }));
  return {
    files,
    edits: listDeclarationEdits(files, modules, getPath),
    configurationEdits: [createReplacement(files, 'rename a subpath import', 'package.json', '#source', '#src')],
  };
}
