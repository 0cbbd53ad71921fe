import { isBuiltin } from 'node:module';
import path from 'node:path';
import { processExportsField, processImportsField } from 'enhanced-resolve/lib/util/entrypoints.js';
import { isInside } from '../../base/paths';
import { listPathSuffixes } from '../moduleKeys';
import type { ImportTarget, ModuleImport, ResolutionContext } from '../moduleSupport';
import { listSourceCandidates, listSourceDirectories } from './builtOutput';
import { type CompilerConfiguration, listCompilerConfigurations } from './compilerConfiguration';
import { readImportMaps } from './importMaps';
import { JSX_RUNTIME_SUBPATH } from './moduleSummary';
import {
  listMainEntries,
  listStrings,
  type PackageManifest,
  readPackageManifest,
  splitPackageSpecifier,
  toJsonObject,
} from './packageManifest';

const SCRIPT_EXTENSION = /(?:\.d\.[cm]?ts|\.[cm]?[jt]sx?)$/i;
const RELATIVE_SPECIFIER = /^\.\.?(?:[\\/]|$)/;
const MANIFEST_NAME = /^package\.json$/;
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

/** The manifests and configurations in a directory and above it, nearest first. */
interface ResolutionScope {
  /** Equal for directories that have the same scope. */
  readonly id: string;
  readonly manifests: readonly PackageManifest[];
  readonly configurations: readonly CompilerConfiguration[];
  /** The targets of Deno import maps, in the form of tsconfig `paths`. */
  readonly importMaps: readonly NonNullable<CompilerConfiguration['paths']>[];
}

export function resolveImport(
  moduleImport: Pick<ModuleImport, 'specifier'>,
  importer: string,
  context: ResolutionContext,
): ImportTarget {
  const specifier = moduleImport.specifier.replace(/\?.*/, '');
  const directory = path.dirname(importer);
  const scope = getResolutionScope(directory, context);
  if (!RELATIVE_SPECIFIER.test(specifier) && !path.isAbsolute(specifier)) {
    return context.memoize(`specifier\0${scope.id}\0${specifier}`, () =>
      resolveBareSpecifier(specifier, scope, context),
    );
  }
  const target = path.resolve(directory, specifier);
  const mergedTargets = scope.configurations.flatMap(({ rootDirs = [] }) =>
    rootDirs
      .filter((root) => isInside(root, target))
      .flatMap((root) => rootDirs.map((otherRoot) => path.join(otherRoot, path.relative(root, target)))),
  );
  // An import map can also redirect a path.
  const mappedTargets = scope.importMaps.flatMap((importMap) => matchPathPatterns(target, importMap));
  return {
    moduleKeys: [target, ...mergedTargets, ...mappedTargets].flatMap((location) => listLocationKeys(location, context)),
  };
}

/** The compiler imports the JSX runtime into each file that can contain JSX. */
export function listImplicitImportKeys(importer: string, context: ResolutionContext): string[] {
  if (!/\.(?:tsx|jsx?)$/i.test(importer)) return [];
  return getResolutionScope(path.dirname(importer), context).configurations.flatMap(({ jsxImportSource }) =>
    jsxImportSource
      ? resolveImport({ specifier: jsxImportSource + JSX_RUNTIME_SUBPATH }, importer, context).moduleKeys
      : [],
  );
}

export function listModuleKeys(file: string, context: ResolutionContext): string[] {
  const stem = toPathKey(file);
  // `require` adds `.json`, `a.d.css.ts` describes `a.css`, and `moduleSuffixes` chooses `a.ios.ts` for `a`.
  const shortStem = stem.replace(/\.(?:json|vue|svelte|ios|android|native|web)$/, '').replace(/\.d(\.\w+)$/, '$1');
  const pathKeys = [...new Set([stem, shortStem])].flatMap((key) =>
    path.basename(key) === 'index' ? [key, path.dirname(key)] : key,
  );
  const packageKeys = SCRIPT_EXTENSION.test(file)
    ? getResolutionScope(path.dirname(file), context).manifests.map(({ directory }) => `package:${directory}`)
    : [];
  return [...pathKeys, ...pathKeys.flatMap(listPathSuffixes).map((suffix) => `suffix:${suffix}`), ...packageKeys];
}

export function listSpecifierWords(file: string, context: ResolutionContext): string[] {
  const stem = path.basename(file).replace(SCRIPT_EXTENSION, '');
  const { manifests, configurations } = getResolutionScope(path.dirname(file), context);
  const keys = new Set(listModuleKeys(file, context));
  const aliases = configurations.flatMap(({ paths }) =>
    Object.entries(paths?.targets ?? {})
      .filter(([, targets]) =>
        targets.some((target) => keys.has(toPathKey(path.resolve(paths?.directory ?? '', target)))),
      )
      .map(([alias]) => alias),
  );
  const packageNames = /^(?:index|main)$/.test(stem) ? listStrings(manifests[0]?.fields.name) : [];
  return [stem === 'index' ? path.basename(path.dirname(file)) : stem, ...packageNames, ...aliases];
}

