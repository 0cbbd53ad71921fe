import * as vscode from 'vscode';
import { tools } from '../../../tools/definitions';
import type { ToolResult } from '../../../base/result';
import { getErrorMessage } from '../../../base/errors';
import { listActiveFiles, listAttachedFiles, listPromptWords } from './arguments';
import { resolveFileArguments, resolveMentionedFiles } from './fileArguments';
import { getVerdictSummary } from './markdown';
import { createInitialMessages } from './prompt';
import type { Turn } from './turn';

const MAX_ROUNDS = 25;
/** More files without problems than this are counted in one line. */
const MAX_CLEAN_LISTINGS = 3;

const TOOLS = new Map(Object.entries(tools).map(([name, tool]) => [`sightline_${name}`, tool]));

type Message = vscode.LanguageModelChatMessage;

interface Goal {
  /** Files whose older problems must be fixed too. */
  readonly files: readonly string[];
  /** Whether new problems of unknown origin count, in addition to the session's own. */
  readonly includesUnknownOrigin: boolean;
  /** Whether the loop ends once no problem remains. Otherwise the model may have more to do. */
  readonly endsWhenClean: boolean;
}

interface Evaluation {
  /** For the model: the text of the problems that keep the loop running. Empty if there are none. */
  readonly remainingProblems: string;
  /** The files of the goal that have problems. */
  readonly filesWithProblems: readonly string[];
  /** Whether everything in the goal was checked and has no problem. */
  readonly isClean: boolean;
  /** For the user. */
  readonly results: readonly ToolResult[];
}

export async function answerQuestion(turn: Turn): Promise<void> {
  const messages = await createInitialMessages(turn, turn.request.prompt, []);
  await runLoop(turn, messages, { files: [], includesUnknownOrigin: false, endsWhenClean: false });
}

export async function fixProblems(turn: Turn): Promise<void> {
  const { request, reply } = turn;
  const index = await turn.loadFileIndex();
  const namedFiles = new Set([
    ...resolveMentionedFiles(listPromptWords(request), index),
    ...resolveFileArguments(listAttachedFiles(request), index),
  ]);
  const files: string[] = [];
  for (const filePath of namedFiles.size > 0 ? namedFiles : listActiveFiles()) {
    const result = await turn.runTool('lsp', { operation: 'diagnostics', filePath });
    if (!result.refused) files.push(filePath);
    // The active file may be prose, or be outside the workspace, and the user did not ask about it.
    else if (namedFiles.size > 0) return reply.appendResult(result);
  }
  const goal = { files, includesUnknownOrigin: namedFiles.size === 0, endsWhenClean: true };
  const evaluation = await evaluateGoal(turn, goal);
  if (evaluation.remainingProblems) {
    const task = `Repair these problems. ${request.prompt}\n\n${evaluation.remainingProblems}`;
    return runLoop(turn, await createInitialMessages(turn, task, evaluation.filesWithProblems), goal);
  }
  if (files.length === 0) {
    const note =
      'No file was named or active, so only recent changes were checked. Name a file to fix its older problems.';
    return showEvaluation(turn, evaluation, note);
  }
  showEvaluation(turn, evaluation, evaluation.isClean ? 'Found nothing to fix.' : undefined);
}

/** Lets the model call tools until it has finished. After an edit the verdict decides that, not the model. */
async function runLoop(turn: Turn, messages: Message[], goal: Goal): Promise<void> {
  const needsVerdict = (): boolean => goal.endsWhenClean || turn.hasEdited;
  let hasSentReminder = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const calls = await sendModelRequest(turn, messages);
    const hasStopped = calls.length === 0;
    const hasWriteCall = calls.some(({ name }) => isWriteTool(name));
    if (!hasStopped) messages.push(vscode.LanguageModelChatMessage.User(await invokeTools(turn, calls)));
    if (hasWriteCall) hasSentReminder = false;
    if (hasStopped && !needsVerdict()) return;
    if (!hasStopped && !(hasWriteCall && goal.endsWhenClean)) continue;

    const evaluation = await evaluateGoal(turn, goal);
    const { remainingProblems } = evaluation;
    if (!remainingProblems) return showEvaluation(turn, evaluation);
    if (hasStopped && hasSentReminder)
      return showEvaluation(turn, evaluation, 'Stopped: the model finished while problems remain.');
    hasSentReminder = hasStopped;
    messages.push(vscode.LanguageModelChatMessage.User(`These problems remain. Repair them.\n\n${remainingProblems}`));
  }
  const evaluation = needsVerdict() ? await evaluateGoal(turn, goal) : undefined;
  showEvaluation(turn, evaluation, `Stopped after ${MAX_ROUNDS} model requests. Ask again to continue.`);
}

