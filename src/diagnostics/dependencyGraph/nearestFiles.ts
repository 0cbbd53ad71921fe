// Stage 1: a heuristic that searches for words and parses only the files that contain them.
import { DEFAULT_EXPORT, type ModuleImport, type ModuleSummary, WILDCARD } from '../../languages/moduleSupport';
import type { InterfaceChange } from './changeAnalysis';
import type { ModuleReader } from './moduleReader';

/** A word in more files than this is too common to select files by itself. */
const MAX_SELECTIVE_MATCHES = 60;
const MAX_PARSED_FILES_PER_ROUND = 600;
const MAX_SEARCHED_WORDS = 400;
const MAX_REEXPORT_DEPTH = 6;

/** The changed names that one file exports. */
interface ChangedExports {
  readonly file: string;
  readonly names: ReadonlySet<string>;
  readonly isCreatedOrDeleted?: boolean;
}

/** The likeliest files to be broken by `changes`, direct importers first. */
export async function findNearestFiles(changes: readonly InterfaceChange[], reader: ModuleReader): Promise<string[]> {
  const nearestFiles = new Set<string>();
  const changedFiles = new Set(changes.map(({ file }) => file));
  const visitedExports = new Set<string>();
  let frontier: readonly ChangedExports[] = changes.filter(({ names }) => names.size > 0);
  for (let depth = 0; depth < MAX_REEXPORT_DEPTH && frontier.length > 0; depth++) {
    const reexports = await findImporters(frontier, changedFiles, reader, nearestFiles);
    frontier = reexports.flatMap(({ file, names }) => {
      const newNames = [...names].filter((name) => !visitedExports.has(`${file}\0${name}`));
      for (const name of newNames) visitedExports.add(`${file}\0${name}`);
      return newNames.length > 0 ? { file, names: new Set(newNames) } : [];
    });
  }
  const globalNames = changes.flatMap(({ declaresGlobals, names, memberNames }) =>
    declaresGlobals ? [...names, ...memberNames] : [],
  );
  const globalUsers = await reader.findModulesContaining(selectWords(globalNames));
  return [...new Set([...nearestFiles, ...(await findMemberUsers(changes, reader, nearestFiles)), ...globalUsers])];
}

/** Adds the importers that use a name of `frontier` to `nearestFiles`, and returns what they re-export of it. */
async function findImporters(
  frontier: readonly ChangedExports[],
  changedFiles: ReadonlySet<string>,
  reader: ModuleReader,
  nearestFiles: Set<string>,
): Promise<ChangedExports[]> {
  const { modules } = reader.adapter;
  const nameMatches = new Set(
    await reader.findModulesContaining(selectWords(frontier.flatMap(({ names }) => [...names]))),
  );
  const exportsByKey = new Map<string, ChangedExports[]>();
  for (const exports of frontier) {
    for (const key of reader.listModuleKeys(exports.file, exports.isCreatedOrDeleted)) {
      if (!exportsByKey.get(key)?.push(exports)) exportsByKey.set(key, [exports]);
    }
    await reader.checkpoint();
  }
  const reexports: ChangedExports[] = [];
  const isSelected = (file: string): boolean => nearestFiles.has(file) || changedFiles.has(file);
  await reader.visitSummaries(await selectCandidates(frontier, nameMatches, isSelected, reader), (file, summary) => {
    const listChangedNames = (keys: readonly string[]): string[] =>
      [...new Set(keys.flatMap((key) => exportsByKey.get(key) ?? []))].flatMap((exports) =>
        exports.file === file ? [] : [...exports.names],
      );
    const spellsName = nameMatches.has(file);
    const reexportedNames = new Set<string>();
    if (
      spellsName &&
      (summary.hasUnknownImports ||
        listChangedNames(modules.listImplicitImportKeys?.(file, reader.context) ?? []).length > 0)
    ) {
      nearestFiles.add(file);
    }
    for (const moduleImport of summary.imports) {
      const names = new Set(listChangedNames(modules.resolveImport(moduleImport, file, reader.context).moduleKeys));
      if (names.size === 0) continue;
      const localNames = listChangedLocalNames(moduleImport, names);
      if (spellsName || names.has(WILDCARD) || usesNameWithoutSpelling(moduleImport, names)) nearestFiles.add(file);
      for (const name of listExportedNames(localNames, moduleImport, summary)) reexportedNames.add(name);
    }
    if (reexportedNames.size > 0) reexports.push({ file, names: reexportedNames });
  });
  return reexports;
}

