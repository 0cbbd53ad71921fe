import type { VerdictKind } from '../base/status';
import type { NamedFolder } from './protocol';

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

const EMPTY_VERDICT_LABELS: Record<VerdictKind, string> = {
  new: 'New problems',
  open: 'Still open',
  unverified: 'Unverified',
  pending: 'Pending',
  clean: 'Clean',
};

/** The label of a verdict that added no text, as when a hook stays silent. */
export function describeEmptyVerdict(kind: VerdictKind): string {
  return `${EMPTY_VERDICT_LABELS[kind]}; nothing was added`;
}

export function formatBytes(byteCount: number): string {
  const megabytes = Math.round(byteCount / 2 ** 20);
  return megabytes < 1000 ? `${megabytes} MB` : `${(byteCount / 2 ** 30).toFixed(1)} GB`;
}

export function formatDuration(ms: number): string {
  if (ms < 1) return '<1 ms';
  return Math.round(ms) < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Formats `root` relative to its workspace folder, as the explorer does. */
export function formatRoot(root: string, folders: readonly NamedFolder[]): string {
  const folder = folders.find(({ path }) => root.startsWith(path) && /^$|^[\\/]/.test(root.slice(path.length)));
  return folder ? folder.name + root.slice(folder.path.length).replaceAll('\\', '/') : root;
}

export interface SessionName {
  readonly agent: string;
  /** Follows the agent's name. Mostly empty. */
  readonly tag: string;
}

/**
 * Names by session id. Sessions of the same agent get a suffix derived from the id, which is stable as others start and
 * end.
 */
export function getSessionNames(agents: ReadonlyMap<string, string>): Map<string, SessionName> {
  const agentNames = [...agents.values()];
  const isShared = (agent: string): boolean => agentNames.indexOf(agent) !== agentNames.lastIndexOf(agent);
  return new Map(
    [...agents].map(([id, agent]) => [id, { agent, tag: isShared(agent) ? ` #${hashSessionId(id)}` : '' }]),
  );
}

function hashSessionId(id: string): string {
  let hash = 0;
  for (let index = 0; index < id.length; index++) hash = (hash * 31 + id.charCodeAt(index)) % 0xfff1;
  return hash.toString(16).padStart(4, '0');
}
