import type * as vscode from 'vscode';
import type { ToolResult } from '../../../base/result';
import type { FileIndex } from './fileArguments';
import type { Reply } from './reply';

/** One request to the participant, in the session of its chat. */
export interface Turn {
  readonly request: vscode.ChatRequest;
  readonly history: vscode.ChatContext['history'];
  readonly token: vscode.CancellationToken;
  readonly reply: Reply;
  /** Set before the model's first call of a tool that can write. From then on the reply must end with a verdict. */
  hasEdited: boolean;
  loadFileIndex(): Promise<FileIndex>;
  /** Only read-only tools: a write must pass through the editor's confirmation. */
  runTool(name: 'lsp' | 'check', input: object): Promise<ToolResult>;
}
