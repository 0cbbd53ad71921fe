import { homedir } from 'node:os';
import path from 'node:path';
import { formatSignature, getFileStats, resolveLinkTarget } from '../base/fileSystem';
import { isInside } from '../base/paths';
import type { ProjectServerDefinition } from '../languages/projectServer';
import { catalog, findServerDefinition } from './catalog';
import {
  type ConfigurationProblem,
  type ConfigurationOrigin,
  type ProblemReporter,
  readDocument,
  appendPath,
} from './documents';
import { CONFIGURATION_FILES } from './configurationFiles';
import { type Plugin, findEscapingPaths, readPlugin } from './plugins';
import { isRecord } from '../base/json';
import { type Fields, MAX_SERVERS } from './schema';
import { type FieldError, findClosestMatch, quoteName, validateEntry } from './validation';
import { type Variables, expandVariables, findUndefinedVariables, replaceTilde } from './variables';

export interface Sources {
  readonly roots: readonly string[];
  /** When false, nothing that the workspace supplies is read. */
  readonly trusted: boolean;
  readonly userServers?: unknown;
  readonly workspaceServers?: unknown;
  /** The `.code-workspace` file, if there is one. It then contains the workspace's settings. */
  readonly workspaceFile?: string;
  /** Each folder's own `sightline.servers` in a multi-root workspace, by root. */
  readonly folderServers?: ReadonlyMap<string, unknown>;
  /** Plugin directories from the user's settings, and from the workspace's. */
  readonly plugins?: unknown;
  readonly workspacePlugins?: unknown;
  readonly pluginData?: string;
  /** An API caller's own entries. They come last. */
  readonly extraServers?: unknown;
}

export interface Configuration {
  /** One for each root, because a root's configuration files apply to that root only. */
  readonly scopes: readonly ConfigurationScope[];
  readonly problems: readonly ConfigurationProblem[];
}

export interface ConfigurationScope {
  readonly root: string;
  readonly servers: readonly ServerEntry[];
  /** The first configuration file for this root that could not be parsed. */
  readonly unreadableFile: UnreadableFile | undefined;
}

export interface UnreadableFile {
  readonly problem: ConfigurationProblem;
  readonly signature: string;
}

export interface ServerEntry {
  readonly name: string;
  readonly fields: Fields;
  /** Unset for a built-in server that no configuration overrides. */
  readonly origin?: ConfigurationOrigin;
  /** The built-in server that runs the same program. It supplies the root markers and the installation commands. */
  readonly builtIn?: ProjectServerDefinition;
  /** Whether the command comes from a configuration instead of the catalog. */
  readonly hasConfiguredCommand?: boolean;
  readonly plugin?: Pick<Plugin, 'root' | 'variables'>;
  /** Set where a project's files decide what runs. `overriddenEntry` applies if the user denies it. */
  readonly approval?: { readonly label: string; readonly overriddenEntry: ServerEntry | undefined };
  /** Why the entry is disabled. */
  readonly error?: string;
}

interface Layer {
  readonly servers: unknown;
  readonly origin: ConfigurationOrigin;
  readonly fromProject: boolean;
  readonly plugin?: Plugin;
}

/** The fields that can make a program run, or load code into one. */
export const EXECUTABLE_FIELDS = ['command', 'args', 'env', 'cwd', 'initializationOptions', 'settings'] as const;

/** Reads every source. The result shares no object with `sources`. Invalid input is reported, never thrown. */
export function loadConfiguration(sources: Sources): Configuration {
  const problems = new Map<string, ConfigurationProblem>();
  let unreadableFile: UnreadableFile | undefined;
  const report: ProblemReporter = (problem) => {
    problems.set(JSON.stringify(problem), problem);
    if (problem.isFatal) unreadableFile ??= { problem, signature: readSignature(problem) };
  };
  const user = { servers: sources.userServers, origin: getUserSettingOrigin('servers'), fromProject: false };
  const extra = { servers: sources.extraServers, origin: { label: 'the API', path: [] }, fromProject: false };
  const plugins = readPluginLayers(sources, report);
  const unreadablePluginFile = unreadableFile;
  const scopes = sources.roots.map((root) => {
    unreadableFile = unreadablePluginFile;
    const entries = new Map(
      catalog.map((builtIn): [string, ServerEntry] => [
        builtIn.name,
        { name: builtIn.name, fields: builtIn.fields, builtIn },
      ]),
    );
    const layers = [user, ...(sources.trusted ? readProjectLayers(sources, root, report) : []), ...plugins, extra];
    for (const layer of layers) applyLayer(layer, entries, report);
    return { root, servers: [...entries.values()], unreadableFile };
  });
  return { scopes, problems: [...problems.values()] };
}

