import { isDeepStrictEqual } from 'node:util';

/** Caches file system lookups, so that the directories of one project share them. */
export class LookupCache {
  private readonly valuesByOwner = new Map<unknown, Map<string, unknown>>();
  private readonly observations = new Map<string, { readonly value: unknown; readonly read: () => unknown }>();

  /** Keys are scoped by `owner`, and all values of one owner must have the same type. */
  getOrCompute<Value>(owner: unknown, key: string, compute: () => Value): Value {
    const values = this.valuesByOwner.get(owner) ?? new Map<string, unknown>();
    this.valuesByOwner.set(owner, values);
    if (!values.has(key)) values.set(key, compute());
    return values.get(key) as Value;
  }

  /** Caches `read()`, and keeps `read` for `hasObservedChange`. */
  observeValue<Value>(key: string, read: () => Value): Value {
    if (!this.observations.has(key)) this.observations.set(key, { value: read(), read });
    return this.observations.get(key)?.value as Value;
  }

  hasObservedChange(): boolean {
    return [...this.observations.values()].some(({ value, read }) => !isDeepStrictEqual(value, read()));
  }

  clear(): void {
    this.observations.clear();
    this.clearComputedValues();
  }

  /** Keeps the observations, on which the routes that are still cached depend. */
  clearComputedValues(): void {
    this.valuesByOwner.clear();
  }
}
