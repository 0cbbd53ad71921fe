// Projects on disk for tests: small ones from text, and copies of real ones. The caller removes them.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { packages, programs } from './tools';

export function createTemporaryDirectory(label = 'project'): string {
  return realpathSync.native(mkdtempSync(path.join(tmpdir(), `sightline-${label}-`)));
}

export function writeFiles(root: string, files: Record<string, string | Uint8Array>): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
  return root;
}

/** Commits everything under `root`, after making it a git repository if it is not one. */
export function commitAll(root: string): void {
  const settings = [
    'user.name=test',
    'user.email=test@example.invalid',
    'commit.gpgsign=false',
    'core.autocrlf=false',
    'gc.auto=0',
  ];
  const git = (...args: string[]) =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: root });
  if (!existsSync(path.join(root, '.git'))) git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--message=Add the project');
}

/** Gives a project its own TypeScript, as a link in its node_modules. */
export function installTypescript(root: string, version: 5 | 7): void {
  const typescript = version === 5 ? packages.typescript5() : packages.typescript7();
  createSymlink(typescript, path.join(root, 'node_modules', 'typescript'));
  createSymlink(path.join(typescript, 'bin', 'tsc'), path.join(root, 'node_modules', '.bin', 'tsc'));
}

/** Gives a project every package that was installed together with the one in `packageDirectory`. */
export function linkNodeModules(root: string, packageDirectory: string): void {
  createSymlink(packageDirectory.replace(/(?<=node_modules).*/, ''), path.join(root, 'node_modules'));
}

/** Gives a project a virtual environment, `.venv`, with this server in it. */
export function installPythonServer(root: string, server: 'ty' | 'pyright'): void {
  const environment = path.join(root, '.venv');
  execFileSync(programs.python(), ['-m', 'venv', '--without-pip', environment]);
  const commands =
    server === 'ty'
      ? { ty: programs.ty() }
      : { pyright: programs.pyright(), 'pyright-langserver': programs.pyrightLangserver() };
  for (const [name, program] of Object.entries(commands)) createSymlink(program, path.join(environment, 'bin', name));
}

/**
 * rxjs's sources under `src/`. `isFunction`, in src/internal/util/isFunction.ts, has 72 references in 29 files.
 * WebSocketSubject.ts has one type error from the start.
 */
export function copyRxjs(typescript: 5 | 7 | 'none', root = createTemporaryDirectory('rxjs')): string {
  // The package's own tsconfig files extend ones that it does not ship.
  cpSync(path.join(packages.rxjs(), 'src'), path.join(root, 'src'), {
    recursive: true,
    filter: (file) => !/\.(json|js)$/.test(file),
  });
  const compilerOptions = {
    target: 'es2022',
    module: 'esnext',
    moduleResolution: 'bundler',
    lib: ['esnext', 'dom'],
    types: [],
    strict: true,
    noEmit: true,
  };
  writeFiles(root, {
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }, null, 2),
    'package.json': '{ "private": true }\n',
    '.gitignore': 'node_modules\n',
  });
  if (typescript !== 'none') installTypescript(root, typescript);
  return root;
}

/** Django's Python files under `django/`. `capfirst`, in django/utils/text.py, has 33 references. */
export function copyDjango(server: 'ty' | 'pyright' | 'none', root = createTemporaryDirectory('django')): string {
  const isSource = (file: string) => !/__pycache__|\.(mo|po)$|[/\\]static$/.test(file);
  cpSync(packages.django(), path.join(root, 'django'), { recursive: true, filter: isSource });
  writeFiles(root, { 'pyproject.toml': '[project]\nname = "django-copy"\nversion = "3.2"\n', '.gitignore': '.venv\n' });
  if (server !== 'none') installPythonServer(root, server);
  return root;
}

/** The Go module github.com/spf13/pflag. */
export function copyPflag(root = createTemporaryDirectory('pflag')): string {
  cpSync(packages.pflag(), root, { recursive: true });
  return root;
}

function createSymlink(target: string, linkPath: string): void {
  mkdirSync(path.dirname(linkPath), { recursive: true });
  symlinkSync(target, linkPath);
}
