import type { EditOptions } from '../session/sessionDiagnostics';
import { withProject } from '../session/project';
import { hashText } from '../session/overwriteGuard';
import type { Session } from '../session/session';
import type { TextChange, FileView } from '../base/fileView';
import { Refusal } from '../base/errors';
import { findExecutionChanges } from '../workspace/executionGuard';
import type { WriteRequest, WriteResult } from '../workspace/writer';
import { type ResolvedEdit, composeEdits } from './compose';
import type { EditInput, FileEdit, RefactorInput } from './definitions';
import { planRefactoring } from './refactor';
import type { Call, ToolResult } from '../base/result';

const MAX_LISTED_FILES = 20;

interface WriteJob {
  readonly files: readonly string[];
  /** The files whose whole text the caller gave. */
  readonly rewrittenFiles?: readonly string[];
  /** The path by which the caller named a file, where that leads through a symbolic link. */
  readonly linkPaths?: ReadonlyMap<string, string>;
  /** Called while no other write can interleave. */
  readonly createRequest: () => WriteRequest;
  readonly createReceipt: (changes: readonly TextChange[]) => string;
  readonly scope: EditOptions['scope'] | 'none' | undefined;
  readonly dryRun: boolean | undefined;
  readonly renamed?: EditOptions['rename'];
}

export async function runEdit(session: Session, input: EditInput, call: Call): Promise<ToolResult> {
  const edits = input.edits.map((each) => ({ ...each, file: resolveEditPath(session, each) }));
  const files = [...new Set(edits.map(({ file }) => file))];
  await session.shared.writer.recover();
  await session.syncFileChanges(files, call.signal);
  const createRequest = (): WriteRequest => ({ changes: computeChanges(session, edits) });
  const createReceipt = (changes: readonly TextChange[]): string =>
    formatReceipt(session, changes, input.dryRun ?? false);
  const rewrittenFiles = edits.filter(replacesWholeFile).map(({ file }) => file);
  const linkPaths = new Map(
    edits
      .map(({ file, filePath }) => [file, session.guard.toAbsolutePath(filePath)] as const)
      .filter(([file, linkPath]) => file !== linkPath),
  );
  return runJob(
    session,
    { files, rewrittenFiles, linkPaths, createRequest, createReceipt, scope: input.scope, dryRun: input.dryRun },
    call,
  );
}

export async function runRefactor(session: Session, input: RefactorInput, call: Call): Promise<ToolResult> {
  await session.shared.writer.recover();
  const plan = await withProject(session, input.filePath, call, (project) => planRefactoring(project, input));
  if (plan.kind === 'answer') return plan.result;
  const files = plan.changes.map(({ file }) => file);
  const job = {
    files,
    createRequest: () => plan,
    createReceipt: () => plan.receipt,
    scope: undefined,
    dryRun: input.dryRun,
    renamed: plan.renamed,
  };
  const result = await runJob(session, job, call);
  return plan.notes ? { ...result, text: `${result.text}\n${plan.notes}` } : result;
}

function resolveEditPath({ guard }: Session, { filePath, delete: deletes }: FileEdit): string {
  if (/[/\\]$/.test(filePath)) throw new Refusal(`${filePath} names a directory. Give the path of a file.`);
  return deletes ? guard.resolveForRemoval(filePath) : guard.resolveForWrite(filePath);
}

function computeChanges(session: Session, edits: readonly ResolvedEdit[]): TextChange[] {
  const { guard, shared, view } = session;
  const files: Pick<FileView, 'getText'> = {
    getText: (file) =>
      (
        (view === 'editor' ? shared.store.unsaved.get(file) : undefined) ?? shared.store.retainContent(file)
      ).getText() ?? undefined,
  };
  for (const { file, oldText } of edits) {
    if (shared.store.unsaved.has(file) && (oldText === undefined || view === 'disk')) {
      const remedy = view === 'editor' ? 'Replace text with `oldText`, or ask' : 'Ask';
      throw new Refusal(
        `${guard.getDisplayPath(file)} has unsaved changes in the editor. ${remedy} the user to save or revert them.`,
      );
    }
  }
  const changes = composeEdits(edits, files, (file) => guard.getDisplayPath(file));
  const editsByFile = Map.groupBy(edits, ({ file }) => file);
  const conflicts = changes.flatMap(
    (change) => describeConflict(session, change, editsByFile.get(change.file) ?? []) ?? [],
  );
  if (conflicts.length > 0) throw new Refusal(conflicts.join('\n'));
  return changes;
}

/** Compare-and-swap: describes why `edits` may not make `change`, if they may not. */
function describeConflict(
  { guard, overwriteGuard }: Session,
  { file, before, after }: TextChange,
  edits: readonly ResolvedEdit[],
): string | undefined {
  const expectedHashes = edits.flatMap(({ expectedHash }) => expectedHash ?? []);
  if (expectedHashes.length === 0 && !edits.some(replacesWholeFile)) return undefined;
  const name = guard.getDisplayPath(file);
  if (before === null)
    return expectedHashes.length > 0 ? `${name} does not exist. Omit \`expectedHash\` to create it.` : undefined;
  const hash = hashText(before);
  const isStale = expectedHashes.some((expectedHash) => expectedHash !== hash);
  if (expectedHashes.length > 0 && !isStale) return undefined;
  const lostLines = overwriteGuard.listLostLines(file, before, after);
  if (lostLines.length === 0 && !isStale) return undefined;
  const difference = overwriteGuard.hasRecord(file)
    ? 'has changed outside your edits'
    : "may have changed while this session's record was lost";
  const cause = isStale ? 'does not match `expectedHash`' : difference;
  return [
    `${name} ${cause}${lostLines.length > 0 ? ', and this write would drop the change:' : '.'}`,
    ...lostLines,
    `Nothing was changed. Read the file and keep the change, or overwrite it with "expectedHash": "${hash}".`,
  ].join('\n');
}

