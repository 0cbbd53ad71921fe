import { UNSTABLE_SIGNATURE, getFileSignature, getFileStats } from '../base/fileSystem';

/** Limits the links that are examined on every refresh because no watcher covers their targets. */
const MAX_POLLED_LINKS = 200;

/** The symlinks that point to a file or to nothing, with the last known state of their targets. */
export class FileLinks {
  private readonly links = new Map<string, { target: string | undefined; signature: string | undefined }>();

  has(link: string): boolean {
    return this.links.has(link);
  }

  listLinks(): Iterable<string> {
    return this.links.keys();
  }

  /** Whether the link had a target when it was last updated. */
  resolves(link: string): boolean {
    return this.links.get(link)?.target !== undefined;
  }

  /** Returns whether the target content of `link` may have changed. `target` is undefined for a dangling link. */
  update(link: string, target: string | undefined): boolean {
    const previous = this.links.get(link);
    const stats = target === undefined ? undefined : getFileStats(target);
    const signature = stats && getFileSignature(stats);
    this.links.set(link, { target, signature });
    return previous?.target !== target || previous?.signature !== signature || signature === UNSTABLE_SIGNATURE;
  }

  delete(link: string): void {
    this.links.delete(link);
  }

  /** Lists the links whose targets may have changed. After any event that is all of them, because links can chain. */
  listAffected(hasEvents: boolean, isWatched: (target: string) => boolean): string[] {
    if (hasEvents) return [...this.links.keys()];
    return [...this.links]
      .flatMap(([link, { target }]) => (target !== undefined && isWatched(target) ? [] : link))
      .slice(0, MAX_POLLED_LINKS);
  }
}
