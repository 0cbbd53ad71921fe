import { Refusal } from '../base/errors';
import { formatCount } from '../base/format';
import { indexOfWord, isIdentifier } from '../base/identifiers';
import { toUri } from '../base/paths';
import type { FilePosition } from '../base/positions';
import type { RenameContext, Replacement } from '../languages/navigationSupport';
import { findDefinitions, type Target } from './definitions';
import { formatPossible } from './listing';
import { findDeclarationAt } from './outline';
import { QueryContext } from './queryContext';
import { findReferences } from './references';
import { findNavigationSupport, SourceFile } from './sourceFile';
import { formatFilePosition } from './target';
import { findAncestors } from './types';
import { findUnlistedReferences, type UnlistedReferences } from './unlistedReferences';
import { Draft } from './workspaceEdit';

export interface RefactoringProposal {
  readonly draft: Draft;
  readonly notes: readonly string[];
}

interface RenameAdditions extends Omit<UnlistedReferences, 'confirmed'> {
  readonly replacements: readonly Replacement[];
}

const MAX_LISTED_CONFLICTS = 5;

export async function renameSymbol(context: QueryContext, use: Target, newName: string): Promise<RefactoringProposal> {
  validateNewName(use, newName);
  const target = await findDeclarationToRename(context, use);
  const { name } = target;
  await context.waitUntilReady(target.file, [name]);
  refuseIfIncomplete(context);
  const [response, { replacements, possible, unexaminedCount }] = await Promise.all([
    context.requestAt(target, 'textDocument/rename', { newName }),
    findAdditions(context, target, newName),
  ]);
  refuseIfIncomplete(context);
  const [edit] = response ?? context.throwUnsupported('rename', 'Use findReferences, then edit.');
  const draft = new Draft(context, { name, newName, replacements });
  await draft.applyWorkspaceEdit(edit);
  if (draft.listChanges().length === 0)
    throw new Refusal(`${context.serverName} cannot rename ${name} there. Use findReferences, then edit.`);
  for (const { file } of replacements)
    if (!draft.hasFile(file)) draft.applyTextEdits(context.project.paths.resolveForWrite(toUri(file)), []);
  const changedFiles = draft.listChanges().map(({ file }) => file);
  const languageNote = findNavigationSupport(target.file)?.describeRename?.(context, target.file, changedFiles);
  const notes = [
    ...(await finishRenamedFiles(context, draft, name, newName)),
    ...(await describeNameConflicts(context, draft, name, newName)),
    ...(languageNote === undefined ? [] : [languageNote]),
    ...(await formatPossible(context, possible)),
  ];
  if (unexaminedCount > 0)
    notes.push(`Incomplete: ${formatCount(unexaminedCount, 'more use')} of the name ${name} were not examined`);
  return { draft, notes };
}

export function refuseIfIncomplete({ incompleteReasons }: QueryContext): void {
  if (incompleteReasons.size === 0) return;
  throw new Refusal(
    `a rename could miss uses now: ${[...incompleteReasons].join('; ')}. Nothing was changed; try again later, or use edit.`,
  );
}

function validateNewName({ file, name }: Target, newName: string): void {
  if (newName === name) throw new Refusal(`the symbol is named ${name} already.`);
  const support = findNavigationSupport(file);
  // A language without an adapter may allow more characters in a name, so its server decides.
  const isValid = support ? isIdentifier(newName) && !support.keywords.has(newName) : !/\s/.test(newName);
  if (!isValid)
    throw new Refusal(`${JSON.stringify(newName)} is not a valid name. Give \`newName\` as one identifier.`);
}

/** At an import, a server may rename only the importer's local alias. */
async function findDeclarationToRename(context: QueryContext, use: Target): Promise<Target> {
  if (use.declaration) return use;
  const { paths } = context.project;
  const definitions = (await findDefinitions(context, use)).filter((found) => hasNameAt(context, found, use.name));
  const own = definitions.find(({ file }) => paths.isOwn(file));
  if (own) return { file: own.file, position: own.position, name: use.name };
  if (!definitions[0]) return use;
  throw new Refusal(
    `${use.name} is declared in a dependency, ${paths.getDisplayPath(definitions[0].file)}, which is not edited.`,
  );
}

