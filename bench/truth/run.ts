// Makes a project's edits through the tools, and judges the results of each.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import type { ReportedProblem, ToolResult } from '../../src/base/result';
import { commitAll } from '../../test/support/projects';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { Random } from '../random';
import { runCachedChecker } from './checkers';
import { type Claim, type Judgement, judgeStep, type ProjectState } from './judgement';
import { applyWrites, type Edit, type Files, readProjectFiles } from './project';
import { IGNORED_DIRECTORY } from './shapes/moduleGraph';
import type { Subject } from './subjects';

/** `edit`: the edit tool. `write`: plain writes. `early write`: plain writes before the session's first call. */
type Method = 'edit' | 'write' | 'early write';

/** The edits are split into sessions by repeating this schedule. */
const SESSION_SCHEDULE: { method: Method; editCount: number }[] = [
  { method: 'edit', editCount: 1 },
  { method: 'edit', editCount: 5 },
  { method: 'write', editCount: 2 },
  { method: 'edit', editCount: 3 },
  { method: 'early write', editCount: 1 },
  { method: 'edit', editCount: 4 },
];

export interface Verdict extends Judgement {
  title: string;
  sessionNumber: number;
  method: Method;
  isUndo: boolean;
  /** The text of both results. */
  text: string;
  editMilliseconds: number | undefined;
  checkMilliseconds: number;
  isCheckUnverified: boolean;
}

export interface RunOptions {
  seed: string;
  editCount: number;
  /** Judges only the edits whose title contains this. */
  grep?: string;
  /** Judges only the edits of this session. */
  sessionNumber?: number;
  /** `file` leaves dependents out, which shows that the judge can fail. */
  scope?: string;
  /** Replaces the product's own timeout for an edit. */
  editTimeoutMs?: number;
  onVerdict?(verdict: Verdict): void;
}

export async function runSubject(subject: Subject, options: RunOptions): Promise<Verdict[]> {
  const project = subject.createProject(options.editCount, new Random(`${options.seed} ${subject.name}`));
  const { root, isCumulative, forceTrackedFiles = [] } = project;
  commitAll(root);
  for (const file of forceTrackedFiles) execFileSync('git', ['add', '--force', file], { cwd: root });
  commitAll(root);
  const entry = { diagnosticWaitTimeout: options.editTimeoutMs };
  const workbench = await openWorkbench({ root, server: subject.server, entry, servers: subject.getServers?.() });
  const getState = async (files: Files): Promise<ProjectState> => {
    const { problems, isPartial } = await runCachedChecker(subject.checker, root, files);
    // Sightline follows imports through git-ignored files, and does not report their own problems.
    return { files, isPartial, problems: problems.filter(({ file }) => !file.includes(`${IGNORED_DIRECTORY}/`)) };
  };
  const verdicts: Verdict[] = [];
  let files: Files = readProjectFiles(root);
  let sessionCount = 0;

  async function runSession(edits: Edit[], sessionNumber: number, method: Method): Promise<void> {
    let session: Workbench['session'] | undefined;
    let sessionStart!: ProjectState;

    async function runStep({ title, writes }: Edit, isUndo: boolean): Promise<ToolResult> {
      const before = await getState(files);
      const { edit, check, ...timings } = await applyEdit(workbench, session!, method, writes, options.scope);
      files = applyWrites(files, writes);
      const step = { sessionStart, before, after: await getState(files), isUndo };
      const claims = { edit: edit && toClaim(edit, root, subject), check: toClaim(check, root, subject) };
      const verdict = {
        ...judgeStep(step, claims, subject.checker),
        ...(subject.getServers && { stageOneMissedFiles: undefined }),
        ...timings,
        title: isUndo ? `undo: ${title}` : title,
        sessionNumber,
        method,
        isUndo,
        text: `${edit ? `--- edit\n${edit.text}\n` : ''}--- check\n${check.text}`,
        isCheckUnverified: claims.check.isUnverified,
      };
      verdicts.push(verdict);
      options.onVerdict?.(verdict);
      return check;
    }

    for (const edit of edits) {
      const isSelected =
        edit.title.includes(options.grep ?? '') && sessionNumber === (options.sessionNumber ?? sessionNumber);
      if (!isSelected && !isCumulative) continue;
      let canContinue = false;
      if (isSelected) {
        if (!session) {
          if (isCumulative) commitAll(root);
          sessionStart = await getState(files);
          if (sessionCount++ === 0) await startServer(workbench, files);
          session = workbench.sessions.open({ id: `session ${sessionCount}`, agent: 'benchmark', view: 'disk' });
          if (method === 'write') await workbench.run('check', {}, session);
        }
        const undoWrites = Object.fromEntries(Object.keys(edit.writes).map((file) => [file, files.get(file) ?? null]));
        const check = await runStep(edit, false);
        canContinue = isCumulative
          ? !isUnverified(check)
          : (await runStep({ ...edit, writes: undoWrites }, true)).verdict?.kind === 'clean';
      } else {
        writeToDisk(workbench, edit.writes);
        files = applyWrites(files, edit.writes);
      }
      // What one step leaves unreported must not be counted against the next.
      if (!canContinue) session = void (await session?.dispose());
    }
    await session?.dispose();
  }

  try {
    const remainingEdits = [...project.edits];
    for (let index = 0; remainingEdits.length > 0; index++) {
      const { method, editCount } = SESSION_SCHEDULE[index % SESSION_SCHEDULE.length]!;
      await runSession(remainingEdits.splice(0, editCount), index + 1, method);
    }
    return verdicts;
  } finally {
    await workbench.dispose();
    rmSync(root, { recursive: true, force: true });
  }
}

