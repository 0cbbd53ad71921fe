import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { ServerFailure, type DiagnosticResult } from '../../../base/languageService';
import { getModuleName } from '../../../languages/typescript/navigation';
import { convertTsserverDiagnostic } from '../../../languages/typescript/tsserver';
import type { FileView } from '../../../base/fileView';
import { listAncestors, isInside, resolveRealPath } from '../../../base/paths';
import { createYielder } from '../../../base/yielding';
import { MAX_OPEN_DOCUMENTS, getEditorUri, openCurrentDocument, type RequestContext } from './documents';
import type { EditorProvider } from './service';
import { retryUntilDefined, withEditorTimeout } from './timeouts';

export const TYPESCRIPT_LANGUAGES = ['typescript', 'typescriptreact', 'javascript', 'javascriptreact'];

const SOURCE = /\.[cm]?[jt]sx?$/i;
const PROJECT_FILES = ['tsconfig.json', 'jsconfig.json'];

type TsDiagnostic = Parameters<typeof convertTsserverDiagnostic>[0];
type TsResponse = { body?: TsDiagnostic[] } | undefined;

/** The built-in TypeScript extension, which passes synchronous requests on to its tsserver. */
export class TypeScriptProvider implements EditorProvider {
  readonly name = "the editor's TypeScript";
  /** The content hash of each file as tsserver last received it. */
  private readonly syncedHashes = new Map<string, number>();
  /** One call queries many files against the same `FileView`. */
  private readonly syncs = new WeakMap<FileView, Promise<void>>();

  supports(method: string): boolean {
    return !/typeHierarchy/i.test(method);
  }

  /**
   * The diagnostics request returns only after tsserver has loaded the file's project. Until then the editor routes
   * queries to its syntax server, which reads only open files.
   */
  async prepare(requestContext: RequestContext): Promise<void> {
    await this.sync(requestContext);
    await this.requestDiagnostics('semanticDiagnosticsSync', requestContext);
  }

  async waitUntilReady(names: readonly string[], requestContext: RequestContext): Promise<string | undefined> {
    if (listProjectFiles(requestContext.file).length === 0)
      return `${this.name} sees only open files where there is no tsconfig.json or jsconfig.json`;
    // A file that the project excludes, or one of another project, is searched only while it is open.
    const candidateFiles = (await requestContext.files.findFilesContaining(names)).filter((file) => SOURCE.test(file));
    await Promise.all(
      candidateFiles.slice(0, MAX_OPEN_DOCUMENTS).map((file) => openCurrentDocument(file, requestContext)),
    );
    await this.requestDiagnostics('semanticDiagnosticsSync', requestContext);
    const unopenedCount = candidateFiles.length - MAX_OPEN_DOCUMENTS;
    if (unopenedCount > 0)
      return `${this.name} may not have loaded ${unopenedCount} of the ${candidateFiles.length} files that hold the name`;
    return describeOpenDeletedFile(requestContext.file, () => true);
  }

  async getDiagnostics(requestContext: RequestContext): Promise<DiagnosticResult> {
    await this.sync(requestContext);
    await openCurrentDocument(requestContext.file, requestContext);
    const found = await Promise.all([
      this.requestDiagnostics('syntacticDiagnosticsSync', requestContext),
      this.requestDiagnostics('semanticDiagnosticsSync', requestContext),
    ]);
    const diagnostics = found.flat().map(convertTsserverDiagnostic);
    return {
      diagnostics,
      incompleteReason: describeOpenDeletedFile(
        requestContext.file,
        (deletedFile) =>
          requestContext.files.getText(requestContext.file)?.includes(getModuleName(deletedFile)) === true,
      ),
    };
  }

  private sync(requestContext: RequestContext): Promise<void> {
    const sync = this.syncs.get(requestContext.files) ?? this.applyFileChanges(requestContext);
    this.syncs.set(requestContext.files, sync);
    sync.catch(() => this.syncs.delete(requestContext.files));
    return sync;
  }

  /**
   * tsserver's own watcher lags. It receives a change immediately if the file is open, and otherwise after a project
   * reload.
   */
  private async applyFileChanges(requestContext: RequestContext): Promise<void> {
    const currentHashes = new Map<string, number>();
    const yieldIfDue = createYielder();
    for (const file of [
      ...requestContext.files.listSources().filter((each) => SOURCE.test(each)),
      ...listProjectFiles(requestContext.file),
    ]) {
      currentHashes.set(file, requestContext.files.getContentHash(file));
      await yieldIfDue();
    }
    const changed = [...currentHashes]
      .filter(([file, contentHash]) => this.syncedHashes.get(file) !== contentHash)
      .map(([file]) => file);
    const deleted = [...this.syncedHashes.keys()].filter((file) => !currentHashes.has(file) && !existsSync(file));
    const needsReload =
      deleted.length > 0 ||
      changed.length > MAX_OPEN_DOCUMENTS ||
      changed.some((file) => !this.syncedHashes.has(file) || !SOURCE.test(file));
    // An open document hides the file on disk, so each one must be current.
    const open = listOpenSources().filter((file) => currentHashes.has(file));
    await Promise.all(
      [...new Set([...open, ...(needsReload ? [] : changed)])].map((file) => openCurrentDocument(file, requestContext)),
    );
    if (needsReload)
      await withEditorTimeout(vscode.commands.executeCommand('typescript.reloadProjects'), requestContext.signal);
    for (const file of deleted) this.syncedHashes.delete(file);
    for (const [file, contentHash] of currentHashes) this.syncedHashes.set(file, contentHash);
  }

  private async requestDiagnostics(command: string, { file, signal }: RequestContext): Promise<TsDiagnostic[]> {
    const uri = getEditorUri(file);
    const body = await retryUntilDefined(async () => {
      // The editor may have closed the document to make room for others.
      await withEditorTimeout(vscode.workspace.openTextDocument(uri), signal);
      const request = vscode.commands.executeCommand<TsResponse>('typescript.tsserverRequest', command, { file: uri });
      return (await withEditorTimeout(request, signal))?.body;
    }, signal);
    if (!body) throw new ServerFailure('down', `${this.name} is not running`);
    return body;
  }
}

function listOpenSources(): string[] {
  const documents = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === 'file' && SOURCE.test(uri.path));
  return documents.map(({ uri }) => resolveRealPath(uri.fsPath));
}

/**
 * A deleted file stays in its project while it is open, and an extension cannot close it. Returns the reason why
 * results may be incomplete.
 */
function describeOpenDeletedFile(file: string, isRelevant: (deletedFile: string) => boolean): string | undefined {
  const projectRoot = path.dirname(listProjectFiles(file).at(-1) ?? file);
  const deletedFile = listOpenSources().find(
    (other) => isInside(projectRoot, other) && !existsSync(other) && isRelevant(other),
  );
  return deletedFile && `the editor still holds the deleted ${path.basename(deletedFile)}`;
}

/** Nearest first. Like tsserver, it searches no higher than the workspace folder. */
function listProjectFiles(file: string): string[] {
  const folder = vscode.workspace.getWorkspaceFolder(getEditorUri(file));
  const directories = [
    ...listAncestors(path.dirname(file), folder ? resolveRealPath(folder.uri.fsPath) : path.parse(file).root),
  ];
  return directories
    .flatMap((each) => PROJECT_FILES.map((name) => path.join(each, name)))
    .filter((each) => existsSync(each));
}
