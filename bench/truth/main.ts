// npm run bench:truth -- [--seed TEXT] [--only NAME]... [--edits N] [--session N] [--grep TITLE] [--scope file]
//                        [--jobs N] [--verbose]
import { parseArgs } from 'node:util';
import { listFaults } from './judgement';
import { formatTable, listMissedTargets } from './report';
import { runSubject, type Verdict } from './run';
import { type Subject, subjects } from './subjects';

const MAX_PRINTED_FAULTS = 5;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      only: { type: 'string', multiple: true },
      edits: { type: 'string' },
      session: { type: 'string' },
      grep: { type: 'string' },
      scope: { type: 'string' },
      jobs: { type: 'string', default: '2' },
      verbose: { type: 'boolean' },
    },
  });
  const { seed, only, grep, scope, verbose } = values;
  const [editCount, sessionNumber, jobCount] = (['edits', 'session', 'jobs'] as const).map((option) => {
    const value = values[option];
    if (value === undefined) return undefined;
    if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${option} takes a positive integer, not "${value}".`);
    return Number(value);
  });
  const selected = subjects.filter(({ name }) => only?.some((part) => name.includes(part)) ?? true);
  if (selected.length === 0) throw new Error(`--only matches none of: ${subjects.map(({ name }) => name).join(', ')}`);

  function printVerdict({ name }: Subject, verdict: Verdict): void {
    const faults = listFaults(verdict);
    if (faults.length === 0 && !verdict.isCheckUnverified && !verbose) return;
    const options = `--seed '${seed}' --only ${name}${editCount ? ` --edits ${editCount}` : ''}`;
    const lines = [
      `${name}: ${verdict.title} (${verdict.method})`,
      ...faults.slice(0, verbose ? undefined : MAX_PRINTED_FAULTS),
      ...verdict.text.split('\n').flatMap((line) => (verbose || /^(?:[A-Z][\w ]+:|---)/.test(line) ? `> ${line}` : [])),
      `npm run bench:truth -- ${options} --session ${verdict.sessionNumber} --verbose`,
    ];
    console.error(lines.join('\n    '));
  }

  const results = new Map<string, Verdict[]>(selected.map(({ name }) => [name, []]));
  const abortedSubjects: string[] = [];
  const queue = selected.values();
  async function runQueue(): Promise<void> {
    for (const subject of queue) {
      const startTime = performance.now();
      const onVerdict = (verdict: Verdict) => {
        results.get(subject.name)!.push(verdict);
        printVerdict(subject, verdict);
      };
      try {
        await runSubject(subject, {
          seed,
          editCount: editCount ?? subject.editCount,
          sessionNumber,
          grep,
          scope,
          onVerdict,
        });
      } catch (error) {
        console.error(`${subject.name}:`, error);
        abortedSubjects.push(`${subject.name} was aborted`);
      }
      console.error(`Finished ${subject.name} in ${Math.round((performance.now() - startTime) / 1000)} s.`);
    }
  }
  await Promise.all(Array.from({ length: jobCount! }, runQueue));

  console.log(`${formatTable(results)}\n\nSeed ${seed}, ${Math.round(process.uptime())} s.`);
  const isFullRun = [only, editCount, sessionNumber, grep].every((option) => option === undefined);
  const failures = [...abortedSubjects, ...listMissedTargets(results, isFullRun)];
  if (failures.length > 0) throw new Error(`Failed: ${failures.join('; ')}.`);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
