import * as vscode from 'vscode';
import { raceAbort } from '../../../base/async';
import { getErrorMessage, Refusal } from '../../../base/errors';
import type { SessionManager } from '../../../session/manager';
import type { Session } from '../../../session/session';
import { runTool } from '../../../tools/registry';
import { getChatSessionId } from '../modelTools';
import { getTarget, listAttachedFiles, listPromptWords } from './arguments';
import { type FileIndex, resolveFileArguments } from './fileArguments';
import { answerQuestion, fixProblems } from './loop';
import { getVerdictSummary } from './markdown';
import { Reply } from './reply';
import { formatStatus } from './status';
import type { Turn } from './turn';

const NAVIGATION = { definition: 'goToDefinition', references: 'findReferences', calls: 'incomingCalls' } as const;

export function createChatHandler(sessions: SessionManager): vscode.ChatRequestHandler {
  return async (request, { history }, stream, token) => {
    const session = sessions.open({
      id: getChatSessionId(request.toolInvocationToken),
      agent: 'VS Code chat',
      view: 'editor',
    });
    sessions.history.beginTurn(session.id);
    const abort = new AbortController();
    const listener = token.onCancellationRequested(() => abort.abort());
    const options = { signal: abort.signal, onProgress: (message: string): void => reply.showProgress(message) };
    const reply = new Reply(stream);
    const turn: Turn = {
      request,
      history,
      token,
      reply,
      hasEdited: false,
      loadFileIndex: () => loadFileIndex(session, abort.signal),
      runTool: (name, input) => runTool(session, name, input, options),
    };
    try {
      if (request.command === 'status')
        reply.appendResult({ text: formatStatus(sessions.getStatus(), session.getStatus()) });
      // The refusal names the cause, and no model request is needed.
      else if (!session.available) reply.appendResult(await turn.runTool('check', {}));
      else await raceAbort(handleRequest(turn), abort.signal);
    } catch (error) {
      if (token.isCancellationRequested) {
        if (turn.hasEdited) void notifyOfVerdict(session);
      } else if (error instanceof Refusal) reply.appendResult({ text: `Refused: ${error.message}`, refused: true });
      else {
        if (turn.hasEdited) reply.appendResult(await runTool(session, 'check', {}, options));
        throw error;
      }
    } finally {
      listener.dispose();
    }
    return { metadata: reply.metadata };
  };
}

async function loadFileIndex(session: Session, signal: AbortSignal): Promise<FileIndex> {
  await session.syncFileChanges([], signal);
  const { guard, router, sources } = session.getWorkspace();
  return {
    sourceFiles: sources.sources.listFiles(),
    isSource: (file) => router.isSource(file),
    resolvePath: (filePath) => guard.resolveForRead(filePath),
    getDisplayPath: (file) => guard.getDisplayPath(file),
  };
}

/** The editor discards what a cancelled request writes to the chat, so its final verdict goes in a notification. */
async function notifyOfVerdict(session: Session): Promise<void> {
  const text = await runTool(session, 'check', {}).then(
    (result) => result.text,
    (error: unknown) => `Unverified: ${getErrorMessage(error)}`,
  );
  // A notification would turn `[a](command:b)` in a file's name into a link.
  const message = `The chat reply was stopped after an edit. ${getVerdictSummary(text)}`.replaceAll('](', '] (');
  if (await vscode.window.showWarningMessage(message, 'Show Status'))
    await vscode.commands.executeCommand('sightline.showStatus');
}

async function handleRequest(turn: Turn): Promise<void> {
  const { request, reply } = turn;
  switch (request.command) {
    case 'check': {
      const words = [...listPromptWords(request), ...listAttachedFiles(request)];
      const input = words.length > 0 ? { files: resolveFileArguments(words, await turn.loadFileIndex()) } : {};
      return reply.appendResult(await turn.runTool('check', input));
    }
    case 'definition':
    case 'references':
    case 'calls': {
      const target = getTarget(request);
      if (target)
        return reply.appendResult(await turn.runTool('lsp', { operation: NAVIGATION[request.command], ...target }));
      return reply.appendResult({
        text: `Name one symbol, as in "/${request.command} Cart.total src/cart.ts", or put the cursor on one.`,
      });
    }
    case 'fix':
      return fixProblems(turn);
    default:
      return answerQuestion(turn);
  }
}
