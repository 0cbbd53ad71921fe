// A window's end of the socket, and its record.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { chmod, mkdir, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import path from 'node:path';
import type { CallOptions } from '../base/result';
import { getErrorMessage, Refusal } from '../base/errors';
import { type Answer, decode, encode } from './protocol';
import { replaceFile } from './replaceFile';
import { assertPrivate, readWindows, type WindowRecord, getWindowsDirectory } from './windows';

export type Receiver = (message: unknown, options: CallOptions) => Promise<Answer>;

export interface Listener {
  /** Publishes the window's workspace roots, as real paths. */
  publishRoots(roots: readonly string[]): void;
  dispose(): void;
}

/** macOS has the lowest limit, and a longer path is cut short without an error. */
const MAX_SOCKET_PATH_BYTES = 103;
const MAX_CONNECTIONS = 128;
/** How long a connection may stay open with no request running. */
const IDLE_TIMEOUT_MS = 10_000;

export async function listen(home: string, receive: Receiver, log: (line: string) => void): Promise<Listener> {
  const directory = getWindowsDirectory(home);
  await mkdir(directory, { recursive: true, mode: 0o700 });
  assertPrivate(directory);

  const isPipe = process.platform === 'win32';
  const id = randomBytes(isPipe ? 16 : 4).toString('hex');
  const address = isPipe ? `\\\\.\\pipe\\sightline-${id}` : path.join(directory, `${id}.sock`);
  if (Buffer.byteLength(address) > MAX_SOCKET_PATH_BYTES) {
    throw new Refusal(`${address} is too long for a socket. Set SIGHTLINE_HOME to a shorter path.`);
  }

  const connections = new Set<Socket>();
  const server = createServer((socket) => {
    connections.add(socket);
    socket.on('close', () => connections.delete(socket));
    void serveConnection(socket, receive);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(address), 'listening');
  server.on('error', (error) => log(`The socket for terminal agents failed: ${error.message}`));
  if (!isPipe) await chmod(address, 0o600);
  await removeStaleRecords(home).catch((error: unknown) =>
    log(`Could not remove the records of closed windows: ${getErrorMessage(error)}`),
  );

  const recordFile = path.join(directory, `${id}.json`);
  const identity = { socket: address, pid: process.pid, host: hostname(), opened: Date.now() };
  return {
    publishRoots: (roots) =>
      replaceFile(recordFile, JSON.stringify({ ...identity, folders: roots } satisfies WindowRecord), 0o600),
    dispose(): void {
      rmSync(recordFile, { force: true });
      server.close();
      for (const socket of connections) socket.destroy();
    },
  };
}

async function serveConnection(socket: Socket, receive: Receiver): Promise<void> {
  const cancellation = new AbortController();
  socket.on('close', () => cancellation.abort());
  socket.on('error', () => socket.destroy());
  socket.setTimeout(IDLE_TIMEOUT_MS, () => socket.destroy());
  try {
    const message = await readFirstMessage(socket);
    socket.setTimeout(0);
    const onProgress = (progress: string): void => void (socket.writable && socket.write(encode({ progress })));
    const { text, refused } = await receive(message, { signal: cancellation.signal, onProgress });
    socket.end(encode({ text, refused }));
  } catch (error) {
    socket.end(encode({ text: `Refused: ${getErrorMessage(error)}`, refused: true }));
  }
  socket.setTimeout(IDLE_TIMEOUT_MS);
}

async function readFirstMessage(socket: Socket): Promise<unknown> {
  try {
    for await (const message of decode(socket)) return message;
    return undefined;
  } finally {
    // Only a socket that is being read notices that its other end has closed.
    socket.resume();
  }
}

/** A window that was killed leaves a stale record and socket. */
async function removeStaleRecords(home: string): Promise<void> {
  for (const [file, record] of readWindows(home)) {
    if (record.host !== hostname()) continue;
    const socket = connect(record.socket);
    const failure = await once(socket, 'connect').then(
      () => undefined,
      (error: NodeJS.ErrnoException) => error.code,
    );
    socket.destroy();
    if (failure !== 'ECONNREFUSED' && failure !== 'ENOENT') continue;
    await rm(file.replace(/json$/, 'sock'), { force: true });
    await rm(file, { force: true });
  }
}
