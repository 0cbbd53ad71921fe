// The npm package, from `npm pack` to an installed extension. An install from a git URL packs the same files.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { version } from '../../package.json';
import { quoteShellArgument } from '../../src/bridge/launcher';
import { getCodeServerCommand } from '../../scripts/editor/codeServer';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { repository } from '../../scripts/support/provision';

const listFiles = (directory: string) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(directory, path.join(entry.parentPath, entry.name)));

describe('the npm package', () => {
  let directory: string;

  function runCli(...args: string[]) {
    const command = path.join(directory, 'node_modules/.bin/sightline');
    return spawnSync(process.execPath, [command, ...args], {
      env: { PATH: path.join(directory, 'bin'), HOME: directory },
      encoding: 'utf8',
    });
  }

  before(() => {
    directory = writeFiles(createTemporaryDirectory('package'), { 'package.json': '{}' });
    execFileSync('npm', ['pack', '--pack-destination', directory], { cwd: repository, stdio: 'pipe' });
    execFileSync('npm', ['install', '--offline', '--no-audit', `./sightline-${version}.tgz`], {
      cwd: directory,
      stdio: 'pipe',
    });
  });
  after(() => rmSync(directory, { recursive: true }));

  it('gives the command, which needs no other package', () => {
    assert.equal(runCli('--version').stdout, `${version}\n`);
    assert.deepEqual(
      readdirSync(path.join(directory, 'node_modules')).filter((name) => !name.startsWith('.')),
      ['sightline'],
    );
    const { status, stderr } = runCli('mcp');
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  });

  it('says what to do where there is no editor', () => {
    const { status, stderr } = runCli('install');
    assert.equal(status, 1);
    assert.match(stderr, /no editor command on the PATH.*Install from VSIX/);
  });

  it('puts the VSIX in the editor, with its notices and with no sources or tests', () => {
    const command = [...getCodeServerCommand(directory), `--extensions-dir=${directory}/extensions`]
      .map(quoteShellArgument)
      .join(' ');
    writeFiles(directory, { 'bin/code-server': `#!/bin/sh\nexec ${command} "$@"\n` });
    chmodSync(path.join(directory, 'bin/code-server'), 0o755);
    const { status, stderr } = runCli('install');
    assert.equal(status, 0, stderr);
    const shipped = listFiles(path.join(directory, 'extensions', `sightline.sightline-${version}`));
    for (const file of ['dist/extension.js', 'dist/THIRD-PARTY-NOTICES.txt', 'media/icon.png'])
      assert.ok(shipped.includes(file), file);
    const needed =
      /^(dist\/.*(?<!\.map)|(media|api)\/.*|package\.json|\.vsixmanifest|(readme|changelog)\.md|license\.txt)$/i;
    assert.deepEqual(
      shipped.filter((file) => !needed.test(file)),
      [],
    );
  });
});
