import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const TIMEOUT_MS = 20_000;

/**
 * Reads the content at HEAD of each file under `root` that differs from it or is in `additionalFiles`, and that
 * `filter` accepts. The content is null if HEAD lacks the file. Returns undefined if git tracks nothing in `root`.
 */
export async function readChangedFilesAtHead(
  root: string,
  filter: (file: string) => boolean,
  additionalFiles: readonly string[],
): Promise<Map<string, Buffer | null> | undefined> {
  try {
    const [tracked, modified, untracked] = await Promise.all([
      runGit(root, ['ls-tree', '--name-only', 'HEAD']),
      runGit(root, ['diff-index', '--name-only', '--relative', '--no-renames', '--ignore-submodules', '-z', 'HEAD']),
      runGit(root, ['ls-files', '--others', '--exclude-standard', '-z']),
    ]);
    if (tracked.length === 0) return undefined;
    const names = `${modified.toString()}${untracked.toString()}`.split('\0').filter(Boolean);
    const files = [...new Set([...names.map((name) => path.join(root, name)), ...additionalFiles])].filter(
      (file) => filter(file) && !file.includes('\n'),
    );
    const objectNames = files.map((file) => `HEAD:./${path.relative(root, file).replaceAll(path.sep, '/')}\n`);
    return parseBatchOutput(files, await runGit(root, ['cat-file', '--batch'], objectNames.join('')));
  } catch {
    return undefined;
  }
}

export async function runGit(cwd: string, args: readonly string[], input = ''): Promise<Buffer> {
  // A repository's configuration may name a file system monitor program, which a read-only tool must not run.
  const execution = promisify(execFile)('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
    cwd,
    encoding: 'buffer',
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
  });
  execution.child.stdin?.on('error', () => undefined).end(input);
  return (await execution).stdout;
}

function parseBatchOutput(files: readonly string[], output: Buffer): Map<string, Buffer | null> {
  const objects = new Map<string, Buffer | null>();
  let offset = 0;
  for (const file of files) {
    const headerEnd = output.indexOf('\n', offset);
    const size = /^[0-9a-f]+ \w+ (\d+)$/.exec(output.toString('utf8', offset, headerEnd))?.[1];
    offset = headerEnd + 1;
    objects.set(file, size === undefined ? null : output.subarray(offset, offset + Number(size)));
    if (size !== undefined) offset += Number(size) + 1;
  }
  return objects;
}
