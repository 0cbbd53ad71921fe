import path from 'node:path';
import { listAncestors } from '../../base/paths';
import { listStrings, readJsonObject, type TextReader, toJsonObject } from './packageManifest';

/** The options of a tsconfig.json that map paths, with `extends` applied. Directories are absolute. */
export interface CompilerConfiguration {
  readonly file: string;
  readonly baseUrl?: string;
  /** Targets are relative to `baseUrl` or, without it, to `directory`. */
  readonly paths?: { readonly directory: string; readonly targets: Readonly<Record<string, string[]>> };
  readonly rootDir?: string;
  readonly rootDirs?: readonly string[];
  readonly outDir?: string;
  readonly declarationDir?: string;
  readonly jsxImportSource?: string;
}

type PathOptions = Omit<CompilerConfiguration, 'file'>;

/** Lists the paths that `specifier` has in workspace packages, which need not be installed. */
export type PackageLocator = (specifier: string) => readonly string[];

const CONFIGURATION_NAMES = ['tsconfig.json', 'jsconfig.json', 'tsconfig.build.json', 'tsconfig.lib.json'];
const DIRECTORY_OPTIONS = ['baseUrl', 'rootDir', 'outDir', 'declarationDir'];

/** The configurations in `directory`, and those that they reference at any depth. */
export function listCompilerConfigurations(
  directory: string,
  reader: TextReader,
  locatePackagePaths: PackageLocator = () => [],
): CompilerConfiguration[] {
  const configurations: CompilerConfiguration[] = [];
  const files = new Set(CONFIGURATION_NAMES.map((name) => path.join(directory, name)));
  for (const file of files) {
    const json = readJsonObject(file, reader);
    if (!json) continue;
    configurations.push({ file, ...readPathOptions([file], reader, locatePackagePaths) });
    for (const reference of listStrings(json.references)) {
      const target = path.resolve(path.dirname(file), reference);
      files.add(target.endsWith('.json') ? target : path.join(target, 'tsconfig.json'));
    }
  }
  return configurations;
}

/** `extendsChain` starts with the project's own configuration file and ends with the file to read. */
function readPathOptions(extendsChain: string[], reader: TextReader, locatePackagePaths: PackageLocator): PathOptions {
  const [projectFile = ''] = extendsChain;
  const file = extendsChain.at(-1) ?? projectFile;
  const directory = path.dirname(file);
  const json = readJsonObject(file, reader);
  const options: Record<string, unknown> = {};
  for (const specifier of listStrings(json?.extends)) {
    const baseFile = listBaseCandidates(specifier, directory, locatePackagePaths).find(
      (candidate) => !extendsChain.includes(candidate) && readJsonObject(candidate, reader),
    );
    if (baseFile) Object.assign(options, readPathOptions([...extendsChain, baseFile], reader, locatePackagePaths));
  }
  const expandTemplate = (value: string): string => value.replace('${configDir}', () => path.dirname(projectFile));
  const resolvePath = (value: string): string => path.resolve(directory, expandTemplate(value));
  const ownOptions = toJsonObject(json?.compilerOptions);
  for (const name of DIRECTORY_OPTIONS) {
    if (name in ownOptions) options[name] = listStrings(ownOptions[name]).map(resolvePath)[0];
  }
  if (typeof ownOptions.jsxImportSource === 'string') options.jsxImportSource = ownOptions.jsxImportSource;
  if (ownOptions.rootDirs) options.rootDirs = listStrings(ownOptions.rootDirs).map(resolvePath);
  if (ownOptions.paths) {
    const entries = Object.entries(toJsonObject(ownOptions.paths));
    const targets = entries.map(([pattern, values]) => [pattern, listStrings(values).map(expandTemplate)] as const);
    options.paths = { directory, targets: Object.fromEntries(targets) };
  }
  return options;
}

function listBaseCandidates(specifier: string, directory: string, locatePackagePaths: PackageLocator): string[] {
  const locations =
    /^\.\.?(?:[\\/]|$)/.test(specifier) || path.isAbsolute(specifier)
      ? [path.resolve(directory, specifier)]
      : [
          ...locatePackagePaths(specifier),
          ...[...listAncestors(directory, path.parse(directory).root)].map((ancestor) =>
            path.join(ancestor, 'node_modules', specifier),
          ),
        ];
  return locations.flatMap((location) =>
    location.endsWith('.json') ? [location] : [`${location}.json`, path.join(location, 'tsconfig.json')],
  );
}
