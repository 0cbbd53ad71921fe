import { createHash } from 'node:crypto';
import path from 'node:path';
import { isRecord } from '../base/json';
import type { Fields } from './schema';
import { EXECUTABLE_FIELDS, type ServerEntry } from './sources';

/** A command that a project's files define, before variables are expanded. */
export interface ApprovalRequest {
  /** The same for the same command, arguments, environment and options, regardless of the file's formatting. */
  readonly id: string;
  readonly name: string;
  /** The file that defines it. */
  readonly label: string;
  readonly file: string | undefined;
  readonly fields: Fields;
}

/** For a program outside any entry, which a project's file names. All servers that run it share the request. */
export function createProgramApprovalRequest(program: string, label: string): ApprovalRequest {
  const id = createHash('sha256').update(JSON.stringify(program)).digest('hex');
  return { id, name: path.basename(program), label, file: undefined, fields: { command: program } };
}

export function createApprovalRequest({
  name,
  fields,
  approval,
  origin,
  plugin,
}: ServerEntry): ApprovalRequest | undefined {
  if (!approval) return undefined;
  const sortKeys = (_key: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  // A plugin's variables are part of its command, and a relative argument means another file under another root.
  const hashedValues = [
    EXECUTABLE_FIELDS.map((field) => fields[field]),
    [...(plugin?.variables ?? [])],
    fields.workspaceFolder,
    fields.rootMarkers,
  ];
  const id = createHash('sha256').update(JSON.stringify(hashedValues, sortKeys)).digest('hex');
  return { id, name, label: approval.label, file: origin?.file, fields };
}
