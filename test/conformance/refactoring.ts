import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Case, MismatchError } from './caseContext';

export const refactoring: Case[] = [
  {
    name: '`rename`',
    async run(t) {
      const { filePath } = t.at('area.use');
      const before = t.bench.read(filePath).replaceAll('\n', '\r\n');
      t.bench.write(filePath, before);
      const input = { operation: 'rename', ...t.at('area.use'), newName: 'surface' };
      await t.check('refactor', { ...input, dryRun: true }, { text: /^Would rename area to surface/, problems: [] });
      assert.equal(t.bench.read(filePath), before);
      const { text } = await t.check('refactor', input, { text: /^Renamed area to surface/, problems: [] });
      assert.equal(t.bench.read(filePath), before.replace(/area(?=\(| \}|\r)/g, 'surface'));
      assert.match(t.bench.read(t.at('area').filePath), /surface\(\n/);
      assert.equal(/^Possible: 1 use/m.test(text), t.present('possible').length > 0, text);
    },
  },
  {
    name: '`renameFile`',
    async run(t) {
      const { filePath, newPath, newImport, newContent } = t.fixture.module;
      const content = t.bench.read(filePath);
      await t.check('refactor', { operation: 'renameFile', filePath, newPath }, { text: /^Moved /, problems: [] });
      assert.equal(t.bench.read(newPath), newContent ?? content);
      assert.ok(!existsSync(path.join(t.bench.root, filePath)));
      if (newImport) assert.match(t.bench.read(t.at('importer').filePath), newImport);
    },
  },
  {
    name: '`codeActions`, `applyCodeAction`',
    async run(t) {
      const { title: wanted, ...edit } = t.fixture.fixable;
      const { filePath, line } = t.at('fault');
      await t.check('edit', { edits: [edit] }, { text: /^New problems:/m });
      const listed = await t.check(
        'refactor',
        { operation: 'codeActions', filePath, line },
        { text: /^\d+ code actions? in / },
      );
      const title = [...listed.text.matchAll(/^ {2}(.*) \[.*\]$/gm)]
        .map((match) => match[1]!)
        .find((each) => wanted.test(each));
      if (!title) throw new MismatchError('the quick fix among the actions', listed.text);
      await t.check(
        'refactor',
        { operation: 'applyCodeAction', filePath, line, title },
        { text: /^Applied .*\nClean: .*$/, problems: [] },
      );
      await t.check('lsp', { operation: 'diagnostics', filePath }, { text: /^No problems/ });
    },
  },
];
