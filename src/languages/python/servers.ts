import { existsSync } from 'node:fs';
import path from 'node:path';
import { readSmallText } from '../../base/fileSystem';
import { listAncestors } from '../../base/paths';
import {
  type MarkerFile,
  type ServerProfile,
  type ServerSupport,
  createMarkers,
  createPypiInstall,
  mapFileTypes,
} from '../serverDefinition';
import { VIRTUAL_ENVIRONMENTS } from './environments';
import { createExclusionRule } from './exclusions';
import { findPyreflyProgram } from './execution';
import { mypyDefinition } from './mypy';
import { PyreflyHooks, pullPyreflyDiagnostics, waitForRecheck } from './pyreflyHooks';
import { TyHooks } from './tyHooks';

const tyProfile: ServerProfile = {
  programPattern: /(^|[\s/\\])ty(\.exe|@\S+)?(\s|$)/i,
  lineTerminators: 'protocol',
  readiness: 'request',
  projectFiles: ['ty.toml', 'pyproject.toml'],
  settings: { ty: { diagnosticMode: 'workspace' } },
  createHooks: () => new TyHooks(),
  exclusion: createExclusionRule('ty'),
  runsNoProjectProgram: true,
  ignoresUnannotatedResults: true,
};

export const pyrightProfile: ServerProfile = {
  programPattern: /(?<!based)pyright[-/\\]langserver|^pyright\b/i,
  lineTerminators: 'protocol',
  // References cover only the files that it has enumerated, and only its log reports the end of the enumeration.
  readiness: { log: /Found \d+ source files?|No source files found/ },
  projectFiles: ['pyrightconfig.json', 'pyproject.toml'],
  extendsBase: /\bextends"?\s*[:=]\s*["']([^"']+)/,
  // An open file is checked regardless of `exclude` and `include`.
  exclusion: {
    parseSettings: (text) => (/(ignore|extends)"|pyright[^]*\b(ignore|extends)\b/.test(text) ? () => true : undefined),
    directive: /^(?:[ \t]*(?:#.*)?\r?\n)*?[ \t]*#.*\btype:[ \t]*ignore.*/,
  },
  importsFromDiskOnly: true,
};

const basedpyrightProfile: ServerProfile = {
  ...pyrightProfile,
  programPattern: /basedpyright[-/\\]langserver|^basedpyright\b/i,
};

const pyreflyProfile: ServerProfile = {
  programPattern: /\bpyrefly\b/i,
  // Without a configuration file, it would report no type errors.
  initializationOptions: { pyrefly: { displayTypeErrors: 'force-on' } },
  settings: { python: { pyrefly: { displayTypeErrors: 'force-on' } } },
  args: ['--indexing-mode=lazy-blocking'],
  pullDiagnostics: pullPyreflyDiagnostics,
  waitForFileEvents: waitForRecheck,
  createHooks: () => new PyreflyHooks(),
  importsSavedTextOnly: true,
  importsFromDiskOnly: true,
  projectFiles: ['pyrefly.toml', 'pyproject.toml'],
  exclusion: { parseSettings: () => () => true },
};

const pylspProfile: ServerProfile = {
  programPattern: /\bpylsp\b/i,
  readiness: 'request',
  projectFiles: ['setup.cfg', 'tox.ini', '.flake8'],
  checksFilesAlone: true,
  ignoresUnannotatedResults: true,
};

const ruffProfile: ServerProfile = {
  programPattern: /(^|[\s/\\])ruff(\.exe|@\S+)?(\s|$)/i,
  lineTerminators: 'protocol',
  readiness: 'request',
  projectFiles: ['ruff.toml', '.ruff.toml', 'pyproject.toml'],
  extendsBase: /^\s*extend\s*=\s*["']([^"']+)/m,
  exclusion: createExclusionRule('ruff'),
  runsNoProjectProgram: true,
};

const commonFields = {
  extensionToLanguage: mapFileTypes({ python: '.py .pyi' }),
  rootMarkers: ['pyproject.toml', 'setup.py', 'setup.cfg'],
};

const commonDefinition = {
  language: 'Python',
  toolchain: 'python',
  // Packages that share a virtual environment import each other, so they share a server.
  workspaceMarkers: createMarkers(
    ...VIRTUAL_ENVIRONMENTS.map((directory) => `${directory}/pyvenv.cfg`),
    '.pixi/envs',
    '.conda/conda-meta',
    'pyrightconfig.json',
    'ty.toml',
    'pyrefly.toml',
  ),
} as const;

function createPyprojectMarker(tool: string): MarkerFile {
  return { file: 'pyproject.toml', containing: new RegExp(`^\\s*\\[+tool\\.${tool}[.\\]]`, 'm') };
}

/** The command line searches the parent directories for its configuration, and the server reads only its root. */
function findPyrightRoot(root: string, workspaceRoot: string): string | undefined {
  const directories = [...listAncestors(root, workspaceRoot)];
  const hasFile = (name: string) => (directory: string) => existsSync(path.join(directory, name));
  const hasTable = (directory: string): boolean =>
    /^\s*\[+tool\.(based)?pyright[.\]]/m.test(readSmallText(path.join(directory, 'pyproject.toml')));
  const nearestProject = directories.find(hasFile('pyproject.toml'));
  return directories.find(
    (directory) => hasFile('pyrightconfig.json')(directory) || (directory === nearestProject && hasTable(directory)),
  );
}

export const pythonServers: ServerSupport = {
  definitions: [
    {
      ...commonDefinition,
      name: 'ty',
      fields: { ...commonFields, command: 'ty', args: ['server'] },
      adoptedBy: [{ file: 'ty.toml' }, createPyprojectMarker('ty')],
      install: createPypiInstall('ty'),
      profile: tyProfile,
    },
    {
      ...commonDefinition,
      name: 'pyright',
      fields: { ...commonFields, command: 'pyright-langserver', args: ['--stdio'] },
      adoptedBy: [{ file: 'pyrightconfig.json' }, createPyprojectMarker('pyright')],
      findConfigurationRoot: findPyrightRoot,
      install: { commands: ['npm install -g pyright'] },
      profile: pyrightProfile,
    },
    {
      ...commonDefinition,
      name: 'basedpyright',
      fields: { ...commonFields, command: 'basedpyright-langserver', args: ['--stdio'] },
      adoptedBy: [{ file: 'pyrightconfig.json' }, createPyprojectMarker('(based)?pyright')],
      findConfigurationRoot: findPyrightRoot,
      install: createPypiInstall('basedpyright'),
      profile: basedpyrightProfile,
    },
    {
      ...commonDefinition,
      name: 'pyrefly',
      fields: { ...commonFields, command: 'pyrefly', args: ['lsp'] },
      adoptedBy: [{ file: 'pyrefly.toml' }, createPyprojectMarker('pyrefly')],
      findConfiguredProgram: findPyreflyProgram,
      install: createPypiInstall('pyrefly'),
      profile: pyreflyProfile,
    },
    {
      ...commonDefinition,
      name: 'pylsp',
      // It checks no types, so it ranks last even if the project's environment contains it.
      fields: { ...commonFields, command: 'pylsp', priority: -1 },
      install: createPypiInstall('"python-lsp-server[pyflakes]"'),
      profile: pylspProfile,
    },
    {
      ...commonDefinition,
      name: 'ruff',
      fields: { ...commonFields, command: 'ruff', args: ['server'], role: 'linter' },
      adoptedBy: [...createMarkers('ruff.toml', '.ruff.toml'), createPyprojectMarker('ruff')],
      install: createPypiInstall('ruff'),
      profile: ruffProfile,
    },
    mypyDefinition,
  ],
};
