// The undo history: one file of JSON lines for each agent turn, named `<sequence number>.<done|undone>`.
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { Refusal, getErrorMessage } from '../base/errors';
import type { FileContent } from '../base/fileContent';
import { getFileStats, readDirectoryNames } from '../base/fileSystem';
import { mergeTexts } from '../base/lineDiff';
import { encodeText } from '../base/text';
import { createYielder } from '../base/yielding';
import { appendRecords, readRecords } from '../workspace/recordFile';
import type { FileStore } from '../workspace/store';
import { type FormattedChange, type WriteResult, type Writer, readFormat } from '../workspace/writer';
import type { ObservedChange } from './attribution';

export const MAX_TURNS = 50;
const MAX_HISTORY_BYTES = 128 * 1024 * 1024;
/** A longer turn continues in a new entry, so that pruning can keep the history within its limit. */
const MAX_TURN_BYTES = 32 * 1024 * 1024;
/** Ends the turn of an agent that sends no prompt events. */
const TURN_IDLE_TIMEOUT_MS = 60_000;
const USER = { id: 'sightline:user', view: 'editor' } as const;

export type Direction = 'undo' | 'redo';

export interface TurnAuthor {
  readonly id: string;
  readonly agent: string;
}

interface HistoryRecord extends FormattedChange {
  readonly agent: string;
  readonly time: number;
  /** Set where the previous content is unknown or not text. `before` and `after` are then null. */
  readonly isIrreversible?: boolean;
}

/** What undoing or redoing one turn would do now. */
export interface TurnPreview {
  readonly id: string;
  readonly direction: Direction;
  readonly agent: string;
  /** When the turn last changed a file. */
  readonly time: number;
  readonly changes: readonly FormattedChange[];
  /** Files in which the same lines have changed since. */
  readonly conflicts: readonly string[];
  /** Files whose previous content was not recorded. */
  readonly irreversibleFiles: readonly string[];
}

