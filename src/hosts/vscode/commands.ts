import * as vscode from 'vscode';
import type { SessionManager } from '../../session/manager';
import type { ServerStatus } from '../../base/status';
import { promptForQuery } from './panel/queryPrompt';
import { CommandRunner } from './panel/commandRunner';
import { Reports } from './panel/reports';
import type { Services } from './services';

export type Command = (argument?: unknown) => unknown;

/** The user's commands. Each prompts for its input, unless a script or a key binding passes it as an argument. */
export function createCommands({ context, sessions, log }: Services): Record<string, Command> {
  const reports = new Reports();
  const runner = new CommandRunner(sessions, reports);
  context.subscriptions.push(reports);
  return {
    async 'sightline.restartServer'(name) {
      const servers = await chooseServers(sessions, name, 'restart');
      // With no server to restart, a corrected configuration must still reach the running sessions.
      if (name === '*' || sessions.getStatus().servers.length === 0) sessions.reconfigure();
      // With `*`, a stopped server stays stopped until its next use.
      const serversToRestart = name === '*' ? servers.filter(({ state }) => state !== 'stopped') : servers;
      await Promise.all(serversToRestart.map(({ id }) => sessions.restart(id)));
    },
    async 'sightline.stopServer'(name) {
      const servers = await chooseServers(sessions, name, 'stop');
      await Promise.all(servers.map(({ id }) => sessions.stop(id)));
    },
    async 'sightline.showLog'(name) {
      if (name === undefined) return log.show(true);
      const servers = findServersByName(sessions, name);
      const logs = servers.map(
        (server) => `${server.name} in ${server.root}\n\n${sessions.getServerLog(server.id) || 'Nothing was logged.'}`,
      );
      await reports.show('Sightline Server.log', logs.join('\n\n'));
    },
    async 'sightline.query'(argument) {
      const input = argument ?? (await promptForQuery());
      return input === undefined ? undefined : runner.runQuery(input);
    },
    'sightline.checkChanges': (input) => runner.runCheck(input ?? {}),
  };
}

async function chooseServers(
  sessions: SessionManager,
  name: unknown,
  verb: 'restart' | 'stop',
): Promise<readonly ServerStatus[]> {
  if (name !== undefined) return findServersByName(sessions, name);
  const servers = sessions
    .getStatus()
    .servers.filter(({ state }) => verb === 'restart' || state === 'running' || state === 'starting');
  if (servers.length === 0)
    void vscode.window.showInformationMessage(`There is no server to ${verb}. Servers start on first use.`);
  if (servers.length <= 1) return servers;
  const items = servers.map((server) => ({
    label: server.name,
    description: server.state,
    detail: server.root,
    servers: [server],
  }));
  const picked = await vscode.window.showQuickPick([...items, { label: 'All servers', servers }], {
    placeHolder: `The server to ${verb}`,
  });
  return picked?.servers ?? [];
}

/** `name` is a server's id, its name (which several may share), or `*`. */
function findServersByName(sessions: SessionManager, name: unknown): readonly ServerStatus[] {
  const { servers } = sessions.getStatus();
  if (name === '*') return servers;
  const matches = servers.filter((server) => server.id === name || server.name === name);
  if (matches.length > 0) return matches;
  const knownNames = [...new Set(servers.map((server) => server.name))].join(', ');
  throw new Error(
    `No server is called ${JSON.stringify(name)}. ${knownNames ? `The servers are: ${knownNames}.` : 'None has started yet.'}`,
  );
}
