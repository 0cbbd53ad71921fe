import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import type { SightlineApi } from '../../api/sightline';
import { FakeServer } from '../fake/control';
import { configureProject, invoke, createProject } from '../support/editor/inside';

describe('a project with no TypeScript of its own', () => {
  it("is served by the editor's, with no set-up", async () => {
    const project = createProject({
      'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
      'price.ts': 'export function price(cents: number) {\n  return cents / 100;\n}\n',
      'cart.ts': "import { price } from './price';\nexport const total = price(250);\n",
    });
    try {
      const found = await invoke('lsp', {
        operation: 'findReferences',
        symbol: 'price',
        filePath: project.file('price.ts'),
      });
      assert.match(found, /^3 references in 2 files\n/);
      const edits = [
        { filePath: project.file('price.ts'), oldText: 'cents: number', newText: 'cents: number, rate: number' },
      ];
      await invoke('edit', { edits, scope: 'none' });
      const verdict = await invoke('check', { files: [project.file('price.ts')] });
      assert.match(verdict, /^New problems: 1 in 1 file.*\n.*cart\.ts:2:22 error Expected 2 arguments/);
    } finally {
      await vscode.commands.executeCommand('sightline.stopServer', '*');
      project.remove();
    }
  });
});

describe('a component that nothing in the window can check', () => {
  it('is named when a change reaches it, and only then', async () => {
    const project = createProject({
      'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
      'rate.ts': 'export function rate(cents: number): number {\n  return cents / 100;\n}\n',
      'Till.vue': '<script setup lang="ts">\nimport { rate } from "./rate";\nrate(1);\n</script>\n',
    });
    const filePath = project.file('rate.ts');
    // In a session that is older than the component, its creation would be an unverified change too.
    const { exports: api } = vscode.extensions.getExtension<SightlineApi>('sightline.sightline')!;
    const session = api.createSession({ root: project.root });
    async function getVerdict(oldText, newText) {
      await session.beforeEdit([filePath]);
      writeFileSync(filePath, readFileSync(filePath, 'utf8').replace(oldText, newText));
      return (await session.check({ files: [filePath] })).text;
    }
    try {
      assert.match(await getVerdict('100', '10'), /^Clean:/);
      assert.match(
        await getVerdict('cents: number', 'cents: number, tax: number'),
        /^Unverified: vue cannot run: .*\(.*Till\.vue\)/,
      );
    } finally {
      await session.dispose();
      project.remove();
    }
  });
});

describe('a remote file', () => {
  for (const scheme of ['vscode-remote://ssh-remote+box', 'vscode-vfs://github', 'untitled:', 'git:']) {
    it(`${scheme} is refused by every tool, though its path exists here, and starts nothing`, async () => {
      const fake = new FakeServer();
      const project = createProject({ 'a.fake': 'one\n' });
      const unconfigure = await configureProject({ fake: fake.entry() });
      try {
        const filePath = scheme + vscode.Uri.file(project.file('a.fake')).path;
        const answers = [
          await invoke('lsp', { operation: 'documentSymbol', filePath }),
          await invoke('check', { files: [filePath] }),
          await invoke('edit', { edits: [{ filePath, oldText: 'one', newText: 'two' }] }),
          await invoke('edit', { edits: [{ filePath: filePath.replace('a.fake', 'b.fake'), content: 'two' }] }),
          await invoke('refactor', { operation: 'rename', filePath, symbol: 'one', newName: 'two' }),
        ];
        for (const answer of answers) assert.match(answer, /^Refused: .*not on this machine's disk/);
        assert.equal(readFileSync(project.file('a.fake'), 'utf8'), 'one\n');
        assert.equal(existsSync(project.file('b.fake')), false);
        assert.deepEqual(fake.starts(), []);
      } finally {
        await unconfigure();
        project.remove();
        fake.dispose();
      }
    });
  }
});
