import path from 'node:path';
import type { Availability } from '../base/status';
import { isInside } from '../base/paths';
import type { ConfigurationProblem } from './documents';
import type { Finding } from './findings';
import type { Resolution } from './resolution';

export interface Probe {
  /** `partial`: the server responds, but its results cannot be proven complete. */
  readonly outcome: 'waiting' | 'works' | 'partial' | 'fails' | 'skipped';
  readonly detail: string;
}

export interface Examination {
  readonly roots: readonly string[];
  readonly findings: readonly Finding[];
  readonly probes: ReadonlyMap<Finding, Probe>;
  readonly problems: readonly (ConfigurationProblem & { readonly line: number })[];
  /** Lines that qualify the whole report. */
  readonly notes: readonly string[];
}

const TITLE = 'Sightline: Doctor';
const OUTCOME_SYMBOLS = { waiting: '…', works: '✓', partial: '!', fails: '✗', skipped: '·' };

const UNAVAILABLE_MESSAGES: Record<Exclude<Availability, 'ready'>, string> = {
  disabled: 'Sightline is turned off. To turn it on, set sightline.enabled to true.',
  untrusted: 'This workspace is not trusted, so no server starts. To trust it, run Workspaces: Manage Workspace Trust.',
  remote: "This workspace is not on the extension host's disk. Clone it, or open it through SSH, WSL or a container.",
  noFolder: 'No folder is open. Open the folder of a project.',
};

export function formatUnavailableReport(availability: Exclude<Availability, 'ready'>): string {
  return `${TITLE}\n\n✗ ${UNAVAILABLE_MESSAGES[availability]}\n`;
}

/** Plain text, so that it can be pasted into a bug report. It contains no `env` value and no expanded argument. */
export function formatDoctorReport(examination: Examination): string {
  const { findings, problems, notes } = examination;
  const problemLines = problems.map(
    ({ label, file, line, message }) => `    ${file ? `${label}:${line}` : label}  ${message}`,
  );
  const sections = [
    [TITLE],
    problems.length > 0 ? ['✗ Configuration', ...problemLines] : [],
    ...findings.map((finding) => formatSection(finding, examination)),
    findings.length === 0 ? ['No file here is in a language that a server is known for. Add one in .lsp.json.'] : [],
    notes,
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function formatSection(finding: Finding, { probes, roots }: Examination): string[] {
  const { resolution, reason, alternatives, files } = finding;
  const { entry, types, choice } = resolution;
  const language = entry.builtIn?.language ?? types.getLanguageId(files[0] ?? '');
  const count = files.length === 1 ? '1 file' : `${files.length} files`;
  const { role = 'primary' } = entry.fields;
  const title = `${language}${role === 'primary' ? '' : ` ${role}`} (${count})`;
  const root = choice.kind === 'found' ? choice.launch.root : choice.server.root;
  const rows = [
    [role === 'checker' ? 'Checker' : 'Server', `${entry.name}: ${reason}`],
    ...(roots.length === 1 && root === roots[0] ? [] : [['Project', getDisplayPath(root, roots)]]),
  ];
  const others = alternatives.map((other, index) => [
    index === 0 ? 'Others' : '',
    `${other.entry.name}: ${describeRejection(other)}`,
  ]);

  if (choice.kind === 'absent') {
    const { cause, remedy } = choice.server;
    if (entry.builtIn?.optional && !entry.origin)
      return formatTable(`· ${title}`, [['Optional', `${entry.name} is not installed. ${remedy}`]]);
    return formatTable(`✗ ${title}`, [...rows, ['Problem', cause], ['Remedy', remedy], ...others]);
  }
  const { outcome, detail } = probes.get(finding) ?? { outcome: 'waiting', detail: 'waiting' };
  const remedy = `Run "${entry.fields.command}" in a terminal to see whether it starts. If it is slow, raise its timeouts.`;
  const programRows = [
    ['Found in', resolution.foundIn ?? ''],
    ['Program', getDisplayPath(resolution.program ?? choice.launch.program, roots)],
    ...(resolution.details ?? []).map(({ label, text }) => [label, text]),
  ];
  return formatTable(`${OUTCOME_SYMBOLS[outcome]} ${title}`, [
    ...rows,
    ...programRows,
    ['Probe', detail],
    ...(outcome === 'fails' ? [['Remedy', remedy]] : []),
    ...others,
  ]);
}

function describeRejection({ choice }: Resolution): string {
  if (choice.kind === 'found') return 'installed, and ranked lower';
  return choice.server.reason === 'missing' ? 'not installed' : `disabled (${choice.server.cause})`;
}

function formatTable(heading: string, rows: readonly string[][]): string[] {
  const lines = rows.flatMap(([label = '', text = '']) =>
    text
      .trim()
      .split('\n')
      .map((line, index) => `    ${(index === 0 ? label : '').padEnd(10)}${line.trim()}`),
  );
  return [heading, ...lines];
}

function getDisplayPath(file: string, roots: readonly string[]): string {
  const root = roots.find((candidate) => isInside(candidate, file));
  if (root === undefined) return file;
  return path.relative(roots.length === 1 ? root : path.dirname(root), file) || '.';
}
