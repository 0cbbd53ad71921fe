import type { Fault, Script } from '../../test/fake/control';
import { isRunning } from '../../scripts/support/processes';
import type { Random } from '../random';
import type { Statistics } from './statistics';
import type { Fixture } from './fixture';

/** These show only as a process starts. */
const STARTUP_FAULTS: Fault[][] = [
  ['diesBeforeInitialize'],
  ['diesDuringInitialize'],
  ['diesAfterInitialize'],
  ['hangsInInitialize'],
  ['leavesGrandchildren', 'ignoresSigterm', 'ignoresExit'],
  ['floodsStderr'],
  ['asksClient'],
  ['editsOutside'],
  ['indexesSlowly'],
];

/** These show only as it stops. */
const SHUTDOWN_FAULTS: Fault[][] = [['diesAtShutdown'], ['ignoresExit']];

const RUNTIME_FAULTS: Fault[][] = [
  ['diesMidRequest'],
  ['hangs'],
  ['staysSilent'],
  ['stopsReading'],
  ['writesNoise'],
  ['sendsBrokenJson'],
  ['sendsShortLength'],
  ['sendsLongLength'],
  ['floodsDiagnostics'],
  ['answersTwice'],
  ['answersLate'],
  ['publishesOldVersion'],
  ['sendsWrongShapes'],
  ['respellsUris'],
];

const schedule = [...RUNTIME_FAULTS, ...STARTUP_FAULTS, ...SHUTDOWN_FAULTS];
const healthy: Partial<Script> = { faults: [] };

/** Cycles through injecting a fault, clearing all faults as a user pressing Restart would, and killing a server. */
export class FaultInjector {
  private steps = 0;
  private next: number;
  private readonly restarts = new Set<Promise<void>>();

  constructor(
    private readonly fixture: Fixture,
    private readonly random: Random,
    private readonly statistics: Statistics,
  ) {
    this.next = random.nextInteger(schedule.length);
  }

  step(): void {
    const phase = this.steps++ % 3;
    if (phase === 0) this.injectFault();
    else if (phase === 1) this.clearFaults((state) => state === 'error');
    else this.killRandomServer();
  }

  /** Prevents every fake server from starting, until the faults are cleared. */
  startOutage(): void {
    for (const fake of this.fixture.fakes) fake.set({ faults: ['diesBeforeInitialize'] });
  }

  /** Ends every fault, and gives each server a new process. */
  async end(): Promise<void> {
    this.clearFaults(() => false);
    await Promise.all(this.restarts);
    this.clearFaults(() => true);
    await Promise.all(this.restarts);
  }

  private injectFault(): void {
    const faults = schedule[this.next++ % schedule.length]!;
    const index = this.random.nextInteger(this.fixture.fakes.length);
    this.fixture.fakes[index]!.set({ faults, delay: this.random.pick([20, 400, 1000]) });
    this.statistics.count(`fault: ${faults[0]}`);
    if (RUNTIME_FAULTS.includes(faults)) return;
    for (const { id, name } of this.listServers()) if (name === ['pull', 'push'][index]) this.restart(id);
  }

  private killRandomServer(): void {
    const { name, pid } = this.random.pick(this.listServers()) ?? {};
    if (pid === undefined || !isRunning(pid)) return;
    process.kill(pid, 'SIGKILL');
    this.statistics.count(`kill -9: ${name}`);
  }

  private clearFaults(needsRestart: (state: string) => boolean): void {
    for (const fake of this.fixture.fakes) fake.set(healthy);
    for (const { id, state } of this.listServers()) if (needsRestart(state)) this.restart(id);
  }

  private restart(id: string): void {
    const restarted = this.fixture.sessions.restart(id).finally(() => this.restarts.delete(restarted));
    this.restarts.add(restarted);
  }

  private listServers() {
    return this.fixture.sessions.getStatus().servers;
  }
}
