// What only a whole window can show: Restricted Mode, and what is left when the window or its extension host ends.
// The tests are steps of one scenario, and run in order.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { FakeServer } from '../fake/control';
import { openEditor, type Editor } from '../../scripts/editor/codeServer';
import { invokeToolInWindow } from '../../scripts/editor/driver';
import { showPanel } from '../support/panel';
import { listDescendants, isRunning } from '../../scripts/support/processes';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { waitUntil } from '../support/wait';

const outline = (filePath: string) => ({ operation: 'documentSymbol', filePath });

describe('a window', () => {
  let fake: FakeServer;
  let folder: string;
  let editor: Editor;

  before(async () => {
    fake = new FakeServer({ faults: ['ignoresExit', 'ignoresSigterm', 'leavesGrandchildren'] });
    folder = writeFiles(createTemporaryDirectory(), {
      '.lsp.json': JSON.stringify({ fake: fake.entry() }),
      'a.fake': 'one\n',
      'a.ts': 'export const one = 1;\n',
    });
    editor = await openEditor({ folder, trust: false, settings: { 'sightline.approveProjectServers': 'always' } });
    await editor.evaluate(
      async (vscode) => void (await vscode.extensions.getExtension('sightline.sightline')!.activate()),
    );
  });

  after(async () => {
    await editor?.close();
    fake.dispose();
    rmSync(folder, { recursive: true });
  });

  describe('on an untrusted folder', () => {
    it('refuses, and starts no server', async () => {
      for (const file of ['a.fake', 'a.ts'])
        assert.match(await editor.command('sightline.query', outline(file)), /^Refused: .*trust/);
      assert.deepEqual(fake.starts(), []);
      const children = listDescendants(await editor.evaluate(() => process.pid));
      assert.deepEqual(
        children.filter(({ command }) => command.includes('typescript-language-server')),
        [],
      );
    });

    it('says so in the panel, and answers once the user trusts it', async () => {
      const panel = await showPanel(editor);
      await panel.getByRole('button', { name: 'Manage Workspace Trust' }).click();
      await editor.page
        .locator('.workspace-trust-editor')
        .getByRole('button', { name: /^Trust\b/ })
        .first()
        .click();
      await waitUntil('the server answers', async () =>
        /\bone\b/.test(await editor.command('sightline.query', outline('a.fake'))),
      );
      await editor.command('workbench.action.closeAllEditors');
    });
  });

  describe('with a server that ignores its closed stdin and has children', () => {
    /** Resolves to the extension host, and the processes that it runs for us. */
    async function startServers() {
      for (const file of ['a.fake', 'a.ts'])
        assert.match(await invokeToolInWindow(editor, 'lsp', outline(file)), /\bone\b/);
      const host = await editor.evaluate(() => process.pid);
      const sightlineProcesses = listDescendants(host).filter(({ command }) =>
        /fake|typescript|\/bin\/sh/.test(command),
      );
      assert.equal(fake.processes().length, 2);
      assert.ok(sightlineProcesses.some(({ command }) => command.includes('tsserver')));
      return { host, areGone: () => !sightlineProcesses.some(({ pid }) => isRunning(pid)) };
    }

    it('leaves no process 5 s after kill -9 of its extension host', async () => {
      const { host, areGone } = await startServers();
      process.kill(host, 'SIGKILL');
      await waitUntil('the servers are gone', areGone, 5000);
      await editor.reload();
    });

    it('leaves no process 5 s after it is closed', async () => {
      const { areGone } = await startServers();
      await editor.closeWindow();
      await waitUntil('the servers are gone', areGone, 5000);
    });
  });
});
