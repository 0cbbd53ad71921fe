// Replaces one file on disk, if it still contains the expected bytes.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Refusal } from '../base/errors';
import { getFileStats } from '../base/fileSystem';
import { readBytes } from '../base/text';

/** On Windows, a virus scanner or an indexer that has the file open fails a rename for a moment. */
const RETRY_DELAYS_MS = [10, 20, 50, 100, 200, 500, 1000];
const SHARING_VIOLATION_CODES = ['EPERM', 'EBUSY', 'EACCES'];

export interface FileAttributes {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

export interface DiskWrite {
  readonly file: string;
  /** The expected content of the file. Null: it must not exist. */
  readonly before: Buffer | null;
  readonly after: Buffer | null;
  /** Those of the file itself, or of the file that moves here. Undefined for a new file. */
  readonly attributes: FileAttributes | undefined;
}

export interface PreparedWrite extends DiskWrite {
  /** Undefined where the file is written in place, because a new file could not be given its owner. */
  readonly temporaryFile: string | undefined;
  /** The parent directories that the write creates, innermost first. */
  readonly newDirectories: readonly string[];
}

export function readAttributes(file: string): FileAttributes | undefined {
  const stats = getFileStats(file);
  return stats && { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
}

/** Checks permissions and chooses the paths. It changes nothing on disk. */
export function prepareWrite(write: DiskWrite): PreparedWrite {
  const { file, before, after, attributes } = write;
  if (before && attributes) {
    // A rename would replace a read-only file without an error.
    if ((attributes.mode & 0o222) === 0) throw new Refusal(`${file} is read-only.`);
    fs.accessSync(file, fs.constants.W_OK);
  }
  const newDirectories: string[] = [];
  for (let directory = path.dirname(file); !fs.existsSync(directory); directory = path.dirname(directory))
    newDirectories.push(directory);
  const isInPlace = before && after && attributes && !canSetOwner(attributes);
  const temporaryFile = isInPlace ? undefined : path.join(path.dirname(file), `.sightline-${randomUUID()}.tmp`);
  return { ...write, temporaryFile, newDirectories };
}

/** Writes the new content beside the file, so that a full disk truncates nothing. */
export function stageWrite({ after, attributes, temporaryFile }: PreparedWrite): void {
  if (!after || temporaryFile === undefined) return;
  fs.mkdirSync(path.dirname(temporaryFile), { recursive: true });
  fs.writeFileSync(temporaryFile, after, { flag: 'wx', mode: attributes?.mode });
  if (!attributes) return;
  const { uid, gid } = fs.statSync(temporaryFile);
  // chown clears the set-user-ID bit, so it precedes chmod.
  if (canSetOwner(attributes) && (uid !== attributes.uid || gid !== attributes.gid))
    fs.chownSync(temporaryFile, attributes.uid, attributes.gid);
  fs.chmodSync(temporaryFile, attributes.mode);
}

/** Compares the file with `before` and replaces it, with no other work in between. */
export async function commitWrite(write: PreparedWrite): Promise<void> {
  const { file, after, temporaryFile } = write;
  for (let attempt = 0; ; attempt++) {
    assertUnchanged(write);
    try {
      if (!after) fs.rmSync(file);
      else if (temporaryFile === undefined) fs.writeFileSync(file, after);
      else fs.renameSync(temporaryFile, file);
      return;
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      const delay = RETRY_DELAYS_MS[attempt];
      if (process.platform !== 'win32' || !SHARING_VIOLATION_CODES.includes(code) || delay === undefined) throw error;
      await setTimeout(delay);
    }
  }
}

export function assertUnchanged({ file, before }: DiskWrite): void {
  if (!areBytesEqual(readBytes(file) ?? null, before))
    throw new Refusal(`${file} was changed by someone else in the meantime. Read it again.`);
}

export function areBytesEqual(a: Buffer | null, b: Buffer | null): boolean {
  return a && b ? a.equals(b) : a === b;
}

function canSetOwner({ uid, gid }: FileAttributes): boolean {
  const userId = process.geteuid?.();
  return userId === undefined || userId === 0 || (userId === uid && process.getgroups?.().includes(gid) === true);
}
