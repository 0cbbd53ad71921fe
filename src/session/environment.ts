import type { ActivityMonitor } from '../base/activity';
import type { CallOptions } from '../base/result';
import type { CheckerPool } from '../diagnostics/checkers/checkerRunner';
import type { DependencyGraph } from '../diagnostics/dependencyGraph/dependencyGraph';
import type { NavigationCache } from '../navigation/cache';
import type { ServerPool } from '../servers/pool';
import type { Snapshot } from '../workspace/snapshot';
import type { FileStore, View } from '../workspace/store';
import type { Writer } from '../workspace/writer';
import type { Attribution } from './attribution';
import type { EditHistory } from './editHistory';
import type { Feed } from './feed';
import type { Host } from './host';
import type { Routing } from './routing';
import type { SessionWorkspace } from './sessionWorkspace';

/** What all sessions of a window share. */
export interface SharedServices {
  readonly host: Host;
  readonly store: FileStore;
  readonly writer: Writer;
  readonly history: EditHistory;
  readonly pool: ServerPool;
  readonly checkers: CheckerPool;
  readonly graph: DependencyGraph;
  readonly navigationCache: NavigationCache;
  readonly activity: ActivityMonitor;
  readonly feed: Feed;
  readonly attribution: Attribution;
  notifyStatusChange(): void;
  /** Removes a session that has ended, and frees what only it used. */
  releaseSession(id: string): Promise<void>;
}

/** What the parts of a session may use of it. */
export interface SessionEnvironment {
  readonly id: string;
  readonly agent: string;
  readonly view: View;
  readonly shared: SharedServices;
  getWorkspace(): SessionWorkspace;
  createSnapshot(): Snapshot;
  createRouting(options?: CallOptions): Routing;
}
