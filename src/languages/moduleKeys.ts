import path from 'node:path';

/** `/a/b/c` gives `c`, `b/c` and `a/b/c`. Approximates unknown search paths. */
export function listPathSuffixes(file: string): string[] {
  const segments = file.split(path.sep).filter(Boolean);
  return segments.map((_, index) => segments.slice(-1 - index).join('/'));
}
