// Where each terminal agent keeps a user's MCP servers and hooks, and what Sightline's entries look like there.
import path from 'node:path';
import { type AgentName, dialects } from '../dialects';
import { quoteShellArgument } from '../launcher';

export type TerminalAgent = Exclude<AgentName, 'vscode'>;

export interface UserEnvironment {
  readonly userHome: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly launcher: string;
  readonly platform: NodeJS.Platform;
}

export interface AgentSetup {
  readonly serversFile: string;
  readonly hooksFile: string;
  /** Fields that the agent requires on an MCP server, beside its command. */
  readonly serverFields?: object;
  /** Whether the hooks file must state `"version": 1`. */
  readonly isVersioned?: boolean;
  /** One item of an event's list. Events that concern no tool have no matcher. */
  createHook(command: string, matcher: string | undefined): object;
  readonly nextStep: string;
}

const HOOK_TIMEOUT_SECONDS = 60;

export function getAgentSetup(agent: TerminalAgent, { userHome, env }: UserEnvironment): AgentSetup {
  const createHookGroup = (command: string, matcher: string | undefined, timeout = HOOK_TIMEOUT_SECONDS): object => ({
    ...(matcher && { matcher }),
    hooks: [{ type: 'command', command, timeout }],
  });
  const nextStep = `Restart ${dialects[agent].title} to pick it up.`;

  switch (agent) {
    case 'claude':
      return {
        serversFile: path.join(env.CLAUDE_CONFIG_DIR || userHome, '.claude.json'),
        hooksFile: path.join(env.CLAUDE_CONFIG_DIR || path.join(userHome, '.claude'), 'settings.json'),
        serverFields: { type: 'stdio' },
        createHook: createHookGroup,
        nextStep,
      };
    case 'codex': {
      const directory = env.CODEX_HOME || path.join(userHome, '.codex');
      return {
        serversFile: path.join(directory, 'config.toml'),
        hooksFile: path.join(directory, 'hooks.json'),
        createHook: createHookGroup,
        nextStep: 'Restart Codex, then run /hooks there to trust the new hooks.',
      };
    }
    case 'gemini': {
      const file = path.join(env.GEMINI_CLI_HOME || userHome, '.gemini', 'settings.json');
      return {
        serversFile: file,
        hooksFile: file,
        createHook: (command, matcher) => createHookGroup(command, matcher, HOOK_TIMEOUT_SECONDS * 1000),
        nextStep,
      };
    }
    case 'cursor':
      return {
        serversFile: path.join(userHome, '.cursor', 'mcp.json'),
        hooksFile: path.join(userHome, '.cursor', 'hooks.json'),
        serverFields: { type: 'stdio' },
        isVersioned: true,
        createHook: (command, matcher) => ({ command, ...(matcher && { matcher }), timeout: HOOK_TIMEOUT_SECONDS }),
        nextStep,
      };
    case 'copilot': {
      const directory = env.COPILOT_HOME || path.join(userHome, '.copilot');
      return {
        serversFile: path.join(directory, 'mcp-config.json'),
        hooksFile: path.join(directory, 'hooks', 'sightline.json'),
        serverFields: { type: 'local', tools: ['*'] },
        isVersioned: true,
        createHook: (command, matcher) => ({
          type: 'command',
          command,
          ...(matcher && { matcher }),
          timeoutSec: HOOK_TIMEOUT_SECONDS,
        }),
        nextStep,
      };
    }
  }
}

export function getServerLaunch({ launcher, platform }: UserEnvironment): { command: string; args: string[] } {
  return platform === 'win32'
    ? { command: 'cmd', args: ['/d', '/c', `${launcher}.cmd`, 'mcp'] }
    : { command: launcher, args: ['mcp'] };
}

/** Exits 0 even once the launcher is deleted: Copilot CLI refuses a tool call whose hook fails. */
export function getHookCommand(agent: TerminalAgent, { launcher, platform }: UserEnvironment): string {
  if (platform !== 'win32') return `${quoteShellArgument(launcher)} hook ${agent} || true`;
  // On Windows, Claude Code runs hooks in Git Bash. The others use PowerShell or cmd, and this form suits both.
  if (agent === 'claude') return `${quoteShellArgument(launcher.replaceAll('\\', '/'))} hook ${agent} || true`;
  return `cmd /d /c if exist "${launcher}.cmd" "${launcher}.cmd" hook ${agent}`;
}
