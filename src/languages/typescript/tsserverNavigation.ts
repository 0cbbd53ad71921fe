// Navigation requests that only tsserver's own protocol has.
import { ServerFailure } from '../../base/languageService';
import { toUri } from '../../base/paths';
import { toPosition } from '../../base/positions';
import { toArray, toRecord } from '../../base/responses';
import type { MoveContext, MoveResult, NavigationContext } from '../navigationSupport';

/** tsserver finds references in every project, but callers and implementations only in the project of `file`. */
export async function createOutsideProjectTest(
  context: NavigationContext,
  file: string,
): Promise<((file: string) => boolean) | undefined> {
  const { fileNames } = toRecord(await requestTsserver(context, file, 'projectInfo', { file, needFileNameList: true }));
  if (!Array.isArray(fileNames)) return undefined;
  const projectFiles = new Set<unknown>(fileNames);
  return (other) => !projectFiles.has(other.replaceAll('\\', '/'));
}

/** vtsls does not support `workspace/willRenameFiles`, but it forwards the equivalent tsserver request. */
export async function updateImportsForMove({ navigation, from, to, serverEdit }: MoveContext): Promise<MoveResult> {
  if (serverEdit !== undefined) return { serverEdit };
  const body = await requestTsserver(navigation, from, 'getEditsForFileRename', { oldFilePath: from, newFilePath: to });
  if (!Array.isArray(body)) return { serverEdit: undefined };
  const convertLocation = (location: unknown): unknown =>
    toPosition(Number(toRecord(location).line), Number(toRecord(location).offset));
  const documentChanges = body.map(toRecord).map(({ fileName, textChanges }) => ({
    textDocument: { uri: toUri(String(fileName)) },
    edits: toArray(textChanges)
      .map(toRecord)
      .map(({ start, end, newText }) => ({
        range: { start: convertLocation(start), end: convertLocation(end) },
        newText,
      })),
  }));
  return { serverEdit: { documentChanges } };
}

/** The body of tsserver's response. Undefined unless the server of `file` wraps tsserver and forwards `command`. */
async function requestTsserver(
  context: NavigationContext,
  file: string,
  command: string,
  args: object,
): Promise<unknown> {
  const params = { command: 'typescript.tsserverRequest', arguments: [command, args] };
  const response = await context.request(file, 'workspace/executeCommand', params).catch((error: unknown) => {
    if (!(error instanceof ServerFailure) || error.kind !== 'rejected') throw error;
  });
  return toRecord(response?.[0]).body;
}
