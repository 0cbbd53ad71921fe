// The baselines that an agent has without Sightline: the command-line checker, the server's own push, and the editor's
// Problems list.
import { on } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { resolveLaunch, startBareServer } from './bareServer';
import { type Client, type Candidate, measureTime } from './measure';
import type { Subject } from './subjects';
import { type TimedResult, BREAKAGE_PATTERN, type Edit, type Step } from './tasks';
import type { Window } from './window';

const TIMEOUT_MS = 30_000;

const isFileEdit = (step: Step) => step.kind === 'edit' && step.impact === 'file';

export function createCheckerCandidate(subject: Subject, root: string): Candidate {
  async function perform(step: Step) {
    const { file, before, after } = step as Edit;
    writeFileSync(path.join(root, file), after);
    return measureTime(async () => {
      const { problems } = await subject.checker.run(root);
      return {
        text: '',
        count: new Set(problems.filter(({ message }) => BREAKAGE_PATTERN.test(message)).map((each) => each.file)).size,
      };
    }).finally(() => writeFileSync(path.join(root, file), before));
  }
  return {
    name: 'checker',
    isStateless: true,
    supports: (step) => step.kind === 'edit' && step.impact === 'signature',
    open: async () => ({ perform, close: async () => {} }),
  };
}

export function createPushCandidate(subject: Subject, root: string): Candidate {
  return {
    name: 'push',
    supports: (step) => subject.server === 'typescript-language-server' && isFileEdit(step),
    async open() {
      const server = await startBareServer(resolveLaunch(subject, root), { acceptsPushes: true });
      const change: Change = (file, content, marker) =>
        measureTime(async () => {
          const pushes = on(server.events, 'textDocument/publishDiagnostics', {
            signal: AbortSignal.timeout(TIMEOUT_MS),
          });
          await server.syncDocument(file, content);
          for await (const [{ uri, diagnostics }] of pushes) {
            const text = diagnostics.map(({ message }: any) => message).join('\n');
            if (uri === server.getUri(file) && (marker ? text.includes(marker) : !text.includes('missing')))
              return text;
          }
          return '';
        });
      return { perform: performByWatching(change), close: server.stop };
    },
  };
}

/** The editor's own TypeScript. It has nothing built in for Python. */
export function createProblemsListCandidate(subject: Subject, window: Window): Candidate {
  return {
    name: 'Problems',
    supports: (step) => subject.server.startsWith('typescript') && isFileEdit(step),
    async open() {
      const { evaluate } = await window.editor();
      const change: Change = (file, content, marker) =>
        evaluate(
          async (vscode, file, content, marker, timeoutMs) => {
            // A file without a tab never gets an entry.
            const { document } = await vscode.window.showTextDocument(vscode.Uri.file(file));
            const edit = new vscode.WorkspaceEdit();
            edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), content);
            const start = performance.now();
            await vscode.workspace.applyEdit(edit);
            while (performance.now() - start < timeoutMs) {
              const text = vscode.languages
                .getDiagnostics(document.uri)
                .reduce((all, { message }) => `${all}${message}\n`, '');
              if (marker ? text.includes(marker) : !text.includes('missing'))
                return { ms: performance.now() - start, text };
              await new Promise((resolve) => setTimeout(resolve, 2));
            }
            throw new Error('the list did not change in time');
          },
          path.join(window.root, file),
          content,
          marker,
          TIMEOUT_MS,
        );
      const close = () =>
        evaluate((vscode) => vscode.commands.executeCommand<void>('workbench.action.revertAndCloseActiveEditor'));
      return { perform: performByWatching(change), close };
    },
  };
}

/** Changes a file, and waits until its problems name `marker`, or without one, until the last marker is gone. */
type Change = (file: string, content: string, marker?: string) => Promise<TimedResult>;

/** Nothing is published when a clean file stays clean, so a clean edit is timed as the repair of a broken one. */
function performByWatching(change: Change): Client['perform'] {
  return async (step) => {
    const { file, after, expectedTexts } = step as Edit;
    if (expectedTexts.length === 0) await change(file, `${after}void missing0;\n`, 'missing0');
    return change(file, after, expectedTexts[0]);
  };
}
