import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import ts from 'typescript';
import { DependencyGraph } from '../../src/diagnostics/dependencyGraph/dependencyGraph';
import { findBuiltPackage, findSourceFile } from '../../src/languages/typescript/builtOutput';
import {
  applyEdits,
  createMemoryView,
  type Edits,
  type Project,
  PROJECT_ROOT,
  toProjectPath,
} from '../support/memoryProject';
import { createTemporaryDirectory } from '../support/projects';

const options = { getServerName: (file) => (file.endsWith('.rb') ? 'ruby' : undefined) };
const WHOLE_PROJECT = '<project>';
const toAbsolutePath = (name) => path.join(PROJECT_ROOT, name);
const splitNames = (names) => names.split(' ').filter(Boolean).sort();

async function findAffected(project, edits, graph = new DependencyGraph()) {
  const { changes, editedProject } = applyEdits(project, edits);
  const result = await graph.findAffected(changes, createMemoryView(editedProject), options);
  return result.kind === 'project' ? [WHOLE_PROJECT] : result.files.map(({ file }) => toProjectPath(file));
}

async function findNearest(project, edits) {
  const { changes, editedProject } = applyEdits(project, edits);
  const files = await new DependencyGraph().findNearest(changes, createMemoryView(editedProject), options);
  return files.map((file) => toProjectPath(file));
}

/** Each row has a title, the edits, the affected files and, if they differ, the nearest files. Also runs with CRLF. */
function testEdits(project: Project, rows: [string, Edits, string, string?][]) {
  for (const [title, edits, affected, nearest = affected] of rows) {
    it(title, async () => {
      const withCrlf = JSON.parse(JSON.stringify([project, edits]).replaceAll('\\n', '\\r\\n'));
      for (const [files, changes] of [[project, edits], withCrlf]) {
        assert.deepEqual((await findAffected(files, changes)).sort(), splitNames(affected), 'affected files');
        assert.deepEqual((await findNearest(files, changes)).sort(), splitNames(nearest), 'nearest files');
      }
    });
  }
}

/** Each row has a source text, a replacement in it, and whether the replacement can affect `importer`. */
function testCutOff(file, importer: Project, rows: [string, string, string, boolean][]) {
  for (const [text, oldText, newText, propagates] of rows) {
    it(`${propagates ? 'propagates' : 'cuts off'} ${JSON.stringify([oldText, newText])} in ${JSON.stringify(text)}`, async () => {
      const affected = await findAffected({ ...importer, [file]: text }, { [file]: [oldText, newText] });
      assert.equal(affected.length > 0, propagates);
    });
  }
}

