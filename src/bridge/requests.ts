import path from 'node:path';
import * as z from 'zod';
import { type ToolName, tools } from '../tools/definitions';
import type { CallOptions } from '../base/result';
import { Refusal } from '../base/errors';
import { agentNames, phases } from './dialects';
import type { Receiver } from './listener';
import type { Answer, Request } from './protocol';

export type Handler = (request: Request, options: CallOptions) => Promise<Answer>;

/** Lets only well-formed requests through to `handle`. */
export function createValidatingReceiver(handle: Handler): Receiver {
  const schema = createRequestSchema();
  return (message, options) => {
    const parsed = schema.safeParse(message);
    if (!parsed.success)
      throw new Refusal(`The window did not understand the request. ${z.prettifyError(parsed.error).slice(0, 1000)}`);
    return handle(parsed.data, options);
  };
}

function createRequestSchema(): z.ZodType<Request> {
  const name = z.string().min(1).max(1024);
  const absolute = z
    .string()
    .max(32_768)
    .refine((text) => path.isAbsolute(text), 'Expected an absolute path');
  return z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('tool'),
      folder: absolute,
      client: name,
      process: name,
      tool: z.enum(Object.keys(tools) as ToolName[]),
      input: z.unknown(),
    }),
    z.object({
      kind: z.literal('hook'),
      folder: absolute,
      agent: z.enum(agentNames),
      conversation: name,
      parent: z.int().nonnegative(),
      phase: z.enum(phases),
      toolCallId: name.optional(),
      hasFailed: z.boolean().optional(),
      files: z.array(absolute).max(10_000).optional(),
    }),
  ]);
}
