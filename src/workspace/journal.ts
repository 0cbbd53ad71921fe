// Makes a write of several files atomic across failures and crashes.
//
// A journal file lists every write with its old and new bytes. Its extension is the phase:
//   .staging      only temporary files may exist; no project file is half-way through the edit
//   .committing   all files are staged, and some may have been replaced
import { hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { Refusal, getErrorMessage } from '../base/errors';
import { getFileStats, readDirectoryNames } from '../base/fileSystem';
import { mergeTexts } from '../base/lineDiff';
import { readBytes } from '../base/text';
import { createYielder } from '../base/yielding';
import {
  type DiskWrite,
  type PreparedWrite,
  areBytesEqual,
  assertUnchanged,
  commitWrite,
  prepareWrite,
  readAttributes,
  stageWrite,
} from './disk';
import { appendRecords, readRecords } from './recordFile';

/** A journal this old is recovered even if its process id is in use, since ids are reused. */
const OWNER_TIMEOUT_MS = 10 * 60_000;
const HOST_ID = hash('sha256', hostname()).slice(0, 8);

type JournalRecord = Omit<PreparedWrite, 'before' | 'after'> & Record<'before' | 'after', string | null>;
type Outcome = 'completed' | 'reverted';

export interface Recovery {
  readonly outcome: Outcome;
  readonly files: readonly string[];
  /** Files left as they are, because a later save overlaps the edit. */
  readonly conflicts: readonly string[];
}

interface RecoveryPlan extends Recovery {
  readonly writes: readonly PreparedWrite[];
}

export class Journal {
  private readonly owner = `${HOST_ID}-${process.pid}`;

  constructor(readonly directory: string) {}

  /** Applies all writes or none. `finalize` runs last, and may still refuse. Calls must not overlap. */
  async writeAll(diskWrites: readonly DiskWrite[], finalize: () => Promise<void>): Promise<void> {
    if (diskWrites.length === 0) return finalize();
    const stem = path.join(this.directory, `${this.owner}-${randomUUID()}`);
    const yieldIfDue = createYielder();
    const writes: PreparedWrite[] = [];
    const committed: PreparedWrite[] = [];
    let currentFile = '';
    const forEachWrite = async <Write extends DiskWrite>(
      list: readonly Write[],
      action: (write: Write) => unknown,
    ): Promise<void> => {
      for (const write of list) {
        currentFile = write.file;
        await action(write);
        await yieldIfDue();
      }
    };
    try {
      await forEachWrite(diskWrites, (write) => writes.push(prepareWrite(write)));
      currentFile = this.directory;
      await appendRecords(`${stem}.staging`, encodeWrites(writes));
      await forEachWrite(writes, stageWrite);
      await forEachWrite(writes, assertUnchanged);
      await fs.promises.rename(`${stem}.staging`, `${stem}.committing`);
      await forEachWrite(writes, async (write) => {
        // A failed write in place may have truncated the file.
        if (write.temporaryFile === undefined) committed.push(write);
        await commitWrite(write);
        if (write.temporaryFile !== undefined) committed.push(write);
      });
      await finalize();
    } catch (error) {
      const cause =
        error instanceof Refusal ? error.message : `${currentFile} could not be written (${getErrorMessage(error)}).`;
      throw new Refusal(cause + (await rollBack(stem, writes, committed)));
    }
    fs.rmSync(`${stem}.committing`, { force: true });
  }

  /** Completes or reverts each edit that a crash or a failed rollback left. Must not overlap with `writeAll`. */
  async recover(): Promise<Recovery[]> {
    const recoveries: Recovery[] = [];
    for (const name of readDirectoryNames(this.directory).filter((name) => this.isAbandoned(name))) {
      const stem = path.join(this.directory, `${this.owner}-${randomUUID()}`);
      const phase = path.extname(name);
      // The rename claims the journal, so that two windows do not both recover it.
      fs.utimesSync(path.join(this.directory, name), new Date(), new Date());
      await fs.promises.rename(path.join(this.directory, name), stem + phase);
      const writes = await readWrites(stem + phase);
      let plan: RecoveryPlan = {
        outcome: 'reverted',
        files: writes.map(({ file }) => file),
        conflicts: [],
        writes: [],
      };
      if (phase === '.committing') plan = await choosePlan(writes);
      await applyPlan(plan);
      await removeJournal(stem, writes);
      recoveries.push({ outcome: plan.outcome, files: plan.files, conflicts: plan.conflicts });
    }
    return recoveries;
  }

  needsRecovery(): boolean {
    return readDirectoryNames(this.directory).some((name) => this.isAbandoned(name));
  }

  private isAbandoned(name: string): boolean {
    const [, hostId, pid] = /^(\w+)-(\d+)-.*\.(?:staging|committing)$/.exec(name) ?? [];
    if (pid === undefined) return false;
    const age = Date.now() - (getFileStats(path.join(this.directory, name))?.mtimeMs ?? Infinity);
    return age > OWNER_TIMEOUT_MS || name.startsWith(`${this.owner}-`) || (hostId === HOST_ID && !isRunning(+pid));
  }
}

/** Resolves to a sentence for the refusal if any file keeps the edit. */
async function rollBack(
  stem: string,
  writes: readonly PreparedWrite[],
  committed: readonly PreparedWrite[],
): Promise<string> {
  try {
    const plan = await planRecovery(committed, 'reverted');
    await applyPlan(plan);
    await removeJournal(stem, writes);
    if (plan.conflicts.length === 0) return '';
    return ` The edit remains in ${plan.conflicts.join(', ')}, because someone else has since changed the same lines.`;
  } catch (error) {
    return (
      ` The rollback failed too (${getErrorMessage(error)}), so some files hold the edit.` +
      ' It is completed or reverted before the next edit, or at the next start.'
    );
  }
}

/** Reverts an unfinished edit, unless later saves merge only with its completion. */
async function choosePlan(writes: readonly PreparedWrite[]): Promise<RecoveryPlan> {
  const completion = await planRecovery(writes, 'completed');
  if (completion.writes.length + completion.conflicts.length === 0) return completion;
  const reversal = await planRecovery(writes, 'reverted');
  return completion.conflicts.length < reversal.conflicts.length ? completion : reversal;
}

/** The writes that bring each file to the state of `outcome`, merged with whatever was saved since. */
async function planRecovery(journaled: readonly PreparedWrite[], outcome: Outcome): Promise<RecoveryPlan> {
  const yieldIfDue = createYielder();
  const writes: PreparedWrite[] = [];
  const conflicts: string[] = [];
  for (const write of journaled) {
    await yieldIfDue();
    const { file, temporaryFile } = write;
    const current = readBytesOrUndefined(file);
    const merged = current === undefined ? undefined : mergeWrite(write, current, outcome);
    if (current === undefined || merged === undefined) conflicts.push(file);
    else if (!areBytesEqual(merged, current)) {
      const attributes = readAttributes(file) ?? write.attributes;
      writes.push({ ...write, before: current, after: merged, attributes, temporaryFile: temporaryFile?.concat('2') });
    }
  }
  return { outcome, files: journaled.map(({ file }) => file), conflicts, writes };
}

/** Undefined is a conflict. */
function mergeWrite(write: PreparedWrite, current: Buffer | null, outcome: Outcome): Buffer | null | undefined {
  const { before, after, temporaryFile } = write;
  const [base, target] = outcome === 'reverted' ? [after, before] : [before, after];
  if (areBytesEqual(current, base) || areBytesEqual(current, target)) return target;
  if (temporaryFile === undefined) {
    const isTruncated = current && [before, after].some((bytes) => bytes?.subarray(0, current.length).equals(current));
    if (isTruncated) return target;
  } else if (outcome === 'reverted' && (!after || fs.existsSync(temporaryFile))) return current;
  // latin1 maps bytes to characters one to one, so the merge needs no encoding.
  const decode = (bytes: Buffer | null): string | null => bytes?.toString('latin1') ?? null;
  const merged = mergeTexts(decode(base), decode(current), decode(target));
  if (merged === undefined && outcome === 'completed' && after && temporaryFile && !fs.existsSync(temporaryFile))
    return current;
  return typeof merged === 'string' ? Buffer.from(merged, 'latin1') : merged;
}

async function applyPlan({ writes }: RecoveryPlan): Promise<void> {
  const yieldIfDue = createYielder();
  for (const write of writes) {
    if (write.temporaryFile !== undefined) fs.rmSync(write.temporaryFile, { force: true });
    stageWrite(write);
    await commitWrite(write);
    await yieldIfDue();
  }
}

async function removeJournal(stem: string, writes: readonly PreparedWrite[]): Promise<void> {
  // While committing, a missing temporary file means that it has replaced its target.
  if (fs.existsSync(`${stem}.committing`)) await fs.promises.rename(`${stem}.committing`, `${stem}.staging`);
  const yieldIfDue = createYielder();
  for (const { temporaryFile } of writes) {
    for (const file of temporaryFile === undefined ? [] : [temporaryFile, `${temporaryFile}2`])
      if (getFileStats(file)) fs.rmSync(file);
    await yieldIfDue();
  }
  for (const directory of writes.flatMap(({ newDirectories }) => newDirectories))
    if (getFileStats(directory)?.isDirectory() && fs.readdirSync(directory).length === 0) fs.rmdirSync(directory);
  if (fs.existsSync(`${stem}.staging`)) fs.rmSync(`${stem}.staging`);
}

function* encodeWrites(writes: readonly PreparedWrite[]): Generator<JournalRecord> {
  for (const { before, after, ...write } of writes)
    yield { ...write, before: before?.toString('base64') ?? null, after: after?.toString('base64') ?? null };
}

async function readWrites(journalFile: string): Promise<PreparedWrite[]> {
  const decode = (base64: string | null): Buffer | null => (base64 === null ? null : Buffer.from(base64, 'base64'));
  const records = await readRecords<JournalRecord>(journalFile);
  return records.map((record) => ({ ...record, before: decode(record.before), after: decode(record.after) }));
}

/** Null for a missing file, and undefined for one that cannot be read. */
function readBytesOrUndefined(file: string): Buffer | null | undefined {
  try {
    return readBytes(file) ?? null;
  } catch {
    return undefined;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
