#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { getErrorMessage } from '../base/errors';
import { agentNames } from './dialects';
import { runHook } from './hook';
import { getSightlineHome } from './windows';

const usage = `Sightline gives a terminal agent the language servers of the editor window that holds its directory.

  sightline mcp [--root <directory>]         Serve the lsp, check, edit and refactor tools over MCP (stdio)
  sightline hook <agent>                  Answer one hook event from standard input
                                          (${agentNames.join(', ')})
  sightline install [--editor <command>]  Install the extension in the editor
  sightline --version

To set an agent up, run "Sightline: Connect an Agent" in the editor.`;

async function main([command, ...args]: string[]): Promise<void> {
  switch (command) {
    case 'hook': {
      const agent = agentNames.find((name) => name === args[0]);
      if (!agent) throw new Error(`Name one of these agents after "hook": ${agentNames.join(', ')}.`);
      if (process.stdin.isTTY)
        throw new Error("A hook is run by an agent, which sends the event's JSON to its standard input.");
      const reply = await runHook(agent, process.stdin, getSightlineHome());
      if (reply) console.log(JSON.stringify(reply));
      return;
    }
    case 'mcp': {
      const { values } = parseArgs({ args, options: { root: { type: 'string' } } });
      const { serveMcp } = await import('./mcp.js');
      return serveMcp(getSightlineHome(), values.root);
    }
    case 'install': {
      const { values } = parseArgs({ args, options: { editor: { type: 'string' } } });
      const { install } = await import('./install');
      return install(values.editor);
    }
    case '--version':
      return console.log(version);
    case undefined:
    case '--help':
    case '-h':
      return console.log(usage);
    default:
      throw new Error(`There is no command "${command}".\n\n${usage}`);
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`sightline: ${getErrorMessage(error)}`);
  // Some agents refuse an edit when its hook exits with any other code.
  process.exitCode = process.argv[2] === 'hook' ? 0 : 1;
});
