// Made-up data for the panel: states that would take minutes to bring about with real servers.
import type { Update } from '../../src/panel/protocol';
import type { FeedEntry, FeedLine, ServerStatus, SessionStatus, Severity } from '../../src/base/status';

const root = '/projects/shop';
const at = Date.now();

export function server(fields: Partial<ServerStatus> & { name: string }): ServerStatus {
  const quiet = { progress: [], latencies: [], history: [] };
  return {
    id: fields.name,
    root,
    fileTypes: ['.ts'],
    state: 'running',
    restarts: 0,
    maxRestarts: 3,
    ...quiet,
    ...fields,
  };
}

export function session(fields: Partial<SessionStatus> & { id: string }): SessionStatus {
  return { agent: 'VS Code chat', root, openProblems: 0, uncheckedFiles: 0, lastActive: at, servers: [], ...fields };
}

export function entry(fields: Partial<FeedEntry> & { id: number }): FeedEntry {
  return { at, sessionId: 'chat', agent: 'VS Code chat', verdict: 'new', lines: [], omitted: [], ...fields };
}

export function problem(
  file: string,
  line: number,
  severity: Severity,
  state: 'open' | 'fixed',
  message: string,
): FeedLine {
  const position = { file: `${root}/${file}`, line, character: 7 };
  return { text: `${file}:${line}:7 ${severity} ${message}`, position, problem: { severity, state } };
}

export function update(fields: Partial<Update>): Update {
  const feedIds = (fields.changed ?? []).map(({ id }) => id);
  const folders = [{ name: 'shop', path: root }];
  return { availability: 'ready', sessions: [], servers: [], feedIds, changed: [], memory: {}, folders, ...fields };
}

const claude = { sessionId: 'terminal', agent: 'Claude Code' };
const arity = 'Expected 2 arguments, but got 1. [ts 2554]';

export const busy = update({
  memory: { 11: 212e6, 12: 1.3e9 },
  servers: [
    server({
      name: 'typescript',
      pid: 11,
      fileTypes: ['.ts', '.tsx', '.js', '.jsx'],
      latencies: [900, 40, 12, 9, 14, 80, 11, 7, 12],
    }),
    server({
      name: 'pyright',
      pid: 12,
      root: `${root}/services/billing`,
      fileTypes: ['.py', '.pyi'],
      restarts: 1,
      lastError: 'pyright exited with code 134',
      latencies: [2400, 460, 510],
      progress: [{ title: 'Indexing', message: '412 of 980 files', percentage: 42 }],
      history: [
        {
          at,
          cause: 'pyright exited with code 134',
          stderr: 'FATAL ERROR: Reached heap limit\n 1: 0xb7a940 node::Abort()',
        },
      ],
    }),
    server({
      name: 'gopls',
      state: 'error',
      fileTypes: ['.go', 'go.mod'],
      lastError: '`gopls` was not found on PATH',
      remedy: 'Install it with: go install golang.org/x/tools/gopls@latest',
    }),
    server({ name: 'ruff', state: 'starting', fileTypes: ['.py'] }),
    server({ name: 'clangd', state: 'stopped', fileTypes: ['.c', '.h'] }),
  ],
  sessions: [
    session({ id: 'chat', openProblems: 2, servers: ['typescript'] }),
    session({ id: 'terminal', agent: 'Claude Code', uncheckedFiles: 7, servers: ['pyright', 'ruff'] }),
  ],
  changed: [
    entry({
      id: 1,
      ...claude,
      lines: [
        { text: 'New problems: 1 in 1 file' },
        problem(
          'services/billing/tax.py',
          31,
          'error',
          'fixed',
          '"rate" is not defined [Pyright reportUndefinedVariable]',
        ),
        { text: '    return amount * rate' },
      ],
    }),
    entry({ id: 2, ...claude, verdict: 'clean' }),
    entry({
      id: 3,
      ...claude,
      verdict: 'unverified',
      lines: [{ text: 'Unverified: pyright has not finished 7 of 11 files; call check to wait for them' }],
    }),
    entry({
      id: 4,
      lines: [
        { text: 'New problems: 3 in 3 files' },
        problem('src/checkout.ts', 6, 'error', 'open', arity),
        { text: '    const due = total(items);' },
        problem('src/app/(admin)/receipt.tsx', 18, 'error', 'fixed', arity),
        { text: '    return <Amount value={total(order.items)} />;' },
        problem('src/cart.ts', 4, 'warning', 'open', "'tax' is declared but never used. [ts 6133]"),
        { text: '    export function total(items: Item[], tax: number): number {' },
      ],
      omitted: [{ count: 12, reason: 'there before the edit' }],
    }),
  ],
});

export const states: Record<string, Update> = {
  empty: update({}),
  disabled: update({ availability: 'disabled' }),
  untrusted: update({ availability: 'untrusted' }),
  remote: update({ availability: 'remote' }),
  'no-folder': update({ availability: 'noFolder' }),
  busy,
};
