// Occurrences in files that a symbol's server does not analyse: components, scripts without an extension, notebooks.
import { deduplicatePositions, type FilePosition } from '../base/positions';
import type { NamedPosition, Occurrence, ParsedFile } from '../languages/navigationSupport';
import { isComponent } from '../languages/projects';
import type { Row } from './listing';
import { listOccurrences } from './occurrences';
import type { QueryContext } from './queryContext';
import { getLanguageKey, SourceFile } from './sourceFile';

export interface UnservedOccurrence extends Occurrence, Row {}

/** The code of a file, parsed by the grammar of its language. */
export interface UnservedCode {
  readonly parsed: ParsedFile;
  /** Converts a position in the code. The row has its own excerpt, so that a large notebook need not be read. */
  createRow(position: FilePosition['position']): Row;
}

export async function parseUnservedCode(context: QueryContext, file: string): Promise<UnservedCode> {
  const code = context.project.files.getCode(file);
  const source = context.hasEmbeddedCode(file)
    ? new SourceFile(file + code.extension, code.content.getTextOrNull() ?? '')
    : context.getSource(file);
  return {
    parsed: await source.parse(),
    createRow: (position) => ({
      file,
      position: code.toFilePosition?.(position) ?? position,
      formatText: () => source.getExcerpt(position),
    }),
  };
}

/** Those of `files` that are in the language of `symbolFile` and that its server does not analyse. */
export function selectUnservedFiles(context: QueryContext, files: readonly string[], symbolFile: string): string[] {
  const { project } = context;
  return files.filter(
    (file) =>
      (context.hasEmbeddedCode(file) ||
        (isComponent(file) && project.getServerKey(file) !== project.getServerKey(symbolFile))) &&
      getLanguageKey(file + project.files.getSourceExtension(file)) === getLanguageKey(symbolFile),
  );
}

/** The occurrences in scripts and notebooks that may refer to `symbol`. No server can be queried about them. */
export async function findEmbeddedOccurrences(
  context: QueryContext,
  symbol: NamedPosition,
): Promise<UnservedOccurrence[]> {
  const files = (await context.findFilesContaining(symbol.name)).filter((file) => context.hasEmbeddedCode(file));
  return findPossibleReferences(context, files, symbol);
}

/** The occurrences of `symbols` that pass `filter`, except those on the lines of `listed`. */
export async function findPossibleInUnserved(
  context: QueryContext,
  symbols: readonly NamedPosition[],
  filter: (occurrence: Occurrence) => boolean,
  listed: readonly FilePosition[],
): Promise<Row[]> {
  const getLineKey = ({ file, position }: FilePosition): string => `${position.line} ${file}`;
  const listedLines = new Set(listed.map(getLineKey));
  const found: UnservedOccurrence[][] = [];
  for (const symbol of new Map(symbols.map((other) => [other.name, other])).values())
    found.push(await findPossibleReferences(context, await context.findFilesContaining(symbol.name), symbol));
  return deduplicatePositions(found.flat().filter((use) => filter(use) && !listedLines.has(getLineKey(use))));
}

export async function findUnservedOccurrences(code: UnservedCode, name: string): Promise<UnservedOccurrence[]> {
  const occurrences = await listOccurrences(code.parsed, name);
  return occurrences.map((occurrence) => ({ ...occurrence, ...code.createRow(occurrence.position) }));
}

/** Whether the occurrence may name a base type or declare an override. */
export function mayExtend({ isCall, role }: Occurrence): boolean {
  return role !== 'import' && isCall !== true;
}

/** The occurrences of the name and of its aliases, except those of another symbol that the file itself declares. */
async function findPossibleReferences(
  context: QueryContext,
  files: readonly string[],
  { file: symbolFile, name }: NamedPosition,
): Promise<UnservedOccurrence[]> {
  const found: UnservedOccurrence[][] = [];
  for (const file of selectUnservedFiles(context, files, symbolFile)) {
    const code = await parseUnservedCode(context, file);
    const { support } = code.parsed;
    const occurrences = await findUnservedOccurrences(code, name);
    const isOwnSymbol = ({ role, owner }: Occurrence): boolean => role === 'declaration' && owner !== 'class';
    const mayBeImported =
      occurrences.some(({ role }) => role === 'import') ||
      (support?.hasImplicitImports?.(code.parsed) === true && !occurrences.some(isOwnSymbol));
    found.push(
      occurrences.filter(
        (use) => !isOwnSymbol(use) && (mayBeImported || use.receiver !== undefined || use.owner === 'class'),
      ),
    );
    for (const alias of new Set(occurrences.flatMap((occurrence) => occurrence.alias?.name ?? []))) {
      if (alias !== name)
        found.push((await findUnservedOccurrences(code, alias)).filter(({ role }) => role !== 'import'));
    }
  }
  return found.flat();
}
