import { Refusal } from '../base/errors';
import { createPathFilter } from '../base/pathFilter';
import type { Call, ToolResult } from '../base/result';
import type { Session } from '../session/session';
import type { CheckInput } from './definitions';

export async function runCheck(session: Session, input: CheckInput, call: Call): Promise<ToolResult> {
  const { guard } = session;
  const files = input.files?.length ? [...new Set(input.files.map((file) => guard.resolveForRead(file)))] : undefined;
  await session.syncFileChanges(files ?? [], call.signal, files && { files: new Set(files) });
  const path =
    input.path === undefined ? undefined : { glob: input.path, matches: resolvePathFilter(session, input.path) };
  return session.diagnostics.check({ files, path, scope: input.scope ?? 'dependents', offset: input.offset }, call);
}

function resolvePathFilter(session: Session, glob: string): (file: string) => boolean {
  const filter = createPathFilter(glob);
  const matches = (file: string): boolean => filter(session.guard.getDisplayPath(file));
  const snapshot = session.createSnapshot();
  const hasMatch = snapshot.listSources().some(matches);
  snapshot.release();
  if (hasMatch) return matches;
  throw new Refusal(`\`path\` ${JSON.stringify(glob)} matches no source file. Give a glob such as "src/**".`);
}
