// What version 0.1.0 stored, as it wrote it. Never regenerate these values from the current sources.

export const launcher = '/home/user/.sightline/bin/sightline';

/** The files that Connect an Agent wrote under the home directory. */
export const agentFiles = {
  claude: {
    '.claude.json': {
      mcpServers: { sightline: { type: 'stdio', command: '/home/user/.sightline/bin/sightline', args: ['mcp'] } },
    },
    '.claude/settings.json': {
      hooks: {
        UserPromptSubmit: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook claude || true', timeout: 60 },
            ],
          },
        ],
        PreToolUse: [
          {
            matcher: '^(Edit|Write|Bash|PowerShell)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook claude || true', timeout: 60 },
            ],
          },
        ],
        PostToolUse: [
          {
            matcher: '^(Edit|Write|Bash|PowerShell)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook claude || true', timeout: 60 },
            ],
          },
        ],
        Stop: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook claude || true', timeout: 60 },
            ],
          },
        ],
        PostToolUseFailure: [
          {
            matcher: '^(Edit|Write|Bash|PowerShell)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook claude || true', timeout: 60 },
            ],
          },
        ],
      },
    },
  },
  codex: {
    '.codex/config.toml':
      '[mcp_servers.sightline]\ncommand = "/home/user/.sightline/bin/sightline"\nargs = [ "mcp" ]\n',
    '.codex/hooks.json': {
      hooks: {
        UserPromptSubmit: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook codex || true', timeout: 60 },
            ],
          },
        ],
        PreToolUse: [
          {
            matcher: '^(apply_patch|Bash)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook codex || true', timeout: 60 },
            ],
          },
        ],
        PostToolUse: [
          {
            matcher: '^(apply_patch|Bash)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook codex || true', timeout: 60 },
            ],
          },
        ],
        Stop: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook codex || true', timeout: 60 },
            ],
          },
        ],
      },
    },
  },
  gemini: {
    '.gemini/settings.json': {
      mcpServers: { sightline: { command: '/home/user/.sightline/bin/sightline', args: ['mcp'] } },
      hooks: {
        BeforeAgent: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook gemini || true', timeout: 60000 },
            ],
          },
        ],
        BeforeTool: [
          {
            matcher: '^(replace|write_file|run_shell_command)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook gemini || true', timeout: 60000 },
            ],
          },
        ],
        AfterTool: [
          {
            matcher: '^(replace|write_file|run_shell_command)$',
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook gemini || true', timeout: 60000 },
            ],
          },
        ],
        AfterAgent: [
          {
            hooks: [
              { type: 'command', command: '/home/user/.sightline/bin/sightline hook gemini || true', timeout: 60000 },
            ],
          },
        ],
      },
    },
  },
  cursor: {
    '.cursor/mcp.json': {
      mcpServers: { sightline: { type: 'stdio', command: '/home/user/.sightline/bin/sightline', args: ['mcp'] } },
    },
    '.cursor/hooks.json': {
      version: 1,
      hooks: {
        beforeSubmitPrompt: [{ command: '/home/user/.sightline/bin/sightline hook cursor || true', timeout: 60 }],
        preToolUse: [
          {
            command: '/home/user/.sightline/bin/sightline hook cursor || true',
            matcher: '^(Write|Delete|Shell)$',
            timeout: 60,
          },
        ],
        postToolUse: [
          {
            command: '/home/user/.sightline/bin/sightline hook cursor || true',
            matcher: '^(Write|Delete|Shell)$',
            timeout: 60,
          },
        ],
        stop: [{ command: '/home/user/.sightline/bin/sightline hook cursor || true', timeout: 60 }],
      },
    },
  },
  copilot: {
    '.copilot/mcp-config.json': {
      mcpServers: {
        sightline: { type: 'local', tools: ['*'], command: '/home/user/.sightline/bin/sightline', args: ['mcp'] },
      },
    },
    '.copilot/hooks/sightline.json': {
      version: 1,
      hooks: {
        userPromptSubmitted: [
          { type: 'command', command: '/home/user/.sightline/bin/sightline hook copilot || true', timeoutSec: 60 },
        ],
        preToolUse: [
          {
            type: 'command',
            command: '/home/user/.sightline/bin/sightline hook copilot || true',
            matcher: '^(edit|create|apply_patch|str_replace_editor|bash|powershell)$',
            timeoutSec: 60,
          },
        ],
        postToolUse: [
          {
            type: 'command',
            command: '/home/user/.sightline/bin/sightline hook copilot || true',
            matcher: '^(edit|create|apply_patch|str_replace_editor|bash|powershell)$',
            timeoutSec: 60,
          },
        ],
        agentStop: [
          { type: 'command', command: '/home/user/.sightline/bin/sightline hook copilot || true', timeoutSec: 60 },
        ],
      },
    },
  },
};

export const projectServers = {
  plain: { command: 'plain-ls', extensionToLanguage: { '.plain': 'plain' } },
  full: {
    command: 'full-ls',
    args: ['--stdio'],
    extensionToLanguage: { '.full': 'full' },
    env: { B: '2', A: '1' },
    initializationOptions: { z: 1, a: [true] },
    settings: { full: { strict: true } },
    rootMarkers: ['full.toml'],
  },
};

/** The workspace state after the user allowed the first of `projectServers` and denied the second. */
export const workspaceState = {
  'approval:c63e4ec698e8384f6ce01d13b4394c8e60e9d7272305faad72825d9c2d1f7db9': true,
  'approval:a1080ac1cce4a57327a184fc050d434f186416c62b1134a2ad39d22f6e76611e': false,
};

/** The global state after "never" for Python and one ignored offer. */
export const globalState = { 'offers.ignored': 1, 'offers.never:Python': true };
