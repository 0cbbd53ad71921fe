import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { createTscChecker } from '../../bench/truth/checkers';
import { copyRxjs } from '../support/projects';
import { replace } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

const NAME = 'createOperatorSubscriber';

/**
 * The agent reads only the text of results. For each error listed, it fixes the nearest call above that it has not
 * fixed yet.
 */
function planRepairs(verdict: string, references: string) {
  const calls = [...references.matchAll(/^(\S+)((?:\n {2}.*)+)/gm)].flatMap(([, filePath, lines]) =>
    [...lines!.matchAll(new RegExp(`^ {2}(\\d+):.*?(${NAME}(?:<.*?>)?\\()(?!'label'|label:)`, 'gm'))].map(
      ([, line, oldText]) => {
        return { filePath: filePath!, line: Number(line), oldText, newText: `${oldText}'label', ` };
      },
    ),
  );
  const listed = [...verdict.matchAll(/^(\S+):(\d+):\d+ error /gm)];
  const nearest = listed.flatMap(
    ([, file, line]) => calls.findLast((call) => call.filePath === file && call.line <= Number(line)) ?? [],
  );
  return [...new Set(nearest)];
}

describe('a scripted agent on rxjs', () => {
  let workbench;
  afterEach(async () => {
    await workbench.dispose();
    rmSync(workbench.root, { recursive: true });
  });

  it('repairs every caller of createOperatorSubscriber from the results alone, and receives Clean exactly when tsc agrees', async () => {
    workbench = await openWorkbench({ root: copyRxjs(7), server: 'typescript7' });
    const compile = async () => (await createTscChecker(7).run(workbench.root)).problems;
    const baselineErrors = new Set((await compile()).map(({ file, message }) => `${file} ${message}`));
    assert.ok(baselineErrors.size > 0, 'an old error is there to be left out');

    const declaringFile = 'src/internal/operators/OperatorSubscriber.ts';
    const signature = `export function ${NAME}<T>(`;
    let text = await workbench.call('edit', replace(declaringFile, signature, `${signature}label: string,`));
    const repaired = new Set<string>();
    const brokenByRound: string[][] = [];
    for (;;) {
      const errors = (await compile()).filter(({ file, message }) => !baselineErrors.has(`${file} ${message}`));
      const broken = [...new Set(errors.map(({ file }) => file))];
      assert.equal(/^Clean:/m.test(text), errors.length === 0, text);
      if (errors.length === 0) break;
      const heading = brokenByRound.length === 0 ? 'New problems' : 'Still open';
      assert.match(text, new RegExp(`^${heading}: ${errors.length} in ${broken.length} files?\\b`, 'm'));
      brokenByRound.push(broken);

      const repairs = planRepairs(
        text,
        await workbench.call('lsp', { operation: 'findReferences', symbol: NAME, filePath: declaringFile, limit: 500 }),
      );
      assert.ok(repairs.length > 0, `nothing to go on in:\n${text}`);
      // One edit is deferred in each round, so that the second-to-last round leaves exactly one broken call.
      const edits = repairs.slice(repairs.length > 1 ? 1 : 0);
      assert.match(await workbench.call('edit', { edits }), /^Edited /);
      for (const { filePath } of edits) repaired.add(filePath);
      text = await workbench.call('check', {});
    }
    assert.ok(repaired.size >= 55, `only ${repaired.size} files were repaired`);
    assert.deepEqual([...repaired].sort(), brokenByRound[0]!.sort());
    assert.equal(brokenByRound.at(-1)!.length, 1);
  });
});
