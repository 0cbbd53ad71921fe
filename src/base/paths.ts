import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { URI } from 'vscode-uri';
import { Refusal } from './errors';

export function isInside(root: string, file: string, platform: path.PlatformPath = path): boolean {
  if (file.startsWith(root + platform.sep) && !file.includes('..')) return true;
  const relative = platform.relative(root, file);
  return relative !== '..' && !relative.startsWith(`..${platform.sep}`) && !platform.isAbsolute(relative);
}

/**
 * Resolves symlinks. A missing file resolves through its nearest existing parent, and a dangling link to its target.
 */
export function resolveRealPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT') throw new Refusal(`${file} cannot be resolved (${code ?? 'bad path'}).`);
    const parent = path.dirname(file);
    if (parent === file) return file;
    const realPath = path.join(resolveRealPath(parent), path.basename(file));
    const isLink = lstatSync(realPath, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? resolveRealPath(path.resolve(path.dirname(realPath), readlinkSync(realPath))) : realPath;
  }
}

/** Like `resolveRealPath`, but returns undefined for a path that cannot be resolved, such as a cycle of links. */
export function resolveLinkPath(file: string): string | undefined {
  try {
    return resolveRealPath(file);
  } catch {
    return undefined;
  }
}

export function toUri(file: string): string {
  return URI.file(file).toString();
}

/** The scheme of a URI. One letter is a Windows drive, and `a.ts:12` is a path with a line number. */
export function getUriScheme(text: string): string | undefined {
  const match = /^([a-z][a-z0-9+-]+):|^([a-z][a-z0-9+.-]+):\//i.exec(text);
  return (match?.[1] ?? match?.[2])?.toLowerCase();
}

/** The path that a `file:` URI names, in any encoding. Undefined for any other URI. */
export function fromUri(uri: string): string | undefined {
  if (getUriScheme(uri) !== 'file') return undefined;
  try {
    const { fsPath } = URI.parse(uri.replace(/^file:\/\/localhost\//i, 'file:///'));
    return fsPath.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  } catch {
    return undefined;
  }
}

/** Yields `directory` and its ancestors, up to and including `top`. */
export function* listAncestors(directory: string, rootDirectory: string): Generator<string> {
  for (let current = directory; isInside(rootDirectory, current); current = path.dirname(current)) {
    yield current;
    if (current === path.dirname(current)) return;
  }
}
