import assert from 'node:assert/strict';
import { runSyntaxFunction } from '../../src/languages/parser';
import { typescriptAdapter } from '../../src/languages/typescript/adapter';
import { ParseFailure, SyntaxWorker } from '../../src/syntax/syntaxWorker';

const summarize = (file, text, options?) =>
  runSyntaxFunction(typescriptAdapter, typescriptAdapter.modules.summarizeModule, { file, text }, options);

describe('parser thread', () => {
  it('reports UTF-16 offsets in the original text of a component', async () => {
    const text = "<p>😀é</p>\r\n<script>/* 😀 */ import a from './a';</script>";
    const [{ specifierStart, specifierEnd, startLine }] = (await summarize('a.vue', text)).imports;
    assert.deepEqual([text.slice(specifierStart, specifierEnd), startLine], ['./a', 1]);
  });

  it('caches results by content', async () => {
    const first = await summarize('a.ts', "import 'a';");
    assert.equal(await summarize('a.ts', "import 'a';"), first);
    assert.equal((await summarize('a.ts', "import 'b';")).imports[0].specifier, 'b');
  });

  it('runs a foreground job before queued background jobs, and finishes those too', async () => {
    let finishedCount = 0;
    const text = 'export const a = [1, 2, 3].map((n) => n * 2);\n'.repeat(1000);
    const background = Array.from({ length: 20 }, (_, index) =>
      summarize(`background${index}.ts`, text, { isBackground: true }).then(() => finishedCount++),
    );
    await background[0];
    await summarize('foreground.ts', '');
    assert.ok(finishedCount < 20, `${finishedCount} background jobs finished first`);
    await Promise.all(background);
    assert.equal(finishedCount, 20);
  });

  it('rejects an aborted job', async () => {
    await assert.rejects(summarize('aborted.ts', '', { signal: AbortSignal.abort() }), { name: 'AbortError' });
  });

  it('rejects a function that the adapter does not list', async () => {
    await assert.rejects(
      runSyntaxFunction(typescriptAdapter, () => 1, { file: 'a.ts', text: '' }),
      /not in syntax.functions/,
    );
  });

  it('rejects every job if the thread cannot start', async () => {
    const worker = new SyntaxWorker(() => `${__filename}.missing.js`);
    const jobs = ['a', 'b'].map((file) =>
      worker.runJob({ languageId: 'go', functionIndex: 0, file, text: '', argument: undefined }),
    );
    await Promise.all(jobs.map((job) => assert.rejects(job, ParseFailure)));
  });
});
