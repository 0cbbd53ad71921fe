import path from 'node:path';
import type { TextEdit } from 'vscode-languageserver-protocol';
import { isInside } from '../../base/paths';
import { type FilePosition, getNameRange } from '../../base/positions';
import type { MoveContext, MoveResult, NavigationContext } from '../navigationSupport';

interface Include extends FilePosition {
  readonly specifier: string;
  /** `specifier` resolved against the includer's directory. Undefined for angle brackets, which do not search it. */
  readonly adjacentPath: string | undefined;
}

/** clangd does not update `#include` lines for a moved file. */
export async function updateImportsForMove(context: MoveContext): Promise<MoveResult> {
  const { navigation, from, to, serverEdit, candidateFiles } = context;
  if (serverEdit) return { serverEdit };
  const includes = await navigation.mapInBatches(
    candidateFiles.map((file) => ({ file })),
    ({ file }) => listIncludes(navigation, file),
  );
  const textEdits = new Map<string, TextEdit[]>([[from, await rebaseIncludes(context)]]);
  const unresolvedImports: Include[] = [];
  const resolved = await navigation.mapInBatches(
    includes.flat().filter(({ specifier }) => path.basename(specifier) === path.basename(from)),
    async (include) => ({
      include,
      header: include.adjacentPath === from ? from : (await navigation.requestDefinitions(include))[0]?.file,
    }),
  );
  for (const { include, header } of resolved) {
    if (header === undefined) unresolvedImports.push(include);
    if (header !== from) continue;
    const { file, specifier, adjacentPath } = include;
    const includeDirectory = path.resolve(from, ...specifier.split('/').map(() => '..'));
    const base = adjacentPath !== from && isInside(includeDirectory, to) ? includeDirectory : path.dirname(file);
    textEdits.set(file, [...(textEdits.get(file) ?? []), createEdit(include, base, to)]);
  }
  return { serverEdit: null, textEdits, unresolvedImports };
}

/** Updates the moved file's includes that are relative to its old directory. */
async function rebaseIncludes({ navigation, from, to }: MoveContext): Promise<TextEdit[]> {
  if (path.dirname(from) === path.dirname(to)) return [];
  const { paths, files } = navigation.project;
  return (await listIncludes(navigation, from)).flatMap((include) => {
    const header = include.adjacentPath;
    const exists = header !== undefined && paths.isOwn(header) && files.getText(header) !== undefined;
    return exists ? createEdit(include, path.dirname(to), header) : [];
  });
}

async function listIncludes(navigation: NavigationContext, file: string): Promise<Include[]> {
  const source = navigation.getSource(file);
  return (await navigation.listImports(source)).map(({ specifier, specifierStart }) => ({
    file,
    position: source.document.positionAt(specifierStart),
    specifier,
    adjacentPath: source.text[specifierStart - 1] === '"' ? path.resolve(file, '..', specifier) : undefined,
  }));
}

function createEdit({ position, specifier }: Include, directory: string, header: string): TextEdit {
  return {
    range: getNameRange(position, specifier),
    newText: path.relative(directory, header).replaceAll(path.sep, '/'),
  };
}
