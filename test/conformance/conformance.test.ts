import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { repository } from '../../scripts/support/provision';
import type { Case } from './caseContext';
import { type Subject, subjects } from './subjects';
import { cases, describeConformance, isApplicable } from './suite';

subjects.filter(({ isOptIn }) => !isOptIn).forEach(describeConformance);

describe('docs/servers.md', () => {
  it('holds the table that the suite proves', () => {
    const row = (cells: string[]) => `| ${cells.join(' | ')} |`;
    const cell = (each: Case, subject: Subject) =>
      isApplicable(each, subject) ? (subject.limits[each.name]?.cell ?? 'yes') : 'n/a';
    const table = [
      row(['Case', ...subjects.map(({ title }) => title)]),
      `|${'---|'.repeat(subjects.length + 1)}`,
      ...cases.map((each) => row([each.name, ...subjects.map((subject) => cell(each, subject))])),
    ].join('\n');
    const page = readFileSync(path.join(repository, 'docs/servers.md'), 'utf8').replaceAll('\r\n', '\n');
    assert.ok(page.includes(`\n\n${table}\n\n`), `The page should hold this table:\n\n${table}\n`);
  });

  it('has no limit for a case that does not exist', () => {
    const limited = subjects.flatMap(({ limits }) => Object.keys(limits));
    assert.deepEqual(
      limited.filter((name) => !cases.some((each) => each.name === name)),
      [],
    );
  });
});
