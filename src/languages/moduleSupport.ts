import type { SyntaxFunction } from '../syntax/syntaxSupport';

/** As an imported name: the module as a whole. As a local name: every name, as in `export *`. */
export const WILDCARD = '*';
export const DEFAULT_EXPORT = 'default';

export interface ImportBinding {
  /** The name in the imported module, `DEFAULT_EXPORT` or `WILDCARD`. */
  readonly importedName: string;
  /** The name that the importer binds or re-exports, or `WILDCARD`. */
  readonly localName: string;
}

export interface ModuleImport {
  /** As written, without quotes: `./a`, `..models`, `example.com/lib`, `sys/types.h`. */
  readonly specifier: string;
  /** UTF-16 offsets of `specifier` in the text. */
  readonly specifierStart: number;
  readonly specifierEnd: number;
  /** Zero-based and inclusive. */
  readonly startLine: number;
  readonly endLine: number;
  readonly bindings: readonly ImportBinding[];
  /** Whether the importer's own importers can see `bindings`. */
  readonly isReexport: boolean;
  /** Whether its only purpose can be to add global declarations to the program. */
  readonly isSideEffect: boolean;
}

/** What the import graph keeps for each file. */
export interface ModuleSummary {
  readonly imports: readonly ModuleImport[];
  /** True if `imports` may be incomplete. The file then counts as importing every file. */
  readonly hasUnknownImports: boolean;
  /** Whether files that do not import this one can see its declarations. */
  readonly declaresGlobals: boolean;
  /** Exported names that alias or inherit from a local name, as in `export { target as name }`. */
  readonly aliases: readonly { readonly name: string; readonly target: string }[];
}

export interface DeclarationFingerprint {
  /** `WILDCARD` for a statement that can change any export. Several declarations may share a name. */
  readonly name: string;
  /** For a member, the name of its type. */
  readonly owner?: string;
  readonly hash: string;
  /** The identifiers that it is made of. */
  readonly references: readonly string[];
}

/** The part of a file that other files can depend on: all but inert comments and bodies with a declared result type. */
export interface ModuleInterface {
  readonly summary: ModuleSummary;
  /** If two texts of a file have the same hash, the change between them affects no other file. */
  readonly hash: string;
  readonly declarations: readonly DeclarationFingerprint[];
}

/**
 * An import depends on each file that has one of its `moduleKeys`. Keys name every location that the language's
 * resolution may try, whether or not a file is there, so creating or deleting a file invalidates no import.
 */
export interface ImportTarget {
  readonly moduleKeys: readonly string[];
  /** The installed package that the specifier would name. */
  readonly packageName?: string;
}

/** Where an import leads in one view of the files. `files` may over-approximate. */
export type ImportResolution =
  | { readonly kind: 'workspace'; readonly files: readonly string[] }
  | { readonly kind: 'package'; readonly packageName: string }
  | { readonly kind: 'unresolved' };

/** A resolver's only access to files. Reads are recorded, and results are discarded when one of them would differ. */
export interface ResolutionContext {
  /** Undefined for a file that is missing or is not text. */
  getText(file: string): string | undefined;
  /** Whether `file` is in the workspace and git does not ignore it. */
  isTracked(file: string): boolean;
  /** The workspace files, git-ignored or not, whose base name matches `namePattern`. */
  findFiles(namePattern: RegExp): readonly string[];
  /** Undefined if `entry` does not exist. */
  getRealPath(entry: string): string | undefined;
  memoize<Value>(key: string, compute: () => Value): Value;
}

export interface ModuleSupport {
  /** Both must be listed in `SyntaxSupport.functions`. */
  readonly summarizeModule: SyntaxFunction<ModuleSummary>;
  readonly summarizeInterface: SyntaxFunction<ModuleInterface>;

  resolveImport(moduleImport: ModuleImport, importer: string, context: ResolutionContext): ImportTarget;

  /** The keys under which `file`, of any type, can be imported. */
  listModuleKeys(file: string, context: ResolutionContext): string[];

  /** Further keys, for the imports that depend only on whether `file` exists. */
  listExistenceKeys?(file: string, context: ResolutionContext): string[];

  /** The keys that `importer` depends on without an import, such as that of its own package. */
  listImplicitImportKeys?(importer: string, context: ResolutionContext): string[];

  /** Words of which an import of `file` usually spells one. Only a search heuristic. */
  listSpecifierWords(file: string, context: ResolutionContext): string[];

  /** Strings of which a file that re-exports a whole module usually contains one. Only a search heuristic. */
  readonly wildcardReexportHints?: readonly string[];

  /** Files of other types that imports can reach without spelling their names. */
  readonly importableFilePattern?: RegExp;

  /** True if an import pastes in text, so that an imported file of any type can hold further imports. */
  readonly hasTextualImports?: boolean;

  /** Whether the build configuration imports `file` into sources that do not name it. */
  isImportedByConfiguration?(file: string, context: ResolutionContext): boolean;

  /** Whether a manifest that governs `importer` declares the dependency that `specifier` names. */
  isDeclaredDependency?(specifier: string, importer: string, context: ResolutionContext): boolean;
}
