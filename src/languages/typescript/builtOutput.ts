// Maps a package's build output back to its sources. The output need not exist.
import path from 'node:path';
import { isInside } from '../../base/paths';
import { listCompilerConfigurations } from './compilerConfiguration';
import { findNamedPackage, listMainEntries, listStrings, type TextReader } from './packageManifest';

const OUTPUT_EXTENSION = /(?:\.d\.[cm]?ts|\.[cm]?jsx?)$/i;
const SOURCE_EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];

/** Bundlers are configured by code, so their output is recognized by convention. */
const OUTPUT_DIRECTORY_NAME = /^(?:dist(?:[-_.].+)?|build|out|lib|esm?|cjs|types)$/;
const SOURCE_DIRECTORY_NAMES = ['src', 'source', 'lib', '.'];
/** As in `dist/esm/types`. */
const MAX_OUTPUT_PREFIX_LENGTH = 3;

/** A package whose entry points are build output, so that its importers see declarations instead of its sources. */
export interface BuiltPackage {
  readonly name: string;
  readonly directory: string;
}

/** The package that holds `file`, if one of its entry points is build output. */
export function findBuiltPackage(file: string, reader: TextReader): BuiltPackage | undefined {
  const manifest = findNamedPackage(path.dirname(file), reader);
  if (!manifest) return undefined;
  const { directory, fields } = manifest;
  const exportTargets = listStrings(fields.exports).map((target) => path.resolve(directory, target));
  const isBuilt = [...listMainEntries(manifest), ...exportTargets].some(
    (entry) => OUTPUT_EXTENSION.test(entry) && listSourceDirectories(path.dirname(entry), reader).length > 0,
  );
  return isBuilt ? { name: String(fields.name), directory } : undefined;
}

/** The existing source that `outputFile` is built from. Undefined if it is not output, or is a bundle of another name. */
export function findSourceFile(outputFile: string, reader: TextReader): string | undefined {
  if (!OUTPUT_EXTENSION.test(outputFile)) return undefined;
  const stem = path.basename(outputFile).replace(OUTPUT_EXTENSION, '');
  return listSourceDirectories(path.dirname(outputFile), reader)
    .flatMap((directory) => listSourceCandidates(path.join(directory, stem)))
    .find((candidate) => isReadable(candidate, reader));
}

/** The source files that a path without an extension can resolve to. */
export function listSourceCandidates(stem: string): string[] {
  return [stem, path.join(stem, 'index')].flatMap((base) => SOURCE_EXTENSIONS.map((extension) => base + extension));
}

/** The directories that `outputDirectory` may be built from, most likely first. Empty if it is not output. */
export function listSourceDirectories(outputDirectory: string, reader: TextReader): string[] {
  const packageDirectory = findNamedPackage(outputDirectory, reader)?.directory;
  if (packageDirectory === undefined) return [];
  const directories: string[] = [];
  for (const { file, rootDir, outDir, declarationDir } of listCompilerConfigurations(packageDirectory, reader)) {
    // Without `rootDir`, the root depends on the compiler's version and on the input files.
    const roots = rootDir ? [rootDir] : SOURCE_DIRECTORY_NAMES.map((name) => path.join(path.dirname(file), name));
    for (const output of [declarationDir, outDir]) {
      if (!output || !isInside(output, outputDirectory)) continue;
      directories.push(...roots.map((root) => path.join(root, path.relative(output, outputDirectory))));
    }
  }
  const segments = path.relative(packageDirectory, outputDirectory).split(path.sep);
  if (OUTPUT_DIRECTORY_NAME.test(segments[0] ?? '')) {
    for (let length = 1; length <= Math.min(segments.length, MAX_OUTPUT_PREFIX_LENGTH); length++) {
      directories.push(
        ...SOURCE_DIRECTORY_NAMES.map((name) => path.join(packageDirectory, name, ...segments.slice(length))),
      );
    }
  }
  return [...new Set(directories)].filter((directory) => directory !== outputDirectory);
}

function isReadable(file: string, reader: TextReader): boolean {
  try {
    return reader.getText(file) !== undefined;
  } catch {
    return false;
  }
}
