import { homedir } from 'node:os';
import path from 'node:path';
import { formatSignature, getFileStats } from '../base/fileSystem';
import { listAncestors } from '../base/paths';
import { runGit } from './git';

/** The files under one directory that git tracks although an ignore rule matches them. */
export class GitIndex {
  /** Those files, and the directories that contain them. */
  trackedPaths: ReadonlySet<string> = new Set();
  private signature: string | undefined;

  private constructor(
    private readonly directory: string,
    private readonly indexFile: string | undefined,
    /** The user's global excludes file and the repository's `info/exclude`, if `directory` is a repository root. */
    readonly excludeFiles: readonly string[],
  ) {}

  /** Outside a repository, or if git cannot run, the index is empty. */
  static async open(directory: string): Promise<GitIndex> {
    const [[indexFile, excludeFile, prefix], [configuredExcludes]] = await Promise.all([
      readGitOutput(
        directory,
        ['rev-parse', '--git-path', 'index', '--git-path', 'info/exclude', '--show-prefix'],
        /\r?\n/,
      ),
      readGitOutput(directory, ['config', '--null', '--path', 'core.excludesFile']),
    ]);
    if (indexFile === undefined || excludeFile === undefined) return new GitIndex(directory, undefined, []);
    const configDirectory = process.env.XDG_CONFIG_HOME || path.join(homedir(), '.config');
    // The patterns in these files are relative to the repository root.
    const excludeFiles = prefix ? [] : [configuredExcludes ?? path.join(configDirectory, 'git', 'ignore'), excludeFile];
    return new GitIndex(
      directory,
      path.resolve(directory, indexFile),
      excludeFiles.map((file) => path.resolve(directory, file)),
    );
  }

  /** Costs one `lstat`. Git replaces the index file on every update. */
  isOutdated(): boolean {
    return this.indexFile !== undefined && this.signature !== formatSignature(getFileStats(this.indexFile));
  }

  /** Returns the paths that were added to or removed from `trackedPaths`, each directory before its entries. */
  async update(): Promise<string[]> {
    if (this.indexFile === undefined) return [];
    this.signature = formatSignature(getFileStats(this.indexFile));
    const names = await readGitOutput(this.directory, [
      'ls-files',
      '--cached',
      '--ignored',
      '--exclude-standard',
      '-z',
    ]);
    const previous = this.trackedPaths;
    const current = new Set<string>();
    for (const name of names) {
      for (const entry of listAncestors(path.join(this.directory, name), this.directory)) {
        if (entry === this.directory || current.has(entry)) break;
        current.add(entry);
      }
    }
    this.trackedPaths = current;
    return [...previous, ...current].filter((entry) => previous.has(entry) !== current.has(entry)).sort();
  }
}

async function readGitOutput(directory: string, args: readonly string[], separator = /\0/): Promise<string[]> {
  const output = await runGit(directory, args).catch(() => '');
  return output.toString().split(separator).filter(Boolean);
}
