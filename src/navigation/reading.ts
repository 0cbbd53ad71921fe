import { Refusal } from '../base/errors';
import { formatCount } from '../base/format';
import { contains, toDisplayPosition, toLineNumber } from '../base/positions';
import { toArray, toRecord } from '../base/responses';
import type { ToolResult } from '../base/result';
import { type Declaration, isCallable } from '../languages/navigationSupport';
import { findFirstLine, findVariableEndLine } from './declarationText';
import { findDefinitions, type Target } from './definitions';
import { createResult, formatListing, MAX_CHARACTERS, type Paging, type Row } from './listing';
import { findDeclarationAt, getOutline, getQualifiedName } from './outline';
import type { QueryContext } from './queryContext';
import { findNavigationSupport, truncate } from './sourceFile';
import { formatFilePosition, formatLineHint } from './target';

const MAX_BODY_LINES = 300;
const MAX_BODY_LINE_LENGTH = 2000;
const MAX_HOVER_LENGTH = 8000;
const SEVERITIES = ['error', 'error', 'warning', 'information', 'hint'];

export async function describeType(context: QueryContext, target: Target): Promise<ToolResult> {
  let text = await requestHoverText(context, target);
  if (text === '' || findNavigationSupport(target.file)?.isProvisionalHover?.(text)) {
    await context.waitUntilReady(target.file, []);
    text = await requestHoverText(context, target);
  }
  const location = formatFilePosition(context, target);
  const lines =
    text === ''
      ? [`No type information for ${target.name} at ${location}. ${await explainUnresolved(context, target)}`]
      : [location, text];
  return createResult(context, lines, [toDisplayPosition(target.file, target.position)]);
}

export async function explainUnresolved(context: QueryContext, target: Target): Promise<string> {
  const causes = 'It may be in a comment, lack a known type, or come from an import that does not resolve.';
  return `${causes}\n${await formatLineHint(context, target)}`;
}

export async function listDocumentSymbols(context: QueryContext, file: string, paging: Paging): Promise<ToolResult> {
  const outline = (await getOutline(context, file)) ?? context.throwUnsupported('documentSymbol', 'Read the file.');
  const rows = await createOutlineRows(
    context,
    outline.filter(({ isLocal }) => !isLocal),
    0,
  );
  return formatListing(
    context,
    { noun: 'symbol', rows, layout: 'given', emptyReason: 'The file declares nothing, or does not parse.' },
    paging,
  );
}

/** The source of one declaration with its overloads, comments and decorators. For a very large type, its outline. */
export async function readSymbol(context: QueryContext, target: Target, paging: Paging): Promise<ToolResult> {
  const declaration = await findDeclaration(context, target);
  const { file, parent, name } = declaration;
  const outline = (await getOutline(context, file)) ?? [];
  const overloads = findOverloads(
    outline.filter((other) => other.parent === parent),
    declaration,
  );
  const source = context.getSource(file);
  const parsed = await source.parse();
  const firstLine = findFirstLine(parsed, (overloads[0] ?? declaration).range.start);
  const { end } = (overloads.at(-1) ?? declaration).range;
  const rangeEndLine = end.character === 0 ? Math.max(firstLine, end.line - 1) : end.line;
  const hasFullRange = rangeEndLine > declaration.position.line || declaration.kind === 'symbol';
  const lastLine = hasFullRange ? rangeEndLine : findVariableEndLine(parsed, declaration.position);
  const lineCount = lastLine - firstLine + 1;
  const span = `${context.project.paths.getDisplayPath(file)}:${toLineNumber(firstLine)}-${toLineNumber(lastLine)}`;
  const heading = `${span} ${declaration.kind} ${getQualifiedName(declaration)}`;
  const members = outline.filter(
    (other) => other !== declaration && !other.isLocal && contains(declaration.range, other.position),
  );
  if (lineCount > MAX_BODY_LINES && members.length > 0 && !isCallable(declaration)) {
    const rows = await createOutlineRows(context, members, getDepth(declaration) + 1);
    const result = await formatListing(context, { noun: 'member', rows, layout: 'given' }, paging);
    return {
      ...result,
      text: `${heading} has ${lineCount} lines, so this is its outline. Read a member as ${name}.member.\n${result.text}`,
    };
  }
  const { offset = 0, limit = MAX_BODY_LINES } = paging;
  const lines = [heading];
  let nextOffset = offset;
  for (
    let characterCount = 0;
    nextOffset < Math.min(lineCount, offset + limit) && characterCount < MAX_CHARACTERS;
    nextOffset++
  ) {
    const line = truncate(source.getLine(firstLine + nextOffset), MAX_BODY_LINE_LENGTH);
    lines.push(line);
    characterCount += line.length + 1;
  }
  if (nextOffset < lineCount)
    lines.push(`${formatCount(lineCount - nextOffset, 'more line')}; pass offset ${nextOffset} to get them`);
  if (offset >= lineCount) lines.push(`Offset ${offset} is past its last line`);
  return createResult(context, lines, [toDisplayPosition(file, declaration.position)]);
}

