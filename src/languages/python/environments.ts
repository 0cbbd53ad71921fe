import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { readDirectoryNames, readSmallText } from '../../base/fileSystem';
import { isInside } from '../../base/paths';
import { getNestedValue, parseToml } from '../executionSupport';
import type { ToolchainContext } from '../projectSupport';

/** Directories in which a project keeps its virtual environment. */
export const VIRTUAL_ENVIRONMENTS = ['.venv', 'venv', 'env'];
const PROJECT_ENVIRONMENTS = [...VIRTUAL_ENVIRONMENTS, '.pixi/envs/default', '.conda'];
const INTERPRETER_SETTING = 'python.defaultInterpreterPath';
const isWindows = process.platform === 'win32';

export interface Interpreter {
  readonly program: string;
  readonly prefix: string;
  readonly kind: 'virtual' | 'conda' | 'system';
  readonly reason: string;
  /** The project's file that names the interpreter, which then needs approval to run. */
  readonly namedIn?: string;
}

/** The part of the API of ms-python.python that is used. The path is that of an interpreter or of an environment. */
interface PythonExtensionApi {
  readonly environments?: { getActiveEnvironmentPath(resource: unknown): { readonly path: string } };
}

/** Yields the interpreters that apply to the project in `root`, best first. Nothing is executed to find them. */
export function* listInterpreters(root: string, context: ToolchainContext): Generator<Interpreter> {
  const { workspaceRoot, worktree, env } = context;
  const directories = context.listSearchDirectories(root);
  // The editor has one choice for a whole folder, which says nothing about a nested project or another worktree.
  const isNested = (directory: string): boolean =>
    isInside(workspaceRoot, directory) && (directory !== workspaceRoot || worktree !== undefined);
  const projectEnvironments = directories.flatMap((directory) =>
    listProjectEnvironments(directory, context).map((interpreter) => ({ directory, interpreter })),
  );
  const listEnvironmentsIn = (predicate: (directory: string) => boolean): Interpreter[] =>
    projectEnvironments.flatMap(({ directory, interpreter }) => (predicate(directory) ? interpreter : []));
  yield* listEnvironmentsIn(isNested);
  for (const directory of directories.filter(isNested)) yield* listManagedEnvironments(directory, context);

  const chosen = listEditorInterpreters(context).map((interpreter) =>
    projectEnvironments.some((each) => each.interpreter.prefix === interpreter.prefix)
      ? { ...interpreter, namedIn: undefined }
      : interpreter,
  );
  yield* chosen.filter(({ isSpecific }) => isSpecific);
  yield* listEnvironmentsIn((directory) => !isNested(directory));
  for (const directory of directories.filter((each) => !isNested(each)))
    yield* listManagedEnvironments(directory, context);
  yield* findEnvironment(env.VIRTUAL_ENV, 'activated by VIRTUAL_ENV');
  yield* chosen.filter(({ isSpecific }) => !isSpecific);
  yield* findEnvironment(env.CONDA_PREFIX, 'activated by CONDA_PREFIX');
}

function listProjectEnvironments(directory: string, { env }: ToolchainContext): Interpreter[] {
  const uvEnvironment =
    env.UV_PROJECT_ENVIRONMENT && existsSync(path.join(directory, 'uv.lock'))
      ? path.resolve(directory, env.UV_PROJECT_ENVIRONMENT)
      : undefined;
  return [
    ...findEnvironment(uvEnvironment, "uv's environment, from UV_PROJECT_ENVIRONMENT"),
    ...PROJECT_ENVIRONMENTS.flatMap((name) => findEnvironment(path.join(directory, name), `the project's ${name}`)),
  ];
}

/**
 * `isSpecific` is set for a choice that was made for this project. The Python extension reports a system interpreter
 * even if the user has selected none.
 */
function listEditorInterpreters(context: ToolchainContext): (Interpreter & { isSpecific: boolean })[] {
  const { workspaceRoot } = context;
  const setting = context.findSetting(INTERPRETER_SETTING);
  const configured =
    typeof setting?.value === 'string' && /[/\\]|^\.?\w*env$/.test(setting.value)
      ? findInterpreter(
          path.resolve(workspaceRoot, context.expandVariables(setting.value)),
          `${INTERPRETER_SETTING} in ${setting.origin}`,
        ).map((interpreter) => ({
          ...interpreter,
          namedIn: setting.isFromProject ? setting.origin : undefined,
          isSpecific: setting.isFromProject,
        }))
      : [];
  const selected = findInterpreter(findSelectedPath(context) ?? '', 'selected in the Python extension')
    // Without a selection, the extension repeats the setting.
    .filter(({ prefix }) => prefix !== configured[0]?.prefix)
    .map((interpreter) => ({ ...interpreter, isSpecific: interpreter.kind !== 'system' }));
  return [...selected, ...configured];
}

