import type { SyntaxFunction } from '../syntax/syntaxSupport';
import { type SyntaxOptions, SyntaxWorker } from '../syntax/syntaxWorker';
import type { LanguageAdapter } from './adapter';

const worker = new SyntaxWorker(() => require.resolve('./syntaxThread'));

/**
 * Parses `text` in the parser thread and runs `syntaxFunction`, one of `adapter.syntax.functions`, on the tree. Calls
 * made in the same tick are batched. Rejects with a `ParseFailure` if the parser or the function throws.
 */
export async function runSyntaxFunction<Result, Argument = undefined>(
  adapter: Pick<LanguageAdapter, 'id' | 'syntax'>,
  syntaxFunction: SyntaxFunction<Result, Argument>,
  { file, text, argument }: { readonly file: string; readonly text: string; readonly argument?: Argument },
  options?: SyntaxOptions,
): Promise<Result> {
  const functionIndex = adapter.syntax?.functions.indexOf(syntaxFunction) ?? -1;
  if (functionIndex < 0) throw new Error(`${syntaxFunction.name} is not in syntax.functions of adapter ${adapter.id}.`);
  return (await worker.runJob({ languageId: adapter.id, functionIndex, file, text, argument }, options)) as Result;
}
