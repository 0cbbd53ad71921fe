import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { ServerDefinition } from '../../src/languages/serverDefinition';
import { catalog, findServerDefinition } from '../../src/config/catalog';
import { FileTypes } from '../../src/config/fileTypes';
import { validateEntry } from '../../src/config/validation';
import { catalogCases } from '../support/catalogCases';
import { repository } from '../../scripts/support/provision';

const formatCodeList = (words: readonly string[]) => [...new Set(words)].map((word) => `\`${word}\``).join(' ');

function formatTestStatus(name: string) {
  if (['typescript', 'ty', 'pyright', 'pylsp', 'ruff', 'gopls', 'clangd'].includes(name)) return 'yes';
  if (['basedpyright', 'pyrefly', 'jdtls'].includes(name)) return 'yes';
  if (['rust-analyzer', 'cargo', 'mypy'].includes(name)) return 'yes';
  if (['deno', 'vue', 'svelte', 'astro'].includes(name)) return 'yes';
  if (['eslint', 'biome', 'oxlint'].includes(name)) return 'verdicts proven';
  const testCase = catalogCases[name];
  return testCase ? `${testCase.version}, verdicts ${testCase.verdicts}` : '**untried**';
}

function formatRow({ name, language, fields, workspaceMarkers = [], install, optional }: ServerDefinition) {
  const cells = [
    language + (optional ? ' (optional)' : fields.role ? ` (${fields.role})` : ''),
    formatCodeList([name]),
    formatCodeList([[fields.command, ...(fields.args ?? [])].join(' ')]),
    formatCodeList(new FileTypes(fields.extensionToLanguage).names),
    formatCodeList([...workspaceMarkers.map(({ file }) => file), ...(fields.rootMarkers ?? [])]),
    'page' in install ? `[instructions](${install.page})` : formatCodeList(install.commands.slice(0, 1)),
    formatTestStatus(name),
  ];
  return `| ${cells.join(' | ')} |`;
}

describe('the catalog', () => {
  it('has valid entries, each identified by its own command, for at least 25 languages', () => {
    for (const entry of catalog) {
      assert.deepEqual(validateEntry(entry.fields).errors, [], entry.name);
      assert.equal(findServerDefinition(entry.fields.command, entry.fields.args ?? []), entry);
    }
    assert(new Set(catalog.map(({ language }) => language)).size >= 25);
  });

  it('matches the table in docs/catalog.md', () => {
    const page = readFileSync(path.join(repository, 'docs', 'catalog.md'), 'utf8');
    const rows = /^\| Language \|.*\n.*\n((?:\|.*\n)*)/m.exec(page.replaceAll('\r', ''))![1];
    assert.equal(rows, `${catalog.map(formatRow).join('\n')}\n`);
  });
});