function findSelectedPath(context: ToolchainContext): string | undefined {
  const extension = context.findExtension('ms-python.python');
  if (!extension) return undefined;
  if (extension.api === undefined) extension.activate();
  try {
    const { environments } = (extension.api ?? {}) as PythonExtensionApi;
    return environments?.getActiveEnvironmentPath(extension.createResource(context.workspaceRoot)).path;
  } catch {
    // This runs before every call, which a fault in another extension must not fail.
    return undefined;
  }
}

/** The environments that Poetry and conda keep outside the project in `directory`. */
function* listManagedEnvironments(directory: string, context: ToolchainContext): Generator<Interpreter> {
  if (existsSync(path.join(directory, 'poetry.lock'))) yield* findPoetryEnvironment(directory, context);
  for (const file of ['environment.yml', 'environment.yaml']) {
    const name = /^\uFEFF?name:[ \t]*["']?([\w.-]+)/m.exec(readSmallText(path.join(directory, file)))?.[1];
    if (name === undefined) continue;
    for (const prefix of readSmallText(context.expandVariables('~/.conda/environments.txt')).split(/\r?\n/))
      if (path.basename(prefix) === name)
        yield* findEnvironment(prefix, `the conda environment that ${file} names`).map((interpreter) => ({
          ...interpreter,
          namedIn: file,
        }));
  }
}

/** Poetry names an environment `<project>-<hash of its directory>-py<version>`, and records a choice in envs.toml. */
function findPoetryEnvironment(directory: string, context: ToolchainContext): Interpreter[] {
  const parent = getPoetryEnvironmentsDirectory(context);
  const directoryHash = hash('sha256', isWindows ? directory.toLowerCase() : directory, 'base64url').slice(0, 8);
  const names = readDirectoryNames(parent)
    .filter((name) => name.includes(`-${directoryHash}-py`))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  if (names.length === 0) return [];
  const choices = parseToml(readSmallText(path.join(parent, 'envs.toml')));
  const selectedName = names.find((name) => {
    const versionIndex = name.lastIndexOf('-py');
    return getNestedValue(choices, `${name.slice(0, versionIndex)}.minor`) === name.slice(versionIndex + '-py'.length);
  });
  return findEnvironment(path.join(parent, selectedName ?? names[0] ?? ''), "Poetry's environment for the project");
}

function getPoetryEnvironmentsDirectory(context: ToolchainContext): string {
  const { env } = context;
  const [defaultConfiguration, defaultCache] = isWindows
    ? ['${APPDATA}/pypoetry', '${LOCALAPPDATA}/pypoetry/Cache']
    : process.platform === 'darwin'
      ? ['~/Library/Application Support/pypoetry', '~/Library/Caches/pypoetry']
      : [`${env.XDG_CONFIG_HOME || '~/.config'}/pypoetry`, `${env.XDG_CACHE_HOME || '~/.cache'}/pypoetry`];
  const configurationDirectory = context.expandVariables(env.POETRY_CONFIG_DIR ?? defaultConfiguration);
  const configuration = parseToml(readSmallText(path.join(configurationDirectory, 'config.toml')));
  const getPath = (variable: string, key: string, defaultValue: string): string => {
    const value = env[variable] ?? getNestedValue(configuration, key);
    return context.expandVariables(typeof value === 'string' ? value : defaultValue);
  };
  return getPath('POETRY_VIRTUALENVS_PATH', 'virtualenvs.path', '{cache-dir}/virtualenvs').replace('{cache-dir}', () =>
    getPath('POETRY_CACHE_DIR', 'cache-dir', defaultCache),
  );
}

/** `location` is an interpreter or the directory of an environment. */
function findInterpreter(location: string, reason: string): Interpreter[] {
  if (!path.isAbsolute(location)) return [];
  const directory = path.dirname(location);
  const [environment] = [location, directory, path.dirname(directory)].flatMap((prefix) =>
    findEnvironment(prefix, reason),
  );
  if (environment) return existsSync(location) || existsSync(`${location}.exe`) ? [environment] : [];
  return /^(python|pypy)[^/\\]*$/i.test(path.basename(location)) && existsSync(location)
    ? [{ program: location, prefix: path.dirname(directory), kind: 'system', reason }]
    : [];
}

function findEnvironment(prefix: string | undefined, reason: string): Interpreter[] {
  if (!prefix || !path.isAbsolute(prefix) || !existsSync(prefix)) return [];
  const isVirtual = existsSync(path.join(prefix, 'pyvenv.cfg'));
  const windowsProgram = isVirtual ? 'Scripts/python.exe' : 'python.exe';
  const program = path.join(prefix, isWindows ? windowsProgram : 'bin/python');
  if (isVirtual) return [{ program, prefix, kind: 'virtual', reason }];
  // A conda environment need not contain Python.
  const isConda = existsSync(path.join(prefix, 'conda-meta')) && existsSync(program);
  return isConda ? [{ program, prefix, kind: 'conda', reason }] : [];
}
