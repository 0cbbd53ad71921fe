import { deduplicatePositions, type FilePosition, getPositionKey } from '../base/positions';
import { getNodeAt, type NamedPosition } from '../languages/navigationSupport';
import type { Target } from './definitions';
import type { QueryContext } from './queryContext';
import { findNavigationSupport } from './sourceFile';

const MAX_CORRECTED_LINE_LENGTH = 1000;

/** Every reference that the target's own server lists, including the declaration. */
export async function findReferences(context: QueryContext, target: Target): Promise<FilePosition[]> {
  const names = new Set([target.name]);
  // A file outside any project is analysed only when it is open, and it may refer to the symbol only by an alias.
  for (;;) {
    await context.waitUntilReady(target.file, [...names]);
    const references = await requestReferences(context, target);
    const aliases = (await findExportedNames(context, references)).filter((name) => !names.has(name));
    const listedFiles = new Set(references.map(({ file }) => file));
    const aliasFiles = aliases.length === 0 ? [] : await context.project.files.findFilesContaining(aliases);
    if (aliasFiles.every((file) => listedFiles.has(file))) {
      const omitsAliases = findNavigationSupport(target.file)?.omitsAliasReferences;
      return deduplicatePositions(
        omitsAliases ? await addAliasReferences(context, references, target.name) : references,
      );
    }
    for (const alias of aliases) names.add(alias);
  }
}

/** The names that importers can write for the identifiers at `positions`, such as export aliases. */
export async function findExportedNames(context: QueryContext, positions: readonly FilePosition[]): Promise<string[]> {
  const names: string[] = [];
  const files = [...Map.groupBy(positions, ({ file }) => file)].map(([file, members]) => ({ file, members }));
  await context.mapInBatches(files, async ({ file, members }) => {
    const support = findNavigationSupport(file);
    if (!support?.listExportedNames || !context.project.paths.isOwn(file)) return;
    const parsed = await context.parseFile(file);
    for (const member of members) {
      names.push(...support.listExportedNames(parsed, getNodeAt(parsed, member)));
      await context.yieldIfDue();
    }
  });
  return [...new Set(names)];
}

/** Adds the references to the alias of each `import name as alias` among `references`. */
export async function addAliasReferences(
  context: QueryContext,
  references: readonly FilePosition[],
  name: string,
): Promise<FilePosition[]> {
  const keys = new Set(references.map(getPositionKey));
  const files = [...new Set(references.map(({ file }) => file))].map((file) => ({ file }));
  const occurrences = await context.mapInBatches(files, ({ file }) => context.findOccurrences(file, name));
  const aliases = occurrences.flat().flatMap((use) => (use.alias && keys.has(getPositionKey(use)) ? use.alias : []));
  const aliasReferences = await context.mapInBatches(aliases, (alias) => requestReferences(context, alias));
  return deduplicatePositions([...references, ...aliasReferences.flat()]);
}

async function requestReferences(context: QueryContext, target: NamedPosition): Promise<FilePosition[]> {
  const response =
    (await context.requestAt(target, 'textDocument/references', { context: { includeDeclaration: true } })) ??
    context.throwUnsupported('references', 'Search for the name as text.');
  const references: FilePosition[] = [];
  for (const location of await context.parseLocations(response)) {
    references.push(convertToCodeUnits(context, location, target.name));
    const source = context.getSource(location.file);
    if (source.hasLineSeparator && !source.getWordAt(location.position)) {
      const displayPath = context.project.paths.getDisplayPath(location.file);
      context.incompleteReasons.add(
        `${context.serverName} counts U+2028 as a line end, so positions in ${displayPath} are wrong`,
      );
    }
    await context.yieldIfDue();
  }
  return references;
}

/** Some servers count columns in code points, which shifts every name after an emoji. */
function convertToCodeUnits(context: QueryContext, location: FilePosition, name: string): FilePosition {
  const { line, character } = location.position;
  const text = context.getSource(location.file).getLine(line);
  if (text.startsWith(name, character) || text.length > MAX_CORRECTED_LINE_LENGTH) return location;
  const converted = Array.from(text).slice(0, character).join('').length;
  return text.startsWith(name, converted)
    ? { file: location.file, position: { line, character: converted } }
    : location;
}
