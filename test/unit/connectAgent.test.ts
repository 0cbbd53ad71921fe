import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { getHookCommand, type UserEnvironment, getAgentSetup } from '../../src/bridge/connect/agents';
import { appendItem, removeValue, setValue, getValue } from '../../src/bridge/connect/json';
import { applyChanges, planConnect, planDisconnect, reverseChanges } from '../../src/bridge/connect/plan';
import { shell } from '../support/bridge';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

const agents = ['claude', 'codex', 'gemini', 'cursor', 'copilot'] as const;

const userJson = `\uFEFF// mine
{
\t"version": 1,
\t"mcpServers": { "other": { "command": "x" } },
\t"hooks": {
\t\t"Stop": [
\t\t\t{ "hooks": [{ "type": "command", "command": "say done" }] } // speaks
\t\t],
\t\t/* more to come */
\t},
\t"big": 12345678901234567890
}
`.replaceAll('\n', '\r\n');
const userToml = '# mine\nmodel = "x" # best\nbig = 9007199254740993\n\n[mcp_servers.other]\ncommand = "x"\n';

describe('connecting an agent', () => {
  let environment: UserEnvironment;
  const readHomeFile = (file: string) => readFileSync(path.resolve(environment.userHome, file), 'utf8');
  beforeEach(() => {
    const userHome = createTemporaryDirectory('user');
    environment = {
      userHome,
      env: {},
      launcher: path.join(userHome, `it's $(me) "x"`, 'sightline'),
      platform: 'linux',
    };
  });
  afterEach(() => rmSync(environment.userHome, { recursive: true }));

  for (const agent of agents) {
    it(`${agent}: creates private files, is idempotent, and is exactly reversible`, () => {
      assert.deepEqual(planDisconnect(agent, environment), []);
      const changes = planConnect(agent, environment);
      assert.ok(changes.every(({ file }) => !existsSync(file)));
      applyChanges(changes);
      const { serversFile } = getAgentSetup(agent, environment);
      const servers =
        agent === 'codex'
          ? parseToml(readHomeFile(serversFile)).mcp_servers
          : JSON.parse(readHomeFile(serversFile)).mcpServers;
      assert.deepEqual([servers.sightline.command, servers.sightline.args], [environment.launcher, ['mcp']]);
      assert.equal(statSync(serversFile).mode & 0o777, 0o600);
      assert.deepEqual(planConnect(agent, environment), []);
      applyChanges(reverseChanges(changes));
      assert.ok(changes.every(({ file }) => !existsSync(file)));
    });

    it(`${agent}: keeps comments, tabs, CRLF and a BOM, and restores the original bytes on disconnect`, () => {
      const { serversFile, hooksFile } = getAgentSetup(agent, environment);
      const userFiles = { [serversFile]: agent === 'codex' ? userToml : userJson, [hooksFile]: userJson };
      writeFiles('/', userFiles);
      applyChanges(planConnect(agent, environment));
      assert.doesNotMatch(readHomeFile(hooksFile), /[^\r]\n|\n /);
      assert.equal(parse(readHomeFile(hooksFile).slice(1)).hooks.Stop[0].hooks[0].command, 'say done');

      environment = { ...environment, launcher: '/moved/sightline' };
      applyChanges(planConnect(agent, environment));
      assert.equal(readHomeFile(hooksFile).match(/sightline'? hook/g)?.length, agent === 'claude' ? 5 : 4);
      assert.doesNotMatch(readHomeFile(hooksFile) + readHomeFile(serversFile), /\$\(me\)/);

      applyChanges(planDisconnect(agent, environment));
      for (const [file, text] of Object.entries(userFiles)) assert.equal(readHomeFile(file), text);
    });

    it(`${agent}: recognises its own Windows entries`, () => {
      environment = { ...environment, platform: 'win32', launcher: 'C:\\Users\\A B\\.sightline\\bin\\sightline' };
      applyChanges(planConnect(agent, environment));
      const changes = planDisconnect(agent, environment);
      assert.ok(changes.length > 0);
      for (const { after } of changes) assert.doesNotMatch(after!, /sightline/);
    });
  }

  it('writes a hook command that runs with any characters in its path, and succeeds after the launcher is deleted', async () => {
    writeFiles('/', { [environment.launcher]: '#!/bin/sh\necho "$@"\n' });
    chmodSync(environment.launcher, 0o700);
    assert.equal((await shell(getHookCommand('copilot', environment))).stdout, 'hook copilot\n');
    rmSync(environment.launcher);
    assert.equal((await shell(getHookCommand('copilot', environment))).code, 0);
  });

  it("keeps the user's fields in our server entry, and the user's hooks in our group", () => {
    const group = { hooks: [{ command: 'sightline hook gemini' }, { command: 'mine' }] };
    writeFiles(environment.userHome, {
      '.gemini/settings.json': JSON.stringify({
        mcpServers: { sightline: { command: 'old', trust: true } },
        hooks: { AfterTool: [group] },
      }),
      '.codex/config.toml':
        '[mcp_servers.sightline]\ncommand = "old"\n[mcp_servers.sightline.env]\nA = "1"\n\n# next\n[tui]\nx = 1',
    });
    applyChanges([...planConnect('gemini', environment), ...planConnect('codex', environment)]);
    const { mcpServers, hooks } = JSON.parse(readHomeFile('.gemini/settings.json'));
    assert.deepEqual(mcpServers.sightline, { command: environment.launcher, trust: true, args: ['mcp'] });
    assert.deepEqual(hooks.AfterTool[0], { hooks: [{ command: 'mine' }] });
    assert.match(readHomeFile('.codex/config.toml'), /# next\n\[tui\]\nx = 1\n[^]*A = "1"/);
  });

  it('writes through a symlink, keeps the mode, and follows the variable that moves the directory', () => {
    environment = { ...environment, env: { CODEX_HOME: path.join(environment.userHome, 'codex') } };
    writeFiles(environment.userHome, { 'dotfiles/codex.toml': userToml, 'codex/hooks.json': '' });
    const [real, link] = [
      path.join(environment.userHome, 'dotfiles/codex.toml'),
      path.join(environment.userHome, 'codex/config.toml'),
    ];
    chmodSync(real, 0o664);
    symlinkSync(real, link);
    applyChanges(planConnect('codex', environment));
    assert.ok(lstatSync(link).isSymbolicLink());
    assert.match(readHomeFile(real), /\[mcp_servers\.sightline\]/);
    assert.equal(statSync(real).mode & 0o777, 0o664);
  });

  for (const [agent, file, text, cause] of [
    [
      'gemini',
      '.gemini/settings.json',
      '{\n"a": 1\n"b": 2}',
      /settings\.json was left as it is\. Line 3 is not valid JSON/,
    ],
    ['gemini', '.gemini/settings.json', '[]', /does not hold a JSON object/],
    ['gemini', '.gemini/settings.json', '{"hooks": []}', /"hooks" is not an object/],
    ['gemini', '.gemini/settings.json', '{"hooks": {"AfterTool": {}}}', /"hooks\.AfterTool" is not a list/],
    ['gemini', '.gemini/settings.json', '{"hooks": {}, "hooks": {}}', /"hooks" is given twice/],
    ['gemini', '.gemini/settings.json', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
    ['gemini', '.gemini/settings.json/x', '', /not a regular file/],
    ['codex', '.codex/config.toml', 'a = 1\nb = ', /config\.toml was left as it is\. .*line 2/],
    ['codex', '.codex/config.toml', 'mcp_servers = { a = { command = "x" } }\n', /cannot be changed safely/],
  ] as const) {
    it(`refuses a file that it cannot edit safely: ${cause.source.replaceAll('\\', '')}`, () => {
      writeFiles(environment.userHome, { [file]: text });
      assert.throws(() => planConnect(agent, environment), cause);
    });
  }

  it('does not overwrite a file that changed after the plan was made', () => {
    writeFiles(environment.userHome, { '.cursor/hooks.json': '{}' });
    const changes = planConnect('cursor', environment);
    writeFileSync(changes[1]!.file, '{"new": 1}');
    assert.throws(() => applyChanges(changes), /changed in the meantime/);
    assert.ok(!existsSync(changes[0]!.file));
  });

  it('rolls back the first file when the second cannot be written', () => {
    const [first] = planConnect('cursor', environment);
    // The name is too long for the temporary file in the same directory.
    const unwritable = { file: path.join(environment.userHome, 'x'.repeat(250)), before: undefined, after: '{}' };
    assert.throws(() => applyChanges([first!, unwritable]), /cannot be written, so nothing was changed/);
    assert.ok(!existsSync(first!.file));
  });

  it('adds to and removes from JSON in any layout without losing a value or a comment', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* c, } */ ', ' // c ]\n');
    const layout = fc
      .tuple(fc.array(gap, { minLength: 24, maxLength: 24 }), fc.nat(2), fc.boolean())
      .map(([gaps, count, trailing]) => {
        const comma = trailing ? [','] : [];
        const items = [[], ['1', ...comma], ['1', ',', '2', ...comma]][count]!;
        return ['{', '"list"', ':', '[', ...items, ']', ',', '"z"', ':', '0', ...comma, '}']
          .map((token, index) => token + gaps[index])
          .join('');
      });
    const countComments = (text: string) => text.match(/\/\* c, } \*\/|\/\/ c \]/g)?.length;
    fc.assert(
      fc.property(layout, (text) => {
        const list = getValue(text, ['list']) as number[];
        const added = setValue(appendItem(text, ['list'], { a: 1 }), ['new', 'deep'], true);
        assert.deepEqual(getValue(added, []), { list: [...list, { a: 1 }], z: 0, new: { deep: true } });
        assert.equal(countComments(added), countComments(text));
        if (list.length === 0) return;
        const removed = removeValue(removeValue(added, ['new', 'deep']), ['list', 0]);
        assert.deepEqual(getValue(removed, []), { list: [...list.slice(1), { a: 1 }], z: 0 });
        assert.equal(countComments(removed), countComments(text));
        assert.equal(removeValue(removeValue(added, ['new', 'deep']), ['list', list.length]), text);
      }),
      { seed: 4, numRuns: 1000 },
    );
  });
});
