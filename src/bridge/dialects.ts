// What each agent calls its hook events and tools, and the replies that it understands.

export const agentNames = ['claude', 'codex', 'gemini', 'cursor', 'copilot', 'vscode'] as const;
export type AgentName = (typeof agentNames)[number];

/** `prompt` begins a turn, and selects the conversation that the following MCP calls of its process belong to. */
export const phases = ['prompt', 'before', 'after', 'stop'] as const;
export type Phase = (typeof phases)[number];

export type Payload = Readonly<Record<string, unknown>>;

export interface Dialect {
  readonly title: string;
  readonly events: Readonly<Record<string, Phase>>;
  /** The tools that can change files. A hook for any other tool, ours included, does nothing. */
  readonly editTools: readonly string[];
  readonly shellTools: readonly string[];
  /** The agent cuts a longer text, or moves it to a file. */
  readonly maxBytes?: number;
  readFields(payload: Payload): PayloadFields;
  formatContextReply(text: string, event: string): object;
  formatStopReply(text: string): object;
}

/** As the agent sent them, not yet validated. */
export interface PayloadFields {
  readonly event: unknown;
  readonly conversation: unknown;
  readonly directory: unknown;
  readonly tool: unknown;
  readonly toolCallId: unknown;
  readonly input: unknown;
  /** False where a stop hook has already blocked this turn's stop, or the user ended it. */
  readonly canBlockStop: boolean;
}

const toolEvents = { PreToolUse: 'before', PostToolUse: 'after', Stop: 'stop' } as const;

const common: Pick<Dialect, 'readFields' | 'formatContextReply' | 'formatStopReply'> = {
  readFields: (payload) => ({
    event: payload.hook_event_name,
    conversation: payload.session_id,
    directory: payload.cwd,
    tool: payload.tool_name,
    toolCallId: payload.tool_use_id,
    input: payload.tool_input,
    canBlockStop: payload.stop_hook_active !== true,
  }),
  formatContextReply: (text, event) => ({ hookSpecificOutput: { hookEventName: event, additionalContext: text } }),
  formatStopReply: (text) => ({ decision: 'block', reason: text }),
};

export const dialects: Readonly<Record<AgentName, Dialect>> = {
  claude: {
    ...common,
    title: 'Claude Code',
    // A command that changes files and then exits with an error is a failure to Claude Code.
    events: { UserPromptSubmit: 'prompt', ...toolEvents, PostToolUseFailure: 'after' },
    editTools: ['Edit', 'Write'],
    shellTools: ['Bash', 'PowerShell'],
    maxBytes: 9500,
  },
  codex: {
    ...common,
    title: 'Codex',
    events: { UserPromptSubmit: 'prompt', ...toolEvents },
    editTools: ['apply_patch'],
    shellTools: ['Bash'],
    maxBytes: 9500,
  },
  gemini: {
    ...common,
    title: 'Gemini CLI',
    events: { BeforeAgent: 'prompt', BeforeTool: 'before', AfterTool: 'after', AfterAgent: 'stop' },
    editTools: ['replace', 'write_file'],
    shellTools: ['run_shell_command'],
    formatStopReply: (text) => ({ decision: 'deny', reason: text }),
  },
  cursor: {
    title: 'Cursor',
    events: { beforeSubmitPrompt: 'prompt', preToolUse: 'before', postToolUse: 'after', stop: 'stop' },
    editTools: ['Write', 'Delete'],
    shellTools: ['Shell'],
    readFields: (payload) => ({
      ...common.readFields(payload),
      conversation: payload.conversation_id,
      // Only some events carry `cwd`, and a user's own hooks run in the directory of their configuration.
      directory: Array.isArray(payload.workspace_roots) ? payload.workspace_roots[0] : undefined,
      canBlockStop: payload.status === 'completed',
    }),
    formatContextReply: (text) => ({ additional_context: text }),
    formatStopReply: (text) => ({ followup_message: text }),
  },
  copilot: {
    ...common,
    title: 'Copilot CLI',
    events: { userPromptSubmitted: 'prompt', preToolUse: 'before', postToolUse: 'after', agentStop: 'stop' },
    editTools: ['edit', 'create', 'apply_patch', 'str_replace_editor'],
    shellTools: ['bash', 'powershell'],
    maxBytes: 9500,
    // VS Code runs Copilot CLI's hook files too. Its payloads have no `sessionId`, so they are left to the `vscode`
    // hook.
    readFields: (payload) => ({
      ...common.readFields(payload),
      event: inferCopilotEvent(payload),
      conversation: payload.sessionId,
      tool: payload.toolName,
      input: payload.toolArgs,
    }),
    formatContextReply: (text) => ({ additionalContext: text }),
  },
  vscode: {
    ...common,
    title: 'VS Code chat',
    events: { UserPromptSubmit: 'prompt', ...toolEvents },
    editTools: [
      'create_file',
      'replace_string_in_file',
      'multi_replace_string_in_file',
      'insert_edit_into_file',
      'apply_patch',
    ],
    shellTools: ['run_in_terminal', 'send_to_terminal', 'run_task', 'create_and_run_task', 'vscode_renameSymbol'],
    formatStopReply: (text) => ({ hookSpecificOutput: { hookEventName: 'Stop', decision: 'block', reason: text } }),
  },
};

/** Copilot CLI's payloads do not name their event. */
function inferCopilotEvent(payload: Payload): string | undefined {
  if ('toolName' in payload) return 'toolResult' in payload ? 'postToolUse' : 'preToolUse';
  if ('stopReason' in payload) return 'agentStop';
  return 'prompt' in payload ? 'userPromptSubmitted' : undefined;
}
