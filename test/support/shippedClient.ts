// Loads dist/editor/client.js, the vscode-languageclient bundle that ships, into plain Node.js.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { compileFunction } from 'node:vm';
import * as protocol from 'vscode-languageserver-protocol/node';
import { URI } from 'vscode-uri';
import { repository } from '../../scripts/support/provision';
import type { CreateProtocolClient } from '../../src/servers/protocolClient';

const subscribe = () => ({ dispose() {} });

/** The bundle extends these classes when it loads, and never instantiates them. */
const BASE_CLASS_NAMES = [
  'CallHierarchyItem',
  'CancellationError',
  'CodeAction',
  'CodeLens',
  'CompletionItem',
  'Diagnostic',
  'DocumentLink',
  'InlayHint',
  'SymbolInformation',
  'TypeHierarchyItem',
];

/**
 * The part of the editor's API that the client may use. Nothing here shows a message, registers a provider or edits a
 * file, so a client that tries to throws.
 */
const vscodeStub = {
  ...Object.fromEntries(BASE_CLASS_NAMES.map((name) => [name, class {}])),
  Uri: URI,
  EventEmitter: protocol.Emitter,
  CancellationTokenSource: protocol.CancellationTokenSource,
  LogLevel: { Off: 0, Trace: 1, Debug: 2, Info: 3, Warning: 4, Error: 5 },
  CodeActionKind: {},
  version: '1.114.0',
  env: { appName: 'Test', language: 'en' },
  workspace: {
    onDidChangeConfiguration: subscribe,
    getConfiguration: () => ({ get: (_key: string, defaultValue: unknown) => defaultValue }),
  },
};

const logChannel = {
  logLevel: vscodeStub.LogLevel.Info,
  onDidChangeLogLevel: subscribe,
  ...Object.fromEntries(['trace', 'debug', 'info', 'warn', 'error'].map((level) => [level, () => {}])),
};

let client: { connect(options: object, log: object): ReturnType<CreateProtocolClient> } | undefined;

/** `npm run build` must have run. */
export function loadShippedClient(): CreateProtocolClient {
  client ??= loadBundle(path.join(repository, 'dist', 'editor', 'client.js'));
  return (options) => client!.connect(options, logChannel);
}

function loadBundle(filename: string) {
  // As in the extension, the client and the core share one instance of the protocol library and its error classes.
  const modules = { vscode: vscodeStub, './protocol': protocol };
  const module = { exports: {} as any };
  const evaluate = compileFunction(readFileSync(filename, 'utf8'), ['require', 'module', 'exports'], { filename });
  evaluate((name: string) => modules[name] ?? process.getBuiltinModule(name), module, module.exports);
  return module.exports;
}
