// Turns the requests that reach a window into calls on its sessions.
import type { SessionManager } from '../session/manager';
import type { Session } from '../session/session';
import { runTool } from '../tools/registry';
import type { CallOptions } from '../base/result';
import { afterEdit, beforeEdit, beforeStop, beginTurn } from '../tools/externalEdits';
import { resolveRealPath } from '../base/paths';
import { Refusal } from '../base/errors';
import { type Caller, Callers } from './callers';
import { dialects } from './dialects';
import type { Answer, HookRequest } from './protocol';
import type { Handler } from './requests';
import { findContainingRoot } from './windows';

/** The edit tools of VS Code's agent mode can return before their change has reached the document. */
export interface ChatEdits {
  recordStates(files: readonly string[]): void;
  waitForEdits(files: readonly string[]): Promise<void>;
}

const EMPTY_ANSWER: Answer = { text: '' };

/** `getRoots` gives the workspace roots as real paths. */
export function createHandler(
  sessions: SessionManager,
  getRoots: () => readonly string[],
  chatEdits: ChatEdits,
): Handler {
  const callers = new Callers();

  function openSession(caller: Caller): Session {
    const session = sessions.open({ ...caller, view: 'disk' });
    session.agent = caller.agent;
    return session;
  }

  async function handleTerminalHook(request: HookRequest, options: CallOptions): Promise<Answer> {
    const caller = await callers.resolveHookCaller(request);
    // The turn begins before the conversation has a session.
    if (request.phase === 'prompt') sessions.history.beginTurn(caller.id);
    return needsSession(request, caller.id) ? dispatchHook(openSession(caller), request, options) : EMPTY_ANSWER;
  }

  async function handleChatHook(request: HookRequest, options: CallOptions): Promise<Answer> {
    const { conversation: id, phase, files = [] } = request;
    if (phase === 'prompt') sessions.history.beginTurn(id);
    if (!needsSession(request, id)) return EMPTY_ANSWER;
    if (phase === 'before') chatEdits.recordStates(files);
    if (phase === 'after') await chatEdits.waitForEdits(files);
    return dispatchHook(sessions.open({ id, agent: dialects.vscode.title, view: 'editor' }), request, options);
  }

  /** A conversation that has made no edit or tool call gets no session. */
  function needsSession({ phase }: HookRequest, id: string): boolean {
    if (sessions.getAvailability() !== 'ready') return false;
    return phase === 'before' || phase === 'after' || sessions.find(id) !== undefined;
  }

  return async (received, options) => {
    const request = { ...received, folder: resolveRealPath(received.folder) };
    if (!findContainingRoot(getRoots(), request.folder))
      throw new Refusal(`${request.folder} is not open in this window.`);
    if (request.kind === 'tool')
      return runTool(openSession(callers.resolveToolCaller(request)), request.tool, request.input, options);
    return request.agent === 'vscode' ? handleChatHook(request, options) : handleTerminalHook(request, options);
  };
}

async function dispatchHook(session: Session, request: HookRequest, callOptions: CallOptions): Promise<Answer> {
  const { phase, files, toolCallId, hasFailed } = request;
  const options = { ...callOptions, toolCallId, hasFailed };
  if (phase === 'prompt') return beginTurn(session, options).then(() => EMPTY_ANSWER);
  if (phase === 'after') return afterEdit(session, files, options);
  if (phase === 'before') return beforeEdit(session, files, options).then(() => EMPTY_ANSWER);
  const { text, verdict } = await beforeStop(session, options);
  // Any text blocks the stop, so an internal failure, which has no verdict, is not passed on.
  if (!verdict || !text) return EMPTY_ANSWER;
  const instruction =
    verdict.own > 0 ? '\nYour edits caused these errors. Repair them, or tell the user why they stay.' : '';
  return { text: text + instruction };
}
