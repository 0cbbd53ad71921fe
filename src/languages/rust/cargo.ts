import { readFile, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { type CheckerProblem, type CheckerProfile, createRange, parseJsonLines } from '../checkerProfile';

/** rustc does not check types or borrows in a crate with an unresolved import, a missing module or a syntax error. */
const BLOCKING_ERROR_CODES = new Set([undefined, 'E0432', 'E0583', 'E0463']);

interface Span {
  readonly file_name: string;
  readonly line_start: number;
  readonly line_end: number;
  readonly column_start: number;
  readonly column_end: number;
  readonly is_primary: boolean;
  readonly label: string | null;
  readonly expansion: { readonly span: Span } | null;
}

const target = z.object({ name: z.string(), src_path: z.string() });
const messageSchema = z.object({
  reason: z.literal('compiler-message'),
  target,
  message: z.object({
    message: z.string(),
    level: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(z.custom<Span>()),
  }),
});
const artifactSchema = z.object({
  reason: z.literal('compiler-artifact'),
  package_id: z.string().regex(/path\+file:/),
  filenames: z.array(z.string()),
});

type CompilerMessage = z.infer<typeof messageSchema>;

export const cargoProfile: CheckerProfile = {
  supersedesServer: true,

  createCommand({ args, cacheDirectory }) {
    const separatorIndex = args.includes('--') ? args.indexOf('--') : args.length;
    const options = ['--message-format=json', '--keep-going', '--quiet'].filter((option) => !args.includes(option));
    return {
      args: args.toSpliced(separatorIndex, 0, ...options),
      // Its own directory also keeps it from waiting for the lock of the user's builds.
      env: { CARGO_TARGET_DIR: cacheDirectory, CARGO_BUILD_BUILD_DIR: cacheDirectory, CARGO_TERM_COLOR: 'never' },
    };
  },

  async parseOutput({ exitCode, stdout, stderr, cwd, cacheDirectory }) {
    const { records } = parseJsonLines(stdout);
    const messages = records.flatMap((record) => messageSchema.safeParse(record).data ?? []);
    const artifacts = records.flatMap((record) => artifactSchema.safeParse(record).data?.filenames[0] ?? []);
    const problems = messages.flatMap((message) => toProblem(message, cwd) ?? []);
    const dependencyFiles = [
      ...(await Promise.all(artifacts.map(findArtifactDependencyFile))),
      ...(await Promise.all(
        listAnalyzedFailedTargets(messages).map((each) => findTargetDependencyFile(each, cwd, cacheDirectory)),
      )),
    ];
    const compiledFiles = new Set((await Promise.all(dependencyFiles.map((file) => listSources(file, cwd)))).flat());
    return {
      problems,
      remainingOutput: stderr,
      findIncompleteReason(file) {
        if (!file.endsWith('.rs') || compiledFiles.has(file)) return undefined;
        return exitCode === 0
          ? 'did not compile this file: no crate includes it, or a feature or `cfg` leaves it out'
          : 'stopped at errors before it had checked this file completely';
      },
    };
  },
};

function toProblem(
  { message: { message, level, code, spans } }: CompilerMessage,
  cwd: string,
): CheckerProblem | undefined {
  const severity = level.startsWith('error') ? 1 : level === 'warning' ? 2 : undefined;
  const primary = spans.find(({ is_primary }) => is_primary);
  if (!severity || (!primary && message.startsWith('aborting due to'))) return undefined;
  // A problem in a macro's expansion belongs to the outermost call. Paths in the workspace are relative.
  let span = primary;
  for (let outer = primary; outer; outer = outer.expansion?.span)
    if (span && (path.isAbsolute(span.file_name) || span.file_name.startsWith('<'))) span = outer;
  return {
    file: span && path.resolve(cwd, span.file_name),
    range: createRange(span?.line_start, span?.column_start, span?.line_end, span?.column_end),
    severity,
    code: code?.code,
    message: primary?.label ? `${message}: ${primary.label}` : message,
  };
}

/** The targets that have errors, and that rustc analysed nevertheless. */
function listAnalyzedFailedTargets(messages: readonly CompilerMessage[]): CompilerMessage['target'][] {
  const errors = messages.filter(({ message }) => message.level === 'error' && message.spans.length > 0);
  return [...Map.groupBy(errors, (each) => each.target.src_path).values()].flatMap((group) =>
    group.some(({ message }) => BLOCKING_ERROR_CODES.has(message.code?.code)) ? [] : (group[0]?.target ?? []),
  );
}

/** rustc lists the files that it read in `<crate>-<hash>.d`, beside the artifact whose path has the same hash. */
async function findArtifactDependencyFile(artifact: string): Promise<string | undefined> {
  const directory = path.dirname(artifact);
  const [, crate, hash] = /^(?:lib)?(.+)(-[\da-f]{16})\b/.exec(path.basename(artifact)) ?? [];
  const names = await readdir(directory).catch(() => []);
  const name = names.find((each) => each.endsWith(crate === undefined ? '.d' : `${hash}.d`));
  return name && path.join(directory, name);
}

/** A failed target has no artifact, so this takes the newest dependency file that starts at the target's root. */
async function findTargetDependencyFile(
  { name, src_path }: CompilerMessage['target'],
  cwd: string,
  targetDirectory: string,
): Promise<string | undefined> {
  const directory = path.join(targetDirectory, 'debug', 'deps');
  const prefix = `${name.replaceAll('-', '_')}-`;
  let newest: { file: string; mtimeMs: number } | undefined;
  for (const entry of await readdir(directory).catch(() => [])) {
    const file = path.join(directory, entry);
    if (!entry.startsWith(prefix) || !entry.endsWith('.d') || (await listSources(file, cwd))[0] !== src_path) continue;
    const { mtimeMs } = await stat(file);
    if (mtimeMs > (newest?.mtimeMs ?? 0)) newest = { file, mtimeMs };
  }
  return newest?.file;
}

/** A dependency file is a Makefile with one empty rule for each source. */
async function listSources(dependencyFile: string | undefined, cwd: string): Promise<string[]> {
  const text = dependencyFile === undefined ? '' : await readFile(dependencyFile, 'utf8').catch(() => '');
  return [...text.matchAll(/^([^#\n].*):\r?$/gm)].map(([, file = '']) =>
    path.resolve(cwd, file.replaceAll('\\ ', ' ')),
  );
}
