// A language server that answers diagnostic pulls with the ESLint in the directory that its first argument names.
// It runs as a process of its own, and imports no other source file.
import { Console } from 'node:console';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as eslint from 'eslint';
import * as lsp from 'vscode-languageserver-protocol/node';

type ESLintModule = Pick<typeof eslint, 'ESLint'> & Partial<Pick<typeof eslint, 'loadESLint'>>;

interface ParserSettings {
  readonly parserOptions?: { readonly project?: unknown; readonly projectService?: unknown };
}

// A plugin's output must not reach the protocol stream.
globalThis.console = new Console(process.stderr);
// With `CI` set, typescript-eslint would assume that no file ever changes.
process.env.TSESTREE_SINGLE_RUN = 'false';

const connection = lsp.createProtocolConnection(process.stdin, process.stdout);
const openTexts = new Map<string, string>();
/** The files whose current text ESLint's parser has not seen. */
const changedFiles = new Set<string>();
let linter: Promise<eslint.ESLint> | undefined;
let queue: Promise<unknown> = Promise.resolve();

async function createLinter(): Promise<eslint.ESLint> {
  const { loadESLint, ESLint } = createRequire(path.join(process.argv[2] ?? '', 'package.json'))('.') as ESLintModule;
  // `loadESLint` selects the configuration format as the command line does.
  return new ((await loadESLint?.()) ?? ESLint)();
}

function getText(file: string): string {
  return openTexts.get(file) ?? (existsSync(file) ? readFileSync(file, 'utf8') : '');
}

async function usesTypeInformation(instance: eslint.ESLint, file: string): Promise<boolean> {
  const configuration = (await instance.calculateConfigForFile(file)) as
    (ParserSettings & { languageOptions?: ParserSettings }) | undefined;
  const { parserOptions } = configuration?.languageOptions ?? configuration ?? {};
  return Boolean(parserOptions?.project) || Boolean(parserOptions?.projectService);
}

async function lintFile(file: string): Promise<lsp.Diagnostic[]> {
  const instance = await (linter ??= createLinter());
  if (await instance.isPathIgnored(file)) return [];
  const lintText = (filePath: string): Promise<eslint.ESLint.LintResult[]> =>
    instance.lintText(getText(filePath), { filePath, warnIgnored: false });
  changedFiles.delete(file);
  // typescript-eslint keeps its program between runs, and updates a file in it only when that file is linted.
  if (changedFiles.size > 0 && (await usesTypeInformation(instance, file))) {
    for (const changedFile of changedFiles) {
      changedFiles.delete(changedFile);
      // Such a file may belong to no configuration of this server.
      await lintText(changedFile).catch(() => undefined);
    }
  }
  return (await lintText(file)).flatMap(({ messages }) => messages.map(convertMessage));
}

function convertMessage(problem: eslint.Linter.LintMessage): lsp.Diagnostic {
  // A message about the whole file has no line.
  const toPosition = (line = 1, column = 1): lsp.Position => ({
    line: Math.max(0, line - 1),
    character: Math.max(0, column - 1),
  });
  const { line, column, endLine = line, endColumn = column } = problem;
  return {
    range: { start: toPosition(line, column), end: toPosition(endLine, endColumn) },
    message: problem.message,
    code: problem.ruleId ?? undefined,
    severity: problem.severity === 2 ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
    source: 'eslint',
  };
}

function setText(uri: string, text: string | undefined): void {
  const file = fileURLToPath(uri);
  const previousText = getText(file);
  if (text === undefined) openTexts.delete(file);
  else openTexts.set(file, text);
  if (getText(file) !== previousText) changedFiles.add(file);
}

connection.onRequest(lsp.InitializeRequest.type, (): lsp.InitializeResult => ({
  capabilities: {
    textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Full },
    diagnosticProvider: { interFileDependencies: true, workspaceDiagnostics: false },
  },
}));
connection.onNotification(lsp.InitializedNotification.type, async () => {
  const registerOptions = { watchers: [{ globPattern: '**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,astro}' }] };
  const { method } = lsp.DidChangeWatchedFilesNotification;
  await connection.sendRequest(lsp.RegistrationRequest.type, {
    registrations: [{ id: method, method, registerOptions }],
  });
});
connection.onNotification(lsp.DidChangeWatchedFilesNotification.type, ({ changes }) => {
  for (const { uri } of changes) changedFiles.add(fileURLToPath(uri));
});
connection.onNotification(lsp.DidOpenTextDocumentNotification.type, ({ textDocument: { uri, text } }) => {
  setText(uri, text);
});
connection.onNotification(lsp.DidChangeTextDocumentNotification.type, ({ textDocument, contentChanges }) => {
  setText(textDocument.uri, contentChanges.at(-1)?.text);
});
connection.onNotification(lsp.DidCloseTextDocumentNotification.type, ({ textDocument }) => {
  setText(textDocument.uri, undefined);
});
connection.onRequest(lsp.DocumentDiagnosticRequest.type, async ({ textDocument }) => {
  const items = queue.then(() => lintFile(fileURLToPath(textDocument.uri)));
  queue = items.catch(() => undefined);
  return { kind: lsp.DocumentDiagnosticReportKind.Full, items: await items };
});
connection.onRequest(lsp.ShutdownRequest.type, () => undefined);
connection.onNotification(lsp.ExitNotification.type, () => process.exit());
connection.onClose(() => process.exit());
connection.listen();