async function evaluateGoal(turn: Turn, { files, includesUnknownOrigin }: Goal): Promise<Evaluation> {
  const check = await turn.runTool('check', {});
  const { kind, own = 0, new: newProblems = [], open = [] } = check.verdict ?? {};
  const listings: (ToolResult & { file: string })[] = [];
  for (const file of files)
    listings.push({ ...(await turn.runTool('lsp', { operation: 'diagnostics', filePath: file })), file });
  const withProblems = listings.filter(({ locations }) => locations?.length);
  const notClean = listings.filter(({ locations, incomplete, refused }) => locations?.length || incomplete || refused);
  const hasSessionProblems = (includesUnknownOrigin ? newProblems.length + open.length : own) > 0;
  // `Clean:` means only that nothing is new, which would mislead next to a file that has older problems or is unchecked.
  const showsCheck = kind !== 'clean' || notClean.length === 0;
  const cleanCount = listings.length - notClean.length;
  const shownListings =
    cleanCount > MAX_CLEAN_LISTINGS ? [...notClean, { text: `No problems in ${cleanCount} files` }] : listings;
  return {
    remainingProblems: [...(hasSessionProblems ? [check] : []), ...withProblems].map(({ text }) => text).join('\n\n'),
    filesWithProblems: withProblems.map(({ file }) => file),
    isClean: kind === 'clean' && notClean.length === 0,
    results: showsCheck ? [check, ...shownListings] : shownListings,
  };
}

function showEvaluation({ reply }: Turn, evaluation: Evaluation | undefined, note?: string): void {
  if (note) reply.appendResult({ text: note });
  for (const result of evaluation?.results ?? []) reply.appendResult(result);
}

function isWriteTool(name: string): boolean {
  return TOOLS.get(name)?.readOnly === false;
}

/** Streams one model response into the chat and into `messages`, and returns its tool calls. */
async function sendModelRequest(
  { request, reply, token }: Turn,
  messages: Message[],
): Promise<vscode.LanguageModelToolCallPart[]> {
  if (token.isCancellationRequested) throw new vscode.CancellationError();
  const response = await request.model.sendRequest(
    messages,
    { tools: vscode.lm.tools.filter(({ name }) => TOOLS.has(name)) },
    token,
  );
  const calls: vscode.LanguageModelToolCallPart[] = [];
  let text = '';
  for await (const part of response.stream) {
    // The editor does not pass a cancellation on to a model that has begun to answer.
    if (token.isCancellationRequested) throw new vscode.CancellationError();
    if (part instanceof vscode.LanguageModelToolCallPart) calls.push(part);
    if (!(part instanceof vscode.LanguageModelTextPart)) continue;
    text += part.value;
    reply.appendMarkdown(part.value);
  }
  if (text) reply.appendMarkdown('\n\n');
  const parts = text ? [new vscode.LanguageModelTextPart(text), ...calls] : calls;
  if (parts.length > 0) messages.push(vscode.LanguageModelChatMessage.Assistant(parts));
  return calls;
}

/**
 * Runs the calls in order, since one may depend on the edit before it. The request's token ties each to this chat and its
 * confirmations.
 */
async function invokeTools(
  turn: Turn,
  calls: readonly vscode.LanguageModelToolCallPart[],
): Promise<vscode.LanguageModelToolResultPart[]> {
  const { toolInvocationToken } = turn.request;
  const results: vscode.LanguageModelToolResultPart[] = [];
  for (const { callId, name, input } of calls) {
    try {
      if (!TOOLS.has(name)) throw new Error(`there is no tool ${name}. Use one of ${[...TOOLS.keys()].join(', ')}.`);
      turn.hasEdited ||= isWriteTool(name);
      const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken }, turn.token);
      if (isWriteTool(name)) showEditSummary(turn, content);
      results.push(new vscode.LanguageModelToolResultPart(callId, content));
    } catch (error) {
      if (turn.token.isCancellationRequested || (error instanceof Error && error.name === 'Canceled')) throw error;
      results.push(
        new vscode.LanguageModelToolResultPart(callId, [
          new vscode.LanguageModelTextPart(`Refused: ${getErrorMessage(error)}`),
        ]),
      );
    }
  }
  return results;
}

/** Shown immediately, because nothing can be added to a reply after the user has stopped it. */
function showEditSummary({ reply }: Turn, content: readonly unknown[]): void {
  const text = content.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('\n');
  const summary = getVerdictSummary(text);
  if (summary) reply.appendResult({ text: `Result of this edit: ${summary}` });
}
