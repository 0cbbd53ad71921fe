import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { type Editor, openEditor } from '../../scripts/editor/codeServer';
import { listWindowsForDirectory } from '../../src/bridge/windows';
import { Conversation, connectMcp, wires } from '../support/bridge';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { waitUntil } from '../support/wait';

describe('writes, against the installed VSIX', () => {
  let editor: Editor;
  let root: string;
  let home: string;
  const readFile = (name: string) => readFileSync(path.join(root, name), 'utf8');
  const findNotification = (text: string) => editor.page.locator('.notification-list-item', { hasText: text });

  async function confirmCommand(command: string, expected: RegExp, button: string) {
    await editor.evaluate((vscode, id) => void vscode.commands.executeCommand(id), command);
    const dialog = editor.page.locator('.monaco-dialog-box');
    assert.match(await dialog.innerText(), expected);
    await editor.saveScreenshot(`history-${button}`);
    await dialog.getByRole('button', { name: button, exact: true }).click();
  }

  before(async () => {
    root = writeFiles(createTemporaryDirectory(), { 'a.txt': 'one\ntwo\n', 'b.txt': 'first\n' });
    editor = await openEditor({ folder: root, dialogs: true });
    home = path.join(editor.profile, 'home');
    await waitUntil('the window has announced its directory', () => listWindowsForDirectory(home, root).length > 0);
  });
  after(async () => {
    await editor?.close();
    rmSync(root, { recursive: true, force: true });
  });

  it("undoes and redoes a turn of an agent's own edits after a reload, and keeps later typing", async () => {
    const conversation = new Conversation('claude', home, root);
    await conversation.hook('prompt');
    await conversation.edit('a.txt', 'one', 'agent');
    await conversation.edit('b.txt', 'first', 'second');
    await editor.reload();
    await waitUntil('the window serves hooks again', () => listWindowsForDirectory(home, root).length > 0);
    // A save during the agent's next command is no part of its turn.
    await conversation.hook('before', wires.claude.shell);
    await editor.evaluate(
      async (vscode, file) => {
        const textEditor = await vscode.window.showTextDocument(vscode.Uri.file(file));
        await textEditor.edit((builder) => builder.insert(new vscode.Position(1, 3), ' typed'));
        await textEditor.document.save();
      },
      path.join(root, 'a.txt'),
    );
    await conversation.hook('after', wires.claude.shell);
    await confirmCommand('sightline.undoEdit', /Undo the turn of Claude Code[^]*Changes: a\.txt, b\.txt/, 'Undo');
    await waitUntil('the turn is undone', () => readFile('b.txt') === 'first\n');
    assert.equal(readFile('a.txt'), 'one\ntwo typed\n');

    writeFiles(root, { 'b.txt': 'mine\n' });
    await confirmCommand('sightline.redoEdit', /same lines have changed since: b\.txt/, 'Redo the Other Files');
    await waitUntil('the turn is redone', () => readFile('a.txt') === 'agent\ntwo typed\n');
    assert.equal(readFile('b.txt'), 'mine\n');
  });

  it('writes a build script only after the user has allowed it', async () => {
    const { client, call } = await connectMcp(home, root);
    try {
      const input = { edits: [{ filePath: 'build.rs', content: 'fn main() {}\n' }], scope: 'none' };
      assert.match(await call('edit', input), /^Refused: .*The user has been asked/);
      assert.ok(!existsSync(path.join(root, 'build.rs')));
      await editor.command('notifications.showList');
      await findNotification('build.rs').waitFor();
      await editor.saveScreenshot('write-approval');
      await findNotification('build.rs').getByRole('button', { name: 'Allow', exact: true }).click();
      await waitUntil('the edit is applied', async () => (await call('edit', input)).startsWith('Created'));
    } finally {
      await client.close();
    }
  });

  it('reverts an edit that kill -9 interrupted when the window starts, without a call', async () => {
    const [entries, texts] = [readdirSync(root), ['a.txt', 'b.txt'].map(readFile)];
    const stateDirectory = path.join(home, 'workspaces', readdirSync(path.join(home, 'workspaces'))[0]!);
    const edits = ['a.txt', 'b.txt'].map((filePath) => ({ filePath, content: 'new\n' }));
    const options = JSON.stringify({ root, stateDirectory, edits, method: 'renameSync', callCount: 2 });
    const script = require.resolve('../support/crashingHost');
    assert.equal(spawnSync(process.execPath, ['--require', 'tsx/cjs', script, options]).signal, 'SIGKILL');
    assert.equal(readFile('a.txt'), 'new\n');
    await editor.reload();
    await findNotification('An interrupted edit of a.txt, b.txt was reverted.').waitFor();
    assert.deepEqual([readdirSync(root), ['a.txt', 'b.txt'].map(readFile)], [entries, texts]);
  });
});
