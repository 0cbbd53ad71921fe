// A seeded slice of `npm run bench:truth`.
import assert from 'node:assert/strict';
import { listFaults } from '../../bench/truth/judgement';
import { listMissedTargets } from '../../bench/truth/report';
import { type RunOptions, runSubject } from '../../bench/truth/run';
import { subjects } from '../../bench/truth/subjects';
import { assertVerdict, breakAdd, sums } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

function runSlice(name: string, editCount: number, options: Partial<RunOptions> = {}) {
  const subject = subjects.find((each) => each.name === name)!;
  return runSubject(subject, { seed: 'slice', editCount, editTimeoutMs: 60_000, ...options });
}

describe('truth', () => {
  // Go is left to the full run: on a new machine its checker must first compile the standard library.
  for (const [name, editCount] of [
    ['mutation/query-core/typescript7', 19],
    ['mutation/jinja2/ty', 18],
    ['history/immer/typescript7', 12],
    ['shape/package-1/typescript7', 16],
    ['shape/built-workspace/typescript7', 8],
    ['shape/javascript-1/typescript7', 8],
    ['shape/c/clangd', 4],
  ] as const) {
    it(`agrees with the checker on ${editCount} edits of ${name}`, async () => {
      const verdicts = await runSlice(name, editCount);
      assert.equal(verdicts.filter(({ isUndo }) => !isUndo).length, editCount);
      assert.deepEqual(
        verdicts.flatMap((verdict) => listFaults(verdict).map((fault) => `${verdict.title}: ${fault}`)),
        [],
      );
      assert.deepEqual(
        verdicts.filter(({ isCheckUnverified }) => isCheckUnverified).map(({ text }) => text),
        [],
      );
      assert.ok(
        verdicts.some(({ title, brokenFiles }) => brokenFiles.some((file) => !title.includes(file))),
        'no edit broke another file',
      );
    }).timeout(300_000);
  }

  it('misses its targets when dependents are excluded', async () => {
    const name = 'mutation/query-core/typescript7';
    const verdicts = await runSlice(name, 38, { scope: 'file', grep: 'remove an export' });
    assert.ok(listMissedTargets(new Map([[name, verdicts]])).includes('stage 1 found under 95% of broken files'));
  });

  it('finds new errors through a git-ignored barrel', async () => {
    const barrel = {
      '.gitignore': 'gen\n',
      'gen/g.ts': "export * from '../add';\nimport { add } from '../add';\nadd(1);\n",
    };
    const files = { ...sums, ...barrel, 'far.ts': "import { add } from './gen/g';\nadd(1);\n" };
    const workbench = await openWorkbench({ files, server: 'typescript7', git: true });
    try {
      assertVerdict(await workbench.call('edit', breakAdd()), 'New problems: 2 in 2 files', ['far.ts:2', 'use.ts:3']);
    } finally {
      await workbench.dispose();
    }
  });
});
