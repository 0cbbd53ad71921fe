import type { Diagnostic, Range } from 'vscode-languageserver-protocol';
import { convertRange } from '../base/lineTerminators';
import { toUri } from '../base/paths';
import { Refusal } from '../base/errors';
import type { QueryContext } from './queryContext';
import { comparePositions, getNameRange, toLineNumber } from '../base/positions';
import { toRecord } from '../base/responses';
import { truncate } from './sourceFile';
import { findTarget, resolvePosition, type TargetInput } from './target';
import { Draft } from './workspaceEdit';

export interface CodeAction {
  readonly file: string;
  readonly title: string;
  readonly kind: string | undefined;
  /** The line that it was requested for. Undefined for an action on the whole file. */
  readonly line: number | undefined;
  readonly raw: Readonly<Record<string, unknown>>;
}

export interface CodeActionList {
  readonly file: string;
  readonly actions: readonly CodeAction[];
  /** The number of other actions, which only run a server command whose effect cannot be checked first. */
  readonly commandCount: number;
}

const MAX_PROBLEMS = 30;

/**
 * The actions for a symbol, a position or a line. For a file alone: the fixes of its problems, and its source actions.
 */
export async function findActions(context: QueryContext, input: TargetInput): Promise<CodeActionList> {
  const { file, range } = await resolveScope(context, input);
  const { diagnostics, incompleteReason, canResolve } = await context.withService(file, async (service) => {
    return { ...(await service.getDiagnostics(file)), canResolve: service.supports('codeAction/resolve') };
  });
  if (incompleteReason !== undefined) context.incompleteReasons.add(incompleteReason);
  const problems = diagnostics.filter((problem) => !range || overlaps(problem.range, range));
  if (problems.length > MAX_PROBLEMS)
    context.incompleteReasons.add(`only the first ${MAX_PROBLEMS} problems were examined; give \`line\``);
  const fileRange = { start: { line: 0, character: 0 }, end: context.getSource(file).document.positionAt(Infinity) };
  // In this order, because a server may look up fixes at once but delay other requests until it has parsed the text.
  const generalActions = await (range
    ? requestActions(context, file, range, [])
    : requestActions(context, file, fileRange, [], 'source'));
  const fixes = await Promise.all(
    problems
      .slice(0, MAX_PROBLEMS)
      .map((problem) => requestActions(context, file, problem.range, [problem], 'quickfix')),
  );
  const allActions = [
    ...new Map(
      [...fixes.flat(), ...generalActions].map((action) => [`${action.line} ${action.title}`, action]),
    ).values(),
  ];
  const actions = allActions.filter(({ raw }) => raw.edit !== undefined || (canResolve && raw.data !== undefined));
  return { file, actions, commandCount: allActions.length - actions.length };
}

export async function applyAction(context: QueryContext, { actions }: CodeActionList, title: string): Promise<Draft> {
  const matching = actions.filter((action) => action.title === normalizeTitle(title));
  const [action] = matching;
  if (!action) {
    const offered =
      actions.length > 0 ? ['These are:', ...actions.slice(0, MAX_PROBLEMS).map(formatAction)].join('\n') : 'None is.';
    throw new Refusal(`no action with edits matching ${JSON.stringify(title)} is offered there. ${offered}`);
  }
  if (new Set(matching.map(({ raw }) => JSON.stringify(raw.edit ?? raw.data))).size > 1) {
    throw new Refusal(
      ['that title is offered in several positions. Add `line`:', ...matching.map(formatAction)].join('\n'),
    );
  }
  const [resolved] =
    action.raw.edit === undefined
      ? ((await context.request(action.file, 'codeAction/resolve', action.raw)) ?? [])
      : [action.raw];
  const draft = new Draft(context);
  await draft.applyWorkspaceEdit(toRecord(resolved).edit, { openFile: action.file });
  if (draft.listChanges().length === 0)
    throw new Refusal(`${JSON.stringify(title)} resolves to no edit, so there is nothing to apply.`);
  return draft;
}

export function formatAction({ title, kind, line }: CodeAction): string {
  const details = [kind, line === undefined ? undefined : `line ${toLineNumber(line)}`].filter(
    (detail) => detail !== undefined,
  );
  return `  ${title}${details.length > 0 ? ` [${details.join(', ')}]` : ''}`;
}

async function resolveScope(context: QueryContext, input: TargetInput): Promise<{ file: string; range?: Range }> {
  if (input.symbol !== undefined || input.filePath === undefined) {
    const { file, position, name } = await findTarget(context, input);
    return { file, range: getNameRange(position, name) };
  }
  const file = context.resolveExistingFile(input.filePath);
  if (input.line === undefined) return { file };
  const { position } = resolvePosition(context, file, input.line, input.character);
  const text = context.getSource(file).getLine(position.line);
  const getPosition = (character: number): Range['start'] => ({
    line: position.line,
    character: Math.min(character, text.length),
  });
  if (input.character !== undefined)
    return { file, range: { start: getPosition(position.character), end: getPosition(position.character) } };
  return { file, range: { start: getPosition(text.length - text.trimStart().length), end: getPosition(text.length) } };
}

async function requestActions(
  context: QueryContext,
  file: string,
  range: Range,
  diagnostics: Diagnostic[],
  only?: 'quickfix' | 'source',
): Promise<CodeAction[]> {
  const toServerRange = (protocolRange: Range): Range => {
    const { text, hasLineSeparator } = context.getSource(file);
    return hasLineSeparator
      ? convertRange(text, protocolRange, 'protocol', context.lineTerminators ?? 'protocol')
      : protocolRange;
  };
  const serverDiagnostics = diagnostics.map((diagnostic) => ({
    ...diagnostic,
    range: toServerRange(diagnostic.range),
  }));
  const actionContext = { diagnostics: serverDiagnostics, triggerKind: 1, ...(only && { only: [only] }) };
  const response = await context.request(file, 'textDocument/codeAction', {
    textDocument: { uri: toUri(file) },
    range: toServerRange(range),
    context: actionContext,
  });
  return (response ?? context.throwUnsupported('code actions', 'Use edit.')).map(toRecord).flatMap((raw) => {
    if (typeof raw.title !== 'string') return context.reportMalformed() ?? [];
    const kind = typeof raw.kind === 'string' && raw.kind !== '' ? truncate(raw.kind, 80) : undefined;
    const line = only === 'source' ? undefined : range.start.line;
    return raw.disabled
      ? []
      : { file, title: normalizeTitle(raw.title), kind, line, raw: { ...raw, edit: raw.edit ?? undefined } };
  });
}

function normalizeTitle(title: string): string {
  return truncate(title.replace(/\s+/g, ' ').trim(), 300);
}

function overlaps(a: Range, b: Range): boolean {
  return comparePositions(a.start, b.end) <= 0 && comparePositions(b.start, a.end) <= 0;
}
