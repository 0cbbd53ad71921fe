// npm runs this after every install in a clone, and before it packs. Only a package needs the command and the VSIX
// built.
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import path from 'node:path';

const repository = path.dirname(import.meta.dirname);
const { npm_command: command, INIT_CWD: invokedIn = repository } = process.env;
const isOwnInstall = (realpathSync(invokedIn) + path.sep).startsWith(repository + path.sep);

if (!isOwnInstall || ['pack', 'publish', 'link'].includes(command)) {
  execFileSync(process.execPath, ['scripts/run.mjs', 'scripts/package.ts'], {
    cwd: repository,
    stdio: ['ignore', 2, 2],
  });
}
