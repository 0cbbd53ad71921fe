import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { FileView } from '../base/fileView';
import type { LanguageService } from '../base/languageService';
import type { ResolvedImport } from '../diagnostics/dependencyGraph/dependencyGraph';
import type { ProjectPaths } from '../languages/navigationSupport';
import type { NavigationCache } from './cache';

/** One tool call's access to a session: its paths, one view of its files, and the servers synchronized to that view. */
export interface Project {
  readonly files: FileView;
  readonly signal: AbortSignal;
  readonly cache: NavigationCache;
  readonly paths: ProjectPaths & {
    /** Returns the real path. Throws a `Refusal` outside the roots, unless a server returned that path. */
    resolveForRead(filePath: string): string;
    /** Like `resolveForRead`, but also accepts a URI from a server's edit, and refuses protected files. */
    resolveForWrite(filePath: string): string;
    /** Like `resolveForWrite`, but refuses a symbolic link. */
    resolveForRemoval(filePath: string): string;
    /** Returns the real path, and allows callers to read it. Undefined unless `uri` is a `file:` URI. */
    resolveServerUri(uri: string): string | undefined;
  };
  resolveImports(file: string): Promise<readonly ResolvedImport[]>;
  /** Equal for files that share a server. Undefined if no server is configured for `file`. */
  getServerKey(file: string): string | undefined;
  /**
   * Opens `file` in its service and runs `callback`. Throws a `ServerFailure` if no service is reachable. Calls must
   * not be nested, because a server is synchronized to one view at a time.
   */
  withService<Result>(file: string, callback: (service: LanguageService) => Promise<Result>): Promise<Result>;
  /**
   * All current diagnostics of `file`, including linters', down to the configured severity. `source` is set if the
   * editor provided them. Must not be called inside `withService`.
   */
  getDiagnostics(file: string): Promise<{ diagnostics: Diagnostic[]; incompleteReasons: string[]; source?: string }>;
}
