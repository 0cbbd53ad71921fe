import path from 'node:path';
import { listAncestors } from '../../base/paths';
import { listPathSuffixes } from '../moduleKeys';
import {
  type ImportTarget,
  type ModuleImport,
  type ModuleSupport,
  type ResolutionContext,
  WILDCARD,
} from '../moduleSupport';
import { isDeclaredDependency } from './declaredDependencies';
import { summarizeInterface, summarizeModule } from './moduleSummary';

const MODULE_SUFFIX = /(?:[\\/]__init__)?\.py[iw]?$/i;

/** Standard modules whose names packages often reuse for a submodule, which `import json` does not mean. */
const STANDARD_MODULES = new Set(
  'abc array asyncio base64 collections copy csv dataclasses datetime decimal email enum functools html http inspect io json logging math os random re signal string sys time types typing uuid warnings xml'.split(
    ' ',
  ),
);

export const pythonModules: ModuleSupport = {
  summarizeModule,
  summarizeInterface,
  resolveImport,
  listModuleKeys,
  isDeclaredDependency,
  wildcardReexportHints: ['import *'],
  listExistenceKeys,
  listSpecifierWords: (file) => [path.basename(file.replace(MODULE_SUFFIX, ''))],
};

/** Keys are absolute paths without an extension, and names such as `a/b` that may be below any search path. */
function resolveImport({ specifier, bindings }: ModuleImport, importer: string): ImportTarget {
  const dottedName = specifier.replace(/[\s\\]/g, '');
  const segments = dottedName.split('.').filter(Boolean);
  const level = dottedName.length - dottedName.replace(/^\.+/, '').length;
  // A script's own directory is on its search path.
  const baseDirectory = path
    .join(path.dirname(importer), '../'.repeat(Math.max(level - 1, 0)), '.')
    .replace(/(?<=.)[\\/]$/, '');
  const toKeys = (names: string[]): string[] => [
    path.join(baseDirectory, ...names),
    ...(level === 0 ? [names.join('/')] : []),
  ];
  const parentKeys = segments.slice(1).flatMap((_, index) => toKeys(segments.slice(0, index + 1)));
  const boundKeys = bindings.flatMap(({ importedName, localName }) => {
    if (importedName !== WILDCARD) return toKeys([...segments, importedName]);
    // `__all__` can name submodules, and `import a.b` binds the package `a`.
    return localName === WILDCARD ? toKeys(segments).map((key) => `child:${key}`) : parentKeys;
  });
  return {
    moduleKeys: [...toKeys(segments), ...boundKeys, ...parentKeys.map((key) => `exists:${key}`)],
    packageName: level === 0 ? segments[0] : undefined,
  };
}

function listModuleKeys(file: string, context: ResolutionContext): string[] {
  if (!MODULE_SUFFIX.test(file)) return [];
  const modulePath = file.replace(MODULE_SUFFIX, '');
  const isSubmodule = context.isTracked(path.join(path.dirname(modulePath), '__init__.py'));
  return [
    ...listModuleNames(file).filter((name) => !(isSubmodule && STANDARD_MODULES.has(name))),
    ...listModuleNames(path.dirname(modulePath)).map((name) => `child:${name}`),
  ];
}

/** A directory without `__init__.py` is a namespace package, which can be created or deleted with any file in it. */
function listExistenceKeys(file: string, context: ResolutionContext): string[] {
  if (!MODULE_SUFFIX.test(file)) return [];
  const namespaces = [...listAncestors(path.dirname(file), path.parse(file).root)].filter(
    (directory) => !context.isTracked(path.join(directory, '__init__.py')),
  );
  const namespaceNames = namespaces.flatMap(listModuleNames);
  return [...listModuleNames(file).map((name) => `exists:${name}`), ...namespaceNames];
}

function listModuleNames(file: string): string[] {
  const modulePath = file.replace(MODULE_SUFFIX, '');
  return [modulePath, ...listPathSuffixes(modulePath.replace(/-stubs(?=[\\/]|$)/g, ''))];
}
