import type { DiagnosticResult } from '../../base/languageService';
import type { ServerHooks, SnapshotConnection } from '../serverDefinition';

/** Biome pushes nothing for a file that it ignores, so its daemon is first asked whether it lints the file. */
export class BiomeHooks implements ServerHooks {
  async getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    const project = await connection.request<object>('biome/open_project', {
      path: connection.root,
      openUninitialized: false,
    });
    const params = { ...project, path: file, features: ['lint'], ignoreKind: 'ancestors' };
    const isIgnored = await connection.request<boolean>('biome/is_path_ignored', params);
    return isIgnored ? { diagnostics: [] } : connection.getDiagnostics(file);
  }
}
