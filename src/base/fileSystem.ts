import { type Stats, closeSync, lstatSync, openSync, readdirSync, readFileSync, readSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** Some file systems store timestamps in steps of two seconds, so a second write within one step is undetectable. */
const TIMESTAMP_RESOLUTION_MS = 2000;
const FILE_START_BYTES = 256;

/** The signature of a file that changed too recently for its timestamp to identify its content. */
export const UNSTABLE_SIGNATURE = '';

/** Returns no names for a directory that is missing or unreadable. */
export function readDirectoryNames(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch {
    return [];
  }
}

export function readSubdirectoryNames(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  } catch {
    return [];
  }
}

/** Does not follow a symlink. */
export function getFileStats(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Resolves all symlinks in `entry`. Returns undefined if the target does not exist. */
export function resolveLinkTarget(entry: string): { path: string; isDirectory: boolean } | undefined {
  try {
    const realPath = realpathSync.native(entry);
    return { path: realPath, isDirectory: lstatSync(realPath).isDirectory() };
  } catch {
    return undefined;
  }
}

/** A rewrite can preserve the size and the modification time, but not both the inode and the change time. */
export function formatSignature(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.ctimeMs}:${stats.size}` : 'missing';
}

/** Like `formatSignature`, but returns `UNSTABLE_SIGNATURE` while a further write could go undetected. */
export function getFileSignature(stats: Stats): string {
  return Date.now() - stats.ctimeMs < TIMESTAMP_RESOLUTION_MS ? UNSTABLE_SIGNATURE : formatSignature(stats);
}

/** Returns an empty string unless `file` is a readable regular file under 1 MiB. */
export function readSmallText(file: string): string {
  const stats = getFileStats(file);
  try {
    return stats?.isFile() && stats.size < 1024 * 1024 ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Reads enough of a regular file to contain its shebang line. Returns an empty string for any other entry. */
export function readFileStart(file: string): string {
  let descriptor: number | undefined;
  try {
    if (!lstatSync(file).isFile()) return '';
    descriptor = openSync(file, 'r');
    const buffer = Buffer.alloc(FILE_START_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function isWorktree(directory: string): boolean {
  return /[/\\]worktrees[/\\][^/\\]+\s*$/.test(readSmallText(path.join(directory, '.git')));
}