export function isDeclaredDependency(specifier: string, importer: string, context: ResolutionContext): boolean {
  return isDeclaredInScope(specifier, getResolutionScope(path.dirname(importer), context));
}

function isDeclaredInScope(specifier: string, { manifests }: ResolutionScope): boolean {
  const { packageName } = splitPackageSpecifier(specifier);
  const typesName = `@types/${isBuiltin(specifier) ? 'node' : packageName.replace(/^@(.+)\//, '$1__')}`;
  return manifests.some(({ fields }) =>
    DEPENDENCY_FIELDS.some((field) =>
      [packageName, typesName].some((name) => Object.hasOwn(toJsonObject(fields[field]), name)),
    ),
  );
}

/** In lower case, since an import in the wrong case resolves on some file systems. */
function toPathKey(file: string): string {
  return file.replace(SCRIPT_EXTENSION, '').toLowerCase();
}

/** Which configuration includes a file is not computed: all that are above it apply. */
function getResolutionScope(directory: string, context: ResolutionContext): ResolutionScope {
  return context.memoize(`scope\0${directory}`, () => {
    const parent = path.dirname(directory);
    const outer: ResolutionScope =
      parent === directory
        ? { id: '', manifests: [], configurations: [], importMaps: [] }
        : getResolutionScope(parent, context);
    const manifest = readPackageManifest(directory, context);
    const configurations = listCompilerConfigurations(directory, context, (specifier) => {
      const { packageName, subpath } = splitPackageSpecifier(specifier);
      return findWorkspacePackages(packageName, context).map((found) => path.join(found.directory, subpath));
    });
    const importMaps = readImportMaps(directory, context);
    if (!manifest && configurations.length + importMaps.length === 0) return outer;
    return {
      id: directory,
      manifests: manifest ? [manifest, ...outer.manifests] : outer.manifests,
      configurations: [...configurations, ...outer.configurations],
      importMaps: [...importMaps, ...outer.importMaps],
    };
  });
}

function getWorkspacePackages(context: ResolutionContext): ReadonlyMap<string, PackageManifest> {
  return context.memoize('workspace packages', () => {
    const manifests = context
      .findFiles(MANIFEST_NAME)
      .flatMap((file) => readPackageManifest(path.dirname(file), context) ?? []);
    return new Map(manifests.map((manifest) => [manifest.directory, manifest]));
  });
}

function findWorkspacePackages(packageName: string, context: ResolutionContext): PackageManifest[] {
  return [...getWorkspacePackages(context).values()].filter(({ fields }) => fields.name === packageName);
}

function resolveBareSpecifier(specifier: string, scope: ResolutionScope, context: ResolutionContext): ImportTarget {
  const { packageName, subpath } = splitPackageSpecifier(specifier);
  const aliasTargets = [
    ...scope.configurations.flatMap(({ paths, baseUrl }) =>
      paths ? matchPathPatterns(specifier, { ...paths, directory: baseUrl ?? paths.directory }) : [],
    ),
    ...scope.importMaps.flatMap((importMap) => matchPathPatterns(specifier, importMap)),
  ];
  const baseTargets = scope.configurations.flatMap(({ baseUrl }) => (baseUrl ? path.join(baseUrl, specifier) : []));
  const moduleKeys = [...aliasTargets, ...baseTargets].flatMap((location) => listLocationKeys(location, context));
  const packageKeys = specifier.startsWith('#')
    ? scope.manifests.flatMap((manifest) => listSubpathImportKeys(specifier, manifest, scope, context))
    : findPackages(packageName, scope, context).flatMap((manifest) => listPackageKeys(manifest, subpath, context));
  moduleKeys.push(...packageKeys);
  const isExplained = aliasTargets.length + packageKeys.length > 0;
  if (!isExplained && !isBuiltin(specifier) && !isDeclaredInScope(specifier, scope)) {
    // Perhaps a bundler's alias, or one from the configuration of a project that imports this file.
    const tails = [specifier, specifier.split('/').slice(1).join('/'), subpath].filter(Boolean);
    moduleKeys.push(...tails.map((tail) => `suffix:${toPathKey(tail)}`));
  }
  return { moduleKeys: [...new Set(moduleKeys)], packageName: /^@?\w/.test(specifier) ? packageName : undefined };
}

function matchPathPatterns(
  specifier: string,
  { directory, targets }: NonNullable<CompilerConfiguration['paths']>,
): string[] {
  return Object.entries(targets).flatMap(([pattern, substitutions]) => {
    const [prefix = '', suffix] = pattern.split('*');
    const isMatch =
      suffix === undefined ? specifier === prefix : specifier.startsWith(prefix) && specifier.endsWith(suffix);
    const matched = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
    return isMatch
      ? substitutions.map((target) =>
          path.resolve(
            directory,
            target.replace('*', () => matched),
          ),
        )
      : [];
  });
}

