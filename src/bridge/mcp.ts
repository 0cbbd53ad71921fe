// `sightline mcp`: the four tools over MCP. The window is looked up for each call, so it may open, close and reload at
// any time.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { version } from '../../package.json';
import { type ToolName, tools } from '../tools/definitions';
import type { CallOptions } from '../base/result';
import { fromUri, resolveRealPath } from '../base/paths';
import { getErrorMessage, Refusal } from '../base/errors';
import { sendRequest, WindowClosedError } from './client';
import { findAgentProcess } from './processes';
import { type Answer, MAX_MESSAGE_BYTES, type ToolRequest } from './protocol';
import { listWindowsForDirectory } from './windows';

const RELOAD_TIMEOUT_MS = 10_000;

const instructions =
  "Sightline answers from the project's language servers. Use lsp in place of a text search for definitions, references, callers " +
  'and types. Use refactor to rename. After changing code, and before you finish, call check: it says what your changes broke, in ' +
  'any file. "Unverified:" does not mean clean.';

export async function serveMcp(home: string, root: string | undefined): Promise<void> {
  // The low-level server passes input on as it came, so that the window refuses bad input in the same words for every
  // caller.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const server = new Server(
    { name: 'sightline', title: 'Sightline', version },
    { capabilities: { tools: {} }, instructions },
  );
  const agent = findAgentProcess(process.ppid);
  const startDirectory = resolveRealPath(path.resolve(root ?? '.'));
  let wasServed = false;

  /** Some clients start their servers in the home directory, and name the project as an MCP root. */
  async function findProjectDirectory(): Promise<string> {
    if (
      root !== undefined ||
      !server.getClientCapabilities()?.roots ||
      listWindowsForDirectory(home, startDirectory).length > 0
    )
      return startDirectory;
    const { roots } = await server.listRoots(undefined, { timeout: 2000 }).catch(() => ({ roots: [] }));
    const directories = roots.flatMap(({ uri }) => fromUri(uri) ?? []).map(resolveRealPath);
    return (
      directories.find((directory) => listWindowsForDirectory(home, directory).length > 0) ??
      directories[0] ??
      startDirectory
    );
  }

  async function callTool(tool: ToolName, input: unknown, options: CallOptions): Promise<Answer> {
    const client = server.getClientVersion();
    const name = (client?.title || client?.name || 'MCP client').slice(0, 100);
    const request = {
      kind: 'tool',
      folder: await findProjectDirectory(),
      client: name,
      process: (await agent).key,
      tool,
      input,
    } as const;
    const answer = await sendWithRetry(home, request, wasServed ? RELOAD_TIMEOUT_MS : 0, options);
    wasServed = answer !== undefined;
    if (answer) return answer;
    throw new Refusal(
      `No editor window with Sightline has ${request.folder} open. ` +
        "Ask the user to open that folder in VS Code, or use text search and the project's own checker.",
    );
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    if (!Object.hasOwn(tools, params.name)) {
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool "${params.name}". Use ${Object.keys(tools).join(', ')}.`,
      );
    }
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return;
      void sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      });
    };
    const { text, refused } = await callTool(params.name as ToolName, params.arguments ?? {}, {
      signal,
      onProgress,
    }).catch((error: unknown) => ({ text: `Refused: ${getErrorMessage(error)}`, refused: true }));
    return { content: [{ type: 'text', text }], isError: refused === true };
  });

  // The transport does not detect a client disconnect. Closing the server cancels the running calls.
  process.stdin.once('end', () => void server.close());
  // The transport closes on a message over its limit, so the lower limit here returns a refusal first.
  await server.connect(
    new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: 2 * MAX_MESSAGE_BYTES }),
  );
}

function listTools(): Tool[] {
  return Object.entries(tools).map(([name, { title, description, schema, readOnly }]) => ({
    name,
    title,
    description,
    inputSchema: z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) as Tool['inputSchema'],
    annotations: { title, readOnlyHint: readOnly, destructiveHint: !readOnly, openWorldHint: false },
  }));
}

/** Waits for a window that was there a moment ago. Only a call that writes nothing is sent twice. */
async function sendWithRetry(
  home: string,
  request: ToolRequest,
  timeoutMs: number,
  options: CallOptions,
): Promise<Answer | undefined> {
  let deadline = Date.now() + timeoutMs;
  for (let attempt = 0, wasInterrupted = false; ; attempt++) {
    try {
      const answer = await sendRequest(listWindowsForDirectory(home, request.folder), request, options);
      if (answer || Date.now() >= deadline) return answer;
    } catch (error) {
      if (!(error instanceof WindowClosedError) || wasInterrupted) throw error;
      if (!tools[request.tool].readOnly) {
        throw new Refusal(
          `${error.message} The change may or may not have been made: read the files before you repeat it.`,
        );
      }
      wasInterrupted = true;
      deadline = Date.now() + RELOAD_TIMEOUT_MS;
    }
    if (attempt === 0) options.onProgress?.('Waiting for the editor window to come back');
    await delay(200, undefined, { signal: options.signal });
  }
}