function replacesWholeFile({ content, delete: deletes }: FileEdit): boolean {
  return content !== undefined || deletes === true;
}

async function runJob(session: Session, job: WriteJob, call: Call): Promise<ToolResult> {
  const { writer, host } = session.shared;
  const { files, renamed: rename } = job;
  const scope = job.scope ?? (job.dryRun || host.getSettings().checkOnEdit ? 'dependents' : 'none');
  if (job.dryRun) {
    const request = job.createRequest();
    await writer.planWrite(request, session.view);
    await assertExecutionApproved(session, job, request);
    const verdict =
      scope === 'none' ? undefined : await session.diagnostics.checkDryRun(request.changes, { scope, rename }, call);
    return { ...verdict, text: joinLines(job.createReceipt(request.changes), verdict?.text) };
  }
  await session.diagnostics.prepareEdit(scope === 'none' ? [] : job.createRequest().changes, call);
  const { changes, unsavedFiles, editorsReloaded } = await writeJob(session, job, call.signal);
  const changed = changes.filter(({ before, after }) => before !== after).map(({ file }) => file);
  const verdict =
    scope === 'none'
      ? job.scope && { text: 'Pending: not checked; the next edit or check covers it' }
      : await session.diagnostics
          .checkEdit(files, { scope, rename }, call)
          .catch((error) => toUnverifiedResult(error, call));
  await editorsReloaded;
  const names = unsavedFiles.map((file) => session.guard.getDisplayPath(file)).join(', ');
  const note =
    names &&
    `${names} had unsaved typing, so the edit is in the editor's buffer and the disk lacks it until the user saves.`;
  return { ...verdict, changed, text: joinLines(job.createReceipt(changes), verdict?.text, note) };
}

async function writeJob(
  session: Session,
  job: WriteJob,
  signal: AbortSignal,
): Promise<WriteResult & { changes: readonly TextChange[] }> {
  const { overwriteGuard, shared } = session;
  const { writer, history, store } = shared;
  let changes: readonly TextChange[] = [];
  const createRequest = async (): Promise<WriteRequest> => {
    const request = job.createRequest();
    await assertExecutionApproved(session, job, request);
    signal.throwIfAborted();
    ({ changes } = request);
    for (const { from, to } of request.moves ?? []) overwriteGuard.recordMove(from, to);
    return request;
  };
  const result = await writer.apply(session, createRequest, (written) => history.recordEdit(session, written));
  for (const file of job.rewrittenFiles ?? []) overwriteGuard.clearFile(file);
  for (const { file, after } of changes) {
    const text = (store.unsaved.get(file) ?? store.getDiskContent(file)).getTextOrNull();
    if (text !== (after?.replace(/^\uFEFF/, '') ?? null))
      overwriteGuard.recordConcurrentSave(store.createContent(file, after));
  }
  return { ...result, changes };
}

/** A dry run needs approval too, since a server could load the text that it is shown. */
async function assertExecutionApproved(session: Session, job: WriteJob, { changes }: WriteRequest): Promise<void> {
  const linkChanges = changes.flatMap((change) => {
    const linkPath = job.linkPaths?.get(change.file);
    return linkPath === undefined ? [] : { ...change, file: linkPath };
  });
  const guarded = await findExecutionChanges([...changes, ...linkChanges]);
  const approval = guarded.length > 0 ? session.shared.host.requestWriteApproval(session.agent, guarded) : 'approved';
  if (approval === 'approved') return;
  const subjects = guarded.map(({ file, subject }) => `${session.guard.getDisplayPath(file)} (${subject})`);
  const remedy =
    approval === 'pending'
      ? 'The user has been asked in the editor. Repeat the same call once they allow it.'
      : 'The user has not allowed it. Ask them to make this change.';
  throw new Refusal(
    `this edit changes which code a language server or checker runs: ${subjects.join(', ')}. Nothing was changed. ${remedy}`,
  );
}

/** The edit is already written when its check fails, so the result must not be a refusal. */
function toUnverifiedResult(error: unknown, { signal }: Call): ToolResult {
  if (signal.aborted && !(error instanceof Refusal)) throw error;
  return { text: `Unverified: ${(error as Error).message}` };
}

function formatReceipt({ guard }: Session, changes: readonly TextChange[], dryRun: boolean): string {
  const getVerbIndex = ({ before, after }: TextChange): number =>
    before === after ? 3 : before === null ? 1 : after === null ? 2 : 0;
  const verbs = dryRun
    ? ['Would edit', 'Would create', 'Would delete', 'Unchanged:']
    : ['Edited', 'Created', 'Deleted', 'Unchanged:'];
  const lines = verbs.map((verb, index) => {
    const names = changes
      .filter((change) => getVerbIndex(change) === index)
      .map(({ file }) => guard.getDisplayPath(file));
    const overflowText = names.length > MAX_LISTED_FILES ? ` and ${names.length - MAX_LISTED_FILES} more files` : '';
    return names.length > 0 ? `${verb} ${names.slice(0, MAX_LISTED_FILES).join(', ')}${overflowText}` : undefined;
  });
  return joinLines(...lines);
}

function joinLines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}
