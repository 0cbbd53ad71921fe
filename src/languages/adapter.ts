import type { ExecutionSupport } from './executionSupport';
import type { DiagnosticSupport } from './diagnosticSupport';
import type { ProjectSupport } from './projectSupport';
import type { ModuleSupport } from './moduleSupport';
import type { NavigationSupport } from './navigationSupport';
import type { ServerSupport } from './serverDefinition';
import type { SyntaxSupport } from '../syntax/syntaxSupport';

/** Everything that Sightline knows about one language. A language without an adapter is only a catalog entry. */
export interface LanguageAdapter {
  readonly id: string;

  /** Extensions of the files that the adapter analyses, in lower case with the dot. */
  readonly extensions: readonly string[];

  readonly execution?: ExecutionSupport;

  readonly syntax?: SyntaxSupport;

  readonly modules?: ModuleSupport;

  readonly navigation?: NavigationSupport;

  readonly servers?: ServerSupport;

  readonly project?: ProjectSupport;

  readonly diagnostics?: DiagnosticSupport;
}
