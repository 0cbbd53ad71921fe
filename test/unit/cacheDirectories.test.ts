import assert from 'node:assert/strict';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { retainCacheDirectory } from '../../src/diagnostics/checkers/cacheDirectories';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

describe("a checker's cache directory", () => {
  it('is deleted after 14 days without use', async () => {
    const agesInDays = { current: 30, recent: 13, unused: 15 };
    const root = createTemporaryDirectory();
    try {
      for (const [name, days] of Object.entries(agesInDays)) {
        writeFiles(root, { [`${name}/cache/data`]: '' });
        const time = new Date(Date.now() - days * 86_400_000);
        utimesSync(path.join(root, name), time, time);
      }
      await retainCacheDirectory(path.join(root, 'current'));
      assert.deepEqual(readdirSync(root).sort(), ['current', 'recent']);
    } finally {
      rmSync(root, { recursive: true });
    }
  });
});
