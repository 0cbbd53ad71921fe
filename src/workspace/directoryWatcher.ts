import { type FSWatcher, statfsSync, watch } from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';

// ext4, xfs, btrfs, tmpfs, overlayfs, zfs, f2fs, bcachefs. Network and VM mounts do not report remote writes.
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]);

// The kernel drops events when 16,384 are queued, and libuv does not report the overflow.
const OVERFLOW_THRESHOLD = 8000;

/** `events` uses file system events where they are complete, and scans elsewhere. `scan` always scans. */
export type WatchMode = 'events' | 'scan';

/** Reports the paths that were touched, on systems that guarantee an event for every change. */
export class DirectoryWatcher {
  private readonly watchers = new Map<string, FSWatcher>();
  private touchedPaths = new Set<string>();
  private eventCount = 0;
  private localDevice: number | undefined;
  private reliable: boolean;

  constructor(mode: WatchMode = 'events') {
    // Only inotify queues an event before the write returns. Other systems offer no barrier to wait for.
    this.reliable = mode === 'events' && process.platform === 'linux';
  }

  get isReliable(): boolean {
    return this.reliable;
  }

  /** Passing the directory's `device` avoids querying the file system type again. */
  add(directory: string, device?: number): void {
    if (!this.reliable) return;
    // The directory may have been replaced, and a watch stays attached to the old inode.
    this.remove(directory);
    try {
      if (device === undefined || device !== this.localDevice) {
        if (!LOCAL_FILE_SYSTEMS.has(statfsSync(directory).type >>> 0)) return this.dispose();
        this.localDevice = device;
      }
      const watcher = watch(directory, { persistent: false }, (_event, name) => {
        if (++this.eventCount < OVERFLOW_THRESHOLD) this.touchedPaths.add(path.join(directory, name ?? ''));
      });
      this.watchers.set(
        directory,
        watcher.on('error', () => this.dispose()),
      );
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT' && code !== 'EACCES' && code !== 'ENOTDIR') this.dispose();
    }
  }

  remove(directory: string): void {
    this.watchers.get(directory)?.close();
    this.watchers.delete(directory);
  }

  /** Returns every path that was touched before this call, or undefined if the caller must scan. */
  async takeTouchedPaths(): Promise<ReadonlySet<string> | undefined> {
    if (!this.reliable) return undefined;
    // The event loop polls between two immediates, and a poll drains the inotify queue.
    await setImmediate();
    await setImmediate();
    const touchedPaths = this.reliable && this.eventCount < OVERFLOW_THRESHOLD ? this.touchedPaths : undefined;
    this.touchedPaths = new Set();
    this.eventCount = 0;
    return touchedPaths;
  }

  dispose(): void {
    this.reliable = false;
    for (const directory of this.watchers.keys()) this.remove(directory);
  }
}
