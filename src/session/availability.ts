import { getUriScheme } from '../base/paths';
import type { HostState } from './host';
import type { Availability } from '../base/status';

export function getAvailability(hostState: HostState): Availability {
  const folders = hostState.listWorkspaceFolders();
  if (!hostState.getSettings().enabled) return 'disabled';
  if (folders.length === 0) return 'noFolder';
  if (!folders.some(({ uri }) => getUriScheme(uri) === 'file')) return 'remote';
  return hostState.isTrusted() ? 'ready' : 'untrusted';
}
