// The `sightline` command at a path that never changes. It runs the current extension's cli.js on the editor's own
// Node.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { replaceFile } from './replaceFile';

const MISSING_MESSAGE = 'sightline: the extension was moved or removed. Open the editor once to repair this command.';

export function getLauncherPath(home: string): string {
  return path.join(home, 'bin', 'sightline');
}

/** Called at every activation, since an update of the extension or the editor moves `cli` or `node`. */
export function writeLauncher(home: string, node: string, cli: string): void {
  const launcher = getLauncherPath(home);
  writeIfChanged(launcher, formatShellScript(home, node, cli));
  if (process.platform === 'win32') writeIfChanged(`${launcher}.cmd`, formatBatchFile(home, node, cli));
}

export function quoteShellArgument(word: string): string {
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function writeIfChanged(file: string, text: string): void {
  if (!existsSync(file) || readFileSync(file, 'utf8') !== text) replaceFile(file, text, 0o700);
}

function formatShellScript(home: string, node: string, cli: string): string {
  return `#!/bin/sh
# The Sightline extension rewrites this file when it starts.
node=${quoteShellArgument(node)}
cli=${quoteShellArgument(cli)}
if [ -x "$node" ] && [ -f "$cli" ]; then
  export SIGHTLINE_HOME=${quoteShellArgument(home)} ELECTRON_RUN_AS_NODE=1
  exec "$node" "$cli" "$@"
fi
[ "$1" = hook ] && exit 0
echo ${quoteShellArgument(MISSING_MESSAGE)} >&2
exit 1
`;
}

function formatBatchFile(home: string, node: string, cli: string): string {
  // A batch file is read in the console's code page, which may not spell the user's name. A variable always does.
  const profile = process.env.USERPROFILE;
  const escapeBatchPath = (file: string): string =>
    profile && file.toLowerCase().startsWith(`${profile.toLowerCase()}\\`)
      ? `%USERPROFILE%${file.slice(profile.length).replaceAll('%', '%%')}`
      : file.replaceAll('%', '%%');
  return `@echo off
rem The Sightline extension rewrites this file when it starts.
setlocal
if not exist "${escapeBatchPath(node)}" goto missing
if not exist "${escapeBatchPath(cli)}" goto missing
set "SIGHTLINE_HOME=${escapeBatchPath(home)}"
set ELECTRON_RUN_AS_NODE=1
"${escapeBatchPath(node)}" "${escapeBatchPath(cli)}" %*
exit /b %errorlevel%
:missing
if "%~1"=="hook" exit /b 0
echo ${MISSING_MESSAGE} 1>&2
exit /b 1
`.replaceAll('\n', '\r\n');
}
