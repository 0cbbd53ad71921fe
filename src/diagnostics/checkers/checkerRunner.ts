import { hash } from 'node:crypto';
import { lstat, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { raceAbort } from '../../base/async';
import { getErrorMessage } from '../../base/errors';
import { type Overlay, isSameContent } from '../../base/fileContent';
import { formatSignature } from '../../base/fileSystem';
import { ServerFailure } from '../../base/languageService';
import { isInside } from '../../base/paths';
import { createYielder } from '../../base/yielding';
import type { CheckerLaunch } from '../../config/launch';
import type { Snapshot } from '../../workspace/snapshot';
import type { FileEventBatch, FileStore } from '../../workspace/store';
import { retainCacheDirectory } from './cacheDirectories';
import { type CheckerResult, runChecker } from './checkerProcess';
import { ProjectCopy } from './projectCopy';

const MAX_CACHED_RESULTS = 8;
/** A file that is older than this at the start of a run cannot be written again in the same second. */
const RECENT_WRITE_MS = 2000;

interface Job {
  readonly result: Promise<CheckerResult>;
  readonly controller: AbortController;
  readonly sessionIds: Set<string>;
}

/** The command checkers of a window. Sessions share their runs and results. */
export class CheckerPool {
  private readonly runners = new Map<string, CheckerRunner>();

  constructor(
    private readonly store: FileStore,
    private readonly directory: string,
  ) {}

  getRunner(launch: CheckerLaunch): CheckerRunner {
    // The directory does not depend on the environment, so that a build cache survives a window reload.
    const name = hash('sha1', `${launch.name}\0${launch.root}`).slice(0, 12);
    const runner = this.runners.get(name) ?? new CheckerRunner(this.store, path.join(this.directory, name), launch);
    this.runners.set(name, runner);
    return runner;
  }

  /** Ends the processes that no other session waits for. */
  async releaseSession(sessionId: string): Promise<void> {
    await Promise.all([...this.runners.values()].map((runner) => runner.releaseSession(sessionId)));
  }
}

/** Runs one project's checker, one process at a time, and caches the results by the state of its input files. */
export class CheckerRunner {
  private readonly results = new LRUCache<string, CheckerResult>({ max: MAX_CACHED_RESULTS });
  private readonly jobs = new Map<string, Job>();
  private readonly copy: ProjectCopy;
  /** The exact modification times of the recent writes that a run has seen, by path, size and second. */
  private readonly recentWrites = new LRUCache<string, number>({ max: 10_000 });
  /** Incremented for each change to a file or package that the checker may read, other than its input files. */
  private generation = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: FileStore,
    private readonly directory: string,
    private launch: CheckerLaunch,
  ) {
    this.copy = new ProjectCopy(launch.checker.workspaceRoot, path.join(directory, 'copy'));
    store.subscribe((batch) => this.handleFileEvents(batch));
  }

  /** Returns the input files whose content in `snapshot` is not the one on disk. */
  getOverlay(launch: CheckerLaunch, snapshot: Snapshot): Overlay {
    return new Map(
      [...snapshot.getOverlay()].filter(
        ([file, content]) => isInput(launch, file) && !isSameContent(this.store.getDiskContent(file), content),
      ),
    );
  }

  /** `signal` ends only the wait. The process continues until it is outdated or its sessions have ended. */
  async getResult(
    launch: CheckerLaunch,
    snapshot: Snapshot,
    sessionId: string,
    signal: AbortSignal,
  ): Promise<CheckerResult> {
    this.launch = launch;
    for (;;) {
      const key = await this.computeStateKey(launch, snapshot);
      signal.throwIfAborted();
      const cached = this.results.get(key);
      if (cached) return cached;
      const job = this.jobs.get(key) ?? this.startJob(key, launch, snapshot);
      job.sessionIds.add(sessionId);
      try {
        return await raceAbort(job.result, signal);
      } catch (error) {
        // A caller that still waits needs the state of its snapshot, which is no longer the one on disk.
        if (signal.aborted || !job.controller.signal.aborted) throw error;
      }
    }
  }

  async releaseSession(sessionId: string): Promise<void> {
    const orphans = [...this.jobs].filter(
      ([, { sessionIds }]) => sessionIds.delete(sessionId) && sessionIds.size === 0,
    );
    for (const [key] of orphans) this.cancelJob(key);
    await Promise.allSettled(orphans.map(([, { result }]) => result));
  }

  private handleFileEvents({ disk, packages }: FileEventBatch): void {
    const { launch } = this;
    const isOtherSource = ({ file, ignored }: FileEventBatch['disk'][number]): boolean =>
      isInput(launch, file) ? ignored : !ignored;
    if (packages.length > 0 || disk.some(isOtherSource)) this.generation++;
    if (disk.some(({ file, ignored }) => !ignored && isInput(launch, file)))
      for (const key of this.jobs.keys()) this.cancelJob(key);
  }

  private cancelJob(key: string): void {
    this.jobs.get(key)?.controller.abort();
    this.jobs.delete(key);
  }

  private listInputs(launch: CheckerLaunch, snapshot: Snapshot): string[] {
    return snapshot.listFiles().filter((file) => isInput(launch, file) && !snapshot.isIgnored(file));
  }

  private async computeStateKey(launch: CheckerLaunch, snapshot: Snapshot): Promise<string> {
    const yieldIfDue = createYielder();
    let hashSum = 0n;
    for (const file of this.listInputs(launch, snapshot)) {
      hashSum += BigInt(snapshot.getContent(file).contentHash);
      await yieldIfDue();
    }
    return `${launch.key}:${this.generation}:${hashSum}`;
  }

  private startJob(key: string, launch: CheckerLaunch, snapshot: Snapshot): Job {
    const controller = new AbortController();
    const overlay = this.getOverlay(launch, snapshot);
    const inputs = this.listInputs(launch, snapshot);
    const files = [...snapshot.listFiles(), ...snapshot.listSymlinks()];
    const execute = async (): Promise<CheckerResult> => {
      try {
        const result = await this.executeJob(launch, { files, inputs, overlay }, controller.signal);
        controller.signal.throwIfAborted();
        // A failure may come from outside the files, such as the network, so the next check tries again.
        if (result.failure === undefined) this.results.set(key, result);
        return result;
      } catch (error) {
        if (error instanceof ServerFailure || controller.signal.aborted) throw error;
        throw new ServerFailure('noEvidence', `${launch.name} could not be run: ${getErrorMessage(error)}`);
      } finally {
        if (this.jobs.get(key) === job) this.jobs.delete(key);
      }
    };
    const job: Job = { controller, sessionIds: new Set(), result: this.queue.then(execute) };
    this.queue = job.result.catch(() => undefined);
    this.jobs.set(key, job);
    return job;
  }

  private async executeJob(
    launch: CheckerLaunch,
    { files, inputs, overlay }: { files: readonly string[]; inputs: readonly string[]; overlay: Overlay },
    signal: AbortSignal,
  ): Promise<CheckerResult> {
    signal.throwIfAborted();
    const { copy } = this;
    const { workspaceRoot, profile } = launch.checker;
    const usesCopy = overlay.size > 0;
    await retainCacheDirectory(this.directory);
    // Build tools judge by timestamps, so the project and its copy cannot share a cache.
    const cacheDirectory = path.join(this.directory, usesCopy ? 'copy-cache' : 'cache');
    if (usesCopy) await copy.update(files, overlay, signal);
    if (profile?.hasCoarseTimestamps) {
      const runInputs = usesCopy ? inputs.map((file) => copy.getCopyPath(file)) : inputs;
      if (await this.detectAmbiguousWrite(runInputs)) await rm(cacheDirectory, { recursive: true, force: true });
    }
    const replacedFiles = new Map(
      [...overlay.values()].flatMap(({ file, exists }) =>
        exists && this.store.exists(file) ? [[file, copy.getCopyPath(file)] as const] : [],
      ),
    );
    const directory = usesCopy ? copy.directory : workspaceRoot;
    const result = await runChecker(launch, { directory, cacheDirectory, replacedFiles }, signal);
    for (const file of inputs)
      if (!overlay.has(file) && (await this.hasChangedSinceRefresh(file)))
        throw new ServerFailure('noEvidence', `files changed while ${launch.name} ran`, 'Call check again.');
    return result;
  }

  /** Whether a file was written twice with the same size in one second, with a run in between. */
  private async detectAmbiguousWrite(files: readonly string[]): Promise<boolean> {
    const startTime = Date.now();
    let isAmbiguous = false;
    for (const file of files) {
      const stats = await lstat(file).catch(() => undefined);
      if (!stats) continue;
      const key = `${file}\0${stats.size}\0${Math.floor(stats.mtimeMs / 1000)}`;
      isAmbiguous ||= (this.recentWrites.get(key) ?? stats.mtimeMs) !== stats.mtimeMs;
      if (this.recentWrites.has(key) || stats.mtimeMs > startTime - RECENT_WRITE_MS)
        this.recentWrites.set(key, stats.mtimeMs);
    }
    return isAmbiguous;
  }

  private async hasChangedSinceRefresh(file: string): Promise<boolean> {
    const { store } = this;
    if (formatSignature(await lstat(file).catch(() => undefined)) === store.tree.files.get(file)?.signature)
      return false;
    const current = store.createContent(file, await readFile(file).catch(() => null));
    const known = store.getDiskContent(file);
    return !(known.content instanceof Error) && !isSameContent(known, current);
  }
}

function isInput(launch: CheckerLaunch, file: string): boolean {
  return launch.getLanguageId(file) !== undefined && isInside(launch.checker.workspaceRoot, file);
}
