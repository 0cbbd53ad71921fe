import assert from 'node:assert/strict';
import { jupyterNotebook } from '../../src/languages/python/notebook';

describe("a notebook's code", () => {
  const cells = [
    { cell_type: 'markdown', source: ['prose'] },
    {
      cell_type: 'code',
      outputs: [{ data: { source: ['output'], cell_type: 'markdown' }, text: '"source": ["}]\\' }],
      source: ['a = "\\\\"\n', 'b = ["\u0001é", target]'],
    },
    { source: 'c = 1\nd = 2', metadata: { source: 'link' }, cell_type: 'code' },
    { cell_type: 'code', source: [] },
  ];
  const notebook = { cells, metadata: { tool: { source: 'x' } } };

  for (const [layout, text] of [
    ['indented', JSON.stringify(notebook, null, 1)],
    ['on one line', JSON.stringify(notebook)],
    ['with CRLF', JSON.stringify(notebook, null, 1).replaceAll('\n', '\r\n')],
  ]) {
    it(`consists of the code cells, and maps to positions in a file ${layout}`, () => {
      const { code, toFilePosition } = jupyterNotebook.extractCode(text);
      assert.equal(code, 'a = "\\\\"\nb = ["\u0001é", target]\nc = 1\nd = 2\n');
      for (const snippet of ['target', 'c = 1', 'd = 2']) {
        const { line, character } = toFilePosition(code.indexOf(snippet));
        assert(text.split('\n')[line].startsWith(snippet, character), snippet);
      }
    });
  }

  it('ends at the truncation of a truncated file', () => {
    const text = JSON.stringify(notebook);
    const extractUntil = (end: number) => jupyterNotebook.extractCode(text.slice(0, end)).code;
    assert.match(extractUntil(text.indexOf('d = 2')), /target]\n$/);
    assert.match(extractUntil(text.indexOf('target]') + 'target]'.length), /^b = .*target/m);
  });
});
