import type { DiagnosticResult } from '../../base/languageService';
import { toUri } from '../../base/paths';
import type { ProfileConnection, SnapshotConnection } from '../serverDefinition';
import type { CompilerBackend, VirtualFiles } from './serverHooks';
import { normalizeCompilerPath } from './serverProjects';

/**
 * TypeScript 7 reads configuration from open documents, so a virtual file is a document. Opening one loads the project
 * around it, so each is opened only when a source file needs it.
 */
export class NativeBackend implements CompilerBackend {
  readonly checksInferredProjects = false;
  readonly lineTerminators = 'protocol';
  private virtualFiles: VirtualFiles = new Map();
  /** The paths that were activated, each with the text that is open, if any. */
  private readonly activeFiles = new Map<string, string | undefined>();
  private version = 0;

  async setVirtualFiles(connection: ProfileConnection, files: VirtualFiles): Promise<boolean> {
    const previousFiles = this.virtualFiles;
    this.virtualFiles = files;
    // A project that is already loaded may need any new file.
    const addedFiles = this.version > 0 ? [...files.keys()].filter((file) => !previousFiles.has(file)) : [];
    await this.activateVirtualFiles(connection, [...this.activeFiles.keys(), ...addedFiles]);
    this.version++;
    return true;
  }

  async activateVirtualFiles(connection: ProfileConnection, files: readonly string[]): Promise<void> {
    for (const file of files) {
      const [previous, text] = [this.activeFiles.get(file), this.virtualFiles.get(file)];
      this.activeFiles.set(file, text);
      if (previous === text) continue;
      const textDocument = { uri: toUri(file), version: ++this.version };
      if (text === undefined) await connection.notify('textDocument/didClose', { textDocument: { uri: toUri(file) } });
      else if (previous === undefined)
        await connection.notify('textDocument/didOpen', {
          textDocument: { ...textDocument, languageId: 'json', text },
        });
      else await connection.notify('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
    }
  }

  async findConfiguration(connection: SnapshotConnection, file: string): Promise<string | undefined> {
    const { configFilePath } = await connection.request<{ configFilePath: string }>('custom/projectInfo', {
      textDocument: { uri: toUri(file) },
    });
    return configFilePath ? normalizeCompilerPath(configFilePath) : undefined;
  }

  getOptionDiagnostics(connection: SnapshotConnection, tsconfig: string): Promise<DiagnosticResult> {
    return connection.waitForPushedDiagnostics(tsconfig);
  }
}
