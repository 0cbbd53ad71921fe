// Formats samples as Markdown, and writes them into docs/benchmarks.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';
import path from 'node:path';
import { repository } from '../../scripts/support/provision';
import { readSourceFiles } from '../truth/project';
import { getQuantile, type Samples } from './measure';
import type { Overheads } from './overheads';
import type { Grid } from './results';

export function formatTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });
}

function formatCell(samples: Samples | undefined): string {
  if (!samples) return '';
  const { times, fault } = samples;
  if (fault) return fault.split(':')[0]!;
  if (times.length === 1) return `${formatNumber(times[0]!)} (1)`;
  return `${formatNumber(getQuantile(times, 0.5))} / ${formatNumber(getQuantile(times, 0.95))}${times.length < 20 ? ` (${times.length})` : ''}`;
}

export function formatGridTable(grid: Grid, tasks: string[]): string | undefined {
  const columns = [...grid].filter(([, results]) => results.size > 0);
  if (columns.length === 0) return undefined;
  const rows = tasks.map((task) => [task, ...columns.map(([, results]) => formatCell(results.get(task)))]);
  return formatTable(
    ['Call', ...columns.map(([name]) => name)],
    rows.filter((row) => row.slice(1).some(Boolean)),
  );
}

export function formatOverheadsTable(overheads: Overheads): string {
  const labels: Record<keyof Overheads, string> = {
    emptyTool: 'An empty tool, through `lm.invokeTool`',
    ping: 'An MCP `ping`',
    api: '`hover` through the API',
    mcp: '`hover` through MCP',
    tools: '`hover` through the tools',
    node: 'A bare `node` start',
    hookBefore: 'The hook before a shell command',
    hookAfter: 'The hook after one that changed nothing',
  };
  return formatTable(
    ['Call', 'ms'],
    Object.entries(labels).map(([key, label]) => [label, formatNumber(overheads[key as keyof Overheads])]),
  );
}

export function describeProjectSize(root: string): string {
  const texts = [...readSourceFiles(root).values()];
  return `${formatNumber(texts.length)} files, ${formatNumber(texts.reduce((lines, text) => lines + text.split('\n').length - 1, 0))} lines`;
}

export function describeMachine(): string {
  return `${cpus().length} cores of ${cpus()[0]?.model}, ${formatNumber(totalmem() / 2 ** 30)} GiB, ${type()}, Node ${process.versions.node}.`;
}

export function writeRegion(name: string, text: string): void {
  const file = path.join(repository, 'docs', 'benchmarks.md');
  const page = readFileSync(file, 'utf8');
  const region = new RegExp(`(?<=<!-- speed: ${name} -->\n)[^]*?(?=<!-- end -->)`);
  if (!region.test(page))
    return console.error(`${file} has no region "speed: ${name}", so that table is only printed.`);
  writeFileSync(
    file,
    page.replace(region, () => `${text}\n`),
  );
}