export async function listProblems(context: QueryContext, file: string, paging: Paging): Promise<ToolResult> {
  const { diagnostics, incompleteReasons, source: editorServiceName } = await context.project.getDiagnostics(file);
  if (editorServiceName !== undefined) context.editorServiceNames.add(editorServiceName);
  for (const reason of incompleteReasons) context.incompleteReasons.add(reason);
  const sorted = diagnostics.toSorted(
    (a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line,
  );
  const rows = sorted.map(({ range, severity = 1, message, source, code }): Row => {
    const origin = [source, code].filter((part) => part !== undefined).join(' ');
    const summary = `${SEVERITIES[severity] ?? 'error'} ${truncate(getMarkupText(message).replace(/\s+/g, ' '), 600)}${origin && ` [${origin}]`}`;
    return {
      file,
      position: range.start,
      formatText: () => `${summary}\n    ${context.getSource(file).getExcerpt(range.start)}`,
    };
  });
  const displayPath = context.project.paths.getDisplayPath(file);
  if (rows.length === 0)
    return createResult(context, incompleteReasons.length > 0 ? [] : [`No problems in ${displayPath}`]);
  return formatListing(context, { noun: 'problem', rows, layout: 'given' }, paging);
}

async function requestHoverText(context: QueryContext, target: Target): Promise<string> {
  const [response] =
    (await context.requestAt(target, 'textDocument/hover')) ?? context.throwUnsupported('hover', 'Try readSymbol.');
  const text = toArray(toRecord(response).contents).map(getMarkupText).join('\n');
  const plainText = truncate(text, MAX_HOVER_LENGTH)
    .replace(/^(?:```.*|-{3,})$/gm, '')
    .replace(/\[([^\]\n]*)\]\(file:[^)\s]*\)/g, '$1')
    .replaceAll('&nbsp;', ' ')
    .replaceAll('\\_', '_');
  return plainText.replace(/\s*\n\s*\n/g, '\n').trim();
}

function getMarkupText(markup: unknown): string {
  const text = typeof markup === 'string' ? markup : toRecord(markup).value;
  return typeof text === 'string' ? text : '';
}

async function findDeclaration(context: QueryContext, target: Target): Promise<Declaration> {
  const [definition] = await findDefinitions(context, target);
  if (!definition)
    throw new Refusal(
      `${context.serverName} finds no declaration of ${target.name}. ${await explainUnresolved(context, target)}`,
    );
  const { file, position, range } = definition;
  // An outline leaves out parameters and, on most servers, local variables.
  const unlisted = {
    file,
    position,
    range,
    name: target.name,
    containers: [],
    kind: 'symbol',
    parent: undefined,
    isLocal: true,
  };
  return (await findDeclarationAt(context, definition)) ?? unlisted;
}

async function createOutlineRows(
  context: QueryContext,
  declarations: readonly Declaration[],
  baseDepth: number,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const declaration of declarations) {
    const { file, position, range, kind, name, parent } = declaration;
    const source = context.getSource(file);
    if (await context.isImport(declaration)) continue;
    const span =
      range.end.line > position.line
        ? ` (to line ${toLineNumber(range.end.line - (range.end.character === 0 ? 1 : 0))})`
        : '';
    const formatText = (): string =>
      `${kind} ${parent ? truncate(name, 120) : getQualifiedName(declaration)}${span}: ${source.getExcerpt(position)}`;
    rows.push({ file, position, level: getDepth(declaration) - baseDepth, formatText });
    await context.yieldIfDue();
  }
  return rows;
}

function getDepth({ parent }: Declaration): number {
  return parent ? getDepth(parent) + 1 : 0;
}

/** The consecutive `siblings` that have the name of `declaration` and include it. */
function findOverloads(siblings: readonly Declaration[], declaration: Declaration): Declaration[] {
  const index = siblings.indexOf(declaration);
  if (index < 0) return [declaration];
  const hasOtherName = (other: Declaration): boolean => getQualifiedName(other) !== getQualifiedName(declaration);
  const after = siblings.slice(index).findIndex(hasOtherName);
  return siblings.slice(
    siblings.slice(0, index).findLastIndex(hasOtherName) + 1,
    after < 0 ? undefined : index + after,
  );
}
