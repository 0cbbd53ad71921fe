import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import type { QueryInput, SightlineApi, SightlineSession } from '../../api/sightline';
import { createProject, type Project } from '../support/editor/inside';
import { waitUntil } from '../support/wait';

const { exports: api } = vscode.extensions.getExtension<SightlineApi>('sightline.sightline')!;
const missing = {
  command: 'no-such-server',
  extensionToLanguage: { '.ts': 'typescript' },
  priority: 100,
  diagnosticWaitTimeout: 60_000,
};

describe('the editor as a backend', () => {
  let project: Project;
  let session: SightlineSession;
  let disturbances: string[];
  let listeners: vscode.Disposable;

  function open(files: Record<string, string>) {
    project = createProject(files);
    session = api.createSession({ root: project.root, servers: { missing } });
  }
  const ask = async (input: QueryInput) => (await session.query(input)).text;

  /** An explicit check follows, since an edit's own budget may pass on a busy machine. */
  async function write(name: string, text: string) {
    await session.beforeEdit([name]);
    writeFileSync(project.file(name), text);
    const result = await session.afterEdit([name]);
    const isFinished = !['unverified', 'pending'].includes(result.verdict?.kind ?? '');
    return isFinished ? result.text : (await session.check({ files: [name] })).text;
  }

  beforeEach(async () => {
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    disturbances = [];
    listeners = vscode.Disposable.from(
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) =>
        disturbances.push(...opened.map(({ label }) => `opened ${label}`)),
      ),
      vscode.workspace.onDidSaveTextDocument(({ fileName }) => disturbances.push(`saved ${fileName}`)),
    );
  });

  afterEach(async () => {
    listeners.dispose();
    await session.dispose();
    const dirty = vscode.workspace.textDocuments.filter(
      ({ isDirty, fileName }) => isDirty && fileName.startsWith(project.root),
    );
    project.remove();
    assert.deepEqual([...disturbances, ...dirty.map(({ fileName }) => `dirtied ${fileName}`)], []);
  });

  describe('for TypeScript whose server is missing', () => {
    const files = {
      'tsconfig.json': '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }',
      'lib.ts': [
        'export interface Shape { area(): number }',
        'export class Square implements Shape { area() { return 1; } }',
        'export function greet(name: string) { return name; }\n',
      ].join('\n'),
      'a.ts': [
        "import { greet, Square } from './lib';",
        'export const square = new Square();',
        "export function first() { return greet('a'); }\n",
      ].join('\n'),
      'b.ts': "import { greet } from './lib';\nexport const old: number = greet('b');\n",
    };
    beforeEach(() => open(files));

    it('is complete on the first query, names its source, and answers each operation', async () => {
      const references = await ask({ operation: 'findReferences', symbol: 'greet', filePath: 'lib.ts' });
      assert.match(references, /^5 references in 3 files/);
      assert.match(references, /the editor's TypeScript/);
      assert.doesNotMatch(references, /Incomplete:/);
      assert.match(await ask({ operation: 'goToDefinition', symbol: 'greet', filePath: 'b.ts' }), /lib\.ts\W+3:17/);
      assert.match(
        await ask({ operation: 'goToTypeDefinition', symbol: 'square', filePath: 'a.ts' }),
        /lib\.ts\W+2:14/,
      );
      assert.match(await ask({ operation: 'goToImplementation', symbol: 'Shape', filePath: 'lib.ts' }), /class Square/);
      assert.match(
        await ask({ operation: 'hover', symbol: 'greet', filePath: 'a.ts', line: 3 }),
        /greet\(name: string\): string/,
      );
      assert.match(await ask({ operation: 'documentSymbol', filePath: 'lib.ts' }), /interface Shape[^]*class Square/);
      assert.match(await ask({ operation: 'workspaceSymbol', query: 'first' }), /a\.ts/);
      assert.match(await ask({ operation: 'incomingCalls', symbol: 'greet', filePath: 'lib.ts' }), /first/);
      assert.match(await ask({ operation: 'outgoingCalls', symbol: 'first', filePath: 'a.ts' }), /greet/);
      assert.match(
        await ask({ operation: 'diagnostics', filePath: 'b.ts' }),
        /2:14 error Type 'string' is not assignable/,
      );
    });

    it('reports a break in other files, and not the old problem beside it', async () => {
      // Recording the baseline before an edit has a 3 s timeout, which is too little to load a project in.
      await ask({ operation: 'findReferences', symbol: 'greet', filePath: 'lib.ts' });
      const resultText = await write('lib.ts', files['lib.ts'].replace('name: string', 'name: string, loud: boolean'));
      assert.match(resultText, /^New problems: 2 in 2 files/);
      assert.doesNotMatch(resultText, /not assignable/);
      assert.equal(await write('lib.ts', files['lib.ts']), '');
    });

    it('sees a file that was written a moment ago', async () => {
      await ask({ operation: 'findReferences', symbol: 'greet', filePath: 'lib.ts' });
      writeFileSync(project.file('c.ts'), "import { greet } from './lib';\ngreet('c');\n");
      writeFileSync(project.file('b.ts'), 'export {};\n');
      const { locations } = await session.query({ operation: 'findReferences', symbol: 'greet', filePath: 'lib.ts' });
      assert.deepEqual(
        [...new Set(locations?.map(({ file }) => file))].sort(),
        ['a.ts', 'c.ts', 'lib.ts'].map(project.file),
      );
    });
  });

  describe('for JSON', () => {
    it('reports a syntax error, and nothing for its repair', async () => {
      open({ 'data.json': '{ "a": 1 }\n' });
      assert.match(
        await write('data.json', '{ "a": 1 "b": 2 }\n'),
        /^New problems: 1 in 1 file\ndata\.json:1:10 error Expected comma/,
      );
      assert.equal(await write('data.json', '{ "a": 1, "b": 2 }\n'), '');
    });

    it('allows comments and trailing commas only where the editor does', async () => {
      open({ 'tsconfig.json': '{}', '.vscode/settings.json': '{}', 'data.json': '{}' });
      const lenient = '{\r\n  // A note.\r\n  "files": [],\r\n}\r\n';
      assert.equal(await write('tsconfig.json', lenient), '');
      assert.equal(await write('.vscode/settings.json', lenient), '');
      assert.match(await write('data.json', lenient), /Comments are not permitted[^]*Trailing comma/);
    });

    it('does not load the schema that a file names', async () => {
      open({ 'schema.json': '{ "required": ["name"] }', 'data.json': '{}' });
      const schema = JSON.stringify(vscode.Uri.file(project.file('schema.json')).toString());
      assert.equal(await write('data.json', `{ "$schema": ${schema} }`), '');
      assert.equal(await write('data.json', `{ "\\u0024schem\\u0061": ${schema} }`), '');
    });
  });

  describe('for CSS', () => {
    const css = ':root { --gap: 1px; }\n.card { margin: var(--gap); }\n';
    beforeEach(() => open({ 'site.css': css }));

    it('navigates, and does not treat an empty Problems list as clean', async () => {
      assert.match(await ask({ operation: 'documentSymbol', filePath: 'site.css' }), /\.card/);
      const references = await ask({ operation: 'findReferences', filePath: 'site.css', line: 2, character: 23 });
      assert.match(references, /^2 references[^]*\nIncomplete: .*the editor's css support/);
      assert.match(await write('site.css', `${css}.broken { color }\n`), /^Unverified: .*open in a tab/);
    });

    it('reports the problems of a file that has a tab', async () => {
      listeners.dispose();
      await vscode.window.showTextDocument(vscode.Uri.file(project.file('site.css')));
      writeFileSync(project.file('site.css'), `${css}.broken { color }\n`);
      const problems = () => ask({ operation: 'diagnostics', filePath: 'site.css' });
      await waitUntil('the problem is listed', async () => /3:\d+ error colon expected/.test(await problems()));
      await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    });
  });

  describe('for an extension that wraps a real server @linux', () => {
    const source = 'class Base:\n    pass\n\n\nclass Child(Base):\n    pass\n\n\nChild()\n';
    beforeEach(() => open({ 'main.wrapped': source, 'notes.md': '# Notes\n', 'run.bat': 'echo\n' }));

    it('activates it, navigates, reports its problems, and never calls a file clean', async () => {
      const wrapper = vscode.extensions.getExtension('sightline-tests.wrapper')!;
      assert.equal(wrapper.isActive, false);
      const query = { operation: 'findReferences', filePath: 'main.wrapped', line: 9, character: 1 } as const;
      await waitUntil('the server answers', async () => /^2 references/.test(await ask(query)));
      assert.match(await ask(query), /\nIncomplete: .*the editor's wrapped support/);
      writeFileSync(project.file('main.wrapped'), `${source}nowhere()\n`);
      const problems = () => ask({ operation: 'diagnostics', filePath: 'main.wrapped' });
      await waitUntil('the problem is listed', async () =>
        /10:1 error undefined name 'nowhere'/.test(await problems()),
      );
      assert.match(await write('main.wrapped', source), /Unverified: /);
      assert.doesNotMatch(await problems(), /nowhere/);
    });

    it('follows a type hierarchy', async () => {
      const item = (name: string, line: number) => {
        const range = new vscode.Range(line, 6, line, 6 + name.length);
        return new vscode.TypeHierarchyItem(
          vscode.SymbolKind.Class,
          name,
          '',
          vscode.Uri.file(project.file('main.wrapped')),
          range,
          range,
        );
      };
      const provider = vscode.languages.registerTypeHierarchyProvider('wrapped', {
        prepareTypeHierarchy: (_document, { line }) => item(line === 0 ? 'Base' : 'Child', line),
        provideTypeHierarchySupertypes: ({ name }) => (name === 'Child' ? [item('Base', 0)] : []),
        provideTypeHierarchySubtypes: ({ name }) => (name === 'Base' ? [item('Child', 4)] : []),
      });
      listeners = vscode.Disposable.from(listeners, provider);
      assert.match(
        await ask({ operation: 'supertypes', filePath: 'main.wrapped', line: 5, character: 7 }),
        /1:7.*Base|Base.*1:7/,
      );
      assert.match(
        await ask({ operation: 'subtypes', filePath: 'main.wrapped', line: 1, character: 7 }),
        /5:7.*Child|Child.*5:7/,
      );
    });

    it('gives no verdict for prose, and Unverified for a language that has only syntax highlighting', async () => {
      assert.equal(await write('notes.md', '[broken](\n'), '');
      assert.match(await write('run.bat', 'echo (\n'), /^Unverified: no server checks \.bat files/);
      assert.ok(!vscode.workspace.textDocuments.some(({ fileName }) => fileName === project.file('notes.md')));
    });
  });
});
