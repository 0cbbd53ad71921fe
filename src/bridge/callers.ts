import { LRUCache } from 'lru-cache';
import { isInside } from '../base/paths';
import { dialects } from './dialects';
import { findAgentProcess } from './processes';
import type { HookRequest, ToolRequest } from './protocol';
import { findLinkedWorktree } from './worktree';

/** The session that a request belongs to. */
export interface Caller {
  readonly id: string;
  readonly agent: string;
  readonly root: string;
}

interface Conversation {
  readonly id: string;
  readonly roots: string[];
  agent: string;
  /** The process that its hooks last came from. Undefined while only MCP calls have been seen. */
  process?: string;
}

/**
 * Joins an agent's MCP calls, which name only their process, with its hooks, which name a conversation. A process's
 * calls belong to the conversation of its latest hook.
 */
export class Callers {
  private readonly byName = new LRUCache<string, Conversation>({ max: 1000 });
  private readonly byProcess = new LRUCache<string, Conversation>({ max: 1000 });

  resolveToolCaller(request: ToolRequest): Caller {
    const conversation = this.byProcess.get(request.process) ?? {
      id: request.process,
      roots: [],
      agent: request.client,
    };
    this.byProcess.set(request.process, conversation);
    return createCaller(conversation, request.folder);
  }

  async resolveHookCaller(request: HookRequest): Promise<Caller> {
    const name = `${request.agent}:${request.conversation}`;
    // A conversation can be resumed in another process, and it then begins with a prompt.
    const known = request.phase === 'prompt' ? undefined : this.byName.get(name)?.process;
    const process = known ?? (await findAgentProcess(request.parent)).key;
    const conversation = this.byName.get(name) ?? this.createConversation(name, process);
    conversation.process = process;
    conversation.agent = dialects[request.agent].title;
    this.byName.set(name, conversation);
    this.byProcess.set(process, conversation);
    return createCaller(conversation, request.folder);
  }

  /**
   * A process's first conversation is named after the process, so its id is the same whether a hook or a call came
   * first.
   */
  private createConversation(name: string, process: string): Conversation {
    const current = this.byProcess.get(process);
    if (current && current.process === undefined) return current;
    return { id: current ? name : process, roots: [], agent: '' };
  }
}

/**
 * An agent that moves into a subdirectory keeps its session. One that leaves its root, or enters a worktree, needs
 * another.
 */
function createCaller({ id, agent, roots }: Conversation, directory: string): Caller {
  const containsDirectory = (root: string): boolean =>
    root === directory || (isInside(root, directory) && isInside(findLinkedWorktree(directory)?.root ?? root, root));
  // A later root is never inside an earlier one that contains `directory`, so the last match is the outermost.
  const root = roots.findLast(containsDirectory) ?? directory;
  if (!roots.includes(root)) roots.push(root);
  return { id: `${id}:${root}`, agent, root };
}
