import type { ToolCall } from '../session/attribution';
import type { Session } from '../session/session';
import { OutsideRootsError } from '../workspace/guard';
import { runGuarded } from './call';
import type { CallOptions, ToolResult } from '../base/result';

const EMPTY_RESULT: ToolResult = { text: '' };

export interface ExternalEditOptions extends CallOptions {
  /** Pairs `beforeEdit` with `afterEdit`. */
  readonly toolCallId?: string;
  /** The tool reported a failure. A shell command may still have written files; an edit has not. */
  readonly hasFailed?: boolean;
}

/** A caller is about to write `filePaths` itself, or any files if it names none. */
export async function beforeEdit(
  session: Session,
  filePaths: readonly string[] | undefined,
  options: ExternalEditOptions = {},
): Promise<void> {
  await runGuarded(session, options, async (call) => {
    const { files } = resolvePaths(session, filePaths);
    await session.syncFileChanges(files ?? [], call.signal);
    const key = { session: session.id, id: options.toolCallId, files: files && new Set(files) };
    session.shared.attribution.openCall(key, session.view);
    for (const file of files ?? []) session.shared.store.retainContent(file);
    await session.diagnostics.prepareExternalEdit(files ?? [], call);
    return EMPTY_RESULT;
  });
}

/** Reports what the caller's own writes broke. The text is empty where there is nothing to report. */
export function afterEdit(
  session: Session,
  filePaths: readonly string[] | undefined,
  options: ExternalEditOptions = {},
): Promise<ToolResult> {
  return runGuarded(session, options, async (call) => {
    const { files, filesOutsideRoots } = resolvePaths(session, filePaths);
    const { toolCall, ownFiles } = await completeToolCall(session, files, options, call.signal);
    const edit = { files, filesOutsideRoots: options.hasFailed ? [] : filesOutsideRoots, ownFiles };
    return session.diagnostics.checkExternalEdit({ ...edit, observedFiles: toolCall?.observedFiles }, call);
  });
}

/** The agent is about to stop. It waits for the proof, and receives each error that it caused once. */
export function beforeStop(session: Session, options: CallOptions = {}): Promise<ToolResult> {
  return runGuarded(session, options, async (call) => {
    if (!session.shared.host.getSettings().checkOnEdit) return EMPTY_RESULT;
    await session.syncFileChanges([], call.signal);
    session.shared.attribution.closeAll(session.id);
    return session.diagnostics.checkBeforeStop(call);
  });
}

/** A new prompt closes the tool calls that sent no "after" event. What changed during them has an unknown origin. */
export async function beginTurn(session: Session, options: CallOptions = {}): Promise<void> {
  const { attribution, history } = session.shared;
  history.beginTurn(session.id);
  if (!attribution.hasOpenCalls(session.id)) return;
  await runGuarded(session, options, (call) => session.syncFileChanges([], call.signal).then(() => EMPTY_RESULT));
  attribution.closeAll(session.id);
}

/**
 * Reads the changes of the tool call that has ended, and closes it. `ownFiles` were recorded with an unknown origin
 * and are now known to be the session's own.
 */
async function completeToolCall(
  session: Session,
  files: readonly string[] | undefined,
  { toolCallId, hasFailed }: ExternalEditOptions,
  signal: AbortSignal,
): Promise<{ toolCall: ToolCall | undefined; ownFiles: readonly string[] }> {
  const { attribution } = session.shared;
  const namedFiles = files && new Set(files);
  const toolCall = attribution.findCall({ session: session.id, id: toolCallId, files: namedFiles });
  const hasRun = !(hasFailed && files);
  if (toolCall) toolCall.hasRun = hasRun;
  // Without a "before" event, or beside another agent's command, a shell command's changes could be anyone's.
  const isClaimed = hasRun && (files !== undefined || (toolCall && !attribution.hasConcurrentCommand(session.id)));
  try {
    await session.syncFileChanges(files ?? [], signal, isClaimed ? { files: namedFiles } : undefined);
  } finally {
    attribution.closeCall(toolCall);
  }
  if (toolCall && hasRun)
    await session.shared.history.recordToolCall(
      session,
      toolCall.changes.filter(({ file }) => session.guard.isOwn(file)),
    );
  return { toolCall, ownFiles: hasRun ? [...(toolCall?.unconfirmedFiles ?? files ?? [])] : [] };
}

/** A caller may write anywhere, also outside the session's roots. */
function resolvePaths(
  { guard }: Session,
  filePaths: readonly string[] | undefined,
): { files: string[] | undefined; filesOutsideRoots: string[] } {
  const [files, filesOutsideRoots] = [new Set<string>(), new Set<string>()];
  for (const filePath of filePaths ?? []) {
    try {
      files.add(guard.resolveForRead(filePath));
    } catch (error) {
      if (!(error instanceof OutsideRootsError)) throw error;
      filesOutsideRoots.add(error.file);
    }
  }
  return { files: filePaths && [...files], filesOutsideRoots: [...filesOutsideRoots] };
}
