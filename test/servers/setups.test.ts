import { runCase } from '../support/cases';

describe('the Python set-up', () => {
  const installPackage = (prefix: string) =>
    `echo 'def mean(values: list[int]) -> int: return 0' > "$(echo ${prefix}/lib/python3*/site-packages)/numkit.py"`;
  const createEnvironment = (prefix: string) => `python -m venv --without-pip ${prefix} && ${installPackage(prefix)}`;
  const wrongCall = `
> edit {"edits":[{"filePath":"app.py","oldText":"mean([1])","newText":"mean([1], 2)"}]}
= ^New problems: 1 in 1 file\\napp.py:3:
-- .gitignore --
.pixi
tools
-- app.py --
from numkit import mean

mean([1])
`;

  for (const server of ['ty', 'pyright', 'pyrefly'] as const) {
    it(`uses the interpreter that the project's settings name, on ${server}`, () =>
      runCase(
        `setup ${createEnvironment('tools/python')}${wrongCall}-- .vscode/settings.json --
{ "python.defaultInterpreterPath": "\${workspaceFolder}/tools/python/bin/python" }
`,
        { server },
      ));
  }

  it("uses pixi's conda environment", () =>
    runCase(
      `setup mkdir -p .pixi/envs/default/{conda-meta,bin,lib/python3.12/site-packages} && touch .pixi/envs/default/bin/python
setup ${installPackage('.pixi/envs/default')}${wrongCall}`,
    ));

  it('checks an open problem again when the environment is created', () =>
    runCase(`
      > edit {"edits":[{"filePath":"app.py","content":"import numkit\\n"}]}
      = ^New problems: 1
      $ mkdir .vscode && echo '{"python.defaultInterpreterPath": "tools/python"}' > .vscode/settings.json
      $ ${createEnvironment('tools/python')}
      > check {}
      = ^Clean:
      -- .gitignore --
      tools
      .vscode
    `));

  it("keeps pyright's configuration above a nested environment", () =>
    runCase(
      `
      setup python -m venv --without-pip apps/api/.venv
      > lsp {"operation":"diagnostics","filePath":"apps/api/main.py"}
      = ^No problems
      > edit {"edits":[{"filePath":"apps/api/main.py","oldText":"host: str","newText":"host"}]}
      = ^New problems: 1 [^]*reportMissingParameterType
      -- .gitignore --
      .venv
      -- pyrightconfig.json --
      { "extraPaths": ["shared"], "reportMissingParameterType": "error" }
      -- shared/conf.py --
      PORT = 8000
      -- apps/api/main.py --
      from conf import PORT

      def format_address(host: str):
          return f"{host}:{PORT}"
      `,
      { server: 'pyright' },
    ));
});

describe('the C set-up', () => {
  const writeDatabase = (directory: string, flags: string) =>
    `mkdir -p ${directory} && echo "[{\\"directory\\":\\"$PWD\\",\\"file\\":\\"src/main.c\\",\\"command\\":\\"cc ${flags} -c src/main.c\\"}]" > ${directory}/compile_commands.json`;
  const sources = `
-- .gitignore --
build
-- include/geo/area.h --
int area(int side);
-- src/main.c --
#include "geo/area.h"
int main(void) { return area(2); }
`;

  it('uses an ignored database in a subdirectory of the build directory', () =>
    runCase(`setup ${writeDatabase('build/debug', '-Iinclude')}
> refactor {"operation":"rename","filePath":"include/geo/area.h","symbol":"area","newName":"surface"}
= editing 2 files
> edit {"edits":[{"filePath":"include/geo/area.h","oldText":"(int side)","newText":"(int side, int other)"}]}
= ^src/main.c:2:${sources}`));

  it('follows the creation and the changes of a database', () =>
    runCase(`> edit {"edits":[{"filePath":"src/main.c","oldText":"area(2)","newText":"SIDE"}]}
! ^Clean:
$ ${writeDatabase('build/debug', '-Iinclude -DSIDE=2')}
> check {}
= ^Clean:
$ ${writeDatabase('build/debug', '-Iinclude')}
> check {}
= ^src/main.c:2:.*SIDE${sources}`));
});

describe('the Go set-up', () => {
  const breakCaller = '> edit {"edits":[{"filePath":"util/util.go","oldText":"Two()","newText":"Two(n int)"}]}';
  const createModule = (goMod: string, header = '') => `
-- go.mod --
module example.com/app

${goMod}
-- util/util.go --
package util

func Two() int { return 2 }
-- main.go --
${header}package main

import "example.com/app/util"

func main() { println(util.Two()) }
`;

  for (const ignored of ['', 'vendor']) {
    it(`loads the module again after go mod vendor repairs ${ignored ? 'an ignored' : 'the'} directory`, () =>
      runCase(`setup mkdir vendor && touch vendor/modules.txt
${breakCaller}
= ^Unverified: gopls cannot load the module: inconsistent vendoring
$ go mod vendor
> check {}
= ^main.go:5:${createModule('go 1.22\nrequire example.com/extra v0.0.0\nreplace example.com/extra => ./extra')}-- extra/go.mod --
module example.com/extra
-- .gitignore --
${ignored}
`));
  }

  it('names a module that is not downloaded', () =>
    runCase(`${breakCaller}
= ^Unverified: gopls cannot load the module: example.com/absent@v1.0.0: .*go mod download
! build tag${createModule('go 1.16\nrequire example.com/absent v1.0.0')}`));

  it("uses the build tags in the editor's settings", () =>
    runCase(`${breakCaller}
= ^main.go:7:${createModule('go 1.22', '//go:build integration\n\n')}-- .vscode/settings.json --
{ "go.buildTags": "integration" }
`));
});
