import { type ChildProcess, type ChildProcessWithoutNullStreams, execFile } from 'node:child_process';
import { spawn } from 'cross-spawn';
import type { Launch } from '../config/launch';

const isWindows = process.platform === 'win32';

/** A server's process and its descendants. */
export class ServerProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves to a description of the exit, after stderr has been read. */
  readonly ended: Promise<string>;
  private readonly watchdog: ChildProcess | undefined;
  private isKilled = false;

  constructor(launch: Launch, args: readonly string[], onStderr: (text: string) => void) {
    // A detached child leads a process group that one signal terminates. On Windows, libuv uses a job object instead.
    const options = { cwd: launch.cwd, env: launch.env, detached: !isWindows, windowsHide: true };
    this.child = spawn(launch.program, args, options);
    this.child.stdin.on('error', () => undefined);
    this.child.stderr.setEncoding('utf8').on('data', onStderr);
    this.watchdog = isWindows || this.child.pid === undefined ? undefined : spawnWatchdog(this.child.pid);
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(`could not be run (${error.message})`));
      this.child.once('exit', (code, signal) => {
        this.kill();
        const exitDescription = signal ? `was killed by ${signal}` : `exited with code ${code}`;
        // A descendant that left the group may keep the pipes open indefinitely.
        const closeTimer = setTimeout(resolve, 200, exitDescription);
        this.child.once('close', () => {
          clearTimeout(closeTimer);
          resolve(exitDescription);
        });
      });
    });
    void this.ended.then(() => this.child.stdio.forEach((stream) => stream?.destroy()));
  }

  /** Whether a signal such as SIGSTOP has suspended a process of the group. A busy process is not suspended. */
  isSuspended(): Promise<boolean> {
    const { pid } = this.child;
    if (isWindows || pid === undefined) return Promise.resolve(false);
    const suspendedRow = new RegExp(`^\\s*${pid}\\s+T`, 'm');
    return new Promise((resolve) =>
      execFile('ps', ['-A', '-o', 'pgid=', '-o', 'stat='], (_error, stdout) => resolve(suspendedRow.test(stdout))),
    );
  }

  kill(): void {
    const { pid } = this.child;
    if (pid === undefined || this.isKilled) return;
    this.isKilled = true;
    try {
      if (isWindows)
        spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' }).on('error', () => this.child.kill());
      else process.kill(-pid, 'SIGKILL');
    } catch {
      // The group no longer exists.
    }
    this.watchdog?.kill('SIGKILL');
  }
}

/** Kills the process group when this process closes a pipe, which also happens if it receives SIGKILL. */
function spawnWatchdog(groupId: number): ChildProcess {
  const script = 'read _; kill -s KILL -- "-$0"';
  return spawn('/bin/sh', ['-c', script, String(groupId)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
  }).on('error', () => undefined);
}
