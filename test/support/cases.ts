// Runs a regression case: a small project, its steps and their expected output, written as one string.
//
//   # text            a comment
//   setup command     a shell command that runs before the project is committed
//   $ command         a shell command that runs as somebody other than the agent
//   > tool {json}     a tool call
//   = pattern         the last output must match (`^` and `$` match at each line)
//   ! pattern         the last output must not match
//   -- path --        the text of a file follows
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { commitAll, installTypescript, linkNodeModules, createTemporaryDirectory, writeFiles } from './projects';
import { getGoEnvironment } from './tools';
import { type WorkbenchOptions, openWorkbench } from './workbench';

export interface CaseOptions extends WorkbenchOptions {
  /** Installs this TypeScript into the project, so that the catalog selects its server. */
  typescript?: 5 | 7;
  /** The directory of an installed npm package, whose node_modules becomes the project's. */
  installedPackage?: string;
  /** Receives each step with its output. */
  onStep?(step: string, output: string): void;
}

export interface CaseHost {
  call(tool: string, input: object): Promise<string>;
  dispose(): Promise<void>;
}

/** Settings of the catalog's servers with which no test depends on how fast one starts. */
export const catalogServers = Object.fromEntries(
  ['typescript', 'ty', 'gopls', 'clangd', 'vue', 'svelte', 'astro', 'deno', 'eslint', 'biome', 'oxlint'].map((name) => [
    name,
    { diagnosticWaitTimeout: 60_000 },
  ]),
);

/** Runs the case on the core. The catalog finds ty, ruff, gopls and clangd unless `options.server` names a server. */
export function runCase(text: string, options: CaseOptions = {}): Promise<void> {
  return runCaseInHost(text, options, async (root) => {
    const workbench = await openWorkbench({ ...(options.server ? {} : { servers: catalogServers }), ...options, root });
    const session = workbench.sessions.open({ id: 'case', agent: 'case', view: 'editor', env: getGoEnvironment() });
    return { call: (tool, input) => workbench.call(tool, input, session), dispose: workbench.dispose };
  });
}

export async function runCaseInHost(
  text: string,
  options: CaseOptions,
  openHost: (root: string) => Promise<CaseHost>,
): Promise<void> {
  const { lines, files } = parseCase(text);
  const root = writeFiles(createTemporaryDirectory('case'), files);
  const runShell = (command: string) =>
    promisify(exec)(command, { cwd: root, env: { ...process.env, ...getGoEnvironment() }, shell: 'bash' });
  let host: CaseHost | undefined;
  try {
    if (options.typescript) installTypescript(root, options.typescript);
    if (options.installedPackage) linkNodeModules(root, options.installedPackage);
    for (const [kind, command] of lines) if (kind === 'setup') await runShell(command);
    commitAll(root);
    host = await openHost(root);
    let output = '';
    let transcript = '';
    for (const [kind, argument] of lines) {
      if (kind === '=') assert.match(output, new RegExp(argument, 'm'), `Expected /${argument}/ in:${transcript}`);
      else if (kind === '!')
        assert.doesNotMatch(output, new RegExp(argument, 'm'), `Did not expect /${argument}/ in:${transcript}`);
      else if (kind === '$' || kind === '>') {
        const [tool, input] = splitFirstWord(argument);
        output =
          kind === '>' ? await host.call(tool, JSON.parse(input)) : (await runShell(argument).catch((e) => e)).stdout;
        transcript += `\n${kind} ${argument}\n${output}`;
        options.onStep?.(`${kind} ${argument}`, output);
      } else assert.match(kind, /^(setup|#)$/, `Unknown step: ${kind} ${argument}`);
    }
  } finally {
    await host?.dispose();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The indentation of the first line is removed from every line, so that a case can be indented in a test. */
function parseCase(text: string) {
  const indentation = /^\n?( *)/.exec(text)![1]!;
  const unindented = text.replace(new RegExp(`^ {0,${indentation.length}}`, 'gm'), '');
  const [steps = '', ...sections] = unindented.split(/^-- (.+) --\n/m);
  const files: Record<string, string> = {};
  for (let index = 0; index < sections.length; index += 2) files[sections[index]!] = sections[index + 1]!;
  return { lines: steps.split('\n').filter(Boolean).map(splitFirstWord), files };
}

function splitFirstWord(line: string): [string, string] {
  const [first = '', ...rest] = line.split(' ');
  return [first, rest.join(' ')];
}
