import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { startConversation, writeTool } from '../../api/example';
import type { SessionOptions, SightlineApi, SightlineSession } from '../../api/sightline';
import { changeSettings, createProject, type Project } from '../support/editor/inside';
import { isRunning } from '../../scripts/support/processes';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { programs, getServerBinDirectory } from '../support/tools';
import { waitUntil } from '../support/wait';

const extension = vscode.extensions.getExtension<SightlineApi>('sightline.sightline')!;
const python = {
  'pyproject.toml': '',
  'lib.py': 'def greet(name: str) -> str:\n    return name\n',
  'a.py': 'from lib import greet\n\ngreet("a")\n',
  'b.py': 'from lib import greet\n\ngreet("b")\n',
};
const broken = 'def greet(name: str, loud: bool) -> str:\n    return name\n';
const ty = () => ({
  command: programs.ty(),
  args: ['server'],
  extensionToLanguage: { '.py': 'python' },
  diagnosticWaitTimeout: 60_000,
});
const definition = { operation: 'goToDefinition', symbol: 'greet', filePath: 'a.py' } as const;

describe('the extension API @linux', () => {
  let project: Project;
  let sessions: SightlineSession[];
  const open = (options?: SessionOptions) => sessions[sessions.push(extension.exports.createSession(options)) - 1]!;

  beforeEach(() => ([project, sessions] = [createProject(python), []]));
  afterEach(async () => {
    await Promise.all(sessions.map((session) => session.dispose()));
    project.remove();
  });

  it('ships its types', () => {
    const published = readFileSync(path.join(extension.extensionPath, 'api', 'sightline.d.ts'), 'utf8');
    assert.equal(published, readFileSync(path.join(__dirname, '../../api/sightline.d.ts'), 'utf8'));
    assert.doesNotMatch(published, /^import /m);
  });

  it('runs the example: a broken signature names the callers, and their fix gives an empty result', async () => {
    const restore = await changeSettings({ 'sightline.servers': { checker: ty() } });
    const session = (await startConversation())!;
    sessions.push(session);
    await restore();
    const resultText = await writeTool(session, project.file('lib.py'), broken);
    assert.match(resultText, /\nNew problems: 2 in 2 files\n.*a\.py:3:1 error [^]*b\.py:3:1 error /);
    assert.equal(session.status().openProblems, 2);
    assert.match(
      await writeTool(session, project.file('a.py'), python['a.py'].replace('"a"', '"a", True')),
      /Still open: 1 /,
    );
    const last = await writeTool(session, project.file('b.py'), python['b.py'].replace('"b"', '"b", True'));
    assert.equal(last, `Wrote ${project.file('b.py')}`);
    assert.equal((await session.check()).verdict?.kind, 'clean');
  });

  it('gives structured results, and finds the writes of a shell command', async () => {
    const session = open({ root: vscode.Uri.file(project.root), servers: { checker: ty() } });
    assert.deepEqual((await session.query(definition)).locations, [
      { file: project.file('lib.py'), line: 1, character: 5 },
    ]);
    await session.beforeEdit();
    writeFileSync(project.file('lib.py'), broken);
    const { verdict } = await session.afterEdit();
    assert.deepEqual(verdict?.new.map(({ file }) => file).sort(), [project.file('a.py'), project.file('b.py')]);
    assert.equal(verdict?.own, 2);
  });

  it('gives each session a process of its own, which ends with it', async () => {
    const pair = [0, 1].map(() => open({ root: project.root, servers: { checker: ty() } }));
    await Promise.all(pair.map((session) => session.query(definition)));
    const [first, second] = pair.map((session) => session.status().servers[0]!.pid!);
    assert.notEqual(first, second);
    await pair[0]!.dispose();
    await waitUntil('the first server has ended', () => !isRunning(first!));
    assert.ok(isRunning(second!));
    assert.equal(pair[0]!.available, false);
    assert.match((await pair[0]!.check()).text, /^Refused: the session was disposed/);
  });

  it("gives a child in another root its parent's frozen configuration", async () => {
    const restore = await changeSettings({ 'sightline.servers': { frozen: ty() } });
    const parent = open();
    await restore();
    const root = writeFiles(createTemporaryDirectory('worktree'), python);
    const child = open({ parent, root });
    assert.equal((await child.query(definition)).locations?.[0]?.file, path.join(root, 'lib.py'));
    assert.deepEqual(
      child.status().servers.map(({ name }) => name),
      ['frozen'],
    );
  });

  it("looks for servers in the session's environment", async () => {
    const session = open({ root: project.root, env: { PATH: getServerBinDirectory() } });
    await session.query(definition);
    assert.ok(session.status().servers.some(({ name, state }) => name === 'ty' && state === 'running'));
  });

  it('refuses bad options and bad input, and throws for neither', async () => {
    const options: [unknown, RegExp][] = [
      [{ root: 'vscode-vfs://github/a/b' }, /vscode-vfs/],
      [{ root: project.file('missing') }, /missing/],
      [{ root: 7 }, /root/],
      [{ env: { A: 1 } }, /env\.A/],
      [{ parent: {} }, /parent/],
      [{ rot: '.' }, /rot/],
      [null, /object/],
    ];
    for (const [given, cause] of options) {
      const session = open(given as SessionOptions);
      assert.equal(session.available, false, JSON.stringify(given));
      for (const { text } of [
        await session.query(definition),
        await session.check(),
        await session.afterEdit(['a.py']),
      ]) {
        assert.match(text, /^Refused: /, JSON.stringify(given));
        assert.match(text, cause);
      }
      assert.deepEqual(session.status().servers, []);
    }
    const session: any = open({ root: project.root });
    const calls = [
      session.query(),
      session.query({ operation: 'x' }),
      session.beforeEdit('a.py'),
      session.afterEdit([1]),
      session.check({}, {}),
    ];
    for (const { text, refused } of await Promise.all(calls)) assert.ok(refused && text.startsWith('Refused: '), text);
  });

  it('rejects a call when its signal aborts, and answers the next', async () => {
    const session = open({ root: project.root, servers: { checker: ty() } });
    const abort = new AbortController();
    const call = session.query(definition, abort.signal);
    abort.abort();
    await assert.rejects(call, { name: 'AbortError' });
    assert.equal((await session.query(definition)).locations?.length, 1);
  });
});
