// Connecting an agent is a list of changes to its files, which can be shown, applied and reversed.
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import { resolveRealPath } from '../../base/paths';
import { getErrorMessage, Refusal } from '../../base/errors';
import { dialects } from '../dialects';
import { replaceFile } from '../replaceFile';
import {
  getHookCommand,
  type UserEnvironment,
  getServerLaunch,
  type AgentSetup,
  getAgentSetup,
  type TerminalAgent,
} from './agents';
import { appendItem, removeValue, setValue, getValue } from './json';
import { removeServer, setServer } from './toml';

/** Undefined is a file that does not exist. */
export interface FileChange {
  readonly file: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

type Rewrite = (text: string) => string;

const serverPath = ['mcpServers', 'sightline'];
const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** Empty if the agent is connected already. */
export function planConnect(agent: TerminalAgent, environment: UserEnvironment): FileChange[] {
  const setup = getAgentSetup(agent, environment);
  const launch = getServerLaunch(environment);
  return planChanges(
    setup,
    (text) => (isToml(setup.serversFile) ? setServer(text, launch) : addJsonServer(text, setup.serverFields, launch)),
    (text) => addHooks(text, agent, setup, getHookCommand(agent, environment)),
  );
}

/** Empty if the agent's files contain no Sightline entry. */
export function planDisconnect(agent: TerminalAgent, environment: UserEnvironment): FileChange[] {
  const setup = getAgentSetup(agent, environment);
  return planChanges(
    setup,
    (text) => (isToml(setup.serversFile) ? removeServer(text) : removeValue(text, serverPath)),
    (text) => Object.keys(dialects[agent].events).reduce((rest, event) => removeHooks(rest, agent, event), text),
  );
}

export function reverseChanges(changes: readonly FileChange[]): FileChange[] {
  return changes.map(({ file, before, after }) => ({ file, before: after, after: before }));
}

export function canApply(changes: readonly FileChange[]): boolean {
  return changes.every(({ file, before }) => readConfiguration(file) === before);
}

/** All or none. */
export function applyChanges(changes: readonly FileChange[]): void {
  if (!canApply(changes))
    throw new Refusal("The agent's configuration changed in the meantime. Nothing was written; try again.");
  for (const [index, change] of changes.entries()) {
    try {
      writeChange(change);
    } catch (error) {
      reverseChanges(changes.slice(0, index)).forEach(writeChange);
      throw new Refusal(`${change.file} cannot be written, so nothing was changed. ${getErrorMessage(error)}`);
    }
  }
}

function planChanges(setup: AgentSetup, servers: Rewrite, hooks: Rewrite): FileChange[] {
  const changes =
    setup.serversFile === setup.hooksFile
      ? [planFileChange(setup.hooksFile, (text) => hooks(servers(text)))]
      : [planFileChange(setup.serversFile, servers), planFileChange(setup.hooksFile, hooks)];
  return changes.filter((entry) => entry !== undefined);
}

function planFileChange(file: string, rewrite: Rewrite): FileChange | undefined {
  try {
    const before = readConfiguration(file);
    const bom = before?.startsWith('\uFEFF') ? '\uFEFF' : '';
    const text = before?.trim() ? before.slice(bom.length) : isToml(file) ? '' : '{}\n';
    const after = rewrite(text);
    return after === text ? undefined : { file, before, after: bom + after };
  } catch (error) {
    throw new Refusal(`${file} was left as it is. ${getErrorMessage(error)}`);
  }
}

/** Fields that the user added to our entry, or gave other values, stay. */
function addJsonServer(text: string, defaults: object | undefined, launch: object): string {
  const current = getValue(text, serverPath) as Record<string, unknown> | null | undefined;
  if (current === undefined) return setValue(text, serverPath, { ...defaults, ...launch });
  return Object.entries(launch)
    .filter(([field, value]) => !isDeepStrictEqual(current?.[field], value))
    .reduce((result, [field, value]) => setValue(result, [...serverPath, field], value), text);
}

function addHooks(text: string, agent: TerminalAgent, setup: AgentSetup, command: string): string {
  const { events, editTools, shellTools } = dialects[agent];
  const matcher = `^(${[...editTools, ...shellTools].join('|')})$`;
  let result = setup.isVersioned && getValue(text, ['version']) === undefined ? setValue(text, ['version'], 1) : text;
  for (const [event, phase] of Object.entries(events)) {
    const hook = setup.createHook(command, phase === 'before' || phase === 'after' ? matcher : undefined);
    if (getArray(result, ['hooks', event]).some((item) => isDeepStrictEqual(item, hook))) continue;
    result = appendItem(removeHooks(result, agent, event), ['hooks', event], hook);
  }
  return result;
}

/** Sightline's hooks are identified by their command. The user's hooks in the same group are kept. */
function removeHooks(text: string, agent: TerminalAgent, event: string): string {
  const commandPattern = new RegExp(`(^|[\\\\/])sightline(\\.cmd)?['"]? hook ${agent}( \\|\\| true)?$`);
  const isSightlineHook = (hook: unknown): boolean =>
    commandPattern.test(String((hook as { command?: unknown } | null)?.command));
  for (const [index, item] of getArray(text, ['hooks', event]).entries()) {
    const itemPath = ['hooks', event, index];
    const group = getArray(text, [...itemPath, 'hooks']);
    const inner = group.findIndex(isSightlineHook);
    if (isSightlineHook(item) || (inner >= 0 && group.length === 1))
      return removeHooks(removeValue(text, itemPath), agent, event);
    if (inner >= 0) return removeHooks(removeValue(text, [...itemPath, 'hooks', inner]), agent, event);
  }
  return text;
}

function getArray(text: string, path: JSONPath): unknown[] {
  const value = getValue(text, path);
  return Array.isArray(value) ? value : [];
}

function isToml(file: string): boolean {
  return file.endsWith('.toml');
}

/** Keeps the byte order mark, so that what is written back differs only by our change. */
function readConfiguration(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Refusal('It is not a regular file of at most 10 MiB.');
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new Refusal('It is not UTF-8 text.');
  return bytes.toString();
}

/**
 * Through any symlink, since these files are often in a dotfiles repository. They may contain secrets, so a new one is
 * private.
 */
function writeChange({ file, after }: FileChange): void {
  const real = resolveRealPath(file);
  if (after === undefined) return rmSync(real);
  if (!existsSync(real)) return replaceFile(real, after, 0o600);
  accessSync(real, constants.W_OK);
  replaceFile(real, after, statSync(real).mode & 0o777);
}
