import path from 'node:path';
import { type ParseError, createScanner, parse } from 'jsonc-parser';
import {
  type ExecutionContext,
  type ExecutionSupport,
  getNestedValue,
  listParentDirectories,
  selectSettings,
} from '../executionSupport';

const PACKAGE_MANAGER_FILES = /\/(\.yarn\/(sdks|releases|plugins|unplugged)\/.*|\.pnp\.[\w.]+|\.yarnrc(\.yml)?)$/;
const CONFIGURATION_SCRIPTS =
  /\/((eslint|oxlint|prettier|stylelint|svelte|astro)\.config|\.(eslint|prettier|stylelint)rc)\.[cm]?[jt]s$/;
/** These can be YAML, in which a module name cannot be distinguished from other text without a parser. */
const YAML_CONFIGURATION = /\/\.(eslint|prettier)rc(\.ya?ml|\.json5|\.toml)?$/;
const LINTER_JSON = /\/\.(eslint|prettier|oxlint)rc\.jsonc?$/;
const MODULE_KEYS = ['plugins', 'jsPlugins', 'parser', 'parserOptions.parser', 'processor', 'extends', 'overrides'];
const PLUGIN_KEYS = ['compilerOptions.plugins', 'vueCompilerOptions.plugins'];

/** tsserver loads the plugins of a tsconfig, and linters and formatters load their configuration as modules. */
export const typescriptExecution: ExecutionSupport = {
  getExecutionSettings(context) {
    const { normalizedPath, text } = context;
    if (text === undefined) return {};
    if (PACKAGE_MANAGER_FILES.test(normalizedPath)) return { 'a program that runs the TypeScript server': text };
    if (CONFIGURATION_SCRIPTS.test(normalizedPath)) return { 'configuration that is run as code': text };
    if (YAML_CONFIGURATION.test(normalizedPath))
      return /plugin|parser|processor|extends|\\|^\s*["']?[\w@./-]+["']?\s*$/.test(text)
        ? { 'linter plugins': text }
        : {};
    if (LINTER_JSON.test(normalizedPath)) {
      const document: unknown = parse(text);
      return typeof document === 'string' ? { 'linter plugins': document } : selectSettings(document, MODULE_KEYS);
    }
    // `extends` can name a file of any name, so every JSON object may be the base of a tsconfig.
    const scanner = createScanner(text, true);
    scanner.scan();
    if (text[scanner.getTokenOffset()] !== '{' || !/plugins|extends|prettier|eslintConfig|\\u/.test(text)) return {};
    const plugins = listPlugins(context.file, text, context, new Set());
    const settings = { 'the tsconfig plugins': plugins.length > 0 ? plugins : undefined };
    if (!normalizedPath.endsWith('/package.json')) return settings;
    const manifest: unknown = parse(text);
    const prettier = getNestedValue(manifest, 'prettier');
    return {
      ...settings,
      ...selectSettings(manifest, [
        typeof prettier === 'string' ? 'prettier' : 'prettier.plugins',
        ...MODULE_KEYS.map((key) => `eslintConfig.${key}`),
      ]),
    };
  },
};

/** The plugins of a tsconfig and of its bases. */
function listPlugins(file: string, text: string, context: ExecutionContext, visited: Set<string>): unknown[] {
  visited.add(file);
  const errors: ParseError[] = [];
  const document: unknown = parse(text, errors, { allowTrailingComma: true });
  // TypeScript recovers from syntax errors in another way, and may find plugins that this parser does not.
  if (errors.length > 0 && /plugins|\\u/.test(text)) return [text];
  const bases = [getNestedValue(document, 'extends')].flat().filter((base) => typeof base === 'string');
  const inherited = bases
    .flatMap((base) => listBaseCandidates(file, base.replaceAll('\\', '/')))
    .flatMap((candidate) => {
      const baseText = visited.has(candidate) ? undefined : context.readText(candidate);
      return baseText === undefined ? [] : listPlugins(candidate, baseText, context, visited);
    });
  return [...PLUGIN_KEYS.flatMap((key) => getNestedValue(document, key) ?? []), ...inherited];
}

function listBaseCandidates(file: string, base: string): string[] {
  const isPath = /^\.\.?\//.test(base) || path.isAbsolute(base);
  const directories = isPath
    ? [path.dirname(file)]
    : listParentDirectories(file).map((directory) => path.join(directory, 'node_modules'));
  return directories.flatMap((directory) =>
    [base, `${base}.json`, `${base}/tsconfig.json`].map((name) => path.resolve(directory, name)),
  );
}
