// Navigation lists what the server could not resolve, and reaches users in other packages.
import { runCase } from '../support/cases';

const tsconfig = '{ "compilerOptions": { "strict": true, "noEmit": true, "module": "preserve", "types": [] } }';

for (const server of ['typescript7', 'typescript-language-server'] as const) {
  describe(`incomplete navigation with ${server}`, () => {
    it('lists the users behind an unresolved import, and no other symbol of the same name', () =>
      runCase(
        String.raw`
        > lsp {"operation":"findReferences","symbol":"useForm","filePath":"lib/index.ts"}
        = ^1 reference in 1 file\n[^]*^Possible: 6 uses
        = ^app/aliased.ts\n  1:10 .*\n  2:1 use\(\);$
        = ^app/named.ts\n  1:10 .*\n  2:1 .*\n  3:22 .*$
        = ^app/namespace.ts\n  2:5 lib.useForm\(\);$
        ! other/|Incomplete
        > lsp {"operation":"findReferences","symbol":"Form.reset"}
        = ^Possible: 1 use.*\napp/named.ts\n  2:11
        ! other/
        > lsp {"operation":"incomingCalls","symbol":"useForm","filePath":"lib/index.ts"}
        = ^Possible: 3 uses.*\napp/aliased.ts\n  2:1 .*\napp/named.ts\n  2:1
        > lsp {"operation":"goToDefinition","symbol":"useForm","filePath":"app/named.ts","line":2}
        = ^No definitions.*import that does not resolve
        > lsp {"operation":"readSymbol","symbol":"useForm","filePath":"app/named.ts"}
        = ^Refused: .* finds no declaration of useForm
        > refactor {"operation":"rename","symbol":"useForm","filePath":"lib/index.ts","newName":"createForm"}
        = ^Renamed useForm to createForm, editing 1 file: lib/index.ts$
        = ^Possible: 6 uses.*left unchanged$
        -- tsconfig.json --
        ${tsconfig}
        -- lib/index.ts --
        export class Form { reset() {} }
        export function useForm() { return new Form(); }
        -- app/named.ts --
        import { useForm } from '#forms';
        useForm().reset();
        export const all = { useForm };
        -- app/aliased.ts --
        import { useForm as use } from '~/forms';
        use();
        -- app/namespace.ts --
        import * as lib from '~/forms';
        lib.useForm();
        -- other/own.ts --
        export function useForm() { return { reset() {} }; }
        -- other/use.ts --
        import { useForm } from './own';
        useForm().reset(); // useForm
        `,
        { server },
      ));

    it('reads a symbol without its neighbours', () =>
      runCase(
        String.raw`
        > lsp {"operation":"readSymbol","symbol":"twice"}
        = ^a.ts:2-2 .*\nexport const twice .*$
        > lsp {"operation":"readSymbol","symbol":"product"}
        = ^a.ts:5-9 .*\n/\*\n.*\n\*/\n
        > lsp {"operation":"readSymbol","symbol":"Box.height"}
        = ^a.ts:13-14 .*\n  // In pixels.\n  height = 2;$
        -- tsconfig.json --
        ${tsconfig}
        -- a.ts --
        /** @internal */ export function other(): number { return 1; }
        export const twice = (n: number) => n * 2;
        export const area = 2
          * 3;
        /*
          A comment without asterisks.
        */
        export const product = 2
          * 3;
        declare const input: any;
        export class Box {
          @input width = 1;
          // In pixels.
          height = 2;
        }
        `,
        { server },
      ));
  });
}

for (const typescript of [5, 7] as const) {
  for (const isBuilt of [true, false]) {
    it(`reaches the users of a package that is ${isBuilt ? '' : 'not '}built, on TypeScript ${typescript}`, () =>
      runCase(
        String.raw`
        setup mkdir node_modules/@demo && ln -s ../../packages/core node_modules/@demo/core
        setup ${isBuilt ? 'node node_modules/typescript/bin/tsc -p packages/core' : 'true'}
        > lsp {"operation":"findReferences","filePath":"packages/core/src/measure.ts","symbol":"measure"}
        = ^packages/view/src/index.ts\n  1:10 .*\n  2:22
        ! ^(Possible|Incomplete)
        > lsp {"operation":"findReferences","symbol":"Ruler.reset"}
        = ^packages/view/src/index.ts\n  3:13
        ! ^(Possible|Incomplete)
        > refactor {"operation":"rename","filePath":"packages/core/src/measure.ts","symbol":"measure","newName":"size"}
        = ^Renamed measure to size, editing 2 files
        $ cat packages/view/src/index.ts
        = ^import \{ size, Ruler \}.*\n.* = size\(
        -- .gitignore --
        dist
        node_modules
        -- package.json --
        { "private": true, "workspaces": ["packages/*"] }
        -- packages/core/package.json --
        { "name": "@demo/core", "type": "module", "exports": { ".": { "types": "./dist/index.d.ts", "default": "./dist/index.js" } } }
        -- packages/core/tsconfig.json --
        { "compilerOptions": { "module": "nodenext", "declaration": true, "rootDir": "src", "outDir": "dist", "types": [] }, "include": ["src"] }
        -- packages/core/src/index.ts --
        export * from './measure.js';
        -- packages/core/src/measure.ts --
        export const measure = (text: string): number => text.length;
        export class Ruler { reset(): void {} }
        -- packages/view/package.json --
        { "name": "@demo/view", "type": "module", "dependencies": { "@demo/core": "*" } }
        -- packages/view/tsconfig.json --
        { "compilerOptions": { "module": "nodenext", "noEmit": true, "types": [] }, "include": ["src"] }
        -- packages/view/src/index.ts --
        import { measure, Ruler } from '@demo/core';
        export const width = measure('title');
        new Ruler().reset();
        `,
        { typescript },
      ));
  }
}

