import * as vscode from 'vscode';
import type { LanguageService } from '../../../base/languageService';
import type { Host } from '../../../session/host';
import type { FileView } from '../../../base/fileView';
import { createJsonProvider } from './json';
import { LanguageDetector } from './languages';
import { ProblemsList } from './problems';
import { EditorService, type EditorProvider } from './service';
import { TYPESCRIPT_LANGUAGES, TypeScriptProvider } from './typescript';

/** Lets the user's language extensions answer for files that have no Sightline server. */
export function createBackend(context: vscode.ExtensionContext): Host['findEditorService'] {
  const languages = new LanguageDetector(context.extension.id);
  const problems = new ProblemsList();
  const typescript = new TypeScriptProvider();
  const json = createJsonProvider(vscode.Uri.joinPath(context.extensionUri, 'media', 'any.schema.json'));
  context.subscriptions.push(languages, problems);

  function selectProvider(id: string, extensions: readonly string[]): EditorProvider {
    if (TYPESCRIPT_LANGUAGES.includes(id) && extensions.includes('vscode.typescript-language-features'))
      return typescript;
    if (['json', 'jsonc'].includes(id) && extensions.includes('vscode.json-language-features')) return json;
    return problems.createProvider(id, extensions);
  }

  return async (file: string, files: FileView, signal: AbortSignal): Promise<LanguageService | undefined> => {
    const language = await languages.detect(file, files, signal);
    if (!language) return undefined;
    const provider = selectProvider(
      language.id,
      language.extensions.map(({ id }) => id),
    );
    return new EditorService(language, provider, { file, files, signal });
  };
}
