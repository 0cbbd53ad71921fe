// The projects and checkers of the subjects for components, Deno and the JavaScript linters.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { installNpmPackage } from '../../scripts/support/provision';
import { linkNodeModules, writeFiles } from '../../test/support/projects';
import { packages } from '../../test/support/tools';
import { type Checker, createTscChecker, parseProblems } from './checkers';
import type { Files } from './project';
import { readRelease, writeProject } from './projects';

const compilerOptions = {
  strict: true,
  target: 'es2022',
  module: 'esnext',
  moduleResolution: 'bundler',
  skipLibCheck: true,
  noEmit: true,
  types: [],
  paths: { '@/*': ['./src/*'] },
};

function runInstalled(root: string, program: string, ...args: string[]): Promise<string> {
  return runTool(path.join(root, 'node_modules', '.bin', program), args, root, 'stdout');
}

export const vueChecker: Checker = {
  name: 'vue-tsc',
  async run(root) {
    const output = await runInstalled(root, 'vue-tsc', '--noEmit', '--pretty', 'false');
    return { problems: parseProblems(output, /^(.+?)\((\d+),\d+\): error (.*(?:\n .*)*)/gm, /^TS\d+/) };
  },
};

export const svelteChecker: Checker = {
  name: 'svelte-check',
  async run(root) {
    const output = await runInstalled(root, 'svelte-check', '--tsconfig', 'tsconfig.json', '--output', 'machine');
    const lines = output.replace(
      /^\d+ (ERROR|WARNING) (.+? \d+:\d+) /gm,
      (_, level, at) => `${at} ${level.toLowerCase()} `,
    );
    return { problems: parseProblems(lines, /^"(.+?)" (\d+):\d+ (.*)/gm) };
  },
};

export const astroChecker: Checker = {
  name: 'astro check',
  async run(root) {
    const output = await runInstalled(root, 'astro-check', '--minimumSeverity', 'warning');
    const pattern = /^(\S+?):(\d+):\d+ - ((?:error|warning).*)/gm;
    return { problems: parseProblems(stripVTControlCharacters(output), pattern, /ts\(\d+\)/) };
  },
};

export const denoChecker: Checker = {
  name: 'deno check',
  async run(root) {
    const output = await runTool(
      path.join(root, 'node_modules', '.bin', 'deno'),
      ['check', '--no-remote', '--no-npm', 'src'],
      root,
      'stderr',
    );
    const lines = output.replace(/^(TS\d+ .*)\n(?:.*\n)*? {4}at file:\/\/(\S+)/gm, '$2 $1');
    return { problems: parseProblems(lines, /^(\S+?):(\d+):\d+ (TS.*)/gm, /^TS\d+/) };
  },
};

/** Each linter has the same three rules, and prints the format of GitHub Actions or a line for each problem. */
export const linters = {
  eslint: {
    configuration: {
      'eslint.config.mjs': `import ts from 'typescript-eslint';
const rules = { 'no-debugger': 'error', eqeqeq: 'error', '@typescript-eslint/no-explicit-any': 'error' };
export default [ts.configs.base, { files: ['**/*.ts'], linterOptions: { reportUnusedDisableDirectives: 'off' }, rules }];\n`,
    },
    args: ['--format', 'json'],
  },
  biome: {
    configuration: {
      'biome.json': JSON.stringify({
        linter: {
          rules: {
            recommended: false,
            suspicious: { noDebugger: 'error', noDoubleEquals: 'error', noExplicitAny: 'error' },
          },
        },
      }),
    },
    args: ['lint', '--reporter', 'github', '--max-diagnostics', 'none'],
  },
  oxlint: {
    configuration: {
      '.oxlintrc.json': JSON.stringify({
        categories: { correctness: 'off' },
        rules: { 'no-debugger': 'error', eqeqeq: 'error', 'typescript/no-explicit-any': 'error' },
      }),
    },
    args: ['--format', 'github'],
  },
};

/** A verdict holds the problems of both the compiler and the linter. */
export function createLinterChecker(name: keyof typeof linters): Checker {
  return {
    name: `tsc 7 and ${name}`,
    async run(root) {
      const { problems, isPartial } = await createTscChecker(7).run(root);
      const program = path.join(packages[name]().replace(/(?<=node_modules).*/, ''), '.bin', name);
      const output = await runTool(program, [...linters[name].args, 'src'], root, 'stdout');
      const lintProblems =
        name === 'eslint'
          ? JSON.parse(output).flatMap(({ filePath, messages }) =>
              messages.map(({ line, message, ruleId }) => ({ file: filePath, line, message, code: ruleId })),
            )
          : parseProblems(output, /^::error .*?file=(.+?),line=(\d+),.*?::(?:\S+:\d+:\d+: )?(.*)/gm);
      return { problems: [...problems, ...lintProblems], isPartial };
    },
  };
}

/** Resolves to one output stream of a program that exits with 1 or 2 when it finds problems. */
function runTool(program: string, args: string[], root: string, stream: 'stdout' | 'stderr'): Promise<string> {
  const env = { ...process.env, NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1' };
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd: root, env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      const output = { stdout, stderr }[stream];
      if (error && (![1, 2].includes(Number(error.code)) || output === '')) reject(error);
      else resolve(output.replaceAll(root + path.sep, ''));
    });
  });
}

export function writeLinterProject(name: keyof typeof linters, files: Files): string {
  return writeInstalledProject(files, packages[name](), linters[name].configuration);
}

export function writeDenoProject(files: Files): string {
  const root = writeProject(files);
  linkNodeModules(root, packages.deno());
  const configuration = {
    compilerOptions: { noImplicitOverride: false, lib: ['dom', 'esnext'] },
    unstable: ['sloppy-imports'],
    imports: { '@/': './src/' },
    lock: false,
  };
  return writeFiles(root, { 'deno.json': JSON.stringify(configuration), '.gitignore': 'node_modules\n' });
}

/** Reka UI's shared code and some of its components. */
export function writeVueProject(): string {
  const directory = installNpmPackage('reka-ui@2.6.0', 'vue-tsc@3.4.6', 'vue@3.5.49', 'typescript@5.9.3');
  const filter =
    /^(shared|date|ConfigProvider|Primitive|Popper|Presence|VisuallyHidden|Collapsible|Accordion|Avatar)\//;
  return writeInstalledProject(readRelease(path.join(directory, 'src'), 'src', filter), directory);
}

export function writeSvelteProject(): string {
  const tools = [
    'svelte-check@4.8.2',
    'svelte@5.66.0',
    'svelte-language-server@0.18.8',
    'typescript-svelte-plugin@0.3.53',
  ];
  const directory = installNpmPackage('@tanstack/svelte-query@5.90.2', ...tools, 'typescript@5.9.3');
  return writeInstalledProject(readRelease(path.join(directory, 'src'), 'src'), directory);
}

export function writeAstroProject(): string {
  const directory = installNpmPackage('astro-seo@0.8.4', '@astrojs/check@0.9.12', 'astro@7.5.8', 'typescript@5.9.3');
  const configuration = { 'astro.config.mjs': 'export default {};\n' };
  return writeInstalledProject(readRelease(path.join(directory, 'src'), 'src'), directory, configuration);
}

function writeInstalledProject(files: Files, installedPackage: string, configuration: object = {}): string {
  const root = writeProject(files);
  linkNodeModules(root, installedPackage);
  return writeFiles(root, {
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'package.json': '{ "type": "module" }\n',
    '.gitignore': 'node_modules\n',
    ...configuration,
  });
}
