// Each target, with the ratio that this run gives it. A target that the run did not cover has no row.
import { getQuantile } from './measure';
import { formatNumber, formatTable } from './report';
import type { Grid, Results } from './results';
import { names } from './tasks';

type Row = [measure: string, where: string, result: string, isMet: boolean | undefined];

const INTERFACE_NAMES = ['core', 'tools', 'API', 'MCP', 'hook'];
const peers = ['cclsp', 'lsmcp'];
/** Two medians of the same work differ by about this much, so "as fast as" and "not growing" allow it. */
const TOLERANCE = 1.2;
const HEAP_TOLERANCE_MB = 2;

export function formatTargetsTable(results: Results): string {
  const rows = [...results.warm].flatMap(([project, grid]) => listWarmRows(project, grid, results));
  rows.push(...listColdRows(results), ...listScaleRows(results), ...listHostRows(results));
  const order = [...new Set(rows.map(([measure]) => measure))];
  rows.sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  const outcome = (isMet?: boolean) => (isMet === undefined ? 'no comparison' : isMet ? 'met' : '**missed**');
  const cells = rows.map(([measure, where, result, isMet]) => [measure, where, result, outcome(isMet)]);
  return formatTable(['Target', 'Where', 'Result', 'Outcome'], cells);
}

/** NaN for an answer that did not count, which fails every comparison. */
function getMedian(grid: Grid | undefined, candidate: string, task: string): number | undefined {
  const samples = grid?.get(candidate)?.get(task);
  return samples && (samples.fault ? NaN : getQuantile(samples.times, 0.5));
}

function getFastestTime(grid: Grid, candidates: string[], task: string): number | undefined {
  const correctTimes = candidates
    .map((name) => getMedian(grid, name, task))
    .filter((ms) => ms !== undefined && !Number.isNaN(ms));
  return correctTimes.length > 0 ? Math.min(...(correctTimes as number[])) : undefined;
}

function formatRatio(ratio: number): string {
  return Number.isNaN(ratio) ? 'no right answer' : `${ratio.toFixed(ratio < 3 ? 2 : 1)}x`;
}

/** The bare server, plus an empty call through the same interface. */
function getLowerBound(grid: Grid, interfaceName: string, task: string, { overheads }: Results): number | undefined {
  const bare = getFastestTime(grid, ['floor'], task);
  const empty =
    overheads && { tools: overheads.emptyTool, MCP: overheads.ping, hook: 2 * overheads.node }[interfaceName];
  return bare === undefined ? undefined : bare + (empty ?? 0);
}

function listWarmRows(project: string, grid: Grid, results: Results): Row[] {
  const rows: Row[] = [];
  /** Adds one row for all interfaces, each of which must meet the target. */
  function addTargetRow(
    measure: string,
    where: string,
    task: string,
    verdict: (ms: number, interfaceName: string) => [string, boolean | undefined],
  ) {
    const evaluations = INTERFACE_NAMES.flatMap((interfaceName) => {
      const ms = getMedian(grid, interfaceName, task);
      return ms === undefined ? [] : [[interfaceName, ...verdict(ms, interfaceName)] as const];
    });
    const result = evaluations
      .map(([interfaceName, text, isMet]) => `${interfaceName} ${isMet === false ? `**${text}**` : text}`)
      .join(', ');
    const isEvaluated = evaluations.some(([, , isMet]) => isMet !== undefined);
    if (evaluations.length > 0)
      rows.push([measure, where, result, isEvaluated ? evaluations.every(([, , isMet]) => isMet) : undefined]);
  }
  const requireSpeedup =
    (baselineMs: number | undefined, factor: number) =>
    (ms: number): [string, boolean | undefined] =>
      baselineMs === undefined
        ? [Number.isNaN(ms) ? formatRatio(ms) : `${formatNumber(ms)} ms`, undefined]
        : [formatRatio(baselineMs / ms), baselineMs / ms >= factor];

  if (project.endsWith('ts5')) {
    for (const task of [names.broken, names.clean]) {
      const where = `${project}, ${task.split(', ')[1]}`;
      for (const factor of [5, 10]) {
        addTargetRow(
          `File verdict: ${factor}x faster than the server's own push`,
          where,
          task,
          requireSpeedup(getFastestTime(grid, ['push'], task), factor),
        );
      }
      addTargetRow(
        'File verdict: 10x faster than the fastest right peer',
        where,
        task,
        requireSpeedup(getFastestTime(grid, peers, task), 10),
      );
    }
  }
  const checker = getFastestTime(grid, ['checker'], names.dependents);
  addTargetRow('Dependents: 5x faster than the checker', project, names.dependents, requireSpeedup(checker, 5));
  addTargetRow(
    'Dependents: 10x faster than the checker, or within 1.2x of a slower floor',
    project,
    names.dependents,
    (ms, interfaceName) => {
      const floor = getLowerBound(grid, interfaceName, names.dependents, results);
      if (checker === undefined || floor === undefined || floor <= checker / 10) return requireSpeedup(checker, 10)(ms);
      return [`${formatRatio(ms / floor)} floor`, ms <= 1.2 * floor];
    },
  );
  addTargetRow(
    "Harmless edit: 2x faster than the peers' file check",
    project,
    names.harmless,
    requireSpeedup(getFastestTime(grid, peers, names.clean), 2),
  );
  return [...rows, ...listAnyCallRows(project, grid, results)];
}

