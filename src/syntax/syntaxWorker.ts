import { createHash } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { getErrorMessage } from '../base/errors';
import type { SyntaxBatch, SyntaxJob, SyntaxJobResult, SyntaxWorkerData } from './protocol';

const IDLE_TIMEOUT_MS = 120_000;
const MAX_BATCH_CHARACTERS = 256 * 1024;
const MAX_BATCH_JOBS = 128;
const MAX_CACHE_ENTRIES = 4000;
/** A result is weighed by the length of its source text. */
const MAX_CACHE_CHARACTERS = 32 * 1024 * 1024;

/** The parser or a `SyntaxFunction` failed on one file. Syntax errors are not failures: they are nodes of the tree. */
export class ParseFailure extends Error {}

export interface SyntaxOptions {
  /** A background job is preempted by any other job. */
  readonly isBackground?: boolean;
  /** Rejects the job if it has not been posted to the thread yet. */
  readonly signal?: AbortSignal;
}

interface QueuedJob {
  readonly job: SyntaxJob;
  readonly cacheKey: string;
  readonly options: SyntaxOptions;
  /** Set after the thread crashed on a batch with this job, so that only the job that crashes it fails. */
  runsAlone: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The host's side of the parser thread, which starts on first use and exits when idle. */
export class SyntaxWorker {
  private readonly cache = new LRUCache<string, { value: unknown }>({
    max: MAX_CACHE_ENTRIES,
    maxSize: MAX_CACHE_CHARACTERS,
  });
  private readonly preemptionFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly foregroundQueue: QueuedJob[] = [];
  private readonly backgroundQueue: QueuedJob[] = [];
  private runningBatch: QueuedJob[] = [];
  private thread: Worker | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private isDispatchScheduled = false;

  /** `resolveEntryFile` gives the module that calls `serveSyntaxJobs`. */
  constructor(private readonly resolveEntryFile: () => string) {}

  /** Jobs submitted in the same tick share a message. Results are cached and shared, so callers must not mutate them. */
  runJob(job: SyntaxJob, options: SyntaxOptions = {}): Promise<unknown> {
    const cacheKey = createHash('sha1')
      .update(JSON.stringify([job.languageId, job.functionIndex, job.file, job.argument]))
      .update(job.text, 'utf16le')
      .digest('base64');
    const cached = this.cache.get(cacheKey);
    if (cached) return Promise.resolve(cached.value);
    return new Promise((resolve, reject) => {
      this.selectQueue(options).push({ job, cacheKey, options, runsAlone: false, resolve, reject });
      if (!options.isBackground) Atomics.store(this.preemptionFlag, 0, 1);
      if (this.isDispatchScheduled) return;
      this.isDispatchScheduled = true;
      process.nextTick(() => {
        this.isDispatchScheduled = false;
        this.dispatchBatch();
      });
    });
  }

  private selectQueue({ isBackground }: SyntaxOptions): QueuedJob[] {
    return isBackground ? this.backgroundQueue : this.foregroundQueue;
  }

  private dispatchBatch(): void {
    if (this.runningBatch.length > 0) return;
    clearTimeout(this.idleTimer);
    const foregroundBatch = takeBatch(this.foregroundQueue);
    const isBackground = foregroundBatch.length === 0;
    this.runningBatch = isBackground ? takeBatch(this.backgroundQueue) : foregroundBatch;
    if (this.runningBatch.length === 0) {
      this.thread?.unref();
      this.idleTimer = setTimeout(() => this.stopThread(), IDLE_TIMEOUT_MS).unref();
      return;
    }
    Atomics.store(this.preemptionFlag, 0, 0);
    try {
      this.thread ??= this.startThread();
      this.thread.ref();
      this.thread.postMessage({ jobs: this.runningBatch.map(({ job }) => job), isBackground } satisfies SyntaxBatch);
    } catch (error) {
      queueMicrotask(() => this.handleCrash(error));
    }
  }

  private startThread(): Worker {
    // A thread does not inherit the loader through which the tests run TypeScript sources.
    const bootstrap = `
      const entryFile = ${JSON.stringify(this.resolveEntryFile())};
      const load = require('node:module').createRequire(entryFile);
      if (entryFile.endsWith('.ts')) load('tsx/cjs');
      load(entryFile);`;
    const workerData: SyntaxWorkerData = { preemptionFlag: this.preemptionFlag };
    const thread = new Worker(bootstrap, { eval: true, execArgv: [], workerData });
    const handleExit = (cause: unknown): void => {
      if (this.thread === thread) this.handleCrash(cause);
    };
    return thread
      .on('message', (results: SyntaxJobResult[]) => this.finishBatch(results))
      .on('error', handleExit)
      .on('exit', (exitCode) => handleExit(`exit code ${exitCode}`));
  }

  private stopThread(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }

  private handleCrash(cause: unknown): void {
    this.stopThread();
    for (const queued of this.runningBatch) queued.runsAlone = true;
    const error = `the parser thread failed (${getErrorMessage(cause)})`;
    this.finishBatch(this.runningBatch.length === 1 ? [{ error }] : []);
  }

  /** Settles the jobs that have a result and requeues the others. */
  private finishBatch(results: readonly SyntaxJobResult[]): void {
    const batch = this.runningBatch;
    this.runningBatch = [];
    for (const queued of batch.splice(results.length).reverse()) this.selectQueue(queued.options).unshift(queued);
    for (const [index, result] of results.entries()) {
      const queued = batch[index];
      if (!queued) continue;
      if ('error' in result) {
        queued.reject(new ParseFailure(`${queued.job.file} cannot be parsed: ${result.error}.`));
      } else {
        this.cache.set(queued.cacheKey, result, { size: queued.job.text.length + 1 });
        queued.resolve(result.value);
      }
    }
    this.dispatchBatch();
  }
}

/** Removes the next batch from `queue`, and rejects the aborted jobs that it passes. */
function takeBatch(queue: QueuedJob[]): QueuedJob[] {
  const batch: QueuedJob[] = [];
  let characterCount = 0;
  let takenCount = 0;
  for (const queued of queue) {
    if (characterCount >= MAX_BATCH_CHARACTERS || batch.length >= MAX_BATCH_JOBS || batch[0]?.runsAlone) break;
    takenCount++;
    if (queued.options.signal?.aborted) {
      queued.reject(queued.options.signal.reason);
    } else {
      batch.push(queued);
      characterCount += queued.job.text.length;
    }
  }
  queue.splice(0, takenCount);
  return batch;
}
