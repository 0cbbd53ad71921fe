// Checks the direction of the imports in src/. Type-only, dynamic and `require` imports all count.
import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/** The directories of src/. Each may import only those after it. */
const LAYERS = [
  'hosts',
  'bridge',
  'tools',
  'session',
  'navigation',
  'diagnostics',
  'servers',
  'config',
  'workspace',
  'languages',
  'syntax',
  'base',
];

/** Each file's imports: paths relative to src/, or package names. */
type ImportGraph = ReadonlyMap<string, readonly string[]>;

/** `sources` maps each path relative to src/ to its text. Returns one message for each violation. */
export function findImportViolations(sources: ReadonlyMap<string, string>): string[] {
  const graph = buildImportGraph(sources);
  const violations = [...graph].flatMap(([importer, imports]) =>
    imports.flatMap((imported) => {
      const rule = sources.has(imported) ? checkFileImport(importer, imported) : checkPackageImport(importer, imported);
      return rule ? `src/${importer} imports ${imported}: ${rule}` : [];
    }),
  );
  return [...violations, ...findCycles(graph).map((cycle) => `Import cycle: ${cycle.join(' -> ')}`)];
}

function buildImportGraph(sources: ReadonlyMap<string, string>): ImportGraph {
  const resolveSpecifier = (importer: string, specifier: string) => {
    if (!specifier.startsWith('.')) return specifier;
    const target = path.posix.join(path.posix.dirname(importer), specifier).replace(/\.js$/, '');
    return (
      ['', '.ts', '.tsx', '/index.ts'].map((suffix) => target + suffix).find((file) => sources.has(file)) ?? target
    );
  };
  return new Map(
    [...sources].map(([file, text]) => {
      const { importedFiles } = ts.preProcessFile(text, true, true);
      return [file, [...new Set(importedFiles.map(({ fileName }) => resolveSpecifier(file, fileName)))]];
    }),
  );
}

function checkPackageImport(importer: string, specifier: string): string | undefined {
  const isEditorCode = importer === 'extension.ts' || importer.startsWith('hosts/vscode/');
  if (/^vscode$|^vscode-languageclient(\/|$)/.test(specifier) && !isEditorCode)
    return 'only src/extension.ts and src/hosts/vscode/ may import the editor';
}

function checkFileImport(importer: string, imported: string): string | undefined {
  const [from, to] = [getLayer(importer), getLayer(imported)];
  if (from === 'panel') return ['panel', 'base'].includes(to) ? undefined : 'panel/ may import only base/';
  if (to === 'panel') return importer.startsWith('hosts/vscode/') ? undefined : 'only hosts/vscode/ may import panel/';
  const unknown = [from, to].find((layer) => !LAYERS.includes(layer));
  if (unknown) return `${unknown} is not a layer (${LAYERS.join(', ')})`;
  if (LAYERS.indexOf(to) < LAYERS.indexOf(from)) return `${from}/ may not import ${to}/`;
  if (imported.startsWith('hosts/vscode/') && importer !== 'extension.ts' && !importer.startsWith('hosts/vscode/'))
    return 'only src/extension.ts may import hosts/vscode/';
  const languageDirectory = /^languages\/[^/]+\//.exec(imported)?.[0];
  // The editor backend adapts the editor's built-in language extensions, so it is specific to languages too.
  const mayImportLanguages = importer === 'languages/registry.ts' || importer.startsWith('hosts/vscode/backend/');
  if (languageDirectory && !importer.startsWith(languageDirectory) && !mayImportLanguages)
    return `the core may reach ${languageDirectory} only through languages/registry.ts`;
}

function getLayer(file: string): string {
  return file === 'extension.ts' ? 'hosts' : file.split('/')[0]!;
}

/** One cycle for each back edge of a depth-first search. */
function findCycles(graph: ImportGraph): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  const visit = (file: string, ancestors: readonly string[]) => {
    if (ancestors.includes(file)) cycles.push([...ancestors.slice(ancestors.indexOf(file)), file]);
    else if (!finished.has(file)) {
      for (const imported of graph.get(file) ?? []) visit(imported, [...ancestors, file]);
      finished.add(file);
    }
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}

if (require.main === module) {
  const root = path.join(__dirname, '..', 'src');
  const files = globSync('**/*.{ts,tsx}', { cwd: root }).sort();
  const violations = findImportViolations(
    new Map(files.map((file) => [file.replaceAll(path.sep, '/'), readFileSync(path.join(root, file), 'utf8')])),
  );
  for (const violation of violations) console.error(violation);
  process.exitCode = violations.length > 0 ? 1 : 0;
}
