// Codex keeps its MCP servers in TOML. No library edits TOML in place, so we edit lines and let a parser check the
// result.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, type TomlTable } from 'smol-toml';
import { getErrorMessage, Refusal } from '../../base/errors';

const SIGHTLINE_HEADER = /^\s*\[\s*["']?mcp_servers["']?\s*\.\s*["']?sightline["']?\s*[.\]]/;

/** Sets `mcp_servers.sightline`, and keeps any other fields that it has. */
export function setServer(text: string, launch: { command: string; args: string[] }): string {
  const { sightlineEntry } = parseServers(text);
  const entry = { ...sightlineEntry, ...launch };
  if (isDeepStrictEqual(sightlineEntry, entry)) return text;
  const rest = removeServer(text);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const table = `${stringify({ mcp_servers: { sightline: entry } }).trim()}\n`.replaceAll('\n', newline);
  return verifyRewrite(text, rest === '' ? table : rest + newline + table, entry);
}

export function removeServer(text: string): string {
  if (!parseServers(text).sightlineEntry) return text;
  let kept = '';
  let isSightlineTable = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (SIGHTLINE_HEADER.test(line)) {
      // Removes the line break that `setServer` put before the table, unless a later line needs it.
      kept = kept.replace(/(?<=\n)\r?\n$/, '');
      isSightlineTable = true;
    } else if (/^\s*\[/.test(line)) {
      isSightlineTable = false;
    }
    if (!isSightlineTable || /^\s*(#|$)/.test(line)) kept += line;
  }
  return verifyRewrite(text, kept, undefined);
}

function verifyRewrite(before: string, after: string, expected: object | undefined): string {
  const { others } = parseServers(before);
  try {
    if (isDeepStrictEqual(parseServers(after), { sightlineEntry: expected, others })) return after;
  } catch {
    // Refused below: an inline `mcp_servers` table, for one, cannot be extended by a header.
  }
  throw new Refusal(
    'Its "mcp_servers" are written in a form that cannot be changed safely. Write them as [mcp_servers.name] tables.',
  );
}

function parseServers(text: string): { sightlineEntry: TomlTable | undefined; others: object } {
  try {
    const { mcp_servers: servers, ...settings } = parse(text, { integersAsBigInt: 'asNeeded' });
    const { sightline, ...otherServers } = (servers ?? {}) as Record<string, TomlTable>;
    return { sightlineEntry: structuredClone(sightline), others: { settings, otherServers } };
  } catch (error) {
    throw new Refusal(`${getErrorMessage(error).split('\n')[0]} (line ${(error as { line?: number }).line}).`);
  }
}
