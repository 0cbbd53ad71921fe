// JavaScript that no tsconfig includes is type-checked, and only the errors that prevent loading are reported.
import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileView } from '../../base/fileView';
import { listAncestors } from '../../base/paths';
import { runSyntaxFunction } from '../parser';
import { type LoadSite, findLoadSites } from './loadSites';
import { findIncompleteSpecifiers, isNativeModule } from './nodeImports';
import { splitPackageSpecifier } from './packageManifest';
import { typescriptSyntax } from './syntax';

const COMPILER_OPTIONS = {
  checkJs: true,
  module: 'preserve',
  target: 'esnext',
  jsx: 'preserve',
  strict: true,
  alwaysStrict: false,
  resolveJsonModule: true,
  allowImportingTsExtensions: true,
  noUncheckedSideEffectImports: true,
  // The exports of an untyped package cannot be inferred reliably.
  maxNodeModuleJsDepth: 0,
  disableSizeLimit: true,
};

const MISSING_MODULE_CODES = new Set([2307, 2732, 2792, 2882]);
const NOT_A_MODULE_CODE = 2306;
/** A missing export, or an import that conflicts with another declaration. */
const BINDING_CODES = new Set([1192, 2300, 2305, 2339, 2440, 2459, 2460, 2551, 2613, 2614, 2724]);
const UNDECLARED_NAME_CODES = new Set([2304, 2552, 2661]);
const REDECLARATION_CODE = 2451;
/** The ranges of codes that the parser and the grammar checks use. */
const SYNTAX_CODE_RANGES = [
  [1000, 1999],
  [8002, 8017],
  [17000, 17021],
] as const;
/** Early errors whose codes are outside those ranges. */
const OTHER_SYNTAX_CODES = new Set([
  2462, 2480, 2492, 2501, 2528, 2566, 2633, 2657, 2803, 2809, 2852, 5076, 6188, 6189, 8037, 18006, 18007, 18012, 18013,
  18016, 18026, 18036, 18037, 18038, 18041,
]);
/** Codes inside those ranges that depend on types or on compiler options, or that are errors only in TypeScript. */
const NON_SYNTAX_CODES = new Set([
  1055, 1058, 1062, 1064, 1065, 1117, 1149, 1192, 1219, 1238, 1239, 1240, 1241, 1259, 1261, 1270, 1271, 1320, 1329,
  1345, 1360, 1361, 1362, 1375, 1431, 17004, 17005, 17009, 17011, 17016, 17017,
]);
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*$/;

export function isJavaScript(file: string): boolean {
  return /\.([cm]?js|jsx)$/i.test(file);
}

/** Returns the path for a virtual jsconfig.json that the compiler finds after every real configuration above `root`. */
export function getVirtualJsconfigPath(root: string): string {
  const hasFile = (directory: string, name: string): boolean => existsSync(path.join(directory, name));
  const directory =
    [...listAncestors(root, path.parse(root).root)].findLast(
      (ancestor) => hasFile(ancestor, 'tsconfig.json') || hasFile(ancestor, 'jsconfig.json'),
    ) ?? root;
  return path.join(hasFile(directory, 'jsconfig.json') ? path.dirname(directory) : directory, 'jsconfig.json');
}

/** Returns a pattern that also matches future siblings of `file`, so that most new files require no reload. */
export function getIncludePattern(file: string): string {
  const isHiddenFromWildcard = /^\.|\.min\.js$/.test(path.basename(file));
  return isHiddenFromWildcard ? file : path.join(path.dirname(file), `*${path.extname(file)}`);
}

export function createJsconfigText(includePatterns: Iterable<string>): string {
  return JSON.stringify({ compilerOptions: COMPILER_OPTIONS, include: [...includePatterns] });
}

/** Returns the diagnostics that would prevent `file` from loading, or all of them if it has `// @ts-check`. */
export async function filterLoadErrors(
  file: string,
  diagnostics: readonly Diagnostic[],
  files: FileView,
): Promise<readonly Diagnostic[]> {
  const isNative = isNativeModule(file, files);
  if (diagnostics.length === 0 && !isNative) return diagnostics;
  const text = files.getText(file) ?? '';
  const adapter = { id: 'typescript', syntax: typescriptSyntax };
  const { sites, hasCheckDirective } = await runSyntaxFunction(adapter, findLoadSites, { file, text });
  const document = TextDocument.create(file, '', 0, text);
  const loadErrors = diagnostics.filter((diagnostic) => {
    if (hasCheckDirective) return true;
    const code = Number(diagnostic.code);
    const offset = document.offsetAt(diagnostic.range.start);
    const site = sites.find(({ start, end }) => start <= offset && offset < end);
    if (isLoadError(code, site, file)) return true;
    // A single occurrence conflicts with a global of another script, which may never be loaded together with this one.
    if (code === REDECLARATION_CODE)
      return diagnostics.some((other) => other !== diagnostic && other.message === diagnostic.message);
    return site?.kind !== 'comment' && isSyntaxCode(code);
  });
  return isNative ? [...loadErrors, ...findIncompleteSpecifiers(document, sites)] : loadErrors;
}

function isLoadError(code: number, site: LoadSite | undefined, file: string): boolean {
  if (site?.kind === 'binding') return BINDING_CODES.has(code);
  if (site?.kind === 'localExport') return UNDECLARED_NAME_CODES.has(code);
  if (site?.specifier === undefined) return false;
  if (code === NOT_A_MODULE_CODE) return site.needsExports === true;
  return MISSING_MODULE_CODES.has(code) && isModuleMissing(site.specifier, file);
}

function isSyntaxCode(code: number): boolean {
  const isInRange = SYNTAX_CODE_RANGES.some(([first, last]) => first <= code && code <= last);
  return isInRange ? !NON_SYNTAX_CODES.has(code) : OTHER_SYNTAX_CODES.has(code);
}

/** The compiler also fails to resolve assets, built-in modules and the aliases and query strings of bundlers. */
function isModuleMissing(specifier: string, importer: string): boolean {
  const directory = path.dirname(importer);
  if (specifier.startsWith('.')) {
    const target = path.resolve(directory, specifier.replace(/[?#].*/, ''));
    if (isJavaScript(specifier)) return true;
    return !['.json', '.node', '.vue', ...(path.extname(target) ? [''] : [])].some((suffix) =>
      existsSync(target + suffix),
    );
  }
  if (specifier.startsWith('#')) return isJavaScript(specifier) || path.extname(specifier) === '';
  const { packageName } = splitPackageSpecifier(specifier);
  if (isBuiltin(specifier) || !PACKAGE_NAME.test(packageName)) return false;
  return ![...listAncestors(directory, path.parse(directory).root)].some((ancestor) =>
    existsSync(path.join(ancestor, 'node_modules', packageName)),
  );
}
