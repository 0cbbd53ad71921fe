import type { FileContent } from '../base/fileContent';
import type { Origin } from '../diagnostics/changeTracker';
import type { Claim, FileEvent, FileEventBatch, FileStore, View } from '../workspace/store';

/** A denied tool call sends no "after" event, so an open call is dropped once it is this old. */
const TOOL_CALL_TIMEOUT_MS = 10 * 60_000;
const MAX_OPEN_CALLS = 1000;

/** A call of one of the agent's own tools, as its hooks identify it. */
export interface ToolCallKey {
  readonly session: string;
  /** Undefined for an agent whose hooks carry no tool call id. */
  readonly id: string | undefined;
  /** Undefined for a shell command, which can write any file. */
  readonly files: ReadonlySet<string> | undefined;
}

export interface ObservedChange {
  readonly file: string;
  /** Undefined where the previous content was not retained. */
  readonly before: FileContent | undefined;
  readonly after: FileContent;
}

export interface ToolCall extends ToolCallKey {
  readonly view: View;
  readonly expiresAt: number;
  /** Set by its "after" event, which proves that it ran. */
  hasRun: boolean;
  /** The changes that only this call can have made. */
  readonly changes: ObservedChange[];
  /** The files of `changes` that were given an unknown origin because `hasRun` was still false. */
  readonly unconfirmedFiles: Set<string>;
  /** Every file that changed while it was open, by any author. */
  readonly observedFiles: Set<string>;
  /** The files that the editor saved while it was open. A tool outside the editor has not made those changes. */
  readonly editorSavedFiles: Set<string>;
}

/** Tracks the tool calls between their "before" and "after" events, and derives the origin of each file change. */
export class Attribution {
  private calls: ToolCall[] = [];

  constructor(private readonly store: FileStore) {
    store.subscribe((batch) => this.recordBatch(batch));
  }

  /** The store must have been refreshed just before, so that no earlier change is attributed to the call. */
  openCall(key: ToolCallKey, view: View): void {
    const now = Date.now();
    this.calls = this.calls.filter(({ expiresAt }) => expiresAt > now).slice(1 - MAX_OPEN_CALLS);
    // An agent that has the hook installed twice sends each event twice.
    if (key.id !== undefined && this.findCall(key)?.id === key.id) return;
    this.calls.push({
      ...key,
      view,
      expiresAt: now + TOOL_CALL_TIMEOUT_MS,
      hasRun: false,
      changes: [],
      unconfirmedFiles: new Set(),
      observedFiles: new Set(),
      editorSavedFiles: new Set(),
    });
  }

  /** Without an id, the latest call that names the same files matches, since an older one may have been denied. */
  findCall({ session, id, files }: ToolCallKey): ToolCall | undefined {
    const calls = this.calls.filter((call) => call.session === session);
    if (id !== undefined && calls.some((call) => call.id !== undefined)) return calls.find((call) => call.id === id);
    const hasSameFiles = (call: ToolCall): boolean =>
      files ? [...files].some((file) => call.files?.has(file)) : !call.files;
    return calls.findLast(hasSameFiles) ?? calls.findLast((call) => !files || !call.files);
  }

  hasOpenCalls(session: string): boolean {
    return this.calls.some((call) => call.session === session);
  }

  /** Whether a shell command of another session is open. */
  hasConcurrentCommand(session: string): boolean {
    return this.calls.some((call) => call.session !== session && !call.files);
  }

  recordEditorSave(file: string): void {
    for (const call of this.calls) if (call.view === 'disk') call.editorSavedFiles.add(file);
  }

  closeCall(call: ToolCall | undefined): void {
    this.calls = this.calls.filter((other) => other !== call);
  }

  closeAll(session: string): void {
    this.calls = this.calls.filter((call) => call.session !== session);
  }

  getOrigin(event: FileEvent, claim: Claim | undefined, session: string): Origin {
    const claimingSession = claim?.files?.has(event.file) ? claim.session : undefined;
    const call = this.findAuthor(event, claim);
    if (call && this.isConfirmed(call)) return call.session === session ? 'own' : 'foreign';
    if (event.typed && !call && !(claim?.isCertain && claimingSession !== undefined)) return 'foreign';
    if (call?.files && call.session !== session) return 'foreign';
    if (claimingSession === undefined) return 'unknown';
    return claimingSession === session ? 'own' : 'foreign';
  }

  /** The one open call that can have made the change, if there is one. */
  findAuthor({ file, typed }: FileEvent, claim: Claim | undefined): ToolCall | undefined {
    if (claim?.isCertain && claim.files?.has(file)) return undefined;
    const calls = this.calls.filter(({ editorSavedFiles }) => !editorSavedFiles.has(file));
    const edits = calls.filter(({ files }) => files?.has(file));
    const commands = typed ? [] : calls.filter(({ files }) => !files);
    if (edits.length > 0) return edits.find(({ hasRun }) => hasRun) ?? edits.at(-1);
    if (commands.some(({ session }) => session !== commands[0]?.session)) return undefined;
    return commands.find(({ hasRun }) => hasRun) ?? commands.at(-1);
  }

  /** Of an agent's parallel edits, the first "after" event also sees the changes of the others. */
  private isConfirmed(call: ToolCall): boolean {
    return (
      call.hasRun ||
      (call.files !== undefined && this.calls.some(({ session, hasRun }) => hasRun && session === call.session))
    );
  }

  private recordBatch(batch: FileEventBatch): void {
    for (const view of new Set(this.calls.map((call) => call.view))) {
      const calls = this.calls.filter((call) => call.view === view);
      // A created file may be the only copy of one that was moved without a retained text, so undo must not delete it.
      const hasUnrecordedDeletion = batch[view].some(({ exists, before }) => !exists && !before);
      for (const event of batch[view]) {
        const { file, before, ignored } = event;
        if (!ignored) for (const call of calls) call.observedFiles.add(file);
        const author = this.findAuthor(event, batch.claim);
        if (author?.view !== view || (ignored && !author.files)) continue;
        const after = (view === 'editor' ? this.store.unsaved.get(file) : undefined) ?? this.store.getDiskContent(file);
        const mayBeMoved = hasUnrecordedDeletion && before?.exists === false;
        author.changes.push({ file, before: mayBeMoved ? undefined : before, after });
        if (!this.isConfirmed(author)) author.unconfirmedFiles.add(file);
      }
    }
  }
}
