import { resolveRealPath } from '../base/paths';
import { getErrorMessage } from '../base/errors';
import { sendRequest } from './client';
import { type AgentName, dialects, type Phase } from './dialects';
import { truncateVerdict, readEvent } from './payload';
import { findAgentProcess } from './processes';
import type { HookRequest } from './protocol';
import { type WindowRecord, listWindowsForDirectory } from './windows';

/** A payload repeats the tool's whole input and output. */
const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** For a window that hangs. All are below the time-out that agents are configured with. */
const TIMEOUTS_MS: Readonly<Record<Phase, number>> = { prompt: 5000, before: 5000, after: 45_000, stop: 45_000 };

/** The reply to print, if any. */
export async function runHook(
  agent: AgentName,
  input: AsyncIterable<Buffer>,
  home: string,
): Promise<object | undefined> {
  const dialect = dialects[agent];
  const event = readEvent(dialect, await readPayload(input));
  if (!event) return undefined;

  const { phase, conversation, files, toolCallId, hasFailed } = event;
  const directory = resolveRealPath(event.directory);
  const windows = listWindowsForDirectory(home, directory);
  if (agent === 'vscode' && windows.length > 1) {
    // A chat belongs to the window whose extension host ran the hook.
    const { pid } = await findAgentProcess(process.ppid);
    windows.sort((a, b) => Number(b.pid === pid) - Number(a.pid === pid));
  }
  const request = {
    kind: 'hook',
    agent,
    folder: directory,
    conversation,
    parent: process.ppid,
    phase,
    files,
    toolCallId,
    hasFailed,
  } as const;
  const text = truncateVerdict(await requestReply(windows, request), dialect.maxBytes ?? Infinity);
  if (text === '') return undefined;
  return phase === 'stop' ? dialect.formatStopReply(text) : dialect.formatContextReply(text, event.name);
}

async function requestReply(windows: readonly WindowRecord[], request: HookRequest): Promise<string> {
  const timeoutMs = TIMEOUTS_MS[request.phase];
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const answer = await sendRequest(windows, request, { signal });
    if (answer?.refused) throw new Error(answer.text.replace(/^Refused: /, ''));
    return answer?.text ?? '';
  } catch (error) {
    if (request.phase !== 'after') throw error;
    // After an edit, silence means that nothing broke.
    const cause = signal.aborted
      ? `The editor window did not answer in ${timeoutMs / 1000} s.`
      : getErrorMessage(error);
    return `Unverified: Sightline could not check this change. ${cause}`;
  }
}

/** Reads to the end even past the limit, so that the agent's write does not fail. */
async function readPayload(input: AsyncIterable<Buffer>): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
  }
  if (size > MAX_PAYLOAD_BYTES)
    throw new Error(`The payload is over ${MAX_PAYLOAD_BYTES / 1024 / 1024} MiB, so this edit was not checked.`);
  return JSON.parse(
    Buffer.concat(chunks)
      .toString()
      .replace(/^\uFEFF/, ''),
  );
}
