// npm run stress -- [--seed 1] [--sessions 16] [--calls 10000] [--no-editor]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { runStress } from './run';
import { INVARIANTS } from './statistics';

async function main() {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      sessions: { type: 'string', default: '16' },
      calls: { type: 'string', default: '10000' },
      'no-editor': { type: 'boolean', default: false },
    },
  });
  const [seed, sessions, calls] = (['seed', 'sessions', 'calls'] as const).map((name) => {
    if (!/^[1-9]\d*$/.test(values[name]))
      throw new Error(`--${name} must be a whole number above 0, not "${values[name]}".`);
    return Number(values[name]);
  }) as [number, number, number];

  console.log(`Seed ${seed}: ${calls} calls by ${sessions} concurrent sessions.`);
  const start = performance.now();
  const { statistics, resources } = await runStress({ seed, sessions, calls, callsPerFaultStep: 50 }, (done) => {
    if (process.stdout.isTTY) process.stdout.write(`${done} calls\r`);
  });
  console.log(`Done in ${Math.round((performance.now() - start) / 1000)} s.`);
  console.table(Object.fromEntries([...statistics.events].sort().map(([event, count]) => [event, { count }])));
  console.table(resources);
  const listViolations = (invariant: string) => statistics.violations.filter(({ kind }) => kind === invariant);
  console.table(
    Object.fromEntries(INVARIANTS.map((invariant) => [invariant, { count: listViolations(invariant).length }])),
  );
  for (const { kind, detail } of INVARIANTS.flatMap((invariant) => listViolations(invariant).slice(0, 3)))
    console.log(`\n${kind}: ${detail}`);

  // Closing a window and killing its extension host need a real one.
  const windowTests = ['scripts/run.mjs', 'scripts/test.ts', 'test/browser/window.test.ts'];
  const hasWindowTestPassed =
    values['no-editor'] || spawnSync(process.execPath, windowTests, { stdio: 'inherit' }).status === 0;
  process.exitCode = statistics.violations.length === 0 && hasWindowTestPassed ? 0 : 1;
}

void main();
