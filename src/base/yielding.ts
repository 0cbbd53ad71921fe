import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Returns a function for long loops to await. It yields to the event loop every `SLICE_MS`. */
export function createYielder(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return setImmediate().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}
