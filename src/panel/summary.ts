import type { Availability, Status } from '../base/status';
import { formatCount } from './format';

/** A one-line summary for the panel's header and the status bar. */
export interface Summary {
  readonly state: 'off' | 'failing' | 'busy' | 'problems' | 'ok';
  readonly icon: string;
  readonly text: string;
  readonly openProblems: number;
}

const unavailable: Record<Exclude<Availability, 'ready'>, string> = {
  disabled: 'Turned off',
  untrusted: 'Workspace not trusted',
  remote: 'Files are not on this disk',
  noFolder: 'No folder open',
};

export function getSummary({ availability, servers, sessions }: Omit<Status, 'feed'>): Summary {
  if (availability !== 'ready')
    return { state: 'off', icon: 'eye-closed', text: unavailable[availability], openProblems: 0 };

  const failing = servers.filter((server) => server.state === 'error').length;
  const running = servers.filter((server) => server.state === 'running' && server.progress.length === 0).length;
  const starting = servers.filter((server) => server.state === 'starting').length;
  const indexing = servers.filter((server) => server.state === 'running' && server.progress.length > 0).length;
  const openProblems = sessions.reduce((sum, session) => sum + session.openProblems, 0);
  const serverCounts = Object.entries({ 'not working': failing, starting, indexing, running })
    .filter(([, count]) => count > 0)
    .map(([stateLabel, count], index) => `${index === 0 ? formatCount(count, 'server') : count} ${stateLabel}`);
  const text =
    (serverCounts.join(', ') || 'Ready') + (openProblems > 0 ? ` · ${formatCount(openProblems, 'problem')} open` : '');

  if (failing > 0) return { state: 'failing', icon: 'warning', text, openProblems };
  if (starting + indexing > 0) return { state: 'busy', icon: 'loading~spin', text, openProblems };
  return { state: openProblems > 0 ? 'problems' : 'ok', icon: 'eye', text, openProblems };
}
