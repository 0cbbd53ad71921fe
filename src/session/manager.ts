import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { getErrorMessage } from '../base/errors';
import { findProfile } from '../config/catalog';
import { ActivityMonitor } from '../base/activity';
import { CheckerPool } from '../diagnostics/checkers/checkerRunner';
import { DependencyGraph } from '../diagnostics/dependencyGraph/dependencyGraph';
import { NavigationCache } from '../navigation/cache';
import { ServerPool } from '../servers/pool';
import type { ServerContext } from '../servers/server';
import { isInside } from '../base/paths';
import { FileStore } from '../workspace/store';
import { Writer } from '../workspace/writer';
import { Attribution } from './attribution';
import { getAvailability } from './availability';
import { EditHistory } from './editHistory';
import type { SharedServices } from './environment';
import { Feed } from './feed';
import type { Host } from './host';
import { Session, type SessionOptions } from './session';
import type { Availability, Status } from '../base/status';

export const MAX_SESSIONS = 64;
const MAX_KNOWN_IDS = 500;
const RECORD_LOST_NOTICE =
  "Note: this session's record of earlier problems was lost (the window reloaded, or the session was long idle).";

/** The sessions of one window, and the servers and files that they share. */
export class SessionManager {
  readonly history: EditHistory;
  /** Given to the next session that opens, if none was open during the recovery. */
  private recoveryNotice: string | undefined;
  private readonly byId = new Map<string, Session>();
  private readonly listeners = new Set<() => void>();
  private readonly shared: SharedServices;

  constructor(
    private readonly host: Host,
    findServerProfile: ServerContext['findProfile'] = findProfile,
  ) {
    const notifyStatusChange = (): void => this.listeners.forEach((listener) => listener());
    const store = new FileStore(host.buffers, (file) => host.getEncoding(file), host.watchMode);
    const writer = new Writer(store, host.buffers, path.join(host.stateDirectory, 'journal'), (message) =>
      this.reportRecovery(message),
    );
    this.history = new EditHistory(path.join(host.stateDirectory, 'history'), store, writer, (line) => host.log(line));
    this.shared = {
      host,
      store,
      notifyStatusChange,
      writer,
      history: this.history,
      pool: new ServerPool({
        connect: host.connect,
        store,
        findProfile: findServerProfile,
        log: (line) => host.log(line),
        onStatusChange: notifyStatusChange,
      }),
      checkers: new CheckerPool(store, path.join(host.stateDirectory, 'checkers')),
      graph: new DependencyGraph(),
      activity: new ActivityMonitor(),
      navigationCache: new NavigationCache(),
      feed: new Feed(),
      attribution: new Attribution(store),
      releaseSession: (id) => this.releaseSession(id),
    };
    writer.recover().catch((error: unknown) => host.showWarning(`Sightline: ${getErrorMessage(error)}`));
  }

  /** Gets or makes the session with this id. Without one, a private session is new, and others share a default. */
  open(options: SessionOptions): Session {
    const id = options.id ?? (options.private ? randomUUID() : `default:${options.view}:${options.root ?? ''}`);
    const known = this.byId.get(id);
    if (known) return known;
    const session = new Session(id, options, this.shared);
    this.byId.set(id, session);
    if (options.id !== undefined && !options.private && this.recordSessionId(id)) {
      session.notice = RECORD_LOST_NOTICE;
      session.overwriteGuard.markRecordLost();
    }
    if (this.recoveryNotice !== undefined) addNotice(session, this.recoveryNotice);
    this.recoveryNotice = undefined;
    const evictable = this.listSessions().filter((each) => !each.isPrivate);
    if (evictable.length > MAX_SESSIONS) void evictable.sort((a, b) => a.lastActive - b.lastActive)[0]?.dispose();
    this.shared.notifyStatusChange();
    return session;
  }

  find(id: string): Session | undefined {
    return this.byId.get(id);
  }

  getAvailability(): Availability {
    return getAvailability(this.host);
  }

  getStatus(): Status {
    const { feed, pool } = this.shared;
    return {
      availability: this.getAvailability(),
      sessions: this.listSessions().map((session) => session.getStatus()),
      servers: pool.getStatus(),
      get feed() {
        return feed.listEntries();
      },
    };
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  }

  /** Call it when trust, the folders or `sightline.enabled` may have changed. */
  async handleAvailabilityChange(): Promise<void> {
    this.shared.notifyStatusChange();
    if (this.getAvailability() === 'disabled') await this.shared.pool.dispose();
  }

  /** Makes the running sessions read the configuration again. */
  reconfigure(): void {
    for (const session of this.listSessions()) if (!session.isPrivate) session.reconfigure();
  }

  /** Restarts a server, or starts the one that the configuration now names in its place. */
  async restart(serverId: string): Promise<void> {
    const { pool } = this.shared;
    const old = pool.find(serverId);
    const users = this.listSessions().flatMap((session) => {
      const file = session.usedServers.get(serverId);
      return file === undefined ? [] : [{ session, file }];
    });
    this.reconfigure();
    for (const { session } of users) session.reconfigure();
    const successors = new Set(
      users.flatMap(({ session, file }) => (session.available ? session.createRouting().listServers(file) : [])),
    );
    const isKept = old !== undefined && (successors.has(old) || users.length === 0);
    if (!isKept) {
      for (const { session } of users) session.usedServers.delete(serverId);
      await pool.remove(serverId);
    }
    if (this.getAvailability() === 'disabled') return;
    await Promise.all(
      (isKept ? [old] : [...successors].filter(({ isStarted }) => !isStarted)).map((server) => server.restart()),
    );
    // If it is still absent, the panel must say so again.
    for (const { session, file } of isKept ? [] : users)
      if (session.available) session.createRouting().listServers(file);
  }

  async stop(serverId: string): Promise<void> {
    await this.shared.pool.find(serverId)?.stop();
  }

  getServerLog(serverId: string): string {
    return this.shared.pool.find(serverId)?.log.getText() ?? '';
  }

  /** `file` is a real path. */
  recordEditorSave(file: string): void {
    this.shared.attribution.recordEditorSave(file);
  }

  async dispose(): Promise<void> {
    this.listeners.clear();
    await Promise.allSettled([...this.listSessions().map((session) => session.dispose()), this.shared.pool.dispose()]);
    this.shared.store.dispose();
  }

  private reportRecovery(message: string): void {
    this.host.log(message);
    this.host.showWarning(`Sightline: ${message}`);
    for (const session of this.listSessions()) addNotice(session, `Note: ${message}`);
    if (this.byId.size === 0) this.recoveryNotice = `Note: ${message}`;
  }

  private async releaseSession(sessionId: string): Promise<void> {
    const { pool, store } = this.shared;
    this.byId.delete(sessionId);
    await Promise.all([pool.release(sessionId), this.shared.checkers.releaseSession(sessionId)]);
    // A server that is still warm must keep receiving file events.
    const isServed = (root: string): boolean =>
      pool.getStatus().some((server) => server.pid !== undefined && isInside(root, server.root));
    await store.untrack((root) => this.listSessions().some(({ roots }) => roots.includes(root)) || isServed(root));
  }

  private listSessions(): Session[] {
    return [...this.byId.values()];
  }

  /** Whether the id had been seen before. */
  private recordSessionId(id: string): boolean {
    const ids = this.host.knownSessions.load();
    if (!ids.includes(id)) this.host.knownSessions.save([...ids.slice(1 - MAX_KNOWN_IDS), id]);
    return ids.includes(id);
  }
}

function addNotice(session: Session, notice: string): void {
  session.notice = session.notice === undefined ? notice : `${session.notice}\n${notice}`;
}
