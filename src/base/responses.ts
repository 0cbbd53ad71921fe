import type { Position, Range } from 'vscode-languageserver-protocol';

// A server's answer is untrusted data. These read it without ever throwing.

export function toRecord(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** The protocol often allows one item, a list or null. */
export function toArray(value: unknown): readonly unknown[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function isRange(value: unknown): value is Range {
  const { start, end } = toRecord(value);
  return isPosition(start) && isPosition(end);
}

function isPosition(value: unknown): value is Position {
  const { line, character } = toRecord(value);
  return isIndex(line) && isIndex(character);
}

function isIndex(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 0;
}
