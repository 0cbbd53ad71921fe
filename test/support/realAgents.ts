// Codex and Gemini CLI from npm, with an empty environment and home, no telemetry, and a scripted model.
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { applyChanges, planConnect } from '../../src/bridge/connect/plan';
import { getLauncherPath } from '../../src/bridge/launcher';
import { createTemporaryDirectory, writeFiles } from './projects';
import { installNpmPackage } from '../../scripts/support/provision';
import { type Move, startScriptedModel } from './scriptedModel';

interface RealAgent {
  script(): string;
  args: string[];
  settings(url: string): Record<string, string>;
  env(url: string): Record<string, string>;
  replace(file: string, from: string, to: string): Move;
  shell(command: string): Move;
  sightline(tool: string, args: object): Move;
}

export const realAgents = {
  codex: {
    script: () => path.join(installNpmPackage('@openai/codex@0.177.4'), 'bin', 'codex.js'),
    // A person trusts new hooks with /hooks. The sandbox needs kernel features that containers often lack.
    args: ['exec', '--dangerously-bypass-hook-trust', '--sandbox', 'danger-full-access', 'Add a parameter to price.'],
    settings: (url) => ({
      '.codex/config.toml': `model = "gpt-5.5" # A name that Codex knows, or it offers no apply_patch tool.
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}"
wire_api = "responses"
`,
    }),
    env: () => ({}),
    replace: (file, from, to) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch`,
    }),
    shell: (cmd) => ({ name: 'exec_command', args: { cmd, login: false } }),
    sightline: (name, args) => ({ namespace: 'mcp__sightline', name, args }),
  },
  gemini: {
    script: () => path.join(installNpmPackage('@google/gemini-cli@0.72.0'), 'bundle', 'gemini.js'),
    args: ['--yolo', '--model', 'gemini-2.5-flash', '--prompt', 'Add a parameter to price.'],
    settings: () => ({
      '.gemini/settings.json': JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
        tools: { useRipgrep: false },
      }),
    }),
    env: (url) => ({ GEMINI_API_KEY: 'none', GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    replace: (file, from, to) => ({
      name: 'replace',
      args: { file_path: file, old_string: from, new_string: to, instruction: 'Edit' },
    }),
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
    sightline: (name, args) => ({ name: `mcp_sightline_${name}`, args }),
  },
} satisfies Record<string, RealAgent>;

/**
 * Connects the agent as the editor's command does, runs it in `cwd`, and returns each request that it sent to its
 * model.
 */
export async function runRealAgent(name: keyof typeof realAgents, home: string, cwd: string, moves: readonly Move[]) {
  const agent: RealAgent = realAgents[name];
  const script = agent.script();
  const model = await startScriptedModel(moves);
  const userHome = writeFiles(createTemporaryDirectory('user'), agent.settings(model.url));
  try {
    applyChanges(planConnect(name, { userHome, env: {}, launcher: getLauncherPath(home), platform: process.platform }));
    const env = { HOME: userHome, PATH: '/usr/bin:/bin', ...agent.env(model.url) };
    const output = await new Promise<string>((resolve, reject) => {
      const options = { cwd, env, timeout: 100_000 };
      const done = (error: Error | null, stdout: string, stderr: string) =>
        error ? reject(error) : resolve(stdout + stderr);
      execFile(process.execPath, [script, ...agent.args], options, done).stdin!.end();
    });
    return { requests: model.requests, output };
  } finally {
    model.close();
    rmSync(userHome, { recursive: true, force: true, maxRetries: 5 });
  }
}
