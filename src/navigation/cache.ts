import { LRUCache } from 'lru-cache';
import type { SourceFile } from './sourceFile';

const MAX_ITEMS = 40_000;
const MAX_CHARACTERS = 2_000_000;

/** Values derived from one file's text, valid while its content hash is unchanged. */
export class NavigationCache {
  /** Without it, decoding files and indexing their lines would be most of a warm call. */
  readonly sources = new LRUCache<string, SourceFile>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 1000,
  });
  private readonly entries = new LRUCache<string, { contentHash: number; items: readonly unknown[] }>({
    maxSize: MAX_ITEMS,
    sizeCalculation: ({ items }) => items.length + 1,
  });

  get<Item>(key: string, contentHash: number): readonly Item[] | undefined {
    const entry = this.entries.get(key);
    return entry?.contentHash === contentHash ? (entry.items as readonly Item[]) : undefined;
  }

  set<Item>(key: string, contentHash: number, items: readonly Item[]): readonly Item[] {
    this.entries.set(key, { contentHash, items });
    return items;
  }
}
