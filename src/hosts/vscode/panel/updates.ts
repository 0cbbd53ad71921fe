import type { NamedFolder, Update } from '../../../panel/protocol';
import { getErrorMessage } from '../../../base/errors';
import type { Status } from '../../../base/status';
import { Throttle } from './throttle';

const UPDATE_DELAY_MS = 150;
const MEMORY_INTERVAL_MS = 5000;

export interface StatusSource {
  getStatus(): Status;
  onDidChange(listener: () => void): { dispose(): void };
  getWorkspaceFolders(): readonly NamedFolder[];
  measureMemory(pids: readonly number[]): Promise<Update['memory']>;
  log(line: string): void;
}

/**
 * Keeps one loaded page current. It exists only while that page is visible, so a hidden panel has no listener and no
 * timer.
 */
export class PanelUpdater {
  private readonly throttle = new Throttle(UPDATE_DELAY_MS, () => this.send());
  private readonly subscription: { dispose(): void };
  private readonly sampler = setInterval(() => void this.sampleMemory(), MEMORY_INTERVAL_MS);
  /** The states of each entry's problems as the page has them. Nothing else in an entry changes. */
  private sentStates = new Map<number, string>();
  private pids: readonly number[] = [];
  private memory: Update['memory'] = {};
  private state: 'idle' | 'sampling' | 'disposed' = 'idle';

  constructor(
    private readonly source: StatusSource,
    private readonly post: (update: Update) => void,
  ) {
    this.subscription = source.onDidChange(() => this.throttle.request());
    this.send();
  }

  dispose(): void {
    this.state = 'disposed';
    this.subscription.dispose();
    this.throttle.dispose();
    clearInterval(this.sampler);
  }

  private send(): void {
    const { feed, ...status } = this.source.getStatus();
    const states = new Map(feed.map(({ id, lines }) => [id, lines.map((line) => line.problem?.state).join()]));
    const changed = feed.filter(({ id }) => this.sentStates.get(id) !== states.get(id));
    this.sentStates = states;
    this.post({
      ...status,
      feedIds: [...states.keys()],
      changed,
      memory: this.memory,
      folders: this.source.getWorkspaceFolders(),
    });

    const previousPids = this.pids;
    this.pids = status.servers.flatMap((server) => server.pid ?? []);
    if (this.pids.some((pid) => !previousPids.includes(pid))) void this.sampleMemory();
  }

  private async sampleMemory(): Promise<void> {
    if (this.state !== 'idle' || this.pids.length === 0) return;
    this.state = 'sampling';
    this.memory = await this.source.measureMemory(this.pids).catch((error: unknown) => {
      this.source.log(`Server memory could not be measured: ${getErrorMessage(error)}`);
      return {};
    });
    this.finishSampling();
  }

  private finishSampling(): void {
    if (this.state === 'disposed') return;
    this.state = 'idle';
    this.throttle.request();
  }
}
