// Describes why a file that contains code has no server, so that it is never treated like prose.
import path from 'node:path';
import { readFileStart } from '../base/fileSystem';
import { findNotebookFormat } from '../languages/projects';
import type { ConfigurationProblem } from './documents';
import { getFileKind } from './fileKinds';
import type { UnavailableServer } from './launch';

const OWN_CHECK_REMEDY = "Run the project's own checker on it";

/** Returns undefined if `file` is not code. */
export function describeUnsupportedFile(file: string, root: string): UnavailableServer | undefined {
  const fileType = path.extname(file) || path.basename(file);
  const common = { name: fileType, root, fileTypes: [fileType], reason: 'unsupported' } as const;
  if (findNotebookFormat(file))
    return { ...common, cause: 'no server checks notebooks', remedy: `${OWN_CHECK_REMEDY}.`, excludesEditor: true };
  const kind = getFileKind(file);
  if (kind === 'programming') {
    const remedy = `${OWN_CHECK_REMEDY}, or ask the user to configure a server in .lsp.json.`;
    return { ...common, cause: `no server checks ${fileType} files`, remedy };
  }
  return path.extname(file) === '' && readFileStart(file).startsWith('#!')
    ? { ...common, cause: 'no server checks scripts that have no extension', remedy: `${OWN_CHECK_REMEDY}.` }
    : undefined;
}

/** An unreadable configuration file may define a server for any file. Returns undefined for prose and data. */
export function describeUnreadableConfiguration(
  { label, position, message }: ConfigurationProblem,
  file: string,
  root: string,
): UnavailableServer | undefined {
  if (['prose', 'data'].includes(getFileKind(file))) return undefined;
  return {
    name: 'the configured server',
    root,
    fileTypes: [],
    reason: 'misconfigured',
    cause: `${position ? `${label}:${position}` : label}: ${message.replace(/\.$/, '')}`,
    remedy: `Ask the user to correct ${label}. The corrected file applies immediately.`,
  };
}
