// Finds the configuration files and the npm packages that show which tools a project uses.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isInside, listAncestors, resolveRealPath } from '../../base/paths';
import type { ToolchainContext } from '../projectSupport';

/** Whether `context.directory` or a directory above it, up to the workspace root, has a file with one of `names`. */
export function hasConfigurationFile(names: readonly string[], context: ToolchainContext): boolean {
  const { directory, workspaceRoot } = context;
  return (
    isInside(workspaceRoot, directory) &&
    [...listAncestors(directory, workspaceRoot)].some((ancestor) =>
      context.getOrCompute(`configuration\0${ancestor}\0${names.join()}`, () =>
        names.some((name) => existsSync(path.join(ancestor, name))),
      ),
    )
  );
}

/** Returns the real directory of the package `name` as installed for `context.directory`. */
export function findInstalledPackage(name: string, context: ToolchainContext): string | undefined {
  for (const owner of context.listSearchDirectories(context.directory)) {
    const directory = path.join(owner, 'node_modules', name);
    const found = context.getOrCompute(`package\0${directory}`, () =>
      existsSync(path.join(directory, 'package.json')) ? resolveRealPath(directory) : undefined,
    );
    if (found !== undefined) return found;
  }
  return undefined;
}
