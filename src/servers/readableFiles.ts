import path from 'node:path';
import type { Launch } from '../config/launch';
import { findAdapter } from '../languages/registry';

/** Whether a server analyses `file`, directly or as part of another file, so that it can be given an overlay of it. */
export function readsFile(launch: Launch, file: string, profile = launch.profile): boolean {
  if (launch.getLanguageId(file) !== undefined) return true;
  if (!profile?.includesAnyFile || profile.projectFiles?.includes(path.basename(file))) return false;
  // The source files of other languages are never included.
  const adapter = findAdapter(file);
  return !adapter || (adapter.servers?.definitions.some((definition) => definition.profile === profile) ?? false);
}
