import path from 'node:path';
import type { Finding } from '../../config/findings';
import type { Probe } from '../../config/report';
import type { SessionManager } from '../../session/manager';
import { runTool } from '../../tools/registry';

/** Queries one file on a new server process, as an agent would. The agents' own servers are not affected. */
export async function probeServer(
  sessions: SessionManager,
  { resolution, files }: Finding,
  signal: AbortSignal,
): Promise<Probe> {
  const filePath = pickSampleFile(files);
  const { name, fields } = resolution.entry;
  const session = sessions.open({ agent: 'Doctor', view: 'disk', private: true });
  try {
    const startTime = performance.now();
    const operation = fields.diagnostics === false ? 'documentSymbol' : 'diagnostics';
    const { text, refused } = await runTool(session, 'lsp', { operation, filePath }, { signal });
    const seconds = ((performance.now() - startTime) / 1000).toFixed(1);
    if (fields.role === 'checker') {
      const cause = text
        .split('\n')
        .find((line) => /^(Unverified|Incomplete): /.test(line) && line.includes(`${name} `));
      if (refused || cause) return { outcome: 'partial', detail: cause ?? text };
      return { outcome: 'works', detail: `ran and answered for ${path.basename(filePath)} in ${seconds} s` };
    }
    // The editor backend answers for a server that is down, so a response alone does not show that the server works.
    const usedServerIds = session.getStatus().servers;
    const server = sessions.getStatus().servers.find((each) => usedServerIds.includes(each.id) && each.name === name);
    if (server?.state !== 'running') return { outcome: 'fails', detail: server?.lastError ?? text };
    const warning = refused ? text : /^(Unverified|Incomplete): .*/m.exec(text)?.[0];
    if (warning)
      return {
        outcome: 'partial',
        detail: `it started, but for ${path.basename(filePath)} an agent would read:\n${warning}`,
      };
    return { outcome: 'works', detail: `started and answered for ${path.basename(filePath)} in ${seconds} s` };
  } finally {
    await session.dispose();
  }
}

/** Files at either end of the order tend to be scripts and settings that belong to no project. */
function pickSampleFile(files: readonly string[]): string {
  return files[Math.floor(files.length / 2)] ?? '';
}
