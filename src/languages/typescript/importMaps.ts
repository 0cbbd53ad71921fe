// Reads the ways in which a deno.json maps specifiers to files.
import path from 'node:path';
import type { ResolutionContext } from '../moduleSupport';
import type { CompilerConfiguration } from './compilerConfiguration';
import { type JsonObject, listStrings, readJsonObject, toJsonObject } from './packageManifest';

export const DENO_CONFIGURATION_NAMES = ['deno.json', 'deno.jsonc'];
const CONFIGURATION_NAME = /^deno\.jsonc?$/;

/** An import map in the form of tsconfig `paths`. A key that is a relative path is made absolute. */
type ImportMap = NonNullable<CompilerConfiguration['paths']>;

/** The maps of a deno.json in `directory`. Every scope counts as applying to every importer. */
export function readImportMaps(directory: string, context: ResolutionContext): ImportMap[] {
  return DENO_CONFIGURATION_NAMES.flatMap((name) => {
    const configuration = readJsonObject(path.join(directory, name), context);
    if (!configuration) return [];
    const externalMaps = listStrings(configuration.importMap).flatMap((location) => {
      const file = path.resolve(directory, location);
      return listScopeMaps(path.dirname(file), readJsonObject(file, context) ?? {});
    });
    return [...listScopeMaps(directory, configuration), ...externalMaps, ...listPackageMaps(context)];
  });
}

function listScopeMaps(directory: string, { imports, scopes }: JsonObject): ImportMap[] {
  const toPattern = (prefix: string): string => (/[/\\]$/.test(prefix) ? `${prefix}*` : prefix);
  return [imports, ...Object.values(toJsonObject(scopes))].map((map) => {
    const entries = Object.entries(toJsonObject(map)).map(([key, target]) => {
      const prefix = /^\.\.?\//.test(key) ? path.join(directory, key) : key;
      return [toPattern(prefix), listStrings(target).map(toPattern)] as const;
    });
    return { directory, targets: Object.fromEntries(entries) };
  });
}

/** The members of a workspace import each other by `name` and `exports`. */
function listPackageMaps(context: ResolutionContext): ImportMap[] {
  return context.memoize('deno packages', () =>
    context.findFiles(CONFIGURATION_NAME).flatMap((file) => {
      const { name, exports } = readJsonObject(file, context) ?? {};
      if (typeof name !== 'string') return [];
      const entries = Object.entries(typeof exports === 'string' ? { '.': exports } : toJsonObject(exports)).flatMap(
        ([subpath, target]) =>
          [name, `jsr:${name}`, `jsr:${name}@*`].map(
            (prefix) => [prefix + subpath.slice(1), listStrings(target)] as const,
          ),
      );
      return { directory: path.dirname(file), targets: Object.fromEntries(entries) };
    }),
  );
}
