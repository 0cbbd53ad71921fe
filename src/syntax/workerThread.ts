import path from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { Language, Parser } from '@vscode/tree-sitter-wasm';
import { getErrorMessage } from '../base/errors';
import type { SyntaxBatch, SyntaxJob, SyntaxJobResult, SyntaxWorkerData } from './protocol';
import type { SyntaxSupport } from './syntaxSupport';

const PARSE_TIMEOUT_MS = 20_000;

/** Answers the batches that a `SyntaxWorker` posts. Call it once, in the worker thread. */
export function serveSyntaxJobs(languages: ReadonlyMap<string, SyntaxSupport | undefined>): void {
  const { preemptionFlag } = workerData as SyntaxWorkerData;
  const grammarDirectory = path.dirname(require.resolve('@vscode/tree-sitter-wasm'));
  const initialization = Parser.init();
  const parsers = new Map<string, Parser>();

  async function loadParser(grammar: string): Promise<Parser> {
    await initialization;
    const language = await Language.load(path.join(grammarDirectory, `tree-sitter-${grammar}.wasm`));
    const parser = new Parser().setLanguage(language);
    parsers.set(grammar, parser);
    return parser;
  }

  /** Undefined if the job was preempted. */
  async function runJob(job: SyntaxJob, isPreempted: () => boolean): Promise<SyntaxJobResult | undefined> {
    const support = languages.get(job.languageId);
    const syntaxFunction = support?.functions[job.functionIndex];
    if (!support || !syntaxFunction) return { error: `language ${job.languageId} lacks function ${job.functionIndex}` };
    const { grammar, text } = support.prepareSource?.(job.text, job.file) ?? {
      grammar: support.grammars[0],
      text: job.text,
    };
    const parser = parsers.get(grammar) ?? (await loadParser(grammar));
    const deadline = performance.now() + PARSE_TIMEOUT_MS;
    const tree = parser.parse(text, null, { progressCallback: () => isPreempted() || performance.now() > deadline });
    if (!tree) {
      // Otherwise the next call would resume this parse.
      parser.reset();
      return isPreempted() ? undefined : { error: `parsing timed out after ${PARSE_TIMEOUT_MS} ms` };
    }
    try {
      return { value: syntaxFunction(tree, job.text, job.file, job.argument as never) };
    } catch (error) {
      return { error: getErrorMessage(error) };
    } finally {
      tree.delete();
    }
  }

  async function runBatch({ jobs, isBackground }: SyntaxBatch): Promise<void> {
    const isPreempted = (): boolean => isBackground && Atomics.load(preemptionFlag, 0) !== 0;
    const results: SyntaxJobResult[] = [];
    for (const job of jobs) {
      const result = isPreempted() ? undefined : await runJob(job, isPreempted);
      if (!result) break;
      results.push(result);
    }
    parentPort?.postMessage(results);
  }

  // A rejection, such as a WebAssembly trap, ends the thread; the host then starts a new one.
  parentPort?.on('message', (batch: SyntaxBatch) => void runBatch(batch));
}
