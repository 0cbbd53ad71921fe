import path from 'node:path';
import { TomlError, parse } from 'smol-toml';
import { isRecord } from '../base/json';
import { listAncestors } from '../base/paths';

/** One state of a file, before or after a write. */
export interface ExecutionContext {
  readonly file: string;
  /** `file` in lower case with forward slashes, as a case-insensitive file system would match it. */
  readonly normalizedPath: string;
  /** Undefined where the file does not exist. */
  readonly text: string | undefined;
  /** Reads another file in the same state. */
  readonly readText: (file: string) => string | undefined;
}

/** Identifies which writes would change the code that a language's servers and checkers execute. */
export interface ExecutionSupport {
  /**
   * The parts of a file that decide what is executed, keyed by a description for the user. A write that changes any
   * value needs approval. A file that is itself executed has its whole text as the value.
   */
  getExecutionSettings(context: ExecutionContext): ExecutionSettings;
}

export type ExecutionSettings = Readonly<Record<string, unknown>>;

/** The values of `document` at the dotted `keys`. */
export function selectSettings(document: unknown, keys: readonly string[]): ExecutionSettings {
  return Object.fromEntries(keys.map((key) => [`the setting ${key}`, getNestedValue(document, key)]));
}

export function getNestedValue(document: unknown, dottedKey: string): unknown {
  return dottedKey.split('.').reduce((value, key) => (isRecord(value) ? value[key] : undefined), document);
}

/** Undefined for invalid TOML, which the tools reject too. */
export function parseToml(text: string | undefined): unknown {
  try {
    return parse(text ?? '', { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

/** The directories that contain `file`, innermost first. */
export function listParentDirectories(file: string): string[] {
  return [...listAncestors(path.dirname(file), path.parse(file).root)];
}
