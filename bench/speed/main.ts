// npm run bench. docs/benchmarks.md gives the options and the method.
import { rmSync } from 'node:fs';
import { commitAll } from '../../test/support/projects';
import { createCheckerCandidate, createProblemsListCandidate, createPushCandidate } from './baselines';
import { createApiCandidate, createHookCandidate, createMcpCandidate, createToolsCandidate } from './editorInterfaces';
import { createLowerBoundCandidate } from './lowerBound';
import { measureHeap } from './heap';
import { type Candidate, measureCold, measureWarm, type Samples } from './measure';
import { type Options, parseOptions } from './options';
import { measureFirstUse, measureOverheads, measureSecondChat } from './overheads';
import { createPeerCandidates } from './peers';
import { formatGridTable, describeMachine, formatOverheadsTable, describeProjectSize, writeRegion } from './report';
import type { Grid, Results } from './results';
import { type Subject, subjects } from './subjects';
import { formatTargetsTable } from './targets';
import { names, type Query, type Task, createTasks } from './tasks';
import { createCoreCandidate } from './interfaces';
import { Window } from './window';

const results: Results = { warm: new Map(), cold: new Map(), blocks: new Map() };
const peerResponsiveness = new Map<string, boolean>();

async function main(): Promise<void> {
  const options = parseOptions();
  const start = performance.now();
  for (const subject of subjects.filter(({ name }) => options.projects.includes(name))) {
    await runStage(subject.name, () => measureProject(subject, options));
  }
  printResults(
    options,
    'targets',
    `${describeMachine()} The run took ${Math.round((performance.now() - start) / 60_000)} min.`,
    formatTargetsTable(results),
  );
}

async function measureProject(subject: Subject, options: Options): Promise<void> {
  const root = subject.copy();
  const window = new Window(subject, root);
  try {
    commitAll(root);
    const tasks = createTasks(root, subject.symbols);
    // The Problems list comes last, since the editor's own server goes on running.
    const sightlineCandidates = [
      createCoreCandidate(subject, root),
      createApiCandidate(window),
      createToolsCandidate(window),
      createMcpCandidate(window),
      createHookCandidate(window),
    ];
    const others = [
      ...createPeerCandidates(subject, root, peerResponsiveness),
      createPushCandidate(subject, root),
      createCheckerCandidate(subject, root),
      createProblemsListCandidate(subject, window),
    ];
    const candidates = [createLowerBoundCandidate(subject, root), ...sightlineCandidates, ...others].filter(
      ({ name }) => options.candidates.includes(name),
    );
    if (subject.name === 'rxjs/ts7') await measureExtension(subject, window, tasks, options);
    window.blocks.clear();
    await measureCalls(subject, root, candidates, tasks, options);
    results.blocks.set(subject.name, window.blocks);
  } finally {
    await window.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 10 });
  }
}

async function measureExtension(subject: Subject, window: Window, tasks: Task[], options: Options): Promise<void> {
  const query = (name: string) => tasks.find((task) => task.name === name)!.next() as Query;
  if (options.sections.includes('overheads')) {
    const unconfigured = new Window(subject, window.root, {});
    results.firstUse = await runStage('first use', () =>
      measureFirstUse(unconfigured, query(names.references)).finally(() => unconfigured.close()),
    );
    results.overheads = await runStage('overheads', () =>
      measureOverheads(window, query('hover'), options.warm.repetitions),
    );
    results.secondChat = await runStage('a second chat', () => measureSecondChat(window, query(names.references)));
    if (results.overheads)
      printResults(options, 'overheads', 'Medians, on rxjs/ts7.', formatOverheadsTable(results.overheads));
  }
  if (options.sections.includes('heap'))
    results.heap = await runStage('heap', () => measureHeap(window, tasks, options.calls));
}

async function measureCalls(
  subject: Subject,
  root: string,
  candidates: Candidate[],
  all: Task[],
  options: Options,
): Promise<void> {
  const { name: project } = subject;
  const isTenfold = project === 'tenfold/ts7';
  const tasks = all.filter(
    ({ name }) => options.tasks?.some((part) => name.includes(part)) ?? (!isTenfold || name === names.broken),
  );
  const selectCandidates = (...candidateNames: string[]) =>
    candidates.filter(({ name }) => candidateNames.includes(name));

  async function measureSection(
    kind: 'warm' | 'cold',
    selected: Candidate[],
    measure: (candidate: Candidate) => Promise<Map<string, Samples>>,
  ) {
    const grid: Grid = new Map();
    for (const candidate of selected) {
      const title = `${project}, ${kind}, ${candidate.name}`;
      grid.set(candidate.name, (await runStage(title, () => measure(candidate))) ?? new Map());
      for (const [task, { fault }] of grid.get(candidate.name)!) {
        if (fault) console.error(`  ${task}: ${fault.slice(0, 300).replace(/\s+/g, ' ')}`);
      }
    }
    results[kind].set(project, grid);
    const text = formatGridTable(
      grid,
      tasks.map(({ name }) => name),
    );
    if (text) printResults(options, `${project} ${kind}`, `${project}, ${kind}: ${describeProjectSize(root)}.`, text);
  }

  if (options.sections.includes('cold') && !isTenfold) {
    // A start for every operation would take an hour, so only the small project gets that, and only where a start is
    // quick.
    const isSelected = ({ name }: Task, interfaceName: string) =>
      options.tasks !== undefined ||
      name === names.references ||
      (name === names.broken && interfaceName !== 'tools') ||
      (project === 'small/ts7' && ['floor', 'core', 'API'].includes(interfaceName));
    await measureSection('cold', selectCandidates('floor', 'core', 'API', 'tools', 'cclsp', 'lsmcp'), (candidate) =>
      measureCold(
        candidate,
        tasks.filter((task) => isSelected(task, candidate.name)),
        options.cold,
      ),
    );
  }
  const warm = tasks.filter((task) =>
    options.sections.includes(task.next().kind === 'edit' ? 'verdicts' : 'navigation'),
  );
  // Pyright's verdicts take seconds through any interface, so two interfaces are enough.
  const warmCandidates = candidates.filter(
    ({ name }) => subject.server !== 'pyright' || !['MCP', 'hook'].includes(name),
  );
  const selected = isTenfold ? selectCandidates('floor', 'core', 'API') : warmCandidates;
  // Own time is a small difference of two medians, and needs all its samples.
  const limits = isTenfold ? { ...options.warm, seconds: Infinity } : options.warm;
  if (warm.length > 0)
    await measureSection('warm', selected, (candidate) => measureWarm(candidate, warm, all[0]!, limits));
}

/** Runs one stage. A failure sets the exit code, and the run continues. */
async function runStage<Result>(title: string, work: () => Promise<Result>): Promise<Result | undefined> {
  console.error(`[${Math.round(performance.now() / 1000)} s] ${title}`);
  try {
    return await work();
  } catch (error) {
    console.error(`${title} failed:`, error);
    process.exitCode = 1;
    return undefined;
  }
}

function printResults(options: Options, region: string, caption: string, table: string): void {
  console.log(`${caption}\n\n${table}\n`);
  if (options.write) writeRegion(region, `${caption}\n\n${table}`);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
