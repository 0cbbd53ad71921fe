import type { Range, TextEdit } from 'vscode-languageserver-protocol';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileView } from '../base/fileView';
import type { FilePosition } from '../base/positions';
import type { FlatNode } from '../syntax/flatTree';
import type { ModuleImport } from './moduleSupport';

/**
 * What navigation and refactoring know about one language. The syntax only selects the positions to query; the server
 * decides what a name refers to. The language's `syntax.functions` must include `flattenTree`.
 */
export interface NavigationSupport {
  /** Words that are not valid as a new name. */
  readonly keywords: ReadonlySet<string>;
  /** The leaf node types that are names. */
  readonly identifierTypes: readonly string[];
  /** The leaf node types that hold code which the grammar does not parse, such as a macro body. */
  readonly unparsedTypes?: readonly string[];
  /** The node types that belong to the declaration below them: comments, decorators and attributes. */
  readonly leadingTypes: readonly string[];
  /** The node types that span a variable's name and its initializer. */
  readonly variableTypes: readonly string[];

  /** A declaration and its body may be in different files, and only the server's index links them. */
  readonly hasPrototypes?: boolean;
  /** Imports name directories, so no import spells a file name. */
  readonly importsDirectories?: boolean;
  /** The servers' references stop at `import name as alias`. */
  readonly omitsAliasReferences?: boolean;
  /** The servers' outgoing calls omit calls of variables, such as `const f = curry(g)`. */
  readonly omitsCalledValues?: boolean;
  /** The servers' outlines omit fields that only a method assigns. */
  readonly omitsAssignedFields?: boolean;
  /** Code can use another file's name that it does not visibly import. */
  hasImplicitImports?(file: ParsedFile): boolean;

  classifyName(node: FlatNode): NameUsage;
  /** Set if a type's heading names all of its bases, so that a hierarchy can be derived from headings. */
  listTypeHeadings?(root: FlatNode): TypeHeading[];
  /** The qualifier of the members of the outline entry `name`. Default: `name`. */
  getContainerName?(name: string): string;
  /** The name by which imports spell `file`. Default: its base name without the extension. */
  getModuleName?(file: string): string;
  /** The names that importers can write for the identifier `node`, such as an export alias. */
  listExportedNames?(file: ParsedFile, node: FlatNode): string[];
  /** Whether `root` exports `localName` under `exportedName`. */
  hasExportAlias?(root: FlatNode, exportedName: string, localName: string): boolean;
  /** Whether the hover `text` was computed before the project had loaded. */
  isProvisionalHover?(text: string): boolean;

  /** Whether the server that handles `file` may omit references in it, for example because it has no static types. */
  mayOmitReferences?(file: string): boolean;
  /** Whether the build may exclude all of `file`, so that its declarations may be variants of the target. */
  isConditionallyBuilt?(context: NavigationContext, file: string): Promise<boolean>;
  /** The name by which other packages import the one that contains `file`. Their servers may not see its sources. */
  findPackageName?(context: NavigationContext, file: string): string | undefined;
  /** Finds other positions that are equivalent to the target, such as its copy in a built declaration file. */
  findEquivalentDefinitions?(context: ReferenceContext): Promise<EquivalentDefinitions>;
  /**
   * Returns a test for the files that call hierarchies and implementations requested in `file` leave out. Undefined if
   * they cover every file.
   */
  createOutsideProjectTest?(context: NavigationContext, file: string): Promise<((file: string) => boolean) | undefined>;

  /** Returns the replacements to make in addition to the server's edit. Default: the unlisted references. */
  completeRename?(context: RenameContext): Promise<RenameCompletion>;
  /** Returns the text of a renamed `file` without the constructs that the rename made redundant. */
  simplifyRenamedFile?(file: ParsedFile, newName: string): string;
  /** Returns a note for the user after a symbol of `declaringFile` was renamed in `changedFiles`. */
  describeRename?(
    context: NavigationContext,
    declaringFile: string,
    changedFiles: readonly string[],
  ): string | undefined;
  /** Completes or replaces the server's edit for a move. */
  updateImportsForMove?(context: MoveContext): Promise<MoveResult>;
  /** The offsets in `file`, which no server resolves, of the imports that may name the module `moduleName`. */
  findModuleImports?(context: NavigationContext, file: ParsedFile, moduleName: string): Promise<number[]>;
}

export interface NameUsage {
  /**
   * `declaration` introduces a new symbol with a keyword such as `class`. `binding` is any other name that may declare
   * one or implement another: a member, a key, a parameter, an assignment target or a prototype. `unknown` is a word in
   * text that was not parsed.
   */
  readonly role: 'declaration' | 'binding' | 'import' | 'use' | 'unknown';
  /** The name before the dot in `receiver.name`; empty after any other expression. Undefined for a bare name. */
  readonly receiver?: string;
  readonly isCall?: boolean;
  /** Set for a member that may look like a variable or a function, such as `self.name = …` or `exports.name = …`. */
  readonly owner?: 'class' | 'module';
  /** The local name in `import name as alias`. */
  readonly alias?: FlatNode;
}

export interface TypeHeading {
  readonly kind: string;
  readonly node: FlatNode;
  /** Undefined for an anonymous class. */
  readonly name: FlatNode | undefined;
  /** The last identifier of each base. */
  readonly bases: readonly FlatNode[];
  /** Types can implement it without naming it, and the server does not find them. */
  readonly isStructural?: boolean;
}

