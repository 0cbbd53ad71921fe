import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { readSmallText, resolveLinkTarget } from '../../base/fileSystem';
import {
  type ExecutionContext,
  type ExecutionSupport,
  getNestedValue,
  listParentDirectories,
  parseToml,
  selectSettings,
} from '../executionSupport';

const EXECUTED_FILES =
  /\/(sitecustomize\.py|usercustomize\.py|\.ropeproject\/config\.py|(\.?venv|\.conda|\.pixi\/envs\/[^/]+)\/(bin|scripts)\/.*)$/;
const INI_FILES = /\/(\.?mypy\.ini|setup\.cfg|tox\.ini|\.flake8|\.?pylintrc)$/;
const INI_KEYS = ['plugins', 'python_executable', 'init[-_]hook', 'load[-_]plugins', 'extension', 'report'];
const PYLINT_KEYS = ['main', 'master', 'MAIN', 'MASTER'].flatMap((section) =>
  ['init-hook', 'load-plugins'].map((key) => `tool.pylint.${section}.${key}`),
);
const PYRIGHT_KEYS = ['venvPath', 'venv'];
const PYREFLY_KEYS = [
  'python-interpreter',
  'python-interpreter-path',
  'python_interpreter',
  'python_interpreter_path',
  'conda-environment',
  'build-system',
];
const PYPROJECT_KEYS = [
  'tool.mypy.plugins',
  'tool.mypy.python_executable',
  ...PYLINT_KEYS,
  ...PYRIGHT_KEYS.flatMap((key) => [`tool.pyright.${key}`, `tool.basedpyright.${key}`]),
  ...PYREFLY_KEYS.map((key) => `tool.pyrefly.${key}`),
];

/** Checkers import their plugins, and run the configured interpreter to find its search path. */
export const pythonExecution: ExecutionSupport = {
  getExecutionSettings(context) {
    const { normalizedPath, text } = context;
    if (EXECUTED_FILES.test(normalizedPath)) return { 'a program that Python tools run': text };
    if (/\/(pyproject|\.?pylintrc)\.toml$/.test(normalizedPath)) return selectSettings(parseToml(text), PYPROJECT_KEYS);
    if (/\/\.?pyrefly\.toml$/.test(normalizedPath)) return selectSettings(parseToml(text), PYREFLY_KEYS);
    if (normalizedPath.endsWith('/pyrightconfig.json')) return selectSettings(parseJson(text ?? ''), PYRIGHT_KEYS);
    if (INI_FILES.test(normalizedPath))
      return Object.fromEntries(
        INI_KEYS.map((key) => [`the setting ${key.replace('[-_]', '-')}`, findIniValues(text, key)]),
      );
    return normalizedPath.endsWith('.py') && isMypyPlugin(context) ? { 'a mypy plugin': text } : {};
  },
};

/** pyrefly runs the interpreter and the build system that its configuration names. */
export function findPyreflyProgram(directory: string): { program: string; origin: string } | undefined {
  for (const origin of ['pyrefly.toml', '.pyrefly.toml', 'pyproject.toml']) {
    const document = parseToml(readSmallText(resolveLinkTarget(path.join(directory, origin))?.path ?? ''));
    const prefix = origin === 'pyproject.toml' ? 'tool.pyrefly.' : '';
    const values = PYREFLY_KEYS.flatMap((key) => getNestedValue(document, prefix + key) ?? []);
    const texts = values.map((value) =>
      typeof value === 'string' ? path.resolve(directory, value) : JSON.stringify(value),
    );
    if (texts.length > 0) return { program: texts.join(' '), origin };
  }
  return undefined;
}

/** Each value of the key, with its continuation lines. */
function findIniValues(text: string | undefined, keyPattern: string): string[] | undefined {
  const entry = String.raw`^[ \t]*${keyPattern}[ \t]*[=:](.*(?:\n(?:[ \t#;].*)?$)*)`;
  const matches = [...(text ?? '').replace(/\r\n?/g, '\n').matchAll(new RegExp(entry, 'gim'))];
  return matches.length > 0 ? matches.map(([, value = '']) => value.trim()) : undefined;
}

/** A plugin is a path relative to the configuration file or a module name, with an optional `:function`. */
function isMypyPlugin({ file, normalizedPath, readText }: ExecutionContext): boolean {
  return listParentDirectories(file).some((directory) => {
    const readFile = (name: string): string | undefined => readText(path.join(directory, name));
    const values = [
      getNestedValue(parseToml(readFile('pyproject.toml')), 'tool.mypy.plugins'),
      ...['mypy.ini', '.mypy.ini', 'setup.cfg'].map((name) => findIniValues(readFile(name), 'plugins')),
    ];
    const plugins = values.flat().flatMap((value) => (typeof value === 'string' ? value.split(/[,\n]/) : []));
    return plugins.some((plugin) => {
      const name = plugin.trim().replace(/:\w+$/, '');
      if (name.endsWith('.py')) return path.resolve(directory, name).toLowerCase() === file.toLowerCase();
      const modulePath = `/${name.toLowerCase().replaceAll('.', '/')}`;
      return normalizedPath.endsWith(`${modulePath}.py`) || normalizedPath.endsWith(`${modulePath}/__init__.py`);
    });
  });
}
