import { type FileContent, isSameContent } from '../base/fileContent';
import type { Snapshot } from '../workspace/snapshot';
import type { Rename } from './matching';

/** Who made a change: this session, an unidentified author, or another session or the user. */
export type Origin = 'own' | 'unknown' | 'foreign';

export const ORIGINS: readonly Origin[] = ['own', 'unknown', 'foreign'];

/** A file's content before a series of changes, with the sequence numbers of the first and the last. */
export interface FileBaseline {
  /** Undefined where it is not known. */
  readonly content: FileContent | undefined;
  readonly firstSequence: number;
  readonly lastSequence: number;
  readonly isFromGit?: boolean;
}

export type Baselines = ReadonlyMap<string, FileBaseline>;

interface ChangeFields {
  readonly path: string;
  readonly origin: Origin;
  readonly sequence: number;
}

export interface FileChange extends ChangeFields {
  readonly kind: 'file';
  readonly before: FileContent | undefined;
  /** Contents between `before` and `after` at which a run may have checked the dependents. */
  readonly intermediates?: readonly FileContent[];
  /** Set once stage 1 has taken the change. Until then the change extends to the current content. */
  readonly after?: FileContent;
  /** False for a generated or external file: its dependents are checked, and the file itself is not. */
  readonly isChecked: boolean;
}

/** For `package`, `path` is the installed directory. For `asset`, it is a source that needs a created or deleted file. */
export type IndirectChange = ChangeFields &
  ({ readonly kind: 'package' } | { readonly kind: 'asset'; readonly isDeleted: boolean });

export type Change = FileChange | IndirectChange;

/** The changes that a session has seen, how far each is expanded to dependents, and the contents to compare with. */
export class ChangeTracker {
  #sequence = 0;
  #lastOwnSequence = 0;
  private lastRunSequence = 0;
  /** Changes whose nearest dependents are unknown. Changes of one origin to one path are coalesced. */
  private unexpanded = new Map<string, Change>();
  /** Changes whose nearest dependents are known, and whose transitive dependents are not. */
  private partlyExpanded: readonly Change[] = [];
  private baselines = createBaselinesByOrigin();
  private sessionBaselines = new Map<string, FileBaseline>();
  private indirectChanges = new Map<string, IndirectChange>();
  /** Contents at the last proof with no open problem. Undefined after a change that no server can be shown undone. */
  private lastClean: Map<string, FileBaseline> | undefined = new Map();
  private renames: readonly Rename[] = [];

  /** The number of changes so far. */
  get sequence(): number {
    return this.#sequence;
  }

  get lastOwnSequence(): number {
    return this.#lastOwnSequence;
  }

  addFileChange(file: string, before: FileContent | undefined, origin: Origin, isChecked: boolean): void {
    const sequence = this.advanceSequence(origin);
    this.addBaseline(file, { content: before, firstSequence: sequence, lastSequence: sequence }, origin);
    this.enqueueChange({ kind: 'file', path: file, origin, sequence, before, isChecked });
  }

  /** Adds a change from before the session began. */
  addChangeSinceHead(head: FileContent): void {
    const sequence = this.advanceSequence('unknown');
    const baseline = { content: head, firstSequence: 0, lastSequence: sequence, isFromGit: true };
    this.addBaseline(head.file, baseline, 'unknown');
    this.enqueueChange({ kind: 'file', path: head.file, origin: 'unknown', sequence, before: head, isChecked: true });
  }

  addPackageChange(directory: string, origin: Origin): void {
    this.addIndirectChange({ kind: 'package', path: directory, origin, sequence: this.advanceSequence(origin) });
  }

  addAssetChange(source: string, isDeleted: boolean, origin: Origin): void {
    this.addIndirectChange({ kind: 'asset', path: source, isDeleted, origin, sequence: this.advanceSequence(origin) });
  }

  /** A server's launch has changed, which outdates the last check of every open problem. */
  addSetupChange(): void {
    this.advanceSequence('unknown');
  }

  recordRunStart(): void {
    this.lastRunSequence = this.#sequence;
  }

  addRename(rename: Rename): void {
    this.renames = [...this.renames, rename];
  }

  /** The session states that it changed `file`, so changes of unknown origin to it become its own. */
  claimFile(file: string): void {
    const key = getChangeKey({ kind: 'file', origin: 'unknown', path: file });
    const change = this.unexpanded.get(key);
    this.unexpanded.delete(key);
    if (change) this.enqueueChange({ ...change, origin: 'own' });
    this.moveBaseline(file, 'unknown', 'own');
  }

  /** Call it before another writer's change to `file`, which the session's own baseline would otherwise include. */
  disownBaseline(file: string): void {
    this.moveBaseline(file, 'own', 'unknown');
  }

  hasChanged(file: string): boolean {
    return this.sessionBaselines.has(file);
  }

  listUnexpanded(): Change[] {
    return [...this.unexpanded.values()];
  }

  listPartlyExpanded(): readonly Change[] {
    return this.partlyExpanded;
  }

