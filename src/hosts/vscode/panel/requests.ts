import * as z from 'zod';
import { actions, type Request } from '../../../panel/protocol';

/** Undefined for anything that the page's own code would not send. */
export function parseRequest(message: unknown): Request | undefined {
  return z
    .discriminatedUnion('kind', [
      z.strictObject({ kind: z.literal('ready') }),
      z.strictObject({ kind: z.literal('action'), action: z.enum(actions) }),
      z.strictObject({ kind: z.literal(['restart', 'stop', 'log']), server: z.string() }),
      z.strictObject({ kind: z.literal('open'), entry: z.int(), line: z.int().min(0) }),
      z.strictObject({ kind: z.literal('copy'), entry: z.int() }),
    ])
    .safeParse(message).data;
}
