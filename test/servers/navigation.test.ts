import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { copyDjango, copyRxjs } from '../support/projects';
import { getServerEntry } from '../support/servers';
import { assertCleanEdit, tsconfig } from '../support/scenarios';
import { openWorkbench, type Workbench, type WorkbenchOptions } from '../support/workbench';

function useWorkbench(getOptions: () => WorkbenchOptions) {
  const fixture = {} as { workbench: Workbench };
  before(async () => (fixture.workbench = await openWorkbench(getOptions())));
  after(async () => {
    await fixture.workbench.dispose();
    rmSync(fixture.workbench.root, { recursive: true, force: true });
  });
  return {
    lsp: (input: object) => fixture.workbench.call('lsp', input),
    refactor: (input: object) => fixture.workbench.call('refactor', input),
    fixture,
  };
}

describe('navigating rxjs', () => {
  const { lsp, refactor } = useWorkbench(() => ({ root: copyRxjs('none'), server: 'typescript7' }));

  it('finds every reference at the first call, in few characters', async () => {
    const text = await lsp({ operation: 'findReferences', symbol: 'isFunction' });
    assert.match(text, /^72 references in 29 files\n/);
    assert.doesNotMatch(text, /Incomplete:/);
    assert.ok(text.length <= 6800, `${text.length} characters`);
  });

  it('treats overloads and re-exports as one symbol', async () => {
    const text = await lsp({ operation: 'readSymbol', symbol: 'mergeMap' });
    assert.equal(text.match(/^export function mergeMap\b/gm)?.length, 4, text);
  });

  it('outlines a class that is too large to read', async () => {
    assert.match(
      await lsp({ operation: 'readSymbol', symbol: 'Observable' }),
      /so this is its outline[^]* method subscribe/,
    );
  });

  it("gives a dependency's signature", async () => {
    const text = await lsp({ operation: 'goToDefinition', symbol: 'Array.isArray' });
    assert.match(text, /lib\.es5\.d\.ts\n {2}\d+:\d+ isArray\(arg: any\): arg is any\[\];$/);
  });

  it('proves a move in a dry run, though it reaches files that do not import the moved one', async () => {
    const move = {
      operation: 'renameFile',
      filePath: 'src/internal/util/isFunction.ts',
      newPath: 'src/internal/',
      dryRun: true,
    };
    assert.match(
      await refactor(move),
      /^Would move .*, editing 28 files: .*\nClean: \d+ files checked \(typescript7\)$/,
    );
  });

  it('follows generic subclasses', async () => {
    const text = await lsp({ operation: 'subtypes', symbol: 'Subject', depth: 2 });
    assert.match(text, /\nsrc\S+ export class AnonymousSubject<T>.*\n {2}\S+ export class WebSocketSubject<T>/);
  });
});

