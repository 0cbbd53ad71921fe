import path from 'node:path';
import { repository } from '../../../scripts/support/provision';

/** The source directories of the named helper extensions. */
export function getTestExtensions(...names: string[]): string[] {
  return names.map((name) => path.join(repository, 'test', 'editor', 'extensions', name));
}
