import { setMaxListeners } from 'node:events';
import path from 'node:path';
import { NoServerError } from '../diagnostics/provider';
import { ServerFailure } from '../base/languageService';
import { runWithTimeout } from '../base/async';
import type { Session } from '../session/session';
import { Refusal, getErrorMessage } from '../base/errors';
import type { Call, CallOptions, ToolResult } from '../base/result';

export const MAX_RESULT_CHARACTERS = 100_000;

// Every wait has a shorter limit of its own. This one only bounds their sum.
const CALL_TIMEOUT_MS = 20 * 60_000;

/** Wraps every call. It turns each error into a result, and rejects only when the caller cancels. */
export async function runGuarded(
  session: Session,
  options: CallOptions,
  task: (call: Call) => Promise<ToolResult>,
): Promise<ToolResult> {
  let result: ToolResult;
  try {
    const createTimeoutError = (): Error => new ServerFailure('timedOut', 'the call took too long');
    result = await runWithTimeout(CALL_TIMEOUT_MS, createTimeoutError, [options.signal, session.ended], (signal) => {
      setMaxListeners(0, signal);
      return session.shared.activity.runCall(() => task({ ...options, signal }));
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    result = toErrorResult(error, session);
  } finally {
    session.shared.notifyStatusChange();
  }
  const { notice } = session;
  if (notice !== undefined && result.text !== '') {
    result = { ...result, text: `${result.text}\n${notice}` };
    session.notice = undefined;
  }
  if (result.text.length <= MAX_RESULT_CHARACTERS) return result;
  return {
    ...result,
    text: `${result.text.slice(0, MAX_RESULT_CHARACTERS - 100)}\nIncomplete: cut at ${MAX_RESULT_CHARACTERS} characters`,
  };
}

function toErrorResult(error: unknown, session: Session): ToolResult {
  if (error instanceof ServerFailure) {
    const cause = `${error.message.replace(/\.$/, '')}.${error.remedy ? ` ${error.remedy}` : ''}`;
    const isPermanent = error instanceof NoServerError || error.kind === 'absent';
    return isPermanent
      ? { text: `Refused: ${cause}`, refused: true }
      : { text: `Incomplete: ${cause}`, incomplete: error.message };
  }
  if (!(error instanceof Refusal))
    session.shared.host.log(`Unexpected failure: ${error instanceof Error ? error.stack : String(error)}`);
  const cause =
    error instanceof Refusal
      ? stripRootPrefix(error.message, session.root)
      : `Sightline itself failed (${getErrorMessage(error)}). Its log has the details.`;
  return { text: `Refused: ${cause}`, refused: true };
}

/** Lower layers have no root, so their refusals begin with an absolute path. */
function stripRootPrefix(message: string, root: string): string {
  return message.startsWith(root + path.sep) && root !== '' && !message.startsWith(`${root}${path.sep}..`)
    ? message.slice(root.length + 1)
    : message;
}
