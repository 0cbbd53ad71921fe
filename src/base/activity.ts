import { setTimeout as sleep } from 'node:timers/promises';
import { ConditionVariable } from './async';

/** Calls with less time than this between them belong to one burst. */
const BURST_GAP_MS = 100;
/** A caller that polls must not delay background work for ever. */
const MAX_BURST_WAIT_MS = 500;

/** Counts the calls in progress, so that background work can yield to them. */
export class ActivityMonitor {
  private activeCallCount = 0;
  private lastCallEnd = -Infinity;
  private readonly callEnded = new ConditionVariable();

  async runCall<Result>(task: () => Promise<Result>): Promise<Result> {
    this.activeCallCount++;
    try {
      return await task();
    } finally {
      this.activeCallCount--;
      this.lastCallEnd = performance.now();
      this.callEnded.notifyAll();
    }
  }

  /** Resolves once no call is in progress. */
  waitUntilIdle(signal: AbortSignal): Promise<void> {
    return this.callEnded.waitUntil(() => this.activeCallCount === 0, signal);
  }

  async waitUntilBurstEnds(signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + MAX_BURST_WAIT_MS;
    for (;;) {
      await this.waitUntilIdle(signal);
      const remainingMs = Math.min(this.lastCallEnd + BURST_GAP_MS, deadline) - performance.now();
      if (remainingMs <= 0) return;
      await sleep(remainingMs, undefined, { signal, ref: false });
    }
  }
}
