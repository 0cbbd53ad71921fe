// The catalog's main servers with no configuration, and entries in Claude Code's style that run the same programs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { installPythonServer, installTypescript, createTemporaryDirectory, writeFiles } from '../support/projects';
import { languageServerScript } from '../support/servers';
import { getGoEnvironment, programs } from '../support/tools';
import { openWorkbench } from '../support/workbench';

const typescript = {
  files: {
    'lib.ts': 'export function total(a: number) {\n  return a;\n}\n',
    'use.ts': "import { total } from './lib';\ntotal(1);\n",
    'tsconfig.json': '{}',
  },
  edit: ['a: number', 'a: number, b: number'],
  references: 3,
};
const python = {
  files: {
    'lib.py': 'def total(a: int) -> int:\n    return a\n',
    'use.py': 'from lib import total\n\ntotal(1)\n',
    'pyrightconfig.json': '{}',
  },
  edit: ['a: int', 'a: int, b: int'],
  references: 3,
};
const go = {
  files: {
    'lib.go': 'package cart\n\nfunc total(a int) int {\n\treturn a\n}\n',
    'use.go': 'package cart\n\nvar Sum = total(1)\n',
    'go.mod': 'module cart\n\ngo 1.21\n',
  },
  edit: ['a int', 'a int, b int'],
  references: 2,
};
const c = {
  files: { 'lib.h': 'int total(int a);\n', 'use.c': '#include "lib.h"\nint sum(void) { return total(1); }\n' },
  edit: ['int a', 'int a, int b'],
  references: 2,
};
const createPluginEntry = (command: string, extensionToLanguage: object, ...args: string[]) => ({
  command,
  args,
  extensionToLanguage,
});
const tsPlugin = createPluginEntry('typescript-language-server', { '.ts': 'typescript' }, '--stdio');

describe('servers that are detected automatically', () => {
  let parentDirectory: string;
  let env: Record<string, string>;
  let projectCount = 0;
  const createRoot = (files: Record<string, string>) =>
    writeFiles(path.join(parentDirectory, `project${projectCount++}`), files);

  before(() => {
    parentDirectory = createTemporaryDirectory('toolchains');
    const bin = path.join(parentDirectory, 'bin');
    mkdirSync(bin);
    symlinkSync(languageServerScript, path.join(bin, 'typescript-language-server'));
    symlinkSync(programs.pyrightLangserver(), path.join(bin, 'pyright-langserver'));
    symlinkSync(programs.clangd(), path.join(bin, 'clangd'));
    env = { ...getGoEnvironment(), PATH: bin + path.delimiter + getGoEnvironment().PATH };
  });
  after(() => rmSync(parentDirectory, { recursive: true, force: true, maxRetries: 3 }));

  async function runInProject(
    root: string,
    callback: (call: (tool: string, input: object) => Promise<string>) => Promise<void>,
  ) {
    const workbench = await openWorkbench({ root });
    const session = workbench.sessions.open({ id: 'found', agent: 'test', view: 'disk', env });
    try {
      await callback((tool, input) => workbench.call(tool, input, session));
      return workbench.sessions.getStatus().servers.map(({ name }) => name);
    } finally {
      await workbench.dispose();
    }
  }

  const cases = [
    { title: 'TypeScript 7', ...typescript, compiler: 7, builtIn: 'typescript' },
    { title: 'TypeScript 5', ...typescript, compiler: 5, builtIn: 'typescript' },
    {
      title: 'typescript-language-server beside TypeScript 7, which has no tsserver',
      ...typescript,
      compiler: 7,
      entry: tsPlugin,
    },
    { title: 'pyright', ...python, entry: createPluginEntry('pyright-langserver', { '.py': 'python' }, '--stdio') },
    { title: 'gopls', ...go, builtIn: 'gopls' },
    { title: 'gopls', ...go, entry: createPluginEntry('gopls', { '.go': 'go' }) },
    { title: 'clangd', ...c, builtIn: 'clangd' },
    {
      title: 'clangd',
      ...c,
      entry: createPluginEntry('clangd', { '.c': 'c', '.h': 'c', '.C': 'cpp' }, '--background-index'),
    },
  ] as any[];
  for (const { title, files, edit, references, compiler, builtIn, entry } of cases) {
    it(`${title}, ${entry ? 'configured' : 'built in'}: finds every reference at once, and a new error in another file`, async () => {
      const root = createRoot({
        ...files,
        ...(entry && { '.lsp.json': JSON.stringify({ lspServers: { theirs: entry } }) }),
      });
      if (compiler) installTypescript(root, compiler);
      const [filePath] = Object.keys(files);
      const names = await runInProject(root, async (call) => {
        const found = await call('lsp', { operation: 'findReferences', symbol: 'total', filePath });
        assert.match(found, new RegExp(`^${references} references in 2 files\n(?!.*Incomplete:)`, 's'));
        await call('edit', { edits: [{ filePath, oldText: edit[0], newText: edit[1] }], scope: 'none' });
        assert.match(await call('check', {}), /^New problems: 1 in 1 file\nuse\.(?!.*Unverified:)/s);
      });
      assert.deepEqual(names, [builtIn ?? 'theirs']);
    });
  }

  for (const server of ['ty', 'pyright'] as const) {
    it(`${server} resolves the packages of each Python project's own environment, and no other's`, async () => {
      const root = createRoot({ 'a/main.py': 'import only_in_a\n', 'b/main.py': 'import only_in_a\n' });
      for (const name of ['a', 'b']) installPythonServer(path.join(root, name), server);
      const sitePackagesArgs = ['-c', 'import site; print(site.getsitepackages()[0], end="")'];
      writeFiles(execFileSync(path.join(root, 'a/.venv/bin/python'), sitePackagesArgs, { encoding: 'utf8' }), {
        'only_in_a.py': '',
      });
      const names = await runInProject(root, async (call) => {
        const unresolved = /error .*only_in_a/;
        assert.match(await call('lsp', { operation: 'diagnostics', filePath: 'b/main.py' }), unresolved);
        assert.match(await call('lsp', { operation: 'diagnostics', filePath: 'a/main.py' }), /^No problems/);
      });
      assert.deepEqual(names, [server, server]);
    });
  }
});
