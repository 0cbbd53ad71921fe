import assert from 'node:assert/strict';
import { escapeMarkdown, toMarkdown } from '../../src/hosts/vscode/chat/markdown';
import { parseTarget, splitWords } from '../../src/hosts/vscode/chat/words';

const createPosition = (file: string, line: number, character: number) => ({ file, line, character });
const listLinks = (markdown: string) =>
  [...markdown.matchAll(/(?<!\\)\]\((file:[^)]*)\)/g)].map(([, target]) => target);

describe('a result in chat', () => {
  it('links each position to the file that heads its group', () => {
    const text = '2 references in 2 files\nsrc/a.ts\n  1:5 let n;\na.ts\n  1:5 n++;';
    const markdown = toMarkdown({
      text,
      locations: [createPosition('/p/src/a.ts', 1, 5), createPosition('/p/a.ts', 1, 5)],
    });
    assert.deepEqual(listLinks(markdown), ['file:///p/src/a.ts#L1,5', 'file:///p/a.ts#L1,5']);
  });

  it('links a path that contains spaces and brackets', () => {
    const markdown = toMarkdown({
      text: 'my app/(auth)/a.ts:3:1 error Bad.',
      locations: [createPosition('/p/my app/(auth)/a.ts', 3, 1)],
    });
    assert.equal(
      markdown,
      '[my app\\/\\(auth\\)\\/a\\.ts\\:3\\:1](file:///p/my%20app/%28auth%29/a.ts#L3,1) error Bad\\.',
    );
  });

  it('does not link a position that is not among the locations', () => {
    assert.deepEqual(
      listLinks(toMarkdown({ text: '/etc/passwd:1:1 error Bad.', locations: [createPosition('/p/a.ts', 1, 1)] })),
      [],
    );
  });

  it('fences source with more backticks than it contains', () => {
    assert.equal(toMarkdown({ text: '  a `` ![x](y)' }), '\u00a0\u00a0``` a `` ![x](y) ```');
  });

  it('escapes every character that could start markup', () => {
    assert.equal(escapeMarkdown('[a](b) <i> *c* & www.d'), '\\[a\\]\\(b\\) \\<i\\> \\*c\\* \\& www\\.d');
  });
});

describe("a slash command's target", () => {
  const cases: [string, object | undefined][] = [
    ['Cart.total', { symbol: 'Cart.total' }],
    ['`total()`', { symbol: 'total' }],
    ['Cart::total', { symbol: 'Cart::total' }],
    ['total src/cart.ts', { symbol: 'total', filePath: 'src/cart.ts' }],
    ['total in "my app/cart.ts":12', { symbol: 'total', filePath: 'my app/cart.ts', line: 12 }],
    ['C:\\app\\cart.ts:12:5', { filePath: 'C:\\app\\cart.ts', line: 12, character: 5 }],
    ['who calls this function', undefined],
  ];
  for (const [prompt, expected] of cases) {
    it(`is read from ${prompt}`, () => {
      const target = parseTarget(splitWords(prompt));
      assert.deepEqual(target && JSON.parse(JSON.stringify(target)), expected);
    });
  }
});
