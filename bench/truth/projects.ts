// Writes the benchmark's projects to disk, with their configuration and installed packages. Each returns its root.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { installDebianPackage, installNpmPackage } from '../../scripts/support/provision';
import {
  createTemporaryDirectory,
  installPythonServer,
  installTypescript,
  writeFiles,
} from '../../test/support/projects';
import { getJavaPrefix, programs } from '../../test/support/tools';
import { type Files, readProjectFiles } from './project';
import { formatJson, joinLines } from './shapes/moduleGraph';

/** The tsconfig by which tsc checks a whole workspace from its sources. No language server reads it. */
export const WORKSPACE_CHECKER_CONFIG = 'node_modules/.truth/tsconfig.json';

const COMPILER_OPTIONS = {
  target: 'es2022',
  module: 'preserve',
  lib: ['es2022', 'dom'],
  jsx: 'react-jsx',
  types: [],
  strict: true,
  skipLibCheck: true,
};

export function writeProject(files: Files): string {
  return writeFiles(createTemporaryDirectory('truth'), Object.fromEntries(files));
}

/** The files under `directory` that `filter` accepts, with `prefix` before each path. */
export function readRelease(directory: string, prefix: string, filter = /./): Files {
  const entries = [...readProjectFiles(directory)].filter(([file]) => filter.test(file));
  return new Map(entries.map(([file, text]) => [path.posix.join(prefix, file), text]));
}

/** The copy of JOpt Simple in the JDK's sources, moved out of the JDK's packages. It has no build file. */
export function copyJoptSimple(): string {
  const directory = createTemporaryDirectory('jdk');
  const jdk = path.join(getJavaPrefix(), 'lib', 'jvm');
  const prefix = 'jdk.internal.opt/jdk/internal/joptsimple';
  try {
    execFileSync(path.join(jdk, 'bin', 'jar'), ['-xf', path.join(jdk, 'lib', 'src.zip'), prefix], { cwd: directory });
    const files = [...readRelease(path.join(directory, prefix), 'src/joptsimple')];
    return writeProject(new Map(files.map(([file, text]) => [file, text.replaceAll('jdk.internal.jopt', 'jopt')])));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

export function writeTypescriptProject(files: Files, version: 5 | 7): string {
  const root = writeProject(files);
  installTypescript(root, version);
  const compilerOptions = { ...COMPILER_OPTIONS, paths: { '@/*': ['./src/*'] }, noEmit: true };
  return writeFiles(root, {
    'tsconfig.json': formatJson({ compilerOptions, include: ['src'] }),
    '.gitignore': 'node_modules\n',
  });
}

interface WorkspaceOptions {
  scope: string;
  /** The directories under packages/. Each depends on those before it. */
  packageNames: string[];
  version: 5 | 7;
  /** Whether dist/ exists. Nothing builds it again after an edit. */
  isBuilt: boolean;
  /** The directories of installed packages, by name. */
  dependencies?: Record<string, string>;
  lib?: string[];
}

/** npm workspaces whose packages import each other's declarations in dist/, with no project references. */
export function writeWorkspace(files: Files, options: WorkspaceOptions): string {
  const { scope, packageNames, lib = COMPILER_OPTIONS.lib } = options;
  const root = writeProject(files);
  installTypescript(root, options.version);
  for (const [name, directory] of Object.entries(options.dependencies ?? {})) linkPackage(root, name, directory);
  const paths: Record<string, string[]> = {};
  for (const [index, name] of packageNames.entries()) {
    const directory = path.join(root, 'packages', name);
    const getConditions = (stem: string) => ({ types: `./dist/${stem}.d.ts`, default: `./dist/${stem}.js` });
    writeFiles(directory, {
      'package.json': formatJson({
        name: `${scope}/${name}`,
        version: '1.0.0',
        type: 'module',
        exports: { '.': getConditions('index'), './*': getConditions('*') },
        dependencies: Object.fromEntries(packageNames.slice(0, index).map((each) => [`${scope}/${each}`, '1.0.0'])),
      }),
      'tsconfig.json': formatJson({
        compilerOptions: { ...COMPILER_OPTIONS, lib, declaration: true, rootDir: 'src', outDir: 'dist' },
        include: ['src'],
      }),
    });
    linkPackage(root, `${scope}/${name}`, directory);
    paths[`${scope}/${name}`] = [`../../packages/${name}/src/index.ts`];
    paths[`${scope}/${name}/*`] = [`../../packages/${name}/src/*`];
    if (options.isBuilt) execFileSync(programs.tsc7(), ['-p', directory, '--noCheck']);
  }
  return writeFiles(root, {
    [WORKSPACE_CHECKER_CONFIG]: formatJson({
      // Through `exports`, a deleted source would still resolve to its declarations in dist/.
      compilerOptions: { ...COMPILER_OPTIONS, lib, paths, resolvePackageJsonExports: !!options.dependencies },
      include: ['../../packages/*/src'],
    }),
    'package.json': formatJson({ private: true, workspaces: ['packages/*'] }),
    '.gitignore': joinLines('node_modules', 'dist'),
  });
}

/** The packages that TanStack's React adapters import. */
export function getReactDependencies(): Record<string, string> {
  const modules = path.join(installNpmPackage('@tanstack/react-form@1.0.0'), '..', '..');
  const installed = ['react', '@tanstack/store', '@tanstack/react-store'].map((name) => [
    name,
    path.join(modules, name),
  ]);
  return { ...Object.fromEntries(installed), '@types/react': installNpmPackage('@types/react@19.1.0') };
}

/** `dependencies` are the directories of installed packages, by name. */
export function writeJavascriptProject(
  files: Files,
  type: 'module' | 'commonjs',
  dependencies: Record<string, string>,
): string {
  const root = writeProject(files);
  for (const [name, directory] of Object.entries(dependencies)) linkPackage(root, name, directory);
  const versions = Object.fromEntries(Object.keys(dependencies).map((name) => [name, '*']));
  return writeFiles(root, {
    'package.json': formatJson({ private: true, type, dependencies: versions }),
    '.gitignore': 'node_modules\n',
  });
}

export function writePythonProject(files: Files, server: 'ty' | 'pyright'): string {
  const root = writeProject(files);
  installPythonServer(root, server);
  const pyproject = joinLines(
    '[project]',
    'name = "copy"',
    'version = "1"',
    '',
    '[tool.pyright]',
    'venvPath = "."',
    'venv = ".venv"',
  );
  return writeFiles(root, { 'pyproject.toml': pyproject, '.gitignore': '.venv\n' });
}

export function writeCProject(files: Files, flags: string[]): string {
  return writeFiles(writeProject(files), { 'compile_flags.txt': joinLines('-xc', flags), '.gitignore': '.cache\n' });
}

export function copyGoldmark(): string {
  const root = createTemporaryDirectory('goldmark');
  const source = installDebianPackage(
    'golang-github-yuin-goldmark-dev',
    '/usr/share/gocode/src/github.com/yuin/goldmark',
  );
  cpSync(source, root, { recursive: true, filter: (file) => !path.basename(file).startsWith('_') });
  return root;
}

function linkPackage(root: string, name: string, target: string): void {
  const link = path.join(root, 'node_modules', name);
  mkdirSync(path.dirname(link), { recursive: true });
  symlinkSync(target, link);
}