function listAnyCallRows(project: string, grid: Grid, results: Results): Row[] {
  const calls = INTERFACE_NAMES.flatMap((interfaceName) =>
    [...(grid.get(interfaceName)?.keys() ?? [])].flatMap((task) => {
      const [ms, floor, peer] = [
        getMedian(grid, interfaceName, task)!,
        getLowerBound(grid, interfaceName, task, results),
        getFastestTime(grid, peers, task),
      ];
      const allowed = Math.max(floor === undefined ? 0 : 10 + 1.1 * floor, (peer ?? 0) / 2);
      return allowed === 0 && !Number.isNaN(ms) ? [] : [{ way: interfaceName, task, share: ms / allowed }];
    }),
  );
  if (calls.length === 0) return [];
  const missed = calls.filter(({ share }) => !(share <= 1));
  const misses = [...new Set(missed.map(({ task }) => task))].map((task) => {
    const shares = missed
      .filter((call) => call.task === task)
      .map(({ way: interfaceName, share }) => `${interfaceName} ${formatRatio(share)}`);
    return `${task} (${shares.join(', ')})`;
  });
  const highest = formatRatio(Math.max(...calls.map(({ share }) => share)));
  const worst =
    missed.length > 0 ? `Over the allowed time: ${misses.join('; ')}` : `At most ${highest} the allowed time`;
  const measure = 'Any warm call: 2x faster than the fastest right peer, or within 10 ms + 10% of the floor';
  return [[measure, project, `${calls.length - missed.length} of ${calls.length}. ${worst}`, missed.length === 0]];
}

function listColdRows(results: Results): Row[] {
  return [...results.cold].flatMap(([project, grid]) =>
    [names.references, names.broken].flatMap((task): Row[] => {
      const ratios = INTERFACE_NAMES.flatMap((interfaceName) => {
        const [ms, floor] = [getMedian(grid, interfaceName, task), getLowerBound(grid, interfaceName, task, results)];
        return ms === undefined || floor === undefined ? [] : [[interfaceName, ms / floor] as const];
      });
      const result = ratios.map(([interfaceName, ratio]) => `${interfaceName} ${formatRatio(ratio)}`).join(', ');
      const isMet = ratios.every(([, ratio]) => ratio <= 1.2);
      return ratios.length > 0
        ? [['First right answer from cold: within 1.2x of the floor', `${project}, ${task}`, result, isMet]]
        : [];
    }),
  );
}

function listScaleRows({ warm }: Results): Row[] {
  return ['core', 'API'].flatMap((interfaceName): Row[] => {
    const [once, tenfold] = ['rxjs/ts7', 'tenfold/ts7'].map((project) => {
      const [ms, floor] = [interfaceName, 'floor'].map((candidate) =>
        getMedian(warm.get(project), candidate, names.broken),
      );
      // Less than a millisecond is below what a difference of two medians can show.
      return ms === undefined || floor === undefined ? undefined : Math.max(1, ms - floor);
    });
    if (once === undefined || tenfold === undefined) return [];
    const result = `${interfaceName} ${formatRatio(tenfold / once)}: ${formatNumber(once)} ms, then ${formatNumber(tenfold)} ms`;
    return [
      [
        'Own time for a file verdict at ten times the files: at most 2x',
        'rxjs/ts7, tenfold/ts7',
        result,
        tenfold <= 2 * once,
      ],
    ];
  });
}

function listHostRows({ blocks, overheads, firstUse, secondChat, heap }: Results): Row[] {
  const rows = [...blocks].flatMap(([project, byInterface]): Row[] => {
    const result = [...byInterface].map(([interfaceName, ms]) => `${interfaceName} ${formatNumber(ms)} ms`).join(', ');
    return byInterface.size > 0
      ? [['Extension host: never blocked over 50 ms', project, result, Math.max(...byInterface.values()) <= 50]]
      : [];
  });
  const add = (measure: string, result: string, isMet: boolean) => rows.push([measure, 'rxjs/ts7', result, isMet]);
  if (heap) {
    const { calls, halfway, end } = heap;
    const result = `${formatNumber(halfway)} MB halfway, ${formatNumber(end)} MB after ${formatNumber(calls)} calls`;
    add('Own heap: under 60 MB, and not growing', result, end < 60 && end - halfway <= HEAP_TOLERANCE_MB);
  }
  if (secondChat) {
    const { first, warm, processes } = secondChat;
    const result = `${formatRatio(first / warm)}: ${formatNumber(first)} ms against ${formatNumber(warm)} ms, ${processes} new processes`;
    add(
      "A second chat's first answer: no new process, as fast as warm",
      result,
      processes === 0 && first <= TOLERANCE * warm,
    );
  }
  if (firstUse) {
    const { activation: ms, processes, answer, blocks: each } = firstUse;
    add('Activation: under 50 ms, with no process', `${ms} ms, ${processes} processes`, ms < 50 && processes === 0);
    const range = `${formatNumber(Math.min(...each))} to ${formatNumber(Math.max(...each))} ms`;
    add(
      'Extension host: never blocked over 50 ms by the call that loads the engine',
      `${range}, in an answer of ${formatNumber(answer)} ms`,
      Math.max(...each) <= 50,
    );
  }
  if (overheads) {
    const [mcp, hook] = [
      overheads.mcp - overheads.api,
      Math.max(overheads.hookBefore, overheads.hookAfter) - overheads.node,
    ];
    add('MCP: at most 5 ms more than the API', `${formatNumber(mcp)} ms`, mcp <= 5);
    add('A hook: at most 30 ms more than a bare `node` start', `${formatNumber(hook)} ms`, hook <= 30);
  }
  return rows;
}
