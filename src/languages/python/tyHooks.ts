import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { WorkspaceDiagnosticReport } from 'vscode-languageserver-protocol';
import type { DiagnosticResult } from '../../base/languageService';
import { fromUri, isInside, listAncestors, toUri } from '../../base/paths';
import type { ServerHooks, SnapshotConnection } from '../serverDefinition';

/** Below these limits, opening the files is faster than the first check of the whole project. */
const MIN_WORKSPACE_PULL_FILES = 48;
const MIN_WORKSPACE_PULL_FRACTION = 0.05;

/**
 * Opening or closing a file makes ty validate its whole cache, so a large set of files is checked with one
 * `workspace/diagnostic` request instead.
 */
export class TyHooks implements ServerHooks {
  private report: { readonly viewKey: string; readonly itemsByFile: ReadonlyMap<unknown, unknown> } | undefined;

  async prepare(connection: SnapshotConnection, files: readonly string[], expectedCount: number): Promise<void> {
    const { viewKey, root } = connection;
    const [firstFile] = files;
    if (firstFile === undefined || this.report?.viewKey === viewKey) return;
    const sourceCount = connection.files.listSources().filter((file) => connection.handlesFile(file)).length;
    const minCount = Math.max(MIN_WORKSPACE_PULL_FILES, MIN_WORKSPACE_PULL_FRACTION * sourceCount);
    // ty registers its diagnostic provider after startup, and before it responds to the first pull.
    if (expectedCount >= minCount && !connection.supports('workspace/diagnostic'))
      await connection.getDiagnostics(firstFile);
    if (expectedCount < minCount || !connection.supports('workspace/diagnostic')) {
      for (const file of files) await connection.open(file);
      return;
    }
    const { items } = await connection.request<WorkspaceDiagnosticReport>('workspace/diagnostic', {
      // ty delays its response until it has a change to report, and it always reports that this file has no problems.
      previousResultIds: [{ uri: toUri(path.join(root, 'sightline-nonexistent.py')), value: '0' }],
    });
    const entries = items.map((item) => [fromUri(item.uri), item.kind === 'full' ? item.items : undefined] as const);
    this.report = { viewKey, itemsByFile: new Map(entries) };
  }

  async getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    const itemsByFile = this.report?.viewKey === connection.viewKey ? this.report.itemsByFile : undefined;
    if (itemsByFile?.has(file)) return connection.validateDiagnostics(itemsByFile.get(file));
    return itemsByFile && isInWorkspaceReport(connection, file) ? { diagnostics: [] } : connection.getDiagnostics(file);
  }
}

/** The report omits both the files without problems and those that ty's directory walk skips. */
function isInWorkspaceReport({ disk, root }: SnapshotConnection, file: string): boolean {
  const ancestors = [...listAncestors(path.dirname(file), path.parse(file).root)];
  return (
    /\.pyi?$/.test(file) &&
    isInside(root, file) &&
    disk.listFiles().get(file)?.matchesIgnoreRules === false &&
    !ancestors.some((directory) => existsSync(path.join(directory, '.ignore'))) &&
    existsSync(file) &&
    realpathSync.native(file) === file
  );
}
