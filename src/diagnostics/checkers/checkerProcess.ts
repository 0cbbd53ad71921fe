import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { formatSeconds, runWithTimeout } from '../../base/async';
import { ServerFailure } from '../../base/languageService';
import { isInside } from '../../base/paths';
import type { CheckerLaunch } from '../../config/launch';
import type { CheckerOutput, CheckerProblem, CheckerReport } from '../../languages/checkerProfile';
import { redactSecrets } from '../../servers/log';
import { ServerProcess } from '../../servers/process';
import { parseOutput } from './outputFormats';

const MAX_OUTPUT_LENGTH = 64 * 1024 * 1024;
const MAX_FAILURE_LINES = 6;
const MAX_FAILURE_LENGTH = 340;

/** One run's findings, with the paths of the project. */
export interface CheckerResult {
  readonly problemsByFile: ReadonlyMap<string, readonly CheckerProblem[]>;
  /** Describes a failure that has no location in the project. */
  readonly failure: string | undefined;
  findIncompleteReason(file: string): string | undefined;
}

export interface RunLocation {
  /** The workspace root, or its copy. */
  readonly directory: string;
  readonly cacheDirectory: string;
  readonly replacedFiles: ReadonlyMap<string, string>;
}

/** Runs a checker once. Rejects with a `ServerFailure` if it could not run to its end. */
export async function runChecker(
  launch: CheckerLaunch,
  { directory, cacheDirectory, replacedFiles }: RunLocation,
  signal: AbortSignal,
): Promise<CheckerResult> {
  const { workspaceRoot, profile, format } = launch.checker;
  const toRunPath = (file: string): string => rebasePath(file, workspaceRoot, directory);
  const cwd = toRunPath(launch.cwd);
  const args = launch.args.map((argument) => argument.replaceAll(workspaceRoot, () => directory));
  await mkdir(cacheDirectory, { recursive: true });
  const command = profile?.createCommand({ args, env: launch.env, cwd, cacheDirectory, replacedFiles });
  // A script in the project may find the sources relative to its own path.
  const program = existsSync(toRunPath(launch.program)) ? toRunPath(launch.program) : launch.program;
  const env = { ...launch.env, ...command?.env, PWD: cwd };
  const output = await captureOutput({ ...launch, program, cwd, env }, command?.args ?? args, signal);
  const report = profile ? await profile.parseOutput({ ...output, cacheDirectory }) : parseOutput(format, output);
  return createResult(launch, directory, output, report);
}

async function captureOutput(
  launch: CheckerLaunch,
  args: readonly string[],
  signal: AbortSignal,
): Promise<CheckerOutput> {
  const { name, requestTimeout, cwd } = launch;
  signal.throwIfAborted();
  const streams = { stdout: '', stderr: '' };
  let isTruncated = false;
  const appendOutput = (stream: keyof typeof streams, text: string): void => {
    isTruncated ||= streams[stream].length > MAX_OUTPUT_LENGTH;
    if (isTruncated) checkerProcess.kill();
    else streams[stream] += text;
  };
  const checkerProcess = new ServerProcess(launch, args, (text) => appendOutput('stderr', text));
  const { child, ended } = checkerProcess;
  child.stdout.setEncoding('utf8').on('data', (text: string) => appendOutput('stdout', text));
  child.stdin.end();
  const createTimeoutError = (): Error =>
    new ServerFailure(
      'timedOut',
      `${name} did not finish within ${formatSeconds(requestTimeout)}`,
      `Raise its "requestTimeout", or run it yourself.`,
    );
  try {
    const description = await runWithTimeout(requestTimeout, createTimeoutError, [signal], () => ended);
    if (isTruncated) throw new ServerFailure('noEvidence', `${name} printed more than 64 MiB`);
    if (child.exitCode === null || child.pid === undefined)
      throw new ServerFailure('crashed', `${name} ${description}`);
    return { ...streams, exitCode: child.exitCode, cwd };
  } finally {
    checkerProcess.kill();
    await ended;
  }
}

function createResult(
  { name, secrets, checker: { workspaceRoot } }: CheckerLaunch,
  directory: string,
  { exitCode }: CheckerOutput,
  report: CheckerReport,
): CheckerResult {
  const normalizeText = (text: string): string =>
    redactSecrets(
      text.replaceAll(directory, () => workspaceRoot),
      secrets,
    );
  // A compiler reports a problem in a shared file once for each target.
  const problems = new Map(
    report.problems.map((problem) => {
      const file = problem.file && rebasePath(problem.file, directory, workspaceRoot);
      const normalized = { ...problem, file, source: name, message: normalizeText(problem.message) };
      return [JSON.stringify([file, problem.range.start, problem.code, normalized.message]), normalized];
    }),
  );
  const { located = [], unlocated = [] } = Object.groupBy(problems.values(), ({ file }) =>
    file !== undefined && isInside(workspaceRoot, file) ? 'located' : 'unlocated',
  );
  const isError = ({ severity }: CheckerProblem): boolean => severity === 1;
  const unlocatedErrors = unlocated.filter(isError).map(({ message }) => message);
  // A linter may fail because of a warning. A build that warns and then fails also prints why.
  const mentionsError = /\b(error|failed|fatal)\b|\*\*\*/i.test(report.remainingOutput);
  const isExplained = located.some(isError) || (located.length > 0 && !mentionsError);
  const hasFailed = report.isMalformed === true || unlocatedErrors.length > 0 || (exitCode !== 0 && !isExplained);
  const detail = summarizeOutput(unlocatedErrors.join('\n') || normalizeText(report.remainingOutput));
  return {
    problemsByFile: Map.groupBy(located, ({ file }) => file ?? ''),
    failure: hasFailed ? `${name} failed (exit code ${exitCode})${detail && `: ${detail}`}` : undefined,
    findIncompleteReason(file) {
      const reason = report.findIncompleteReason?.(rebasePath(file, workspaceRoot, directory));
      return reason && `${name} ${reason}`;
    },
  };
}

/** Omits temporary file names and addresses, so that the same failure has the same text in each run. */
function summarizeOutput(text: string): string {
  const lines = text
    .split('\n')
    .map((line) =>
      line
        .trim()
        .replace(/\s+/g, ' ')
        .slice(0, 2 * MAX_FAILURE_LENGTH),
    )
    .map((line) => line.replace(/\S*[/\\]te?mp[/\\][^\s/\\]+\.o(bj)?\b:? ?|:?\(\.\S+\+0x[\da-f]+\)/gi, ''))
    .filter(Boolean);
  const start = lines.findIndex((line) => /\b(error|failed|fatal|undefined|multiple|cannot|not)\b/i.test(line));
  const selected = start < 0 ? lines.slice(-MAX_FAILURE_LINES) : lines.slice(start, start + MAX_FAILURE_LINES);
  return selected.join('; ').slice(0, MAX_FAILURE_LENGTH);
}

function rebasePath(file: string, from: string, to: string): string {
  return isInside(from, file) ? path.join(to, path.relative(from, file)) : file;
}