/** The workbench's own session keeps the server running between the others, so that every edit is warm. */
async function startServer(workbench: Workbench, files: Files): Promise<void> {
  const filePath = files.keys().find((file) => /\.(ts|c?js|py|go|rs|c)$/.test(file));
  await workbench.call('lsp', { operation: 'diagnostics', filePath });
}

async function applyEdit(
  workbench: Workbench,
  session: Workbench['session'],
  method: Method,
  writes: Edit['writes'],
  scope?: string,
) {
  const runTimed = async (tool: string, input: object) => {
    const startTime = performance.now();
    const result = await workbench.run(tool, input, session);
    if (result.refused) throw new Error(`${tool} on ${Object.keys(writes).join(', ')}: ${result.text}`);
    return { result, milliseconds: performance.now() - startTime };
  };
  const edits = Object.entries(writes).map(([filePath, content]) =>
    content === null ? { filePath, delete: true } : { filePath, content },
  );
  if (method !== 'edit') writeToDisk(workbench, writes);
  const edit = method === 'edit' ? await runTimed('edit', { edits, scope }) : undefined;
  const check = await runTimed('check', { scope });
  return {
    edit: edit?.result,
    check: check.result,
    editMilliseconds: edit?.milliseconds,
    checkMilliseconds: check.milliseconds,
  };
}

function writeToDisk(workbench: Workbench, writes: Edit['writes']): void {
  for (const [file, text] of Object.entries(writes)) {
    if (text === null) workbench.remove(file);
    else workbench.write(file, text);
  }
}

function toClaim(result: ToolResult, root: string, { checker }: Subject): Claim {
  const isJudged = ({ source }: ReportedProblem) => checker.source === undefined || source === checker.source;
  const toProblem = ({ file, line, message, severity }: ReportedProblem) => ({
    file: path.relative(root, file),
    line,
    message,
    isWarning: severity !== 'error',
  });
  return {
    new: result.verdict?.new.filter(isJudged).map(toProblem) ?? [],
    open: result.verdict?.open.filter(isJudged).map(toProblem) ?? [],
    isClean: result.verdict?.kind === 'clean' || /^Clean:/m.test(result.text),
    isUnverified: isUnverified(result),
  };
}

function isUnverified({ text }: ToolResult): boolean {
  return /^Unverified:/m.test(text);
}
