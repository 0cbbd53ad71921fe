import path from 'node:path';
import { formatSignature, getFileStats, readDirectoryNames, readSubdirectoryNames } from '../base/fileSystem';
import { createYielder } from '../base/yielding';

/** Each poll examines this many entries of the directories that were added first. */
export const FIXED_ENTRIES_PER_POLL = 1500;
/** Each poll also examines this many of the remaining entries, in rotation. */
export const ROTATING_ENTRIES_PER_POLL = 500;

interface PolledDirectory {
  readonly directory: string;
  readonly filter: (name: string) => boolean;
  signature: string | undefined;
  subdirectories: Set<string>;
  /** Signatures of the files that `filter` accepts, by path. */
  readonly files: Map<string, string>;
}

/** Detects changes by comparing file signatures, at a bounded cost for each poll. */
export class DirectoryPoller {
  private readonly directories = new Map<string, PolledDirectory>();
  private rotationIndex = 0;

  /** Polls the list of subdirectories, and the files whose names `filter` accepts. */
  add(directory: string, filter: (name: string) => boolean): void {
    const polled: PolledDirectory = {
      directory,
      filter,
      signature: undefined,
      subdirectories: new Set(),
      files: new Map(),
    };
    this.directories.set(directory, polled);
    pollDirectory(polled, new Set());
  }

  has(directory: string): boolean {
    return this.directories.has(directory);
  }

  remove(directory: string): void {
    this.directories.delete(directory);
  }

  /** Returns the examined paths that were created, modified or deleted since they were last examined. */
  async poll(): Promise<ReadonlySet<string>> {
    const changedPaths = new Set<string>();
    const yieldIfDue = createYielder();
    const pollBatch = async (batch: readonly PolledDirectory[], maxEntries: number): Promise<number> => {
      let directoryCount = 0;
      let entryCount = 0;
      for (const polled of batch) {
        if (entryCount >= maxEntries) break;
        pollDirectory(polled, changedPaths);
        directoryCount++;
        entryCount += 1 + polled.files.size;
        await yieldIfDue();
      }
      return directoryCount;
    };
    const all = [...this.directories.values()];
    const remaining = all.slice(await pollBatch(all, FIXED_ENTRIES_PER_POLL));
    if (this.rotationIndex >= remaining.length) this.rotationIndex = 0;
    this.rotationIndex += await pollBatch(remaining.slice(this.rotationIndex), ROTATING_ENTRIES_PER_POLL);
    return changedPaths;
  }
}

function pollDirectory(polled: PolledDirectory, changedPaths: Set<string>): void {
  const { directory, filter, files, subdirectories } = polled;
  const signature = formatSignature(getFileStats(directory));
  if (signature !== polled.signature) {
    polled.signature = signature;
    polled.subdirectories = new Set(readSubdirectoryNames(directory));
    for (const name of [...subdirectories, ...polled.subdirectories])
      if (subdirectories.has(name) !== polled.subdirectories.has(name)) changedPaths.add(path.join(directory, name));
    for (const file of readDirectoryNames(directory)
      .filter(filter)
      .map((name) => path.join(directory, name)))
      if (!files.has(file)) files.set(file, 'new');
  }
  for (const [file, previous] of files) {
    const stats = getFileStats(file);
    const current = formatSignature(stats);
    if (current !== previous) changedPaths.add(file);
    if (stats) files.set(file, current);
    else files.delete(file);
  }
}
