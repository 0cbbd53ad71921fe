// The extent of a declaration in the source text, where the server's range does not give it.
import type { Position, Range } from 'vscode-languageserver-protocol';
import { listWordOffsets } from '../base/identifiers';
import type { ParsedFile } from '../languages/navigationSupport';
import { classifyWord } from './occurrences';
import { type SourceFile, truncate } from './sourceFile';

const MAX_SIGNATURE_LENGTH = 400;
const MAX_SIGNATURE_LINES = 16;

/** The position of the declared `name` in `range`. Some servers give a whole declaration as its location. */
export async function findDeclaredName(source: SourceFile, name: string, range: Range): Promise<Position | undefined> {
  const start = source.document.offsetAt(range.start);
  const offsets = listWordOffsets(source.document.getText(range), name).map((offset) => start + offset);
  let [offset] = offsets;
  // A decorator, a comment or a receiver type before the name may contain the same word.
  if (offsets.length > 1) {
    const parsed = await source.parse();
    const isDeclared = (other: number): boolean =>
      ['declaration', 'binding'].includes(classifyWord(parsed, name, other)?.role ?? '');
    offset = offsets.find(isDeclared) ?? offset;
  }
  return offset === undefined ? undefined : source.document.positionAt(offset);
}

/** The line of the name at `position`, joined with the other lines of its parameter list. */
export async function formatSignature(source: SourceFile, position: Position): Promise<string> {
  let text = source.getExcerpt(position, MAX_SIGNATURE_LENGTH);
  // Most signatures are on one line, and a dependency's file may take long to parse.
  if (text.split('(').length > text.split(')').length) {
    const endLine = findParameterListEnd(source, await source.parse(), position);
    for (let line = position.line + 1; line <= Math.min(endLine, position.line + MAX_SIGNATURE_LINES); line++)
      text += ` ${source.getExcerpt({ line, character: 0 })}`;
  }
  return truncate(text.replaceAll('( ', '(').replace(/,? \)/g, ')'), MAX_SIGNATURE_LENGTH);
}

/** The first line of the comments and decorators directly above the declaration that starts at `start`. */
export function findFirstLine({ root, text, document, support }: ParsedFile, start: Position): number {
  const declarationOffset = document.offsetAt(start);
  const getLineStart = (line: number): number => document.offsetAt({ line, character: 0 });
  let firstLine = start.line;
  for (let offset = getLineStart(firstLine); ;) {
    const previousOffset = text.slice(0, offset).trimEnd().length - 1;
    const previousLine = previousOffset < 0 ? -Infinity : document.positionAt(previousOffset).line;
    const { line } = document.positionAt(offset);
    // A line counts only if no code precedes its comments and decorators.
    if (previousLine < line) firstLine = line;
    if (previousLine < line - 1) return firstLine;
    const node = root.getNodeAt(previousOffset).findAncestor(support?.leadingTypes ?? []);
    if (!node || node.end > declarationOffset) return firstLine;
    offset = node.start;
  }
}

/** The last line of the variable whose name is at `position`. Some servers give only the name as its range. */
export function findVariableEndLine({ root, document, support }: ParsedFile, position: Position): number {
  const variable = root.getNodeAt(document.offsetAt(position)).findAncestor(support?.variableTypes ?? []);
  const isOwn = variable !== undefined && document.positionAt(variable.start).line === position.line;
  return isOwn ? document.positionAt(variable.end).line : position.line;
}

function findParameterListEnd(source: SourceFile, { root, document }: ParsedFile, { line }: Position): number {
  const lastOffset = document.offsetAt({ line, character: source.getLine(line).trimEnd().length - 1 });
  for (let node = root.getNodeAt(lastOffset); node.parent; node = node.parent) {
    if (document.positionAt(node.start).line < line) break;
    if (node.field === 'parameters' || node.field === 'superclasses') return document.positionAt(node.end).line;
  }
  return line;
}
