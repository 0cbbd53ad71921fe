import path from 'node:path';
import { parse } from 'jsonc-parser';
import { readSmallText } from '../base/fileSystem';
import { isRecord } from '../base/json';
import type { EditorSetting, InstalledExtension } from '../languages/projectSupport';

const PROJECT_SETTINGS_FILE = '.vscode/settings.json';

/** What the editor knows about the user's tools. Each call returns the current state. */
export interface EditorIntegration {
  /** The values of another extension's setting, in the user's settings and in the workspace's. */
  inspectSetting(key: string): { readonly globalValue?: unknown; readonly workspaceValue?: unknown } | undefined;
  findExtension(id: string): InstalledExtension | undefined;
}

/** The settings file is read from disk, because the root of a session need not be a folder that the editor has open. */
export function findEditorSetting(
  key: string,
  workspaceRoot: string,
  editor: EditorIntegration | undefined,
): EditorSetting | undefined {
  const document: unknown = parse(
    readSmallText(path.join(workspaceRoot, PROJECT_SETTINGS_FILE)).replace(/^\uFEFF/, ''),
  );
  const { globalValue, workspaceValue } = editor?.inspectSetting(key) ?? {};
  return [
    { value: isRecord(document) ? document[key] : undefined, origin: PROJECT_SETTINGS_FILE, isFromProject: true },
    { value: workspaceValue, origin: "the workspace's settings", isFromProject: true },
    { value: globalValue, origin: "the user's settings", isFromProject: false },
  ].find(({ value }) => value !== undefined);
}
