import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { findServers } from '../../src/config/findings';
import { formatDoctorReport } from '../../src/config/report';
import { createRouter } from '../../src/config/router';
import { loadConfiguration } from '../../src/config/sources';
import { runCase } from '../support/cases';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { programs } from '../support/tools';
import { waitUntil } from '../support/wait';
import { type Workbench, openWorkbench } from '../support/workbench';

const replace = (filePath, oldText, newText, options = {}) => ({ edits: [{ filePath, oldText, newText }], ...options });

describe('mypy', () => {
  const ROUTING = 'def dispatch(route: int) -> bool:\n    return route > 0\n';
  let bench: Workbench;
  afterEach(() => bench?.dispose());

  async function openProject(files, mypy: object = { command: programs.mypy() }) {
    bench = await openWorkbench({ server: 'ty', servers: { mypy }, git: true, files });
  }

  it('reports what only mypy finds, keeps its old errors old, and writes nothing into the project', async () => {
    await openProject({
      'pyproject.toml': '[tool.mypy]\nstrict = true\n',
      'pkg/__init__.py': '',
      'pkg/routing.py': ROUTING,
      'pkg/user.py': 'from pkg.routing import dispatch\n\n\ndef use() -> None:\n    dispatch(1)\n',
      'pkg/old.py': 'def old(value):\n    return value\n',
    });
    const untyped = replace('pkg/routing.py', '(route: int) -> bool', '(route)');
    assert.match(await bench.call('edit', untyped), /^Pending: nothing new in .*; mypy follows$/m);
    const report = await bench.call('check', {});
    assert.match(report, /^New problems: 2 in 2 files/);
    assert.match(report, /^pkg\/routing\.py:1:1 error .*\[mypy no-untyped-def\]/m);
    assert.match(report, /^pkg\/user\.py:5:5 error .*\[mypy no-untyped-call\]/m);
    assert.match(await bench.call('lsp', { operation: 'diagnostics', filePath: 'pkg/old.py' }), /no-untyped-def/);

    assert.doesNotMatch(await bench.call('edit', replace('pkg/routing.py', '(route)', '(route: int) -> bool')), /open/);
    assert.match(await bench.call('check', {}), /^Clean: .*\(ty, mypy\), 2 problems fixed/);
    await bench.call('edit', replace('pkg/old.py', 'def old', '# Moved.\ndef old'));
    assert.match(await bench.call('check', {}), /^Clean: .*mypy/);
    assert.match(await bench.call('edit', { ...untyped, dryRun: true }), /^New problems: 2 in 2 files/m);
    const status = execFileSync('git', ['status', '--porcelain', '--ignored'], { cwd: bench.root, encoding: 'utf8' });
    assert.equal(status, ' M pkg/old.py\n');
  });

  it('reports the errors of a stricter configuration, and is unverified behind an old syntax error', async () => {
    await openProject({ 'mypy.ini': '[mypy]\nfiles = app.py\n', 'app.py': 'def run(value):\n    return value\n' });
    await bench.call('edit', replace('mypy.ini', '[mypy]', '[mypy]\nstrict = True'));
    assert.match(await bench.call('check', {}), /^New problems: 1 in 1 file\napp\.py:1:1 .*no-untyped-def/);
    await bench.dispose();

    await openProject({ 'mypy.ini': '[mypy]\n', 'app.py': ROUTING, 'broken.py': 'def (\n' });
    await bench.call('edit', replace('app.py', '> 0', '> 1'));
    assert.match(await bench.call('check', {}), /^Unverified: mypy stopped at a blocking error/);
  });

  it('is unverified where it is configured and missing, and is not needed elsewhere', async () => {
    await openProject(
      { 'typed/setup.cfg': '[mypy]\nstrict = True\n', 'typed/app.py': ROUTING, 'plain/app.py': ROUTING },
      { command: '/missing/mypy' },
    );
    assert.match(await bench.call('edit', replace('plain/app.py', '> 0', '> 1')), /^Clean: .*\(ty\)/m);
    await bench.call('edit', replace('typed/app.py', '> 0', '> 1'));
    for (let count = 0; count < 2; count++)
      assert.match(await bench.call('check', {}), /^Unverified: mypy cannot run: .*\(typed\/app\.py\)/);
  });
});