  /** Records that stage 1 found the nearest dependents of `changes`, which end at `snapshot`. */
  markPartlyExpanded(changes: readonly Change[], snapshot: Snapshot): void {
    const completed = changes.map((change): Change => {
      const key = getChangeKey(change);
      const latest = this.unexpanded.get(key);
      const after = change.kind === 'file' ? snapshot.getContent(change.path) : undefined;
      if (latest === change) this.unexpanded.delete(key);
      else if (latest?.kind === 'file') this.unexpanded.set(key, { ...latest, before: after });
      return change.kind === 'file' ? { ...change, after } : change;
    });
    this.partlyExpanded = [...this.partlyExpanded, ...completed];
  }

  /** Records that stage 2 found every dependent of `changes`. */
  markExpanded(changes: readonly Change[]): void {
    const expanded = new Set(changes);
    this.partlyExpanded = this.partlyExpanded.filter((change) => !expanded.has(change));
  }

  /** Everything that differs between the start of the session and `snapshot`. */
  listNetChanges(snapshot: Snapshot): Change[] {
    const changes: Change[] = [...this.indirectChanges.values()];
    for (const [path, { content: before, lastSequence: sequence }] of this.sessionBaselines) {
      const after = snapshot.getContent(path);
      if (!isSameContent(before, after))
        changes.push({ kind: 'file', path, origin: 'own', sequence, before, after, isChecked: true });
    }
    return changes;
  }

  getSessionBaselines(): Baselines {
    return this.sessionBaselines;
  }

  getBaselines(origin: Origin): Baselines {
    return this.baselines[origin];
  }

  getLastClean(): Baselines | undefined {
    return this.lastClean;
  }

  getRenames(): readonly Rename[] {
    return this.renames;
  }

  /** No problem is open and none can still be found, so the next ones come from the unexpanded changes. */
  markClean(): void {
    this.lastClean = new Map();
    for (const change of this.unexpanded.values()) {
      if (change.kind !== 'file' || change.origin !== 'own') continue;
      const { path, before: content, sequence } = change;
      mergeBaseline(this.lastClean, path, { content, firstSequence: sequence, lastSequence: sequence });
    }
  }

  discardLastClean(): void {
    this.lastClean = undefined;
  }

  /** Drops the baselines that no outstanding check needs. */
  pruneBaselines(isNeeded: (file: string, origin: Origin) => boolean): void {
    for (const origin of ORIGINS)
      for (const file of this.baselines[origin].keys())
        if (!isNeeded(file, origin)) this.baselines[origin].delete(file);
    if (this.baselines.own.size === 0) this.renames = [];
  }

  /** Returns an independent copy, for a dry run. */
  clone(): ChangeTracker {
    const copy = new ChangeTracker();
    copy.#sequence = this.#sequence;
    copy.unexpanded = new Map(this.unexpanded);
    copy.partlyExpanded = this.partlyExpanded;
    for (const origin of ORIGINS) copy.baselines[origin] = new Map(this.baselines[origin]);
    copy.sessionBaselines = new Map(this.sessionBaselines);
    copy.indirectChanges = new Map(this.indirectChanges);
    copy.lastClean = this.lastClean && new Map(this.lastClean);
    copy.renames = this.renames;
    return copy;
  }

  private advanceSequence(origin: Origin): number {
    if (origin === 'own') this.#lastOwnSequence = this.#sequence + 1;
    return ++this.#sequence;
  }

  private enqueueChange(change: Change): void {
    const key = getChangeKey(change);
    const queued = this.unexpanded.get(key);
    if (queued?.kind !== 'file' || change.kind !== 'file') return void this.unexpanded.set(key, change);
    const [older, newer] = queued.sequence < change.sequence ? [queued, change] : [change, queued];
    const observed = older.sequence <= this.lastRunSequence && newer.before ? [newer.before] : [];
    const intermediates = [...(older.intermediates ?? []), ...observed, ...(newer.intermediates ?? [])];
    const isChecked = older.isChecked || newer.isChecked;
    this.unexpanded.set(key, { ...newer, before: older.before, intermediates, isChecked });
  }

  private addIndirectChange(change: IndirectChange): void {
    this.indirectChanges.set(getChangeKey(change), change);
    this.enqueueChange(change);
  }

  private addBaseline(file: string, baseline: FileBaseline, origin: Origin): void {
    for (const baselines of [this.baselines[origin], this.sessionBaselines, this.lastClean])
      if (baselines) mergeBaseline(baselines, file, baseline);
  }

  private moveBaseline(file: string, from: Origin, to: Origin): void {
    const baseline = this.baselines[from].get(file);
    this.baselines[from].delete(file);
    if (baseline) mergeBaseline(this.baselines[to], file, baseline);
  }
}

/** The earlier contents that a check of the dependents may rest on. */
export function listEarlierContents({ before, intermediates = [] }: FileChange): (FileContent | undefined)[] {
  return [before, ...intermediates];
}

/** Joins two series of changes to `file`, and keeps the older content. */
export function mergeBaseline(baselines: Map<string, FileBaseline>, file: string, added: FileBaseline): void {
  const existing = baselines.get(file) ?? added;
  const older = existing.firstSequence <= added.firstSequence ? existing : added;
  baselines.set(file, { ...older, lastSequence: Math.max(existing.lastSequence, added.lastSequence) });
}

function createBaselinesByOrigin(): Record<Origin, Map<string, FileBaseline>> {
  return { own: new Map(), unknown: new Map(), foreign: new Map() };
}

function getChangeKey({ kind, origin, path }: Pick<Change, 'kind' | 'origin' | 'path'>): string {
  return `${kind}\0${origin}\0${path}`;
}
