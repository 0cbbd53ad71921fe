import * as vscode from 'vscode';
import { toArray } from '../../../base/responses';
import { ServerFailure, type DiagnosticResult, type LanguageService } from '../../../base/languageService';
import { getErrorMessage } from '../../../base/errors';
import { getEditorUri, openCurrentDocument, type RequestContext } from './documents';
import type { Language } from './languages';
import { REQUEST_HANDLERS } from './requests';
import { retryUntilDefined, withEditorTimeout } from './timeouts';

/**
 * Diagnostics and readiness for one kind of language extension. The editor's provider commands alone guarantee neither.
 */
export interface EditorProvider {
  readonly name: string;
  /** Unset if unknown: the editor does not expose its providers. */
  supports?(method: string): boolean;
  /** Brings the extension up to date before a request. */
  prepare?(requestContext: RequestContext): Promise<void>;
  /** See `LanguageService.waitUntilReady`. */
  waitUntilReady(names: readonly string[], requestContext: RequestContext): Promise<string | undefined>;
  getDiagnostics(requestContext: RequestContext, languageId: string): Promise<DiagnosticResult>;
}

/** The editor's providers for one language, behind the interface of a language server. Created for each call. */
export class EditorService implements LanguageService {
  readonly kind = 'editor';
  readonly name: string;
  private prepared: Promise<void> | undefined;

  constructor(
    private readonly language: Language,
    private readonly provider: EditorProvider,
    private readonly requestContext: RequestContext,
  ) {
    this.name = provider.name;
  }

  supports(method: string): boolean {
    return method in REQUEST_HANDLERS && (this.provider.supports?.(method) ?? true);
  }

  async open(file: string): Promise<void> {
    // The call's own file is awaited by each request instead, since JSON is checked without its document.
    if (file !== this.requestContext.file)
      await this.runWithExtensions(() => openCurrentDocument(file, this.requestContext));
  }

  request<Result>(method: string, params: object): Promise<Result> {
    return this.runWithExtensions(async () => {
      const handler = REQUEST_HANDLERS[method];
      if (!handler) throw new ServerFailure('rejected', `${this.name} does not offer ${method}`);
      await (this.prepared ??= this.prepare());
      const response = await withEditorTimeout(handler(params as never), this.requestContext.signal);
      if (toArray(response).length > 0) this.language.state = 'responsive';
      // An outline only helps to find the target, and some extensions never give one.
      if (this.language.state === 'responsive' || method === 'textDocument/documentSymbol') return response as Result;
      throw new ServerFailure('noEvidence', `${this.name} has answered nothing so far, and may still be starting`);
    });
  }

  async waitUntilReady(names: readonly string[]): Promise<string | undefined> {
    try {
      return await this.runWithExtensions(async () => {
        await (this.prepared ??= this.prepare());
        return this.provider.waitUntilReady(names, this.requestContext);
      });
    } catch (error) {
      if (error instanceof ServerFailure) return error.message;
      throw error;
    }
  }

  getDiagnostics(file: string): Promise<DiagnosticResult> {
    return this.runWithExtensions(() =>
      this.provider.getDiagnostics({ ...this.requestContext, file }, this.language.id),
    );
  }

  private async prepare(): Promise<void> {
    const { file, signal } = this.requestContext;
    await openCurrentDocument(file, this.requestContext);
    await this.provider.prepare?.(this.requestContext);
    if (this.language.state !== 'starting') return;
    // Providers register some time after activation, and until then every command answers with nothing.
    const requestOutline = (): Thenable<unknown> =>
      vscode.commands.executeCommand('vscode.executeDocumentSymbolProvider', getEditorUri(file));
    const response = await retryUntilDefined(() => withEditorTimeout(requestOutline(), signal), signal);
    if (this.language.state === 'starting') this.language.state = response ? 'responsive' : 'unresponsive';
  }

  /** Activates the extensions first, and converts their errors to a `ServerFailure`. */
  private async runWithExtensions<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.requestContext;
    try {
      const inactive = this.language.extensions.filter(({ isActive }) => !isActive);
      if (inactive.length > 0)
        await withEditorTimeout(Promise.allSettled(inactive.map((extension) => extension.activate())), signal);
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ServerFailure
        ? error
        : new ServerFailure('rejected', `${this.name}: ${getErrorMessage(error)}`);
    }
  }
}
