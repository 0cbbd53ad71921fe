import path from 'node:path';
import { parse } from 'jsonc-parser';
import { listAncestors } from '../../base/paths';

/** `getText` returns undefined for a missing file, and may throw for one that is not text. */
export interface TextReader {
  getText(file: string): string | undefined;
}

export type JsonObject = Readonly<Record<string, unknown>>;

export interface PackageManifest {
  readonly directory: string;
  readonly fields: JsonObject;
}

const ENTRY_FIELDS = ['types', 'typings', 'source', 'module', 'main'];

export function toJsonObject(value: unknown): JsonObject {
  return typeof value === 'object' && value !== null ? (value as JsonObject) : {};
}

/** The strings in a JSON value, at any depth. */
export function listStrings(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(toJsonObject(value)).flatMap(listStrings);
}

/** Accepts comments and recovers from syntax errors. Undefined for a file that is missing or is not text. */
export function readJsonObject(file: string, reader: TextReader): JsonObject | undefined {
  try {
    const text = reader.getText(file);
    return text === undefined ? undefined : toJsonObject(parse(text));
  } catch {
    return undefined;
  }
}

export function readPackageManifest(directory: string, reader: TextReader): PackageManifest | undefined {
  const fields = readJsonObject(path.join(directory, 'package.json'), reader);
  return fields && { directory, fields };
}

/** The nearest manifest with a name. Output directories often have one that sets only `type`. */
export function findNamedPackage(directory: string, reader: TextReader): PackageManifest | undefined {
  for (const ancestor of listAncestors(directory, path.parse(directory).root)) {
    const manifest = readPackageManifest(ancestor, reader);
    if (typeof manifest?.fields.name === 'string') return manifest;
  }
  return undefined;
}

/** The paths that the fields older than `exports` give for the package's main entry point. */
export function listMainEntries({ directory, fields }: PackageManifest): string[] {
  return ENTRY_FIELDS.flatMap((field) => listStrings(fields[field])).map((entry) => path.resolve(directory, entry));
}

/** Splits `@scope/name/a/b` into `@scope/name` and `a/b`. */
export function splitPackageSpecifier(specifier: string): { packageName: string; subpath: string } {
  const segments = specifier.split('/');
  const nameLength = /^@[^/]/.test(specifier) ? 2 : 1;
  return { packageName: segments.slice(0, nameLength).join('/'), subpath: segments.slice(nameLength).join('/') };
}
