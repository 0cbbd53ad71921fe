// The subjects whose judge Sightline also runs, as a command checker. They test the old/new filter around it.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { installDebianPackage } from '../../scripts/support/provision';
import { createManifest } from '../../test/support/rust';
import { getRustEntries, programs } from '../../test/support/tools';
import type { Checker, Problem } from './checkers';
import type { Files } from './project';
import { readRelease, writeProject } from './projects';

export const cargoChecker: Checker = {
  name: 'cargo check',
  // rustc runs no lints on a crate with an error, while rust-analyzer still reports its own.
  isOutOfScope: ({ isWarning }) => isWarning === true,
  async run(root) {
    const { command, env } = getRustEntries().cargo;
    const args = [
      'check',
      '--all-targets',
      '--keep-going',
      '--message-format',
      'short',
      '--target-dir',
      'target/judge',
    ];
    const problems = runJudge(
      command,
      args,
      root,
      env,
      /^(\S+\.rs):(\d+):\d+: ((?:error|warning)(?:\[(\w+)\])?: .*)/gm,
    );
    // These errors end the compilation before types are checked.
    const isPartial = problems.some(
      ({ isWarning, code }) => !isWarning && [undefined, 'E0432', 'E0583'].includes(code),
    );
    return { problems, isPartial };
  },
};

export const mypyChecker: Checker = {
  name: 'mypy',
  source: 'mypy',
  async run(root) {
    const args = ['--cache-dir', path.join(root, '.venv', 'judge'), '--show-column-numbers', '.'];
    const problems = runJudge(
      programs.mypy(),
      args,
      root,
      {},
      /^(\S+\.py):(\d+):(?:\d+:)? (error: .*?(?: {2}\[([\w-]+)\])?)$/gm,
    );
    return { problems, isPartial: problems.some(({ code }) => code === 'syntax') };
  },
};

export function writeXmlCrate(): string {
  const directory = installDebianPackage('librust-xml-rs-dev', '/usr/share/cargo/registry/xml-rs-0.8.3/src');
  // This lint is now an error, which would make every run of the judge count as partial.
  const lints = '[lints.rust]\nsemicolon_in_expressions_from_macros = "allow"\n';
  const manifest = createManifest('xml', lints).replace('2021', '2015');
  // analyze.rs is a binary that the published manifest declares.
  const sources = readRelease(directory, 'src', /^(?!analyze\.rs)/);
  return writeProject(new Map([...sources, ['Cargo.toml', manifest], ['.gitignore', 'target\nCargo.lock\n']]));
}

export function writeMypyProject(files: Files): string {
  const configuration = { 'pyproject.toml': '[tool.mypy]\nstrict = true\n', '.gitignore': '.venv\n' };
  return writeProject(new Map([...files, ...Object.entries(configuration)]));
}

/** The groups of `pattern` are the file, the line, the message and the code. */
function runJudge(program: string, args: string[], cwd: string, env: object, pattern: RegExp): Problem[] {
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  const output = [...new Set((stdout + stderr).split('\n'))].join('\n');
  const problems = [...output.matchAll(pattern)].map(([, file = '', line, message = '', code]) => ({
    ...{ file, line: Number(line), message, code },
    isWarning: message.startsWith('warning'),
  }));
  if (status !== 0 && problems.length === 0) throw new Error(`${program} failed:\n${output}`);
  return problems;
}
