// A host that makes one edit and gets SIGKILL before its nth call of an `fs` function.
import fs from 'node:fs';
import { openWorkbench } from './workbench';

const { root, stateDirectory, edits, method, callCount } = JSON.parse(process.argv[2]!);

void openWorkbench({ root, host: { stateDirectory } }).then(async (workbench) => {
  const original = fs[method];
  let count = 0;
  fs[method] = (...args) => (++count === callCount ? process.kill(process.pid, 'SIGKILL') : original(...args));
  await workbench.call('edit', { edits });
  await workbench.dispose();
});
