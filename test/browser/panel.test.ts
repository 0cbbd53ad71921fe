// The panel, the status bar item and the commands, on a real server. The tests are steps of one scenario, and run in order.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { openEditor, type Editor } from '../../scripts/editor/codeServer';
import { invokeToolInWindow } from '../../scripts/editor/driver';
import { listAccessibilityViolations, showPanel } from '../support/panel';
import { listDescendants, isRunning } from '../../scripts/support/processes';
import { commitAll, installTypescript, createTemporaryDirectory, writeFiles } from '../support/projects';
import { waitUntil } from '../support/wait';

const files = {
  '.gitignore': 'node_modules\n',
  'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
  'price.ts': 'export function price(cents: number) {\n  return cents / 100;\n}\n',
  'app/(shop)/my cart.ts': "import { price } from '../../price';\n\nexport const due = price(250);\n",
  'notes.toy': 'one\n',
};

describe('the panel and the commands', () => {
  let folder: string;
  let editor: Editor;
  let panel: FrameLocator;
  let resultText: string;

  before(async () => {
    folder = writeFiles(createTemporaryDirectory(), files);
    installTypescript(folder, 7);
    commitAll(folder);
    const servers = {
      typescript: { diagnosticWaitTimeout: 60_000 },
      toy: { command: 'no-such-toy-server', extensionToLanguage: { '.toy': 'toy' } },
    };
    editor = await openEditor({ folder, settings: { 'sightline.servers': servers } });
    await openFile('price.ts');
    panel = await showPanel(editor);
  });

  after(async () => {
    await editor?.close();
    rmSync(folder, { recursive: true });
  });

  // Mocha's `bail` would also silently skip this scenario after a failure in another file.
  afterEach(function () {
    assert.equal(this.currentTest?.state, 'passed', 'The later steps build on this one, and were not run.');
  });

  const statusBar = () => editor.page.locator('.statusbar-item[id$="sightline.status"]');
  const typescript = (state: string) => panel.locator(`.server.${state}`, { hasText: 'typescript' });

  function openFile(name: string, line = 0, character = 0) {
    return editor.evaluate(
      async (vscode, file, line, character) => {
        const selection = new vscode.Range(line, character, line, character);
        await vscode.window.showTextDocument(vscode.Uri.file(file), { selection, viewColumn: 1 });
      },
      path.join(folder, name),
      line,
      character,
    );
  }

  function waitForCursor(location: string) {
    const cursor = () =>
      editor.evaluate(({ window: { activeTextEditor: shown }, workspace }) => {
        const at = shown?.selection.active.translate(1, 1);
        return shown && `${workspace.asRelativePath(shown.document.uri)}:${at!.line}:${at!.character}`;
      });
    return waitUntil(`the cursor is at ${location}`, async () => (await cursor()) === location);
  }

  function report(name: string, pattern: RegExp) {
    const text = () =>
      editor.evaluate(
        (vscode, name) =>
          vscode.window.visibleTextEditors.find(({ document }) => document.uri.path === `/${name}`)?.document.getText(),
        name,
      );
    return waitUntil(`${name} matches ${pattern}`, async () => pattern.test((await text()) ?? ''));
  }

  async function pick(text: string, shown = text) {
    await editor.page.locator('.quick-input-box input').pressSequentially(text);
    await editor.page.locator('.quick-input-list .monaco-list-row.focused', { hasText: shown }).waitFor();
    await editor.page.keyboard.press('Enter');
  }

  async function runFromPalette(title: string) {
    await editor.command('workbench.action.showCommands');
    await pick(`Sightline: ${title}`);
  }

  it('starts with an empty state', async () => {
    await panel.getByRole('heading', { name: 'Waiting for an agent' }).waitFor();
  });

  it('shows the exact text that an edit returned, and counts its problem', async () => {
    const edit = { filePath: 'price.ts', oldText: '(cents: number)', newText: '(cents: number, tax: number)' };
    const result = await invokeToolInWindow(editor, 'edit', { edits: [edit] });
    resultText = result.slice(result.indexOf('New problems:'));
    assert.match(resultText, /my cart\.ts:3:20 error Expected 2 arguments/);
    await panel.locator('.line.error.open').waitFor();
    assert.equal((await panel.locator('.entry .text').allTextContents()).join('\n'), resultText);
    await panel.locator('.session', { hasText: '1 problem open' }).waitFor();
    await typescript('running')
      .locator('.memory', { hasText: /^[1-9]\d* MB$/ })
      .waitFor();
    await statusBar().getByLabel('Sightline: 1 server running · 1 problem open').waitFor();
    assert.deepEqual(await listAccessibilityViolations(panel), []);
  });

  it('opens the location of a problem, by mouse and by keyboard', async () => {
    await panel.getByRole('link').click();
    await waitForCursor('app/(shop)/my cart.ts:3:20');
    await openFile('price.ts');
    await panel.getByRole('link').press('Enter');
    await waitForCursor('app/(shop)/my cart.ts:3:20');
  });

  it('replaces the process on Restart, and ends it on Stop', async () => {
    const host = await editor.evaluate(() => process.pid);
    const servers = () =>
      listDescendants(host)
        .filter(({ command }) => command.includes('--lsp'))
        .map(({ pid }) => pid);
    const first = servers();
    assert.notDeepEqual(first, []);
    await panel.getByRole('button', { name: 'Restart typescript' }).click();
    await waitUntil('a new process has replaced the old', () => !first.some(isRunning) && servers().length > 0);
    await typescript('running').waitFor();
    await panel.locator('.line.error.open', { hasText: 'Expected 2 arguments' }).waitFor();
    await panel.getByRole('button', { name: 'Stop typescript' }).click();
    await typescript('stopped').waitFor();
    await waitUntil('no server process is left', () => servers().length === 0);
  });

  it('restarts a server by name from a script, and names the servers when given a wrong one', async () => {
    await editor.command('sightline.restartServer', 'typescript');
    await typescript('running').waitFor();
    await assert.rejects(
      editor.command('sightline.stopServer', 'typo'),
      /No server is called "typo"\. The servers are: typescript\./,
    );
  });

  it('shows what a person has changed, without consuming the unreported problems of an agent', async () => {
    await openFile('price.ts', 3);
    await runFromPalette('Check Changes');
    await report(
      'Sightline Check',
      /^New problems: 1 in 1 file since HEAD\n.*my cart\.ts:3:20 error Expected 2 arguments/,
    );
    await editor.saveScreenshot('check-changes');
    assert.match(await invokeToolInWindow(editor, 'check', {}), /^Still open: 1 /);
    await statusBar().getByLabel('· 1 problem open').waitFor();
  });

  it("counts a person's unsaved typing as their change, and lists every problem", async () => {
    await editor.evaluate(async (vscode) => {
      const typed = Array.from({ length: 12 }, (_, index) => `unknown${index};\n`).join('');
      await vscode.window.activeTextEditor!.edit((edit) => edit.insert(new vscode.Position(3, 0), typed));
    });
    const text = await editor.command('sightline.checkChanges');
    await editor.command('workbench.action.files.revert');
    assert.match(text, /^New problems: 13 in 2 files/);
    assert.equal(text.split('All 13:')[1].match(/^price\.ts:\d+:1 error Cannot find name/gm)?.length, 12);
    assert.doesNotMatch(text, /offset|record/);
  });

  it('shows what happened while it was hidden, and keeps its filter', async () => {
    panel = await showPanel(editor);
    await panel.getByRole('textbox', { name: 'File' }).fill('cart');
    await editor.command('vscode.setEditorLayout', { groups: [{}] });
    await openFile('price.ts');
    await editor.page.locator('iframe.webview').waitFor({ state: 'hidden' });
    await invokeToolInWindow(editor, 'edit', {
      edits: [{ filePath: 'app/(shop)/my cart.ts', oldText: '250', newText: '250, 0' }],
    });
    await statusBar().click();
    await panel.locator('.entry').last().locator('.line.fixed').waitFor();
    assert.equal(await panel.getByRole('textbox', { name: 'File' }).inputValue(), 'cart');
    await panel.getByRole('button', { name: 'Clear filters' }).click();
  });

  it('shows a missing server with its remedy', async () => {
    await invokeToolInWindow(editor, 'edit', { edits: [{ filePath: 'notes.toy', oldText: 'one', newText: 'two' }] });
    const fakeServer = panel.locator('.server.error', { hasText: 'no-such-toy-server' });
    assert.match((await fakeServer.locator('.remedy').textContent())!, /Install it/);
    await statusBar().getByLabel('1 server not working').waitFor();
  });

  it("shows a server's log", async () => {
    await panel.getByRole('button', { name: 'Log of typescript' }).click();
    await report('Sightline Server.log', /^typescript in .*\n\n(?!Nothing was logged)./);
  });

  it('asks about the symbol at the cursor, and links each result', async () => {
    await editor.command('workbench.action.closeAllEditors');
    await openFile('price.ts', 0, 18);
    await runFromPalette('Query');
    await editor.page.getByPlaceholder('What to ask').waitFor();
    await pick('References');
    await editor.page.getByText('A symbol: name or Class.method').first().waitFor();
    await editor.page.keyboard.press('Enter');
    await report('Sightline Query', /^3 references in 2 files/);
    await editor.page.locator('.detected-link', { hasText: '3:20' }).click({ modifiers: ['Control'] });
    await waitForCursor('app/(shop)/my cart.ts:3:20');
  });

  it('returns the text of a scripted query or check, and a refusal for bad input', async () => {
    assert.match(
      await editor.command('sightline.query', { operation: 'hover', symbol: 'price' }),
      /cents: number, tax: number/,
    );
    assert.match(await editor.command('sightline.query', { operation: 'guess' }), /^Refused: .*operation/s);
    assert.match(await editor.command('sightline.checkChanges', { files: ['price.ts'] }), /^Clean:/);
  });

  it('says when Sightline is turned off', async () => {
    panel = await showPanel(editor);
    await editor.evaluate((vscode) => vscode.workspace.getConfiguration().update('sightline.enabled', false, true));
    await panel.getByRole('heading', { name: 'Sightline is turned off' }).waitFor();
    await panel.getByRole('button', { name: 'Open the Setting' }).click();
    await editor.page.locator('.settings-editor').waitFor();
  });
});
