// What crosses a window's socket: one request for each connection, as a line of JSON. Closing the connection cancels
// it.
import type { Readable } from 'node:stream';
import type { ToolName } from '../tools/definitions';
import type { AgentName, Phase } from './dialects';

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

export type Request = ToolRequest | HookRequest;

export interface ToolRequest {
  readonly kind: 'tool';
  /** The caller's working directory. */
  readonly folder: string;
  /** What the MCP client calls itself. */
  readonly client: string;
  /** The key of the agent's process. */
  readonly process: string;
  readonly tool: ToolName;
  readonly input: unknown;
}

export interface HookRequest {
  readonly kind: 'hook';
  readonly folder: string;
  readonly agent: AgentName;
  readonly conversation: string;
  /** The hook's parent. Finding the agent above it can be slow, so the window does that, and only when it must. */
  readonly parent: number;
  readonly phase: Phase;
  readonly toolCallId?: string;
  readonly hasFailed?: boolean;
  /** Absolute. Omitted if the tool does not declare the files that it writes, such as a shell command. */
  readonly files?: readonly string[];
}

export interface Answer {
  readonly text: string;
  readonly refused?: boolean;
}

export type Reply = Answer | { readonly progress: string };

class MessageTooLargeError extends Error {
  constructor() {
    super(`A message may hold at most ${MAX_MESSAGE_BYTES / 1024 / 1024} MiB. Send fewer or smaller edits at a time.`);
  }
}

export function encode(message: Request | Reply): string {
  const line = JSON.stringify(message);
  if (Buffer.byteLength(line) > MAX_MESSAGE_BYTES) throw new MessageTooLargeError();
  return `${line}\n`;
}

/**
 * Throws on a line that is not JSON, and on one that is too long as soon as it passes the limit. Leaves the stream
 * open.
 */
export async function* decode(stream: Readable): AsyncGenerator<unknown> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf('\n', start);
      const end = newline < 0 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > MAX_MESSAGE_BYTES) throw new MessageTooLargeError();
      if (newline >= 0) {
        yield JSON.parse(Buffer.concat(parts).toString());
        parts = [];
        size = 0;
      }
      start = end + 1;
    }
  }
}
