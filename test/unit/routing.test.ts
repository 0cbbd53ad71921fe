import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import type { ApprovalRequest } from '../../src/config/approval';
import { formatApprovalQuestion } from '../../src/config/notices';
import { goplsProfile } from '../../src/languages/go/servers';
import { pyrightProfile } from '../../src/languages/python/servers';
import { typescriptLanguageServerProfile, typescriptNativeProfile } from '../../src/languages/typescript/servers';
import { createRouter } from '../../src/config/router';
import { PROGRAM, bundled, useProjects } from '../support/configuration';
import { commitAll } from '../support/projects';

/** gopls is unavailable without go. */
const createPrograms = (...names: string[]) =>
  Object.fromEntries([...names, ...(names.includes('gopls') ? ['go'] : [])].map((name) => [`../bin/${name}`, PROGRAM]));
const createEntry = (command: string, extension: string, overrides = {}) => ({
  command,
  extensionToLanguage: { [extension]: 'x' },
  ...overrides,
});
const createTypescript5 = (directory: string) => ({
  [`${directory}/package.json`]: { version: '5.9.3' },
  [`${directory}/lib/tsserver.js`]: '',
});
const nativeTsc = `node_modules/@typescript/typescript-${process.platform}-${process.arch}/lib/tsc`;
const getTsserverOptions = (launch: { initializationOptions: any }) => launch.initializationOptions.tsserver;

