import assert from 'node:assert/strict';
import path from 'node:path';
import * as fc from 'fast-check';
import { DeliveryLog } from '../../src/diagnostics/deliveryLog';
import { formatStatusLines } from '../../src/diagnostics/statusLines';

const createStatus = (kind, distance = 0) => ({
  kind,
  reason: { origin: 'own', sequence: 1, distance, isAffected: true, isDependent: distance > 0 },
  providers: ['ty'],
  cause: 'ty crashed',
});

function formatLines(statuses, fields = {}) {
  const input = {
    occasion: 'check',
    statuses: new Map(Object.entries(statuses)),
    sequence: 1,
    isPlanned: true,
    hasUnknownDependents: false,
    uncheckedChangeCount: 0,
    narrowing: { excludesDependents: false },
    history: new DeliveryLog().getHistory(),
    getDisplayPath: (file) => file,
    getPackagePath: path.posix.dirname,
    getProviderName: () => 'ty',
    ...fields,
  };
  return formatStatusLines(input, { hasProblems: false, fixedCount: 0 });
}

describe('status lines', () => {
  it('list the packages that a pending check has completed', () => {
    const { lines } = formatLines({
      'packages/core/a.py': createStatus('checked'),
      'packages/react/a.py': createStatus('checked', 1),
      'packages/react/b.py': createStatus('pending', 2),
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`examples/${name}/a.py`, createStatus('pending', 3)])),
    });
    assert.deepEqual(lines, [
      'Unverified: direct users and packages/core are checked; 4 files remain in examples/*, packages/react; ' +
        'call check to wait for them',
    ]);
  });

  it('report `Clean:` only where the scope is known and every file in it is checked', () => {
    const statuses = fc.dictionary(
      fc.constantFrom('a/a', 'a/b', 'b/a'),
      fc.tuple(fc.constantFrom('checked', 'pending', 'unverified'), fc.nat(2)).map((each) => createStatus(...each)),
    );
    const fields = fc.record({
      occasion: fc.constantFrom('edit', 'dryRun', 'check'),
      isPlanned: fc.boolean(),
      hasUnknownDependents: fc.boolean(),
    });
    const property = fc.property(statuses, fields, (files, input) => {
      const isProven =
        input.isPlanned && !input.hasUnknownDependents && Object.values(files).every(({ kind }) => kind === 'checked');
      const { kind, lines } = formatLines(files, input);
      assert.equal(kind === 'clean', isProven);
      assert.ok(lines.length > 0);
      assert.equal(
        lines.some((line) => line.startsWith('Clean:')),
        isProven,
      );
    });
    fc.assert(property, { seed: 11, numRuns: 500 });
  });
});
