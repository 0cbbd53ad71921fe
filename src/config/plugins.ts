import { existsSync } from 'node:fs';
import path from 'node:path';
import { isInside, resolveRealPath } from '../base/paths';
import { type ConfigurationOrigin, type ProblemReporter, readDocument, appendPath } from './documents';
import { isRecord } from '../base/json';
import type { Fields } from './schema';
import { type FieldError, quoteName } from './validation';
import { type Variables, expandVariables, listExpandableValues } from './variables';

export interface Plugin {
  readonly name: string;
  readonly root: string;
  readonly variables: Variables;
  /** Maps of servers, in the order that they apply. */
  readonly maps: readonly { readonly servers: unknown; readonly origin: ConfigurationOrigin }[];
}

const MANIFEST = '.claude-plugin/plugin.json';
const ROOT_VARIABLES = ['CLAUDE_PLUGIN_ROOT', 'BLADE_PLUGIN_ROOT', 'PLUGIN_ROOT'];

/** `settingOrigin` is the setting that names `directory`. Each plugin's data directory is under `dataDirectory`. */
export function readPlugin(
  directory: string,
  settingOrigin: ConfigurationOrigin,
  dataDirectory: string | undefined,
  report: ProblemReporter,
): Plugin | undefined {
  if (!['.lsp.json', MANIFEST].some((file) => existsSync(path.join(directory, file)))) {
    const cause = existsSync(directory) ? `has neither .lsp.json nor ${MANIFEST}` : 'does not exist';
    report({ ...settingOrigin, message: `The plugin directory ${directory} ${cause}.` });
    return undefined;
  }
  const root = resolveRealPath(directory);
  const readPluginFile = (
    relative: string,
    referenceOrigin: ConfigurationOrigin,
  ): { value: unknown; origin: ConfigurationOrigin } => {
    const file = path.resolve(root, relative);
    const origin = { label: path.join(path.basename(root), relative), file, path: [] };
    if (resolvesInside(root, file)) return { value: readDocument(file, origin.label, report), origin };
    report({ ...referenceOrigin, message: `${quoteName(relative)} leads out of the plugin ${root}.` });
    return { value: undefined, origin };
  };

  const manifest = readPluginFile(MANIFEST, settingOrigin);
  const {
    name: declaredName,
    lspServers,
    userConfig,
  } = isRecord(manifest.value) ? manifest.value : ({} as Record<string, unknown>);
  const name =
    typeof declaredName === 'string' && /^[\w@][\w@. -]{0,63}$/.test(declaredName) ? declaredName : path.basename(root);
  const declaredMaps = [lspServers ?? []].flat().map((value: unknown, index) => {
    const origin = appendPath(manifest.origin, 'lspServers', ...(Array.isArray(lspServers) ? [index] : []));
    if (typeof value !== 'string') return { value, origin };
    if (!existsSync(path.resolve(root, value)))
      report({ ...origin, message: `${quoteName(value)} does not exist in the plugin.` });
    return readPluginFile(value, origin);
  });

  const variables = new Map(ROOT_VARIABLES.map((variable) => [variable, root]));
  if (dataDirectory) variables.set('CLAUDE_PLUGIN_DATA', path.join(dataDirectory, name));
  for (const [key, option] of Object.entries(isRecord(userConfig) ? userConfig : {})) {
    const value = isRecord(option) ? option.default : undefined;
    if (['string', 'number', 'boolean'].includes(typeof value)) variables.set(`user_config.${key}`, String(value));
  }
  const maps = [readPluginFile('.lsp.json', settingOrigin), ...declaredMaps].map(({ value, origin }) => ({
    servers: value,
    origin,
  }));
  return { name, root, variables, maps };
}

/** Finds the paths in an entry that start in its plugin and resolve outside it. */
export function findEscapingPaths(fields: Fields, plugin: Plugin): FieldError[] {
  return listExpandableValues(fields)
    .filter(({ path: [field], value }) => {
      const isRelativeCommand = field === 'command' && /^[^$~].*[/\\]/.test(value) && !path.isAbsolute(value);
      const suffixes = isRelativeCommand
        ? [`/${value}`]
        : expandVariables(value, plugin.variables).split(plugin.root).slice(1);
      return suffixes.some(
        (suffix) => !resolvesInside(plugin.root, path.resolve(plugin.root + (suffix.split(path.delimiter)[0] ?? ''))),
      );
    })
    .map((match) => ({ path: match.path, message: `a path in "${match.path[0]}" leads out of the plugin` }));
}

function resolvesInside(root: string, file: string): boolean {
  try {
    return isInside(root, resolveRealPath(file));
  } catch {
    // Text that only starts like a path, such as a long script, cannot be resolved.
    return isInside(root, file);
  }
}
