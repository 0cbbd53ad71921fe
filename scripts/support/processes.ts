import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly command: string;
}

/**
 * Every live process. A zombie is not one: in a container, nothing may ever reap it. Needs `ps`, so not for Windows.
 */
export function listLiveProcesses(): Process[] {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return [...rows.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)].map((row) => ({
    pid: +row[1]!,
    parent: +row[2]!,
    command: row[3]!,
  }));
}

export function isRunning(pid: number): boolean {
  return listLiveProcesses().some((each) => each.pid === pid);
}

export async function waitForExit(pid: number, timeoutMs = 60_000): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (isRunning(pid)) {
    if (performance.now() > deadline) throw new Error(`Process ${pid} is still running after ${timeoutMs} ms.`);
    await sleep(50);
  }
}

export function listDescendants(pid: number, all = listLiveProcesses()): Process[] {
  const children = all.filter((each) => each.parent === pid && !each.command.startsWith('ps '));
  return children.flatMap((child) => [child, ...listDescendants(child.pid, all)]);
}
