// Two other MCP servers for language servers. They run the same server as Sightline, with their own defaults.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { listDescendants, isRunning } from '../../scripts/support/processes';
import { createTemporaryDirectory } from '../../test/support/projects';
import { installNpmPackage } from '../../scripts/support/provision';
import { getCodeServerPrefix } from '../../scripts/editor/codeServer';
import { resolveLaunch } from './bareServer';
import { type Client as Caller, type Candidate, measureTime } from './measure';
import type { Subject } from './subjects';
import type { Query, Step } from './tasks';

interface Peer {
  name: string;
  /** `homeDirectory` is empty. */
  launch(
    server: string[],
    extension: string,
    root: string,
    homeDirectory: string,
  ): { args: string[]; env?: Record<string, string> };
  /** Its tool for each operation that it has. */
  tools: Record<string, string>;
  /** One input that suits all of those tools. */
  input(step: Partial<Query> & { file: string }, root: string): Record<string, unknown>;
  countReferences(text: string): number;
}

const TIME_LIMIT_SECONDS = 60;

const cclsp: Peer = {
  name: 'cclsp',
  launch(command, extension, rootDir, homeDirectory) {
    const file = path.join(homeDirectory, 'cclsp.json');
    writeFileSync(file, JSON.stringify({ servers: [{ extensions: [extension], command, rootDir }] }));
    return {
      args: [path.join(installNpmPackage('cclsp@0.7.0'), 'dist', 'index.js')],
      env: { CCLSP_CONFIG_PATH: file },
    };
  },
  tools: {
    findReferences: 'find_references',
    goToDefinition: 'find_definition',
    goToImplementation: 'find_implementation',
    hover: 'get_hover',
    workspaceSymbol: 'find_workspace_symbols',
    prepareCallHierarchy: 'prepare_call_hierarchy',
    incomingCalls: 'get_incoming_calls',
    outgoingCalls: 'get_outgoing_calls',
    diagnostics: 'get_diagnostics',
  },
  input: ({ file, symbol, line, character }, root) => {
    return { file_path: path.join(root, file), symbol_name: symbol, query: symbol, line, character };
  },
  countReferences: (text) => new Set(text.match(/^\S+:\d+:\d+$/gm)).size,
};

const lsmcp: Peer = {
  name: 'lsmcp',
  launch(command, extension) {
    const script = path.join(installNpmPackage('@mizchi/lsmcp@0.10.0'), 'dist', 'lsmcp.js');
    return { args: [script, '--bin', command.join(' '), '--files', `**/*.${extension}`] };
  },
  tools: {
    findReferences: 'lsp_find_references',
    goToDefinition: 'lsp_get_definitions',
    hover: 'lsp_get_hover',
    documentSymbol: 'lsp_get_document_symbols',
    workspaceSymbol: 'lsp_get_workspace_symbols',
    diagnostics: 'lsp_get_diagnostics',
  },
  input: ({ file, symbol, line }, root) => ({
    root,
    relativePath: file,
    line,
    symbolName: symbol,
    textTarget: symbol,
    query: symbol,
  }),
  countReferences: (text) => Number(/Found (\d+) reference/.exec(text)?.[1] ?? 0),
};

/**
 * `responsiveness` records, for the whole run, whether a peer's first call of each kind on a server returned before its
 * timeout.
 */
export function createPeerCandidates(
  subject: Subject,
  root: string,
  responsiveness: Map<string, boolean>,
): Candidate[] {
  return [cclsp, lsmcp].map((peer) => {
    return {
      name: peer.name,
      timeLimitSeconds: TIME_LIMIT_SECONDS,
      supports: (step) => (step.kind === 'edit' ? step.impact === 'file' : step.operation in peer.tools),
      async open() {
        const { perform, close } = openPeerClient(peer, subject, root);
        // A peer that hangs on a server does so on every call, and waiting for each would take most of the run.
        async function performIfResponsive(step: Step) {
          const key = `${peer.name} ${subject.server} ${step.kind}`;
          if (responsiveness.get(key) === false)
            throw new Error(`not asked, since its first ${step.kind} on this server timed out`);
          const answer = await perform(step).catch((error) => {
            if (error.code === ErrorCode.RequestTimeout && !responsiveness.has(key)) responsiveness.set(key, false);
            throw error;
          });
          responsiveness.set(key, true);
          return answer;
        }
        return { perform: performIfResponsive, close };
      },
    };
  });
}

function openPeerClient(peer: Peer, subject: Subject, root: string): Caller {
  const { program, args } = resolveLaunch(subject, root);
  const homeDirectory = createTemporaryDirectory('peer');
  const launch = peer.launch(
    [program, ...args],
    path.extname(subject.symbols.declaration[0]).slice(1),
    root,
    homeDirectory,
  );
  const env = { PATH: process.env.PATH!, HOME: homeDirectory, ...launch.env };
  // lsmcp needs Node 22.
  const node = path.join(getCodeServerPrefix(), 'bin', 'node');
  const transport = new StdioClientTransport({ command: node, args: launch.args, env, cwd: root, stderr: 'ignore' });
  const client = new Client({ name: 'benchmark', version: '1' });
  let connecting: Promise<void> | undefined;

  async function call(operation: string, step: Parameters<Peer['input']>[0]) {
    const options = { timeout: connecting || ['typescript7', 'ty'].includes(subject.server) ? 10_000 : 20_000 };
    await (connecting ??= client.connect(transport, options));
    const request = { name: peer.tools[operation]!, arguments: peer.input(step, root) };
    const { content, isError } = await client.callTool(request, undefined, options);
    const text = (content as { text: string }[]).map((part) => part.text).join('\n');
    // Such an answer repeats the question, and so could pass for a right one.
    const isEmpty = operation !== 'diagnostics' && /^No /.test(text);
    if (isError || isEmpty || /^(Error|Failed)/.test(text)) throw new Error(text);
    return { text, count: peer.countReferences(text) };
  }

  return {
    async perform(step) {
      if (step.kind === 'query') return measureTime(() => call(step.operation, step));
      const file = path.join(root, step.file);
      return measureTime(() => {
        writeFileSync(file, step.after);
        return call('diagnostics', { file: step.file });
      }).finally(() => writeFileSync(file, step.before));
    },
    async close() {
      const started = transport.pid ? listDescendants(transport.pid) : [];
      await client.close();
      for (const { pid } of started) if (isRunning(pid)) process.kill(pid, 'SIGKILL');
      for (const leftover of [homeDirectory, path.join(root, '.lsmcp')])
        rmSync(leftover, { recursive: true, force: true });
    },
  };
}
