import assert from 'node:assert/strict';
import { runStress } from '../../bench/stress/run';

describe('a short slice of npm run stress', () => {
  it('violates no invariant', async () => {
    const { statistics } = await runStress({ seed: 1, sessions: 8, calls: 500, callsPerFaultStep: 20 });
    assert.deepEqual(statistics.violations.slice(0, 5), []);
    // A run in which nothing was ever verified would violate none either.
    for (const kind of ['New problems', 'Still open', 'Unverified', 'Refused', 'plain'])
      assert.ok(statistics.events.has(`result: ${kind}`), kind);
  });
});
