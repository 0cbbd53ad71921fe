import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { Minimatch } from 'minimatch';
import { isWorktree, readSmallText, resolveLinkTarget } from '../base/fileSystem';
import { isInside, listAncestors } from '../base/paths';
import { readText } from '../base/text';
import { isPackageDirectory } from '../languages/projects';
import type { ToolchainContext } from '../languages/projectSupport';
import type { MarkerFile } from '../languages/serverDefinition';
import type { ServerEntry } from './sources';

/** The directories that determine a file's server. No project root is above `workspaceRoot`. */
export interface SourceLocation extends Pick<ToolchainContext, 'directory' | 'workspaceRoot' | 'worktree'> {
  /** The repository that contains the session's root, or else that root. Packages are hoisted at most this far. */
  readonly repositoryRoot: string;
}

export function getSourceLocation(fileDirectory: string, sessionRoot: string): SourceLocation {
  // A dependency is read through the server of the project that installs it.
  const segments = isInside(sessionRoot, fileDirectory)
    ? path.relative(sessionRoot, fileDirectory).split(path.sep)
    : [];
  const packageIndex = segments.findIndex(isPackageDirectory);
  const directory = path.join(sessionRoot, ...(packageIndex < 0 ? segments : segments.slice(0, packageIndex)));
  const repositoryRoot =
    findNearestMarker([{ file: '.git' }], sessionRoot, path.parse(sessionRoot).root) ?? sessionRoot;
  const worktreeRoot = [...listAncestors(directory, repositoryRoot)].find(isWorktree);
  const mainCheckout = worktreeRoot && findMainCheckout(worktreeRoot);
  return {
    directory,
    workspaceRoot: worktreeRoot && isInside(sessionRoot, worktreeRoot) ? worktreeRoot : sessionRoot,
    repositoryRoot,
    worktree: worktreeRoot && mainCheckout ? { root: worktreeRoot, mainCheckout } : undefined,
  };
}

/** Implements `ToolchainContext.listSearchDirectories`. */
export function listSearchDirectories(directory: string, { repositoryRoot, worktree }: SourceLocation): string[] {
  const ancestors = [...listAncestors(directory, repositoryRoot)];
  if (!worktree) return ancestors;
  const { root, mainCheckout } = worktree;
  const counterpart = isInside(root, directory) ? path.join(mainCheckout, path.relative(root, directory)) : directory;
  return [...new Set([...listAncestors(directory, root), ...listAncestors(counterpart, mainCheckout), ...ancestors])];
}

/** Returns undefined if the entry has no root markers, or none is found. */
export function findMarkedRoot({ fields, builtIn }: ServerEntry, location: SourceLocation): string | undefined {
  const { directory, workspaceRoot } = location;
  const defaultMarkers = builtIn?.fields.rootMarkers;
  const markerNames = fields.rootMarkers ?? defaultMarkers ?? [];
  // The catalog's workspace markers do not outrank root markers that a configuration overrides.
  const isOverridden = defaultMarkers !== undefined && markerNames !== defaultMarkers;
  const workspaceMarkers = isOverridden ? [] : (builtIn?.workspaceMarkers ?? []);
  const rootMarkers = markerNames.map((file) => ({ file }));
  const projectRoot = findNearestMarker(rootMarkers, directory, workspaceRoot);
  const sharedRoot = findNearestMarker(workspaceMarkers, directory, workspaceRoot);
  if (sharedRoot === undefined || projectRoot === undefined) return sharedRoot ?? projectRoot;
  const isMember = workspaceMarkers.every(
    (marker) =>
      marker.includesProject?.(readText(path.join(sharedRoot, marker.file)) ?? '', sharedRoot, projectRoot) ?? true,
  );
  return isMember ? sharedRoot : projectRoot;
}

/** Finds the nearest directory from `start` up to `top` that contains one of `markers`. */
export function findNearestMarker(
  markers: readonly MarkerFile[],
  start: string,
  rootDirectory: string,
): string | undefined {
  for (const directory of listAncestors(start, rootDirectory))
    if (markers.some((marker) => hasMarker(directory, marker))) return directory;
  return undefined;
}

/** Returns undefined for a worktree of a bare repository, and for one that the repository has not registered. */
function findMainCheckout(worktreeRoot: string): string | undefined {
  const readPath = (directory: string, name: string): string | undefined => {
    const reference = readSmallText(path.join(directory, name))
      .replace(/^gitdir:/, '')
      .trim();
    return reference === '' ? undefined : resolveLinkTarget(path.resolve(directory, reference))?.path;
  };
  const gitDirectory = readPath(worktreeRoot, '.git');
  // Programs are run from the main checkout, so a `.git` file alone must not be able to select one.
  if (!gitDirectory || readPath(gitDirectory, 'gitdir') !== path.join(worktreeRoot, '.git')) return undefined;
  const commonDirectory = path.resolve(gitDirectory, '..', '..');
  return path.basename(commonDirectory) === '.git' ? path.dirname(commonDirectory) : undefined;
}

function hasMarker(directory: string, { file, containing }: MarkerFile): boolean {
  try {
    if (file.includes('*')) {
      const glob = new Minimatch(file, { dot: true, nobrace: true, noext: true });
      return readdirSync(directory).some((name) => glob.match(name));
    }
    const marker = path.join(directory, file);
    return existsSync(marker) && (!containing || containing.test(readText(marker) ?? ''));
  } catch {
    // An unreadable file is not a marker.
    return false;
  }
}
