import type { Position, Range } from 'vscode-languageserver-protocol';
import type { DisplayPosition } from './result';

/** A 0-based position in a file, as in LSP. Callers use 1-based positions, and only this module converts. */
export interface FilePosition {
  readonly file: string;
  readonly position: Position;
}

export function toDisplayPosition(file: string, position: Position): DisplayPosition {
  return { file, line: toLineNumber(position.line), character: position.character + 1 };
}

export function toPosition(line: number, character = 1): Position {
  return { line: line - 1, character: character - 1 };
}

export function toLineNumber(line: number): number {
  return line + 1;
}

/** `line:character`, as results show it. */
export function formatPosition(position: Position): string {
  const { line, character } = toDisplayPosition('', position);
  return `${line}:${character}`;
}

export function comparePositions(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

export function contains(range: Range, position: Position): boolean {
  return comparePositions(range.start, position) <= 0 && comparePositions(position, range.end) <= 0;
}

export function getNameRange(start: Position, name: string): Range {
  return { start, end: { line: start.line, character: start.character + name.length } };
}

export function getPositionKey({ file, position }: FilePosition): string {
  return `${position.line}:${position.character}:${file}`;
}

/** Removes duplicates, and keeps the order of first occurrence. */
export function deduplicatePositions<Item extends FilePosition>(positions: readonly Item[]): Item[] {
  return [...new Map(positions.map((item) => [getPositionKey(item), item])).values()];
}
