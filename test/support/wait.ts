import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Polls `getValue` until it returns a truthy value, and returns that. `description` completes "Timed out waiting
 * until".
 */
export async function waitUntil<T>(
  description: string,
  getValue: () => T | PromiseLike<T>,
  timeoutMs = 60_000,
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await getValue();
    if (value) return value as NonNullable<Exclude<T, false>>;
    if (performance.now() > deadline)
      throw new Error(`Timed out waiting until ${description}, after ${timeoutMs / 1000} s.`);
    await sleep(50);
  }
}
