// Writes docs/panel.png: the real editor and real servers, after a scripted agent has made three edits.
import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { openEditor } from './editor/codeServer';
import { invokeToolInWindow } from './editor/driver';
import { showPanel, themes } from '../test/support/panel';
import {
  commitAll,
  installPythonServer,
  installTypescript,
  createTemporaryDirectory,
  writeFiles,
} from '../test/support/projects';
import { repository } from './support/provision';

const longTimeout = { diagnosticWaitTimeout: 60_000 };

const settings = {
  'sightline.servers': { typescript: longTimeout, ty: longTimeout },
  'workbench.colorTheme': themes.dark,
  'workbench.activityBar.location': 'hidden',
  'editor.minimap.enabled': false,
  'editor.wordWrap': 'on',
  'editor.fontSize': 13,
  'git.enabled': false,
};

const edits = [
  [{ filePath: 'tools/prices.py', oldText: 'cents // 100', newText: 'round(cents / 100)' }],
  [
    { filePath: 'src/money.ts', oldText: '(cents: number)', newText: '(cents: number, symbol: string)' },
    { filePath: 'src/money.ts', oldText: '`$${', newText: '`${symbol}${' },
  ],
  [{ filePath: 'src/receipt.ts', oldText: '(item.cents)', newText: "(item.cents, '$')" }],
];

async function main() {
  const temporaryDirectory = createTemporaryDirectory('screenshot');
  const folder = path.join(temporaryDirectory, 'shop');
  cpSync(path.join(__dirname, 'sample'), folder, { recursive: true });
  writeFiles(folder, {
    '.gitignore': 'node_modules\n.venv\n',
    'tools/prices.py': 'def dollars(cents: int) -> int:\n    return cents // 100\n',
  });
  installTypescript(folder, 7);
  installPythonServer(folder, 'ty');
  commitAll(folder);

  const browser = { viewport: { width: 1400, height: 560 }, deviceScaleFactor: 1.5 };
  const editor = await openEditor({ folder, settings, browser });
  try {
    await editor.evaluate(
      async (vscode, file) => {
        await vscode.commands.executeCommand('workbench.action.closeSidebar');
        await vscode.commands.executeCommand('vscode.setEditorLayout', { groups: [{ size: 0.3 }, { size: 0.7 }] });
        await vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn: 1 });
      },
      path.join(folder, 'src/money.ts'),
    );
    for (const each of edits) await invokeToolInWindow(editor, 'edit', { edits: each });
    const panel = await showPanel(editor);
    await panel.locator('.line.fixed').waitFor();
    await panel.locator('.memory').nth(1).waitFor();
    await editor.page.locator('.statusbar').getByLabel('2 servers running').first().waitFor();
    await editor.page
      .locator('.statusbar .codicon-loading, .statusbar .codicon-sync')
      .first()
      .waitFor({ state: 'hidden' });
    // From the tabs down: the title bar is code-server's, not the editor's.
    const { y } = (await editor.page.locator('.part.editor').boundingBox())!;
    const clip = { x: 0, y, width: browser.viewport.width, height: browser.viewport.height - y };
    await editor.page.screenshot({ path: path.join(repository, 'docs', 'panel.png'), clip });
    console.log('Wrote docs/panel.png');
  } finally {
    await editor.close();
    rmSync(temporaryDirectory, { recursive: true, force: true });
  }
}

void main();
