import type { UnavailableServer, Launch } from '../config/launch';
import type { ServerStatus } from '../base/status';
import { Server, type ServerContext } from './server';

export const MAX_RUNNING_SERVERS = 12;
const MAX_ENTRIES = 64;

interface PoolEntry {
  readonly server: Server;
  /** The id of the session that uses the server exclusively. */
  readonly owner: string | undefined;
}

/** One server for each launch and owner, and the servers that could not be run. */
export class ServerPool {
  private readonly entries = new Map<string, PoolEntry>();
  private readonly unavailableServers = new Map<string, UnavailableServer>();
  private readonly pendingStops = new Set<Promise<void>>();
  private createdCount = 0;

  constructor(private readonly context: ServerContext) {
    context.store.subscribe((batch) => this.listServers().forEach((server) => server.handleFileEvents(batch)));
  }

  get(launch: Launch, owner: string | undefined): Server {
    const key = `${owner ?? ''}\0${launch.key}`;
    const server = this.entries.get(key)?.server ?? new Server(`server-${++this.createdCount}`, launch, this.context);
    if (!server.isStarted) {
      this.entries.set(key, { server, owner });
      this.evictIdleServers(server);
      for (const [id, unavailable] of this.unavailableServers) {
        if (unavailable.root === launch.root && unavailable.fileTypes.some((type) => launch.fileTypes.includes(type)))
          this.unavailableServers.delete(id);
      }
    }
    return server;
  }

  find(id: string): Server | undefined {
    return this.listServers().find((server) => server.id === id);
  }

  /** Returns the id under which the panel shows the server. */
  registerUnavailable(unavailable: UnavailableServer): string {
    const id = `absent:${unavailable.name}:${unavailable.root}`;
    const known = this.unavailableServers.get(id);
    this.unavailableServers.set(id, unavailable);
    if (known?.cause !== unavailable.cause) this.context.onStatusChange();
    return id;
  }

  /** Disposes a server, or removes the record of an unavailable one. */
  async remove(id: string): Promise<void> {
    this.unavailableServers.delete(id);
    await this.removeWhere(({ server }) => server.id === id);
  }

  release(owner: string): Promise<void> {
    return this.removeWhere((entry) => entry.owner === owner);
  }

  getStatus(): ServerStatus[] {
    const unavailableStatuses = [...this.unavailableServers].map(
      ([id, { name, root, fileTypes, cause, remedy }]): ServerStatus => {
        const idle = { restarts: 0, maxRestarts: 0, progress: [], latencies: [], history: [] };
        return { id, name, root, fileTypes, state: 'error', lastError: cause, remedy, ...idle };
      },
    );
    return [...this.listServers().map((server) => server.getStatus()), ...unavailableStatuses];
  }

  async dispose(): Promise<void> {
    await this.removeWhere(() => true);
    await Promise.all(this.pendingStops);
  }

  private listServers(): Server[] {
    return [...this.entries.values()].map(({ server }) => server);
  }

  /** A server in use is never stopped, so `MAX_RUNNING_SERVERS` can be exceeded until its call returns. */
  private evictIdleServers(newServer: Server): void {
    const others = this.listServers().filter((server) => server !== newServer);
    const idle = others.filter((server) => !server.isInUse).sort((a, b) => a.lastUsed - b.lastUsed);
    const excess = others.filter((server) => server.isStarted).length + 1 - MAX_RUNNING_SERVERS;
    for (const server of idle.filter(({ isStarted }) => isStarted).slice(0, Math.max(0, excess))) void server.stop();
    const oldest = idle.find(({ isStarted }) => !isStarted);
    if (oldest && this.entries.size > MAX_ENTRIES) void this.remove(oldest.id);
  }

  private async removeWhere(predicate: (entry: PoolEntry) => boolean): Promise<void> {
    const stops: Promise<void>[] = [];
    for (const [key, entry] of this.entries) {
      if (!predicate(entry)) continue;
      this.entries.delete(key);
      const stop = entry.server.dispose().finally(() => this.pendingStops.delete(stop));
      this.pendingStops.add(stop);
      stops.push(stop);
    }
    await Promise.allSettled(stops);
    this.context.onStatusChange();
  }
}
