import type { DisplayPosition, ToolResult } from '../../../base/result';
import { toUri } from '../../../base/paths';

const POSITION = /^(\s*)(.*?)(\d+:\d+)(?= |$)(.*)$/;

/**
 * Renders a result's text line by line, with a link for each position that is in its structured data. All other markup
 * is escaped.
 */
export function toMarkdown({ text, locations = [], verdict }: ToolResult): string {
  const locationsByPosition = new Map<string, DisplayPosition[]>();
  for (const location of [...locations, ...(verdict?.new ?? []), ...(verdict?.open ?? [])]) {
    const position = `${location.line}:${location.character}`;
    locationsByPosition.set(position, [...(locationsByPosition.get(position) ?? []), location]);
  }
  let heading = '';
  const lines = text.split(/\r\n|[\r\n]/).map((line) => {
    // Source code is indented. A position with no path belongs to the file that heads its group.
    const isIndented = /^\s/.test(line);
    if (!isIndented) heading = line;
    const [, , prefix = '', position = '', rest = ''] = POSITION.exec(line) ?? [];
    const found = findLocationByPath(
      locationsByPosition.get(position) ?? [],
      prefix ? prefix.replace(/:$/, '') : heading,
    );
    const quote = isIndented ? formatInlineCode : escapeMarkdown;
    const indent = '\u00a0'.repeat(line.length - line.trimStart().length);
    if (!found) return indent + quote(line.trim());
    const label = prefix ? `${found.name}:${position}` : position;
    const before = (prefix + position).slice(0, -label.length);
    const { file, line: row, character } = found.location;
    return `${indent}${escapeMarkdown(before)}[${escapeMarkdown(label)}](${toUri(file)}#L${row},${character}) ${quote(rest.trim())}`;
  });
  return lines.join('  \n');
}

/** The status lines of a result, without the problems that they count. Empty if it has none. */
export function getVerdictSummary(text: string): string {
  return (text.match(/^(?:New problems|Still open|Unverified|Pending|Clean):.*/gm) ?? []).join('; ');
}

/** Escapes every ASCII punctuation mark, which also prevents a URL from becoming a link. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function formatInlineCode(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  return code && `${fence} ${code} ${fence}`;
}

/** Finds the location whose path ends with the longest word suffix of `text`. A path may contain spaces. */
function findLocationByPath(
  locations: readonly DisplayPosition[],
  text: string,
): { location: DisplayPosition; name: string } | undefined {
  const nearestFirst = locations.toSorted((a, b) => a.file.length - b.file.length);
  const words = locations.length > 0 ? text.split(' ') : [];
  for (let first = 0; first < words.length; first++) {
    const name = words.slice(first).join(' ');
    const suffix = `/${name.replace(/^(\.{0,2}\/)+/, '')}`;
    const location = nearestFirst.find(({ file }) => `/${file.replaceAll('\\', '/')}`.endsWith(suffix));
    if (location) return { location, name };
  }
  return undefined;
}
