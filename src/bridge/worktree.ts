import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { listAncestors, resolveRealPath } from '../base/paths';

export interface Worktree {
  readonly root: string;
  /** The `.git` directory of the repository that it was added to. */
  readonly repository: string;
}

/**
 * The linked git worktree that contains this real path. Any directory can name a repository in its `.git` file, so that
 * counts only if the repository names the directory in return.
 */
export function findLinkedWorktree(directory: string): Worktree | undefined {
  try {
    for (const root of listAncestors(directory, path.parse(directory).root)) {
      const link = path.join(root, '.git');
      const stats = statSync(link, { throwIfNoEntry: false });
      if (!stats) continue;
      if (!stats.isFile()) return undefined;
      const entry = readGitLink(link);
      const isRegistered =
        path.basename(path.dirname(entry)) === 'worktrees' && readGitLink(path.join(entry, 'gitdir')) === link;
      if (isRegistered) return { root, repository: path.dirname(path.dirname(entry)) };
    }
  } catch {
    // A broken or unreadable link proves nothing.
  }
  return undefined;
}

function readGitLink(file: string): string {
  return resolveRealPath(
    path.resolve(
      path.dirname(file),
      readFileSync(file, 'utf8')
        .replace(/^gitdir: /, '')
        .trim(),
    ),
  );
}