export function hasFileChanged({ problem, signature }: UnreadableFile): boolean {
  return readSignature(problem) !== signature;
}

function readSignature({ file = '' }: ConfigurationProblem): string {
  return formatSignature(getFileStats(resolveLinkTarget(file)?.path ?? file));
}

function getUserSettingOrigin(name: string): ConfigurationOrigin {
  return { label: 'user settings', path: [`sightline.${name}`] };
}

function getFolderSettingOrigin(root: string, name: string): ConfigurationOrigin {
  return {
    label: '.vscode/settings.json',
    file: path.join(root, '.vscode', 'settings.json'),
    path: [`sightline.${name}`],
  };
}

function getWorkspaceSettingOrigin({ workspaceFile: file, roots }: Sources, name: string): ConfigurationOrigin {
  return file
    ? { label: path.basename(file), file, path: ['settings', `sightline.${name}`] }
    : getFolderSettingOrigin(roots[0] ?? '', name);
}

function readProjectLayers(sources: Sources, root: string, report: ProblemReporter): Layer[] {
  const files = CONFIGURATION_FILES.map((label) => {
    const file = path.join(root, label);
    return { servers: readDocument(file, label, report), origin: { label, file, path: [] } };
  });
  return [
    { servers: sources.workspaceServers, origin: getWorkspaceSettingOrigin(sources, 'servers') },
    { servers: sources.folderServers?.get(root), origin: getFolderSettingOrigin(root, 'servers') },
    ...files,
  ].map((layer) => ({ ...layer, fromProject: true }));
}

function readPluginLayers(sources: Sources, report: ProblemReporter): Layer[] {
  const lists = [
    { directories: sources.plugins, origin: getUserSettingOrigin('plugins'), isFromWorkspace: false },
    {
      directories: sources.workspacePlugins,
      origin: getWorkspaceSettingOrigin(sources, 'plugins'),
      isFromWorkspace: true,
    },
  ];
  const root = sources.roots[0] ?? homedir();
  const variables: Variables = new Map([
    ['workspaceFolder', root],
    ['userHome', homedir()],
  ]);
  return lists.flatMap(({ directories = [], origin, isFromWorkspace }) => {
    if (isFromWorkspace && !sources.trusted) return [];
    if (
      !Array.isArray(directories) ||
      directories.length > MAX_SERVERS ||
      !directories.every((directory) => typeof directory === 'string')
    ) {
      report({ ...origin, message: `sightline.plugins must be a list of at most ${MAX_SERVERS} directories.` });
      return [];
    }
    return directories.flatMap((value, index) => {
      const directory = path.resolve(root, expandVariables(replaceTilde(value), variables, process.env));
      const isInWorkspace = (entry: string): boolean =>
        sources.roots.some((workspaceRoot) => isInside(workspaceRoot, entry));
      if (!sources.trusted && isInWorkspace(directory)) return [];
      const plugin = readPlugin(directory, appendPath(origin, index), sources.pluginData, report);
      // An agent can write to a plugin inside the workspace, regardless of which setting lists it.
      const fromProject =
        isFromWorkspace || isInWorkspace(directory) || (plugin !== undefined && isInWorkspace(plugin.root));
      return plugin?.maps.map((map) => ({ ...map, fromProject, plugin })) ?? [];
    });
  });
}

