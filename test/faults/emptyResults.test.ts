import assert from 'node:assert/strict';
import { addError, addWord, findOne, useFake } from './fixture';

const getDiagnostics = { operation: 'diagnostics', filePath: 'a.fake' };

describe('an empty result from a server without a profile', () => {
  const open = useFake();

  for (const evidence of ['pull', 'push'] as const) {
    it(`counts only after the server has reported a syntax error, by ${evidence}`, async () => {
      const { call, fake } = await open({ evidence, faults: ['reportsNothing'] });
      assert.match(await call('edit', addWord), /^Unverified: fake did not report a syntax error/m);
      assert.match(await call('check', {}), /^Unverified: /);
      fake.set({ faults: [] });
      assert.match(await call('check', { files: ['a.fake'] }), /^Clean: /);
    });
  }

  it('is requested again after `workspace/diagnostic/refresh`', async () => {
    const { call, fake } = await open();
    await call('edit', addError);
    const countPulls = () => fake.journal('textDocument/diagnostic').length;
    await call('lsp', getDiagnostics);
    const pullCount = countPulls();
    await call('lsp', getDiagnostics);
    assert.equal(countPulls(), pullCount);
    fake.set({ faults: ['requestsRefresh'] });
    await call('lsp', { ...findOne, operation: 'hover' });
    await call('lsp', getDiagnostics);
    assert.equal(countPulls(), pullCount + 1);
    assert.equal(fake.journal('initialize')[0]?.params.capabilities.workspace.diagnostics.refreshSupport, true);
  });
});
