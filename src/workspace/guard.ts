import { existsSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { getFileStats } from '../base/fileSystem';
import { ENVIRONMENT_MARKERS, isPackageDirectory } from '../languages/projects';
import { listAncestors, fromUri, isInside, resolveRealPath, getUriScheme } from '../base/paths';
import { Refusal } from '../base/errors';

/** Files that name commands to run. An agent that could write them could run anything. */
const COMMAND_FILES = new RegExp(
  '(^|/)(' +
    [
      String.raw`\.lsp\.json|\.mcp\.json|[^/]*\.code-workspace|\.devcontainer\.json|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml`,
      String.raw`\.vscode/(settings|tasks|launch|mcp)\.json|\.devcontainer/.*\.json`,
      String.raw`\.github/(lsp\.json|mcp\.json|hooks/.*|copilot/settings[^/]*\.json)`,
      String.raw`\.(claude|codex|gemini|cursor|copilot)/(hooks/.*|(settings|hooks|mcp|mcp-config|config|cli)(\.local)?\.(json|toml))`,
      String.raw`\.claude-plugin/.*|hooks/hooks\.json|\.husky/.*|\.githooks/.*`,
    ].join('|') +
    ')$',
);

export class OutsideRootsError extends Refusal {
  constructor(
    message: string,
    readonly file: string,
  ) {
    super(message);
  }
}

export interface NamedRoot {
  readonly name: string;
  readonly path: string;
}

/** Resolves the paths and URIs of callers and servers to real paths, and decides what may be read or written. */
export class PathGuard {
  private readonly serverReferencedFiles = new LRUCache<string, true>({ max: 5000 });

  constructor(
    private readonly base: string,
    private readonly roots: readonly NamedRoot[],
  ) {}

  resolveForRead(filePath: string): string {
    const file = resolveRealPath(this.toAbsolutePath(filePath));
    if (this.findRoot(file) || this.serverReferencedFiles.has(file)) return file;
    throw this.createOutsideError(filePath, file);
  }

  resolveForWrite(filePath: string): string {
    const linkPath = this.toAbsolutePath(filePath);
    const file = resolveRealPath(linkPath);
    if (!this.findRoot(file)) throw this.createOutsideError(filePath, file);
    // Both spellings count: a protected name may be a link to an unprotected one.
    const reason = this.findProtectionReason(file) ?? this.findProtectionReason(linkPath);
    if (reason) throw new Refusal(`${this.getDisplayPath(file)} ${reason}. Ask the user to make this change.`);
    return file;
  }

  /** For a file that is to be deleted or moved. Through a link, that would remove its target. */
  resolveForRemoval(filePath: string): string {
    const file = this.resolveForWrite(filePath);
    if (!getFileStats(this.toAbsolutePath(filePath))?.isSymbolicLink()) return file;
    throw new Refusal(
      `${filePath} is a symbolic link to ${this.getDisplayPath(file)}. Name that file, or remove the link with a shell command.`,
    );
  }

  resolveServerUri(uri: string): string | undefined {
    const named = fromUri(uri);
    if (named === undefined) return undefined;
    const file = resolveRealPath(named);
    if (!this.findRoot(file)) this.serverReferencedFiles.set(file, true);
    return file;
  }

  getDisplayPath(file: string): string {
    const root = this.findRoot(file);
    if (!root) return toPosixPath(file);
    if (isInside(this.base, file) || isInside(root.path, this.base)) return toPosixPath(path.relative(this.base, file));
    const named = path.join(root.name, path.relative(root.path, file));
    return toPosixPath(this.toAbsolutePath(named) === file ? named : file);
  }

  isOwn(file: string): boolean {
    const root = this.findRoot(file);
    return root !== undefined && !file.slice(root.path.length).split(path.sep).some(isPackageDirectory);
  }

  /** The absolute path, with symbolic links left unresolved. */
  toAbsolutePath(filePath: string): string {
    if (filePath.includes('\0')) throw new Refusal('a path cannot hold a NUL character.');
    const scheme = getUriScheme(filePath);
    if (scheme !== undefined) {
      const file = fromUri(filePath);
      if (file === undefined || (process.platform !== 'win32' && file.startsWith('//'))) {
        throw new Refusal(`${filePath} is not on this machine's disk (${scheme}:). Give a local path or a file: URI.`);
      }
      return file;
    }
    const pathInBase = path.resolve(this.base, filePath);
    const [first, ...rest] = filePath.split(/[/\\]/);
    const named = this.roots.find(({ name }) => name === first);
    if (!named || rest.length === 0 || existsSync(pathInBase)) return pathInBase;
    const pathInRoot = path.join(named.path, ...rest);
    // A new file goes into the named root unless `base` has a directory of that name, or is that root.
    return existsSync(pathInRoot) || (named.path !== this.base && !existsSync(path.join(this.base, named.name)))
      ? pathInRoot
      : pathInBase;
  }

  private findRoot(file: string): NamedRoot | undefined {
    return this.roots.find((root) => isInside(root.path, file));
  }

  private findProtectionReason(file: string): string | undefined {
    const root = this.findRoot(file)?.path;
    if (root === undefined) return undefined;
    const parts = path.relative(root, file).split(path.sep).map(normalizeFileName);
    if (parts.includes('.git')) return "is part of git's own data";
    const isEnvironment = (directory: string): boolean =>
      directory !== root && ENVIRONMENT_MARKERS.some((name) => existsSync(path.join(directory, name)));
    if (
      parts.some(isPackageDirectory) ||
      parts.includes('pyvenv.cfg') ||
      [...listAncestors(path.dirname(file), root)].some(isEnvironment)
    ) {
      return 'is in an installed package or environment';
    }
    return COMMAND_FILES.test(parts.join('/')) ? 'names commands to run' : undefined;
  }

  private createOutsideError(filePath: string, file: string): Refusal {
    return new OutsideRootsError(
      `${filePath} is outside the workspace (${this.roots.map((root) => root.path).join(', ')}). Give a path inside it.`,
      file,
    );
  }
}

/** Lower case, and without the trailing dots, spaces and stream name that Windows drops. */
export function normalizeFileName(name: string): string {
  return name.toLowerCase().replace(/[. ]+$|::\$data$/, '');
}

function toPosixPath(file: string): string {
  return file.replaceAll(path.sep, '/');
}
