// Rewrites a package.json so that its entry points name the sources instead of the build output.
import path from 'node:path';
import { isRecord } from '../../base/json';
import { findSourceFile } from './builtOutput';
import { type JsonObject, type PackageManifest, type TextReader, listStrings, toJsonObject } from './packageManifest';

const MAIN_FIELDS = ['types', 'typings', 'module', 'main'];
const CODE_TARGET = /(\.[cm]?[jt]sx?|\*)$/;
const TYPESCRIPT_SOURCE = /(?<!\.d)\.[cm]?tsx?$/;

export interface SourceManifest {
  /** Undefined if no entry point is redirected. */
  readonly text: string | undefined;
  /** Entry points that are build output and have no TypeScript source, as absolute paths or patterns. */
  readonly unmappedOutputs: readonly string[];
}

/** `trackedFiles` are the package's files that git does not ignore. */
export function createSourceManifest(
  { directory, fields }: PackageManifest,
  trackedFiles: readonly string[],
  reader: TextReader,
): SourceManifest {
  const trackedTargets = trackedFiles.map((file) => toTarget(directory, file));
  const unmappedOutputs: string[] = [];
  const findSource = (target: string): string | undefined => {
    const source = findSourceFile(path.resolve(directory, target), reader);
    return source && TYPESCRIPT_SOURCE.test(source) ? toTarget(directory, source) : undefined;
  };
  const listSources = (target: string): string[] =>
    target.includes('*')
      ? listSourcePatterns(target, trackedTargets, findSource)
      : [findSource(target) ?? findSource(`${target}.js`) ?? findSource(`${target}/index.js`) ?? []].flat();
  const isTracked = (target: string): boolean => {
    const [prefix = ''] = toTarget(directory, path.resolve(directory, target)).split('*');
    return trackedTargets.some((tracked) => tracked.startsWith(prefix));
  };

  /** An entry is one subpath with all its conditions. A target without a source takes that of another condition. */
  const redirectEntry = (entry: unknown, reportsUnmapped = true): unknown => {
    const targets = listStrings(entry).filter((target) => CODE_TARGET.test(target) || path.extname(target) === '');
    const sources = new Map(targets.map((target) => [target, listSources(target)]));
    const fallback =
      [...sources.values()].find((list) => list.length > 0) ??
      targets.filter((target) => TYPESCRIPT_SOURCE.test(target) && isTracked(target)).slice(0, 1);
    return mapStrings(entry, (target) => {
      const own = sources.get(target);
      if (!own || (own.length === 0 && isTracked(target))) return target;
      const replacements = own.length > 0 ? own : fallback;
      if (replacements.length === 0 && reportsUnmapped) unmappedOutputs.push(path.resolve(directory, target));
      return replacements.length > 1 ? replacements : (replacements[0] ?? target);
    });
  };
  const redirectSubpaths = (subpaths: unknown): JsonObject => mapValues(subpaths, (entry) => redirectEntry(entry));

  const { exports, imports, typesVersions } = fields;
  const mainEntry = Object.fromEntries([...MAIN_FIELDS, 'source'].map((name) => [name, fields[name]]));
  const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
  const redirected: Record<string, unknown> = {
    ...fields,
    ...toJsonObject(redirectEntry(mainEntry, exports === undefined)),
    exports: hasSubpaths ? redirectSubpaths(exports) : redirectEntry(exports),
    imports: imports && mapValues(imports, (entry) => redirectEntry(entry, false)),
    typesVersions: typesVersions && mapValues(typesVersions, redirectSubpaths),
  };
  // Without `exports`, an import can name any output file, as in `package/dist/parser`.
  const [mainTarget] = listStrings(mainEntry);
  if (
    exports === undefined &&
    typesVersions === undefined &&
    mainTarget !== undefined &&
    unmappedOutputs.length === 0
  ) {
    const outputPattern = `${path.posix.dirname(path.posix.normalize(mainTarget))}/*`;
    const patterns = listSources(outputPattern);
    if (patterns.length > 0) redirected.typesVersions = { '*': { [outputPattern]: patterns } };
  }
  const text = JSON.stringify(redirected);
  return { text: text === JSON.stringify(fields) ? undefined : text, unmappedOutputs };
}

/** Derives patterns such as `./src/*.ts` from the source files that `outputPattern` can be built from. */
function listSourcePatterns(
  outputPattern: string,
  trackedTargets: readonly string[],
  findSource: (target: string) => string | undefined,
): string[] {
  const patterns = new Set<string>();
  // If the pattern ends with `*`, the import supplies the extension.
  const hasExtension = !outputPattern.endsWith('*');
  const testedLayouts = new Set<string>();
  for (const source of trackedTargets.filter((target) => TYPESCRIPT_SOURCE.test(target))) {
    const extension = path.posix.extname(source);
    const segments = source.slice(0, -extension.length).split('/');
    const ends = segments.at(-1) === 'index' ? [segments.length, segments.length - 1] : [segments.length];
    for (const end of ends) {
      for (let start = 1; start < end; start++) {
        const layout = [...segments.slice(0, start), '*', ...segments.slice(end)].join('/');
        const pattern = hasExtension ? layout + extension : layout;
        if (testedLayouts.has(pattern)) continue;
        testedLayouts.add(pattern);
        const output = outputPattern.replaceAll('*', () => segments.slice(start, end).join('/'));
        if (findSource(hasExtension ? output : `${output}.js`) === source) patterns.add(pattern);
      }
    }
  }
  return [...patterns];
}

function toTarget(directory: string, file: string): string {
  return `./${path.relative(directory, file).replaceAll(path.sep, '/')}`;
}

function mapValues(object: unknown, transform: (value: unknown) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(toJsonObject(object)).map(([key, value]) => [key, transform(value)]));
}

function mapStrings(value: unknown, transform: (text: string) => string | string[]): unknown {
  if (typeof value === 'string') return transform(value);
  if (Array.isArray(value)) return value.flatMap((item) => mapStrings(item, transform));
  return isRecord(value) ? mapValues(value, (item) => mapStrings(item, transform)) : value;
}