function applyLayer(layer: Layer, entries: Map<string, ServerEntry>, report: ProblemReporter): void {
  const { servers, origin } = copyServerMap(layer, report);
  let remainingCount = MAX_SERVERS - [...entries.values()].filter((entry) => entry.origin).length;
  for (const [key, value] of Object.entries(servers)) {
    if (key === '$schema') continue;
    const name = layer.plugin ? `plugin:${layer.plugin.name}:${key}` : key;
    const entryOrigin = appendPath(origin, key);
    if (!/^[^\p{C}\p{Zl}\p{Zp}]{1,128}$/u.test(key)) {
      report({ ...entryOrigin, message: 'A server name must be one line of 1 to 128 characters.' });
    } else if (!entries.get(name)?.origin && remainingCount-- <= 0) {
      report({
        ...entryOrigin,
        message: `At most ${MAX_SERVERS} servers can be configured. ${quoteName(name)} and those after it are ignored.`,
      });
      return;
    } else {
      entries.set(name, createEntry(name, value, { ...layer, origin: entryOrigin }, entries.get(name), report));
    }
  }
}

/** Returns a deep copy of the layer's map of servers, which may be wrapped in `lspServers`. */
function copyServerMap(
  layer: Layer,
  report: ProblemReporter,
): { servers: Record<string, unknown>; origin: ConfigurationOrigin } {
  const serverMap = isRecord(layer.servers) && 'lspServers' in layer.servers ? layer.servers.lspServers : layer.servers;
  const origin = serverMap === layer.servers ? layer.origin : appendPath(layer.origin, 'lspServers');
  try {
    if (isRecord(serverMap))
      return { servers: JSON.parse(JSON.stringify(serverMap)) as Record<string, unknown>, origin };
    const isFatal = layer.origin.file !== undefined && layer.origin.path.length === 0;
    if (serverMap !== undefined)
      report({ ...origin, isFatal, message: 'Servers must be given as an object, by name.' });
  } catch {
    report({ ...origin, message: 'Servers must be plain JSON, and not nested too deeply.' });
  }
  return { servers: {}, origin };
}

function createEntry(
  name: string,
  value: unknown,
  layer: Layer,
  previousEntry: ServerEntry | undefined,
  report: ProblemReporter,
): ServerEntry {
  const { origin, plugin } = layer;
  const { fields: ownFields, errors } = validateEntry(value);
  const isComplete = ownFields.command !== undefined && ownFields.extensionToLanguage !== undefined;
  const builtInWithSameName = catalog.find((entry) => entry.name === name);
  const base = builtInWithSameName && !isComplete ? previousEntry : undefined;
  const fields = { ...base?.fields, ...ownFields };
  if (errors.length === 0 && !base) errors.push(...findMissingFields(name, ownFields, previousEntry));
  if (errors.length === 0 && ownFields.enabled !== false) {
    errors.push(
      ...findUndefinedVariables(ownFields, plugin?.variables ?? new Map()),
      ...(plugin ? findEscapingPaths(ownFields, plugin) : []),
    );
  }
  for (const error of errors)
    report({ ...appendPath(origin, ...error.path), message: `${quoteName(name)} is disabled: ${error.message}.` });

  const controlsExecution = layer.fromProject && EXECUTABLE_FIELDS.some((field) => field in ownFields);
  return {
    name,
    fields,
    origin,
    builtIn:
      ownFields.command === undefined
        ? base?.builtIn
        : (findServerDefinition(ownFields.command, ownFields.args ?? []) ?? base?.builtIn),
    hasConfiguredCommand: ownFields.command !== undefined || base?.hasConfiguredCommand,
    plugin: plugin && { root: plugin.root, variables: plugin.variables },
    approval: controlsExecution ? { label: origin.label, overriddenEntry: previousEntry } : base?.approval,
    error: errors[0] ? `${origin.label}: ${errors[0].message}` : base?.error,
  };
}

function findMissingFields(name: string, fields: Fields, previousEntry: ServerEntry | undefined): FieldError[] {
  const missing = (['command', 'extensionToLanguage'] as const).filter((field) => fields[field] === undefined);
  if (missing.length === 0) return [];
  const suggestion = findClosestMatch(
    name,
    catalog.map((entry) => entry.name),
  );
  // A project may turn off a server that only some of its members have configured.
  if (fields.enabled === false && (previousEntry || !suggestion)) return [];
  const hint = suggestion ? ` (did you mean the built-in server "${suggestion}"?)` : '';
  return [{ path: [], message: `it needs ${missing.map(quoteName).join(' and ')}${hint}` }];
}
