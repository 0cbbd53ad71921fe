import { type DiagnosticResult, ServerFailure } from '../../base/languageService';
import type { ServerHooks, SnapshotConnection } from '../serverDefinition';

/** gopls logs each load of packages, with the output of the go command if that failed. */
const LOAD_MESSAGE = /\bgo\/packages\.Load #\d+(?:: err: (?:.*?stderr: )?(?:go: downloading .*\n)*(.*))?/;
const LOAD_REMEDY = 'Run go mod download, go mod tidy or go mod vendor, whichever it asks for.';

/** gopls analyses a package again for each file of it that is opened or closed, so files are pulled while closed. */
export class GoplsHooks implements ServerHooks {
  private loadError: string | undefined;

  handleLogMessage(message: string): void {
    const match = LOAD_MESSAGE.exec(message);
    if (match) this.loadError = match[1]?.replace(/^go: |[:.]$/g, '');
  }

  prepare(): Promise<void> {
    return Promise.resolve();
  }

  async getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    try {
      return await connection.pullDiagnostics(file).catch((error: unknown) => {
        // It selects a build for another platform or module only for an open file.
        if (!isRejection(error) || connection.isOpen(file)) throw error;
        return connection.getDiagnostics(file);
      });
    } catch (error) {
      if (!isRejection(error) || this.loadError === undefined) throw error;
      throw new ServerFailure('rejected', `${connection.name} cannot load the module: ${this.loadError}`, LOAD_REMEDY);
    }
  }
}

function isRejection(error: unknown): boolean {
  return error instanceof ServerFailure && error.kind === 'rejected';
}
