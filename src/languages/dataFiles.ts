import path from 'node:path';

const DATA_EXTENSIONS = new Set('.json .jsonc .yaml .yml .toml .xml .html .htm .css .scss .less .md'.split(' '));

/** Markup, configuration and prose: a server may list their keys, but code does not refer to them by name. */
export function isDataFile(file: string): boolean {
  return DATA_EXTENSIONS.has(path.extname(file).toLowerCase());
}
