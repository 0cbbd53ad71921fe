import path from 'node:path';
import type { Dialect, Payload, Phase } from './dialects';

export interface HookEvent {
  readonly name: string;
  readonly phase: Phase;
  readonly conversation: string;
  readonly directory: string;
  readonly toolCallId?: string;
  readonly hasFailed?: boolean;
  readonly files?: readonly string[];
}

/** Undefined where there is nothing to do: a tool that changes no file, another agent's payload, or invalid input. */
export function readEvent(dialect: Dialect, payload: unknown): HookEvent | undefined {
  if (!isObject(payload)) return undefined;
  const { event: name, conversation, directory, tool, toolCallId, input, canBlockStop } = dialect.readFields(payload);
  if (!isText(name) || !isText(conversation) || !isText(directory) || !path.isAbsolute(directory)) return undefined;
  const phase = Object.hasOwn(dialect.events, name) ? dialect.events[name] : undefined;
  if (!phase || (phase === 'stop' && !canBlockStop)) return undefined;

  const event = {
    name,
    phase,
    conversation,
    directory,
    ...(isText(toolCallId) && { toolCallId }),
    ...(name === 'PostToolUseFailure' && { hasFailed: true }),
  };
  if (phase === 'prompt' || phase === 'stop' || dialect.shellTools.some((known) => known === tool)) return event;
  if (!dialect.editTools.some((known) => known === tool)) return undefined;
  const files = [...new Set(listInputFiles(input).map((file) => path.resolve(directory, file)))];
  // An edit with an unrecognized payload is still an edit; change detection finds its files.
  return files.length > 0 ? { ...event, files } : event;
}

function listInputFiles(input: unknown): string[] {
  if (typeof input === 'string') {
    try {
      return listInputFiles(JSON.parse(input));
    } catch {
      return listPatchFiles(input);
    }
  }
  if (!isObject(input)) return [];
  const edits = [input, ...(Array.isArray(input.replacements) ? input.replacements.filter(isObject) : [])];
  const named = edits.flatMap((edit) => [edit.file_path, edit.filePath, edit.path]).filter(isText);
  return [...named, ...[input.command, input.input].filter(isText).flatMap(listPatchFiles)];
}

/** The `apply_patch` format. Lines of content start with a space, `+` or `-`, so they cannot match a header. */
function listPatchFiles(patch: string): string[] {
  const headers = patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...headers].map(([, file]) => file?.trim()).filter(isText);
}

/**
 * Fits a verdict into a size. Source excerpts go first, then the ends of long lines, so that every problem is still
 * named.
 */
export function truncateVerdict(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const notice = 'Shortened to fit. Call check for the full text.';
  const lines = text
    .split('\n')
    .filter((line) => !line.startsWith('    '))
    .slice(0, 100);
  let width = maxBytes;
  const formatTruncated = (): string => [...lines.map((line) => truncateLine(line, width)), notice].join('\n');
  while (Buffer.byteLength(formatTruncated()) > maxBytes) width = Math.floor(width * 0.9);
  return formatTruncated();
}

function truncateLine(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : line;
}

function isObject(value: unknown): value is Payload {
  return typeof value === 'object' && value !== null;
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
