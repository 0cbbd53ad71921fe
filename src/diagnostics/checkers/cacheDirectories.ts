import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import path from 'node:path';

const MAX_UNUSED_MS = 14 * 24 * 60 * 60 * 1000;

/** Records a use of `directory`, and deletes its siblings that no window has used for `MAX_UNUSED_MS`. */
export async function retainCacheDirectory(directory: string): Promise<void> {
  const now = new Date();
  await mkdir(directory, { recursive: true });
  await utimes(directory, now, now);
  const parent = path.dirname(directory);
  for (const name of await readdir(parent)) {
    const sibling = path.join(parent, name);
    // Another window may be deleting the same directory.
    const stats = await stat(sibling).catch(() => undefined);
    if (stats && now.getTime() - stats.mtimeMs > MAX_UNUSED_MS)
      await rm(sibling, { recursive: true, force: true }).catch(() => undefined);
  }
}
