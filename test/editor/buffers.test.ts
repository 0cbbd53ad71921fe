// Edits beside a person who has the same files open.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { changeSettings, configureProject, invoke, createProject, type Project } from '../support/editor/inside';
import { installTypescript } from '../support/projects';
import { assertVerdict, breakAdd, sums } from '../support/scenarios';
import { waitUntil } from '../support/wait';

describe('an edit to a file that is open in the editor', () => {
  let project: Project;
  let unconfigure: () => Promise<void>;
  let document: vscode.TextDocument;

  const onDisk = (name: string) => readFileSync(project.file(name), 'utf8');
  const edit = (...edits: { filePath: string; [field: string]: unknown }[]) =>
    invoke('edit', { edits: edits.map((each) => ({ ...each, filePath: project.file(each.filePath) })) });
  const shows = (text: string) =>
    waitUntil(`the editor shows ${JSON.stringify(text)}`, () => document.getText() === text);
  const [signature] = breakAdd().edits;
  const broken = sums['add.ts'].replace(signature!.oldText, signature!.newText);

  async function type(text: string) {
    const editor = await vscode.window.showTextDocument(document);
    await editor.edit((builder) => builder.insert(new vscode.Position(3, 0), text));
  }

  before(async () => (unconfigure = await configureProject({ typescript: { diagnosticWaitTimeout: 60_000 } })));
  after(() => unconfigure());

  beforeEach(async () => {
    project = createProject(sums);
    installTypescript(project.root, 7);
    await invoke('lsp', { operation: 'documentSymbol', filePath: project.file('add.ts') });
    ({ document } = await vscode.window.showTextDocument(vscode.Uri.file(project.file('add.ts'))));
  });

  afterEach(async () => {
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    project.remove();
    await invoke('check', {});
  });

  // It comes first: with no prompt between them, an earlier test's edit would belong to the same turn.
  it('is one undo step, in all its files', async () => {
    await edit(
      signature!,
      { filePath: 'other.ts', oldText: '= 1', newText: '= 2' },
      { filePath: 'new.ts', content: 'export {};\n' },
    );
    await shows(broken);
    await vscode.commands.executeCommand('sightline.undoEdit', { confirm: false });
    await shows(sums['add.ts']);
    assert.deepEqual(
      [onDisk('add.ts'), onDisk('other.ts'), existsSync(project.file('new.ts'))],
      [sums['add.ts'], sums['other.ts'], false],
    );
  });

  it('is saved and shown as given, with no format on save', async () => {
    const restore = await changeSettings({ 'editor.formatOnSave': true, 'files.trimTrailingWhitespace': true });
    try {
      await edit({ filePath: 'add.ts', oldText: 'return a;', newText: 'return   a ;  ' });
      const text = sums['add.ts'].replace('return a;', 'return   a ;  ');
      await shows(text);
      assert.deepEqual([onDisk('add.ts'), document.isDirty], [text, false]);
    } finally {
      await restore();
    }
  });

  it('goes into a buffer with unsaved typing, which stays unsaved and is what gets checked', async () => {
    await type('// Mine.\n');
    const resultText = await edit(signature!);
    assertVerdict(resultText, 'New problems: 1 in 1 file', [`${project.name}/use.ts:3`]);
    assert.match(resultText, /add\.ts had unsaved typing.*the disk lacks it/);
    assert.deepEqual(
      [document.getText(), document.isDirty, onDisk('add.ts')],
      [`${broken}// Mine.\n`, true, sums['add.ts']],
    );
    await vscode.commands.executeCommand('undo');
    await shows(`${sums['add.ts']}// Mine.\n`);
  });

  it('is refused where it would replace or delete unsaved typing', async () => {
    await type('// Mine.\n');
    for (const write of [{ content: '' }, { delete: true }]) {
      assert.match(await edit({ filePath: 'add.ts', ...write }), /^Refused: .*unsaved changes/);
    }
    assert.deepEqual([document.getText(), onDisk('add.ts')], [`${sums['add.ts']}// Mine.\n`, sums['add.ts']]);
  });
});
