import assert from 'node:assert/strict';
import {
  findDeclaredName,
  findFirstLine,
  findVariableEndLine,
  formatSignature,
} from '../../src/navigation/declarationText';
import { listOccurrences } from '../../src/navigation/occurrences';
import { SourceFile } from '../../src/navigation/sourceFile';

/** Each occurrence of `n` as `role`, `receiver.role` or `role()`. */
async function describeOccurrences(file, text) {
  const occurrences = await listOccurrences(await new SourceFile(file, text).parse(), 'n');
  return occurrences
    .map(({ role, receiver, isCall }) => `${receiver === undefined ? '' : `${receiver}.`}${role}${isCall ? '()' : ''}`)
    .join(' ');
}

/** Removes the `|` that marks a position. */
function createMarkedSource(file, markedText) {
  const source = new SourceFile(file, markedText.replace('|', ''));
  return { source, position: source.document.positionAt(markedText.indexOf('|')) };
}

describe('occurrences of a name', () => {
  for (const [file, text, expected] of [
    ['a.ts', "n('n \\' n', `n ${n} n`, /'n/, n) /* n */ + 'n' // n\r\nn", 'use() use use use'],
    ['a.ts', 'const s = `${`}`} n`; a / n / b; "😀"; n<T>(); new a.b.n(); f()?.n!()', 'use use() b.use() .use()'],
    ['a.tsx', "<p>it's n {n}</p>; n()", 'use use()'],
    ['a.ts', "import n, * as m from 'n'; export { n }; export * as n from 'n'", 'import import import'],
    [
      'a.js',
      "const { a: n } = require('n'); const { n } = await import('n'), { b = n } = require('b')",
      'import import use',
    ],
    [
      'a.ts',
      'function n(n) {} class A { n() { this.n = { n: n } } }',
      'declaration binding binding this.binding binding use',
    ],
    [
      'a.vue',
      "<p>n {{ n() }}</p>\n<script>\n// n\nimport n from 'a'\n</script>\n<i>n</i>",
      'unknown unknown() import unknown',
    ],
    ['a.py', 'n(f"n {n}", """n\n"n" """) # n\nn // n', 'use() use use use'],
    [
      'a.py',
      'from a import (b,\n  n)\nif a: import n\ndef n(n=n): self.n, b = f(n=1)',
      'import import declaration binding use self.binding binding',
    ],
    ['a.go', 'package p\nfunc (r T) n() { n := `n`; p.n[int](T{n: n}) } // n', 'binding binding p.use() binding use'],
    [
      'a.c',
      '#include <n.h>\n#define M n(1)\nint n(void);\n#if 0\nint f() { p->n("n"); }\n#endif',
      'unknown() binding p.use()',
    ],
    ['a.cpp', 'struct n {}; struct n v; void A::n() { B::n<int>(R"(")n)"); }', 'declaration use A.binding B.use()'],
    ['a.rs', 'fn n() { a.n; nn } // n', 'declaration a.use'],
    ['a.zig', 'fn n() { a.n; nn } // n', 'unknown() .unknown unknown'],
  ]) {
    it(`are classified in ${file}: ${JSON.stringify(text)}`, async () => {
      assert.equal(await describeOccurrences(file, text), expected);
    });
  }

  it('are found in code with syntax errors', async () => {
    for (const file of ['a.ts', 'a.py', 'a.go', 'a.c'])
      assert.equal((await describeOccurrences(file, 'n(( ] n = = n')).split(' ').length, 3, file);
  });
});

describe('the extent of a declaration', () => {
  for (const [title, file, text, expectedLine] of [
    ['code after a comment', 'a.ts', '/** a */ export function a() {}\n|const b = 1;', 1],
    ['code after a decorator', 'a.ts', 'class A {\n  @input() a = 1;\n  |b = 2;\n}', 2],
    ['a continued product', 'a.ts', 'const a = 2\n  * 3;\n|const b = 1;', 2],
    ['a comment after code', 'a.ts', 'a(); /* a\n * a */\n|const b = 1;', 2],
    ['a string that looks like a comment', 'a.py', 'a = """\n# a"""\n|b = 1', 2],
    ['a pointer assignment', 'a.c', 'void f(int *p) {\n  *p = 1;\n  |int b;\n}', 2],
    ['a comment before a blank line', 'a.go', 'package p\n// a\n\n// b\n|var b = 1', 3],
    ['a block comment without asterisks', 'a.ts', 'a();\r\n/*\r\n  b\r\n\r\n*/\r\n// b\r\n|const b = 1;', 1],
    ['a decorator on several lines', 'a.py', 'a()\n# b\n@b(\n  1,\n)\n|def b(): ...', 1],
    ['a comment at the start of the file', 'a.ts', '// b\nexport |const b = 1;', 0],
  ] as const) {
    it(`starts at line ${expectedLine} below ${title}`, async () => {
      const { source, position } = createMarkedSource(file, text);
      assert.equal(findFirstLine(await source.parse(), position), expectedLine);
    });
  }

  it("ends with a variable's initializer", async () => {
    for (const text of ['|a = """\n(\n"""\nb = 1', '|a = 1 + \\\n  2 + \\\n  3\nb = 1', '|a = [\n  ")",\n]\nb = 1']) {
      const { source, position } = createMarkedSource('a.py', text);
      assert.equal(findVariableEndLine(await source.parse(), position), 2, text);
    }
  });

  it('has its name after a decorator or a receiver type of the same name', async () => {
    for (const [file, text] of [
      ['a.py', '@n.setter(\n  n)\ndef |n(self): ...'],
      ['a.go', 'package p\nfunc (r *n) |n() {}'],
    ]) {
      const { source, position } = createMarkedSource(file, text);
      const range = { start: source.document.positionAt(0), end: source.document.positionAt(Infinity) };
      assert.deepEqual(await findDeclaredName(source, 'n', range), position);
    }
  });

  for (const [file, text, expected] of [
    ['a.ts', 'function |f(\n  a = "(",\n  b,\n): void {\n  g();\n}', 'function f(a = "(", b): void {'],
    ['a.ts', 'const |f = wrap(() => {\n  g();\n});', 'const f = wrap(() => {'],
    ['a.py', 'def |f(a="("):\n    g()\n', 'def f(a="("):'],
    ['a.c', 'int |f(int a,\r\n      int b) {\r\n  g();\r\n}', 'int f(int a, int b) {'],
  ]) {
    it(`has the signature ${expected}`, async () => {
      const { source, position } = createMarkedSource(file, text);
      assert.equal(await formatSignature(source, position), expected);
    });
  }
});

describe('the bases in a type heading', () => {
  for (const [file, text] of [
    ['a.ts', 'class A<T extends { a: X }> extends m.B<Y> /* Z */ implements C<() => Z> {}'],
    ['a.ts', 'interface A<T = X> extends m.B<Y>, C {}'],
    ['a.py', 'class A[T: X](m.B[Y], C, metaclass=m.Z): ...'],
    ['a.cpp', 'class X; template <class T> class A final : public m::B<Y>, private C {};'],
  ] as const) {
    it(`are B and C in ${text}`, async () => {
      const { root, support } = await new SourceFile(file, text).parse();
      const headings = support!.listTypeHeadings!(root).map(({ name, bases }) =>
        [name, ...bases].map((node) => node!.text),
      );
      assert.deepEqual(headings, [['A', 'B', 'C']]);
    });
  }
});
