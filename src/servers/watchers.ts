import path from 'node:path';
import { Minimatch } from 'minimatch';
import {
  type DidChangeWatchedFilesRegistrationOptions,
  type FileSystemWatcher,
  type Registration,
  RelativePattern,
} from 'vscode-languageserver-protocol';
import { isPackageDirectory } from '../languages/projects';
import { fromUri, isInside } from '../base/paths';

type FileMatcher = (file: string) => boolean;

/** LSP globs have no negation, comments or extended patterns. */
const GLOB_OPTIONS = { dot: true, nocase: true, nonegate: true, nocomment: true, noext: true };

/** The files that a server has registered watchers for. */
export class FileWatchers {
  private readonly matchersByRegistration = new WeakMap<Registration, FileMatcher[]>();

  constructor(
    private readonly root: string,
    private readonly registrations: ReadonlySet<Registration>,
  ) {}

  matches(file: string): boolean {
    for (const registration of this.registrations.values()) {
      const matchers =
        this.matchersByRegistration.get(registration) ??
        listWatchers(registration).map((watcher) => this.createMatcher(watcher));
      this.matchersByRegistration.set(registration, matchers);
      if (matchers.some((matcher) => matcher(file))) return true;
    }
    return false;
  }

  private createMatcher({ globPattern }: FileSystemWatcher): FileMatcher {
    try {
      const pattern = typeof globPattern === 'string' ? globPattern : globPattern.pattern;
      const glob = new Minimatch(expandSingleAlternatives(pattern), GLOB_OPTIONS);
      const base = typeof globPattern === 'string' ? this.root : getBaseDirectory(globPattern);
      if (typeof globPattern === 'string' && (path.isAbsolute(pattern) || pattern.startsWith('**')))
        return (file) => glob.match(file);
      return (file) => base !== undefined && isInside(base, file) && glob.match(path.relative(base, file));
    } catch {
      // An invalid pattern must not hide changes.
      return () => true;
    }
  }
}

/** Returns the package directories that a server watches. Only the server knows which environment it uses. */
export function listWatchedPackageDirectories(registration: Registration): string[] {
  const bases = listWatchers(registration).flatMap(({ globPattern }) =>
    RelativePattern.is(globPattern) ? (getBaseDirectory(globPattern) ?? []) : [],
  );
  return bases.filter((base) => isPackageDirectory(path.basename(base)));
}

/** In an LSP glob `{go}` matches `go`, whereas minimatch treats a group without a comma as literal text. */
function expandSingleAlternatives(pattern: string): string {
  return pattern.replace(/\{([^{},]*)\}/g, '$1');
}

function listWatchers({ method, registerOptions }: Registration): FileSystemWatcher[] {
  const { watchers } = (registerOptions ?? {}) as Partial<DidChangeWatchedFilesRegistrationOptions>;
  return method === 'workspace/didChangeWatchedFiles' && Array.isArray(watchers) ? watchers : [];
}

function getBaseDirectory({ baseUri }: RelativePattern): string | undefined {
  return fromUri(typeof baseUri === 'string' ? baseUri : baseUri.uri);
}
