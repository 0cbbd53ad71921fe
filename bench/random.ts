import { createHash } from 'node:crypto';

/** A pseudorandom sequence that depends only on `seed`. */
export class Random {
  private drawCount = 0;

  constructor(private readonly seed: number | string) {}

  /** An integer in [0, bound). */
  nextInteger(bound: number): number {
    return createHash('sha256').update(`${this.seed} ${this.drawCount++}`).digest().readUInt32BE() % bound;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.nextInteger(items.length)]!;
  }

  shuffle<Item>(items: Iterable<Item>): Item[] {
    const remaining = [...items];
    return Array.from({ length: remaining.length }, () => remaining.splice(this.nextInteger(remaining.length), 1)[0]!);
  }
}
