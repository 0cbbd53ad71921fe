// An agent's MCP server and its hooks are children of one process, with shells and launchers in between.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

export interface AgentProcess {
  readonly pid: number;
  /** Includes the start time, since process ids are reused. */
  readonly key: string;
}

interface ProcessInfo {
  readonly parent: number;
  readonly started: string;
  readonly name: string;
}

const WRAPPER_NAME_PATTERN =
  /^-?((ba|da|z|k|a|fi|c|tc)?sh|nu|env|cmd|powershell|pwsh|npx|npm( .*)?|sightline)(\.exe)?$/i;

/** The nearest process, from this one upwards, that is not a shell or launcher. */
export async function findAgentProcess(pid: number): Promise<AgentProcess> {
  // The process may have exited, or be outside this process namespace.
  const info = await readProcessInfo(pid).catch(() => undefined);
  if (info && info.parent > 1 && WRAPPER_NAME_PATTERN.test(info.name)) return findAgentProcess(info.parent);
  return { pid, key: `${pid}@${info?.started ?? ''}` };
}

async function readProcessInfo(pid: number): Promise<ProcessInfo | undefined> {
  if (process.platform === 'linux') {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const nameEnd = stat.lastIndexOf(')');
    const fields = stat.slice(nameEnd + 2).split(' ');
    return { parent: Number(fields[1]), started: fields[19] ?? '', name: stat.slice(stat.indexOf('(') + 1, nameEnd) };
  }
  const run = promisify((await import('node:child_process')).execFile);
  const options = { timeout: 3000, windowsHide: true, env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' } };
  const query =
    `$p = Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}'; ` +
    "'{0} {1} {2}' -f $p.ParentProcessId, $p.CreationDate.Ticks, $p.Name";
  const { stdout } = await (process.platform === 'win32'
    ? run('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', query], options)
    : run('/bin/ps', ['-o', 'ppid=', '-o', 'lstart=', '-o', 'comm=', '-p', String(pid)], options));
  const [, parent, started = '', name = ''] = /^(\d+)\s+(\d+|.*?:\d\d \d{4})\s+(.+)$/.exec(stdout.trim()) ?? [];
  return parent ? { parent: Number(parent), started, name: path.basename(name) } : undefined;
}
