/** Rejects when `signal` aborts. It does not cancel `task`. */
export function raceAbort<Result>(task: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return task;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason as Error);
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort, { once: true });
    task.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}

/**
 * Runs `task` with a signal that aborts when a parent does, or with `createTimeoutError()` after `timeoutMs`.
 * Unlike `AbortSignal.any` and `.timeout`, it leaves no listener or timer behind.
 */
export async function runWithTimeout<Result>(
  timeoutMs: number,
  createTimeoutError: () => Error,
  parents: readonly (AbortSignal | undefined)[],
  task: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const propagateAbort = (): void => controller.abort(parents.find((parent) => parent?.aborted)?.reason);
  for (const parent of parents) parent?.throwIfAborted();
  for (const parent of parents) parent?.addEventListener('abort', propagateAbort);
  const timer = setTimeout(() => controller.abort(createTimeoutError()), timeoutMs);
  try {
    return await raceAbort(task(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    for (const parent of parents) parent?.removeEventListener('abort', propagateAbort);
  }
}

/** Whether `task` resolved within `timeoutMs`. Rejects if `task` does or if `signal` aborts. */
export async function settlesWithin(timeoutMs: number, task: Promise<unknown>, signal?: AbortSignal): Promise<boolean> {
  const timeoutError = new Error('timeout');
  task.catch(() => undefined);
  try {
    await runWithTimeout(
      Math.max(0, timeoutMs),
      () => timeoutError,
      [signal],
      () => task,
    );
    return true;
  } catch (error) {
    if (error === timeoutError) return false;
    throw error;
  }
}

/** Lets callers await a condition instead of a time. */
export class ConditionVariable {
  private readonly waiters = new Set<() => void>();

  notifyAll(): void {
    for (const waiter of [...this.waiters]) waiter();
  }

  async waitUntil(predicate: () => boolean, signal: AbortSignal): Promise<void> {
    if (predicate()) return;
    let onNotify = (): void => undefined;
    const condition = new Promise<void>((resolve) => {
      onNotify = () => {
        if (predicate()) resolve();
      };
    });
    this.waiters.add(onNotify);
    try {
      await raceAbort(condition, signal);
    } finally {
      this.waiters.delete(onNotify);
    }
  }
}

export function formatSeconds(durationMs: number): string {
  return `${Number((durationMs / 1000).toFixed(2))} s`;
}

/** Runs tasks one at a time, in the order of the calls. */
export class Mutex {
  private queue: Promise<unknown> = Promise.resolve();

  runExclusive<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }
}
