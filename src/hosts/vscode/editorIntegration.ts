import * as vscode from 'vscode';
import type { EditorIntegration } from '../../config/editorSettings';

export const editorIntegration: EditorIntegration = {
  inspectSetting: (key) => vscode.workspace.getConfiguration().inspect(key),
  findExtension(id) {
    const extension = vscode.extensions.getExtension(id);
    return (
      extension && {
        directory: extension.extensionPath,
        api: extension.isActive ? extension.exports : undefined,
        activate: () => void Promise.resolve(extension.activate()).catch(() => undefined),
        createResource: (file) => vscode.Uri.file(file),
      }
    );
  },
};