describe('a build as a checker', () => {
  const createProject = (utility: string) => `
    -- .lsp.json --
    { "build": { "role": "checker", "command": "${programs.make()}", "args": ["-k"], "rootMarkers": ["Makefile"],
      "extensionToLanguage": { ".c": "c", ".h": "c" }, "format": { "problemMatcher": "$gcc" } } }
    -- .gitignore --
    app
    -- Makefile --
    app: main.c utility.c
    \t${programs.gcc()} -Wall -o app main.c utility.c
    -- main.c --
    int twice(int value);
    int main(void) { return twice(1); }
    -- utility.c --
    ${utility}
    `;

  it('reports a link error, and keeps an old warning old', () =>
    runCase(
      `
    > edit {"edits":[{"filePath":"utility.c","oldText":"int twice","newText":"int doubled"}]}
    = ^Pending: .*build follows
    > check {}
    = ^New problems: 1 in 1 file\\nMakefile:1:1 error build failed \\(exit code 2\\): .*undefined reference to .twice
    ! ^Unverified
    > edit {"edits":[{"filePath":"utility.c","oldText":"int doubled","newText":"int twice"}]}
    ! ^Still open
    > check {}
    = ^Clean: .*\\(clangd, build\\), 1 problem fixed${createProject('int twice(int value) { int unused; return 2 * value; }')}`,
      { server: 'clangd' },
    ));

  it('is unverified where the build failed in the same way before, and in a dry run', () =>
    runCase(
      `
    > edit {"edits":[{"filePath":"utility.c","oldText":"2 *","newText":"3 *"}],"dryRun":true}
    = ^Unverified: build reads only the disk
    > edit {"edits":[{"filePath":"utility.c","oldText":"2 *","newText":"3 *"}]}
    > check {}
    = ^Unverified: build failed .*undefined reference
    ! ^(New problems|Clean)${createProject('int doubled(int value) { return 2 * value; }')}`,
      { server: 'clangd' },
    ));

  it("reads ruff's SARIF", () =>
    runCase(
      `
      > edit {"edits":[{"filePath":"my app.py","oldText":"import os","newText":"import sys\\nimport os"}]}
      > check {}
      = ^New problems: 1 in 1 file\\nmy app.py:1:8 error .sys. imported but unused \\[lint F401\\]
      -- my app.py --
      import os
      `,
      {
        server: 'ty',
        servers: {
          lint: {
            role: 'checker',
            command: programs.ruff(),
            args: ['check', '--no-cache', '--select', 'F', '--output-format', 'sarif'],
            extensionToLanguage: { '.py': 'python' },
            format: 'sarif',
          },
        },
      },
    ));
});

describe('a checker that fails', () => {
  const format = { problemMatcher: '$gcc' };
  const createEntry = (script: string, fields = {}) => ({
    ...{ role: 'checker', command: process.execPath, args: ['-e', script], format },
    extensionToLanguage: { '.py': 'python' },
    ...fields,
  });
  let bench: Workbench;
  afterEach(() => bench.dispose());

  async function editWithChecker(entry: object) {
    bench = await openWorkbench({ server: 'ty', servers: { tool: entry }, git: true, files: { 'a.py': 'a = 1\n' } });
    await bench.call('edit', replace('a.py', '1', '2'));
  }

  for (const [title, entry, expected] of [
    [
      'times out',
      createEntry('setInterval(() => {}, 1000)', { requestTimeout: 200 }),
      /tool did not finish within 0.2 s/,
    ],
    ['is killed', createEntry('process.kill(process.pid, "SIGKILL")'), /tool was killed by SIGKILL/],
    ['prints no SARIF', createEntry('console.log("usage")', { format: 'sarif' }), /tool failed .*not SARIF/],
    ['has no format', createEntry('', { format: undefined }), /tool cannot run: a checker needs a "format"/],
    ['has a bad pattern', createEntry('', { format: { problemMatcher: { pattern: { regexp: '(' } } } }), /"format"/],
    ['rewrites a source', createEntry('fs.appendFileSync("a.py", "#")'), /files changed while tool ran/],
  ] as const) {
    it(`is unverified if it ${title}`, async () => {
      await editWithChecker(entry);
      const report = await bench.call('check', {});
      assert.match(report, /^Unverified: /);
      assert.match(report, expected);
    });
  }

  it('ends when an edit outdates it, and with the session', async () => {
    const directory = createTemporaryDirectory('pids');
    const log = path.join(directory, 'log');
    const listPids = () => (existsSync(log) ? readFileSync(log, 'utf8').split(' ').slice(0, -1).map(Number) : []);
    const isRunning = (pid: number) => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    };
    await editWithChecker(
      createEntry(`fs.appendFileSync(${JSON.stringify(log)}, process.pid + ' '); setInterval(() => {}, 1000)`),
    );
    await waitUntil('the checker has started', () => listPids().length === 1);
    assert.match(await bench.call('edit', replace('a.py', '2', '3')), /^Pending: .*tool follows/m);
    await waitUntil('the checker has started again', () => listPids().length === 2);
    assert.deepEqual(listPids().map(isRunning), [false, true]);
    await bench.session.dispose();
    assert.deepEqual(listPids().map(isRunning), [false, false]);
    rmSync(directory, { recursive: true });
  });
});

describe("a project's checker", () => {
  it('needs approval, and appears in Doctor', async () => {
    const entry = {
      role: 'checker',
      command: process.execPath,
      extensionToLanguage: { '.py': 'python' },
      format: 'sarif',
    };
    const files = { '.lsp.json': JSON.stringify({ build: entry }), 'mypy.ini': '[mypy]\n', 'a.py': '' };
    const roots = [writeFiles(createTemporaryDirectory(), files)];
    const configuration = loadConfiguration({
      roots,
      trusted: true,
      userServers: { mypy: { command: programs.mypy() } },
    });
    const router = createRouter(configuration, {
      roots,
      env: {},
      bundled: { node: process.execPath },
      approve: () => false,
    });
    const findings = await findServers([path.join(roots[0]!, 'a.py')], router);
    const report = formatDoctorReport({ roots, findings, probes: new Map(), problems: [], notes: [] });
    rmSync(roots[0]!, { recursive: true });
    assert.match(report, /Python checker \(1 file\)\n +Checker +mypy: .*\n(.*\n)*? +Program +.*mypy\n/);
    assert.match(
      report,
      /✗ python checker \(1 file\)\n +Checker +build: configured in .lsp.json\n +Problem .*not approved/,
    );
  });
});
