export const INVARIANTS = [
  'false Clean',
  'call past its deadline',
  'unhandled rejection or exception',
  'problem delivered twice',
  'problem lost',
  'stale problem',
  'edit half applied or lost',
  'process left',
  'resource growth',
] as const;

/** The events of a run, and the invariants that it violated. */
export class Statistics {
  readonly events = new Map<string, number>();
  readonly violations: { kind: (typeof INVARIANTS)[number]; detail: string }[] = [];

  count(event: string): void {
    this.events.set(event, (this.events.get(event) ?? 0) + 1);
  }

  require(condition: unknown, kind: (typeof INVARIANTS)[number], detail: string): void {
    if (!condition) this.violations.push({ kind, detail });
  }
}
