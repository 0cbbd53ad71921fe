import path from 'node:path';
import { listPathSuffixes } from '../moduleKeys';
import type { ImportTarget, ModuleImport, ModuleSupport, ResolutionContext } from '../moduleSupport';
import { summarizeInterface, summarizeModule } from './moduleSummary';

const COMPILER_FLAGS_FILE_NAME = /^(?:compile_commands\.json|compile_flags\.txt|\.clangd)$/;
const FORCED_INCLUDE_FLAG = /(?:-include|-imacros|[-/]FI)[\s"',=\\]*(?:-\s+)?([^\s"',\]]+)/g;

export const cModules: ModuleSupport = {
  summarizeModule,
  summarizeInterface,
  resolveImport,
  listModuleKeys: (file) => listPathSuffixes(file.toLowerCase()),
  listSpecifierWords: (file) => [path.basename(file)],
  importableFilePattern: /\.(?:def|inc|inl|ipp|tcc|tpp|tbl|[ch]\+\+)$/i,
  wildcardReexportHints: ['include'],
  hasTextualImports: true,
  isImportedByConfiguration: (file, context) => listForcedIncludes(context).has(path.basename(file)),
};

/** Any directory may be on the include path, so an include names every file whose path ends as it does. */
function resolveImport({ specifier }: ModuleImport): ImportTarget {
  const normalized = path.posix.normalize(specifier.replaceAll('\\', '/').toLowerCase());
  return { moduleKeys: [normalized.replace(/^(?:\.\.\/|\/)+/, '')] };
}

/** The base names of the files that a compiler flag includes. */
function listForcedIncludes(context: ResolutionContext): Set<string> {
  return context.memoize('forced includes', () => {
    const flags = context
      .findFiles(COMPILER_FLAGS_FILE_NAME)
      .flatMap((file) => [...(context.getText(file) ?? '').matchAll(FORCED_INCLUDE_FLAG)]);
    return new Set(flags.map(([, header = '']) => path.win32.basename(header)));
  });
}