describe('navigating Django', () => {
  const { lsp } = useWorkbench(() => ({ root: copyDjango('none'), server: 'ty' }));

  it('lists both functions of one name, and all references of the chosen one', async () => {
    assert.match(
      await lsp({ operation: 'findReferences', symbol: 'capfirst' }),
      /^Refused: .*\n.*defaultfilters\.py.*\n.*text\.py.*$/,
    );
    const text = await lsp({ operation: 'findReferences', symbol: 'text.capfirst' });
    assert.match(text, /^33 references in /);
    assert.doesNotMatch(text, /Incomplete:|Possible:/);
  });

  it('finds inherited methods, and fields that only a method assigns', async () => {
    assert.match(
      await lsp({ operation: 'readSymbol', symbol: 'SlugField.get_prep_value' }),
      /^\S+ method CharField\.get_prep_value\n/,
    );
    assert.match(
      await lsp({ operation: 'goToDefinition', symbol: 'QuerySet._db' }),
      /query\.py\n {2}\d+:14 self\._db = using$/,
    );
  });

  it('lists calls on untyped receivers as possible', async () => {
    const text = await lsp({ operation: 'findReferences', symbol: 'SQLCompiler.execute_sql' });
    assert.match(text, /\nPossible: \d+ uses[^]*get_compiler\(.*\)\.execute_sql\(/);
  });
});

describe('navigating a monorepo', () => {
  const files = {
    'web/tsconfig.json': '{}',
    'web/cart.ts': 'export class Cart {\n  total() {\n    return 1;\n  }\n}\n',
    'admin/tsconfig.json': '{}',
    'admin/audit.ts': 'export function auditTotals() {}\n',
    'core/pyproject.toml': '[project]\nname = "core"\nversion = "1"\n',
    'core/prices.py': 'def price_total():\n    return 1\n',
    'jobs/pyproject.toml':
      '[project]\nname = "jobs"\nversion = "1"\n[tool.ty.environment]\nextra-paths = ["../core"]\n',
    'jobs/nightly.py':
      'from prices import price_total\nfrom prices import price_total as short\n\nprint(price_total(), short())\n',
  };
  const { lsp, refactor, fixture } = useWorkbench(() => ({
    files,
    servers: {
      typescript: getServerEntry('typescript7'),
      python: { ...getServerEntry('ty'), rootMarkers: ['pyproject.toml'] },
    },
  }));

  it('starts only the server that can have the symbol', async () => {
    assert.match(
      await lsp({ operation: 'goToDefinition', symbol: 'Cart.total' }),
      /web\/cart\.ts\n {2}2:3 total\(\) \{$/,
    );
    assert.deepEqual(
      fixture.workbench.sessions.getStatus().servers.map(({ name }) => name),
      ['typescript'],
    );
  });

  it('searches every language and project', async () => {
    assert.match(await lsp({ operation: 'workspaceSymbol', query: 'total' }), /^3 symbols in 3 files\nweb\/cart\.ts\n/);
  });

  it('finds and renames uses in a project that has a server of its own', async () => {
    assert.match(await lsp({ operation: 'findReferences', symbol: 'price_total' }), /^6 references in 2 files\n/);
    assert.match(
      await refactor({ operation: 'rename', symbol: 'price_total', newName: 'cost' }),
      /^Renamed .* 2 files/,
    );
    assert.equal(fixture.workbench.read('jobs/nightly.py'), files['jobs/nightly.py'].replaceAll('price_total', 'cost'));
  });
});

for (const server of ['ty', 'pyright'] as const) {
  describe(`moving a Python module with ${server}`, () => {
    const files = {
      'shop/__init__.py': '',
      'shop/rates.py': 'VAT = 2\n',
      'shop/tax.py': 'from .rates import VAT\n\n\ndef due():\n    return VAT\n',
      'shop/money/__init__.py': '',
      'shop/cart.py': 'from . import tax\nfrom .tax import due\n\nprint(tax.due(), due())\n',
      'main.py':
        'import shop.tax\nfrom shop.tax import due as owed\n\n\ndef total(tax):\n    return tax + shop.tax.due() + owed()\n',
      'both.py': 'from shop import cart, rates\n\nprint(cart, rates)\n',
    };
    const { refactor, fixture } = useWorkbench(() => ({ files, server }));

    it('updates each form of import, and no variable of the same name', async () => {
      const text = await refactor({ operation: 'renameFile', filePath: 'shop/tax.py', newPath: 'shop/money/duty.py' });
      assert.match(
        text,
        /^Moved shop\/tax\.py to shop\/money\/duty\.py, editing 2 files: main\.py, shop\/cart\.py\nClean: .*$/,
      );
      assert.match(fixture.workbench.read('shop/money/duty.py'), /^from \.\.rates import VAT\n/);
      assert.equal(
        fixture.workbench.read('shop/cart.py'),
        'from .money import duty\nfrom .money.duty import due\n\nprint(duty.due(), due())\n',
      );
      assert.equal(fixture.workbench.read('main.py'), files['main.py'].replaceAll('shop.tax', 'shop.money.duty'));
    });

    it('refuses, and names the import, if one cannot be updated', async () => {
      const text = await refactor({
        operation: 'renameFile',
        filePath: 'shop/rates.py',
        newPath: 'shop/money/rates.py',
      });
      assert.match(text, /^Refused: imports cannot be updated for this move \(both\.py:1:24\)/);
      assert.equal(fixture.workbench.read('shop/rates.py'), files['shop/rates.py']);
    });
  });
}

for (const server of ['ty', 'pyright', 'pylsp'] as const) {
  describe(`renaming in Python with ${server}`, () => {
    const files = {
      'base.py':
        'class Base:\n    def run(self):\n        pass\n\n\ndef helper():\n    pass\n\n\n__all__ = ["Base", "helper"]\n',
      'kids.py':
        'from base import Base\n\n\nclass Kid(Base):\n    def run(self):\n        super().run()\n\n\n' +
        'class Sibling(Base):\n    def run(self):\n        pass\n\n\nKid().run()\nSibling().run()\n',
      'others.py':
        'from absent import Unknown\n\n\nclass Stranger:\n    def run(self):\n        pass\n\n\n' +
        'class Doubtful(Unknown):\n    def run(self):\n        pass\n\n\nStranger().run()\n',
    };
    const { refactor, fixture } = useWorkbench(() => ({ files, server }));

    it('renames a method with its overrides and overridden methods, and no other symbol of the same name', async () => {
      const text = await refactor({ operation: 'rename', symbol: 'Kid.run', newName: 'start' });
      assert.match(text, /^Renamed run to start, editing 2 files: base\.py, kids\.py\n(?![^]*New problems)/);
      assert.match(text, /^Possible: 1 use.*\nothers\.py\n {2}10:9 /m);
      for (const name of ['base.py', 'kids.py'] as const)
        assert.equal(fixture.workbench.read(name), files[name].replaceAll('run', 'start'));
    });

    it('follows a function into `__all__`', async () => {
      await refactor({ operation: 'rename', symbol: 'helper', newName: 'aide' });
      assert.match(fixture.workbench.read('base.py'), /def aide\(\)[^]*__all__ = \["Base", "aide"\]/);
    });
  });
}

const withBom = {
  ty: { 'sum.py': 'def total():\n    pass\n', 'use.py': '\uFEFFfrom sum import total\r\n' },
  gopls: {
    'sum.go': 'package sum\n\nfunc total() int { return 1 }\n',
    'use.go': '\uFEFFpackage sum; var Use = total()\r\n',
    'go.mod': 'module sum\n\ngo 1.22\n',
  },
};

for (const server of ['ty', 'gopls'] as const) {
  describe(`a file with a BOM that ${server} reads from disk`, () => {
    const { lsp, refactor, fixture } = useWorkbench(() => ({ files: withBom[server], server }));
    const [filePath, importer] = Object.keys(withBom[server]) as [string, string];

    it('has a use on its first line found once, and renamed in place', async () => {
      const before = fixture.workbench.read(importer);
      const text = await lsp({ operation: 'findReferences', symbol: 'total', filePath });
      assert.match(text, new RegExp(`^2 references[^]*\n {2}1:${before.indexOf('total')} `));
      await refactor({ operation: 'rename', symbol: 'total', filePath, newName: 'amount' });
      assert.equal(fixture.workbench.read(importer), before.replace('total', 'amount'));
    });
  });
}

describe('files that a server decodes differently', () => {
  const files = {
    'tsconfig.json': '{}',
    'sum.ts': 'export function total() {}\nexport function count() {}\n',
    'nul.ts': "// \0\nimport { count } from './sum';\n",
    'separator.ts': "// \u2028\nimport { total } from './sum';\n",
  };
  const { lsp } = useWorkbench(() => ({ files, server: 'typescript-language-server' }));

  it('are named as the reason why a result is incomplete', async () => {
    assert.match(
      await lsp({ operation: 'findReferences', symbol: 'count' }),
      /^Incomplete: nul\.ts is a binary file$/m,
    );
  });

  it('have their positions converted where the server ends a line at U+2028', async () => {
    const text = await lsp({ operation: 'findReferences', symbol: 'total' });
    assert.match(text, /^separator\.ts\n +2:10 /m);
    assert.doesNotMatch(text, /U\+2028/);
  });
});

describe('renaming through a re-export', () => {
  const files = {
    'tsconfig.json': '{}',
    'sum.ts': 'export function sum() {}\n',
    'index.ts': "export { sum } from './sum';\n",
    'use.ts': "import { sum } from './index';\nsum();\n",
  };
  const { refactor, fixture } = useWorkbench(() => ({ files, server: 'typescript7' }));

  it('reports that the public name was kept, and renames it on request', async () => {
    const rename = (filePath: string) => refactor({ operation: 'rename', symbol: 'sum', filePath, newName: 'total' });
    assert.match(await rename('sum.ts'), /^Still exported as sum from index\.ts\./m);
    assert.match(await rename('index.ts'), /^Renamed sum to total, editing 2 files: index\.ts, use\.ts\nClean: .*$/);
    assert.equal(fixture.workbench.read('index.ts'), "export { total } from './sum';\n");
  });
});

const cFiles = {
  'a.h': 'int twice(int n);\nstatic inline int thrice(int n) { return twice(n) + n; }\n',
  'a.c': '#include "a.h"\nint twice(int n) { return n * 2; }\n',
  'b.c':
    '#include "a.h"\nint four(void) { return twice(2); }\n#ifdef NEVER\nint six(void) { return twice(3); }\n#endif\n',
  'other.h': 'int twice(int);\n',
  'other.c': '#include "other.h"\nint two(void) { return twice(1); }\n',
};
const staticFunction = 'static int twice(int n) { return n; }\nint one(void) { return twice(1); }\n';

for (const [kind, extraFiles] of Object.entries({ C: {}, 'C beside C++': { 'unrelated.cpp': 'int unrelated;\n' } })) {
  describe(`navigating ${kind} without compile commands`, () => {
    const { lsp, refactor, fixture } = useWorkbench(() => ({
      files: { ...cFiles, ...extraFiles, 'static.c': staticFunction },
      server: 'clangd',
    }));

    it('finds the same uses from a prototype, a body and a call, also in code that is not compiled', async () => {
      for (const filePath of ['a.h', 'a.c', 'b.c']) {
        const text = await lsp({ operation: 'findReferences', symbol: 'twice', filePath });
        assert.match(text, /^7 references in 5 files\n(?![^]*(Incomplete|static\.c))[^]*\n {2}4:24 /);
      }
    });

    it('renames them all', async () => {
      const text = await refactor({ operation: 'rename', symbol: 'twice', filePath: 'a.c', newName: 'doubled' });
      assert.match(text, /^Renamed twice to doubled, editing 5 files.*\nUnverified: .*\(b\.c\).*$/);
      for (const [name, before] of Object.entries(cFiles))
        assert.equal(fixture.workbench.read(name), before.replaceAll('twice', 'doubled'));
    });
  });
}

describe('a C project without compile commands', () => {
  const { lsp } = useWorkbench(() => ({
    files: { ...cFiles, 'put.h': 'void put(int *restrict new);\n' },
    server: 'clangd',
  }));

  it('has its headers read as C', async () => {
    assert.equal(await lsp({ operation: 'diagnostics', filePath: 'put.h' }), 'No problems in put.h');
    assert.match(
      await lsp({ operation: 'goToDefinition', symbol: 'twice', filePath: 'a.h' }),
      /^1 definition in 1 file\na\.c\n/,
    );
  });
});

describe('moving a C header', () => {
  const files = {
    'compile_flags.txt': '-xc\n-Iinclude\n',
    'include/shop/rates.h': '#define VAT 2\n',
    'include/shop/tax.h': '#include "rates.h"\n#include <stddef.h>\nint due(void);\n',
    'include/shop/cart.h': '#include "tax.h"\n',
    'main.c': '#include <shop/tax.h>\nint main(void) { return due() + VAT; }\n',
    'other/tax.h': 'int unrelated;\n',
    'other/other.c': '#include "tax.h"\n',
  };
  const { refactor, fixture } = useWorkbench(() => ({ files, server: 'clangd' }));

  it('updates includes by the include path, by a relative path and its own, and no other header of the same name', async () => {
    const text = await refactor({
      operation: 'renameFile',
      filePath: 'include/shop/tax.h',
      newPath: 'include/money/duty.h',
    });
    assert.match(text, /^Moved .*, editing 2 files: include\/shop\/cart\.h, main\.c\nClean: .*$/);
    assert.match(fixture.workbench.read('main.c'), /^#include <money\/duty\.h>\n/);
    assert.equal(fixture.workbench.read('include/shop/cart.h'), '#include "../money/duty.h"\n');
    assert.match(
      fixture.workbench.read('include/money/duty.h'),
      /^#include "..\/shop\/rates\.h"\n#include <stddef\.h>\n/,
    );
  });
});

describe('code that its server excludes', () => {
  const createCaller = (name: string) => `package sum\n\nvar ${name} = total()\n`;
  const files = {
    'go.mod': 'module sum\n\ngo 1.22\n',
    'sum.go': 'package sum\n\nfunc total() int { return 1 }\n',
    'tagged.go': `//go:build integration\n\n${createCaller('Tagged')}`,
    'tsconfig.json': '{}',
    'price.ts': 'export function cost() {}\n',
    'Cart.vue': "<script setup>\nimport { cost } from './price';\ncost();\n</script>\n",
  };
  const { lsp, refactor } = useWorkbench(() => ({
    files,
    server: 'gopls',
    servers: { typescript: getServerEntry('typescript7') },
  }));

  it('is listed as possible where a Go build tag excludes it', async () => {
    assert.match(
      await lsp({ operation: 'findReferences', symbol: 'total' }),
      /\nPossible: 1 use.*\ntagged\.go\n {2}5:14 .*$/,
    );
  });

  it('is listed as possible in a Vue component, for a name and for a moved file', async () => {
    assert.match(
      await lsp({ operation: 'findReferences', symbol: 'cost' }),
      /\nPossible: 2 uses.*\nCart\.vue\n.*\n {2}3:1 cost\(\);$/,
    );
    const moved = await refactor({ operation: 'renameFile', filePath: 'price.ts', newPath: 'rates.ts' });
    assert.match(moved, /\nPossible: 1 use.*left unchanged\nCart\.vue\n {2}2:25 /);
  });
});

for (const server of ['typescript7', 'typescript-language-server', 'vtsls'] as const) {
  describe(`scripts outside the include of tsconfig.json, with ${server}`, () => {
    const files = {
      'tsconfig.json': tsconfig({}, { include: ['src'] }),
      'src/math.ts':
        'export function add() {}\nexport function halve() {}\nexport function twice() {}\nexport function negate() {}\n',
      'src/unit.ts': 'export default function one() {}\n',
      'src/index.ts': [
        "export { add as plus, twice as double } from './math';",
        "import { negate as flip } from './math';",
        'export { flip as minus };',
      ].join('\n'),
      'src/shape.ts':
        'export interface Shape {\n  area(): number;\n}\nexport class Dot implements Shape {\n  area() { return 0; }\n}\n',
      'test/plus.ts': "import { plus } from '../src';\nplus();\n",
      'test/double.ts': "import { double } from '../src';\ndouble();\n",
      'test/minus.ts': "import { minus } from '../src';\nminus();\n",
      'test/direct.ts': "import { halve } from '../src/math';\nfunction trial() {\n  halve();\n}\n",
      'test/default.ts': "import single from '../src/unit';\nsingle();\n",
      'test/fake.ts':
        "import { Shape } from '../src/shape';\nclass Fake implements Shape {\n  area() { return 1; }\n}\n",
      'test/literal.ts': "import { Shape } from '../src/shape';\nconst flat: Shape = {\n  area() { return 2; },\n};\n",
      'test/unrelated.ts': 'export class Field {\n  area() { return 3; }\n}\n',
    };
    const { lsp } = useWorkbench(() => ({ files, server }));

    it('have their uses of an exported alias and of a default export found', async () => {
      assert.match(
        await lsp({ operation: 'findReferences', symbol: 'add' }),
        /\ntest\/plus\.ts\n.*\n {2}2:1 plus\(\);$/,
      );
      assert.match(
        await lsp({ operation: 'findReferences', symbol: 'one' }),
        /\ntest\/default\.ts\n.*\n {2}2:1 single\(\);$/,
      );
    });

    it('have their calls found, also by another name', async () => {
      const findCalls = (symbol: string) => lsp({ operation: 'incomingCalls', symbol });
      assert.equal(await findCalls('halve'), '1 call to halve in 1 file\ntest/direct.ts\n  3:3 in trial: halve();');
      assert.equal(
        await findCalls('twice'),
        '1 call to twice in 1 file\ntest/double.ts\n  2:1 at top level: double();',
      );
      assert.equal(
        await findCalls('negate'),
        '1 call to negate in 1 file\ntest/minus.ts\n  2:1 at top level: minus();',
      );
    });

    it('have their implementations found, and no other symbol of the same name', async () => {
      for (const symbol of ['Shape', 'Shape.area']) {
        const text = await lsp({ operation: 'goToImplementation', symbol });
        assert.deepEqual(text.match(/^\S+$/gm), ['src/shape.ts', 'test/fake.ts', 'test/literal.ts'], text);
        assert.match(text, /^3 implementations /);
      }
    });
  });

  describe(`calls of values with ${server}`, () => {
    const lines = [
      'declare function curry(): { (x: unknown): boolean };',
      'const has = curry();',
      'const also = has;',
      'const isSet = (x: unknown) => has(x) && also(x);',
      'function mixed(then: () => void) {',
      '  function nested() { also(1); }',
      '  then();',
      '  return isSet(1) && has(2);',
      '}',
    ];
    const { lsp } = useWorkbench(() => ({
      files: { 'tsconfig.json': tsconfig(), 'a.ts': `${lines.join('\n')}\nexport {};\n` },
      server,
    }));

    it('are among the outgoing calls, but not those of a parameter or in a nested function', async () => {
      const findCallees = async (symbol: string) =>
        (await lsp({ operation: 'outgoingCalls', symbol })).match(/(?<=const )\w+|^Incomplete.*/gm);
      assert.deepEqual(await findCallees('isSet'), ['has', 'also']);
      assert.deepEqual(await findCallees('mixed'), ['has', 'isSet']);
      assert.match(await lsp({ operation: 'outgoingCalls', symbol: 'mixed' }), /^2 functions /);
    });
  });
}

for (const server of ['ty', 'pyright'] as const) {
  describe(`moving a Python module out of its package with ${server}`, () => {
    const files = {
      'shop/__init__.py': 'from .tax import due\n',
      'shop/rates.py': 'VAT = 2\n',
      'shop/tax.py': 'from .rates import VAT\n\n\ndef due():\n    return VAT\n',
      'main.py': 'import shop.tax\n\nprint(shop.tax.due())\n',
    };
    const { refactor, fixture } = useWorkbench(() => ({ files, server }));

    it('makes relative imports absolute, and updates uses through the package', async () => {
      const text = await refactor({ operation: 'renameFile', filePath: 'shop/tax.py', newPath: 'state/duty.py' });
      assertCleanEdit(text, 'Moved shop/tax.py to state/duty.py, editing 2 files: main.py, shop/__init__.py');
      assert.equal(fixture.workbench.read('shop/__init__.py'), 'from state.duty import due\n');
      assert.match(fixture.workbench.read('state/duty.py'), /^from shop\.rates import VAT\n/);
      assert.equal(fixture.workbench.read('main.py'), files['main.py'].replaceAll('shop.tax', 'state.duty'));
    });
  });
}

describe('the paths of a move', () => {
  const files = {
    'tsconfig.json': tsconfig(),
    'a.ts': 'export const a = 1;\n',
    'lib/use.ts': "export { a } from '../a';\n",
  };
  const { refactor, fixture } = useWorkbench(() => ({ files, server: 'typescript7' }));
  const move = (filePath: string, newPath: string) => refactor({ operation: 'renameFile', filePath, newPath });

  it('refuse a link and a directory as the file', async () => {
    symlinkSync('a.ts', fixture.workbench.file('link.ts'));
    assert.match(await move('link.ts', 'b.ts'), /^Refused: link\.ts is a symbolic link to a\.ts\./);
    fixture.workbench.remove('link.ts');
    // Otherwise the removal stays pending in the next test, which shares the session.
    await fixture.workbench.call('check', {});
    assert.equal(fixture.workbench.read('a.ts'), files['a.ts']);
    assert.equal(await move('lib', 'src'), 'Refused: lib is a directory. Move its files one by one.');
  });

  it('accept a directory as the destination, whether it is new or not', async () => {
    assertCleanEdit(await move('a.ts', 'sub/'), 'Moved a.ts to sub/a.ts, editing 1 file: lib/use.ts');
    assertCleanEdit(await move('sub/a.ts', 'lib'), 'Moved sub/a.ts to lib/a.ts, editing 1 file: lib/use.ts');
    assert.equal(fixture.workbench.read('lib/use.ts'), "export { a } from './a';\n");
    assert.match(await move('lib/a.ts', 'lib/'), /^Refused: `newPath` is where the file is now/);
  });
});
