// Collects the samples of one candidate on one project.
import { setTimeout as sleep } from 'node:timers/promises';
import { type TimedResult, findFault, names, type Step, type Task } from './tasks';

export interface Candidate {
  name: string;
  /** It keeps nothing between calls, so it needs no warming. */
  isStateless?: boolean;
  /** The total time in seconds after which it receives no more calls on this project. */
  timeLimitSeconds?: number;
  supports(step: Step): boolean;
  /** Gives a client that has no running server. */
  open(isCold: boolean): Promise<Client>;
}

export interface Client {
  /**
   * Resolves to undefined if the server lacks the request. An edit is reverted afterwards, outside the measured time.
   */
  perform(step: Step): Promise<TimedResult | undefined>;
  close(): Promise<void>;
}

/** Either times in milliseconds, or why there are none. */
export interface Samples {
  times: number[];
  fault?: string;
}

export interface SamplingLimits {
  repetitions: number;
  /** Sampling stops after this long, once it has 3 samples, or after four times as long. */
  seconds: number;
}

const TIMEOUT_MS = 180_000;

export async function measureTime(work: () => Promise<Omit<TimedResult, 'ms'> | string>): Promise<TimedResult> {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, ...(typeof result === 'string' ? { text: result } : result) };
}

export function getQuantile(times: readonly number[], fraction: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(fraction * times.length) - 1]!;
}

/** One server answers every task, after one call of each that is not counted. */
export async function measureWarm(
  candidate: Candidate,
  tasks: Task[],
  warmUpTask: Task,
  limits: SamplingLimits,
): Promise<Map<string, Samples>> {
  const results = new Map<string, Samples>();
  // Edits run first, so that slow queries cannot exhaust a peer's `timeLimitSeconds` before them.
  const byKind = ['edit', 'query'].flatMap((kind) => tasks.filter((task) => task.next().kind === kind));
  const supported = byKind.filter((task) => candidate.supports(task.next()));
  if (supported.length === 0) return results;
  const deadline = performance.now() + 1000 * (candidate.timeLimitSeconds ?? Infinity);
  const client = await candidate.open(false);
  try {
    if (candidate.supports(warmUpTask.next())) await waitForCorrectResult(client, warmUpTask);
    for (const task of supported) {
      // Each of these takes long, with its undoing, and three samples would all fall in the warm-up.
      const seconds = limits.seconds * (task.name === names.dependents ? 4 : 1);
      const samples = await collectSamples(task, { ...limits, seconds }, async (step, isFirst) => {
        if (performance.now() > deadline) throw new Error(`not reached in ${candidate.timeLimitSeconds} s`);
        if (isFirst && !candidate.isStateless) await client.perform(task.next());
        return client.perform(step);
      });
      if (samples) results.set(task.name, samples);
    }
  } finally {
    await client.close();
  }
  // An empty result for a clean edit does not count if the candidate also missed the error.
  if (results.get(names.broken)?.fault && results.get(names.clean)?.times.length) {
    results.set(names.clean, { times: [], fault: 'not counted: it failed on the broken edit' });
  }
  return results;
}

/** Each sample is the first call of a new client, so it includes the start of the server. */
export async function measureCold(
  candidate: Candidate,
  tasks: Task[],
  limits: SamplingLimits,
): Promise<Map<string, Samples>> {
  const results = new Map<string, Samples>();
  for (const task of tasks.filter((each) => candidate.supports(each.next()))) {
    const samples = await collectSamples(task, limits, async (step) => {
      const client = await candidate.open(true);
      return withTimeout(client.perform(step)).finally(() => client.close());
    });
    if (samples) results.set(task.name, samples);
  }
  return results;
}

async function collectSamples(
  task: Task,
  limits: SamplingLimits,
  perform: (step: Step, isFirst: boolean) => Promise<TimedResult | undefined>,
) {
  const times: number[] = [];
  const start = performance.now();
  const hasTime = () => performance.now() - start < 1000 * limits.seconds * (times.length < 3 ? 4 : 1);
  try {
    do {
      const step = task.next();
      const answer = await withTimeout(perform(step, times.length === 0));
      if (!answer) return undefined;
      const fault = findFault(step, answer);
      if (fault) return { times: [], fault };
      times.push(answer.ms);
    } while (times.length < limits.repetitions && hasTime());
  } catch (error) {
    return { times: [], fault: `failed: ${(error as Error).message}` };
  }
  return { times };
}

/**
 * A peer answers from one file while its server loads the project. That counts as a failure only in cold measurements.
 */
async function waitForCorrectResult(client: Client, task: Task): Promise<void> {
  for (const deadline = performance.now() + 12_000; performance.now() < deadline; await sleep(500)) {
    const step = task.next();
    const answer = await withTimeout(client.perform(step)).catch(() => undefined);
    if (!answer || !findFault(step, answer)) return;
  }
}

function withTimeout<Result>(work: Promise<Result>): Promise<Result> {
  const timeout = sleep(TIMEOUT_MS, undefined, { ref: false }).then(() =>
    Promise.reject(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)),
  );
  return Promise.race([work, timeout]);
}
