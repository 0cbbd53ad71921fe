// npm run bench:proof -- [--only NAME]... [--compare DIRECTORY]
// Times both stages on the core. DIRECTORY is another checkout, with its dependencies installed.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { commitAll } from '../../test/support/projects';
import { openWorkbench } from '../../test/support/workbench';
import { getQuantile, measureTime } from '../speed/measure';
import { describeMachine, formatNumber, formatTable } from '../speed/report';
import { type Subject, subjects } from './subjects';

const MAX_CHECK_CALLS = 10;
const QUERY_INTERVAL_MS = 50;

const getMedian = (times: number[]) => getQuantile(times, 0.5);

/** Each edit produces a text that no cache has seen. */
async function openProject(subject: Subject, open: typeof openWorkbench) {
  const root = subject.copy();
  commitAll(root);
  const workbench = await open({ root, server: subject.server });
  let [oldText, editCount] = [subject.change[0], 0];
  assert.ok(readFileSync(path.join(root, subject.file), 'utf8').includes(oldText));
  return {
    workbench,
    edit(scope?: string) {
      const edit = { filePath: subject.file, oldText, newText: subject.change[1].replace('#', String(++editCount)) };
      oldText = edit.newText;
      return measureTime(() => workbench.call('edit', { edits: [edit], scope }));
    },
    async close() {
      await workbench.dispose();
      rmSync(root, { recursive: true });
    },
  };
}

async function repeat(count: number, measure: () => Promise<{ ms: number }>): Promise<number> {
  const times: number[] = [];
  while (times.length < count) times.push((await measure()).ms);
  return getMedian(times);
}

async function measureStageOne(subject: Subject, open: typeof openWorkbench): Promise<number> {
  const project = await openProject(subject, open);
  try {
    for (let warmUp = 0; warmUp < 2; warmUp++) await project.edit();
    return await repeat(subject.repetitions, project.edit);
  } finally {
    await project.close();
  }
}

async function measureSubject(subject: Subject, openOther: typeof openWorkbench | undefined): Promise<string[]> {
  const otherMs = openOther && (await measureStageOne(subject, openOther));
  const { workbench, edit, close } = await openProject(subject, openWorkbench);
  const hover = () =>
    measureTime(() => workbench.call('lsp', { operation: 'hover', filePath: subject.file, symbol: subject.symbol }));
  let verdict;
  const finishCheck = () =>
    measureTime(async () => {
      for (let callCount = 0; callCount < MAX_CHECK_CALLS; callCount++) {
        const result = await workbench.run('check', {});
        verdict = result.verdict;
        if (!result.text.includes('call check to wait')) return result.text;
      }
      throw new Error(`${subject.name}: the proof did not finish in ${MAX_CHECK_CALLS} calls.`);
    });
  const eventLoop = monitorEventLoopDelay({ resolution: 5 });
  try {
    await hover();
    eventLoop.enable();
    await edit();
    const first = await finishCheck();
    const checkMs = await repeat(subject.repetitions, () => edit('none').then(finishCheck));
    assert.deepEqual([...verdict.new, ...verdict.open], [], 'The change must break nothing.');
    const { checked, unverified } = verdict;
    await edit();
    const stageOneMs = await repeat(subject.repetitions, edit);
    const busyTimes: number[] = [];
    do {
      await sleep(QUERY_INTERVAL_MS);
      busyTimes.push((await hover()).ms);
    } while (workbench.session.getStatus().uncheckedFiles > unverified.length && busyTimes.length < 100);
    await finishCheck();
    const [finishedMs, hoverMs] = [await repeat(5, finishCheck), await repeat(5, hover)];
    eventLoop.disable();
    const checkerMs = await repeat(Math.min(subject.repetitions, 3), () =>
      measureTime(async () => String(await subject.checker.run(workbench.root))),
    );
    return [
      subject.name,
      `${checked}${unverified.length > 0 ? ` (+${unverified.length} unverified)` : ''}`,
      ...[stageOneMs, otherMs, first.ms, checkMs, checkerMs].map((ms) => (ms === undefined ? '' : formatNumber(ms))),
      `${(checkerMs / checkMs).toFixed(1)}x`,
      ...[finishedMs, hoverMs, Math.max(...busyTimes), eventLoop.max / 1e6].map((ms) => formatNumber(ms)),
    ];
  } finally {
    await close();
  }
}

async function main() {
  const { values } = parseArgs({ options: { only: { type: 'string', multiple: true }, compare: { type: 'string' } } });
  const openOther =
    values.compare && createRequire(__filename)(path.resolve(values.compare, 'test/support/workbench')).openWorkbench;
  const selected = subjects.filter(({ name }) => values.only?.some((part) => name.includes(part)) ?? true);
  if (selected.length === 0) throw new Error(`--only matches none of: ${subjects.map(({ name }) => name).join(', ')}`);
  const rows: string[][] = [];
  for (const subject of selected) {
    rows.push(await measureSubject(subject, openOther));
    console.error(rows.at(-1)!.join(' | '));
  }
  const headings = [
    ...['Project', 'Files checked', '`edit`', '`edit`, compared checkout', 'First `check`', '`check`', 'Checker'],
    ...['Checker / `check`', 'Finished `check`', '`hover`', 'Slowest `hover` during a proof', 'Longest block'],
  ];
  console.log(`${describeMachine()}\n\n${formatTable(headings, rows)}`);
}

void main();
