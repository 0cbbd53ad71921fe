import path from 'node:path';
import * as vscode from 'vscode';
import type { FileView } from '../../../base/fileView';
import { getEditorUri } from './documents';
import { withEditorTimeout } from './timeouts';

const PROSE_FILES = /\.(md|markdown|mdx|txt|rst|adoc|log|csv|tsv)$/i;
const PROSE_LANGUAGES = ['plaintext', 'markdown', 'restructuredtext', 'asciidoc', 'log'];

export interface Language {
  readonly id: string;
  /** The installed extensions that may offer features for it. Never empty. */
  readonly extensions: readonly vscode.Extension<unknown>[];
  /** `unresponsive`: the start-up period has passed, and none of its providers has returned a result yet. */
  state: 'starting' | 'unresponsive' | 'responsive';
}

interface Manifest {
  readonly main?: string;
  readonly isBuiltin?: boolean;
  readonly activationEvents?: readonly string[];
  readonly contributes?: { readonly languages?: readonly { readonly id?: string }[] };
}

/** Finds a file's language, and the extensions that serve it. */
export class LanguageDetector implements vscode.Disposable {
  private readonly byId = new Map<string, Language>();
  /** File types that no extension supports, so that only the first file of each type is opened. */
  private readonly unsupportedTypes = new Set<string>();
  private readonly listeners = vscode.Disposable.from(
    vscode.extensions.onDidChange(() => this.clearCache()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('files.associations') && this.clearCache(),
    ),
  );

  constructor(private readonly ownId: string) {}

  async detect(file: string, files: FileView, signal: AbortSignal): Promise<Language | undefined> {
    const type = path.extname(file) || path.basename(file);
    if (PROSE_FILES.test(file) || this.unsupportedTypes.has(type)) return undefined;
    const id = await detectLanguageId(file, files, signal);
    if (id === undefined) return undefined;
    const candidates = PROSE_LANGUAGES.includes(id) ? [] : vscode.extensions.all;
    const extensions = candidates.filter((each) => each.id !== this.ownId && supportsLanguage(each, id));
    if (extensions.length === 0) {
      this.unsupportedTypes.add(type);
      return undefined;
    }
    if (!this.byId.has(id)) this.byId.set(id, { id, extensions, state: 'starting' });
    return this.byId.get(id);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private clearCache(): void {
    this.byId.clear();
    this.unsupportedTypes.clear();
  }
}

/** Queries the editor: in a remote window, the manifests that map names to languages are not all visible here. */
async function detectLanguageId(file: string, files: FileView, signal: AbortSignal): Promise<string | undefined> {
  try {
    if (files.getText(file) === undefined) return undefined;
    return (await withEditorTimeout(vscode.workspace.openTextDocument(getEditorUri(file)), signal)).languageId;
  } catch {
    // Binary, too large or unreadable.
    signal.throwIfAborted();
    return undefined;
  }
}

/** Declaring a language activates an extension too, but the built-in ones that do so (git, npm) only colour it. */
function supportsLanguage(extension: vscode.Extension<unknown>, language: string): boolean {
  const { main, isBuiltin, activationEvents, contributes } = extension.packageJSON as Manifest;
  const declares =
    !isBuiltin && Array.isArray(contributes?.languages) && contributes.languages.some(({ id }) => id === language);
  return main !== undefined && (declares || activationEvents?.includes(`onLanguage:${language}`) === true);
}
