// A language server that misbehaves on command: node server.mjs <directory>
// It reads <directory>/script.json before each step, and appends what it is sent to <directory>/journal.jsonl. See
// control.ts.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { StreamMessageReader } from 'vscode-jsonrpc/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { listProblems, findRanges, listSymbols, findWordAt } from './language.mjs';

const directory = process.argv[2];
const outsideUri = pathToFileURL(path.join(directory, 'outside.fake')).href;
const documents = new Map();
const awaitedReplies = new Map();
let script = readScript();
let lastRequestId = 0;
let errorCount = 0;
let isIndexed = true;
let clientAnswered = Promise.resolve();

function readScript() {
  return JSON.parse(readFileSync(path.join(directory, 'script.json'), 'utf8'));
}

function hasFault(fault) {
  return script.faults.includes(fault);
}

function record(entry) {
  appendFileSync(path.join(directory, 'journal.jsonl'), `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
}

function crash() {
  writeSync(2, `${script.lastWords}\n`);
  process.exit(3);
}

function send(message) {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  const frame = (content, length = Buffer.byteLength(content)) =>
    process.stdout.write(`Content-Length: ${length}\r\n\r\n${content}`);
  if (hasFault('writesNoise')) process.stdout.write('Loading plugins, please wait\n');
  if (hasFault('sendsBrokenJson')) frame(body.slice(0, -5));
  else if (hasFault('sendsShortLength')) frame(body, 10);
  else if (hasFault('sendsLongLength')) frame(body, 50_000_000);
  else frame(body);
}

function sendRequest(method, params) {
  const id = `fake-${++lastRequestId}`;
  send({ id, method, params });
  return new Promise((resolve) => awaitedReplies.set(id, resolve)).then((reply) =>
    record({ method: `reply to ${method}`, params: reply }),
  );
}

function encodeUri(uri) {
  return hasFault('respellsUris')
    ? uri.replace(/[a-z](?=[^/]*$)/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`)
    : uri;
}

function getDiagnostics(text) {
  if (hasFault('reportsNothing')) return [];
  if (hasFault('sendsWrongShapes')) return [{ message: 7 }, null, 'problem'];
  const problems = listProblems(text);
  if (!hasFault('floodsDiagnostics') || problems.length === 0) return problems;
  return Array.from(
    { length: 100_000 },
    (_, index) => problems[index] ?? { ...problems[0], message: `consequence ${index}` },
  );
}

async function publish(uri, version, text) {
  if (script.evidence === 'pull' || hasFault('staysSilent')) return;
  await clientAnswered;
  if (hasFault('answersLate')) await sleep(script.delay);
  const params = {
    uri: encodeUri(uri),
    version: script.evidence === 'push' ? version : undefined,
    diagnostics: getDiagnostics(text),
  };
  for (let times = hasFault('answersTwice') ? 2 : 1; times > 0; times--)
    send({ method: 'textDocument/publishDiagnostics', params });
}

function findReferences({ textDocument, position }) {
  const word = findWordAt(documents.get(textDocument.uri).getText(), position);
  const uses = [...documents].flatMap(([uri, each]) =>
    findRanges(each.getText(), word).map((range) => ({ uri: encodeUri(uri), range })),
  );
  return isIndexed ? uses : uses.slice(0, 1);
}

function createOutsideEdit() {
  const start = { line: 0, character: 0 };
  return { [outsideUri]: [{ range: { start, end: start }, newText: 'overwritten ' }] };
}

const requests = {
  initialize: () => ({
    capabilities: {
      textDocumentSync: { openClose: true, change: 2, save: true },
      diagnosticProvider:
        script.evidence === 'pull' ? { interFileDependencies: false, workspaceDiagnostics: false } : undefined,
      referencesProvider: true,
      hoverProvider: true,
      documentSymbolProvider: true,
      renameProvider: true,
    },
  }),
  shutdown: () => null,
  'textDocument/diagnostic': ({ textDocument }) => ({
    kind: 'full',
    items: isIndexed ? getDiagnostics(documents.get(textDocument.uri).getText()) : [],
  }),
  'textDocument/documentSymbol': ({ textDocument }) => listSymbols(documents.get(textDocument.uri).getText()),
  'textDocument/references': (params) =>
    hasFault('sendsWrongShapes') ? [{ uri: 7 }, null, { range: 'all' }] : findReferences(params),
  'textDocument/hover': ({ textDocument, position }) => ({
    contents: `word ${findWordAt(documents.get(textDocument.uri).getText(), position)}`,
  }),
  'textDocument/rename': (params) => {
    const changes = hasFault('editsOutside') ? createOutsideEdit() : {};
    for (const { uri, range } of findReferences(params)) (changes[uri] ??= []).push({ range, newText: params.newName });
    return { changes };
  },
};

