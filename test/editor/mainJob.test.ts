import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { configureProject, invoke, createProject, type Project } from '../support/editor/inside';
import { copyDjango, copyPflag, copyRxjs } from '../support/projects';
import { repository } from '../../scripts/support/provision';
import { getGoEnvironment, packages, programs } from '../support/tools';

interface Case {
  title: string;
  /** The server's name in the catalog. */
  server: string;
  copy(root: string): void;
  /** The same program, as a `.lsp.json` would name it. */
  entry(): object;
  language: typeof typescript;
}

const typescript = {
  file: 'src/internal/util/isFunction.ts',
  extensionToLanguage: { '.ts': 'typescript' } as object,
  symbol: 'isFunction',
  references: 72,
  old: { file: 'src/old.ts', text: 'export const old = longGone;\n' },
  comment: '// A note.\n',
  anchor: 'export function isFunction',
  wrong: 'const size: number = missingName;\nvoid size;\n',
  syntaxError: 'const = ;\n',
};

const python = {
  file: 'django/utils/text.py',
  extensionToLanguage: { '.py': 'python' },
  symbol: 'capfirst',
  references: 33,
  old: { file: 'django/old.py', text: 'old = longGone\n' },
  comment: '# A note.\n',
  anchor: '# Set up regular expressions',
  wrong: 'size: int = missingName\n',
  syntaxError: 'size = = 1\n',
};

const go = {
  file: 'flag.go',
  extensionToLanguage: { '.go': 'go' },
  symbol: 'sortFlags',
  references: 3,
  old: { file: 'old/old.go', text: 'package old\n\nvar Old = longGone\n' },
  comment: '// A note.\n',
  anchor: '// sortFlags returns',
  wrong: 'var Size int = missingName\n',
  syntaxError: 'var = 1\n',
};

const node = (...args: string[]) => ({ command: process.execPath, args, env: { ELECTRON_RUN_AS_NODE: 'true' } });

const cases: Case[] = [
  {
    title: 'rxjs with TypeScript 7',
    server: 'typescript',
    copy: (root) => copyRxjs(7, root),
    entry: () => node(programs.tsc7(), '--lsp', '--stdio'),
    language: typescript,
  },
  {
    title: 'rxjs with TypeScript 5',
    server: 'typescript',
    copy: (root) => copyRxjs(5, root),
    entry: () => ({
      ...node(path.join(repository, 'node_modules/typescript-language-server/lib/cli.mjs'), '--stdio'),
      initializationOptions: { tsserver: { path: path.join(packages.typescript5(), 'lib', 'tsserver.js') } },
    }),
    language: typescript,
  },
  {
    title: 'Django with ty @linux',
    server: 'ty',
    copy: (root) => copyDjango('ty', root),
    entry: () => ({ command: programs.ty(), args: ['server'] }),
    language: python,
  },
  {
    title: 'Django with pyright @linux',
    server: 'pyright',
    copy: (root) => copyDjango('pyright', root),
    entry: () => ({ command: programs.pyrightLangserver(), args: ['--stdio'] }),
    language: python,
  },
  {
    title: 'pflag with gopls @linux',
    server: 'gopls',
    copy(root) {
      copyPflag(root);
      process.env.PATH = getGoEnvironment().PATH;
    },
    entry: () => ({ command: programs.gopls() }),
    language: go,
  },
];

/** A single status line. With `scope: 'file'`, the importers of the file may be pending. */
const NO_PROBLEM = /^(Clean|Pending): .*$/;

for (const { title, server, copy, entry, language } of cases) {
  for (const source of ['the catalog', 'a .lsp.json, under another name']) {
    describe(`${title}, from ${source}`, () => {
      const { file, symbol, references, old, comment, anchor, wrong, syntaxError, extensionToLanguage } = language;
      const isConfigured = source !== 'the catalog';
      const { PATH } = process.env;
      let project: Project;
      let unconfigure: (() => Promise<void>) | undefined;

      before(async () => {
        project = createProject({ [old.file]: old.text });
        copy(project.root);
        const timeout = { diagnosticWaitTimeout: 60_000 };
        const fields = { extensionToLanguage, workspaceFolder: project.root, ...timeout };
        unconfigure = await configureProject(
          isConfigured ? { mine: { ...entry(), ...fields } } : { [server]: timeout },
        );
      });

      after(async () => {
        process.env.PATH = PATH;
        await unconfigure?.();
        project.remove();
      });

      /** What the agent is told after the receipt. */
      async function edit(oldText: string, newText: string, name = file): Promise<string> {
        const text = await invoke('edit', {
          edits: [{ filePath: project.file(name), oldText, newText }],
          scope: 'file',
        });
        const [receipt, ...verdict] = text.split('\n');
        assert.equal(receipt, `Edited ${project.name}/${name}`);
        return verdict.join('\n');
      }

      it(`finds all ${references} references with the very first query`, async () => {
        const text = await invoke('lsp', { operation: 'findReferences', symbol, filePath: project.file(file) });
        assert.match(text, new RegExp(`^${references} references in \\d+ files?\n`));
        assert.doesNotMatch(text, /^Incomplete:/m);
        // References on one line share its source, which follows the last of them.
        const groups = text
          .split('\nPossible:')[0]!
          .matchAll(new RegExp(`^(?: +(\\d+):\\d+\n(?= +\\1:))* +\\d+:\\d+ .*${symbol}`, 'gm'));
        assert.equal([...groups].flatMap(([group]) => group.split('\n')).length, references);
        // An agent that works in the project itself gets paths without the name of its directory.
        assert.ok(text.replaceAll(`${project.name}/`, '').length <= 6800, `${text.length} characters`);
      });

      it('reports an error, keeps it open after a failed repair, and reports no problem once it is fixed', async () => {
        const line = readFileSync(project.file(file), 'utf8').split(anchor)[0]!.split('\n').length;
        const resultText = await edit(anchor, wrong + anchor);
        assert.match(
          resultText,
          new RegExp(`^New problems: 1 in 1 file.*\n.*${file}:${line}:\\d+ error .*missingName`),
        );
        assert.match(await edit(wrong, comment + wrong), /^Still open: 1 in 1 file/);
        assert.match(await edit(comment + wrong, ''), NO_PROBLEM);
      });

      it('reports a syntax error, and reports no problem once it is fixed', async () => {
        assert.match(
          await edit(anchor, syntaxError + anchor),
          new RegExp(`^New problems: \\d+ in 1 file.*\n.*${file}:\\d+:\\d+ error`),
        );
        assert.match(await edit(syntaxError, ''), NO_PROBLEM);
      });

      it('says nothing of old errors when a line is added above them', async () => {
        assert.match(await edit(old.text, comment + old.text, old.file), NO_PROBLEM);
        assert.match(
          await invoke('lsp', { operation: 'diagnostics', filePath: project.file(old.file) }),
          /error .*longGone/,
        );
      });
    });
  }
}
