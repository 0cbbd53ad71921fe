import * as vscode from 'vscode';
import { VIEW_TYPE } from '../../../panel/protocol';
import type { LazyEngine } from './lazyEngine';

interface Manifest {
  readonly contributes: {
    readonly commands: readonly { readonly command: string }[];
    readonly languageModelTools: readonly { readonly name: string }[];
  };
}

/** Registers the tools, commands, participant and panel that the manifest declares. Each delegates to the engine. */
export function registerContributions(context: vscode.ExtensionContext, engine: LazyEngine): vscode.Disposable {
  const { commands, languageModelTools } = (context.extension.packageJSON as Manifest).contributes;
  const participant = vscode.chat.createChatParticipant('sightline.sightline', async (...turn) =>
    (await engine.load()).chat(...turn),
  );
  participant.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
  participant.followupProvider = {
    provideFollowups: ({ metadata }) =>
      metadata?.hasProblems ? [{ command: 'fix', prompt: '', label: 'Fix these problems' }] : [],
  };
  // A report's tab that the editor restored needs its provider.
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  if (tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme.startsWith('sightline-')))
    engine.loadSync();
  return vscode.Disposable.from(
    participant,
    ...languageModelTools.map(({ name }) =>
      vscode.lm.registerTool(name, {
        prepareInvocation: async (options, token) =>
          (await engine.load()).tools[name]?.prepareInvocation?.(options, token),
        invoke: async (options, token) => (await engine.load()).tools[name]?.invoke(options, token),
      }),
    ),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (argument) => (await engine.load()).commands[command]?.(argument)),
    ),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (restored) => (await engine.load()).panel.attach(restored),
    }),
  );
}
