import type { FileView } from '../../base/fileView';
import type { ImportResolution, ImportTarget } from '../../languages/moduleSupport';
import type { ModuleReader } from './moduleReader';
import { hasFile } from './resolutionCache';

/** Maps module keys to the files that have them. It reads manifests, but no source. */
export class ModuleLocator {
  private readonly filesByKey = new Map<string, string[]>();
  private readonly indexedFiles = new Set<string>();
  private indexedListing: readonly string[] | undefined;

  /** Deleted files stay, and are filtered out on lookup. */
  async update(reader: ModuleReader): Promise<void> {
    const listing = reader.view.listFiles();
    if (listing === this.indexedListing) return;
    for (const file of listing) {
      if (this.indexedFiles.has(file)) continue;
      this.indexedFiles.add(file);
      for (const key of reader.listModuleKeys(file)) {
        if (!this.filesByKey.get(key)?.push(file)) this.filesByKey.set(key, [file]);
      }
      const yielding = reader.checkpoint();
      if (yielding) await yielding;
    }
    this.indexedListing = listing;
  }

  locateTarget({ moduleKeys, packageName }: ImportTarget, importer: string, view: FileView): ImportResolution {
    const candidates = new Set(moduleKeys.flatMap((key) => this.filesByKey.get(key) ?? []));
    const files = [...candidates].filter((file) => file !== importer && hasFile(file, view));
    if (files.length > 0) return { kind: 'workspace', files };
    return packageName === undefined ? { kind: 'unresolved' } : { kind: 'package', packageName };
  }
}
