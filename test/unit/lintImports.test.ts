import assert from 'node:assert/strict';
import { findImportViolations } from '../../scripts/lintImports';

const lint = (files: Record<string, string>) => findImportViolations(new Map(Object.entries(files)));

describe('the import linter', () => {
  it('accepts imports that point down the layers', () => {
    const files = {
      'extension.ts': "import 'vscode'; import './hosts/vscode/a';",
      'hosts/vscode/a.ts': "import 'vscode'; import '../../panel/a'; import '../../tools/a';",
      'panel/a.tsx': "import '../base/a';",
      'tools/a.ts': "import 'vscode-uri'; import '../languages/registry';",
      'languages/registry.ts': "import './go/adapter';",
      'languages/go/adapter.ts': "import '../../base/a';",
      'base/a.ts': '',
    };
    assert.deepEqual(lint(files), []);
  });

  const rejected: [title: string, importer: string, text: string, imported: string, expected: RegExp][] = [
    ['an upward type import', 'base/a.ts', "import type { A } from '../tools/a';", 'tools/a.ts', /base\/ may not/],
    ['an upward dynamic import', 'config/a.ts', "import('../servers/a');", 'servers/a.ts', /config\/ may not/],
    ['a language in the core', 'tools/a.ts', "import '../languages/go/a';", 'languages/go/a.ts', /registry/],
    ['one language in another', 'languages/c/a.ts', "import '../go/a';", 'languages/go/a.ts', /registry/],
    ['the editor in the core', 'session/a.ts', "require('vscode');", 'base/a.ts', /may import the editor/],
    ['one host in another', 'hosts/node/a.ts', "import '../vscode/a';", 'hosts/vscode/a.ts', /only src\/extension/],
    ['the core in the panel', 'panel/a.tsx', "import '../tools/a';", 'tools/a.ts', /only base/],
    ['an unknown directory', 'tools/a.ts', "import '../util/a';", 'util/a.ts', /util is not a layer/],
  ];
  for (const [title, importer, text, imported, expected] of rejected) {
    it(`rejects ${title}`, () => assert.match(lint({ [importer]: text, [imported]: '' }).join('\n'), expected));
  }

  it('rejects a cycle, type imports included', () => {
    const files = { 'base/a.ts': "import './b';", 'base/b.ts': "import type { A } from './a';" };
    assert.deepEqual(lint(files), ['Import cycle: base/a.ts -> base/b.ts -> base/a.ts']);
  });
});
