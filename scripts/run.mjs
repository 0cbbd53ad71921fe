// Runs a TypeScript script of this project. It uses only Node's own modules, so that it works on a fresh clone.
import { execSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const repository = path.dirname(import.meta.dirname);

if (!existsSync(path.join(repository, 'node_modules', '.package-lock.json'))) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { cwd: repository, stdio: 'inherit' });
}

const script = spawn(process.execPath, ['--import', 'tsx', ...process.argv.slice(2)], {
  cwd: repository,
  stdio: 'inherit',
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => script.kill(signal));
script.on('exit', (code) => (process.exitCode = code ?? 1));
