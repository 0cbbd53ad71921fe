import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Engine } from '../engine';

/** The bundles that the engine requires. */
const LIBRARIES = ['protocol', 'encodings'];

/** Loads the engine on first use, so that a window with no agent does not pay for it. */
export class LazyEngine implements vscode.Disposable {
  loaded: Engine | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the sessions' status may have changed. */
  readonly onDidChange = this.changed.event;
  private loading: Promise<Engine> | undefined;

  constructor(
    private readonly loadBundle: (name: string) => unknown,
    private readonly start: () => Engine,
  ) {}

  /** Loads it in steps, each of which blocks the extension host only briefly. */
  load(): Promise<Engine> {
    return (this.loading ??= (async () => {
      for (const name of LIBRARIES) {
        this.loadBundle(name);
        await setImmediate();
      }
      this.loadBundle('engine');
      await setImmediate();
      return this.loadSync();
    })());
  }

  /** Loads the engine in one blocking step, for a synchronous caller. */
  loadSync(): Engine {
    if (this.loaded) return this.loaded;
    this.loaded = this.start();
    this.loaded.sessions.onDidChange(() => this.changed.fire());
    return this.loaded;
  }

  dispose(): void {
    this.changed.dispose();
  }
}
