// Shows that the judge of `npm run bench:truth` detects each kind of fault.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { Random } from '../../bench/random';
import { createNodeChecker } from '../../bench/truth/checkers';
import { listHistoryEdits } from '../../bench/truth/history';
import { type Claim, judgeStep, listFaults, type Step } from '../../bench/truth/judgement';
import { applyWrites, type Files } from '../../bench/truth/project';
import { writeProject } from '../../bench/truth/projects';

const createProblem = (file: string, line: number, message = 'wrong') => ({ file, line, message, code: 'E1' });
const createState = (files: Record<string, string>, ...problems) => ({
  files: new Map(Object.entries(files)),
  problems,
});
const createClaim = (fields: Partial<Claim> = {}) => ({
  new: [],
  open: [],
  isClean: false,
  isUnverified: false,
  ...fields,
});

describe('the truth judge', () => {
  // a.ts gains a first line. That line and c.ts:5 break, with the message of an old problem.
  const [a1, a2, c2, c5, c9] = [
    createProblem('a.ts', 1),
    createProblem('a.ts', 2),
    ...[2, 5, 9].map((line) => createProblem('c.ts', line)),
  ] as any[];
  const before = createState({ 'a.ts': 'old\n' }, { ...a1 }, c2, c9);
  const step: Step = {
    sessionStart: before,
    before,
    after: createState({ 'a.ts': 'new\nold\n' }, a1, a2, { ...c2 }, c5),
    isUndo: false,
  };
  const missedBoth = ['missed file: a.ts:1 wrong', 'missed file: c.ts:5 wrong'];
  const cases: [title: string, edit: Partial<Claim>, check: Partial<Claim>, expected: string[]][] = [
    ['accepts a correct result', { new: [a1] }, { new: [c5], open: [a1] }, []],
    ['detects a false Clean from edit', { isClean: true }, { new: [a1, c5] }, ['false Clean from edit']],
    ['detects a false Clean from check', {}, { isClean: true }, ['false Clean from check', ...missedBoth]],
    ['detects a file that a finished check missed', { new: [a1] }, {}, ['missed file: c.ts:5 wrong']],
    ['counts no missed file against an Unverified check', {}, { isUnverified: true }, []],
    ['detects an old problem whose line moved', { new: [a1, a2, c5] }, {}, ['old as new: a.ts:2 wrong']],
    ['distinguishes problems with equal messages', { new: [a1, c2] }, {}, ['old as new: c.ts:2 wrong']],
    ['detects a stale problem', { new: [a1, c5] }, { open: [c9] }, ['stale: c.ts:9 wrong']],
  ];
  for (const [title, edit, check, expected] of cases) {
    it(title, () =>
      assert.deepEqual(listFaults(judgeStep(step, { edit: createClaim(edit), check: createClaim(check) })), expected),
    );
  }

  it('records what stage 1 missed', () => {
    const judgement = judgeStep(step, { edit: createClaim({ new: [a1] }), check: createClaim({ new: [c5] }) });
    assert.deepEqual(judgement.stageOneMissedFiles, ['c.ts']);
  });

  it('detects a false Clean while a problem of an earlier step remains', () => {
    const judgement = judgeStep({ ...step, before: step.after }, { check: createClaim({ isClean: true }) });
    assert.deepEqual(listFaults(judgement), ['false Clean from check']);
  });

  it('follows a moved file', () => {
    const moved = createProblem('b.ts', 1);
    const after = createState({ 'b.ts': 'old\n' }, moved);
    assert.deepEqual(listFaults(judgeStep({ ...step, after }, { check: createClaim({ new: [moved] }) })), [
      'old as new: b.ts:1 wrong',
    ]);
  });

  it('classifies a problem that an undo reveals as old', () => {
    const undo = { sessionStart: before, before: step.after, after: before, isUndo: true };
    assert.deepEqual(listFaults(judgeStep(undo, { check: createClaim({ new: [c9] }) })), ['old as new: c.ts:9 wrong']);
  });

  it('accepts a reworded problem as either old or new', () => {
    const reworded = createProblem('c.ts', 2, 'still wrong');
    const after = createState({ 'a.ts': 'old\n' }, reworded);
    for (const check of [{ isClean: true }, { new: [reworded] }])
      assert.deepEqual(listFaults(judgeStep({ ...step, after }, { check: createClaim(check) })), []);
  });
});

describe('edits from history', () => {
  it('lead from one release to the other, and back', () => {
    const lines = Array.from({ length: 60 }, (_, index) => `line ${index}\n`);
    const oldRelease = new Map([
      ['a', lines.join('')],
      ['deleted', 'x'],
      ['empty', ''],
    ]);
    const changedLines = lines.toSpliced(50, 2).toSpliced(25, 1, 'one\n', 'two\n').toSpliced(0, 0, 'first\n');
    const newRelease = new Map([
      ['a', `${changedLines.join('')}no newline`],
      ['created', 'y'],
      ['empty', 'z\n'],
    ]);
    for (let seed = 0; seed < 10; seed++) {
      let files: Files = oldRelease;
      let expected = newRelease;
      for (const { title, writes } of listHistoryEdits(oldRelease, newRelease, 15, new Random(seed))) {
        if (title.startsWith('downgrade') === (expected === newRelease)) {
          assert.deepEqual(files, expected);
          expected = expected === newRelease ? oldRelease : newRelease;
        }
        files = applyWrites(files, writes);
      }
    }
  });
});

describe('the JavaScript checker', () => {
  it('attributes each link error to the file that has it', async () => {
    const files = new Map(
      Object.entries({
        'package.json': '{ "type": "module" }',
        'lib.js': "import 'node:fs'; export const one = 1;",
        'barrel.js': "export * from './lib.js';",
        'missingExport.js': "import { one, two } from './barrel.js'; export const three = 3;",
        'missingModule.js': "import './lib';",
        'syntax.js': 'const = 1;',
        'importer.js': "import { three } from './missingExport.js'; import { any } from './brokenBarrel.js';",
        'brokenBarrel.js': "export * from './syntax.js';",
        'script.cjs': "const { name } = require('node:fs'); require('./absent');",
      }),
    );
    const root = writeProject(files);
    try {
      const { problems } = await createNodeChecker(false).run(root);
      assert.deepEqual(
        problems.filter(({ isUncertain }) => !isUncertain).map(({ file }) => file),
        ['missingExport.js', 'missingModule.js', 'script.cjs', 'syntax.js'],
      );
      assert.match(problems.find(({ file }) => file === 'missingExport.js')!.message, /export named 'two'/);
    } finally {
      rmSync(root, { recursive: true });
    }
  });
});