/** What must change, or be listed, in addition to the server's edit. */
async function findAdditions(context: QueryContext, target: Target, newName: string): Promise<RenameAdditions> {
  let unlisted: UnlistedReferences = { confirmed: [], possible: [], unexaminedCount: 0 };
  // A reference may also be an alias or a macro.
  const isRenamed = (use: FilePosition): boolean =>
    context.project.paths.isOwn(use.file) && hasNameAt(context, use, target.name);
  const renameContext: RenameContext = {
    navigation: context,
    target,
    newName,
    async findReferences(relatedSymbols = []) {
      const listed: FilePosition[] = [];
      if (await context.supports(target.file, 'textDocument/references'))
        for (const symbol of [target, ...relatedSymbols]) listed.push(...(await findReferences(context, symbol)));
      unlisted = await findUnlistedReferences(context, target, listed);
      return { listed: listed.filter(isRenamed), unlisted: unlisted.confirmed.filter(isRenamed) };
    },
    findDeclarationAt: (origin) => findDeclarationAt(context, origin),
    async findAncestors(type) {
      // A separate context, so that one base from a missing package does not refuse the whole rename.
      const separate = new QueryContext(context.project);
      return { ancestors: await findAncestors(separate, type), isComplete: separate.incompleteReasons.size === 0 };
    },
  };
  const { replacements, possible = [] } = (await findNavigationSupport(target.file)?.completeRename?.(
    renameContext,
  )) ?? { replacements: (await renameContext.findReferences()).unlisted };
  return { ...unlisted, replacements, possible: [...unlisted.possible, ...possible] };
}

/** Removes redundant aliases. Returns a note if the server kept the old name as an export alias. */
async function finishRenamedFiles(
  context: QueryContext,
  draft: Draft,
  name: string,
  newName: string,
): Promise<string[]> {
  const exporters = await context.mapInBatches(draft.listChanges(), async ({ file, before, after }) => {
    const support = findNavigationSupport(file);
    // Parsing every renamed file would be slow, and an alias needs both names.
    const mayHaveAlias = indexOfWord(after ?? '', name) >= 0 || indexOfWord(before ?? '', newName) >= 0;
    if (after === null || !mayHaveAlias || !(support?.simplifyRenamedFile ?? support?.hasExportAlias)) return [];
    const parsed = await new SourceFile(file, after).parse();
    draft.rewriteFile(file, (text) => support.simplifyRenamedFile?.(parsed, newName) ?? text);
    return support.hasExportAlias?.(parsed.root, name, newName) ? [context.project.paths.getDisplayPath(file)] : [];
  });
  const files = exporters.flat().join(', ');
  if (files === '') return [];
  return [
    `Still exported as ${name} from ${files}. To change its importers too, rename ${name} with that \`filePath\`.`,
  ];
}

/** A use that now resolves to another variable is not an error, so no diagnostic reports it. */
async function describeNameConflicts(
  context: QueryContext,
  draft: Draft,
  name: string,
  newName: string,
): Promise<string[]> {
  const conflicts: string[] = [];
  for (const { file, before } of draft.listChanges()) {
    if (before === null || indexOfWord(before, newName) < 0) continue;
    const { root, support } = await context.parseFile(file);
    if (support?.hasExportAlias?.(root, name, newName)) continue;
    const bareNames = (await context.findOccurrences(file, newName)).filter(({ receiver }) => receiver === undefined);
    if (bareNames[0] && !bareNames.some(({ role }) => role === 'import'))
      conflicts.push(formatFilePosition(context, bareNames[0]));
  }
  if (conflicts.length === 0) return [];
  const list =
    conflicts.slice(0, MAX_LISTED_CONFLICTS).join(', ') + (conflicts.length > MAX_LISTED_CONFLICTS ? ', …' : '');
  return [`${newName} was in use already at ${list}. Make sure that neither name now hides the other.`];
}

function hasNameAt(context: QueryContext, { file, position }: FilePosition, name: string): boolean {
  return context.getSource(file).getWordAt(position)?.name === name;
}
