import type { FileContent, Overlay } from '../base/fileContent';
import { parseAssetDependencies } from '../languages/projects';
import type { AssetMatcher } from '../languages/projectSupport';

/** Indexes the sources that compile only if certain other files exist. */
export class AssetDependencies {
  private readonly matchersBySource = new Map<string, AssetMatcher>();

  update(content: FileContent): void {
    const matcher = parseAssetDependencies(content);
    if (matcher) this.matchersBySource.set(content.file, matcher);
    else this.matchersBySource.delete(content.file);
  }

  /** Finds the sources that depend on `asset`, either on disk or in their `unsaved` text. */
  findDependents(asset: string, unsaved: Overlay, listSiblings: () => readonly string[]): string[] {
    const dependents = new Set<string>();
    for (const [source, matcher] of this.matchersBySource) if (matcher(asset, listSiblings)) dependents.add(source);
    for (const [source, content] of unsaved)
      if (parseAssetDependencies(content)?.(asset, listSiblings)) dependents.add(source);
    return [...dependents];
  }
}