const notifications = {
  initialized() {
    if (hasFault('diesAfterInitialize')) crash();
    if (hasFault('asksClient')) clientAnswered = sendAllClientRequests();
    if (hasFault('editsOutside')) void sendRequest('workspace/applyEdit', { edit: { changes: createOutsideEdit() } });
    if (hasFault('indexesSlowly')) void index();
  },
  exit: () => hasFault('ignoresExit') || process.exit(0),
  'textDocument/didOpen'({ textDocument: { uri, languageId, version, text } }) {
    documents.set(uri, TextDocument.create(uri, languageId, version, text));
    void publish(uri, version, text);
  },
  'textDocument/didChange'({ textDocument: { uri, version }, contentChanges }) {
    const document = documents.get(uri);
    const old = [document.version, document.getText()];
    TextDocument.update(document, contentChanges, version);
    void publish(uri, ...(hasFault('publishesOldVersion') ? old : [version, document.getText()]));
  },
  'textDocument/didClose': ({ textDocument }) => documents.delete(textDocument.uri),
};

/** Like some real servers, it does no work until each of these has a reply. */
function sendAllClientRequests() {
  const watchers = {
    id: 'files',
    method: 'workspace/didChangeWatchedFiles',
    registerOptions: { watchers: [{ globPattern: '**/*.fake' }] },
  };
  return Promise.all([
    sendRequest('client/registerCapability', { registrations: [watchers] }),
    sendRequest('client/unregisterCapability', {
      unregisterations: [{ id: 'never-registered', method: watchers.method }],
    }),
    sendRequest('workspace/configuration', { items: [{ section: 'fake.depth' }, { section: 'absent' }] }),
    sendRequest('workspace/workspaceFolders'),
    sendRequest('workspace/diagnostic/refresh'),
    sendRequest('window/workDoneProgress/create', { token: 'unused' }),
    sendRequest('window/showMessageRequest', {
      type: 1,
      message: 'The fake server has a question',
      actions: [{ title: 'Yes' }],
    }),
    sendRequest('window/showDocument', { uri: outsideUri }),
    sendRequest('fake/unknown', {}),
  ]);
}

async function index() {
  isIndexed = false;
  void sendRequest('window/workDoneProgress/create', { token: 'index' });
  send({ method: '$/progress', params: { token: 'index', value: { kind: 'begin', title: 'Indexing' } } });
  while (readScript().faults.includes('indexesSlowly')) await sleep(20);
  isIndexed = true;
  send({ method: '$/progress', params: { token: 'index', value: { kind: 'end' } } });
}

function createResponse(method, params) {
  const handler = requests[method];
  if (!handler) return { error: { code: -32601, message: `No such method: ${method}` } };
  if (script.error?.method === method && errorCount++ < script.error.times)
    return { error: { code: script.error.code, message: 'Not now' } };
  try {
    return { result: handler(params) };
  } catch (error) {
    return { error: { code: -32603, message: error.message } };
  }
}

async function handleRequest({ id, method, params }) {
  if (method === 'initialize') {
    if (hasFault('diesDuringInitialize')) crash();
    if (hasFault('hangsInInitialize')) return;
  } else if (method === 'shutdown') {
    if (hasFault('diesAtShutdown')) crash();
    if (hasFault('ignoresExit')) return;
  }
  // The answer is for the text as it is now, however late it is sent.
  const reply = { id, ...createResponse(method, params) };
  if (method === 'textDocument/hover' && hasFault('requestsRefresh')) await sendRequest('workspace/diagnostic/refresh');
  if (method.startsWith('textDocument/')) {
    if (hasFault('diesMidRequest')) crash();
    if (hasFault('staysSilent')) return;
    await clientAnswered;
    if (hasFault('answersLate')) await sleep(script.delay);
  }
  send(reply);
  if (hasFault('answersTwice')) send({ id, result: { kind: 'full', items: [] } });
}

function handleMessage(message) {
  script = readScript();
  const { id, method, params, result, error } = message;
  if (method === undefined) return awaitedReplies.get(id)?.({ result, error });
  if (script.journal) record({ method, id, params });
  if (method !== 'initialize' && hasFault('stopsReading')) process.stdin.pause();
  if (method !== 'initialize' && (hasFault('hangs') || hasFault('stopsReading'))) return;
  if (id === undefined) notifications[method]?.(params);
  else void handleRequest(message);
}

record({ method: 'started', params: { args: process.argv.slice(3), mark: process.env.FAKE_MARK } });
if (hasFault('diesBeforeInitialize')) crash();
if (hasFault('ignoresSigterm')) process.on('SIGTERM', () => record({ method: 'SIGTERM' }));
if (hasFault('floodsStderr'))
  for (let megabytes = 0; megabytes < 100; megabytes++) process.stderr.write(`${'e'.repeat(99)}\n`.repeat(10_000));
if (hasFault('leavesGrandchildren')) {
  const ignoreSigtermScript = `process.on('SIGTERM', () => {}); setTimeout(() => {}, 600_000)`;
  spawn(process.execPath, ['-e', ignoreSigtermScript, directory], { stdio: 'inherit' }).unref();
}

// Exits after an hour, whatever the script says and however its test ends.
setTimeout(() => process.exit(4), 3_600_000);
process.stdin.on('end', () => hasFault('ignoresExit') || process.exit(0));
process.stdout.on('error', () => hasFault('ignoresExit') || process.exit(0));
process.stderr.on('error', () => hasFault('ignoresExit') || process.exit(0));
new StreamMessageReader(process.stdin).listen(handleMessage);