describe('dependency graph', () => {
  describe('TypeScript cut-off', () => {
    testCutOff('a.ts', { 'b.ts': "import './a';" }, [
      ['// one\nexport const a = 1;', '// one', '/* two */\n\n', false],
      ['export const a = 1;', '1;', '1; // why', false],
      ['export function f(): number { return 1; }', '1', '2', false],
      ['export const f = (): number => 1;', '1', '2 + 3', false],
      ['export const f: () => number = () => 1;', '1', '2', false],
      ['export class A { m(): void { one(); } }', 'one', 'two', false],
      ['export function f() { return 1; }', '1', "''", true],
      ['export class A { n; constructor() { this.n = 1; } }', '1', "''", true],
      ['export function f(n = 1): void {}', '1', "''", true],
      ['export function f(): void { one(); }', 'one()', "import('x')", true],
      ['export function f(): number { return 1; }\nexport const b = 1;', '1; }', '`1; }', true],
      ['/** old */\nexport const a = 1;', 'old', '@deprecated', true],
      ['// old\nexport const a = 1;', '// old', '/// <reference lib="dom" />', true],
      ["export type A = 'a b';", 'a b', 'a  b', true],
      ['export type A = `a ${string}`;', 'a ', 'a  ', true],
      ['export function f() { return 1; }', 'return 1', 'return\n1', true],
    ]);
    testCutOff('a.js', { 'b.js': "require('./a');" }, [
      ['/** @param {string} a */\nexports.f = (a) => a;', 'string', 'number', true],
      ['/** Prose. */\nexports.f = (a) => a;', 'Prose', 'Other', false],
    ]);
  });

  describe('TypeScript modules', () => {
    const importersOfA =
      'src/lib/index.ts src/lib/inner.ts src/barrel.ts src/default.ts src/exact.ts src/space.ts src/far.ts';
    testEdits(
      {
        'base.json':
          '{ "compilerOptions": { /* comment */ "paths": { "@/*": ["./src/*"], "widget": ["./src/lib/a.ts"] }, } }',
        'tsconfig.json': '{ "references": [{ "path": "./tsconfig.app.json" }] }',
        'tsconfig.app.json': '{ "extends": "./base", "compilerOptions": { "rootDirs": ["src", "overlay"] } }',
        'src/lib/a.ts': 'export const one = 1;\nexport const two = 2;\nexport default function main(): void {}',
        'src/lib/index.ts': "export * from './a';\nexport { one as uno } from './a';",
        'src/lib/inner.ts': "import { uno } from '.';",
        'src/barrel.ts': "import { two } from './lib';\nexport const n = two;",
        'src/far.ts': "import { n } from './barrel.js';",
        'src/default.ts': "import start, { other } from '@/lib/a';",
        'src/exact.ts': "import begin, { two } from 'widget';",
        'src/space.ts': "import * as a from './lib/a';\na.two;",
        'src/effect.ts': "import { x } from './new';",
        'src/data.json': '{ "a": 1 }',
        'src/data.ts': "import data from './data.json' with { type: 'json' };",
        'src/a.module.css': '.a {}',
        'src/styled.ts': "import styles from './a.module.css';",
        'overlay/merged.ts': 'export const merged = 1;',
        'src/merging.ts': "import { merged } from './merged';",
        'globals.d.ts': 'declare const VERSION: string;',
        'src/version.ts': 'export const version = VERSION;',
        'README.md': 'one',
      },
      [
        [
          'follows a renamed re-export',
          { 'src/lib/a.ts': ['= 1', "= ''"] },
          importersOfA,
          'src/lib/index.ts src/lib/inner.ts',
        ],
        [
          'follows stars and namespaces',
          { 'src/lib/a.ts': ['= 2', "= ''"] },
          importersOfA,
          'src/barrel.ts src/exact.ts src/space.ts',
        ],
        [
          'follows a default export',
          { 'src/lib/a.ts': ['main()', 'main(n)'] },
          importersOfA,
          'src/default.ts src/exact.ts src/space.ts',
        ],
        ['finds the importers of a created file', { 'src/new.ts': 'export {};' }, 'src/effect.ts'],
        ['finds the importers of a deleted file', { 'src/barrel.ts': null }, 'src/far.ts'],
        [
          'finds the importers of a shadowed index file',
          { 'src/lib.ts': 'export {};' },
          'src/barrel.ts src/lib/inner.ts src/far.ts',
          'src/barrel.ts',
        ],
        ['follows JSON', { 'src/data.json': ['1', '""'] }, 'src/data.ts'],
        ['follows a style sheet', { 'src/a.module.css': ['.a', '.b'] }, 'src/styled.ts'],
        ['follows rootDirs', { 'overlay/merged.ts': ['1', '2'] }, 'src/merging.ts'],
        ['ignores prose', { 'README.md': 'two' }, ''],
        ['widens for a global', { 'globals.d.ts': ['string', 'number'] }, WHOLE_PROJECT, 'src/version.ts'],
        [
          'widens for a side-effect import',
          { 'src/far.ts': ['import', "import 'polyfill'; import"] },
          WHOLE_PROJECT,
          '',
        ],
        ['does not widen for a style sheet import', { 'src/far.ts': ['import', "import './b.css'; import"] }, ''],
        [
          'lists a changed file that imports another',
          { 'src/barrel.ts': ['= two', '= 1'], 'src/far.ts': ['import', '// Why.\nimport'] },
          'src/far.ts',
        ],
      ],
    );

    const importForms = {
      'b.ts': [
        "import type { A } from './a';",
        "import a = require('./a');",
        "export type * from './a';",
        "export { A } from './a' with { type: 'x' };",
        "import defer * as a from './a';",
        "export let a: import('./a').A<string>[];",
        "export type T = typeof import('./a');",
        'export const a = () => import(/* chunk */ `./a`);',
        '/// <reference path="a.ts" />\nexport {};',
        "import { A } from '~/a';",
      ],
      'b.js': [
        "const { A } = require('./a');",
        "/** @type {import('./a').A} */\nexport let a;",
        "/**\n * @import { A } from './a'\n */\nexport {};",
      ],
      'b.vue': [
        '<template><p>Don\'t</p></template>\n<script setup lang="ts" generic="T extends A<B>">\nimport { A } from "./a";\n</script>',
        '<script src="./a.ts"></script>',
      ],
      'b.svelte': ["<script>import { A } from './a';</script>\n{#if a < b}<A />{/if}"],
      'b.astro': ["---\nimport { A } from './a';\n---\n<A />"],
    };
    for (const [file, texts] of Object.entries(importForms)) {
      for (const text of texts) {
        it(`finds the import in ${JSON.stringify(text)}`, async () => {
          const project = { 'a.ts': 'export class A {}', 'other.ts': 'export class B {}', [file]: text };
          assert.deepEqual(await findAffected(project, { 'a.ts': ['A', 'C'] }), [file]);
          assert.deepEqual(await findAffected(project, { 'other.ts': ['B', 'C'] }), []);
        });
      }
    }

    testEdits(
      {
        'a.ts': 'export interface Shape { area: number }',
        'generated/barrel.ts': "export * from '../a';",
        'make.ts': "import type { Shape } from './generated/barrel';\nexport declare function make(): Shape;",
        'use.ts': "import { make } from './make';\nmake().area;",
        'newSyntax.ts': "import { x } from 'x';\n\nexport interface Box<in out T> {}",
        'b.ts': 'export const b = 1;',
        'augment.ts': "import { b } from './b';\ndeclare global { interface Window { b: typeof b } }",
      },
      [
        ['follows a member through a git-ignored barrel', { 'a.ts': ['area', 'size'] }, 'make.ts use.ts'],
        ['widens if an importer declares globals', { 'b.ts': ['1', '2'] }, WHOLE_PROJECT, 'augment.ts'],
      ],
    );
    testEdits(
      { 'a.ts': 'export const a = 1;', 'b.ts': 'export {};\nimport { x from ;', 'c.ts': "import { x } from './b';" },
      [['counts a file with an unparsable import as importing everything', { 'a.ts': ['1', '2'] }, 'b.ts c.ts', '']],
    );
  });

  describe('workspace packages', () => {
    const project = {
      'core/package.json': JSON.stringify({
        name: '@demo/core',
        exports: {
          '.': { types: './dist/esm/index.d.ts', default: './dist/esm/index.js' },
          './x/*': './output/parts/*.js',
        },
        imports: { '#own': './dist/own.js' },
      }),
      'core/tsconfig.json': '{ "compilerOptions": { "rootDir": "code", "outDir": "output" } }',
      'core/src/index.ts': "export const measure = 1;\nimport { own } from '#own';",
      'core/src/own.ts': 'export const own = 1;',
      'core/src/unused.ts': 'export const unused = 1;',
      'core/code/parts/part.ts': 'export const part = 1;',
      'bundle/package.json': '{ "name": "bundle", "main": "dist/bundle.min.js" }',
      'bundle/src/entry.ts': 'export const entry = 1;',
      'app/package.json': '{ "dependencies": { "alias": "file:../bundle", "left-pad": "1" } }',
      'app/root.ts': "import { measure } from '@demo/core';",
      'app/part.ts': "import { part } from '@demo/core/x/part';",
      'app/entry.ts':
        "import { entry } from 'alias';\nimport pad from 'left-pad';\nimport './missing';\nimport 'other';",
      'app/main.ts': "import {\n  x,\n} from './entry';\nimport y from './part';",
    };
    testEdits(project, [
      ['maps unbuilt output by convention', { 'core/src/index.ts': ['1', '2'] }, 'app/root.ts'],
      [
        'maps a subpath pattern through outDir',
        { 'core/code/parts/part.ts': ['1', '2'] },
        'app/part.ts app/main.ts',
        'app/part.ts',
      ],
      [
        'follows subpath imports',
        { 'core/src/own.ts': ['1', '2'] },
        'core/src/index.ts app/root.ts',
        'core/src/index.ts',
      ],
      ['leaves out a source that no entry point imports', { 'core/src/unused.ts': ['1', '2'] }, ''],
      [
        'takes the whole package for a bundle with no source',
        { 'bundle/src/entry.ts': ['1', '2'] },
        'app/entry.ts app/main.ts',
        'app/entry.ts',
      ],
    ]);

    testEdits(
      {
        'ui/package.json': '{ "name": "ui" }',
        'ui/jsx-runtime.ts': 'export const jsx = 1;',
        'app/tsconfig.json': '{ "compilerOptions": { "jsxImportSource": "ui" } }',
        'app/page.tsx': 'export const page = <p />;',
        'pragma.tsx': '/** @jsxImportSource ui */\nexport const page = <p />;',
      },
      [
        [
          'follows the implicit import of a JSX runtime',
          { 'ui/jsx-runtime.ts': ['1', '2'] },
          'app/page.tsx pragma.tsx',
          '',
        ],
      ],
    );

    it('maps output files to their sources', () => {
      const view = createMemoryView(project);
      assert.equal(
        findSourceFile(toAbsolutePath('core/dist/esm/index.d.ts'), view),
        toAbsolutePath('core/src/index.ts'),
      );
      assert.equal(findSourceFile(toAbsolutePath('bundle/dist/bundle.min.js'), view), undefined);
      assert.equal(findBuiltPackage(toAbsolutePath('core/src/own.ts'), view)?.name, '@demo/core');
    });

    it('resolves the imports of one file', async () => {
      const imports = await new DependencyGraph().resolveImports(
        toAbsolutePath('app/entry.ts'),
        createMemoryView(project),
      );
      assert.deepEqual(
        imports.map(({ resolution, isDeclaredDependency }) => [resolution.kind, isDeclaredDependency]),
        [
          ['workspace', true],
          ['package', true],
          ['unresolved', false],
          ['package', false],
        ],
      );
    });

    it('finds the importers of an installed package, with distances and the imports that lead to it', async () => {
      const { files } = await new DependencyGraph().findPackageImporters(['left-pad'], createMemoryView(project), {});
      assert.deepEqual(
        files.map(({ file, distance, imports }) => [
          toProjectPath(file),
          distance,
          imports.map(({ startLine, endLine }) => [startLine, endLine]),
        ]),
        [
          ['app/entry.ts', 1, [[1, 1]]],
          ['app/main.ts', 2, [[0, 2]]],
        ],
      );
    });
  });

  describe('Python', () => {
    testCutOff('a.py', { 'b.py': 'import a' }, [
      ['"""One."""\nx = 1  # why\n', 'One', 'Two', false],
      ['def f() -> int:\n    return 1\n', '    return 1', '    # Why.\n    y = 2\n    return y', false],
      ['class A:\n    def f(self) -> int:\n        return self.x\n', 'self.x', 'self.y', false],
      ['def f():\n    return 1\n', '1', '""', true],
      ['x = []  # type: list[int]\n', 'int', 'str', true],
      ['class A:\n    def f(self) -> None:\n        y = 1\n        self.x = y\n', '1', '""', true],
      ['class A:\n    def f(this) -> None:\n        with one() as this.x: pass\n', 'one', 'two', true],
      ['def f() -> None:\n    global x\n    x = 1\n', '1', '""', true],
      ['async def f() -> T:\n    return x\n', 'return', 'yield', true],
      ['class P(Protocol):\n    def f(self) -> int: return 1\n', 'return 1', '...', true],
      ['def f() -> None:\n    x()\n', 'x()', 'import y.z', true],
      ['class A:\n    x = 1\n    y = 2\n', '    y', 'y', true],
    ]);
    const importersOfText = 'pkg/__init__.py named.py title.py dotted.py star.py holder.py child.py crate.py bin/tool';
    testEdits(
      {
        'pkg/__init__.py': 'from .text import *\n',
        'pkg/text.py':
          'def cap(x): return str(x)\ndef size(x) -> int: return 1\nclass Box:\n    def __init__(self, n): pass\n    def open(self, wide) -> None: ...\n',
        'named.py': 'from pkg.text import (\n    cap as upper,  # why\n)\ntitle = upper("")\n',
        'title.py': 'from named import title\n',
        'dotted.py': 'from pkg import text\ntext.size(1)\n',
        'star.py': 'from pkg import size\n',
        'holder.py': 'import pkg.other\ndef f(box): box.open(1)\n',
        'child.py': 'from pkg.text import Box\nclass Crate(Box): pass\n',
        'crate.py': 'from child import Crate\n',
        'stranger.py': 'import json\ndef cap(): pass\n',
        'bin/tool': '#!/usr/bin/env python\nfrom pkg.text import cap\n',
        'libs/units/src/units/length.py': 'def to_metres(feet): ...\n',
        'tools/report.py': 'from units.length import to_metres\n',
      },
      [
        [
          'follows a function into modules and scripts',
          { 'pkg/text.py': ['cap(x)', 'cap()'] },
          importersOfText,
          'named.py bin/tool',
        ],
        [
          'follows submodules and stars',
          { 'pkg/text.py': ['def size', 'def length'] },
          importersOfText,
          'dotted.py star.py',
        ],
        ['follows a method by its name', { 'pkg/text.py': ['wide', 'wide, far'] }, importersOfText, 'holder.py'],
        [
          'follows a constructor into subclasses',
          { 'pkg/text.py': ['self, n', 'self'] },
          importersOfText,
          'child.py crate.py',
        ],
        [
          'distinguishes a submodule from a standard module',
          { 'libs/units/src/units/__init__.py': '', 'libs/units/src/units/json.py': '' },
          'tools/report.py',
        ],
        ['finds the importers of a shadowed module', { 'child/__init__.py': '' }, 'crate.py'],
        ['finds the importers of a stub', { 'typings/child.pyi': '' }, 'crate.py'],
        ['finds the importers of a deleted module', { 'child.py': null }, 'crate.py'],
        [
          'matches an unknown search path by suffix',
          { 'libs/units/src/units/length.py': ['to_', 'in_'] },
          'tools/report.py',
        ],
        [
          'widens for builtins',
          { '__builtins__.pyi': 'cap: int' },
          WHOLE_PROJECT,
          'pkg/text.py named.py stranger.py bin/tool',
        ],
      ],
    );
    testEdits(
      {
        'p/a.py': 'x = 1',
        'p/q/b.py': 'from .. import a\na.x',
        'p/q/c.py': 'def f():\n    from ..a import x',
        'p/q/d.py': 'from . import a\nx',
      },
      [['follows relative imports', { 'p/a.py': ['1', '2'] }, 'p/q/b.py p/q/c.py']],
    );

    it('recognizes declared dependencies', async () => {
      const view = createMemoryView({
        'pyproject.toml':
          '[project]\ndependencies = ["PyYAML>=6"]\n[dependency-groups]\ndev = ["pytest"]\n[tool.poetry.dependencies]\nPillow = "1"',
        'requirements.txt': 'python-dateutil==2\n',
        'a.py': 'import yaml, pytest, PIL.Image, dateutil, numpy',
      });
      const imports = await new DependencyGraph().resolveImports(toAbsolutePath('a.py'), view);
      assert.deepEqual(
        imports.map(({ isDeclaredDependency }) => isDeclaredDependency),
        [true, true, true, true, false],
      );
    });
  });

  describe('Go', () => {
    testCutOff('a.go', { 'b.go': 'package a' }, [
      ['package a\n// One.\nfunc F() int { return 1 }\n', 'One', 'Two', false],
      ['package a\nfunc F() int { return 1 }\n', '1', '2', false],
      ['package a\nfunc F(f string, a ...any) { one(f, a...) }\n', 'one', 'fmt.Printf', true],
      ['//go:build linux\n\npackage a\n', 'linux', 'never', true],
      ['package a\n//go:embed a.txt\nvar s string\n', 'a.txt', 'b.txt', true],
      ['package a\n// int one();\nimport "C"\n', 'one', 'two', true],
    ]);
    const importersOfLib = 'lib/b.go lib/a_test.go app/main.go tool/main.go';
    testEdits(
      {
        'go.mod': 'module example.com/m // comment\n',
        'lib/a.go':
          'package lib\nfunc Size(s string) int { return 1 }\ntype Box struct{}\nfunc (b *Box) Open() {}\nfunc New() *Box { return nil }\n',
        'lib/b.go': 'package lib\nvar N = Size("")\n',
        'lib/a_test.go': 'package lib\nvar helper = 1\n',
        'app/main.go':
          'package main\nimport (\n\t"fmt"\n\tl "example.com/m/lib"\n)\nfunc main() { fmt.Println(l.New()) }\n',
        'tool/go.mod': 'module tool\nrequire other.org/x v0.0.0\nreplace (\n\tother.org/x v0.0.0 => ../\n)\n',
        'tool/main.go': 'package main\nimport "other.org/x/lib"\nvar n = lib.Size("")\n',
        'other/a.go': 'package other\nfunc Size() {}\n',
      },
      [
        [
          'follows a function into its package and through replace',
          { 'lib/a.go': ['s string', 's int'] },
          importersOfLib,
          'lib/b.go tool/main.go',
        ],
        ['follows a method to the users of its type', { 'lib/a.go': ['Open', 'Close'] }, importersOfLib, 'app/main.go'],
        [
          'follows the names of a deleted file',
          { 'lib/a.go': null },
          importersOfLib,
          'lib/b.go app/main.go tool/main.go',
        ],
        ['keeps a test file from affecting other files', { 'lib/a_test.go': ['1', '2'] }, ''],
      ],
    );
  });

  describe('C and C++', () => {
    testCutOff('a.h', { 'b.c': '#include "a.h"\n' }, [
      ['/* One. */\nint f(void);\n', 'One', 'Two', false],
      ['static inline int f(void) { return 1; }\n', '1', '2', false],
      ['constexpr int f() { return 1; }\n', '1', '2', true],
      ['API_CONSTEXPR int f() { return 1; }\n', '1', '2', true],
      ['auto f() { return 1; }\n', '1', '2.0', true],
      ['template <class T> struct S { int f(T t) { return t.a; } };\n', 't.a', 't.b', true],
      ['int f() {\n#define N 1\nreturn 0; }\n', '1', '2', true],
      ['#define F(x) x\n', 'F(', 'F (', true],
    ]);
    testEdits(
      {
        'inc/a.h': 'int size(void);\n',
        'inc/b.h': '#include "a.h"\n',
        'a.c': '#include <inc/b.h>\nint n = size();\n',
        'b.c': 'int table[] = {\n#include "tables/ops.def"\n};\n',
        'x/tables/ops.def': '#include "../more.txt"\n',
        'x/more.txt': '1,',
        'x/inner.h': 'int inner;',
        'x/outer.inc': '#include "inner.h"\n',
        'c.c': '#  include "outer.inc"\n',
        'compile_flags.txt': '-include\nforced.h\n',
        'forced.h': 'int forced;',
      },
      [
        ['follows a header through another', { 'inc/a.h': ['void', 'int n'] }, 'inc/b.h a.c', 'a.c'],
        ['follows an include inside an initializer', { 'x/tables/ops.def': '2,' }, 'b.c'],
        ['follows a header through a file of another type', { 'x/inner.h': ['int', 'char'] }, 'x/outer.inc c.c', ''],
        ['follows a file that only an included table names', { 'x/more.txt': '2,' }, 'x/tables/ops.def b.c', ''],
        ['finds nothing for a translation unit', { 'a.c': ['n =', 'm ='] }, ''],
        ['widens for a forced include', { 'forced.h': ['int', 'char'] }, WHOLE_PROJECT, ''],
      ],
    );
    testEdits({ 'a.h': 'int a;', 'b.c': '#include HEADER\nint b = a;\n', 'c.c': '' }, [
      ['counts a computed include as including everything', { 'a.h': ['int', 'char'] }, 'b.c'],
    ]);
  });

  describe('any language', () => {
    const chain = {
      'a.ts': 'export const a = 1;',
      'c.ts': "import { b } from './b';",
      'b.ts': "import { a } from './a';\nexport const b = a;",
    };
    const edit: Edits = { 'a.ts': ['1', '2'] };

    it('widens to the files of the same language if it has no adapter', async () => {
      const { changes, editedProject } = applyEdits({ ...chain, 'a.rb': '', 'b.rb': '' }, { 'a.rb': 'x' });
      const { kind, files } = await new DependencyGraph().findAffected(
        changes,
        createMemoryView(editedProject),
        options,
      );
      assert.deepEqual([kind, files.map(({ file }) => toProjectPath(file))], ['project', ['b.rb']]);
    });

    it('updates the graph when sources and configuration change', async () => {
      const graph = new DependencyGraph();
      assert.deepEqual(await findAffected(chain, edit, graph), ['b.ts', 'c.ts']);
      const aliased = { ...chain, 'b.ts': "import { a } from 'alias';" };
      assert.deepEqual(await findAffected(aliased, edit, graph), []);
      const configured = { ...aliased, 'tsconfig.json': '{ "compilerOptions": { "paths": { "alias": ["./a"] } } }' };
      assert.deepEqual(await findAffected(configured, edit, graph), ['b.ts', 'c.ts']);
      delete configured['c.ts'];
      assert.deepEqual(await findAffected(configured, edit, graph), ['b.ts']);
    });

    it('applies no cut-off if the earlier text is unknown', async () => {
      const changes = [{ file: toAbsolutePath('a.ts'), before: undefined, after: chain['a.ts'] }];
      assert.equal(
        (await new DependencyGraph().findAffected(changes, createMemoryView(chain), options)).files.length,
        2,
      );
    });

    it('reads no other file for a cut-off or for prose', async () => {
      const { changes, editedProject } = applyEdits(chain, { 'a.ts': [';', '; // Why.'], 'notes.md': 'a' });
      const view = { ...createMemoryView(editedProject), getCode: () => assert.fail('parsed an unchanged file') };
      assert.deepEqual(await new DependencyGraph().findAffected(changes, view, options), {
        kind: 'complete',
        files: [],
      });
    });

    it('keeps finished summaries when it is aborted', async () => {
      const importers = Array.from({ length: 600 }, (_, index) => [`aborted${index}.ts`, "import { a } from './a';"]);
      const { changes, editedProject } = applyEdits({ ...chain, ...Object.fromEntries(importers) }, edit);
      const [graph, controller, view] = [new DependencyGraph(), new AbortController(), createMemoryView(editedProject)];
      let readCount = 0;
      const getCode = (file) => {
        if (++readCount === 500) controller.abort();
        return view.getCode(file);
      };
      await assert.rejects(
        graph.findAffected(changes, { ...view, getCode }, { ...options, signal: controller.signal }),
        { name: 'AbortError' },
      );
      assert.equal((await graph.findAffected(changes, { ...view, getCode }, options)).files.length, 602);
      assert.ok(readCount < 500 + 400, `${readCount} reads`);
    });

    it('follows symlinks to a deleted file and to a directory', async () => {
      const root = createTemporaryDirectory();
      mkdirSync(path.join(root, 'lib'));
      const links = [path.join(root, 'link.ts'), path.join(root, 'linked')];
      symlinkSync(path.join('lib', 'b.ts'), links[0]);
      symlinkSync('lib', links[1]);
      const project = {
        'lib/b.ts': 'export const b = 1;',
        'c.ts': "import { b } from './link';",
        'd.ts': "import { b } from './linked/b';",
      };
      const { changes, editedProject } = applyEdits(project, { 'lib/b.ts': null }, root);
      const view = createMemoryView(editedProject, root, links);
      const { files } = await new DependencyGraph().findAffected(changes, view, options);
      assert.deepEqual(
        files.map(({ file }) => toProjectPath(file, root)),
        ['c.ts', 'd.ts'],
      );
      assert.equal((await new DependencyGraph().findNearest(changes, view, options)).length, 2);
    });

    it('finds the importer of a name that any text replaces', async () => {
      const importers = {
        tsx: "import { gone } from './a';",
        py: 'from a import gone',
        go: 'package a\nvar x = gone',
        c: '#include "a.c"\nint x = gone;',
      };
      const originals = {
        tsx: 'export const gone = 1;',
        py: 'gone = 1',
        go: 'package a\nvar gone = 1',
        c: 'int gone;',
      };
      const tokens =
        'export default class def func const import from type x ( ) [ ] { } < > </ /> ` ${ " / * = => : , . @ ; # \\ \n \t'.split(
          ' ',
        );
      const texts = fc.array(fc.constantFrom(...tokens), { maxLength: 30 }).map((list) => list.join(' '));
      const property = fc.asyncProperty(fc.constantFrom('tsx', 'py', 'go', 'c'), texts, async (extension, text) => {
        const project = { [`a.${extension}`]: originals[extension], [`b.${extension}`]: importers[extension] };
        assert.deepEqual(await findNearest(project, { [`a.${extension}`]: text }), [`b.${extension}`]);
        assert.equal((await findAffected(project, { [`a.${extension}`]: text })).length, 1);
      });
      await fc.assert(property, { seed: 1, numRuns: 300 });
    });

    it("has every edge that TypeScript's own resolver finds", async () => {
      const files = ['a.ts', 'a.tsx', 'a.d.ts', 'a.js', 'a.mts', 'a.json', 'a/index.ts', 'b.ts', 'index.ts'].flatMap(
        (name) => ['', 'src/', 'src/x/', 'other/'].map((directory) => directory + name),
      );
      const specifiers = ['./', '../', './x/', '../other/', '@/', 'x/', '', '#', 'self/', 'self/sub/'].flatMap(
        (prefix) => ['a', 'a.js', 'a.mjs', 'a.json', 'a/index', 'b', 'b.js'].map((name) => prefix + name),
      );
      const compilerOptions = fc.record(
        {
          moduleResolution: fc.constantFrom('bundler', 'nodenext'),
          baseUrl: fc.constantFrom('.', 'src'),
          paths: fc.constantFrom({ '@/*': ['./src/*', './other/*'] }, { '*': ['./x/*'], a: ['./b.ts'] }),
          rootDirs: fc.constant(['src', 'other']),
          outDir: fc.constant('output'),
        },
        { requiredKeys: ['moduleResolution'] },
      );
      const manifest = JSON.stringify({
        name: 'self',
        exports: { './*': { types: './src/*', default: './other/*' }, './sub/*': './output/x/*.js' },
        imports: { '#*': ['./src/x/*.js'], '#b': { node: './b.js', default: './other/b.js' } },
      });
      let edgeCount = 0;
      const property = fc.asyncProperty(fc.subarray(files, { minLength: 8 }), compilerOptions, async (names, json) => {
        const allSpecifiers = [...specifiers, '.', '..'];
        const project = {
          ...Object.fromEntries(names.map((name) => [name, 'export {};'])),
          'src/main.ts': allSpecifiers.map((specifier) => `import {} from '${specifier}';`).join('\n'),
          'package.json': manifest,
          'tsconfig.json': JSON.stringify({ compilerOptions: json }),
        };
        const view = createMemoryView(project);
        const host = {
          fileExists: (file) => view.getText(path.resolve(file)) !== undefined,
          readFile: (file) => view.getText(path.resolve(file)),
          readDirectory: () => [],
          useCaseSensitiveFileNames: true,
        };
        const configuration = { compilerOptions: { ...json, rootDir: 'src', resolveJsonModule: true, allowJs: true } };
        const parsed = ts.parseJsonConfigFileContent(
          configuration,
          host,
          PROJECT_ROOT,
          undefined,
          toAbsolutePath('tsconfig.json'),
        );
        const importer = toAbsolutePath('src/main.ts');
        for (const { specifier, resolution } of await new DependencyGraph().resolveImports(importer, view)) {
          const expected = ts.resolveModuleName(specifier, importer, parsed.options, host).resolvedModule
            ?.resolvedFileName;
          if (!expected) continue;
          edgeCount++;
          assert.ok(resolution.files?.includes(path.resolve(expected)), `${specifier} resolves to ${expected}`);
        }
      });
      await fc.assert(property, { seed: 1, numRuns: 60 });
      assert.ok(edgeCount > 1000, `${edgeCount} edges`);
    });
  });
});
