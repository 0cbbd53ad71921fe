import { runCase } from '../support/cases';

const modules = `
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
-- tool/main_windows.go --
package main

import "example.com/lib"

var greeting = lib.Greet()
`;
const addParameter = '"edits":[{"filePath":"lib/lib.go","oldText":"Greet()","newText":"Greet(name string)"}]';

describe('Go modules that are joined by `replace`', () => {
  for (const [layout, workFile] of Object.entries({
    'without go.work': '',
    'when go.work lists only the library': '-- go.work --\ngo 1.22\n\nuse ./lib // not ./tool\n',
    'when go.work lists only the importer': '-- go.work --\ngo 1.22\n\nuse "./tool"\n',
    'when go.work lists both': '-- go.work --\ngo 1.22\n\nuse (\n\t./lib\n\t./tool\n)\n',
  })) {
    it(`see each other's overlays and changes ${layout}`, () =>
      runCase(
        [
          `> edit {${addParameter},"dryRun":true}`,
          '= tool/main.go:5:',
          '> lsp {"operation":"findReferences","filePath":"lib/lib.go","symbol":"Greet"}',
          '= ^tool/main.go\\n +5:',
          `> edit {${addParameter}}`,
          '= ^New problems: 2 in 2 files',
          '= tool/main_windows.go:5:',
          "$ sed -i.bak 's/name string//' lib/lib.go",
          '> lsp {"operation":"diagnostics","filePath":"tool/main.go"}',
          '= ^No problems',
          modules + workFile,
        ].join('\n'),
      ));
  }
});
