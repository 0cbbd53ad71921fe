// A new user's first hour, in a fresh profile that holds nothing but the VSIX.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, chmodSync } from 'node:fs';
import path from 'node:path';
import { type Editor, openEditor } from '../../scripts/editor/codeServer';
import { invokeToolInWindow } from '../../scripts/editor/driver';
import { getPanelFrame } from '../support/panel';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { programs } from '../support/tools';
import { waitUntil } from '../support/wait';

describe('first install', function () {
  this.timeout(240_000);
  let outer: string;
  let root: string;
  let editor: Editor;

  const listProblems = (filePath: string) => invokeToolInWindow(editor, 'lsp', { operation: 'diagnostics', filePath });
  const notification = (text: string) => editor.page.locator('.notification-list-item', { hasText: text });
  const choose = async (text: string, button: string) => {
    // A toast hides itself after a while.
    await editor.command('notifications.showList');
    await notification(text).waitFor();
    await editor.saveScreenshot(`notification-${button}`);
    await notification(text).getByRole('button', { name: button, exact: true }).click();
  };

  before(async () => {
    outer = createTemporaryDirectory('first');
    root = writeFiles(path.join(outer, 'project'), {
      'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
      'cart.ts': 'export const total: number = "one";\n',
      'cart.py': 'total: int = "one"\n',
      'cart.go': 'package cart\n',
      'rules.star': 'limit: int = "one"\n',
      'crash.odd': '',
      '.lsp.json': JSON.stringify(
        {
          rules: {
            command: programs.ty(),
            args: ['server'],
            extensionToLanguage: { '.star': 'python' },
            env: { TOKEN: 'hunter2-secret' },
          },
          typo: { comand: 'nimlangserver', extensionToLanguage: { '.nim': 'nim' } },
        },
        null,
        2,
      ),
      // A workspace must not be able to approve itself.
      '.vscode/settings.json': '{ "sightline.approveProjectServers": "always" }',
    });
    // The machine has no server and no Node. Its one installer does what the real one would, without a download.
    const bin = path.join(outer, 'bin');
    const installer = `#!/bin/sh\necho "$@" > "${outer}/asked"\n/bin/ln -s "${programs.ty()}" "${outer}/home/.local/bin/ty"\n`;
    writeFiles(outer, { 'bin/uv': installer });
    chmodSync(path.join(bin, 'uv'), 0o755);
    mkdirSync(path.join(outer, 'home/.local/bin'), { recursive: true });
    symlinkSync('/bin/sh', path.join(bin, 'sh'));
    const crashing = {
      command: 'sh',
      args: ['-c', 'echo "no licence file" >&2; exit 3'],
      extensionToLanguage: { '.odd': 'odd' },
    };
    editor = await openEditor({
      folder: root,
      dialogs: true,
      env: { PATH: bin, HOME: path.join(outer, 'home'), SHELL: '/bin/sh', GOPATH: '', GOBIN: '' },
      settings: { 'sightline.servers': { crashing } },
      browser: { viewport: { width: 1280, height: 1000 } },
    });
    await editor.evaluate(
      async (vscode) => void (await vscode.extensions.getExtension('sightline.sightline')!.activate()),
    );
  });

  after(async () => {
    await editor?.close();
    rmSync(outer, { recursive: true, force: true });
  });

  it('answers for TypeScript with no configuration, no TypeScript and no Node', async () => {
    assert.match(await listProblems('cart.ts'), /Type 'string' is not assignable to type 'number'/);
  });

  it('says what Python needs, installs it on a click, and works with no reload', async () => {
    assert.match(
      await listProblems('cart.py'),
      /none of ty, pyright-langserver, basedpyright-langserver, pyrefly, pylsp was found.*uv tool install ty/s,
    );
    assert(!existsSync(path.join(outer, 'asked')));
    await choose('language server for Python', 'Install');
    await waitUntil('the installer has run', () => existsSync(path.join(outer, 'home/.local/bin/ty')));
    assert.equal(readFileSync(path.join(outer, 'asked'), 'utf8'), 'tool install ty\n');
    assert.match(await listProblems('cart.py'), /invalid-assignment/);
  });

  it("runs a project's command only once it is allowed", async () => {
    assert.match(await listProblems('rules.star'), /has not approved it/);
    await choose('run the language server "rules"', 'Allow');
    await waitUntil('the server answers', async () => /invalid-assignment/.test(await listProblems('rules.star')));
  });

  it('points at a mistyped field', async () => {
    const found = await waitUntil('the mistake is shown', () =>
      editor.evaluate(
        (vscode, file) => {
          const own = vscode.languages
            .getDiagnostics(vscode.Uri.file(file))
            .find(({ source }) => source === 'Sightline');
          return own && { line: own.range.start.line, message: own.message };
        },
        path.join(root, '.lsp.json'),
      ),
    );
    assert.match(readFileSync(path.join(root, '.lsp.json'), 'utf8').split('\n')[found.line]!, /"comand"/);
    assert.match(found.message, /did you mean "command"/);
  });

  it('has a doctor that tries each server and names each remedy', async () => {
    const report = await editor.command('sightline.doctor');
    await editor.saveScreenshot('doctor');
    assert.match(report, /✗ Configuration\n +\.lsp\.json:\d+ +"typo" is disabled/);
    assert.match(
      report,
      /✓ TypeScript and JavaScript \(1 file\)\n.*built in\n.*the editor's TypeScript\n.*\n.*answered for cart\.ts/,
    );
    assert.match(report, /✓ Python \(1 file\)\n +Server +rules: configured in \.lsp\.json/);
    assert.match(report, /✗ Go \(1 file\)\n.*\n.*gopls was not found.*\n +Remedy +Install it with: go install/);
    assert.match(report, /✗ odd \(1 file\)\n(.*\n){3}.*no licence file/);
    assert.doesNotMatch(report, /hunter2/);
  });

  it('completes field names in .lsp.json and in the settings', async () => {
    const entry = '{ "mine": {  } }';
    for (const [name, text] of [
      ['nested/.lsp.json', entry],
      ['.vscode/settings.json', `{ "sightline.servers": ${entry} }`],
    ] as const) {
      writeFiles(root, { [name]: text });
      await waitUntil(`${name} offers the fields`, () =>
        editor.evaluate(
          async (vscode, file, character) => {
            const { uri } = await vscode.workspace.openTextDocument(file);
            const position = new vscode.Position(0, character);
            const list: any = await vscode.commands.executeCommand(
              'vscode.executeCompletionItemProvider',
              uri,
              position,
            );
            return list.items.some(({ label }) => String(label.label ?? label).includes('diagnosticWaitTimeout'));
          },
          path.join(root, name),
          text.indexOf('{  }') + 2,
        ),
      );
    }
  });

  it('opens the walkthrough', async () => {
    // In a fresh profile, the editor shows its own first, whichever is asked for.
    await editor.command('workbench.action.openWalkthrough');
    await editor.page.locator('.gettingStartedContainer .getting-started-step').first().waitFor();
    // A small walkthrough leaves out its pages.
    for (const part of ['Sidebar', 'Panel', 'AllEditors']) await editor.command(`workbench.action.close${part}`);
    await editor.command('workbench.action.openWalkthrough', 'sightline.sightline#start');
    await editor.page.getByText('Run the Doctor').waitFor();
    await getPanelFrame(editor).getByRole('heading', { name: 'One language server for each language' }).waitFor();
    await editor.saveScreenshot('walkthrough');
  });
});
