import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Script, Step } from '../editor/extensions/chat/extension';
import { openEditor, type Editor } from '../../scripts/editor/codeServer';
import { waitForFeedEntry } from '../support/panel';
import { commitAll, installTypescript, createTemporaryDirectory, writeFiles } from '../support/projects';
import { programs } from '../support/tools';
import { getTestExtensions } from '../support/editor/extensions';
import { waitUntil } from '../support/wait';

const markup = '![i](x.png) [run](command:sightline.doctor) <b>b</b> ` **s** www.example.invalid';
const files = {
  '.gitignore': 'node_modules\n',
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }',
  'src/lib.ts': 'export function greet(name: string) {\n  return name;\n}\n',
  'src/a.ts': "import { greet } from './lib';\nexport function first() {\n  return greet('a');\n}\n",
  'src/(b)/b.ts': `import { greet } from '../lib';\ngreet('b'); // ${markup}\n`,
  'src/old.ts': `export const old: '${markup}' = 1;\n`,
};

const edit = (filePath: string, oldText: string, newText: string) => ({
  tool: 'sightline_edit',
  input: { edits: [{ filePath, oldText, newText }] },
});
const breakSignature = edit('src/lib.ts', 'name: string', 'name: string, loud: boolean');
const repairs = [edit('src/a.ts', "'a'", "'a', true"), edit('src/(b)/b.ts', "'b'", "'b', true")];

