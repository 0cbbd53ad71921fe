import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { repository } from './provision';

export const vsix = path.join(repository, 'sightline.vsix');

const sizeLimit = 5_000_000;

/** The path of sightline.vsix, which is built again if anything that goes into it is newer. */
export function getCurrentVsix(): string {
  const inputs = ['src', 'media', 'api', 'package.json', 'package-lock.json', 'esbuild.mjs'].map((name) =>
    path.join(repository, name),
  );
  if (!existsSync(vsix) || inputs.filter(existsSync).some((input) => hasChangedSince(input, statSync(vsix).mtimeMs)))
    buildVsix();
  return vsix;
}

/** Builds the extension from the sources as they are now, and writes sightline.vsix. */
export function buildVsix(): void {
  const node = (...args: string[]) =>
    execFileSync(process.execPath, args, { cwd: repository, stdio: ['ignore', 'pipe', 'inherit'] });
  node('esbuild.mjs');
  node(
    path.join('node_modules', '@vscode', 'vsce', 'vsce'),
    ...['package', '--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links', '--out', vsix],
  );
  const { size } = statSync(vsix);
  if (size >= sizeLimit) {
    rmSync(vsix);
    throw new Error(
      `The VSIX takes ${size} bytes, and must stay under ${sizeLimit}. "npx vsce ls --tree" shows what is in it.`,
    );
  }
}

function hasChangedSince(file: string, time: number): boolean {
  const stats = statSync(file);
  return (
    stats.mtimeMs > time ||
    (stats.isDirectory() && readdirSync(file).some((name) => hasChangedSince(path.join(file, name), time)))
  );
}
