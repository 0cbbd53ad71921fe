import type { DisplayPosition } from '../../../base/result';

/** A 0-based range within one line of a result's text that names a location. */
export interface Link {
  readonly row: number;
  readonly start: number;
  readonly end: number;
  readonly location: DisplayPosition;
}

/**
 * Finds where `text` names one of `locations`: as `path:line:column`, or as an indented `line:column` under a path.
 * Source text that only resembles a location gets no link.
 */
export function findLinks(text: string, locations: readonly DisplayPosition[]): Link[] {
  const locationsByKey = new Map(
    locations.map((location) => [`${location.file}:${location.line}:${location.character}`, location]),
  );
  const files = indexFilesBySuffix(locations);
  const links: Link[] = [];
  let heading = '';
  for (const [row, line] of text.split('\n').entries()) {
    const [matched, indent = '', path, position] = /^( *)(?:(\S.*?):)??(\d+:\d+)/.exec(line) ?? [''];
    const location = locationsByKey.get(`${files.get((path ?? heading).replaceAll('\\', '/'))}:${position}`);
    if (location) links.push({ row, start: indent.length, end: matched.length, location });
    if (!line.startsWith(' ')) heading = line;
  }
  return links;
}

/**
 * Indexes each file by every suffix of its path, because the text shows relative paths. The shortest path wins a shared
 * suffix.
 */
function indexFilesBySuffix(locations: readonly DisplayPosition[]): Map<string, string> {
  const longestFirst = [...new Set(locations.map(({ file }) => file))].sort((a, b) => b.length - a.length);
  return new Map(
    longestFirst.flatMap((file) =>
      file.split(/[\\/]/).map((_, index, parts) => [parts.slice(index).join('/'), file] as const),
    ),
  );
}
