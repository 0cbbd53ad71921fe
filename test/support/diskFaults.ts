// Faults at the moment when a file's new text is written. They are injected at Node's `fs`, as a real full disk needs a
// mount.
import fs from 'node:fs';

/** Calls `fault` with each text that is about to be written, until the returned function is called. It may throw. */
export function interceptWrites(fault: (text: string, file: string) => void): () => void {
  const original = fs.writeFileSync;
  fs.writeFileSync = (file, data, options) => {
    fault(String(data), String(file));
    original(file, data, options);
  };
  return () => void (fs.writeFileSync = original);
}

/** Fails as a full disk does: the file is made, or emptied, and then the write fails. */
export function failAsFullDisk(file: string): never {
  fs.closeSync(fs.openSync(file, 'w'));
  throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
}