export class EditHistory {
  private readonly openTurns = new LRUCache<string, { id: string; time: number }>({ max: 1000 });
  private readonly promptedSessions = new LRUCache<string, true>({ max: 1000 });
  private lastSequenceNumber = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly directory: string,
    private readonly store: FileStore,
    private readonly writer: Writer,
    private readonly log: (line: string) => void,
  ) {}

  /** The session's edits form one turn until its next prompt. */
  beginTurn(session: string): void {
    this.promptedSessions.set(session, true);
    this.openTurns.delete(session);
  }

  recordEdit(author: TurnAuthor, changes: readonly FormattedChange[]): Promise<void> {
    const records = changes.map((change) => ({ ...change, agent: author.agent, time: Date.now() }));
    return this.enqueue(() => this.append(author.id, records));
  }

  /** Records what one of the agent's own tools changed. */
  recordToolCall(author: TurnAuthor, changes: readonly ObservedChange[]): Promise<void> {
    return this.enqueue(async () => {
      const yieldIfDue = createYielder();
      const records: HistoryRecord[] = [];
      for (const change of changes) {
        records.push({ ...toTextChange(change), agent: author.agent, time: Date.now() });
        await yieldIfDue();
      }
      await this.append(author.id, records);
    });
  }

  /** Describes the latest turn that can be undone or redone. */
  async previewTurn(direction: Direction): Promise<TurnPreview | undefined> {
    await this.store.refresh();
    await this.queue;
    const id = this.listTurns().findLast((name) => name.endsWith(direction === 'undo' ? '.done' : '.undone'));
    return id === undefined ? undefined : this.planTurn(id, direction);
  }

  /** Writes the files of `preview.changes`, merged with their current text, and leaves every other file. */
  applyTurn(preview: TurnPreview): Promise<WriteResult> {
    const { id, direction } = preview;
    const files = new Set(preview.changes.map(({ file }) => file));
    return this.writer.apply(
      USER,
      async () => {
        await this.queue;
        if (!this.listTurns().includes(id)) throw new Refusal('the history changed in the meantime. Try again.');
        const { changes, conflicts } = await this.planTurn(id, direction);
        const conflict = conflicts.find((file) => files.has(file));
        if (conflict !== undefined) throw new Refusal(`${conflict} has since changed in the same lines.`);
        return { changes: changes.filter(({ file }) => files.has(file)) };
      },
      () => this.enqueue(() => this.renameTurn(id, direction === 'undo' ? 'undone' : 'done')),
    );
  }

  private async planTurn(id: string, direction: Direction): Promise<TurnPreview> {
    const records = await readRecords<HistoryRecord>(path.join(this.directory, id));
    const changes: FormattedChange[] = [];
    const conflicts: string[] = [];
    const irreversibleFiles: string[] = [];
    const yieldIfDue = createYielder();
    for (const [file, steps] of groupSteps(records)) {
      if (steps.some(({ isIrreversible }) => isIrreversible)) {
        irreversibleFiles.push(file);
        continue;
      }
      const current = readExactText(this.store.unsaved.get(file) ?? this.store.retainContent(file));
      let text = current;
      for (const { before, after } of direction === 'undo' ? steps.toReversed() : steps) {
        if (text === undefined || before === after) continue;
        text = direction === 'undo' ? mergeTexts(after, text, before) : mergeTexts(before, text, after);
        await yieldIfDue();
      }
      if (current === undefined || text === undefined) conflicts.push(file);
      else if (text !== current) changes.push({ file, before: current, after: text, format: steps[0]?.format });
    }
    const { agent = 'an agent', time = 0 } = records.at(-1) ?? {};
    return { id, direction, agent, time, changes, conflicts, irreversibleFiles };
  }

  private async append(session: string, records: readonly HistoryRecord[]): Promise<void> {
    if (records.length === 0) return;
    const turn = this.openTurns.get(session);
    const stats = turn && getFileStats(path.join(this.directory, turn.id));
    const isContinued =
      turn &&
      stats &&
      stats.size < MAX_TURN_BYTES &&
      (this.promptedSessions.has(session) || Date.now() - turn.time < TURN_IDLE_TIMEOUT_MS);
    const id = isContinued ? await this.renameTurn(turn.id, 'done') : this.createTurnId('done');
    this.openTurns.set(session, { id, time: Date.now() });
    await appendRecords(path.join(this.directory, id), records);
    if (!isContinued) this.pruneTurns();
  }

  /** Gives the turn the highest sequence number, so that it is the next to be undone or redone. */
  private async renameTurn(id: string, state: 'done' | 'undone'): Promise<string> {
    const newId = this.createTurnId(state);
    await fs.promises.rename(path.join(this.directory, id), path.join(this.directory, newId));
    return newId;
  }

  private createTurnId(state: 'done' | 'undone'): string {
    const highest = Number.parseInt(this.listTurns().at(-1) ?? '0');
    this.lastSequenceNumber = Math.max(Date.now(), highest + 1, this.lastSequenceNumber + 1);
    return `${this.lastSequenceNumber}.${state}`;
  }

  /** Oldest first. */
  private listTurns(): string[] {
    return readDirectoryNames(this.directory)
      .filter((name) => /^\d+\.(un)?done$/.test(name))
      .sort((a, b) => Number.parseInt(a) - Number.parseInt(b));
  }

  private pruneTurns(): void {
    let totalBytes = 0;
    for (const [index, id] of this.listTurns().reverse().entries()) {
      const file = path.join(this.directory, id);
      totalBytes += getFileStats(file)?.size ?? 0;
      if (index >= MAX_TURNS || (index > 0 && totalBytes > MAX_HISTORY_BYTES)) fs.rmSync(file, { force: true });
    }
  }

  /** The files are already written, so a failure here is logged and does not fail the edit. */
  private enqueue(task: () => Promise<unknown>): Promise<void> {
    return (this.queue = this.queue.then(task).then(
      () => undefined,
      (error: unknown) => this.log(`The undo history could not be updated: ${getErrorMessage(error)}`),
    ));
  }
}

/** Groups the records by file, and joins those between which no other author changed the file. */
function groupSteps(records: readonly HistoryRecord[]): Map<string, HistoryRecord[]> {
  const stepsByFile = new Map<string, HistoryRecord[]>();
  for (const record of records) {
    const steps = stepsByFile.get(record.file) ?? [];
    const last = steps.at(-1);
    if (last?.after === record.before && !record.isIrreversible)
      steps.splice(-1, 1, { ...last, after: record.after, format: last.format ?? record.format });
    else steps.push(record);
    stepsByFile.set(record.file, steps);
  }
  return stepsByFile;
}

function toTextChange(change: ObservedChange): Omit<HistoryRecord, 'agent' | 'time'> {
  const { file } = change;
  const [before, after] = [change.before && readExactText(change.before), readExactText(change.after)];
  if (before === undefined || after === undefined) return { file, before: null, after: null, isIrreversible: true };
  const bytes = [change.before?.content, change.after.content].find((content) => Buffer.isBuffer(content));
  return { file, before, after, format: bytes && readFormat(file, bytes) };
}

/** Undefined where the text would not encode back to the same bytes. */
function readExactText(fileContent: FileContent): string | null | undefined {
  const { content, encoding, exists } = fileContent;
  const text = fileContent.getTextOrNull();
  if (text === null) return exists ? undefined : null;
  return !Buffer.isBuffer(content) || encodeText(text, content, encoding).equals(content) ? text : undefined;
}