/** The packages of that name in the workspace, and those that a dependency or an installed link leads to. */
function findPackages(packageName: string, scope: ResolutionScope, context: ResolutionContext): PackageManifest[] {
  const linkedDirectories = scope.manifests.flatMap(({ directory, fields }) => {
    const versions = DEPENDENCY_FIELDS.flatMap((field) => listStrings(toJsonObject(fields[field])[packageName]));
    const linkTargets = versions.flatMap(
      (version) => /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(version)?.[1] ?? [],
    );
    const installed = context.getRealPath(path.join(directory, 'node_modules', packageName));
    const isLink = installed !== undefined && !installed.split(path.sep).includes('node_modules');
    return [...linkTargets.map((target) => path.resolve(directory, target)), ...(isLink ? [installed] : [])];
  });
  const linked = linkedDirectories.map(
    (directory) => readPackageManifest(directory, context) ?? { directory, fields: {} },
  );
  return [...findWorkspacePackages(packageName, context), ...linked];
}

function listPackageKeys(manifest: PackageManifest, subpath: string, context: ResolutionContext): string[] {
  const { directory, fields } = manifest;
  const exported = matchEntryField(processExportsField, fields.exports, subpath ? `./${subpath}` : '.');
  // The older resolution modes ignore `exports`.
  const locations = [
    ...exported.map((target) => path.resolve(directory, target)),
    ...(subpath ? [path.join(directory, subpath)] : [...listMainEntries(manifest), path.join(directory, 'index')]),
    ...Object.values(toJsonObject(fields.typesVersions)).flatMap((patterns) => {
      const targets = Object.entries(toJsonObject(patterns)).map(([key, value]) => [key, listStrings(value)] as const);
      return matchPathPatterns(subpath || 'index', { directory, targets: Object.fromEntries(targets) });
    }),
  ];
  return listEntryKeys(manifest, locations, context);
}

function listSubpathImportKeys(
  specifier: string,
  manifest: PackageManifest,
  scope: ResolutionScope,
  context: ResolutionContext,
): string[] {
  return matchEntryField(processImportsField, manifest.fields.imports, specifier).flatMap((target) => {
    if (RELATIVE_SPECIFIER.test(target))
      return listEntryKeys(manifest, [path.resolve(manifest.directory, target)], context);
    return target.startsWith('#') ? [] : resolveBareSpecifier(target, scope, context).moduleKeys;
  });
}

/** If no source is found for any of `locations`, every source of the package may be part of the entry point. */
function listEntryKeys({ directory }: PackageManifest, locations: string[], context: ResolutionContext): string[] {
  const candidates = locations.flatMap((location) => [location, ...listSourceLocations(location, context)]);
  const hasSource = candidates.some((candidate) =>
    [candidate, ...listSourceCandidates(candidate.replace(SCRIPT_EXTENSION, ''))].some(
      (file) => !/\.d\.[cm]?ts$/.test(file) && context.isTracked(file),
    ),
  );
  const manifestKey = toPathKey(path.join(directory, 'package.json'));
  return [...candidates.map(toPathKey), manifestKey, ...(hasSource ? [] : [`package:${directory}`])];
}

/** The targets under any conditions, since each project that reaches the import can set its own. */
function matchEntryField(createProcessor: typeof processExportsField, field: unknown, request: string): string[] {
  const entries = Object.entries(toJsonObject(field));
  const hasSubpaths = entries.some(([key]) => /^[.#]/.test(key));
  const subpaths = hasSubpaths ? entries : [['.', field] as const];
  const unconditionalField = Object.fromEntries(subpaths.map(([key, value]) => [key, listStrings(value)]));
  try {
    return createProcessor(unconditionalField)(request, new Set())[0];
  } catch {
    // An invalid field or request resolves to nothing.
    return [];
  }
}

function listLocationKeys(location: string, context: ResolutionContext): string[] {
  const manifest = getWorkspacePackages(context).get(location);
  return [
    ...[location, ...listSourceLocations(location, context)].map(toPathKey),
    ...(manifest ? listPackageKeys(manifest, '', context) : []),
  ];
}

/** Where `location` would come from if it were build output, as a file or as a directory with an index file. */
function listSourceLocations(location: string, context: ResolutionContext): string[] {
  const isPackageChild = getWorkspacePackages(context).has(path.dirname(location)) && !path.extname(location);
  const file = isPackageChild ? path.join(location, 'index') : location;
  const directory = path.dirname(file);
  return context
    .memoize(`sources\0${directory}`, () => listSourceDirectories(directory, context))
    .map((sourceDirectory) => path.join(sourceDirectory, path.basename(file)));
}
