import * as vscode from 'vscode';
import type { SightlineApi } from '../api/sightline';
import type * as engineModule from './hosts/vscode/engine';
import { watchConfiguration } from './hosts/vscode/activation/configurationWatch';
import { registerContributions } from './hosts/vscode/activation/contributions';
import { LazyEngine } from './hosts/vscode/activation/lazyEngine';
import { openSocket } from './hosts/vscode/activation/socket';
import { createStatusBar } from './hosts/vscode/activation/statusBar';
import { hasJournal } from './hosts/vscode/stateDirectory';

// The editor awaits `deactivate` but not the subscriptions, and each server needs time for `shutdown`.
let activeEngine: LazyEngine | undefined;

export function activate(context: vscode.ExtensionContext): SightlineApi {
  const log = vscode.window.createOutputChannel('Sightline', { log: true });
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- bundles that most windows never need
  const loadBundle = (name: string): unknown => require(context.asAbsolutePath(`dist/editor/${name}.js`));
  const engine: LazyEngine = new LazyEngine(loadBundle, () =>
    (loadBundle('engine') as typeof engineModule).startEngine(context, log, socketOpened),
  );
  const socketOpened = openSocket(context, log, engine);
  activeEngine = engine;
  // The engine recovers an interrupted edit when it starts, which must not wait for an agent's first call.
  hasJournal()
    .then((isFound) => (isFound ? engine.load() : undefined))
    .catch((error: unknown) => log.error(`Could not look for an interrupted edit: ${String(error)}`));
  context.subscriptions.push(
    log,
    engine,
    registerContributions(context, engine),
    createStatusBar(engine),
    watchConfiguration(engine),
  );
  return { createSession: (options) => engine.loadSync().api.createSession(options) };
}

export async function deactivate(): Promise<void> {
  await activeEngine?.loaded?.sessions.dispose();
}
