import { createHook } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import { readdirSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const kinds = {
  Timeout: 'timers',
  FSEVENTWRAP: 'watchers',
  STATWATCHER: 'watchers',
  PROCESSWRAP: 'processes',
  PIPEWRAP: 'pipes',
};

export type ResourceCounts = Record<
  'descriptors' | 'watchers' | 'timers' | 'processes' | 'pipes' | 'listeners',
  number
>;

/**
 * Counts what this process holds. Node's own list leaves out whatever is unreferenced, so this follows each resource.
 */
export class ResourceTracker {
  private readonly live = new Map<number, string>();
  private readonly hook = createHook({
    init: (id, type) => type in kinds && this.live.set(id, kinds[type as keyof typeof kinds]),
    destroy: (id) => this.live.delete(id),
  }).enable();

  /** `signals` are the callers' own, which outlive every call. */
  async countResources(signals: readonly AbortSignal[]): Promise<ResourceCounts> {
    await nextTurn();
    const count = (kind: string) => [...this.live.values()].filter((each) => each === kind).length;
    const listeners = [
      ...signals.flatMap((signal) => getEventListeners(signal, 'abort')),
      ...process.eventNames().flatMap((name) => getEventListeners(process, name)),
    ];
    return {
      descriptors: readdirSync('/dev/fd').length,
      watchers: count('watchers'),
      timers: count('timers'),
      processes: count('processes'),
      pipes: count('pipes'),
      listeners: listeners.length,
    };
  }

  heapMegabytes(): number {
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
    return Math.round(process.memoryUsage().heapUsed / 1e5) / 10;
  }

  dispose(): void {
    this.hook.disable();
  }
}
