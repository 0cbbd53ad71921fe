import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { UnavailableServer } from '../../config/launch';
import type { Offers } from '../../config/offers';

const NEVER = 'Never for This Language';

/** Offers to install the server for a language that an agent touched. */
export async function offerInstallation(unavailableServer: UnavailableServer, offers: Offers): Promise<void> {
  const offer = await offers.createOffer(unavailableServer);
  if (!offer) return;
  const [question, accept] =
    'command' in offer ? [` Install it with "${offer.command}"?`, 'Install'] : ['', 'How to Install'];
  const message = `Agents need a language server for ${offer.language}.${question}`;
  const choice = await vscode.window.showInformationMessage(message, accept, NEVER);
  if (choice === undefined) return;
  await offers.recordAnswer(offer, choice === NEVER ? 'never' : 'accepted');
  if (choice === NEVER) return;
  if ('page' in offer) return void (await vscode.env.openExternal(vscode.Uri.parse(offer.page)));
  // The terminal starts outside the project, whose configuration could redirect the installer to another registry.
  const terminal = vscode.window.createTerminal({ name: `Install ${unavailableServer.name}`, cwd: homedir() });
  terminal.show();
  terminal.sendText(offer.command);
}
