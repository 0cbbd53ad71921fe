import { appendFileSync, chmodSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { interceptWrites, failAsFullDisk } from '../../test/support/diskFaults';
import { listDescendants, listLiveProcesses } from '../../scripts/support/processes';
import { waitUntil } from '../../test/support/wait';
import { Agent, FULL_DISK, CONCURRENT_WRITE } from './agent';
import { FaultInjector } from './faultInjector';
import { Random } from '../random';
import { ResourceTracker, type ResourceCounts } from './resources';
import { Statistics } from './statistics';
import { openFixture, readOnlyFile, sharedFiles, type Fixture } from './fixture';

const ROUNDS_IN_OUTAGE = 3;

export interface StressOptions {
  seed: number;
  sessions: number;
  calls: number;
  /** The number of calls between two steps of the fault injector. */
  callsPerFaultStep: number;
}

/** The seed fixes each agent's choices and the order of faults. How they interleave is up to the machine. */
export async function runStress(options: StressOptions, onProgress?: (callCount: number) => void) {
  const statistics = new Statistics();
  const resources = new ResourceTracker();
  const onUnhandled = (error: any) =>
    statistics.require(false, 'unhandled rejection or exception', error?.stack ?? String(error));
  const onWarning = (warning: Error) =>
    statistics.require(warning.name !== 'MaxListenersExceededWarning', 'resource growth', warning.stack!);
  process.on('unhandledRejection', onUnhandled).on('uncaughtException', onUnhandled).on('warning', onWarning);

  const preexistingPids = new Set(listDescendants(process.pid).map(({ pid }) => pid));
  const names = Array.from({ length: options.sessions }, (_, index) => `agent${index}`);
  const fixture = await openFixture(names);
  chmodSync(path.join(fixture.root, readOnlyFile), 0o444);
  const stopDiskFaults = interceptWrites((text, file) => {
    if (text.includes(FULL_DISK)) failAsFullDisk(file);
    if (text.includes(CONCURRENT_WRITE)) appendFileSync(path.join(path.dirname(file), 'typed.pull'), 'concurrent\n');
  });
  const agents = names.map(
    (name, index) => new Agent(name, fixture, new Random(options.seed * 100 + index + 1), statistics),
  );
  const faultInjector = new FaultInjector(fixture, new Random(options.seed * 100), statistics);
  const getCallCount = () => statistics.events.get('calls') ?? 0;
  const countResources = () => resources.countResources(agents.map((agent) => agent.lifetime));

  /** Runs until `callCount` calls are made, then restores every server and verifies delivery. */
  async function runUntil(callCount: number) {
    let nextStep = getCallCount() + options.callsPerFaultStep;
    const runAgent = async (agent: Agent) => {
      while (getCallCount() < callCount) {
        await agent.makeRandomCall();
        if (getCallCount() < nextStep) continue;
        nextStep = getCallCount() + options.callsPerFaultStep;
        faultInjector.step();
        onProgress?.(getCallCount());
      }
    };
    await Promise.all(agents.map(runAgent));
    await faultInjector.end();
    for (const agent of agents) await agent.verifyDelivery();
  }

  try {
    // A later fault seldom meets a session with nothing open, which is where silence would pass for a clean verdict.
    faultInjector.startOutage();
    for (let round = 0; round < ROUNDS_IN_OUTAGE; round++)
      await Promise.all(agents.map((agent) => agent.makeRandomCall()));
    await faultInjector.end();
    await runUntil(Math.max(options.calls / 10, 10 * options.sessions));
    const early = { ...(await countResources()), heapMegabytes: resources.heapMegabytes() };
    await runUntil(options.calls);
    const listGrownCounts = (now: ResourceCounts) =>
      Object.entries(now).filter(([kind, count]) => count > early[kind as keyof ResourceCounts]);
    await waitUntil(
      'resources are released',
      async () => listGrownCounts(await countResources()).length === 0,
      5000,
    ).catch(() => undefined);
    const late = await countResources();
    statistics.require(
      listGrownCounts(late).length === 0,
      'resource growth',
      `${JSON.stringify(early)} became ${JSON.stringify(late)}`,
    );
    verifyFiles(fixture, agents, statistics);
    return { statistics, resources: { early, late: { ...late, heapMegabytes: resources.heapMegabytes() } } };
  } finally {
    stopDiskFaults();
    await verifyDisposal(fixture, preexistingPids, statistics);
    resources.dispose();
    process.off('unhandledRejection', onUnhandled).off('uncaughtException', onUnhandled).off('warning', onWarning);
  }
}

function verifyFiles(fixture: Fixture, agents: readonly Agent[], statistics: Statistics): void {
  const expectedLines = agents.flatMap((agent) => agent.sharedLines).sort();
  const [left, right] = sharedFiles.map((file) => fixture.read(file)!);
  const found = left!.match(/line_\w+/g)?.sort() ?? [];
  statistics.require(left === right, 'edit half applied or lost', 'the two shared files differ');
  statistics.require(
    `${found}` === `${expectedLines}`,
    'edit half applied or lost',
    `${expectedLines.length} receipts, ${found.length} lines`,
  );
  const temporaryFiles = readdirSync(fixture.root, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.tmp'),
  );
  statistics.require(temporaryFiles.length === 0, 'edit half applied or lost', `left behind: ${temporaryFiles}`);
  for (const { outsideFile } of fixture.fakes) {
    statistics.require(
      readFileSync(outsideFile, 'utf8') === 'untouched',
      'edit half applied or lost',
      'a server edited outside the workspace',
    );
  }
}

async function verifyDisposal(
  fixture: Fixture,
  preexistingPids: ReadonlySet<number>,
  statistics: Statistics,
): Promise<void> {
  const startedPids = new Set(listDescendants(process.pid).flatMap(({ pid }) => (preexistingPids.has(pid) ? [] : pid)));
  const left = () => {
    const orphans = fixture.fakes.flatMap((fake) => fake.processes());
    // A real server that was killed may have left a child, which no longer descends from this process.
    return listLiveProcesses().filter(
      ({ pid, command }) => startedPids.has(pid) || orphans.includes(pid) || command.includes(fixture.root),
    );
  };
  await fixture.dispose();
  await waitUntil('no process is left', () => left().length === 0, 5000).catch(() => undefined);
  statistics.require(left().length === 0, 'process left', JSON.stringify(left()));
  for (const fake of fixture.fakes) fake.dispose();
}
