import path from 'node:path';
import { listPathSuffixes } from '../moduleKeys';
import type { ImportTarget, ModuleImport, ModuleSupport, ResolutionContext } from '../moduleSupport';
import { CGO_SPECIFIER, summarizeInterface, summarizeModule } from './moduleSummary';

const CGO_FILE = /\.(?:[ch]|cc|[ch]pp|[ch]xx|hh|m|s)$/i;

/** What go.mod and go.work say about a directory. */
interface ModuleScope {
  /** Undefined outside a module. */
  readonly importPath?: string;
  readonly requiredModules: readonly string[];
  /** `target` is a module path or an absolute directory. */
  readonly replacements: readonly { readonly modulePath: string; readonly target: string }[];
}

export const goModules: ModuleSupport = {
  summarizeModule,
  summarizeInterface,
  resolveImport,
  listModuleKeys,
  listImplicitImportKeys: (importer) => [
    path.dirname(importer),
    ...(isTestFile(importer) ? [`test:${path.dirname(importer)}`] : []),
  ],
  // An import names a package, of which a file is only a part.
  listSpecifierWords: () => [],
  importableFilePattern: CGO_FILE,
  isDeclaredDependency: (specifier, importer, context) =>
    getModuleScope(path.dirname(importer), context).requiredModules.some((modulePath) =>
      isInModule(specifier, modulePath),
    ),
};

/** Keys are package directories and import paths. */
function resolveImport({ specifier }: ModuleImport, importer: string, context: ResolutionContext): ImportTarget {
  const directory = path.dirname(importer);
  if (specifier === CGO_SPECIFIER) return { moduleKeys: [`cgo:${directory}`] };
  if (specifier.startsWith('.')) return { moduleKeys: [path.resolve(directory, specifier)] };
  const replacedKeys = getModuleScope(directory, context)
    .replacements.filter(({ modulePath }) => isInModule(specifier, modulePath))
    .map(({ modulePath, target }) =>
      (path.isAbsolute(target) ? path : path.posix).join(target, specifier.slice(modulePath.length)),
    );
  return { moduleKeys: [specifier, ...replacedKeys], packageName: specifier };
}

function listModuleKeys(file: string, context: ResolutionContext): string[] {
  const directory = path.dirname(file);
  if (CGO_FILE.test(file)) return [`cgo:${directory}`];
  if (!file.endsWith('.go')) return [];
  if (isTestFile(file)) return [`test:${directory}`];
  const { importPath } = getModuleScope(directory, context);
  const isBelowSearchPath = importPath === undefined || directory.split(path.sep).includes('vendor');
  return [directory, ...(isBelowSearchPath ? listPathSuffixes(directory) : []), ...(importPath ? [importPath] : [])];
}

function isTestFile(file: string): boolean {
  return file.endsWith('_test.go');
}

function isInModule(importPath: string, modulePath: string): boolean {
  return importPath === modulePath || importPath.startsWith(`${modulePath}/`);
}

function getModuleScope(directory: string, context: ResolutionContext): ModuleScope {
  return context.memoize(`module\0${directory}`, (): ModuleScope => {
    const parent = path.dirname(directory);
    const outer: ModuleScope =
      parent === directory ? { requiredModules: [], replacements: [] } : getModuleScope(parent, context);
    const directives = ['go.mod', 'go.work'].flatMap((name) =>
      parseDirectives(context.getText(path.join(directory, name)) ?? ''),
    );
    const listArguments = (verb: string): string[][] =>
      directives.filter(([first]) => first === verb).map((words) => words.slice(1));
    const ownPath = listArguments('module')[0]?.[0];
    const replacements = listArguments('replace').map((words) => {
      const target = words[words.indexOf('=>') + 1] ?? '';
      return { modulePath: words[0] ?? '', target: target.startsWith('.') ? path.resolve(directory, target) : target };
    });
    return {
      importPath: ownPath ?? (outer.importPath && `${outer.importPath}/${path.basename(directory)}`),
      requiredModules: ownPath ? listArguments('require').flatMap((words) => words[0] ?? []) : outer.requiredModules,
      replacements: [...replacements, ...outer.replacements],
    };
  });
}

/** The words of each directive of a go.mod or go.work file. A line in a block gets the block's verb. */
function parseDirectives(text: string): string[][] {
  const directives: string[][] = [];
  let blockVerb: string[] = [];
  for (const line of text.split('\n')) {
    const words =
      line
        .replace(/\/\/.*/, '')
        .match(/"[^"]*"|`[^`]*`|[()]|[^\s()]+/g)
        ?.map((word) => word.replace(/^["`]|["`]$/g, '')) ?? [];
    if (words.at(-1) === '(') blockVerb = words.slice(0, 1);
    else if (words.at(-1) === ')') blockVerb = [];
    else if (words.length > 0) directives.push([...blockVerb, ...words]);
  }
  return directives;
}