describe('the chat view', () => {
  let editor: Editor;
  let root: string;

  const script = () =>
    editor.evaluate((vscode) => vscode.extensions.getExtension<Script>('sightline-tests.chat')!.exports);
  const response = () => editor.page.locator('.interactive-response.chat-most-recent-response');
  const configure = (servers: object) =>
    editor.evaluate(
      (vscode, servers) => vscode.workspace.getConfiguration('sightline').update('servers', servers, true),
      servers,
    );
  const read = (name: string) => readFileSync(path.join(root, name), 'utf8');

  async function send(query: string, steps: Step[] = [], attach: string[] = []) {
    const row = editor.page.locator('.monaco-list-row').filter({ has: response() });
    const rowId = () => row.evaluateAll(([first]) => first?.getAttribute('data-index'));
    const previous = await rowId();
    await editor.evaluate(
      async (vscode, query, steps, attach) => {
        Object.assign(vscode.extensions.getExtension('sightline-tests.chat')!.exports, { steps, requests: [] });
        const attachFiles = attach.map((file) => vscode.Uri.file(file));
        const options = { query, attachFiles, mode: 'ask', modelSelector: { vendor: 'scripted' } };
        await vscode.commands.executeCommand('workbench.action.chat.open', options);
      },
      query,
      steps,
      attach,
    );
    await waitUntil('a new response is shown', async () => ![undefined, previous].includes(await rowId()));
  }

  async function confirm(button: string) {
    const choice = response()
      .locator('.monaco-button', { hasText: new RegExp(`^${button}`) })
      .first();
    if (await choice.isVisible()) await choice.click({ timeout: 5000 }).catch(() => undefined);
  }

  /** Answers each confirmation with `button`, and returns the finished response's text. */
  async function finish(button = 'Allow') {
    await waitUntil('the response is complete', async () => {
      await confirm(button);
      return editor.page.locator('.interactive-response.chat-most-recent-response:not(.chat-response-loading)').count();
    });
    return (await response().locator('.value').first().innerText()).replaceAll('\u00a0', ' ');
  }

  async function ask(query: string, steps?: Step[], attach?: string[]) {
    await send(query, steps, attach);
    return finish();
  }

  before(async () => {
    root = writeFiles(createTemporaryDirectory('chat'), files);
    installTypescript(root, 7);
    commitAll(root);
    const settings = { 'sightline.servers': { typescript: { diagnosticWaitTimeout: 60_000 } } };
    const browser = { viewport: { width: 1280, height: 1000 } };
    editor = await openEditor({
      folder: root,
      settings,
      extensions: getTestExtensions('chat'),
      dialogs: true,
      browser,
    });
    await editor.evaluate(async (vscode) => {
      for (const id of ['sightline.sightline', 'sightline-tests.chat'])
        await vscode.extensions.getExtension(id)!.activate();
      await vscode.lm.selectChatModels({ vendor: 'scripted' });
    });
  });

  afterEach(async () => {
    writeFiles(root, files);
    await editor.command('workbench.action.closeAllEditors');
    await editor.command('workbench.action.chat.newChat');
  });

  after(async () => {
    await editor?.close();
    rmSync(root, { recursive: true, force: true });
  });

  it('answers slash commands with no model, and a click on a location opens it', async () => {
    assert.match(await ask('@sightline /references greet'), /^5 references in 3 files/);
    await editor.saveScreenshot('chat-references');
    await response().locator('a', { hasText: '2:1' }).click();
    const cursor = () =>
      editor.evaluate(
        ({ window: { activeTextEditor: active } }) => active && [active.document.fileName, active.selection.start.line],
      );
    await waitUntil(
      'the place is shown',
      async () => String(await cursor()) === `${path.join(root, 'src/(b)/b.ts')},1`,
    );
    assert.match(await ask('@sightline /definition'), /src\/lib\.ts\W+1:17/);
    assert.match(await ask('@sightline /calls greet src/lib.ts'), /first/);
    assert.match(await ask('@sightline /status'), /This chat: 0 open problems[^]*typescript: running/);
    assert.match(await ask('@sightline /check ../outside.ts'), /^Refused: /);
    assert.deepEqual((await script()).requests, []);
  });

  it('shows markup in source and in problems as text', async () => {
    writeFiles(root, { 'src/new.ts': files['src/old.ts'] });
    for (const query of ['/references greet', '/check']) {
      assert.ok((await ask(`@sightline ${query}`)).includes(markup), query);
      const rendered = response().locator('.rendered-markdown');
      assert.equal(await rendered.locator('img, b, strong').count(), 0);
      for (const label of await rendered.locator('a').allInnerTexts()) assert.match(label, /\d+:\d+$/);
    }
    rmSync(path.join(root, 'src/new.ts'));
  });

  it('keeps a model running until the files that it broke are fixed', async () => {
    const text = await ask('@sightline Add a parameter.', [breakSignature, 'All done.', ...repairs, 'Now it is.']);
    const { requests } = await script();
    assert.deepEqual(requests[0]!.tools.toSorted(), [
      'sightline_check',
      'sightline_edit',
      'sightline_lsp',
      'sightline_refactor',
    ]);
    assert.match(requests[1]!.text, /New problems: 2 in 2 files[^]*src\/a\.ts:3:10/);
    assert.match(requests[2]!.text, /These problems remain[^]*Still open: 2 in 2 files/);
    assert.match(requests[4]!.text, /Edited src\/\(b\)\/b\.ts\nClean: .*$/);
    assert.match(text, /^Edit lib\.ts[^]*Edit a\.ts[^]*Now it is\.\s+Clean: /);
    await editor.saveScreenshot('chat-repair');
    await waitForFeedEntry(editor, 'VS Code chat', 'New problems: 2 in 2 files');
  });

  it("repairs a named file's old problems with /fix, and stops without asking the model again", async () => {
    const text = await ask('@sightline /fix src/old.ts', [
      edit('src/old.ts', '= 1', '= 2'),
      edit('src/old.ts', `: '${markup}'`, ''),
    ]);
    const { requests } = await script();
    assert.equal(requests.length, 2);
    assert.match(requests[0]!.text, /<attachment name="src\/old\.ts">[^]*is not assignable/);
    assert.equal(read('src/old.ts'), 'export const old = 2;\n');
    assert.match(text, /^Clean: /m);
    assert.match(await ask('@sightline /fix src/old.ts'), /^Found nothing to fix/);
  });

  it('offers /fix after a check, and includes the active file', async () => {
    writeFiles(root, { 'src/a.ts': files['src/a.ts'].replace("'a'", '1') });
    const active = path.join(root, 'src/old.ts');
    await editor.evaluate(
      async (vscode, file) => void (await vscode.window.showTextDocument(vscode.Uri.file(file))),
      active,
    );
    assert.match(await ask('@sightline /check'), /^New problems: 1 in 1 file/);
    await editor.page.getByText('Fix these problems').waitFor();
    const text = await ask('@sightline /fix', [
      edit('src/old.ts', `: '${markup}'`, ''),
      edit('src/a.ts', '(1)', "('a')"),
    ]);
    assert.match(
      (await script()).requests[0]!.text,
      /Repair these problems[^]*src\/a\.ts:3:16[^]*src\/old\.ts\n +1:14 error/,
    );
    assert.match(text, /^Clean: [^]*No problems in src\/old\.ts/m);
    assert.equal(read('src/a.ts'), files['src/a.ts']);
  });

  it('shows the file and the diff, writes nothing that the user skips, and says that the problem remains', async () => {
    await editor.command('workbench.action.chat.resetTrustedTools');
    await send('@sightline /fix src/old.ts', [edit('src/old.ts', `: '${markup}'`, ''), 'Fixed.', 'Really.']);
    for (const line of [/^---.src\/old\.ts$/, /^-:.'!\[i\]/])
      await response().locator('.view-line', { hasText: line }).waitFor();
    await editor.saveScreenshot('edit-confirmation');
    assert.match(await finish('Skip'), /Stopped: [^]*is not assignable/);
    assert.equal(read('src/old.ts'), files['src/old.ts']);
  });

  it('stops a model that never ends, and one that the user cancels', async () => {
    const endless = Array.from({ length: 30 }, () => ({ tool: 'run_in_terminal', input: {} }));
    assert.match(await ask('@sightline Go on.', endless), /Stopped after 25 model requests/);
    assert.match((await script()).requests[24]!.text, /Refused: there is no tool run_in_terminal/);
    await send('@sightline Wait.', [{ ...breakSignature, held: true }]);
    await waitUntil('the model is asked', async () => (await script()).requests.length);
    await editor.command('workbench.action.chat.cancel');
    await finish();
    await editor.command('scripted.release');
    assert.match(await ask('@sightline /check'), /^Clean: /);
    assert.deepEqual([(await script()).requests, read('src/lib.ts')], [[], files['src/lib.ts']]);
  });

  for (const argument of ['old.ts', 'src', 'the type error in old.ts, please']) {
    it(`finds the older problem with /fix ${argument}`, async () => {
      const text = await ask(`@sightline /fix ${argument}`, ['I cannot.', 'I still cannot.']);
      assert.match((await script()).requests[0]!.text, /Repair these problems[^]*src\/old\.ts[^]*is not assignable/);
      assert.match(text, /Stopped: [^]*is not assignable/);
      assert.doesNotMatch(text, /Clean|nothing to fix/);
    });
  }

  it('refuses a mistyped file name', async () => {
    for (const query of ['/fix odl.ts', '/fix the error in src/odl.ts', '/fix scr', '/check odl.ts', '/check scr'])
      assert.match(await ask(`@sightline ${query}`), /^Refused: .*(odl\.ts|scr)/, query);
    assert.deepEqual((await script()).requests, []);
  });

  it('checks a bare file name and a directory', async () => {
    for (const argument of ['a.ts', 'src']) {
      writeFiles(root, { 'src/a.ts': files['src/a.ts'].replace("'a'", '1') });
      assert.match(await ask(`@sightline /check ${argument}`), /^New problems: 1 in 1 file[^]*src\/a\.ts:3:16/);
      await editor.command('workbench.action.chat.newChat');
    }
  });

  it('gives a verdict when the model fails after an edit', async () => {
    const text = await ask('@sightline Add a parameter.', [breakSignature, { error: 'The quota is exhausted.' }]);
    assert.match(text, /Still open: 2 in 2 files[^]*src\/a\.ts:3:10[^]*The quota is exhausted/);
  });

  it('gives a verdict when the user stops the reply after an edit', async () => {
    await send('@sightline Add a parameter.', [breakSignature, { ...repairs[0]!, held: true }]);
    await waitUntil('the model is asked again', async () => {
      await confirm('Allow');
      return (await script()).requests.length === 2;
    });
    await response().getByText('Result of this edit').waitFor();
    await editor.command('workbench.action.chat.cancel');
    assert.match(await finish(), /Result of this edit: New problems: 2 in 2 files/);
    await editor.page
      .locator('.notifications-toasts')
      .getByText(/stopped after an edit\. Still open: 2 in 2 files/)
      .waitFor();
    await editor.command('scripted.release');
    await editor.command('notifications.clearAll');
  });

  it('gives the model earlier turns and attachments', async () => {
    await ask('@sightline /definition greet');
    await ask('@sightline Explain.', ['It greets.'], [path.join(root, 'src/a.ts')]);
    const { text } = (await script()).requests[0]!;
    assert.match(text, /\/definition greet[^]*src\/lib\.ts[^]*<attachment name="src\/a\.ts">\nimport[^]*Explain\.$/);
  });

  it("keeps one session for a chat, shared with another extension's participant", async () => {
    assert.match(await ask(`@other ${JSON.stringify(breakSignature)}`), /New problems: 2 in 2 files/);
    assert.match(await ask('@sightline /check'), /^Still open: 2 in 2 files/);
    await editor.command('workbench.action.chat.newChat');
    const status = await ask('@sightline /status');
    assert.match(
      status,
      /This chat: 0 open problems[^]*VS Code chat: 2 open problems[^]*\d+ other sessions with nothing open/,
    );
    await editor.saveScreenshot('chat-status');
  });

  it("runs the scenario through an API session, and shows it in the panel under that session's name", async () => {
    const resultText = await editor.evaluate(
      async (vscode, root, edits) => {
        const session = vscode.extensions
          .getExtension('sightline.sightline')!
          .exports.createSession({ agent: 'API agent' });
        const texts: string[] = [];
        for (const { filePath, oldText, newText } of edits) {
          const uri = vscode.Uri.file(`${root}/${filePath}`);
          await session.beforeEdit([filePath]);
          const text = Buffer.from(await vscode.workspace.fs.readFile(uri)).toString();
          await vscode.workspace.fs.writeFile(uri, Buffer.from(text.replace(oldText, newText)));
          texts.push((await session.afterEdit([filePath])).text);
        }
        return texts;
      },
      root,
      [breakSignature, ...repairs].flatMap(({ input }) => input.edits),
    );
    assert.deepEqual(
      resultText.map((text) => text.split('\n')[0]),
      ['New problems: 2 in 2 files', 'Still open: 1 in 1 file (1 fixed)', ''],
    );
    await waitForFeedEntry(editor, 'API agent', 'New problems: 2 in 2 files');
  });

  it('shows progress while a server starts', async () => {
    const gate = path.join(root, '.git', 'gate');
    const args = ['-c', 'until [ -e "$0" ]; do sleep 0.1; done; exec "$1" --lsp --stdio', gate, programs.tsc7()];
    await configure({ typescript: { command: '/bin/sh', args } });
    await send('@sightline /references greet');
    await response().getByText('Starting typescript').waitFor();
    writeFileSync(gate, '');
    assert.match(await finish(), /5 references in 3 files/);
  });

  it("refactors through the editor's own TypeScript when the server is missing", async () => {
    await configure({ typescript: { command: 'no-such-server' } });
    const refactor = (input: object) => ask(`@other ${JSON.stringify({ tool: 'sightline_refactor', input })}`);
    await refactor({ operation: 'rename', symbol: 'greet', filePath: 'src/lib.ts', newName: 'hail' });
    assert.equal(read('src/a.ts'), files['src/a.ts'].replaceAll('greet', 'hail'));
    const target = { symbol: 'first', filePath: 'src/a.ts' };
    assert.match(await refactor({ operation: 'codeActions', ...target }), /Infer function return type/);
    await refactor({ operation: 'applyCodeAction', ...target, title: 'Infer function return type' });
    assert.match(read('src/a.ts'), /first\(\): string/);
  });
});
