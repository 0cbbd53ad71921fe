import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import which from 'which';
import { readFileStart } from '../base/fileSystem';
import { resolveRealPath } from '../base/paths';
import { toolchains } from '../languages/projects';
import type { Environment } from '../languages/projectSupport';
import type { ServerProfile } from '../languages/serverDefinition';
import { findProfile } from './catalog';

/** Installation directories under the home directory. An editor started from the desktop often lacks them on PATH. */
const USER_PROGRAM_DIRECTORIES = ['.local/bin', '.cargo/bin', '.dotnet/tools'];

/** On Windows the variable is usually named `Path`. */
export function getPathVariableName(env: Environment): string {
  return Object.keys(env).findLast((name) => process.platform === 'win32' && name.toUpperCase() === 'PATH') ?? 'PATH';
}

export function listPathDirectories(env: Environment): string[] {
  return env[getPathVariableName(env)]?.split(path.delimiter) ?? [];
}

export function getHomeDirectory(env: Environment): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

export function listSystemProgramDirectories(env: Environment): string[] {
  const homeDirectory = getHomeDirectory(env);
  const directories = [
    ...listPathDirectories(env),
    ...toolchains.flatMap((toolchain) => toolchain.listUserProgramDirectories?.(env, homeDirectory) ?? []),
    ...USER_PROGRAM_DIRECTORIES.map((directory) => path.join(homeDirectory, directory)),
  ];
  // A relative entry would select a different program in each working directory.
  return directories.filter((directory) => path.isAbsolute(directory));
}

/** `command` is an absolute path, or a name to find in `directories`. */
export function findProgram(command: string, directories: readonly string[]): string | undefined {
  const candidates = path.isAbsolute(command)
    ? [command]
    : directories.map((directory) => path.join(directory, command));
  for (const candidate of candidates) {
    const program = which.sync(candidate, { nothrow: true });
    if (program) return program;
  }
  return undefined;
}

export function isNodeScript(program: string): boolean {
  return /^#! ?\/usr\/bin\/env node\s/.test(readFileStart(resolveRealPath(program)));
}

/** Matches the names of programs and packages only, because their parent directories can have any name. */
export function findCommandProfile(program: string, args: readonly string[]): ServerProfile | undefined {
  const names = [path.basename(program), getShortName(program)];
  const commandLines = names.map((name) => [name, ...args.map(getShortName)].join(' '));
  return [...names, ...commandLines].map((text) => findProfile(text)).find((profile) => profile !== undefined);
}

function getShortName(argument: string): string {
  if (!path.isAbsolute(argument) || !existsSync(argument)) return path.basename(argument);
  const file = resolveRealPath(argument);
  return [...toolchains.flatMap((toolchain) => toolchain.findProgramPackage?.(file) ?? []), path.basename(file)].join(
    '/',
  );
}
