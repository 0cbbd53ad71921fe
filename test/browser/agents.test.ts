import assert from 'node:assert/strict';
import { assertCleanEdit } from '../support/scenarios';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { version } from '../../package.json';
import { agentNames, dialects } from '../../src/bridge/dialects';
import { readWindows, listWindowsForDirectory } from '../../src/bridge/windows';
import type { Turn } from '../editor/extensions/agent-mode/extension';
import { breakAndRepair, connectMcp, Conversation, shop } from '../support/bridge';
import { type Editor, openEditor } from '../../scripts/editor/codeServer';
import { waitForFeedEntry } from '../support/panel';
import { commitAll, installTypescript, createTemporaryDirectory, writeFiles } from '../support/projects';
import { getTestExtensions } from '../support/editor/extensions';
import { waitUntil } from '../support/wait';

describe('agents outside the extension, against the installed VSIX', () => {
  const theirSettings = '{\n  // Mine.\n  "ui": { "theme": "Ayu" }\n}\n';
  let editor: Editor;
  let root: string;
  let userHome: string;
  let home: string;

  /** Does not wait for a command that asks the user something. */
  const run = (command: string, ...args: unknown[]) =>
    editor.evaluate((vscode, id, rest) => void vscode.commands.executeCommand(id, ...rest), command, args);

  const assertInFeed = (agent: string) => waitForFeedEntry(editor, agent, 'New problems: 2 in 2 files');

  before(async () => {
    root = writeFiles(createTemporaryDirectory(), shop);
    installTypescript(root, 7);
    commitAll(root);
    userHome = writeFiles(createTemporaryDirectory('user'), {
      '.gemini/settings.json': theirSettings,
      '.cursor/mcp.json': '{ "a" 1 }',
    });
    home = path.join(userHome, '.sightline');
    const elsewhere = ['SIGHTLINE_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'COPILOT_HOME'];
    editor = await openEditor({
      folder: root,
      dialogs: true,
      env: { HOME: userHome, ...Object.fromEntries(elsewhere.map((name) => [name, ''])) },
      extensions: getTestExtensions('chat', 'agent-mode'),
      settings: { 'sightline.servers': { typescript: { diagnosticWaitTimeout: 30_000 } } },
    });
    await waitUntil('the window has announced its folder', () => listWindowsForDirectory(home, root).length > 0);
  });

  after(async () => {
    await editor?.close();
    for (const folder of [root, userHome]) rmSync(folder, { recursive: true, force: true });
  });

  it("runs the scenario through the MCP SDK's client", async () => {
    const { client, call } = await connectMcp(home, root);
    try {
      const edit = (filePath: string, newText: string) =>
        call('edit', { edits: [{ filePath, oldText: 'price(', newText }] });
      assert.match(
        await edit('price.ts', 'price(mcp: number, '),
        /^Edited price\.ts\nNew problems: 2 in 2 files\ncart\.ts/,
      );
      assert.match(await edit('cart.ts', 'price(0, '), /\nStill open: 1 in 1 file/);
      assertCleanEdit(await edit('invoice.ts', 'price(0, '), 'Edited invoice.ts');
      assert.match(await call('check'), /^Clean:/);
      await assertInFeed('SDK client');
    } finally {
      await client.close();
    }
    // This process now plays other agents, and its first conversation takes over the session of its MCP calls.
    await new Conversation('claude', home, root).hook('prompt');
  });

  for (const agent of agentNames) {
    it(`runs the scenario through the ${agent} hooks`, async () => {
      await breakAndRepair(new Conversation(agent, home, root));
      await assertInFeed(dialects[agent].title);
    });
  }

  it('hands agent mode its hooks and instructions, and joins those hooks with the tools of the same chat', async () => {
    await editor.evaluate(async (vscode) => {
      for (const name of ['chat', 'agent-mode'])
        await vscode.extensions.getExtension(`sightline-tests.${name}`)!.activate();
      await vscode.lm.selectChatModels();
    });
    async function insert(name: string, line: number, text: string): Promise<Turn> {
      const filePath = path.join(root, name);
      const character = readFileSync(filePath, 'utf8').split('\n')[line]!.indexOf('(') + 1;
      const query = `@agentmode ${JSON.stringify({ filePath, line, character, text })}`;
      await run('workbench.action.chat.open', { query, modelSelector: { vendor: 'scripted' } });
      const nextTurn = () =>
        editor.evaluate((vscode) =>
          vscode.extensions.getExtension<Turn[]>('sightline-tests.agent-mode')!.exports.shift(),
        );
      return waitUntil('the turn has ended', nextTurn);
    }

    const broken = await insert('price.ts', 0, 'chat: number, ');
    assert.match(JSON.parse(broken.afterEdit).hookSpecificOutput.additionalContext, /^New problems: 2 in 2 files/);
    assert.match(broken.check, /^Still open: 2 in 2 files/);
    assert.equal(JSON.parse(broken.atStop).hookSpecificOutput.decision, 'block');
    assert.match(broken.references.join(), /agent-plugin\/rules\/sightline\.instructions\.md/);
    await insert('cart.ts', 1, '0, ');
    const repaired = await insert('invoice.ts', 1, '0, ');
    assert.deepEqual([repaired.afterEdit, repaired.check.slice(0, 6), repaired.atStop], ['', 'Clean:', '']);
    await editor.evaluate((vscode) => vscode.workspace.saveAll());
  });

  it('connects an agent after a preview, and undoes it', async () => {
    const { page } = editor;
    const file = path.join(userHome, '.gemini', 'settings.json');
    const toasts = page.locator('.notifications-toasts');
    const press = (label: string) => page.locator('.quick-input-list').getByText(label, { exact: true }).click();
    async function choose(label: string) {
      await run('sightline.connectAgent');
      await page.locator('.quick-input-list').getByText(label, { exact: true }).waitFor();
      await editor.saveScreenshot('connect-choice');
      await press(label);
    }

    await choose('Connect Cursor');
    await page
      .getByRole('dialog')
      .getByText(/mcp\.json was left as it is\. Line 1 is not valid JSON/)
      .waitFor();
    await page.keyboard.press('Escape');
    assert.ok(!existsSync(path.join(userHome, '.cursor', 'hooks.json')));

    await choose('Connect Gemini CLI');
    await page.locator('.view-line', { hasText: /^\+.*"mcpServers"/ }).waitFor();
    await editor.saveScreenshot('connect-preview');
    await press('Cancel');
    await page.getByRole('tab', { name: /Connect Gemini CLI/ }).waitFor({ state: 'detached' });
    assert.equal(readFileSync(file, 'utf8'), theirSettings);

    await run('sightline.connectAgent');
    await page.getByPlaceholder('Choose a terminal agent').waitFor();
    // The list must outlast a loss of focus.
    await page.locator('.part.statusbar').focus();
    await press('Connect Gemini CLI');
    await press('Apply');
    await toasts.getByText('Gemini CLI is connected.').waitFor();
    assert.match(readFileSync(file, 'utf8'), /\/\/ Mine\.[^]*\.sightline\/bin\/sightline hook gemini/);
    await toasts.getByRole('button', { name: 'Undo' }).click();
    await waitUntil('the file is as it was', () => readFileSync(file, 'utf8') === theirSettings);
  });

  it("puts the command on the PATH of the editor's terminals", async () => {
    const output = path.join(userHome, 'terminal.txt');
    await editor.evaluate(
      (vscode, file) => vscode.window.createTerminal().sendText(`sightline --version > '${file}' 2>&1`),
      output,
    );
    assert.equal(
      await waitUntil('the terminal has answered', () => existsSync(output) && readFileSync(output, 'utf8')),
      `${version}\n`,
    );
  });

  it('keeps an MCP connection through a window reload, and leaves no record once the window closes', async () => {
    const { client, call } = await connectMcp(home, root);
    try {
      const definition = () => call('lsp', { operation: 'goToDefinition', filePath: 'cart.ts', symbol: 'price' });
      assert.match(await definition(), /price\.ts/);
      const [before] = listWindowsForDirectory(home, root);
      await editor.reload();
      await waitUntil('the new window has taken over', () =>
        listWindowsForDirectory(home, root).some(({ pid }) => pid !== before!.pid),
      );
      assert.match(await definition(), /price\.ts/);
      await editor.closeWindow();
      await waitUntil('the records are gone', () => readWindows(home).size === 0);
    } finally {
      await client.close();
    }
  });
});
