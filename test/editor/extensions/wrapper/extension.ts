import type * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';
import { programs } from '../../../support/tools';

export function activate(context: vscode.ExtensionContext) {
  const client = new LanguageClient(
    'wrapped',
    { command: programs.pylsp() },
    { documentSelector: [{ language: 'wrapped' }] },
  );
  context.subscriptions.push(client);
  // Like many real extensions, it is active before its providers are registered.
  void client.start();
}
