import type * as z from 'zod';
import { withProject } from '../session/project';
import type { Session } from '../session/session';
import { Refusal } from '../base/errors';
import { MAX_RESULT_CHARACTERS, runGuarded } from './call';
import { runCheck } from './check';
import { type ToolName, checkInput, editInput, lspInput, refactorInput } from './definitions';
import { runEdit, runRefactor } from './edit';
import { runQuery } from './lsp';
import type { Call, CallOptions, ToolResult } from '../base/result';

// A verdict of 30 problems fits in this.
const MAX_REPORT_CHARACTERS = 30_000;

/** Validates the input and runs a tool. Rejects only on cancellation. */
export async function runTool(
  session: Session,
  name: ToolName,
  input: unknown,
  options: CallOptions = {},
): Promise<ToolResult> {
  const result = await runGuarded(session, options, (call) => dispatchTool(session, name, input, call));
  const fitsReport = !result.verdict && result.text.length < MAX_RESULT_CHARACTERS - MAX_REPORT_CHARACTERS;
  // A refused call may not have synchronized file changes, so a late result may be stale.
  const lateReport =
    fitsReport && !result.refused && session.available ? session.diagnostics.takeLateReport() : undefined;
  return lateReport ? { ...result, text: `${result.text}\n\n${lateReport.text}`, verdict: lateReport.verdict } : result;
}

function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const result = schema.safeParse(input ?? {});
  if (result.success) return result.data;
  const issues = result.error.issues
    .slice(0, 10)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new Refusal(`the input is not valid. ${issues.join('; ').slice(0, 2000)}`);
}

async function dispatchTool(session: Session, name: ToolName, input: unknown, call: Call): Promise<ToolResult> {
  switch (name) {
    case 'lsp': {
      const queryInput = parseInput(lspInput, input);
      return withProject(session, queryInput.filePath, call, (project) => runQuery(project, queryInput));
    }
    case 'check':
      return runCheck(session, parseInput(checkInput, input), call);
    case 'edit':
      return runEdit(session, parseInput(editInput, input), call);
    case 'refactor':
      return runRefactor(session, parseInput(refactorInput, input), call);
  }
}
