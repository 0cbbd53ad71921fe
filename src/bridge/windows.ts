// Each open window leaves a record in a directory that only its user can enter. Commands find their window there.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isInside } from '../base/paths';
import { Refusal } from '../base/errors';
import { findLinkedWorktree } from './worktree';

export interface WindowRecord {
  readonly socket: string;
  /** Real paths. */
  readonly folders: readonly string[];
  /** The extension host, and the machine that it runs on: a home directory can be shared between machines. */
  readonly pid: number;
  readonly host: string;
  readonly opened: number;
}

/** Under the home directory, because agents start MCP servers with little else in their environment. */
export function getSightlineHome(): string {
  return path.resolve(process.env.SIGHTLINE_HOME || path.join(homedir(), '.sightline'));
}

export function getWindowsDirectory(home: string): string {
  return path.join(home, 'windows');
}

/**
 * Access to the directory permits edits through its sockets, and impersonating a window. Windows has no such mode bits.
 */
export function assertPrivate(directory: string): void {
  const stats = lstatSync(directory);
  if (!stats.isDirectory())
    throw new Refusal(`${directory} is a link or a file, not a directory. Delete it and reload the window.`);
  if (process.getuid && (stats.uid !== process.getuid() || (stats.mode & 0o077) !== 0)) {
    throw new Refusal(`${directory} must belong to you and have mode 700. Delete it and reload the window.`);
  }
}

/** By the record's own file. A record may outlive its window: only a connection proves one alive. */
export function readWindows(home: string): Map<string, WindowRecord> {
  const directory = getWindowsDirectory(home);
  const records = new Map<string, WindowRecord>();
  if (!lstatSync(directory, { throwIfNoEntry: false })) return records;
  assertPrivate(directory);
  for (const name of readdirSync(directory).filter((entry) => entry.endsWith('.json'))) {
    const file = path.join(directory, name);
    try {
      const record = JSON.parse(readFileSync(file, 'utf8')) as WindowRecord;
      if (typeof record.socket === 'string' && record.folders.every((entry) => path.isAbsolute(entry)))
        records.set(file, record);
    } catch {
      // Its window closed just now, or the record is damaged. Neither may hide the other windows.
    }
  }
  return records;
}

/** The windows that may serve this real path: the one with the nearest directory first, then the newest. */
export function listWindowsForDirectory(home: string, directory: string): WindowRecord[] {
  return [...readWindows(home).values()]
    .map((record) => ({ record, depth: findContainingRoot(record.folders, directory)?.length ?? 0 }))
    .filter(({ depth }) => depth > 0)
    .sort((a, b) => b.depth - a.depth || b.record.opened - a.record.opened)
    .map(({ record }) => record);
}

/** The innermost of `roots` that contains `directory`, or else the repository of which it is a worktree. */
export function findContainingRoot(roots: readonly string[], directory: string): string | undefined {
  const findNearest = (inner: string | undefined): string | undefined =>
    roots.filter((outer) => inner !== undefined && isInside(outer, inner)).sort((a, b) => b.length - a.length)[0];
  return findNearest(directory) ?? findNearest(findLinkedWorktree(directory)?.repository);
}
