import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { rmSync, utimesSync } from 'node:fs';
import { findServers } from '../../src/config/findings';
import { formatDoctorReport } from '../../src/config/report';
import { PROGRAM, useProjects } from '../support/configuration';

const SETTINGS = '.vscode/settings.json';
const createPrograms = (...names: string[]) => Object.fromEntries(names.map((name) => [`../bin/${name}`, PROGRAM]));
const createVenv = (prefix: string) => ({ [`${prefix}/pyvenv.cfg`]: '', [`${prefix}/bin/python`]: PROGRAM });
const createConda = (prefix: string) => ({ [`${prefix}/conda-meta/history`]: '', [`${prefix}/bin/python`]: PROGRAM });

describe('set-up', () => {
  const createProject = useProjects();

  /** `userSettings` and `extensions` may be changed afterwards. */
  function openProject(files, { env = {}, sources = {}, ...options } = {}) {
    const userSettings = {};
    const extensions = {};
    const editor = {
      inspectSetting: (key) => ({ globalValue: userSettings[key] }),
      findExtension: (id) => extensions[id],
    };
    const cleared = { VIRTUAL_ENV: '', CONDA_PREFIX: '', XDG_CACHE_HOME: '', XDG_CONFIG_HOME: '', JAVA_HOME: '' };
    const project = createProject(files, sources, { editor, env: { ...cleared, ...env }, ...options });
    const getDoctorReport = async (name) => {
      const findings = await findServers([project.at(name)], project.router);
      return formatDoctorReport({ roots: [project.root], findings, probes: new Map(), problems: [], notes: [] });
    };
    return { ...project, userSettings, extensions, getDoctorReport };
  }

  describe('of Python', () => {
    const ty = createPrograms('ty');
    const selectInterpreter = (extensions, path) => {
      const api = { environments: { getActiveEnvironmentPath: () => ({ path }) } };
      extensions['ms-python.python'] = { api, createResource: String };
    };

    it("follows the Python extension's selection, except in a nested project", async () => {
      const { launch, at, extensions, router, getDoctorReport } = openProject({
        ...ty,
        ...createVenv('.venv'),
        ...createVenv('api/.venv'),
        ...createConda('../science'),
      });
      selectInterpreter(extensions, at('../bin/python3'));
      assert.equal(launch('a.py').env.VIRTUAL_ENV, at('.venv'));
      assert.equal(router.refreshSetups(), false);
      selectInterpreter(extensions, at('../science/bin/python'));
      assert.equal(router.refreshSetups(), true);
      const { env } = launch('a.py');
      assert.deepEqual([env.VIRTUAL_ENV, env.CONDA_PREFIX], [undefined, at('../science')]);
      assert.equal(launch('api/a.py').env.VIRTUAL_ENV, at('api/.venv'));
      assert.match(await getDoctorReport('a.py'), /Python +\S+science.bin.python: selected in the Python extension/);
    });

    it("uses an interpreter without an environment from the user's settings", () => {
      const { launch, at, userSettings } = openProject({ ...ty, '../opt/bin/python3.14': PROGRAM });
      userSettings['python.defaultInterpreterPath'] = at('../opt/bin/python3.14');
      assert.deepEqual(launch('a.py').settings, { python: { pythonPath: at('../opt/bin/python3.14') } });
    });

    it('finds the environments of pixi and uv, and one that is created later', () => {
      const pixi = openProject(ty);
      assert.equal(pixi.launch('a.py').env.CONDA_PREFIX, '');
      pixi.write(createConda('.pixi/envs/default'));
      pixi.router.refreshSetups();
      assert.equal(pixi.launch('a.py').env.CONDA_PREFIX, pixi.at('.pixi/envs/default'));
      const uv = openProject(
        { ...ty, 'uv.lock': '', ...createVenv('.uv') },
        { env: { UV_PROJECT_ENVIRONMENT: '.uv' } },
      );
      assert.equal(uv.launch('a.py').env.VIRTUAL_ENV, uv.at('.uv'));
    });

    it('finds a server in the environment that VIRTUAL_ENV names', () => {
      const outside = openProject({ ...createVenv('.'), 'bin/ty': PROGRAM });
      assert.equal(
        openProject({}, { env: { VIRTUAL_ENV: outside.root } }).launch('a.py').program,
        outside.at('bin/ty'),
      );
    });

    it("finds Poetry's selected environment for this directory", () => {
      const { launch, at, root, write } = openProject(
        { ...ty, 'poetry.lock': '' },
        { env: { POETRY_CACHE_DIR: '~/poetry' } },
      );
      const name = `demo-${hash('sha256', root, 'base64url').slice(0, 8)}`;
      const parent = '../home/poetry/virtualenvs';
      for (const each of [`${name}-py3.12`, `${name}-py3.14`, 'demo-AAAAAAAA-py3.15'])
        write(createVenv(`${parent}/${each}`));
      write({ [`${parent}/envs.toml`]: `[${name}]\nminor = "3.12"\n` });
      assert.equal(launch('a.py').env.VIRTUAL_ENV, at(`${parent}/${name}-py3.12`));
    });

    it('finds the conda environment that environment.yml names', () => {
      const { launch, at, write } = openProject({
        ...ty,
        'environment.yml': 'name: lab\r\n',
        ...createConda('../envs/lab'),
      });
      write({ '../home/.conda/environments.txt': `${at('../envs/other')}\n${at('../envs/lab')}\n` });
      assert.equal(launch('a.py').env.CONDA_PREFIX, at('../envs/lab'));
    });

    describe("with an interpreter that the project's settings name", () => {
      const named = {
        [SETTINGS]:
          '\uFEFF{\n// comment\n"python.defaultInterpreterPath": "${workspaceFolder}/tools/py/bin/python",\n}',
        ...createVenv('tools/py'),
      };
      const approve = () => false;

      it('lets ty read it without approval, and keeps it off PATH', () => {
        const { launch, at } = openProject({ ...ty, ...named }, { approve });
        assert.deepEqual([launch('a.py').env.VIRTUAL_ENV, launch('a.py').env.PATH], [at('tools/py'), at('../bin')]);
      });

      for (const [title, files] of Object.entries({
        'pyright, which runs it': createPrograms('pyright-langserver'),
        'a server in its environment': { 'tools/py/bin/ty': PROGRAM },
      })) {
        it(`requires approval for ${title}`, () => {
          const { cause, reason } = openProject({ ...files, ...named }, { approve }).getUnavailableServer('a.py');
          assert.equal(reason, 'unapproved');
          assert.match(cause, /tools.py.bin.python comes from \.vscode\/settings\.json/);
          const { launch, at } = openProject({ ...files, ...named });
          assert(launch('a.py').env.PATH!.startsWith(at('tools/py/bin')));
        });
      }

      it('requires approval when the Python extension repeats the setting', () => {
        const project = openProject({ ...createPrograms('pyright-langserver'), ...named }, { approve });
        selectInterpreter(project.extensions, project.at('tools/py/bin/python'));
        assert.equal(project.getUnavailableServer('a.py').reason, 'unapproved');
      });

      it('uses the next environment after a denial', () => {
        const files = { ...createPrograms('pyright-langserver'), ...named, ...createVenv('.venv') };
        const { launch, at } = openProject(files, { approve, isDenied: () => true });
        assert.equal(launch('a.py').env.VIRTUAL_ENV, at('.venv'));
      });
    });

    it("requires approval for an interpreter in pyrefly's configuration", () => {
      const openPyrefly = (settings) =>
        openProject(
          { ...createPrograms('ty', 'pyrefly'), 'pyproject.toml': `[tool.pyrefly]\n${settings}` },
          { approve: () => false },
        );
      assert.equal(openPyrefly('').launch('a.py').name, 'pyrefly');
      assert.equal(openPyrefly('python-interpreter-path = "run"').getUnavailableServer('a.py').reason, 'unapproved');
    });

    for (const [name, text] of Object.entries({ 'pyrightconfig.json': '{}', 'pyproject.toml': '[tool.pyright]' })) {
      it(`starts pyright at the ${name} above nested environments`, () => {
        const files = { [name]: text, ...createVenv('a/.venv'), ...createVenv('b/.venv') };
        const { launch, at, root } = openProject({ ...createPrograms('pyright-langserver'), ...files });
        for (const app of ['a', 'b'])
          assert.deepEqual(
            [launch(`${app}/x.py`).root, launch(`${app}/x.py`).env.VIRTUAL_ENV],
            [root, at(`${app}/.venv`)],
          );
      });
    }
  });

  describe('of C', () => {
    const clangd = createPrograms('clangd');

    for (const directory of ['build/debug', 'cmake-build-release', 'out/build/linux/x64', 'builddir', 'lib/_build']) {
      it(`finds the database in ${directory}`, async () => {
        const files = { 'lib/CMakeLists.txt': '', [`${directory}/compile_commands.json`]: '[]' };
        const { launch, at, getDoctorReport } = openProject({ ...clangd, ...files });
        assert.deepEqual(launch('lib/src/a.c').args, [`--compile-commands-dir=${at(directory)}`]);
        assert.match(await getDoctorReport('lib/src/a.c'), /Database +\S+compile_commands\.json: the only one/);
      });
    }

    it('prefers a setting, then the default locations, then the newest', () => {
      const names = ['build/a', 'build/b', 'build/c/_deps/z'].map((directory) => `${directory}/compile_commands.json`);
      const { launch, at, write, router } = openProject({
        ...clangd,
        ...Object.fromEntries(names.map((name) => [name, '[]'])),
      });
      const getArguments = () => (router.refreshSetups(), launch('a.c').args);
      utimesSync(at(names[0]), 1, 1);
      assert.deepEqual(getArguments(), [`--compile-commands-dir=${at('build/b')}`]);
      write({ 'compile_flags.txt': '' });
      assert.deepEqual(getArguments(), []);
      write({ [SETTINGS]: { 'clangd.arguments': ['--query-driver=**', '--compile-commands-dir=build/a'] } });
      assert.deepEqual(getArguments(), [`--compile-commands-dir=${at('build/a')}`]);
    });

    it('says that there is none', async () => {
      assert.match(await openProject(clangd).getDoctorReport('a.c'), /Database +no compile_commands\.json was found/);
    });
  });

  describe('of Go', () => {
    const go = createPrograms('gopls', 'go');

    it('names a missing go command, and notices its installation', async () => {
      const { getDoctorReport, launch, write } = openProject(createPrograms('gopls'));
      assert.match(await getDoctorReport('a.go'), /✗ Go[^]*Problem +it needs the go command/);
      write(go);
      assert.equal(launch('a.go').name, 'gopls');
    });

    for (const settings of [
      { 'go.buildTags': 'a,b' },
      { 'go.buildFlags': ['-tags', 'a,b'], 'go.buildTags': 'c' },
      { gopls: { 'build.buildFlags': ['-tags=a,b'] }, 'go.buildFlags': ['-race'] },
    ]) {
      it(`reads ${JSON.stringify(settings)}`, () => {
        const { launch } = openProject({ ...go, [SETTINGS]: settings });
        assert.deepEqual(launch('a.go').settings, { gopls: { buildFlags: ['-tags=a,b'] } });
      });
    }

    it("takes flags and variables that run programs only from the user's settings", async () => {
      const settings = {
        'go.buildFlags': ['-toolexec', './wrapper', '-race'],
        'go.toolsEnvVars': { CC: './compiler', GOOS: 'windows' },
      };
      const { launch, at, router, userSettings, getDoctorReport } = openProject({ ...go, [SETTINGS]: settings });
      assert.deepEqual(launch('a.go').settings, { gopls: { buildFlags: ['-race'] } });
      assert.deepEqual([launch('a.go').env.CC, launch('a.go').env.GOOS], [process.env.CC, 'windows']);
      assert.match(await getDoctorReport('a.go'), /-toolexec=\.\/wrapper: ignored in \.vscode/);
      rmSync(at(SETTINGS));
      Object.assign(userSettings, settings);
      router.refreshSetups();
      assert.deepEqual(launch('a.go').settings, { gopls: { buildFlags: ['-toolexec=./wrapper', '-race'] } });
    });
  });

  describe('of a server in an extension', () => {
    it('ranks before PATH and after a configured command', async () => {
      const files = { ...createPrograms('rust-analyzer', 'mine'), '../rust/server/rust-analyzer': PROGRAM };
      const { launch, at, extensions, router, getDoctorReport } = openProject(files);
      assert.equal(launch('a.rs').program, at('../bin/rust-analyzer'));
      extensions['rust-lang.rust-analyzer'] = { directory: at('../rust') };
      router.refreshSetups();
      assert.equal(launch('a.rs').program, at('../rust/server/rust-analyzer'));
      assert.match(await getDoctorReport('a.rs'), /Found in +the extension rust-lang\.rust-analyzer/);
      const configured = openProject(files, { sources: { userServers: { 'rust-analyzer': { command: 'mine' } } } });
      configured.extensions['rust-lang.rust-analyzer'] = { directory: at('../rust') };
      assert.equal(configured.launch('a.rs').program, configured.at('../bin/mine'));
    });

    it("starts the Java extension's server on its own runtime, or else on the installed one", () => {
      const launcher = '../java/server/plugins/org.eclipse.equinox.launcher_1.7.0.jar';
      for (const runtime of ['../java/jre/25.0.1-linux-x86_64/bin/java', '../bin/java']) {
        const { launch, at, extensions } = openProject({
          ...createPrograms('java'),
          [runtime]: PROGRAM,
          [launcher]: '',
        });
        extensions['redhat.java'] = { directory: at('../java') };
        assert.deepEqual([launch('A.java').program, launch('A.java').args.at(-1)], [at(runtime), at(launcher)]);
      }
    });
  });
});
