import path from 'node:path';
import type { Router } from '../config/launch';
import { hasProjectFileName } from '../config/projectFiles';
import { type NamedRoot, PathGuard } from '../workspace/guard';
import { isWorktree, getFileStats } from '../base/fileSystem';
import { listAncestors, fromUri, isInside, resolveRealPath, getUriScheme } from '../base/paths';
import { Refusal } from '../base/errors';
import { SourceList } from '../workspace/snapshot';
import type { FileStore } from '../workspace/store';
import type { SessionConfiguration, WorkspaceFolder } from './host';

/** Where a session works: `base` for relative paths, and the roots that bound it. */
export interface WorkspaceRoots {
  readonly base: string;
  readonly roots: readonly NamedRoot[];
}

/**
 * Throws a `Refusal` if there is no local workspace folder. `isConfined` keeps a session to exactly the root that
 * it named.
 */
export function resolveWorkspaceRoots(
  folders: readonly WorkspaceFolder[],
  root: string | undefined,
  isConfined: boolean,
): WorkspaceRoots {
  const localFolders = folders.flatMap(({ name, uri }) => {
    const directory = fromUri(uri);
    return directory === undefined ? [] : [{ name, path: resolveRealPath(directory) }];
  });
  if (root === undefined) {
    if (localFolders[0]) return { base: localFolders[0].path, roots: localFolders };
    throw folders[0]
      ? createRemoteError(folders[0].uri)
      : new Refusal("no folder is open. Ask the user to open the project's folder.");
  }
  const rootPath = getUriScheme(root) === undefined ? root : fromUri(root);
  if (rootPath === undefined) throw createRemoteError(root);
  if (!path.isAbsolute(rootPath) && !localFolders[0]) throw new Refusal(`the root ${root} is not an absolute path.`);
  const base = resolveRealPath(path.resolve(localFolders[0]?.path ?? '', rootPath));
  if (!getFileStats(base)?.isDirectory()) throw new Refusal(`the root ${root} is not a directory.`);
  // An agent started in one package can still break the others.
  const containingFolder = isConfined ? undefined : localFolders.find((folder) => isInside(folder.path, base));
  const worktree =
    containingFolder &&
    [...listAncestors(base, containingFolder.path)].find(
      (directory) => directory !== containingFolder.path && isWorktree(directory),
    );
  if (containingFolder && !worktree) return { base, roots: localFolders };
  return { base, roots: [{ name: path.basename(worktree ?? base), path: worktree ?? base }] };
}

function createRemoteError(uri: string): Refusal {
  return new Refusal(
    `the workspace (${getUriScheme(uri)}:) is not on the extension host's disk, so no language server can read it.`,
  );
}

/** A session's roots, with everything that depends on them and on its configuration. */
export class SessionWorkspace {
  readonly guard: PathGuard;
  readonly router: Router;
  readonly sources: SourceList;
  private tracked: Promise<void> | undefined;

  constructor(
    readonly layout: WorkspaceRoots,
    readonly configuration: SessionConfiguration,
    private readonly env: Readonly<Record<string, string>>,
    private readonly store: FileStore,
  ) {
    this.guard = new PathGuard(layout.base, layout.roots);
    this.router = configuration.createRouter(this.roots, env);
    this.sources = new SourceList(store, this.roots, (file) => this.router.isSource(file));
  }

  get roots(): string[] {
    return this.layout.roots.map((root) => root.path);
  }

  /** Throws a `Refusal` if the root that contains `base` was deleted, which would otherwise look like an empty project. */
  trackFiles(): Promise<void> {
    const root = this.roots.find((candidate) => isInside(candidate, this.layout.base));
    if (root !== undefined && !getFileStats(root)?.isDirectory())
      throw new Refusal(`the workspace directory ${root} does not exist, so no file in it can be checked.`);
    this.tracked ??= this.store.track(
      this.roots,
      (file) => this.router.isSource(file) || hasProjectFileName(file) || this.router.isCheckerInput(file),
    );
    return this.tracked.catch((error: unknown) => {
      this.tracked = undefined;
      throw error;
    });
  }

  /** The same workspace, with the nested worktrees that contain any of `files` as further roots. */
  includeWorktrees(files: readonly string[]): SessionWorkspace {
    const worktrees = [...this.store.tree.worktrees].filter(
      (tree) => !this.roots.includes(tree) && files.some((file) => isInside(tree, file)),
    );
    const nestedWorktrees = worktrees.filter((tree) => this.roots.some((root) => isInside(root, tree)));
    if (nestedWorktrees.length === 0) return this;
    const roots = [...this.layout.roots, ...nestedWorktrees.map((tree) => ({ name: '', path: tree }))];
    return new SessionWorkspace({ base: this.layout.base, roots }, this.configuration, this.env, this.store);
  }
}
