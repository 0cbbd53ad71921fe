import * as vscode from 'vscode';
import * as z from 'zod';
import type {
  CheckInput,
  QueryInput,
  Result,
  SessionState,
  SightlineApi,
  SightlineSession,
} from '../../../api/sightline';
import type { SessionManager } from '../../session/manager';
import type { Session } from '../../session/session';
import { checkInput, type CheckInput as CheckToolInput, type LspInput } from '../../tools/definitions';
import { runTool } from '../../tools/registry';
import { afterEdit, beforeEdit } from '../../tools/externalEdits';
import { Refusal, getErrorMessage } from '../../base/errors';
import type { Services } from './services';

export function createApi({ sessions }: Services): SightlineApi {
  return { createSession: (options) => new ApiSession(sessions, options) };
}

/** Fails to compile when a tool's input and its published type drift apart. */
type PublishedInput<Type, Input> = [Required<Type>, Required<Input>] extends [Required<Input>, Required<Type>]
  ? Type
  : never;

const editedFiles = z.object({ files: checkInput.shape.files });

/** Uses `#` fields, which are private at run time too, because other extensions hold its instances. */
class ApiSession implements SightlineSession {
  static readonly #options = z.strictObject({
    root: z
      .union([z.string().min(1), z.custom<vscode.Uri>((root) => root instanceof vscode.Uri).transform(String)])
      .optional(),
    env: z.record(z.string(), z.string()).optional(),
    servers: z.record(z.string(), z.unknown()).optional(),
    parent: z
      .custom<ApiSession>((parent) => parent instanceof ApiSession, 'expected a session from createSession')
      .optional(),
    agent: z.string().min(1).max(100).optional(),
  });

  readonly #sessions: SessionManager;
  #session: Session | Refusal;

  constructor(sessions: SessionManager, options: unknown = {}) {
    this.#sessions = sessions;
    try {
      const { parent: parentOption, agent, ...rest } = parseInput(ApiSession.#options, options);
      const parent = parentOption && parentOption.#session;
      if (parent instanceof Refusal) throw new Refusal(`the parent session cannot be used: ${parent.message}`);
      const name = agent ?? parent?.agent ?? 'Extension API';
      this.#session = sessions.open({ ...rest, parent, agent: name, view: 'editor', private: true });
    } catch (error) {
      this.#session = new Refusal(getErrorMessage(error));
    }
  }

  get available(): boolean {
    return !(this.#session instanceof Refusal) && this.#session.available;
  }

  query(input: PublishedInput<QueryInput, LspInput>, signal?: AbortSignal): Promise<Result> {
    return this.#call(signal, (session) => runTool(session, 'lsp', input, { signal }));
  }

  beforeEdit(files?: readonly string[], signal?: AbortSignal): Promise<Result> {
    return this.#call(signal, async (session) => {
      await beforeEdit(session, parseInput(editedFiles, { files }).files, { signal });
      return { text: '' };
    });
  }

  afterEdit(files?: readonly string[], signal?: AbortSignal): Promise<Result> {
    return this.#call(signal, (session) => afterEdit(session, parseInput(editedFiles, { files }).files, { signal }));
  }

  check(input: PublishedInput<CheckInput, CheckToolInput> = {}, signal?: AbortSignal): Promise<Result> {
    return this.#call(signal, (session) => runTool(session, 'check', input, { signal }));
  }

  status(): SessionState {
    if (this.#session instanceof Refusal) return { openProblems: 0, uncheckedFiles: 0, servers: [] };
    const { openProblems, uncheckedFiles, servers: usedServerIds } = this.#session.getStatus();
    const servers = this.#sessions
      .getStatus()
      .servers.filter(({ id }) => usedServerIds.includes(id))
      .map(({ name, root, state, pid, lastError, remedy }) => ({ name, root, state, pid, lastError, remedy }));
    return { openProblems, uncheckedFiles, servers };
  }

  async dispose(): Promise<void> {
    const session = this.#session;
    if (session instanceof Refusal) return;
    this.#session = new Refusal('the session was disposed. Create another.');
    await session.dispose();
  }

  async #call(signal: AbortSignal | undefined, task: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      if (signal !== undefined && !(signal instanceof AbortSignal))
        throw new Refusal('the last argument must be an AbortSignal.');
      signal?.throwIfAborted();
      if (this.#session instanceof Refusal) throw this.#session;
      return await task(this.#session);
    } catch (error) {
      if (error instanceof Refusal) return { text: `Refused: ${error.message}`, refused: true };
      throw error;
    }
  }
}

function parseInput<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new Refusal(
    parsed.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': ')).join('; '),
  );
}