/** The files to parse: those that spell a changed name, and those that may import a module without naming its exports. */
async function selectCandidates(
  frontier: readonly ChangedExports[],
  nameMatches: ReadonlySet<string>,
  isSelected: (file: string) => boolean,
  reader: ModuleReader,
): Promise<string[]> {
  const needsAllImporters = frontier.some(({ names }) => names.has(WILDCARD) || names.has(DEFAULT_EXPORT));
  // A further re-export matters only to a file that spells a name and is not yet selected.
  if (!needsAllImporters && [...nameMatches].every(isSelected))
    return [...nameMatches].slice(0, MAX_PARSED_FILES_PER_ROUND);
  const specifierWords = frontier
    .flatMap(({ file }) => reader.listPaths(file))
    .flatMap((file) => reader.adapter.modules.listSpecifierWords(file, reader.context));
  const specifierMatches = await reader.findModulesContaining(selectWords(specifierWords));
  const { wildcardReexportHints = [] } = reader.adapter.modules;
  const candidates = new Set([...specifierMatches.filter((file) => nameMatches.has(file)), ...nameMatches]);
  for (const file of specifierMatches) {
    const text = needsAllImporters ? '' : reader.view.getCode(file).content.getTextOrNull();
    if (needsAllImporters || wildcardReexportHints.some((hint) => text?.includes(hint))) candidates.add(file);
    await reader.checkpoint();
  }
  return [...candidates].slice(0, MAX_PARSED_FILES_PER_ROUND);
}

function usesNameWithoutSpelling({ bindings }: ModuleImport, names: ReadonlySet<string>): boolean {
  return (
    names.has(DEFAULT_EXPORT) &&
    bindings.some(
      ({ importedName, localName }) =>
        importedName === DEFAULT_EXPORT || (importedName === WILDCARD && localName !== WILDCARD),
    )
  );
}

function listChangedLocalNames({ bindings }: ModuleImport, names: ReadonlySet<string>): string[] {
  return bindings.flatMap(({ importedName, localName }) => {
    // Users of a namespace spell the names of its members.
    if (importedName === WILDCARD) return [...names].filter((name) => name !== DEFAULT_EXPORT && name !== WILDCARD);
    return names.has(importedName) || names.has(WILDCARD) ? localName : [];
  });
}

function listExportedNames(
  localNames: readonly string[],
  { isReexport }: ModuleImport,
  { aliases }: ModuleSummary,
): string[] {
  const aliasNames = aliases.filter(({ target }) => localNames.includes(target)).map(({ name }) => name);
  return isReexport ? [...localNames, ...aliasNames] : aliasNames;
}

/** A member can be used in a file that imports neither its type nor its module. */
async function findMemberUsers(
  changes: readonly InterfaceChange[],
  reader: ModuleReader,
  nearestFiles: ReadonlySet<string>,
): Promise<string[]> {
  const users = await reader.findModulesContaining(selectWords(changes.flatMap(({ memberNames }) => [...memberNames])));
  if (users.length <= MAX_SELECTIVE_MATCHES) return users;
  const relatedWords = changes.flatMap(({ file, ownerNames }) => [
    ...ownerNames,
    ...reader.adapter.modules.listSpecifierWords(file, reader.context),
  ]);
  const relatedFiles = new Set(await reader.findModulesContaining(selectWords(relatedWords)));
  return users.filter((file) => relatedFiles.has(file) || nearestFiles.has(file));
}

function selectWords(names: readonly string[]): string[] {
  return [...new Set(names)]
    .filter((name) => name !== WILDCARD && name !== DEFAULT_EXPORT)
    .slice(0, MAX_SEARCHED_WORDS);
}
