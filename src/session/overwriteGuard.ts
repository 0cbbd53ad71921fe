import { hash } from 'node:crypto';
import type { FileContent } from '../base/fileContent';
import { computeHunks, mapThroughHunks, splitLines } from '../base/lineDiff';
import type { Claim, FileEvent } from '../workspace/store';
import type { ToolCall } from './attribution';

const MAX_REVISIONS = 12;
const MAX_QUOTED_LINES = 20;

/** A run of changes by one author. It ends at the next revision's `before`, or at the current text. */
interface Revision {
  /** Undefined where the previous content was not retained. */
  readonly before: FileContent | undefined;
  /** Set for this session's edits that named the file. A hooked edit counts once it is known to have run. */
  readonly edit: Pick<ToolCall, 'hasRun'> | undefined;
}

const APPLIED_EDIT = { hasRun: true };

/** Finds the changes by others that a session's whole-file write or deletion would drop. */
export class OverwriteGuard {
  /** For each file, the revisions since the first one by another author. They are compared only on a write. */
  private readonly revisions = new Map<string, Revision[]>();
  /** Set once the earlier record is lost: the files that the session has replaced since. */
  private knownFiles: Set<string> | undefined;

  constructor(private readonly session: string) {}

  recordChange({ file, before, exists, typed }: FileEvent, claim: Claim | undefined, author?: ToolCall): void {
    if (!exists) return void this.revisions.delete(file);
    const isApplied = claim?.isCertain && claim.session === this.session && claim.files?.has(file);
    // A save during a shell command cannot be distinguished from the command's own write.
    const isReportedByHook = author?.session === this.session && author.files !== undefined && !typed;
    const edit = isApplied ? APPLIED_EDIT : isReportedByHook ? author : undefined;
    const revisions = this.revisions.get(file) ?? [];
    const last = revisions.at(-1);
    const isMoveTarget = isApplied && before?.exists === false;
    if (last ? isMoveTarget || last.edit === edit || (last.edit?.hasRun && edit?.hasRun) : edit?.hasRun) return;
    revisions.push({ before, edit });
    if (revisions.length > MAX_REVISIONS) revisions.splice(0, 2, { before: revisions[0]?.before, edit: undefined });
    this.revisions.set(file, revisions);
  }

  /** Another author saved `written.file` after the session wrote it, and both changes were read as one. */
  recordConcurrentSave(written: FileContent): void {
    const revisions = this.revisions.get(written.file) ?? [];
    this.revisions.set(written.file, [...revisions, { before: written, edit: undefined }]);
  }

  /** Call it before the move is written. */
  recordMove(from: string, to: string): void {
    const revisions = this.revisions.get(from);
    if (revisions) this.revisions.set(to, [...revisions]);
  }

  /** The session ran before under this id, so any file may have changed since the agent read it. */
  markRecordLost(): void {
    this.knownFiles = new Set();
  }

  hasRecord(file: string): boolean {
    return this.knownFiles?.has(file) ?? true;
  }

  /** The session has replaced the whole file, so every line is its own. */
  clearFile(file: string): void {
    this.revisions.delete(file);
    this.knownFiles?.add(file);
  }

  /** Quotes the lines by others that replacing `currentText` with `newText` would drop or restore. */
  listLostLines(file: string, currentText: string, newText: string | null): string[] {
    const revisions = this.hasRecord(file) ? this.revisions.get(file) : [{ before: undefined, edit: undefined }];
    if (!revisions) return [];
    const [lines, newLines] = [splitLines(currentText), splitLines(newText ?? '')];
    const { isForeign, deletedLines } = annotateLines(revisions, lines);
    const quoted: string[] = [];
    for (const { start, end, newStart, newEnd } of computeHunks(lines, newLines)) {
      for (let index = start; index < end; index++)
        if (isForeign[index] && lines[index]?.trim()) quoted.push(`  ${index + 1}: ${lines[index]?.slice(0, 160)}`);
      for (const line of newLines.slice(newStart, newEnd))
        if (deletedLines.has(line)) quoted.push(`  removed by that change: ${line.slice(0, 160)}`);
    }
    const omittedCount = quoted.length - MAX_QUOTED_LINES;
    return omittedCount > 0 ? [...quoted.slice(0, MAX_QUOTED_LINES), `  and ${omittedCount} more lines`] : quoted;
  }
}

/** The value of `edits[].expectedHash` for a text. */
export function hashText(text: string): string {
  return hash('sha256', text).slice(0, 12);
}

/** Replays `revisions` to find which of `currentLines` others wrote, and which lines they deleted. */
function annotateLines(
  revisions: readonly Revision[],
  currentLines: readonly string[],
): { isForeign: boolean[]; deletedLines: Set<string> } {
  const versions = revisions.map(({ before }) => splitLines(before?.getTextOrNull() ?? ''));
  const deletedLines = new Set<string>();
  let isForeign = (versions[0] ?? []).map(() => false);
  for (const [index, oldLines] of versions.entries()) {
    const newLines = versions[index + 1] ?? currentLines;
    const isOwn = revisions[index]?.edit?.hasRun === true;
    const hunks = computeHunks(oldLines, newLines);
    const previous = isForeign;
    // A rename can rewrite a foreign line that the agent has never read, so the line stays foreign.
    isForeign = mapThroughHunks(previous, hunks, ({ start, end, newStart, newEnd }) =>
      Array<boolean>(newEnd - newStart).fill(!isOwn || previous.slice(start, end).includes(true)),
    );
    if (isOwn) continue;
    const removedLines = new Set(hunks.flatMap(({ start, end }) => oldLines.slice(start, end)));
    for (const line of removedLines) if (line.trim()) deletedLines.add(line);
    // The reverse diff of a reordering may move the other lines, so the whole reordered range is foreign.
    const isReordered = hunks.some(({ newStart, newEnd }) =>
      newLines.slice(newStart, newEnd).some((line) => /\w/.test(line) && removedLines.has(line)),
    );
    if (isReordered) isForeign.fill(true, hunks[0]?.newStart, hunks.at(-1)?.newEnd);
  }
  return { isForeign, deletedLines };
}
