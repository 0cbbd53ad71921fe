import assert from 'node:assert/strict';
import type { Replacement } from './fixture';
import type { Case } from './caseContext';

const CLEAN_EDIT = /^(Edited|Created|Deleted) .*\nClean: .*$/;

function undo({ filePath, oldText, newText }: Replacement): Replacement {
  return { filePath, oldText: newText, newText: oldText };
}

export const verdicts: Case[] = [
  {
    name: 'Break in a dependent that was never opened',
    async run(t) {
      await t.check('edit', { edits: t.fixture.signatureChange }, { problems: ['dependent'] });
      await t.check('edit', { edits: t.fixture.signatureChange.map(undo) }, { text: CLEAN_EDIT });
    },
  },
  {
    name: 'New error, failed repair, fix',
    async run(t) {
      const { fault } = t.fixture;
      await t.check(
        'edit',
        { edits: [fault] },
        { text: /^New problems: 1 in 1 file\n.* error .*missing/m, problems: ['fault'] },
      );
      await t.check(
        'edit',
        { edits: [{ ...fault, oldText: 'missing', newText: ' missing' }] },
        { text: /^Still open: 1 in 1 file/m },
      );
      await t.check(
        'edit',
        { edits: [{ ...fault, oldText: 'return  missing', newText: fault.oldText.replace(';', '') }] },
        { text: CLEAN_EDIT },
      );
      await t.check('check', {}, { text: /^Clean:/ });
    },
  },
  {
    name: 'Syntax error',
    async run(t) {
      const edit = { ...t.fixture.fault, newText: t.fixture.garbled };
      await t.check(
        'edit',
        { edits: [edit] },
        { text: new RegExp(`^New problems:[^]*report\\.\\w+:${t.at('fault').line}:\\d+ error`, 'm') },
      );
      await t.check('edit', { edits: [undo(edit)] }, { text: CLEAN_EDIT });
    },
  },
  { name: 'Old error that moved', run: (t) => t.check('edit', { edits: [t.fixture.shift] }, { text: CLEAN_EDIT }) },
  {
    name: '`dryRun`',
    async run(t) {
      const { fault } = t.fixture;
      await t.check('edit', { edits: [fault], dryRun: true }, { problems: ['fault'] });
      assert.ok(t.bench.read(fault.filePath).includes(fault.oldText));
      await t.check('lsp', { operation: 'diagnostics', filePath: fault.filePath }, { text: /^No problems/ });
    },
  },
  {
    name: '`check` straight after a file write',
    async run(t) {
      t.write(t.fixture.fault);
      await t.check('check', {}, { problems: ['fault'] });
      t.write(undo(t.fixture.fault));
      await t.check('check', {}, { text: /^Clean:.*1 problem fixed/ });
    },
  },
  {
    name: 'Break in a dependent after a file write',
    async run(t) {
      for (const change of t.fixture.signatureChange) t.write(change);
      await t.check('check', {}, { problems: ['dependent'] });
    },
  },
  {
    name: 'File deleted, then created',
    async run(t) {
      const { filePath } = t.fixture.module;
      const content = t.bench.read(filePath);
      await t.check(
        'edit',
        { edits: [{ filePath, delete: true }] },
        { text: new RegExp(`^${t.at('importer').filePath}:\\d+:\\d+ error`, 'm') },
      );
      await t.check('edit', { edits: [{ filePath, content }] }, { text: CLEAN_EDIT });
      await t.check('check', {}, { text: /^Clean:/ });
    },
  },
  {
    name: 'File moved away by a shell, then back',
    async run(t) {
      const { filePath } = t.fixture.module;
      const content = t.bench.read(filePath);
      const away = `away/${filePath}`;
      t.bench.remove(filePath);
      t.bench.write(away, content);
      await t.check('check', {}, { text: new RegExp(`^${t.at('importer').filePath}:\\d+:\\d+ error`, 'm') });
      t.bench.remove(away);
      t.bench.write(filePath, content);
      await t.check('check', {}, { text: /^Clean:/ });
    },
  },
];
