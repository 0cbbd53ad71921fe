// Code shared by Sightline's interfaces, and the interface that needs no editor.
import { openWorkbench } from '../../test/support/workbench';
import { type Client, type Candidate, measureTime } from './measure';
import type { Subject } from './subjects';
import type { TimedResult, Step } from './tasks';

export type CallTool = (tool: string, input: Record<string, unknown>) => Promise<TimedResult>;

/** The whole verdict is timed, so an edit must not time out after the default 3 s. */
export function getLongTimeoutSettings({ server }: Subject) {
  return { [server.startsWith('typescript') ? 'typescript' : server]: { diagnosticWaitTimeout: 60_000 } };
}

export function createCoreCandidate(subject: Subject, root: string): Candidate {
  return {
    name: 'core',
    supports: () => true,
    async open() {
      const { call, dispose } = await openWorkbench({ root, servers: getLongTimeoutSettings(subject) });
      return { perform: performWithTools((tool, input) => measureTime(() => call(tool, input))), close: dispose };
    },
  };
}

export function performWithTools(call: CallTool): Client['perform'] {
  return async (step) => {
    if (step.kind === 'query') {
      const answer = await call(step.refactor ? 'refactor' : 'lsp', getToolInput(step));
      if (step.refactor?.newPath)
        await call('refactor', { operation: 'renameFile', filePath: step.refactor.newPath, newPath: step.file });
      return addCount(step, answer);
    }
    const { oldText, newText, line } = step.replacement;
    const scope = step.impact === 'file' ? 'file' : undefined;
    const answer = await call('edit', { edits: [{ filePath: step.file, oldText, newText, line }], scope });
    await call('edit', { edits: [{ filePath: step.file, oldText: newText, newText: oldText, line }], scope });
    return addCount(step, answer);
  };
}

export function getToolInput({
  operation,
  file,
  symbol,
  line,
  refactor,
}: Step & { kind: 'query' }): Record<string, unknown> {
  if (operation === 'workspaceSymbol') return { operation, query: symbol };
  const isAboutFile = ['documentSymbol', 'diagnostics', 'renameFile'].includes(operation);
  return { operation, filePath: file, ...(!isAboutFile && { symbol, line }), ...refactor };
}

/** Adds the count that Sightline's text gives. An operation that the server lacks gives no answer. */
export function addCount(step: Step, answer: TimedResult): TimedResult | undefined {
  if (/^Refused: .*does not offer/.test(answer.text)) return undefined;
  const pattern =
    step.kind === 'edit'
      ? /^New problems: \d+ in (\d+) file/m
      : step.refactor
        ? /editing (\d+) file/
        : /^(\d+) references/;
  return { ...answer, count: Number(pattern.exec(answer.text)?.[1] ?? 0) };
}
