// Generated C projects. Each generated module is a header, with a source file for its usages.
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
    declaration: 'int NAME(count_t count);',
    usage: 'int resultID(void) { return NAME(1); }',
    edits: {
      'add a parameter': ['count_t count', 'count_t count, int unit'],
      'change a result': ['int NAME', 'void NAME'],
      'harmless: rename a parameter': [' count)', ' total)'],
    },
  },
  {
    name: 'Record',
    isType: true,
    declaration: 'typedef struct {\n  int size;\n} NAME;',
    usage: 'void resetID(NAME *record) { record->size = 0; }',
    edits: {
      'rename a field': ['size', 'length'],
      'make a field const': ['int size', 'const int size'],
      'harmless: add a field': ['int size;', 'int size;\n  int unit;'],
    },
  },
  {
    name: 'SCALE',
    declaration: '#define NAME(value) ((value) * FACTOR)',
    usage: 'int scaledID(void) { return NAME(2); }',
    edits: {
      'add a macro parameter': ['(value) (', '(value, unit) ('],
      'use an undeclared name in a macro': ['FACTOR', 'missing'],
    },
  },
  {
    name: 'Count',
    declaration: 'enum { firstNAME, secondNAME, NAME };',
    usage: '_Static_assert(NAME == 2, "table ID has two rows");',
    edits: { 'add an enumerator': ['secondNAME,', 'secondNAME, thirdNAME,'] },
  },
];

export function generateCProject(random: Random): GeneratedProject {
  const modules = generateModules(FEATURES, 8, random);
  const getPath = (index: number) => `include/shop/module${index}.h`;
  const files = new Map([
    ['compile_flags.txt', joinLines('-xc', '-Iinclude', '-DFACTOR=2', '-Werror=implicit-function-declaration')],
    ['include/shop/types.h', joinLines('#pragma once', 'typedef int count_t;')],
  ]);
  for (const { index, declarations, imports } of modules) {
    const [header, source] = [['#pragma once', '#include "types.h"'], [`#include "shop/module${index}.h"`]];
    for (const { id, symbol, forwardedName } of imports) {
      const { name, moduleIndex, feature } = symbol;
      const target = `shop/module${moduleIndex}.h`;
      if (forwardedName) {
        const definition = feature.isType ? `typedef ${name} ${forwardedName};` : `#define ${forwardedName} ${name}`;
        header.push(`#include "module${moduleIndex}.h"`, definition);
        continue;
      }
      const directive = random.pick([
        `#include <${target}>`,
        `#  include "../include/${target}"`,
        `#define HEADER${id} "${target}"\n#include HEADER${id}`,
      ]);
      source.push(directive, fillTemplate(feature.usage, name, id));
    }
    files.set(getPath(index), joinLines(header, declarations.map(formatDeclaration)));
    files.set(`src/module${index}.c`, joinLines(source));
  }
  files.set('.gitignore', '.cache\n');
  return {
    files,
    edits: [
      ...listDeclarationEdits(files, modules, getPath),
      createReplacement(files, 'change a typedef', 'include/shop/types.h', 'int', 'struct { int value; }'),
    ],
    configurationEdits: [createReplacement(files, 'rename a macro', 'compile_flags.txt', '-DFACTOR', '-DRATIO')],
  };
}
