import { hash } from 'node:crypto';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { readDirectoryNames } from '../../base/fileSystem';
import { getSightlineHome } from '../../bridge/windows';
import { getWorkspaceRoots } from './workspaceState';

/** Keyed by the first workspace folder, since the editor restarts the extension host when that changes. */
export function getStateDirectory(): string {
  return path.join(getSightlineHome(), 'workspaces', hash('sha256', getWorkspaceRoots()[0] ?? '').slice(0, 16));
}

/** Reads the disk only after activation has returned. */
export async function hasJournal(): Promise<boolean> {
  await setImmediate();
  return readDirectoryNames(path.join(getStateDirectory(), 'journal')).length > 0;
}
