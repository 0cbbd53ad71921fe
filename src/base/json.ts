export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Merges deeply. Arrays are concatenated, and any other value in `overrides` replaces the one in `defaults`. */
export function mergeSettings(defaults: unknown, overrides: unknown): unknown {
  if (Array.isArray(defaults) && Array.isArray(overrides))
    return [...(defaults as unknown[]), ...(overrides as unknown[])];
  if (!isRecord(defaults) || !isRecord(overrides)) return overrides ?? defaults;
  const keys = new Set([...Object.keys(defaults), ...Object.keys(overrides)]);
  return Object.fromEntries([...keys].map((key) => [key, mergeSettings(defaults[key], overrides[key])]));
}
