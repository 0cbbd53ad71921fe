import { constants } from 'node:fs';
import * as fs from 'node:fs/promises';
import path from 'node:path';
import type { Overlay } from '../../base/fileContent';
import { formatSignature } from '../../base/fileSystem';
import { isInside, listAncestors } from '../../base/paths';
import { findPackageLayout, isPackageDirectory } from '../../languages/projects';

/** Larger files are data or build output. */
const MAX_FILE_BYTES = 32 * 1024 * 1024;

/** A copy of a workspace root outside it, in which a checker can be run on contents that are not on disk. */
export class ProjectCopy {
  /** The signature of each copied file's original. Empty for a file that was written from an overlay. */
  private signatures: Map<string, string> | undefined;

  constructor(
    private readonly root: string,
    readonly directory: string,
  ) {}

  getCopyPath(file: string): string {
    return isInside(this.root, file) ? path.join(this.directory, path.relative(this.root, file)) : file;
  }

  /** Makes the copy equal to `files` on disk plus `overlay`. Only what differs is written, so builds stay incremental. */
  async update(files: readonly string[], overlay: Overlay, signal: AbortSignal): Promise<void> {
    if (!this.signatures) await fs.rm(this.directory, { recursive: true, force: true });
    await fs.mkdir(this.directory, { recursive: true });
    const signatures = (this.signatures ??= new Map<string, string>());
    const diskFiles = new Set(files.filter((file) => isInside(this.root, file) && !overlay.has(file)));
    for (const file of signatures.keys())
      if (!diskFiles.has(file)) await this.replaceEntry(file).then(() => signatures.delete(file));
    for (const file of diskFiles) {
      signal.throwIfAborted();
      const stats = await fs.lstat(file).catch(() => undefined);
      const signature = formatSignature(stats);
      if (signatures.get(file) === signature) continue;
      await this.replaceEntry(file, async (target) => {
        if (stats?.isSymbolicLink())
          await fs.symlink(this.getCopyPath(await fs.realpath(file).catch(() => file)), target);
        else if (stats?.isFile() && stats.size <= MAX_FILE_BYTES)
          await fs.copyFile(file, target, constants.COPYFILE_FICLONE);
      });
      signatures.set(file, signature);
    }
    // These come last, so that they are newer than any copied build output.
    for (const [file, { content }] of overlay) {
      if (!isInside(this.root, file) || content === null || content instanceof Error) continue;
      signatures.set(file, '');
      await this.replaceEntry(file, async (target) => {
        await fs.writeFile(target, content);
        await fs.utimes(target, new Date(), new Date());
      });
    }
    await this.linkPackageDirectories(diskFiles);
  }

  /** Never writes through a link, which could lead into the project. */
  private async replaceEntry(file: string, create?: (target: string) => Promise<void>): Promise<void> {
    const target = this.getCopyPath(file);
    for (const directory of [...listAncestors(path.dirname(target), this.directory)].reverse()) {
      const stats = await fs.lstat(directory).catch(() => undefined);
      if (stats?.isSymbolicLink() || (!stats && !create)) return;
      if (stats?.isDirectory()) continue;
      await fs.rm(directory, { force: true });
      await fs.mkdir(directory);
    }
    await fs.rm(target, { recursive: true, force: true });
    await create?.(target);
  }

  private async linkPackageDirectories(files: ReadonlySet<string>): Promise<void> {
    for (const directory of new Set([this.root, ...[...files].map((file) => path.dirname(file))]))
      for (const name of await fs.readdir(directory).catch(() => []))
        if (isPackageDirectory(name)) await this.linkPackages(path.join(directory, name));
  }

  /** A package that is a link to a directory of the project is linked to that directory's copy. */
  private async linkPackages(directory: string): Promise<void> {
    for (const name of await fs.readdir(directory).catch(() => [])) {
      const entry = path.join(directory, name);
      const realPath = await fs.realpath(entry).catch(() => undefined);
      if (findPackageLayout(entry)?.isScope?.(name)) await this.linkPackages(entry);
      else if (realPath !== undefined && (await fs.stat(realPath)).isDirectory()) {
        const target = findPackageLayout(realPath) ? realPath : this.getCopyPath(realPath);
        await this.replaceEntry(entry, (link) => fs.symlink(target, link, 'junction'));
      }
    }
  }
}
