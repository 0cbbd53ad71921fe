import { setTimeout as delay } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { ServerFailure } from '../../../base/languageService';
import { settlesWithin, formatSeconds, runWithTimeout } from '../../../base/async';

const REQUEST_TIMEOUT_MS = 30_000;

/** The editor's commands take no cancellation token, so one that times out keeps running and its result is ignored. */
export function withEditorTimeout<Result>(task: Thenable<Result>, signal: AbortSignal): Promise<Result> {
  const createTimeoutError = (): Error =>
    new ServerFailure('timedOut', `the editor did not answer in ${formatSeconds(REQUEST_TIMEOUT_MS)}`);
  return runWithTimeout(REQUEST_TIMEOUT_MS, createTimeoutError, [signal], async () => task);
}

/** Resolves to whether `condition` is true now, or at any `event` within `timeoutMs`. */
export async function waitForCondition(
  timeoutMs: number,
  event: vscode.Event<unknown>,
  condition: () => boolean,
  signal: AbortSignal,
): Promise<boolean> {
  if (condition()) return true;
  const listeners: vscode.Disposable[] = [];
  try {
    return await settlesWithin(
      timeoutMs,
      new Promise<void>((resolve) => event(() => condition() && resolve(), undefined, listeners)),
      signal,
    );
  } finally {
    for (const listener of listeners) listener.dispose();
  }
}

/** Retries `request` with exponential backoff for about 6 s. The editor has no event for an extension's readiness. */
export async function retryUntilDefined<Result>(
  request: () => Promise<Result | undefined>,
  signal: AbortSignal,
): Promise<Result | undefined> {
  for (let delayMs = 50; ; delayMs *= 2) {
    const result = await request();
    if (result !== undefined || delayMs > 3200) return result;
    await delay(delayMs, undefined, { signal });
  }
}
