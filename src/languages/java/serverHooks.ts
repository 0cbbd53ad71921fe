import path from 'node:path';
import { type Diagnostic, FileChangeType } from 'vscode-languageserver-protocol';
import { Mutex } from '../../base/async';
import type { DiagnosticResult } from '../../base/languageService';
import { toUri } from '../../base/paths';
import type { ProfileConnection, ServerHooks, SnapshotConnection } from '../serverDefinition';

/** The codes with which jdtls marks a file that is in no project, or on no source path. */
const SYNTAX_ONLY_CODES = new Set<unknown>(['16', '32']);
const PACKAGE_MISMATCH_CODE = '536871240';

/** jdtls has no pull and no versions, but one of its commands pushes a file's diagnostics before it returns. */
export class JdtlsHooks implements ServerHooks {
  /** Opening a file cancels the validation of another, which then pushes an empty list. */
  private readonly mutex = new Mutex();
  private isReady = false;

  /** jdtls handles no file event until it has imported the projects and registered its watchers. */
  async synchronize(connection: SnapshotConnection): Promise<void> {
    if (!this.isReady) await waitForFileEvents(connection);
    this.isReady = true;
  }

  async prepare(connection: SnapshotConnection, files: readonly string[]): Promise<void> {
    await this.mutex.runExclusive(async () => {
      for (const file of files) await connection.open(file);
    });
  }

  getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    return this.mutex.runExclusive(async () => {
      await connection.open(file);
      const pushed = await connection.capturePush(file, () =>
        connection.request('workspace/executeCommand', {
          command: 'java.project.refreshDiagnostics',
          // The arguments are the file, a scope that changes no error level, `syntaxOnly` and `waitForLifecycleJob`.
          arguments: [toUri(file), 'none', false, true],
        }),
      );
      const result = connection.validateDiagnostics(pushed);
      const diagnostics = result.diagnostics.filter((diagnostic) => !reportsUnknownSourceRoot(diagnostic, file));
      if (diagnostics.length === result.diagnostics.length) return result;
      const incompleteReason = `${connection.name} cannot check a file that it does not find in the project's source directories`;
      return { diagnostics, incompleteReason };
    });
  }
}

/** A package that differs from the expected one although it matches the file's directory shows a wrong source root. */
function reportsUnknownSourceRoot({ code, message }: Diagnostic, file: string): boolean {
  const declaredPackage =
    code === PACKAGE_MISMATCH_CODE && typeof message === 'string' ? /"(.+?)" /.exec(message)?.[1] : undefined;
  if (declaredPackage === undefined) return SYNTAX_ONLY_CODES.has(code);
  return path.dirname(file).endsWith(path.join(path.sep, ...declaredPackage.split('.')));
}

/** jdtls handles file events in order on another thread, and pushes an empty list for each deleted file. */
export async function waitForFileEvents(connection: ProfileConnection): Promise<void> {
  const file = path.join(path.dirname(connection.root), 'sightline-nonexistent');
  await connection.capturePush(file, () =>
    connection.notify('workspace/didChangeWatchedFiles', {
      changes: [{ uri: toUri(file), type: FileChangeType.Deleted }],
    }),
  );
}
