// Generated Go modules, with one package for each generated module.
import type { Random } from '../../random';
import { createReplacement } from '../project';
import {
  type Feature,
  fillTemplate,
  formatDeclaration,
  type GeneratedProject,
  generateModules,
  joinLines,
  listDeclarationEdits,
} from './moduleGraph';

const FEATURES: Feature[] = [
  {
    name: 'Compute',
    declaration: 'func NAME(count int) int {\n\treturn count\n}',
    usage: 'var ResultID int = NAME(1)',
    edits: {
      'add a parameter': ['count int', 'count int, unit string'],
      'harmless: change a body': ['return count', 'return count + 1'],
    },
  },
  {
    name: 'Limit',
    declaration: 'const privateNAME = 1\n\nvar NAME = privateNAME',
    usage: 'var ResultID int = NAME',
    edits: { 'change an inferred type through a private constant': ['= 1', '= "one"'] },
  },
  {
    name: 'Runner',
    isType: true,
    declaration: 'type NAME interface {\n\tRun() any\n}',
    usage: 'type TaskID struct{}\n\nfunc (TaskID) Run() any { return nil }\n\nvar _ NAME = TaskID{}',
    edits: { 'add an interface method': ['Run() any', 'Run() any\n\tStop()'] },
  },
  {
    name: 'Record',
    isType: true,
    declaration: 'type innerNAME struct{ Size int }\n\ntype NAME struct {\n\tinnerNAME\n}',
    usage: 'var IndexID map[NAME]int\n\nvar SizeID int = NAME{}.Size',
    edits: {
      'rename a promoted field': ['Size', 'Length'],
      'make a struct incomparable': ['\tinnerNAME\n', '\tinnerNAME\n\tTags []string\n'],
    },
  },
];

export function generateGoProject(random: Random): GeneratedProject {
  const modules = generateModules(FEATURES, 10, random);
  // A directory's name need not be that of its package.
  const directories = modules.map(({ index }) =>
    random.pick([`part${index}`, `internal/part${index}`, `go-part${index}`]),
  );
  const getPath = (index: number) => `${directories[index]}/part.go`;
  const files = new Map([['go.mod', 'module example.com/shop\n\ngo 1.22\n']]);
  for (const { index, declarations, imports } of modules) {
    const qualifiers = new Map<number, string>();
    const body = imports.map(({ id, symbol: { name, moduleIndex, feature }, forwardedName }) => {
      if (!qualifiers.has(moduleIndex))
        qualifiers.set(moduleIndex, random.pick([`part${moduleIndex}`, `alias${id}`, '.']));
      const reference = `${qualifiers.get(moduleIndex)}.${name}`.replace('..', '');
      return forwardedName
        ? `${feature.isType ? 'type' : 'var'} ${forwardedName} = ${reference}`
        : fillTemplate(feature.usage, reference, id);
    });
    const header = [...qualifiers].map(
      ([target, qualifier]) =>
        `import ${qualifier.startsWith('part') ? '' : `${qualifier} `}"example.com/shop/${directories[target]}"`,
    );
    files.set(getPath(index), joinLines(`package part${index}`, header, declarations.map(formatDeclaration), body));
  }
  return {
    files,
    edits: listDeclarationEdits(files, modules, getPath),
    configurationEdits: [createReplacement(files, 'harmless: raise the Go version', 'go.mod', '1.22', '1.23')],
  };
}
