import { raceAbort } from '../base/async';

/** A server has one view of the files at a time. Callers with equal keys share the lock; others wait in order. */
export class SnapshotLock {
  private viewKey: string | undefined;
  private holderCount = 0;
  private readonly queue: { readonly getViewKey: () => string; readonly admit: () => void }[] = [];

  /** `getViewKey` is called when the lock is acquired, because the disk may change during the wait. */
  async runWithLock<Result>(
    getViewKey: () => string,
    signal: AbortSignal,
    task: () => Promise<Result>,
  ): Promise<Result> {
    let admit = (): void => undefined;
    const admitted = new Promise<void>((resolve) => (admit = resolve));
    const waiter = { getViewKey, admit };
    this.queue.push(waiter);
    this.admitWaiters();
    try {
      await raceAbort(admitted, signal);
      return await task();
    } finally {
      const index = this.queue.indexOf(waiter);
      if (index < 0) this.holderCount--;
      else this.queue.splice(index, 1);
      this.admitWaiters();
    }
  }

  private admitWaiters(): void {
    for (let next = this.queue[0]; next; next = this.queue[0]) {
      const viewKey = next.getViewKey();
      if (this.holderCount > 0 && viewKey !== this.viewKey) return;
      this.viewKey = viewKey;
      this.holderCount++;
      this.queue.shift();
      next.admit();
    }
  }
}
