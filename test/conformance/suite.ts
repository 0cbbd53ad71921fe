import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { catalogServers } from '../support/cases';
import { createTemporaryDirectory, linkNodeModules } from '../support/projects';
import { openWorkbench, type Workbench } from '../support/workbench';
import { parseMarks } from './fixture';
import { navigation } from './navigation';
import { refactoring } from './refactoring';
import type { Subject } from './subjects';
import { type Case, MismatchError, CaseContext } from './caseContext';
import { verdicts } from './verdicts';

export const cases = [...navigation, ...verdicts, ...refactoring];

export function isApplicable({ needs }: Case, { fixture }: Subject) {
  return needs === undefined || parseMarks(fixture.files).marks.some(({ tag }) => tag === needs);
}

export function describeConformance(subject: Subject): void {
  describe(`conformance of ${subject.title}:`, () => {
    const { server, installPackage, unknown, fixture, limits } = subject;
    const { files, marks } = parseMarks(fixture.files);
    let bench: Workbench;

    before(async () => {
      const root = createTemporaryDirectory();
      if (installPackage) linkNodeModules(root, installPackage());
      const servers = server ? subject.getServers?.() : catalogServers;
      bench = await openWorkbench({ root, files, server, servers, unknown, git: true });
      for (const [name, text] of Object.entries(fixture.generated?.(bench.root) ?? {})) bench.write(name, text);
    });

    afterEach(() => {
      execFileSync('git', ['checkout', '--quiet', '.'], { cwd: bench.root });
      execFileSync('git', ['clean', '--quiet', '--force', '-d'], { cwd: bench.root });
    });

    after(async () => {
      await bench.dispose();
      rmSync(bench.root, { recursive: true, force: true, maxRetries: 3 });
    });

    for (const each of cases.filter((candidate) => isApplicable(candidate, subject))) {
      const limit = limits[each.name];
      it(limit ? `${each.name}: ${limit.cell}` : each.name, async () => {
        // It shares the server with the cases before it, and knows nothing of what they were told.
        const session = bench.sessions.open({ id: each.name, agent: 'conformance', view: 'disk' });
        const run = each.run(new CaseContext(bench, fixture, marks, session, subject.refactoringCaveat));
        if (!limit) return void (await run);
        await assert.rejects(run, (error) => error instanceof MismatchError && limit.result.test(error.result));
      });
    }
  });
}
