import type { TrackedProblem } from './diagnosticStore';

/** What a session's earlier reports contained. */
export interface DeliveryHistory {
  /** Ids of the problems that were counted, until a report counts them as fixed. */
  readonly reportedIds: ReadonlySet<number>;
  /** The message with which each problem was listed in full, by id. */
  readonly listedMessages: ReadonlyMap<number, string>;
  /** The order of the last listing, in which `offset` counts. */
  readonly listingOrder: readonly number[];
  /** The causes and remedies that were given in full. */
  readonly explanations: ReadonlySet<string>;
  /** For each file that was reported as unverified, the sequence number of that status. */
  readonly unverifiedSequences: ReadonlyMap<string, number>;
  /** Keys of what has blocked a stop. Nothing blocks it twice. */
  readonly stopKeys: ReadonlySet<string | number>;
}

/** What one report contains. */
export interface Delivery {
  readonly reported: readonly TrackedProblem[];
  readonly listed: readonly TrackedProblem[];
  readonly fixedIds: readonly number[];
  readonly listingOrder: readonly number[];
  readonly explanations: readonly string[];
  readonly unverifiedSequences: ReadonlyMap<string, number>;
  readonly stopKeys: readonly (string | number)[];
}

export class DeliveryLog {
  private readonly history = {
    reportedIds: new Set<number>(),
    listedMessages: new Map<number, string>(),
    listingOrder: [] as readonly number[],
    explanations: new Set<string>(),
    unverifiedSequences: new Map<string, number>(),
    stopKeys: new Set<string | number>(),
  };

  getHistory(): DeliveryHistory {
    return this.history;
  }

  recordDelivery(delivery: Delivery): void {
    const { reportedIds, listedMessages, explanations, unverifiedSequences, stopKeys } = this.history;
    for (const id of delivery.fixedIds) for (const ids of [reportedIds, listedMessages, stopKeys]) ids.delete(id);
    for (const { id } of delivery.reported) reportedIds.add(id);
    for (const { id, message } of delivery.listed) listedMessages.set(id, message);
    for (const explanation of delivery.explanations) explanations.add(explanation);
    for (const [file, sequence] of delivery.unverifiedSequences) unverifiedSequences.set(file, sequence);
    for (const key of delivery.stopKeys) stopKeys.add(key);
    if (delivery.listingOrder.length > 0) this.history.listingOrder = delivery.listingOrder;
  }
}
