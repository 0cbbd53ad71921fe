import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { readSmallText, readSubdirectoryNames, resolveLinkTarget } from '../../base/fileSystem';
import { listAncestors } from '../../base/paths';
import type { LaunchSetup, ToolchainContext } from '../projectSupport';

export const DATABASE_NAME = 'compile_commands.json';
const DIRECTORY_FLAG = /^--?compile-commands-dir\b=?/;
const BUILD_FILES = ['CMakeLists.txt', 'meson.build', 'Makefile'];
/** What clangd finds by itself, in each parent directory of a source file. */
const DEFAULT_FLAG_FILES = [DATABASE_NAME, `build/${DATABASE_NAME}`, 'compile_flags.txt'];
const BUILD_DIRECTORY = /build|^[._]?(out|output|obj|bin|target|debug|release)\b/i;
/** These contain the databases of dependencies and of compiler tests. */
const SKIPPED_DIRECTORY = /^(CMakeFiles|_deps|vcpkg_installed|node_modules|\.git|\.cache)$/;
/** Conan and CMake presets go as deep as `out/build/<platform>/<configuration>`. */
const MAX_DEPTH = 4;
const MAX_DIRECTORIES = 200;
const NO_DATABASE = `no ${DATABASE_NAME} was found, so clangd guesses the compiler's flags`;

/** Finds the compilation database for the files in `context.directory`. `args` are clangd's configured arguments. */
export function findDatabaseSetup(context: ToolchainContext, args: readonly string[]): LaunchSetup {
  if (args.some((argument) => DIRECTORY_FLAG.test(argument)))
    return describeDatabase("the one that --compile-commands-dir names in the entry's arguments");
  const configured = context.observeValue('c settings', () => findConfiguredDatabase(context));
  if (configured) return configured;
  const { directory, workspaceRoot } = context;
  const ancestors = [...listAncestors(directory, workspaceRoot)];
  // Nested directories often have build files too, but only the outermost one is configured.
  const project = ancestors.findLast((each) => BUILD_FILES.some((name) => existsSync(path.join(each, name))));
  for (const ancestor of ancestors) {
    const setup =
      ancestor === project || ancestor === workspaceRoot
        ? context.observeValue(`c\0${ancestor}`, () => findDefaultDatabase(ancestor) ?? findBuildDatabase(ancestor))
        : context.getOrCompute(`c\0${ancestor}`, () => findDefaultDatabase(ancestor) ?? findBuildDatabase(ancestor));
    if (setup) return setup;
  }
  const parents = [...listAncestors(path.dirname(workspaceRoot), path.parse(workspaceRoot).root)];
  return (
    context.getOrCompute(`c parents\0${workspaceRoot}`, () => parents.map(findDefaultDatabase).find(Boolean)) ??
    describeDatabase(NO_DATABASE)
  );
}

function findConfiguredDatabase(context: ToolchainContext): LaunchSetup | undefined {
  for (const key of ['clangd.arguments', 'C_Cpp.default.compileCommands', 'cmake.buildDirectory']) {
    const setting = context.findSetting(key);
    for (const value of [setting?.value].flat()) {
      if (typeof value !== 'string' || (key === 'clangd.arguments' && !DIRECTORY_FLAG.test(value))) continue;
      const location = path.resolve(context.workspaceRoot, context.expandVariables(value.replace(DIRECTORY_FLAG, '')));
      const database = path.basename(location) === DATABASE_NAME ? location : path.join(location, DATABASE_NAME);
      if (existsSync(database)) return selectDatabase(database, `${key} in ${setting?.origin}`);
    }
  }
  return undefined;
}

/** It adds no argument, so that the projects in which clangd finds the flags by itself share one process. */
function findDefaultDatabase(directory: string): LaunchSetup | undefined {
  const settingsFile = path.join(directory, '.clangd');
  if (/^[^#\n]*\bCompilationDatabase\s*:/m.test(readSmallText(settingsFile)))
    return describeDatabase(`the one that ${settingsFile} names`);
  const file = DEFAULT_FLAG_FILES.map((name) => path.join(directory, name)).find(existsSync);
  return file === undefined ? undefined : describeDatabase(`${file}: where clangd looks by default`);
}

function findBuildDatabase(project: string): LaunchSetup | undefined {
  const isConfiguredBuild = (directory: string): boolean =>
    ['CMakeCache.txt', 'meson-info'].some((name) => existsSync(path.join(directory, name)));
  const hasBuildFile = BUILD_FILES.some((name) => existsSync(path.join(project, name)));
  const queue = [...new Set([...readSubdirectoryNames(project), 'build', 'out'])]
    .filter((name) => BUILD_DIRECTORY.test(name) || (hasBuildFile && isConfiguredBuild(path.join(project, name))))
    .map((name) => ({ directory: path.join(project, name), depth: 1 }));
  const databases: { file: string; modifiedAt: number }[] = [];
  for (const [index, { directory, depth }] of queue.entries()) {
    if (index === MAX_DIRECTORIES) break;
    const file = path.join(directory, DATABASE_NAME);
    if (existsSync(file)) databases.push({ file, modifiedAt: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 });
    else if (depth < MAX_DEPTH)
      for (const name of readSubdirectoryNames(directory))
        if (!SKIPPED_DIRECTORY.test(name)) queue.push({ directory: path.join(directory, name), depth: depth + 1 });
  }
  const [newest] = databases.sort((a, b) => b.modifiedAt - a.modifiedAt);
  const reason = databases.length === 1 ? 'the only one' : `the newest of ${databases.length}`;
  return newest && selectDatabase(newest.file, `${reason} in the project's build directories`);
}

function selectDatabase(database: string, reason: string): LaunchSetup {
  return {
    ...describeDatabase(`${database}: ${reason}`),
    args: [`--compile-commands-dir=${path.dirname(database)}`],
    startupFiles: [resolveLinkTarget(database)?.path ?? database],
  };
}

function describeDatabase(text: string): LaunchSetup {
  return { details: [{ label: 'Database', text }] };
}
