import { existsSync } from 'node:fs';
import path from 'node:path';
import { readDirectoryNames, readSmallText, resolveLinkTarget } from '../../base/fileSystem';
import { isInside } from '../../base/paths';
import type { LaunchSetup, Toolchain, ToolchainContext } from '../projectSupport';
import { type Interpreter, listInterpreters } from './environments';

export const pythonToolchain: Toolchain = {
  findSetup: (root, context) => context.observeValue(`python\0${root}`, () => createSetup(root, context)),
};

const NO_ENVIRONMENT = 'no environment was found, so the server uses its default, usually the first python on PATH';

function createSetup(root: string, context: ToolchainContext): LaunchSetup {
  let named: { setup: LaunchSetup; origin: string; program: string } | undefined;
  let setup: LaunchSetup = { details: [{ label: 'Python', text: NO_ENVIRONMENT }] };
  for (const interpreter of listInterpreters(root, context)) {
    const { namedIn, program } = interpreter;
    if (namedIn === undefined) {
      setup = activateInterpreter(interpreter, context);
      break;
    }
    named ??= { setup: activateInterpreter(interpreter, context), origin: namedIn, program };
  }
  return named
    ? { ...named.setup, approval: { origin: named.origin, program: named.program, fallback: setup } }
    : setup;
}

/** Every Python server detects an activated environment. */
function activateInterpreter({ program, prefix, kind, reason }: Interpreter, context: ToolchainContext): LaunchSetup {
  const searchPaths = kind === 'system' ? [] : listWorktreeSearchPaths(prefix, context);
  const pythonPath = [...searchPaths, context.env.PYTHONPATH ?? ''].filter(Boolean).join(path.delimiter);
  const isConda = kind === 'conda';
  return {
    env: {
      VIRTUAL_ENV: kind === 'virtual' ? prefix : undefined,
      CONDA_PREFIX: isConda ? prefix : undefined,
      // ty ranks a conda environment last if this name differs from that of its directory.
      CONDA_DEFAULT_ENV: isConda ? path.basename(prefix) : undefined,
      ...(searchPaths.length > 0 && { PYTHONPATH: pythonPath }),
    },
    settings: kind === 'system' ? { python: { pythonPath: program } } : undefined,
    programDirectory: path.dirname(program),
    details: [{ label: 'Python', text: `${program}: ${reason}` }],
  };
}

/**
 * The editable installs in the main checkout's environment point to the main checkout's sources. Returns the same
 * directories in the worktree, which must take precedence.
 */
function listWorktreeSearchPaths(environment: string, { worktree }: ToolchainContext): string[] {
  if (!worktree || isInside(worktree.root, environment)) return [];
  return listEditablePaths(environment)
    .filter((directory) => isInside(worktree.mainCheckout, directory) && !isInside(environment, directory))
    .map((directory) => path.join(worktree.root, path.relative(worktree.mainCheckout, directory)))
    .filter((directory) => existsSync(directory));
}

/** Lists the directories that the environment's `.pth` files add to the module search path. */
function listEditablePaths(environment: string): string[] {
  const library = path.join(environment, process.platform === 'win32' ? 'Lib' : 'lib');
  return ['', ...readDirectoryNames(library)]
    .map((version) => path.join(library, version, 'site-packages'))
    .flatMap((sitePackages) =>
      readDirectoryNames(sitePackages)
        .filter((name) => name.endsWith('.pth'))
        .flatMap((name) => readSmallText(path.join(sitePackages, name)).split('\n'))
        .flatMap((line) => resolveLinkTarget(path.resolve(sitePackages, line.trim()))?.path ?? []),
    );
}
