import path from 'node:path';
import type { Rename } from '../diagnostics/matching';
import { applyAction, formatAction, findActions } from '../navigation/actions';
import { QueryContext } from '../navigation/queryContext';
import { createResult, DEFAULT_LIMIT, formatSourceLines } from '../navigation/listing';
import { renameFile } from '../navigation/move';
import type { Project } from '../navigation/project';
import { type RefactoringProposal, renameSymbol } from '../navigation/rename';
import { findTarget } from '../navigation/target';
import type { Move } from '../navigation/workspaceEdit';
import { ServerFailure } from '../base/languageService';
import type { TextChange } from '../base/fileView';
import { getFileStats } from '../base/fileSystem';
import { getUriScheme } from '../base/paths';
import { Refusal } from '../base/errors';
import { formatCount } from '../base/format';
import type { RefactorInput } from './definitions';
import type { ToolResult } from '../base/result';

/** A final result, or changes to apply as an edit. A move is a deletion and a creation in `changes`. */
export type Refactoring = { readonly kind: 'answer'; readonly result: ToolResult } | Changes;

interface Changes {
  readonly kind: 'changes';
  readonly changes: TextChange[];
  readonly moves: Move[];
  readonly receipt: string;
  readonly notes?: string;
  readonly renamed?: Rename;
}

const MAX_LISTED_FILES = 20;

/** Computes what a `refactor` call would change. It writes nothing. */
export async function planRefactoring(project: Project, input: RefactorInput): Promise<Refactoring> {
  try {
    return await planOperation(new QueryContext(project), input);
  } catch (error) {
    if (!(error instanceof ServerFailure) || input.operation === 'codeActions') throw error;
    throw new Refusal(
      `${error.message.replace(/\.$/, '')}. Nothing was changed.${error.remedy ? ` ${error.remedy}` : ''}`,
    );
  }
}

async function planOperation(context: QueryContext, input: RefactorInput): Promise<Refactoring> {
  const { paths } = context.project;
  const getRequired = (field: 'newName' | 'newPath' | 'filePath' | 'title'): string => {
    const value = input[field];
    if (value === undefined) throw new Refusal(`${input.operation} needs \`${field}\`.`);
    return value;
  };
  switch (input.operation) {
    case 'codeActions':
      return { kind: 'answer', result: await listActions(context, input) };
    case 'rename': {
      const newName = getRequired('newName');
      const target = await findTarget(context, input);
      const proposal = await renameSymbol(context, target, newName);
      const summary = `${input.dryRun ? 'Would rename' : 'Renamed'} ${target.name} to ${newName}${formatMoves(context, proposal.draft.moves)}`;
      return { ...createChanges(context, proposal, summary), renamed: [target.name, newName] };
    }
    case 'renameFile': {
      const from = paths.resolveForRemoval(getRequired('filePath'));
      if (getFileStats(from)?.isDirectory())
        throw new Refusal(`${getRequired('filePath')} is a directory. Move its files one by one.`);
      context.resolveExistingFile(getRequired('filePath'));
      const to = resolveDestination(paths, from, getRequired('newPath'));
      const proposal = await renameFile(context, from, to);
      return createChanges(
        context,
        proposal,
        `${input.dryRun ? 'Would move' : 'Moved'} ${paths.getDisplayPath(from)} to ${paths.getDisplayPath(to)}`,
      );
    }
    case 'applyCodeAction': {
      const title = getRequired('title');
      const draft = await applyAction(context, await findActions(context, input), title);
      return createChanges(
        context,
        { draft, notes: [] },
        `${input.dryRun ? 'Would apply' : 'Applied'} ${JSON.stringify(title)}${formatMoves(context, draft.moves)}`,
      );
    }
  }
}

/** As with `mv`, a file that is moved to a directory keeps its name. */
function resolveDestination(paths: Project['paths'], from: string, newPath: string): string {
  const resolved = paths.resolveForWrite(newPath);
  if (!/[/\\]$/.test(newPath) && !getFileStats(resolved)?.isDirectory()) return resolved;
  const name = path.basename(from);
  return paths.resolveForWrite(
    `${newPath.replace(/[/\\]$/, '')}/${getUriScheme(newPath) === undefined ? name : encodeURIComponent(name)}`,
  );
}

async function listActions(context: QueryContext, input: RefactorInput): Promise<ToolResult> {
  const { file, actions, commandCount } = await findActions(context, input);
  const displayPath = context.project.paths.getDisplayPath(file);
  const lines =
    actions.length > 0
      ? [
          `${formatCount(actions.length, 'code action')} in ${displayPath}`,
          ...actions.slice(0, DEFAULT_LIMIT).map(formatAction),
        ]
      : [
          `No code actions in ${displayPath}. ${context.serverName} has no edit to offer there; most belong to the line of a problem.`,
        ];
  if (actions.length > DEFAULT_LIMIT)
    lines.push(`${actions.length - DEFAULT_LIMIT} more; give \`line\` to narrow them`);
  if (commandCount > 0) lines.push(`${commandCount} that run a command in the server left out`);
  return createResult(context, lines);
}

function formatMoves({ project: { paths } }: QueryContext, moves: readonly Move[]): string {
  const listed = moves
    .slice(0, MAX_LISTED_FILES)
    .map(({ from, to }) => `${paths.getDisplayPath(from)} to ${paths.getDisplayPath(to)}`);
  return moves.length === 0 ? '' : `, moving ${listed.join(', ')}${moves.length > MAX_LISTED_FILES ? ', …' : ''}`;
}

function createChanges(context: QueryContext, { draft, notes }: RefactoringProposal, summary: string): Changes {
  const changes = draft.listChanges();
  const movedFiles = new Set(draft.moves.flatMap(({ from, to }) => [from, to]));
  const editedFiles = changes
    .filter(({ file }) => !movedFiles.has(file))
    .map(({ file }) => context.project.paths.getDisplayPath(file));
  const fileList =
    editedFiles.sort().slice(0, MAX_LISTED_FILES).join(', ') + (editedFiles.length > MAX_LISTED_FILES ? ', …' : '');
  const receipt =
    editedFiles.length > 0 ? `${summary}, editing ${formatCount(editedFiles.length, 'file')}: ${fileList}` : summary;
  const lines = [...notes, ...formatSourceLines(context)];
  return {
    kind: 'changes',
    changes,
    moves: draft.moves,
    receipt,
    ...(lines.length > 0 && { notes: lines.join('\n') }),
  };
}
