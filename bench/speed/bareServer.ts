// A language server with nothing in front of it but JSON-RPC. It gets the options that Sightline gives it.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import type { Launch } from '../../src/config/launch';
import { createRouter } from '../../src/config/router';
import { loadConfiguration } from '../../src/config/sources';
import { mergeSettings } from '../../src/base/json';
import { createInitializeParams, getSettingsSection } from '../../src/servers/capabilities';
import { toUri } from '../../src/base/paths';
import { languageServerScript, getTsserverScript } from '../../test/support/servers';
import type { Subject } from './subjects';

export type BareServer = Awaited<ReturnType<typeof startBareServer>>;

/** The program and options that Sightline picks for this project. */
export function resolveLaunch({ symbols }: Subject, root: string): Launch {
  const bundled = { node: process.execPath, languageServer: languageServerScript, tsserver: getTsserverScript() };
  const configuration = loadConfiguration({ roots: [root], trusted: true, userServers: {} });
  const router = createRouter(configuration, { roots: [root], env: {}, bundled, approve: () => true });
  const { primary } = router.route(path.join(root, symbols.declaration[0]));
  if (primary?.kind !== 'found') throw new Error(`No server was found for ${root}.`);
  return primary.launch;
}

export async function startBareServer(launch: Launch, { acceptsPushes = false } = {}) {
  const { root, env } = launch;
  const profile = launch.profile!;
  const settings = mergeSettings(profile.settings, launch.settings);
  const child = spawn(launch.program, launch.args, { cwd: root, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const exited = once(child, 'exit').then(() => connection.dispose());
  const events = new EventEmitter();
  const indexed = new Promise<void>((resolve) => {
    const { readiness: ready } = profile;
    if (typeof ready !== 'object') resolve();
    else events.on('window/logMessage', ({ message }) => ready.log.test(message) && resolve());
  });
  connection.onNotification((method, params) => void events.emit(method, params));
  connection.onRequest((method, params: any) =>
    method === 'workspace/configuration'
      ? params.items.map(({ section }: any) => getSettingsSection(settings, section) ?? null)
      : null,
  );
  connection.listen();

  const request = (method: string, params: object) => connection.sendRequest<any>(method, params);
  const params = createInitializeParams(launch, profile);
  if (acceptsPushes) params.capabilities.textDocument!.publishDiagnostics = {};
  const { capabilities } = await request('initialize', params);
  await connection.sendNotification('initialized', {});
  if (settings) await connection.sendNotification('workspace/didChangeConfiguration', { settings });

  const openDocuments = new Map<string, { text: string; version: number }>();
  const getUri = (file: string) => toUri(path.resolve(root, file));

  /** Opens `file`, or replaces its text. */
  async function syncDocument(file: string, text?: string): Promise<void> {
    const uri = getUri(file);
    const previous = openDocuments.get(uri);
    if (previous && (text === undefined || text === previous.text)) return;
    const current = {
      text: text ?? readFileSync(path.resolve(root, file), 'utf8'),
      version: (previous?.version ?? 0) + 1,
    };
    openDocuments.set(uri, current);
    const languageId = file.endsWith('.py') ? 'python' : 'typescript';
    const change = { textDocument: { uri, version: current.version }, contentChanges: [{ text: current.text }] };
    if (previous) await connection.sendNotification('textDocument/didChange', change);
    else await connection.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId, ...current } });
  }

  /** The messages of an open file's problems. */
  async function pullDiagnostics(file: string): Promise<string[]> {
    const uri = getUri(file);
    if (!profile.disablesPushDiagnostics) {
      return (await request('textDocument/diagnostic', { textDocument: { uri } })).items.map(
        ({ message }: any) => message,
      );
    }
    const requestDiagnostics = (kind: string) =>
      request('workspace/executeCommand', {
        command: 'typescript.tsserverRequest',
        arguments: [`${kind}DiagnosticsSync`, { file: uri }],
      });
    return (await Promise.all(['syntactic', 'semantic'].map(requestDiagnostics))).flatMap(({ body }) =>
      body.map(({ text }: any) => text),
    );
  }

  async function stop(): Promise<void> {
    // Each of these servers exits when its stdin closes.
    child.stdin.end();
    child.kill();
    await exited;
  }

  return { capabilities, events, indexed, request, getUri, syncDocument, pullDiagnostics, stop };
}
