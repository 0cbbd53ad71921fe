// npm test -- [suite or file ...] [--grep pattern] [--except pattern]
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { globSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { runEditorSuite, type TestCounts } from '../test/support/editor/suite';
import { repository } from './support/provision';

interface Suite {
  name: string;
  /** Globs under test/. The default is every test file in the directory `name`. */
  patterns?: string[];
  env?: Record<string, string>;
  needsBuild?: boolean;
  /** Runs only when it is named on the command line. */
  isOptIn?: boolean;
}

/** A file that is named on the command line runs in the first suite that contains it. */
const SUITES: Suite[] = [
  { name: 'unit' },
  { name: 'faults' },
  { name: 'servers' },
  { name: 'conformance' },
  {
    name: 'shipped-client',
    patterns: ['{faults,conformance}/**/*.test.ts'],
    env: { SIGHTLINE_TEST_CLIENT: 'shipped' },
    needsBuild: true,
  },
  {
    name: 'scanning-watcher',
    patterns: ['servers/{verdicts,indirect,earlierStates,packages,monorepos}.test.ts'],
    env: { SIGHTLINE_TEST_WATCHER: 'scan' },
  },
  { name: 'editor' },
  { name: 'browser' },
  { name: 'toolchains', isOptIn: true },
];

function listSuiteFiles({ name, patterns = [`${name}/**/*.test.ts`] }: Suite): string[] {
  const directory = path.join(repository, 'test');
  return globSync(patterns, { cwd: directory })
    .map((file) => path.join(directory, file))
    .sort();
}

/** The files to run in each suite, for command-line arguments that name suites or files. */
function selectFiles(args: readonly string[]): Map<Suite, string[]> {
  const selection = new Map(SUITES.map((suite) => [suite, [] as string[]]));
  for (const argument of args) {
    const file = path.resolve(argument);
    const suite = SUITES.find((each) => each.name === argument || listSuiteFiles(each).includes(file));
    if (!suite) {
      const names = SUITES.map(({ name }) => name).join(', ');
      throw new Error(`"${argument}" is neither a suite (${names}) nor a file in one.`);
    }
    selection.get(suite)!.push(...(suite.name === argument ? listSuiteFiles(suite) : [file]));
  }
  return selection;
}

async function runSuite(suite: Suite, files: string[], grep?: string): Promise<TestCounts> {
  if (suite.name === 'editor') return runEditorSuite(files, grep);
  if (suite.needsBuild) execFileSync(process.execPath, ['esbuild.mjs'], { cwd: repository, stdio: 'inherit' });
  const filter = grep === undefined ? [] : ['--grep', grep, '--no-fail-zero'];
  const args = ['--reporter', path.join(repository, 'test/support/reporter.cjs'), '--exit', ...filter, ...files];
  const mocha = fork(path.join(repository, 'node_modules/mocha/bin/mocha.js'), args, {
    execArgv: [],
    env: { ...process.env, ...suite.env },
  });
  let counts: TestCounts = { passes: 0, failures: 0 };
  mocha.on('message', (message: TestCounts) => (counts = message));
  const [exitCode] = await once(mocha, 'close');
  // A run that crashed reports no counts, and must still count as a failure.
  return { ...counts, failures: Math.max(counts.failures, exitCode === 0 ? 0 : 1) };
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { grep: { type: 'string' }, except: { type: 'string' } },
    allowPositionals: true,
  });
  const grep = values.except === undefined ? values.grep : `^(?!.*(${values.except})).*(${values.grep ?? ''})`;
  const results: (TestCounts & { suite: string; seconds: number })[] = [];
  const defaultSuites = SUITES.flatMap(({ name, isOptIn }) => (isOptIn ? [] : name));
  for (const [suite, files] of selectFiles(positionals.length > 0 ? positionals : defaultSuites)) {
    if (files.length === 0) continue;
    console.log(`\n== ${suite.name}`);
    const startTime = performance.now();
    const counts = await runSuite(suite, [...new Set(files)], grep).catch((error) => {
      console.error(error);
      return { passes: 0, failures: 1 };
    });
    results.push({ suite: suite.name, ...counts, seconds: Math.round((performance.now() - startTime) / 1000) });
  }
  console.table(results);
  const passCount = results.reduce((sum, result) => sum + result.passes, 0);
  const failureCount = results.reduce((sum, result) => sum + result.failures, 0);
  console.log(`${passCount} passed, ${failureCount} failed`);
  process.exitCode = failureCount === 0 && passCount > 0 ? 0 : 1;
}

void main();
