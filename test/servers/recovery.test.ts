import assert from 'node:assert/strict';
import pidtree from 'pidtree';
import { breakAdd, sums } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

const findAdd = { operation: 'findReferences', filePath: 'add.ts', symbol: 'add' };

describe('a server that can no longer respond', () => {
  let workbench;
  const getServerPid = () => workbench.sessions.getStatus().servers[0].pid;
  const signalBackend = async (signal) => {
    const pids = await pidtree(getServerPid());
    assert.notEqual(pids.length, 0);
    for (const pid of pids) process.kill(pid, signal);
  };
  afterEach(() => workbench.dispose());

  for (const server of ['typescript-language-server', 'vtsls'] as const) {
    it(`is replaced within the call when the tsserver behind ${server} is killed or suspended`, async () => {
      workbench = await openWorkbench({ server, files: sums });
      assert.match(await workbench.call('lsp', findAdd), /^3 references/);
      await signalBackend('SIGKILL');
      assert.match(await workbench.call('lsp', findAdd), /^3 references/);
      await signalBackend('SIGKILL');
      assert.match(await workbench.call('edit', breakAdd()), /^New problems: 1 in 1 file\nuse\.ts:3/m);
      await signalBackend('SIGSTOP');
      assert.match(await workbench.call('lsp', { ...findAdd, operation: 'hover' }), /b: number/);
    });
  }

  it('is replaced within the call when it is suspended', async () => {
    workbench = await openWorkbench({ server: 'ty', files: { 'a.py': 'a: int = 1\n' } });
    await workbench.call('check', { files: ['a.py'] });
    const suspendedPid = getServerPid();
    process.kill(suspendedPid, 'SIGSTOP');
    const edits = [{ filePath: 'a.py', oldText: '1', newText: '""' }];
    assert.match(await workbench.call('edit', { edits }), /^New problems: 1 in 1 file/m);
    assert.notEqual(getServerPid(), suspendedPid);
  });
});
