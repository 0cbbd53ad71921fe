import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { CallOptions } from '../base/result';
import { type Answer, decode, encode, type Reply, type Request } from './protocol';
import type { WindowRecord } from './windows';

/** The window took the request and went away, so the request may or may not have been carried out. */
export class WindowClosedError extends Error {}

/** Sends `request` to the first window that accepts a connection. Undefined if none does. */
export async function sendRequest(
  windows: readonly WindowRecord[],
  request: Request,
  options: CallOptions,
): Promise<Answer | undefined> {
  const message = encode(request);
  for (const window of windows) {
    options.signal?.throwIfAborted();
    const socket = connect(window.socket);
    const cancel = (): void => void socket.destroy(new Error('Cancelled'));
    options.signal?.addEventListener('abort', cancel);
    try {
      if (await once(socket, 'connect').catch(() => undefined)) return await exchangeMessages(socket, message, options);
    } finally {
      options.signal?.removeEventListener('abort', cancel);
      socket.destroy();
    }
  }
  return undefined;
}

async function exchangeMessages(socket: Socket, message: string, options: CallOptions): Promise<Answer> {
  let cause: unknown;
  try {
    socket.write(message);
    for await (const reply of decode(socket) as AsyncIterable<Reply>) {
      if ('progress' in reply) options.onProgress?.(reply.progress);
      else if (typeof reply.text === 'string') return reply;
    }
  } catch (error) {
    cause = error;
  }
  options.signal?.throwIfAborted();
  throw new WindowClosedError('The editor window closed before it answered.', { cause });
}
