import path from 'node:path';
import { Refusal } from '../base/errors';
import { resolveLinkTarget } from '../base/fileSystem';
import { toUri } from '../base/paths';
import { formatPossible, type Row } from './listing';
import type { QueryContext } from './queryContext';
import { type RefactoringProposal, refuseIfIncomplete } from './rename';
import { findNavigationSupport, getLanguageKey, getModuleName } from './sourceFile';
import { parseUnservedCode, selectUnservedFiles } from './unservedFiles';
import { Draft, type Move } from './workspaceEdit';

export async function renameFile(context: QueryContext, from: string, to: string): Promise<RefactoringProposal> {
  const { project } = context;
  const { paths } = project;
  if (from === to) throw new Refusal('`newPath` is where the file is now.');
  if (project.files.getText(to) !== undefined)
    throw new Refusal(`${paths.getDisplayPath(to)} exists already. Delete it first, or choose another name.`);
  const links = project.files
    .listSymlinks()
    .filter((link) => resolveLinkTarget(link)?.path === from)
    .map((link) => paths.getDisplayPath(link));
  if (links.length > 0) {
    throw new Refusal(
      `moving ${paths.getDisplayPath(from)} would break the symbolic links to it: ${links.sort().join(', ')}. ` +
        'Remove or replace them with a shell command first.',
    );
  }
  const draft = new Draft(context);
  const staysInPackage = findNavigationSupport(from)?.importsDirectories && path.dirname(from) === path.dirname(to);
  const hasImporters = project.getServerKey(from) !== undefined && !staysInPackage;
  const words = getModuleName(from).match(/[\p{ID_Continue}$]+/gu) ?? [];
  const files = (await project.files.findFilesContaining(words)).filter((file) => file !== from);
  const unresolvedImports = hasImporters ? await updateImports(context, { from, to }, words, files, draft) : [];
  const notes = await formatPossible(context, [
    ...unresolvedImports,
    ...(await findUnservedImports(context, from, files)),
  ]);
  refuseIfIncomplete(context);
  if (draft.listChanges().length === 0 && !staysInPackage) notes.unshift('No import was changed.');
  if (!draft.moves.some((move) => move.from === from)) draft.moveFile(from, to);
  return { draft, notes };
}

/** Adds the edits to `draft`. Returns the imports that may name the moved file and were left unchanged. */
async function updateImports(
  context: QueryContext,
  { from, to }: Move,
  words: readonly string[],
  files: readonly string[],
  draft: Draft,
): Promise<readonly Row[]> {
  await context.waitUntilReady(from, words);
  refuseIfIncomplete(context);
  const response = await context.request(from, 'workspace/willRenameFiles', {
    files: [{ oldUri: toUri(from), newUri: toUri(to) }],
  });
  const serverEdit = response && (response[0] ?? null);
  const candidateFiles = files.filter((file) => getLanguageKey(file) === getLanguageKey(from));
  const moveContext = { navigation: context, from, to, serverEdit, candidateFiles };
  const result = (await findNavigationSupport(from)?.updateImportsForMove?.(moveContext)) ?? { serverEdit };
  if (result.serverEdit === undefined)
    context.throwUnsupported('renameFile', 'Move the file yourself, then call check: it lists the imports to fix.');
  await draft.applyWorkspaceEdit(result.serverEdit, { movedFile: from });
  for (const [file, edits] of result.textEdits ?? [])
    if (edits.length > 0) draft.applyTextEdits(context.project.paths.resolveForWrite(toUri(file)), edits);
  return result.unresolvedImports ?? [];
}

/** The imports of a module with the moved file's name, in those of `files` that its server does not analyse. */
async function findUnservedImports(context: QueryContext, from: string, files: readonly string[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of selectUnservedFiles(context, files, from)) {
    const code = await parseUnservedCode(context, file);
    const { support, document } = code.parsed;
    const offsets = (await support?.findModuleImports?.(context, code.parsed, getModuleName(from))) ?? [];
    rows.push(...offsets.map((offset) => code.createRow(document.positionAt(offset))));
  }
  return rows;
}
