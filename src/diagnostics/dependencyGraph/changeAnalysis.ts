import type { FileView } from '../../base/fileView';
import { type DeclarationFingerprint, type ModuleInterface, WILDCARD } from '../../languages/moduleSupport';
import { runSyntaxFunction } from '../../languages/parser';
import { findAdapter } from '../../languages/registry';
import { createYielder } from '../../base/yielding';
import type { SyntaxOptions } from '../../syntax/syntaxWorker';
import { findModuleAdapter, ignoreParseFailure, type ModuleAdapter } from './moduleReader';

/** A `TextChange` whose `before` is undefined if the earlier text is not known. */
export interface SourceChange {
  readonly file: string;
  readonly before: string | null | undefined;
  readonly after: string | null;
}

/** A change that other files may be able to observe. */
export interface InterfaceChange {
  readonly file: string;
  /** Undefined for a file that is not a module: data, prose, a script, or a source in a language with no adapter. */
  readonly adapter: ModuleAdapter | undefined;
  readonly isCreatedOrDeleted: boolean;
  /** The top-level names whose meaning may differ. Includes `WILDCARD` if the list may be incomplete. */
  readonly names: ReadonlySet<string>;
  readonly memberNames: ReadonlySet<string>;
  /** The types that have the members in `memberNames`. */
  readonly ownerNames: ReadonlySet<string>;
  readonly declaresGlobals: boolean;
  /** Why files that do not import this one may be affected, as a clause that follows the file's name. */
  readonly wideningCause: string | undefined;
}

const ABSENT_INTERFACE: ModuleInterface = {
  summary: { imports: [], aliases: [], hasUnknownImports: false, declaresGlobals: false },
  hash: '',
  declarations: [],
};
const CHUNK_SIZE = 64;

/** Drops the changes to which the cut-off applies. Reads no file other than the changed ones. */
export async function analyzeChanges(
  changes: readonly SourceChange[],
  view: FileView,
  options: SyntaxOptions,
): Promise<InterfaceChange[]> {
  const results: InterfaceChange[] = [];
  const yieldIfDue = createYielder();
  for (let start = 0; start < changes.length; start += CHUNK_SIZE) {
    options.signal?.throwIfAborted();
    const chunk = changes.slice(start, start + CHUNK_SIZE).filter(({ before, after }) => before !== after);
    const analyzed = await Promise.all(chunk.map((change) => analyzeChange(change, view, options)));
    results.push(...analyzed.filter((change) => change !== undefined));
    await yieldIfDue();
  }
  return results;
}

async function analyzeChange(
  { file, before, after }: SourceChange,
  view: FileView,
  options: SyntaxOptions,
): Promise<InterfaceChange | undefined> {
  // Nothing imports a notebook or a script as a module.
  const adapter = findAdapter(file) && findModuleAdapter(file, view);
  const summarize = async (text: string | null | undefined): Promise<ModuleInterface | undefined> => {
    if (text === null) return ABSENT_INTERFACE;
    if (text === undefined || !adapter) return undefined;
    return ignoreParseFailure(runSyntaxFunction(adapter, adapter.modules.summarizeInterface, { file, text }, options));
  };
  const [previous, current] = await Promise.all([summarize(before), summarize(after)]);
  if (previous && previous.hash === current?.hash) return undefined;
  const isCreatedOrDeleted = typeof before !== 'string' || after === null;
  const changedNames = findChangedNames(previous?.declarations ?? [], current?.declarations ?? []);
  if (isCreatedOrDeleted || !previous || !current) changedNames.names.add(WILDCARD);
  const declaresGlobals = Boolean(previous?.summary.declaresGlobals || current?.summary.declaresGlobals);
  let wideningCause: string | undefined;
  if (declaresGlobals) wideningCause = 'declares globals';
  else if (adapter && (!current || (!previous && before !== undefined))) wideningCause = 'cannot be parsed';
  else if (joinSideEffectImports(previous) !== joinSideEffectImports(current))
    wideningCause = 'gained or lost a side-effect import';
  return { file, adapter, isCreatedOrDeleted, ...changedNames, declaresGlobals, wideningCause };
}

function joinSideEffectImports(moduleInterface: ModuleInterface | undefined): string {
  const imports = moduleInterface?.summary.imports.filter(({ isSideEffect }) => isSideEffect) ?? [];
  return [...new Set(imports.map(({ specifier }) => specifier))].sort().join('\0');
}

/** The declarations that differ, and those in the same file that refer to them. */
function findChangedNames(
  previous: readonly DeclarationFingerprint[],
  current: readonly DeclarationFingerprint[],
): Record<'names' | 'memberNames' | 'ownerNames', Set<string>> {
  const [previousHashes, currentHashes] = [joinHashes(previous), joinHashes(current)];
  const changed = new Set(
    [...previous, ...current].filter(
      (declaration) =>
        previousHashes.get(getQualifiedName(declaration)) !== currentHashes.get(getQualifiedName(declaration)),
    ),
  );
  const referrers = new Map<string, DeclarationFingerprint[]>();
  for (const declaration of current) {
    for (const name of declaration.references) {
      if (!referrers.get(name)?.push(declaration)) referrers.set(name, [declaration]);
    }
  }
  const [names, memberNames, ownerNames] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { name, owner } of changed) {
    if (owner !== undefined) {
      memberNames.add(name);
      ownerNames.add(owner);
    } else if (!names.has(name)) {
      names.add(name);
      for (const referrer of referrers.get(name) ?? []) changed.add(referrer);
    }
  }
  return { names, memberNames, ownerNames };
}

function joinHashes(declarations: readonly DeclarationFingerprint[]): Map<string, string> {
  const hashes = new Map<string, string>();
  for (const declaration of declarations) {
    const name = getQualifiedName(declaration);
    hashes.set(name, (hashes.get(name) ?? '') + declaration.hash);
  }
  return hashes;
}

function getQualifiedName({ name, owner = '' }: DeclarationFingerprint): string {
  return `${owner}.${name}`;
}
