// The core on a directory, with real servers and no editor.
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { EditorIntegration } from '../../src/config/editorSettings';
import { createRouter } from '../../src/config/router';
import { loadConfiguration } from '../../src/config/sources';
import type { Host, Settings } from '../../src/session/host';
import { SessionManager } from '../../src/session/manager';
import { runTool } from '../../src/tools/registry';
import { toUri } from '../../src/base/paths';
import { connect } from './connection';
import { loadShippedClient } from './shippedClient';
import { commitAll, createTemporaryDirectory, writeFiles } from './projects';
import { type ServerName, languageServerScript, getServerEntry, getTsserverScript } from './servers';

export interface WorkbenchOptions {
  files?: Record<string, string | Uint8Array>;
  /** A directory that the caller creates, and removes. */
  root?: string;
  /** Further workspace folders. */
  folders?: string[];
  server?: ServerName;
  /** Fields to add to that server's entry. Edits wait a minute by default, so that no test depends on speed. */
  entry?: object;
  servers?: object;
  git?: boolean;
  /** Treats every server as one that the catalog does not know. */
  unknown?: boolean;
  settings?: Partial<Settings>;
  /** Default: `scan` if the environment variable SIGHTLINE_TEST_WATCHER is `scan`, else `events`. */
  watchMode?: Host['watchMode'];
  host?: Partial<Host>;
  editor?: EditorIntegration;
}

export async function openWorkbench(options: WorkbenchOptions) {
  const root = writeFiles(options.root ?? createTemporaryDirectory(), options.files ?? {});
  if (options.git) commitAll(root);
  const named = options.server && {
    [options.server]: { ...getServerEntry(options.server), diagnosticWaitTimeout: 60_000, ...options.entry },
  };
  const servers = { ...named, ...options.servers };
  const settings = {
    enabled: true,
    isolation: 'shared',
    checkOnEdit: true,
    minSeverity: 'warning',
    ...options.settings,
  };
  const unsaved = new Map<string, string>();
  const log: string[] = [];
  const warnings: string[] = [];
  const stateDirectory = createTemporaryDirectory('state');
  let typed = new Set<string>();
  let knownSessions: readonly string[] = [];
  const host: Host = {
    connect: process.env.SIGHTLINE_TEST_CLIENT === 'shipped' ? loadShippedClient() : connect,
    listWorkspaceFolders: () =>
      [root, ...(options.folders ?? [])].map((folder) => ({ name: path.basename(folder), uri: toUri(folder) })),
    isTrusted: () => true,
    getSettings: () => settings,
    loadConfiguration(roots, extraServers) {
      const configuration = loadConfiguration({
        roots,
        trusted: true,
        userServers: structuredClone(servers),
        extraServers,
      });
      const bundled = { node: process.execPath, languageServer: languageServerScript, tsserver: getTsserverScript() };
      return {
        createRouter(sessionRoots, env) {
          const router = createRouter(configuration, {
            roots: sessionRoots,
            env,
            bundled,
            editor: options.editor,
            approve: () => true,
          });
          return options.unknown ? withoutProfiles(router) : router;
        },
      };
    },
    buffers: {
      getUnsavedTexts: () => unsaved,
      takeTypedFiles: () => [typed, (typed = new Set())][0],
      async replace(changes) {
        if (changes.some(({ file, before }) => unsaved.get(file) !== before)) return false;
        for (const { file, after } of changes) unsaved.set(file, after);
        return true;
      },
      waitForReload: async () => {},
    },
    watchMode: options.watchMode ?? (process.env.SIGHTLINE_TEST_WATCHER === 'scan' ? 'scan' : 'events'),
    findEditorService: async () => undefined,
    getEncoding: () => 'utf8',
    onServerUnavailable() {},
    knownSessions: { load: () => knownSessions, save: (ids) => void (knownSessions = ids) },
    stateDirectory,
    requestWriteApproval: () => 'denied',
    showWarning: (message) => void warnings.push(message),
    log(line) {
      if (log.push(line) > 1000) log.shift();
      if (line.startsWith('Unexpected') || line.startsWith('A check failed')) console.error(line);
    },
    ...options.host,
  };
  const sessions = new SessionManager(host, options.unknown ? () => undefined : undefined);
  const session = sessions.open({ id: 'test', agent: 'test', view: 'editor' });
  const file = (name) => path.resolve(root, name);
  const run = (tool, input, caller = session, callOptions?) => runTool(caller, tool, input, callOptions);
  return {
    root,
    sessions,
    session,
    /** The user's `sightline.servers` and other settings. Tests may change them. */
    servers,
    settings,
    unsaved,
    log,
    warnings,
    stateDirectory: host.stateDirectory,
    file,
    run,
    call: async (tool, input, caller = session) => (await run(tool, input, caller)).text,
    write: (name, text) => void writeFiles(root, { [name]: text }),
    remove: (name) => rmSync(file(name), { recursive: true }),
    read: (name) => readFileSync(file(name), 'utf8'),
    /** Unsaved typing by a person. */
    type(name, text) {
      unsaved.set(file(name), text);
      typed.add(file(name));
    },
    async dispose() {
      await sessions.dispose();
      rmSync(stateDirectory, { recursive: true, force: true, maxRetries: 3 });
      if (!options.root) rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

function withoutProfiles(router) {
  const strip = (choice) =>
    choice?.kind === 'found' ? { ...choice, launch: { ...choice.launch, profile: undefined } } : choice;
  return {
    route: (file) => ({ primary: strip(router.route(file).primary), linters: router.route(file).linters.map(strip) }),
    listCheckers: (file) => router.listCheckers(file),
    isCheckerInput: (file) => router.isCheckerInput(file),
    isSource: (file) => router.isSource(file),
    isCode: (file) => router.isCode(file),
    isOutdated: () => router.isOutdated(),
    refreshSetups: () => router.refreshSetups(),
    clearCache: () => router.clearCache(),
  };
}
