// The extension host's heap over many calls.
import { createApiCandidate } from './editorInterfaces';
import { assertCorrect } from './overheads';
import { names, type Task } from './tasks';
import type { Window } from './window';

/** Megabytes: what loading the bundle takes, plus all that the host gains from before the first call. */
export async function measureHeap(
  window: Window,
  tasks: Task[],
  calls: number,
): Promise<{ calls: number; halfway: number; end: number }> {
  const { evaluate } = await window.reload();
  const readHeapMegabytes = () =>
    evaluate(() => {
      process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
      process.getBuiltinModule('node:vm').runInNewContext('gc')();
      return process.memoryUsage().heapUsed / 1e6;
    });
  const baseline = await readHeapMegabytes();
  // The benchmark's settings load the engine before the baseline is read, so a second copy of its code is loaded to
  // account for it.
  await evaluate((vscode) => {
    const { extensionPath } = vscode.extensions.getExtension('sightline.sightline')!;
    const load = process.getBuiltinModule('node:module').createRequire(`${extensionPath}/`);
    for (const name of ['engine', 'protocol', 'encodings']) delete load.cache[load.resolve(`./dist/editor/${name}.js`)];
    (globalThis as any).secondCopy = load('./dist/editor/engine.js');
  });

  let callCount = 0;
  const readings: number[] = [];
  const candidate = createApiCandidate(window);
  const all = tasks.filter((task) => candidate.supports(task.next()));
  // The verdict with dependents takes longer than all the others together, so it comes in every tenth round.
  const supported = [
    ...all,
    ...Array<Task[]>(9)
      .fill(all.filter(({ name }) => name !== names.dependents))
      .flat(),
  ];
  const client = await candidate.open(false);
  try {
    for (const targetCallCount of [calls / 2, calls]) {
      for (let turn = 0; callCount < targetCallCount; turn++) {
        const step = supported[turn % supported.length]!.next();
        assertCorrect(step, await client.perform(step));
        // An edit and its undoing take two calls each.
        callCount += step.kind === 'edit' ? 4 : 1;
      }
      readings.push((await readHeapMegabytes()) - baseline);
    }
  } finally {
    await client.close();
  }
  return { calls: callCount, halfway: readings[0]!, end: readings[1]! };
}