for (const server of ['ty', 'pyright'] as const) {
  it(`lists the Python users behind an unresolved import with ${server}`, () =>
    runCase(
      String.raw`
      > lsp {"operation":"findReferences","symbol":"to_metres","filePath":"libs/units/src/units/length.py"}
      = ^Possible: 5 uses
      = ^tools/report.py\n  1:26 .*\n  3:7 .*\n  4:5 .*\n
      = ^tools/short.py\n  1:26 .*\n  2:1 convert\(1\)$
      ! own.py
      > lsp {"operation":"goToDefinition","symbol":"to_metres","filePath":"tools/report.py","line":3}
      = ^No definitions
      > lsp {"operation":"goToDefinition","symbol":"fetch"}
      = ^No definitions
      -- tools/first.py --
      from absent import fetch
      -- tools/second.py --
      from absent import fetch
      -- libs/units/src/units/__init__.py --
      -- libs/units/src/units/length.py --
      def to_metres(feet: float) -> float:
          return feet * 0.3048
      -- tools/report.py --
      from units.length import to_metres

      print(to_metres(3))
      map(to_metres, [])
      -- tools/short.py --
      from units.length import to_metres as convert
      convert(1)
      -- tools/own.py --
      def to_metres(): ...
      to_metres()
      dict(to_metres=1)  # to_metres
      `,
      { server },
    ));
}

describe('incomplete navigation in Go and C', () => {
  it('reaches a module outside go.work that uses the library through `replace`', () =>
    runCase(String.raw`
      > lsp {"operation":"findReferences","filePath":"lib/lib.go","symbol":"Greet"}
      = ^2 references in 2 files\n[^]*^tool/main.go\n  5:27
      > refactor {"operation":"rename","filePath":"lib/lib.go","symbol":"Greet","newName":"Welcome"}
      = ^Renamed Greet to Welcome, editing 2 files: lib/lib.go, tool/main.go$
      -- go.work --
      go 1.22

      use ./lib
      -- lib/go.mod --
      module example.com/lib

      go 1.22
      -- lib/lib.go --
      package lib

      func Greet() string { return "hello" }
      -- tool/go.mod --
      module example.com/tool

      go 1.22

      require example.com/lib v0.0.0

      replace example.com/lib => ../lib
      -- tool/main.go --
      package main

      import "example.com/lib"

      func main() { println(lib.Greet()) }
      `));

  it('lists values and variants behind a build tag', () =>
    runCase(String.raw`
      > lsp {"operation":"findReferences","filePath":"default.go","symbol":"total"}
      = ^Possible: 2 uses.*\ntagged.go\n  5:6 .*\n  7:12 var Hook = total$
      -- go.mod --
      module sum

      go 1.22
      -- default.go --
      //go:build !integration

      package sum

      func total() int { return 1 }
      -- tagged.go --
      //go:build integration

      package sum

      func total() int { return 2 } // total

      var Hook = total
      `));

  it('lists uses in an inactive region and in a macro body', () =>
    runCase(String.raw`
      > lsp {"operation":"findReferences","filePath":"point.h","symbol":"point.x"}
      = ^  5:13 return p->x;$
      = ^  2:21 .*GET
      > lsp {"operation":"findReferences","filePath":"point.h","symbol":"go"}
      = ^  8:22 .*hook
      ! ^  9:
      -- compile_flags.txt --
      -xc
      -- point.h --
      struct point { int x; };
      void go(void);
      -- main.c --
      #include "point.h"
      #define GET(p) (p)->x
      #ifdef __APPLE__
      int get(struct point *p) {
        return p->x;
      }
      #if 0
      void (*hook)(void) = go;
      char *label = "go"; /* go */
      #endif
      #endif
      `));
});

it('refuses to move the target of a symbolic link', () =>
  runCase(
    String.raw`
    setup mkdir lib && ln -s b.ts link.ts && ln -s ../link.ts lib/chained.ts && ln -s gone.ts dangling.ts
    > refactor {"operation":"renameFile","filePath":"b.ts","newPath":"b2.ts"}
    = ^Refused: moving b.ts would break the symbolic links to it: lib/chained.ts, link.ts\.
    $ rm link.ts lib/chained.ts use.ts
    > refactor {"operation":"renameFile","filePath":"b.ts","newPath":"b2.ts"}
    = ^Moved b.ts to b2.ts
    -- tsconfig.json --
    ${tsconfig}
    -- b.ts --
    export const b = 1;
    -- use.ts --
    export { b } from './link';
    `,
    { server: 'typescript7' },
  ));
