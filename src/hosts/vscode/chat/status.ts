import { formatCount } from '../../../base/format';
import type { Availability, ServerStatus, SessionStatus, Status } from '../../../base/status';

const UNAVAILABLE: Readonly<Record<Exclude<Availability, 'ready'>, string>> = {
  disabled: 'Sightline is turned off by the setting sightline.enabled.',
  untrusted: 'The workspace is not trusted, so no language server starts.',
  remote: "The workspace's files are not on the extension host's disk, so no language server can read them.",
  noFolder: 'No folder is open.',
};

export function formatStatus({ availability, servers, sessions }: Status, own: SessionStatus): string {
  if (availability !== 'ready') return UNAVAILABLE[availability];
  const others = sessions.filter(({ id }) => id !== own.id);
  const busy = others.filter(({ openProblems, uncheckedFiles }) => openProblems + uncheckedFiles > 0);
  const idleCount = others.length - busy.length;
  return [
    formatSession('This chat', own),
    ...busy.map((session) => formatSession(session.agent, session)),
    ...(idleCount > 0 ? [`${formatCount(idleCount, 'other session')} with nothing open`] : []),
    ...(servers.length > 0 ? servers.flatMap(formatServer) : ['No server has started. Each starts on first use.']),
  ].join('\n');
}

function formatSession(name: string, { openProblems, uncheckedFiles }: SessionStatus): string {
  const unchecked = uncheckedFiles > 0 ? `, ${formatCount(uncheckedFiles, 'file')} to check` : '';
  return `${name}: ${formatCount(openProblems, 'open problem')}${unchecked}`;
}

function formatServer({ name, state, root, restarts, maxRestarts, lastError, remedy }: ServerStatus): string[] {
  const restarted = restarts > 0 ? `, ${restarts} of ${maxRestarts} restarts` : '';
  return [`${name}: ${state} in ${root}${restarted}`, ...[lastError, remedy].flatMap((line) => line ?? [])];
}
