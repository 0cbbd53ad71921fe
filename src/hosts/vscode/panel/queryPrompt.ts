import * as vscode from 'vscode';
import type { LspInput } from '../../../tools/definitions';

type Operation = LspInput['operation'];

const OPERATION_LABELS: Record<Operation, string> = {
  findReferences: '$(references) References',
  goToDefinition: '$(go-to-file) Definition',
  hover: '$(info) Type and documentation',
  incomingCalls: '$(call-incoming) Callers',
  outgoingCalls: '$(call-outgoing) Calls that it makes',
  goToImplementation: '$(symbol-interface) Implementations',
  goToTypeDefinition: '$(symbol-class) Definition of its type',
  supertypes: '$(type-hierarchy-super) Supertypes',
  subtypes: '$(type-hierarchy-sub) Subtypes',
  readSymbol: '$(code) Source of a symbol',
  prepareCallHierarchy: '$(symbol-method) Function at a position',
  workspaceSymbol: '$(search) Search for symbols',
  documentSymbol: '$(list-tree) Outline of a file',
  diagnostics: '$(warning) Problems of a file',
};

const title = 'Sightline: Query';

/** Prompts for a query, with the symbol at the cursor as the default. Returns undefined if the user cancels. */
export async function promptForQuery(): Promise<LspInput | undefined> {
  // While the panel or a report has the focus, the target is the visible source editor.
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (each) => each?.document.uri.scheme === 'file',
  );
  const items = Object.entries(OPERATION_LABELS).map(([operation, label]) => ({
    label,
    description: operation as Operation,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: 'What to ask',
    matchOnDescription: true,
  });
  if (!picked) return undefined;
  const operation = picked.description;

  if (operation === 'documentSymbol' || operation === 'diagnostics') {
    const filePath =
      editor?.document.uri.fsPath ?? (await promptForText('The path of a file, from the workspace folder'));
    return filePath ? { operation, filePath } : undefined;
  }

  const range = editor?.document.getWordRangeAtPosition(editor.selection.active);
  const word = range && editor?.document.getText(range);
  if (operation === 'workspaceSymbol') {
    const query = await promptForText('A name, or part of one', word);
    return query ? { operation, query } : undefined;
  }

  const symbol = await promptForText('A symbol: name or Class.method', word);
  if (!symbol) return undefined;
  if (!editor || !range || symbol !== word) return { operation, symbol };
  return {
    operation,
    filePath: editor.document.uri.fsPath,
    line: range.start.line + 1,
    character: range.start.character + 1,
  };
}

async function promptForText(prompt: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, value }))?.trim();
}