describe('routing', () => {
  const project = useProjects();

  describe('choice', () => {
    it('sorts by priority, then configured before built in, then name', () => {
      const getSelectedName = (userServers: object) =>
        project(createPrograms('x', 'gopls'), { userServers }).launch('a.go').name;
      const x = createEntry('x', '.go');
      assert.equal(getSelectedName({ z: x, y: x }), 'y');
      assert.equal(getSelectedName({ z: { ...x, priority: 1 }, y: x }), 'z');
      assert.equal(getSelectedName({ a: { ...x, priority: -1 } }), 'gopls');
      assert.equal(getSelectedName({ a: { ...x, enabled: false } }), 'gopls');
    });

    it('does not replace a configured server that is missing', () => {
      const { cause, remedy } = project(createPrograms('gopls'), {
        userServers: { mine: createEntry('my-ls', '.go') },
      }).getUnavailableServer('a.go');
      assert.equal(cause, "my-ls was not found in the project's environment or on PATH");
      assert.equal(remedy, 'Install it, or correct "command" in user settings.');
    });

    it('finds a program on the next call after it is installed, also in a directory that PATH lacks', () => {
      const { getUnavailableServer, write, launch, at } = project(createPrograms('pipx'));
      assert.match(
        getUnavailableServer('a.py').cause,
        /^none of ty, pyright-langserver, basedpyright-langserver, pyrefly, pylsp was found/,
      );
      assert.deepEqual(
        [getUnavailableServer('a.py').install, getUnavailableServer('a.py').language],
        ['pipx install ty', 'Python'],
      );
      write({ '../home/.local/bin/ty': PROGRAM });
      assert.equal(launch('a.py').program, at('../home/.local/bin/ty'));
    });

    it('caches a found program until clearCache is called', () => {
      const { launch, getUnavailableServer, router, at } = project(createPrograms('gopls'));
      assert.equal(launch('a.go'), launch('deep/b.go'));
      rmSync(at('../bin/gopls'));
      assert.equal(launch('c.go').name, 'gopls');
      router.clearCache();
      assert.equal(getUnavailableServer('c.go').reason, 'missing');
    });

    it('skips a missing server with overridden options, but not one selected by command or priority', () => {
      const withPyright = (pyright: object) => project(createPrograms('ty'), { userServers: { pyright } });
      assert.equal(withPyright({ diagnosticWaitTimeout: 9000 }).launch('a.py').name, 'ty');
      for (const chosen of [{ priority: 1 }, { command: 'pyright-langserver' }]) {
        assert.equal(withPyright(chosen).getUnavailableServer('a.py').name, 'pyright');
      }
    });

    it('reports no missing server for prose and data, unless one is configured', () => {
      const names = ['README.md', 'package.json', 'ci.yml', 'Cargo.toml'];
      assert.deepEqual(
        names.map(project({}).primary),
        names.map(() => undefined),
      );
      assert.equal(project(createPrograms('docker-langserver')).launch('Dockerfile').name, 'docker-langserver');
      assert.equal(
        project({}, { userServers: { 'docker-langserver': { enabled: true } } }).getUnavailableServer('Dockerfile')
          .reason,
        'missing',
      );
    });

    it('shares a key only for the same name, root, configuration and environment', () => {
      const { configuration, root, at } = project({ ...createPrograms('gopls'), 'b/go.mod': '' });
      const getKey = (file: string, env = {}) => {
        const router = createRouter(configuration, {
          roots: [root],
          bundled,
          approve: () => true,
          env: { PATH: at('../bin'), ...env },
        });
        const { primary } = router.route(at(file));
        return primary?.kind === 'found' && primary.launch.key;
      };
      assert.equal(getKey('a.go', { A: '1', B: '2' }), getKey('c/d.go', { B: '2', A: '1' }));
      assert.equal(new Set([getKey('a.go'), getKey('b/a.go'), getKey('a.go', { A: '1' })]).size, 3);
    });

    it('finds the profile by the program, whatever the entry or the directories are called', () => {
      const files = {
        ...createPrograms('gopls', 'node'),
        '../ty/gopls/other': PROGRAM,
        '../p/package.json': { name: 'pyright' },
      };
      const { at, write } = project({ ...files, '../p/langserver.index.js': '' });
      write({ '../bin/.keep': '' });
      symlinkSync(at('../bin/gopls'), at('../bin/alias'));
      const getProfile = (command: string, ...args: string[]) =>
        project({}, { userServers: { clangd: createEntry(at(command), '.x', { args }) } }).launch('a.x').profile;
      assert.equal(getProfile('../bin/alias'), goplsProfile);
      assert.equal(getProfile('../bin/node', at('../p/langserver.index.js'), '--stdio'), pyrightProfile);
      assert.equal(getProfile('../ty/gopls/other'), undefined);
    });

    it("runs a Node script with the editor's Node where PATH has none", () => {
      const script = { '../bin/intelephense': '#!/usr/bin/env node\n' };
      const { launch, at } = project(script);
      const { program, args, env } = launch('a.php');
      assert.deepEqual(
        [program, args, env.ELECTRON_RUN_AS_NODE],
        [bundled.node, [at('../bin/intelephense'), '--stdio'], '1'],
      );
      assert.deepEqual(project({ ...script, ...createPrograms('node') }).launch('a.php').args, ['--stdio']);
    });
  });

  describe('TypeScript', () => {
    it("uses the editor's where the project has none", () => {
      const launch = project({}).launch('a.js');
      assert.deepEqual([launch.program, launch.args], [bundled.node, [bundled.languageServer, '--stdio']]);
      assert.deepEqual(
        [getTsserverOptions(launch).path, launch.profile],
        [bundled.tsserver, typescriptLanguageServerProfile],
      );
    });

    it("runs version 7's own program, and reports if that is not installed", () => {
      const { launch, getUnavailableServer, at, write } = project({
        'node_modules/typescript/package.json': { version: '7.1.2' },
      });
      assert.match(getUnavailableServer('a.ts').cause, /TypeScript 7.1.2 .* lacks its program/);
      write({ [nativeTsc]: PROGRAM });
      const { program, args, profile } = launch('a.ts');
      assert.deepEqual([program, args, profile], [at(nativeTsc), ['--lsp', '--stdio'], typescriptNativeProfile]);
    });

    it('serves a monorepo with one server, but for a package with another compiler', () => {
      const packages = { 'a/tsconfig.json': '', 'a/package.json': {}, 'b/node_modules/.keep': '' };
      const { launch, at, root } = project({
        ...packages,
        ...createTypescript5('node_modules/typescript'),
        ...createTypescript5('c/node_modules/typescript'),
      });
      symlinkSync(at('node_modules/typescript'), at('b/node_modules/typescript'));
      assert.deepEqual([launch('a/x.ts').root, launch('b/x.ts').key], [root, launch('a/x.ts').key]);
      assert.equal(launch('node_modules/typescript/lib/lib.d.ts').key, launch('a/x.ts').key);
      assert.deepEqual(
        [launch('c/x.ts').root, getTsserverOptions(launch('c/x.ts')).path],
        [at('c'), at('c/node_modules/typescript/lib/tsserver.js')],
      );
    });

    it('searches above the workspace only up to the repository root', () => {
      const ancestorFiles = createTypescript5('../node_modules/typescript');
      assert.equal(getTsserverOptions(project(ancestorFiles).launch('a.ts')).path, bundled.tsserver);
      assert.match(
        getTsserverOptions(project({ ...ancestorFiles, '../.git/HEAD': '' }).launch('a.ts')).path,
        /node_modules/,
      );
    });

    it('gives a configured typescript-language-server a tsserver to fall back on, and keeps its own', () => {
      const resolveLaunch = (overrides: object) =>
        project(createPrograms('typescript-language-server'), {
          userServers: { ts: createEntry('typescript-language-server', '.ts', overrides) },
        }).launch('a.ts');
      assert.deepEqual(getTsserverOptions(resolveLaunch({})), { fallbackPath: bundled.tsserver });
      assert.equal(
        getTsserverOptions(resolveLaunch({ initializationOptions: { tsserver: { path: '/mine' } } })).path,
        '/mine',
      );
    });
  });

  describe('Python', () => {
    const allPrograms = createPrograms('ty', 'pyright-langserver', 'pylsp', 'ruff');
    const createEnvironment = (directory: string, ...names: string[]) =>
      Object.fromEntries([
        [`${directory}/pyvenv.cfg`, ''],
        ...names.map((name) => [`${directory}/bin/${name}`, PROGRAM]),
      ]);

    it('prefers what the project configures, then what it installs, and pylsp last', () => {
      const getChosenName = (files: object) => project({ ...files }).launch('src/a.py').name;
      assert.equal(getChosenName(allPrograms), 'ty');
      assert.equal(getChosenName({ ...allPrograms, 'pyproject.toml': '[project]\r\n[tool.pyright]\r\n' }), 'pyright');
      assert.equal(getChosenName({ ...allPrograms, 'pyproject.toml': '# [tool.pyright]\n[tool.typos]' }), 'ty');
      assert.equal(getChosenName({ ...allPrograms, ...createEnvironment('.venv', 'pyright-langserver') }), 'pyright');
      assert.equal(getChosenName({ ...allPrograms, ...createEnvironment('.venv', 'pylsp') }), 'ty');
      assert.equal(getChosenName(createPrograms('pylsp')), 'pylsp');
    });

    it('gives each environment its own server, and passes the environment to it', () => {
      const { launch, at, root } = project({
        ...allPrograms,
        ...createEnvironment('.venv'),
        'member/pyproject.toml': '',
        ...createEnvironment('api/venv'),
      });
      assert.deepEqual([launch('member/a.py').root, launch('member/a.py').env.VIRTUAL_ENV], [root, at('.venv')]);
      assert.deepEqual([launch('api/a.py').root, launch('api/a.py').env.VIRTUAL_ENV], [at('api'), at('api/venv')]);
      assert(launch('api/a.py').env.PATH!.startsWith(at('api/venv/bin')));
    });

    it('does the same for a configured entry that runs the same program', () => {
      const userServers = { mine: createEntry('pyright-langserver', '.py') };
      const { launch, at } = project({ ...allPrograms, ...createEnvironment('api/.venv') }, { userServers });
      assert.deepEqual([launch('api/a.py').name, launch('api/a.py').env.VIRTUAL_ENV], ['mine', at('api/.venv')]);
    });

    it('adds ruff only where it is found and the project uses it', () => {
      const listLinters = (files: object) => {
        const { router, at } = project({ ...files });
        return router
          .route(at('a.py'))
          .linters.map((choice) => (choice.kind === 'found' ? choice.launch.name : 'absent'));
      };
      assert.deepEqual(listLinters(allPrograms), []);
      assert.deepEqual(listLinters({ ...allPrograms, 'pyproject.toml': '[tool.ruff.lint]' }), ['ruff']);
      assert.deepEqual(listLinters(createEnvironment('.venv', 'ty', 'ruff')), ['ruff']);
      assert.deepEqual(listLinters({ ...createPrograms('ty'), 'ruff.toml': '' }), []);
    });
  });

  describe('roots', () => {
    it('does not split go.work, a Cargo workspace or a solution', () => {
      const { launch, at } = project({
        ...createPrograms('gopls', 'rust-analyzer', 'csharp-ls'),
        ...{ 'w/go.work': 'use ./a', 'w/a/go.mod': '', 'alone/go.mod': '' },
        ...{ 'r/Cargo.toml': '[workspace]', 'r/a/Cargo.toml': '[package]\nversion.workspace = true' },
        ...{ 's/All.sln': '', 's/a/A.csproj': '' },
      });
      const roots = ['w/a/x.go', 'alone/p/x.go', 'x.go', 'r/a/x.rs', 's/a/x.cs'].map((file) => launch(file).root);
      assert.deepEqual(roots, ['w', 'alone', '.', 'r', 's'].map(at));
    });

    it('makes a nested worktree its own root, and not a submodule', () => {
      const { launch, at, root } = project({
        'w/.git': 'gitdir: /r/.git/worktrees/w\n',
        'm/.git': 'gitdir: ../.git/modules/m\n',
      });
      assert.deepEqual([launch('w/src/a.ts').root, launch('m/a.ts').root], [at('w'), root]);
    });

    it('takes the nearest configured marker, and none above the workspace', () => {
      const userServers = { x: createEntry('x', '.x', { rootMarkers: ['*.proj'] }) };
      const { launch, at, root } = project(
        { ...createPrograms('x'), '../up.proj': '', 'a/b/my.proj': '' },
        { userServers },
      );
      assert.deepEqual([launch('a/b/new/c.x').root, launch('a/c.x').root], [at('a/b'), root]);
    });

    it("gives an external root the first root's configuration", () => {
      const otherProject = project({});
      const { router } = project(
        { ...createPrograms('x'), '.lsp.json': { x: createEntry('x', '.x') } },
        {},
        { roots: [otherProject.root] },
      );
      const { primary } = router.route(otherProject.at('a.x'));
      assert.equal(primary?.kind === 'found' && primary.launch.root, otherProject.root);
    });
  });

  describe('code without a server', () => {
    it('reports each programming language, and no prose, data or markup', () => {
      const { primary, getUnavailableServer, router, at } = project({});
      for (const name of ['a.pyx', 'a.PYX', 'a.cob', 'a.sol', 'CMakeLists.txt', 'Jenkinsfile']) {
        assert.equal(getUnavailableServer(name).reason, 'unsupported', name);
        assert(router.isCode(at(name)), name);
      }
      assert.equal(getUnavailableServer('a.pyx').cause, 'no server checks .pyx files');
      for (const name of [
        'a.md',
        'a.txt',
        'a.csv',
        'a.xml',
        'a.svg',
        'go.mod',
        'go.sum',
        'mix.lock',
        'LICENSE',
        'a.png',
      ])
        assert.deepEqual([name, primary(name), router.isCode(at(name))], [name, undefined, false]);
    });

    it('reports an optional server that is not installed, without an offer to install it', () => {
      const { reason, remedy, language } = project({}).getUnavailableServer('run.sh');
      assert.deepEqual([reason, language], ['missing', undefined]);
      assert.match(remedy, /bash-language-server/);
    });

    it('reports code whose only server is disabled', () => {
      assert.equal(
        project(createPrograms('gopls'), { userServers: { gopls: { enabled: false } } }).getUnavailableServer('a.go')
          .reason,
        'unsupported',
      );
    });

    it('reports scripts and notebooks, and excludes the editor for notebooks only', () => {
      const { getUnavailableServer, primary } = project({ tool: '#!/usr/bin/env python3\n', notes: 'text' });
      assert.deepEqual(
        [getUnavailableServer('tool').cause, getUnavailableServer('tool').excludesEditor],
        ['no server checks scripts that have no extension', undefined],
      );
      assert.equal(getUnavailableServer('a.ipynb').excludesEditor, true);
      assert.equal(primary('notes'), undefined);
    });
  });

  describe('an unreadable configuration file', () => {
    for (const [description, name, text, cause] of [
      ['a missing comma', '.lsp.json', '{\r\n "a": {} "b": {} }', /^\.lsp\.json:2:10: Not valid JSON \(comma expected/],
      ['a truncated file', '.github/lsp.json', '\uFEFF{"a": {', /^\.github\/lsp\.json:1:8: /],
      ['an array', '.lsp.json', '[]', /^\.lsp\.json: Servers must be given as an object/],
      ['binary content', '.lsp.json', '\0\0', /is a binary file/],
      ["a plugin's file", '../kit/.lsp.json', '{,}', /^kit\/\.lsp\.json:1:2: /],
    ]) {
      it(`affects every file except prose and data until it changes: ${description}`, () => {
        const plugins = name.startsWith('../kit') ? ['../kit'] : [];
        const { getUnavailableServer, primary, router, write } = project(
          { ...createPrograms('gopls'), [name]: text },
          { plugins },
        );
        for (const file of ['a.go', 'a.pyx', 'a.custom', 'a.html'])
          assert.match(getUnavailableServer(file).cause, cause);
        assert.deepEqual(['README.md', 'data.csv', name].map(primary), [undefined, undefined, undefined]);
        assert.equal(router.isOutdated(), false);
        write({ [name]: '{    }' });
        assert.equal(router.isOutdated(), true);
      });
    }

    it('does not affect another workspace folder', () => {
      const { launch, getUnavailableServer } = project(
        { ...createPrograms('gopls'), '.lsp.json': '{', '../other/.keep': '' },
        (root) => ({ roots: [root, path.join(root, '../other')] }),
      );
      assert.deepEqual([getUnavailableServer('a.go').reason, launch('../other/a.go').name], ['misconfigured', 'gopls']);
    });
  });

  describe('git worktrees', () => {
    const mainCheckout = {
      ...createPrograms('ty'),
      ...createTypescript5('node_modules/typescript'),
      ...createTypescript5('legacy/node_modules/typescript'),
      '.venv/pyvenv.cfg': '',
      '.venv/bin/ty': PROGRAM,
      '.venv/lib/python3.14/site-packages/editable.pth': '../../../../packages/core/src\r\nimport site\r\n',
      'packages/core/src/core.py': '',
      '.gitignore': 'node_modules\n.venv\n',
    };
    function openWorktree(worktree: string, sessionRoot: string) {
      const opened = project(mainCheckout);
      commitAll(opened.root);
      execFileSync('git', ['worktree', 'add', '-q', '--detach', worktree], { cwd: opened.root });
      const getLaunch = (name: string) => {
        const options = {
          roots: [opened.at(sessionRoot)],
          bundled,
          approve: () => true,
          env: { PATH: opened.at('../bin'), PYTHONPATH: '' },
        };
        return createRouter(opened.configuration, options).route(opened.at(`${worktree}/${name}`)).primary.launch;
      };
      return { ...opened, getLaunch };
    }

    for (const [description, worktree, sessionRoot] of [
      ['a sibling worktree', '../feature', '../feature'],
      ['a nested worktree', '.trees/feature', '.'],
      ["a nested worktree that is the session's root", '.trees/feature', '.trees/feature'],
    ]) {
      it(`uses the main checkout's tools for the sources of ${description}`, () => {
        const { at, getLaunch } = openWorktree(worktree, sessionRoot);
        for (const directory of ['.', 'legacy']) {
          const launch = getLaunch(`${directory}/a.ts`);
          assert.deepEqual(
            [launch.root, getTsserverOptions(launch).path],
            [at(`${worktree}/${directory}`), at(`${directory}/node_modules/typescript/lib/tsserver.js`)],
          );
        }
        const { root, program, env } = getLaunch('a.py');
        assert.deepEqual(
          [root, program, env.VIRTUAL_ENV, env.PYTHONPATH],
          [at(worktree), at('.venv/bin/ty'), at('.venv'), at(`${worktree}/packages/core/src`)],
        );
      });
    }

    it("prefers the worktree's own tools", () => {
      const { at, write, getLaunch } = openWorktree('../feature', '../feature');
      write({ ...createTypescript5('../feature/node_modules/typescript'), '../feature/.venv/pyvenv.cfg': '' });
      assert.equal(
        getTsserverOptions(getLaunch('a.ts')).path,
        at('../feature/node_modules/typescript/lib/tsserver.js'),
      );
      assert.deepEqual(
        [getLaunch('a.py').env.VIRTUAL_ENV, getLaunch('a.py').env.PYTHONPATH],
        [at('../feature/.venv'), ''],
      );
    });

    it('uses no tools of a repository that has not registered the worktree', () => {
      const { write, getLaunch } = openWorktree('../feature', '../feature');
      write({ '.git/worktrees/feature/gitdir': '/moved/.git\n' });
      assert.equal(getTsserverOptions(getLaunch('a.ts')).path, bundled.tsserver);
    });
  });

  describe('approval', () => {
    const x = { x: createEntry('x', '.go') };
    function getApprovalRequest(files: object, sources = {}) {
      const requests: ApprovalRequest[] = [];
      const approve = (request: ApprovalRequest) => requests.push(request) < 0;
      project({ ...createPrograms('x', 'gopls'), ...files }, sources, { approve }).primary('a.go');
      return requests[0];
    }

    it('is required for any source that the project can write', () => {
      assert.equal(getApprovalRequest({ '.lsp.json': x })?.label, '.lsp.json');
      assert.equal(getApprovalRequest({}, { workspaceServers: x })?.label, '.vscode/settings.json');
      assert(getApprovalRequest({ 'kit/.lsp.json': x }, { plugins: ['kit'] }));
      assert(getApprovalRequest({ '../kit/.lsp.json': x }, { workspacePlugins: ['../kit'] }));
      for (const field of ['env', 'settings', 'initializationOptions'])
        assert(getApprovalRequest({ '.lsp.json': { gopls: { [field]: { A: 'b' } } } }));
      assert(
        getApprovalRequest({ '.github/lsp.json': { gopls: { args: ['a'] } }, '.lsp.json': { gopls: { priority: 1 } } }),
      );
    });

    it("is not needed for the user's own entries, or for tuning that runs nothing", () => {
      assert.equal(
        getApprovalRequest({}, { userServers: x }) ?? getApprovalRequest({}, { extraServers: x }),
        undefined,
      );
      assert.equal(getApprovalRequest({ '../kit/.lsp.json': x }, { plugins: ['../kit'] }), undefined);
      assert.equal(getApprovalRequest({ '.lsp.json': { gopls: { requestTimeout: 5 } } }), undefined);
    });

    it('applies to one command, arguments, environment and options', () => {
      const getApprovalId = (overrides: object) =>
        getApprovalRequest({ '.lsp.json': { x: { ...x.x, ...overrides } } })!.id;
      const distinct = [
        {},
        { command: 'gopls' },
        { args: ['a'] },
        { env: { A: 'a' } },
        { env: { A: 'b' } },
        { settings: 1 },
        { cwd: '.' },
      ];
      assert.equal(new Set(distinct.map(getApprovalId)).size, distinct.length);
      assert.equal(
        getApprovalId({ env: { A: 'a', B: 'b' }, requestTimeout: 5 }),
        getApprovalId({ env: { B: 'b', A: 'a' } }),
      );
    });

    it('takes effect on the next call, and a denial restores the built-in server', () => {
      let answer: boolean | undefined = undefined;
      const options = { approve: () => answer === true, isDenied: () => answer === false };
      const { getUnavailableServer, launch } = project(
        { ...createPrograms('x', 'gopls'), '.lsp.json': { gopls: { command: 'x' } } },
        {},
        options,
      );
      assert.equal(getUnavailableServer('a.go').reason, 'unapproved');
      answer = false;
      assert.match(launch('a.go').program, /gopls$/);
      answer = true;
      assert.match(launch('a.go').program, /x$/);
    });

    for (const [description, entries, file] of [
      ['the only server for a file type', { x: createEntry('x', '.custom') }, 'a.custom'],
      ['a server whose built-in alternatives are missing', { x: createEntry('x', '.py', { priority: -1 }) }, 'a.py'],
      ['an override of a missing built-in server', { gopls: { command: 'x' } }, 'a.go'],
      ['a linter', { x: createEntry('x', '.ts', { role: 'linter' }) }, 'a.ts'],
    ]) {
      it(`reports a denial until the user allows the command: ${description}`, () => {
        let isAllowed = false;
        const options = { approve: () => isAllowed, isDenied: () => !isAllowed };
        const { router, at } = project({ ...createPrograms('x'), '.lsp.json': entries }, {}, options);
        const getChoice = () => router.route(at(file)).linters[0] ?? router.route(at(file)).primary;
        assert.equal(getChoice().server.reason, 'denied');
        assert.match(getChoice().server.remedy, /Sightline: Doctor/);
        isAllowed = true;
        assert.equal(getChoice().launch.program, at('../bin/x'));
      });
    }

    it('keeps the ids that earlier releases stored', () => {
      const entry = { ...x.x, args: ['a'], env: { B: 'b', A: 'a' }, settings: { s: 1 }, rootMarkers: ['m'] };
      assert.equal(
        getApprovalRequest({ '.lsp.json': { x: entry } })!.id,
        'fa4f152374ffa998b7f53adef2bc8ba87178ace27a3f35a7988319844f4a47fd',
      );
    });

    it('prompts in plain text, without the values of env', () => {
      const args = ['[Allow](command:x)', 'a b', '\u202Eexe', 'y'.repeat(900)];
      const question = formatApprovalQuestion(
        getApprovalRequest({ '.lsp.json': { x: { ...x.x, args, env: { TOKEN: 's3cret' } } } })!,
      );
      assert.match(
        question,
        /sets env \(TOKEN\)\. Command: x \[Allow\] \(command:x\) "a b" \\u\{202e\}exe y+… \(\d+ more characters/,
      );
      assert.doesNotMatch(question, /s3cret/);
    });
  });
});
