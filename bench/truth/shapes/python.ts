// Generated Python projects, in a flat or a src layout.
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
    name: 'compute',
    declaration: 'def NAME(count: int) -> int:\n    return count',
    usage: 'resultID: int = NAME(count=1)',
    edits: {
      'add a parameter': ['count: int', 'count: int, unit: str'],
      'make a parameter positional': ['count: int', 'count: int, /'],
      'change a declared result': ['-> int', '-> int | None'],
      'make a function async': ['def', 'async def'],
      'harmless: change a body': ['return count', 'return count + 1'],
    },
  },
  {
    name: 'limit',
    declaration: '_private_NAME = 1\nNAME = _private_NAME',
    usage: 'resultID: int = NAME',
    edits: { 'change an inferred type through a private constant': ['= 1', '= "one"'] },
  },
  {
    name: 'Kind',
    declaration: 'NAME = typing.Literal["circle", "square"]',
    usage:
      'def handleID(kind: NAME) -> int:\n    match kind:\n        case "circle" | "square":\n            return 1\n        case _:\n            typing.assert_never(kind)',
    edits: { 'add a union member': ['"square"', '"square", "line"'] },
  },
  {
    name: 'Record',
    declaration: '@dataclasses.dataclass\nclass NAME:\n    size: int',
    usage: 'resultID: int = NAME(1).size',
    edits: {
      'add a required field': ['size: int', 'size: int\n    unit: str'],
      'remove a decorator': ['@dataclasses.dataclass\n', ''],
      'harmless: add a default field': ['size: int', 'size: int\n    unit: str = ""'],
    },
  },
  {
    name: 'Base',
    declaration:
      'class NAME:\n    def __init__(self) -> None:\n        self.limit: int = 1\n\n    def run(self) -> int:\n        return 1',
    usage: 'class DerivedID(NAME):\n    def run(self) -> int:\n        return self.limit',
    edits: {
      'rename an attribute in a body': ['self.limit', 'self.maximum'],
      'change an overridden method': ['run(self)', 'run(self, count: int)'],
    },
  },
];

export function generatePythonProject(random: Random): GeneratedProject {
  const modules = generateModules(FEATURES, 14, random);
  const sourceRoot = random.pick(['', 'src/']);
  // `plugins` has no __init__.py, so it is a namespace package.
  const packages = modules.map(() => random.pick(['shop', 'shop.util', 'shop.plugins']));
  const getPath = (index: number) => `${sourceRoot}${packages[index]!.replaceAll('.', '/')}/module${index}.py`;
  const files = new Map([
    [`${sourceRoot}shop/__init__.py`, ''],
    [`${sourceRoot}shop/util/__init__.py`, ''],
  ]);
  for (const { index, declarations, imports } of modules) {
    const [header, body] = [['import dataclasses', 'import typing'], [] as string[]];
    for (const { id, symbol, forwardedName } of imports) {
      const { name, moduleIndex, feature } = symbol;
      const [parent, leaf] = [packages[moduleIndex]!, `module${moduleIndex}`];
      const relativeParent = '.'.repeat(packages[index]!.split('.').length) + parent.slice('shop.'.length);
      const [statement, reference] = random.pick([
        [`from ${parent}.${leaf} import ${name}`, name],
        [`from ${parent}.${leaf} import (\n    ${name} as Local${id},\n)`, `Local${id}`],
        [`from ${parent}.${leaf} import *`, name],
        [`import ${parent}.${leaf}`, `${parent}.${leaf}.${name}`],
        [`import os, ${parent}.${leaf} as all${id}`, `all${id}.${name}`],
        [`from ${relativeParent} import ${leaf}`, `${leaf}.${name}`],
        [`from shop.barrel${id} import ${name}`, name],
      ] as const);
      if (statement.includes('barrel'))
        files.set(
          `${sourceRoot}shop/barrel${id}/__init__.py`,
          `from ${parent}.${leaf} import ${random.pick(['*', name])}\n`,
        );
      header.push(statement);
      body.push(forwardedName ? `${forwardedName} = ${reference}` : fillTemplate(feature.usage, reference, id));
    }
    if (random.nextInteger(4) === 0) body.push(`old_problem${index}: str = ${index}`);
    files.set(getPath(index), joinLines(header, declarations.map(formatDeclaration), body));
  }
  files.set('.gitignore', joinLines('.venv', '__pycache__'));
  files.set(
    'pyproject.toml',
    joinLines('[project]', 'name = "shop"', 'version = "1"', '', '[tool.ty.environment]', 'python-version = "3.12"'),
  );
  return {
    files,
    edits: listDeclarationEdits(files, modules, getPath),
    configurationEdits: [
      createReplacement(files, 'lower the Python version', 'pyproject.toml', '3.12', '3.9'),
      createReplacement(files, 'harmless: change the version', 'pyproject.toml', '"1"', '"2"'),
    ],
  };
}
