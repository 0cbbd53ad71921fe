import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Diagnostic, FileChangeType, type FullDocumentDiagnosticReport } from 'vscode-languageserver-protocol';
import { Mutex } from '../../base/async';
import { type DiagnosticResult, ServerFailure } from '../../base/languageService';
import { toUri } from '../../base/paths';
import type { ProfileConnection, ServerHooks, SnapshotConnection } from '../serverDefinition';

const POLL_INTERVAL_MS = 5;
const RECHECK_TIMEOUT_MS = 30_000;
const IMPORTER_TEXT = 'from sightline_marker import value\nvalue\n';

/** A recheck in the background cancels a pull, which then returns an empty list, so none may be queued during one. */
export class PyreflyHooks implements ServerHooks {
  private readonly mutex = new Mutex();
  /** The view for which no recheck is queued. */
  private settledViewKey: string | undefined;

  beforeOpen(): Promise<void> {
    this.settledViewKey = undefined;
    return Promise.resolve();
  }

  getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    return this.mutex.runExclusive(async () => {
      await connection.open(file);
      if (this.settledViewKey !== connection.viewKey) await waitForRecheck(connection);
      this.settledViewKey = connection.viewKey;
      return connection.pullDiagnostics(file);
    });
  }
}

/** pyrefly answers a pull without advertising it. The versions of its pushes are wrong after a file is reopened. */
export async function pullPyreflyDiagnostics(connection: ProfileConnection, file: string): Promise<Diagnostic[]> {
  const params = { textDocument: { uri: toUri(file) } };
  return (await connection.request<FullDocumentDiagnosticReport>('textDocument/diagnostic', params)).items;
}

/**
 * pyrefly applies file events in order in the background, and does not say when it has. This changes a module outside
 * the project after the other events, and polls an importer until it sees the change.
 */
export async function waitForRecheck(connection: ProfileConnection): Promise<void> {
  const marker = path.join(connection.getDataDirectory(), 'sightline_marker.py');
  const importer = path.join(connection.getDataDirectory(), 'sightline_importer.py');
  const uri = toUri(importer);
  const waitForValue = async (value: string): Promise<void> => {
    const params = { textDocument: { uri }, position: { line: 1, character: 0 } };
    const deadline = performance.now() + RECHECK_TIMEOUT_MS;
    while (!JSON.stringify(await connection.request('textDocument/hover', params)).includes(value)) {
      if (performance.now() > deadline)
        throw new ServerFailure('timedOut', `${connection.name} did not read the changed files in time`);
      await sleep(POLL_INTERVAL_MS);
    }
  };
  if (!existsSync(importer)) {
    // The server must have cached one value, or it would read the next without handling any event.
    await Promise.all([writeFile(importer, IMPORTER_TEXT), writeFile(marker, 'value = "initial"\n')]);
    const textDocument = { uri, languageId: 'python', version: 1, text: IMPORTER_TEXT };
    await connection.notify('textDocument/didOpen', { textDocument });
    await waitForValue('initial');
  }
  const value = randomUUID();
  await writeFile(marker, `value = "${value}"\n`);
  const changes = [{ uri: toUri(marker), type: FileChangeType.Changed }];
  await connection.notify('workspace/didChangeWatchedFiles', { changes });
  await waitForValue(value);
}
