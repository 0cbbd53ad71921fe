import * as vscode from 'vscode';
import { createApprovalRequest } from '../../config/approval';
import { locateProblems } from '../../config/documents';
import { type Finding, findServers } from '../../config/findings';
import { type Probe, formatDoctorReport, formatUnavailableReport } from '../../config/report';
import type { Configuration } from '../../config/sources';
import type { SessionManager } from '../../session/manager';
import { resolveRealPath } from '../../base/paths';
import type { Approvals } from './approvals';
import type { EditorConfiguration } from './configuration';
import { probeServer } from './doctorProbe';
import { getWorkspaceRoots } from './workspaceState';
import type { Services } from './services';

const REPORT_URI = vscode.Uri.from({ scheme: 'sightline-doctor', path: '/Sightline Doctor' });
const EXCLUDED_GLOB = '**/{.git,node_modules,site-packages,.venv,venv,target,dist,out,build}/**';
const MAX_FILES = 20_000;
const MAX_PROBES = 12;

/** The command resolves to the finished report. */
export function createDoctorCommand(
  { context, sessions }: Services,
  configuration: EditorConfiguration,
): () => Promise<string> {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let text = 'Run Sightline: Doctor to fill this page.\n';
  let activeRun: AbortController | undefined;

  async function run(): Promise<string> {
    activeRun?.abort();
    const { signal } = (activeRun = new AbortController());
    const show = (report: string): void => {
      if (signal.aborted) return;
      text = report;
      changed.fire(REPORT_URI);
    };
    show('Sightline: Doctor\n\nLooking at the workspace…\n');
    await vscode.window.showTextDocument(REPORT_URI, { preview: false });
    await runDoctor(sessions, configuration, show, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    return text;
  }

  context.subscriptions.push(
    changed,
    { dispose: () => activeRun?.abort() },
    vscode.workspace.registerTextDocumentContentProvider(REPORT_URI.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => text,
    }),
  );
  return run;
}

async function runDoctor(
  sessions: SessionManager,
  editor: EditorConfiguration,
  show: (report: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const availability = sessions.getAvailability();
  if (availability !== 'ready') return show(formatUnavailableReport(availability));
  const roots = getWorkspaceRoots();
  const frozen = editor.loadConfiguration(roots);
  const files = await listWorkspaceFiles();
  const findings = await findServers(files, frozen.createRouter(roots, {}));
  const notes = [
    ...(files.length >= MAX_FILES ? [`Only the first ${MAX_FILES} files were looked at.`] : []),
    ...promptForPendingApprovals(frozen.configuration, findings, editor.approvals),
  ];
  const problems = locateProblems(frozen.configuration.problems).map((problem) => ({
    ...problem,
    line: problem.range.start.line + 1,
  }));
  const probes = new Map<Finding, Probe>();
  const update = (): void => show(formatDoctorReport({ roots, findings, probes, problems, notes }));

  const runnable = findings.filter(({ resolution }) => resolution.choice.kind === 'found');
  const skipped: Probe = { outcome: 'skipped', detail: `not tried: the doctor starts at most ${MAX_PROBES} servers` };
  for (const finding of runnable.slice(MAX_PROBES)) probes.set(finding, skipped);
  for (const finding of runnable.slice(0, MAX_PROBES)) {
    probes.set(finding, { outcome: 'waiting', detail: 'starting' });
    update();
    probes.set(finding, await probeServer(sessions, finding, signal));
  }
  update();
}

async function listWorkspaceFiles(): Promise<string[]> {
  const files: string[] = [];
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    if (folder.uri.scheme !== 'file') continue;
    const found = await vscode.workspace.findFiles(
      new vscode.RelativePattern(folder, '**/*'),
      EXCLUDED_GLOB,
      MAX_FILES,
    );
    const root = resolveRealPath(folder.uri.fsPath);
    files.push(...found.map(({ fsPath }) => root + fsPath.slice(folder.uri.fsPath.length)));
  }
  return files.sort();
}

/** Prompts again for each approval that was dismissed or declined, and returns a note for each. */
function promptForPendingApprovals(
  { scopes }: Configuration,
  findings: readonly Finding[],
  approvals: Approvals,
): string[] {
  const entries = scopes
    .flatMap(({ servers }) => servers)
    .filter(({ error, fields }) => !error && fields.enabled !== false);
  const requests = new Map(
    [
      ...entries.flatMap((entry) => createApprovalRequest(entry) ?? []),
      ...findings.flatMap(({ resolution }) => resolution.pendingApproval ?? []),
    ].map((request) => [request.id, request]),
  );
  return [...requests.values()]
    .filter((request) => approvals.getDecision(request) !== true)
    .map((request) => {
      approvals.promptInBackground(request);
      const state = approvals.isDeclined(request) ? 'was declined' : 'awaits your approval';
      return `"${request.name}" from ${request.label} ${state}. Allow it in the notification, then run the doctor again.`;
    });
}
