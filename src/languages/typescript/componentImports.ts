// A compiler without a plugin cannot read an imported component. It reports the module as missing, or types it through
// a wildcard declaration such as `*.vue`, and neither result says anything about the importer's use of it.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileView } from '../../base/fileView';
import type { DiagnosticResult } from '../../base/languageService';
import { listAncestors, resolveRealPath } from '../../base/paths';
import type { ModuleImport, ResolutionContext } from '../moduleSupport';
import { runSyntaxFunction } from '../parser';
import type { SnapshotConnection } from '../serverDefinition';
import { listModuleKeys, resolveImport } from './importResolver';
import { summarizeModule } from './moduleSummary';
import { isComponentFile } from './scriptSource';
import { typescriptSyntax } from './syntax';

/** The package that lets a server read each type of component. */
const REQUIRED_PACKAGES: Readonly<Record<string, string>> = {
  '.vue': 'vue-tsc',
  '.svelte': 'typescript-svelte-plugin',
  '.astro': '@astrojs/check',
};
/** A missing module, or a missing export of a wildcard declaration. */
const UNREAD_MODULE_CODES = new Set<unknown>([2305, 2307, 2614, 2792, 2882]);

const contexts = new WeakMap<FileView, ResolutionContext>();

/** Removes the errors in imports of existing components that the server does not read, and marks the result incomplete. */
export async function checkComponentImports(
  { name, files }: SnapshotConnection,
  file: string,
  result: DiagnosticResult,
  readsComponent: (component: string) => Promise<boolean>,
): Promise<DiagnosticResult> {
  const text = files.getText(file) ?? '';
  if (!Object.keys(REQUIRED_PACKAGES).some((extension) => text.includes(extension))) return result;
  const adapter = { id: 'typescript', syntax: typescriptSyntax };
  const { imports } = await runSyntaxFunction(adapter, summarizeModule, { file, text });
  const unreadImports: ModuleImport[] = [];
  for (const moduleImport of imports.filter(({ specifier }) => isComponentFile(specifier))) {
    const components = listImportedComponents(moduleImport, file, files);
    const areRead = await Promise.all(components.map(readsComponent));
    if (components.length > 0 && !areRead.includes(true)) unreadImports.push(moduleImport);
  }
  if (!unreadImports[0]) return result;
  const document = TextDocument.create(file, '', 0, text);
  const isCausedByImport = ({ code, range }: Diagnostic): boolean =>
    UNREAD_MODULE_CODES.has(code) &&
    unreadImports.some(
      ({ startLine, specifierEnd }) => startLine <= range.start.line && document.offsetAt(range.start) < specifierEnd,
    );
  const extension = path.extname(unreadImports[0].specifier).toLowerCase();
  return {
    diagnostics: result.diagnostics.filter((diagnostic) => !isCausedByImport(diagnostic)),
    incompleteReason: `${name} cannot check uses of imported ${extension} components unless the project installs ${REQUIRED_PACKAGES[extension]} and TypeScript 5 or 6`,
  };
}

/** The existing files that `moduleImport` may resolve to. */
function listImportedComponents(moduleImport: ModuleImport, importer: string, files: FileView): string[] {
  const { specifier } = moduleImport;
  const directory = path.dirname(importer);
  if (specifier.startsWith('.')) {
    const target = path.resolve(directory, specifier);
    return files.getText(target) === undefined ? [] : [target];
  }
  const context = getResolutionContext(files);
  const keys = new Set(resolveImport(moduleImport, importer, context).moduleKeys);
  const componentsByName = context.memoize('components', () =>
    Map.groupBy(files.listSources().filter(isComponentFile), (component) => path.basename(component)),
  );
  const installedFiles = [...listAncestors(directory, path.parse(directory).root)]
    .map((ancestor) => path.join(ancestor, 'node_modules', specifier))
    .filter((candidate) => existsSync(candidate));
  return [
    ...(componentsByName.get(path.basename(specifier)) ?? []).filter((component) =>
      listModuleKeys(component, context).some((key) => keys.has(key)),
    ),
    ...installedFiles.map(resolveRealPath),
  ];
}

function getResolutionContext(files: FileView): ResolutionContext {
  const values = new Map<string, unknown>();
  const context: ResolutionContext = contexts.get(files) ?? {
    getText: (file) => files.getText(file),
    isTracked: (file) => existsSync(file) && !files.isIgnored(file),
    findFiles: (namePattern) => files.listFiles().filter((file) => namePattern.test(path.basename(file))),
    getRealPath: (entry) => (existsSync(entry) ? resolveRealPath(entry) : undefined),
    memoize<Value>(key: string, compute: () => Value): Value {
      if (!values.has(key)) values.set(key, compute());
      return values.get(key) as Value;
    },
  };
  contexts.set(files, context);
  return context;
}