export interface SourceText {
  readonly file: string;
  readonly text: string;
  readonly document: TextDocument;
}

export interface ParsedFile extends SourceText {
  readonly root: FlatNode;
  readonly support: NavigationSupport | undefined;
}

/** A symbol, identified by one position of its name. */
export interface NamedPosition extends FilePosition {
  readonly name: string;
}

/** A name outside comments and strings. */
export interface Occurrence extends FilePosition, Omit<NameUsage, 'alias'> {
  readonly alias?: NamedPosition;
}

/** One entry of a file's outline. `position` is that of its name. */
export interface Declaration extends NamedPosition {
  /** The enclosing names, outermost first. */
  readonly containers: readonly string[];
  readonly kind: string;
  readonly range: Range;
  readonly parent: Declaration | undefined;
  /** Inside a function, so that no other file can name it. */
  readonly isLocal: boolean;
}

export interface ProjectPaths {
  /** As results show it. */
  getDisplayPath(file: string): string;
  /** Whether `file` is inside the roots and not in an installed package. */
  isOwn(file: string): boolean;
}

/** The files and servers of one tool call. */
export interface NavigationContext {
  readonly project: { readonly files: FileView; readonly paths: ProjectPaths };
  /** The text is empty for a file that is missing or unreadable. */
  getSource(file: string): SourceText;
  listImports(source: SourceText): Promise<readonly ModuleImport[]>;
  parseFile(file: string): Promise<ParsedFile>;
  /** The occurrences of `name` in the source files of the same language as `file`. */
  findLanguageOccurrences(name: string, file: string): Promise<Occurrence[]>;
  /** The response as a list. Undefined if the server of `file` does not support `method`. */
  request(file: string, method: string, params: object): Promise<readonly unknown[] | undefined>;
  /** Sends a request whose response is a list of locations. Empty if it is not supported. */
  requestLocations(origin: FilePosition, method: string): Promise<FilePosition[]>;
  requestDefinitions(origin: FilePosition): Promise<FilePosition[]>;
  /** Leaves out the items whose server fails, and marks the result of the tool call as incomplete. */
  mapInBatches<Item extends { file: string }, Result>(
    items: readonly Item[],
    callback: (item: Item) => Promise<Result>,
  ): Promise<Result[]>;
}

export interface ReferenceContext {
  readonly navigation: NavigationContext;
  readonly target: NamedPosition;
  /** The references that the server listed. */
  readonly references: readonly FilePosition[];
  /** The other occurrences of the name, with their definitions. */
  readonly candidates: readonly { occurrence: Occurrence; definitions: readonly FilePosition[] }[];
  /** The qualified name of the declaration at `origin`. */
  findQualifiedName(origin: FilePosition): Promise<string | undefined>;
}

export interface EquivalentDefinitions {
  readonly certain: readonly FilePosition[];
  readonly possible?: readonly FilePosition[];
}

export interface RenameContext {
  readonly navigation: NavigationContext;
  readonly target: NamedPosition;
  readonly newName: string;
  /**
   * Finds the references to the target and to `relatedSymbols` that spell its name in the project's own files, split by
   * whether the server lists them.
   */
  findReferences(
    relatedSymbols?: readonly NamedPosition[],
  ): Promise<{ listed: FilePosition[]; unlisted: FilePosition[] }>;
  findDeclarationAt(origin: FilePosition): Promise<Declaration | undefined>;
  /** All direct and indirect bases of `type`. `isComplete` is false if one of them does not resolve. */
  findAncestors(type: Declaration): Promise<{ ancestors: FilePosition[]; isComplete: boolean }>;
}

export interface RenameCompletion {
  readonly replacements: readonly Replacement[];
  /** Left unchanged, and listed under `Possible:`. */
  readonly possible?: readonly FilePosition[];
}

/** A position where the old name must change, unless the server's edit covers it. */
export interface Replacement extends FilePosition {
  /** Default: the new name. */
  readonly newText?: string;
  /** Dropped if the server edits the same file. */
  readonly defersToServer?: boolean;
  /** The replacements cover the whole file, so the server's edits that span several lines are dropped. */
  readonly isExhaustive?: boolean;
}

export interface MoveContext {
  readonly navigation: NavigationContext;
  readonly from: string;
  readonly to: string;
  /** The response to `workspace/willRenameFiles`: null if it is empty, undefined if it is not supported. */
  readonly serverEdit: unknown;
  /** The other files of the same language that contain a word of the module's name. */
  readonly candidateFiles: readonly string[];
}

export interface MoveResult {
  /** A `WorkspaceEdit` from the server, null for none, or undefined if imports cannot be updated. */
  readonly serverEdit: unknown;
  /** The adapter's own edits, by file. */
  readonly textEdits?: ReadonlyMap<string, readonly TextEdit[]>;
  /** Imports that may name the file and that were left unchanged. */
  readonly unresolvedImports?: readonly FilePosition[];
}

export function isCallable({ kind }: Pick<Declaration, 'kind'>): boolean {
  return kind === 'function' || kind === 'method' || kind === 'constructor';
}

export function isType({ kind }: Pick<Declaration, 'kind'>): boolean {
  return kind === 'class' || kind === 'interface' || kind === 'struct';
}

export function getNodeAt({ root, document }: ParsedFile, { position }: FilePosition): FlatNode {
  return root.getNodeAt(document.offsetAt(position));
}

export function getNodePosition({ file, document }: ParsedFile, node: FlatNode): FilePosition {
  return { file, position: document.positionAt(node.start) };
}

export function createWordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
