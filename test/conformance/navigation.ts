import type { Case } from './caseContext';

export const navigation: Case[] = [
  {
    // First, so that it meets a server that has just started.
    name: '`findReferences`, cold',
    run: (t) =>
      t.check('lsp', { operation: 'findReferences', symbol: 'area' }, { locations: t.present('area.ref', 'possible') }),
  },
  {
    name: '`Possible:` uses',
    needs: 'possible',
    async run(t) {
      const text = /\nPossible: 1 use.*\n.*loose\.\w+\n {2}2:\d+ return thing\.area\(1, 2\);?$/;
      await t.check('lsp', { operation: 'findReferences', ...t.at('area.use') }, { text });
      await t.check('lsp', { operation: 'incomingCalls', symbol: 'area' }, { text });
    },
  },
  {
    name: '`goToDefinition`',
    async run(t) {
      const { filePath, line } = t.at('area.use');
      for (const target of [
        { symbol: 'area' },
        { symbol: 'area', filePath },
        { symbol: 'area', filePath, line },
        t.at('area.use'),
      ]) {
        await t.check(
          'lsp',
          { operation: 'goToDefinition', ...target },
          { locations: ['area'], text: t.fixture.signature },
        );
      }
      await t.check('lsp', { operation: 'goToDefinition', symbol: 'Square.size' }, { locations: ['Square.size'] });
      await t.check('lsp', { operation: 'goToDefinition', ...t.at('size.use') }, { locations: ['Square.size'] });
    },
  },
  {
    name: 'Ambiguous or empty target',
    async run(t) {
      const text =
        /^Refused: twin is ambiguous.*\n.*geometry.* (function |method geometry\.)twin: .*\n.*shapes.* Other\.twin: .*$/;
      await t.check('lsp', { operation: 'findReferences', symbol: 'twin' }, { text });
      const blank = { ...t.at('value'), character: 1 };
      await t.check(
        'lsp',
        { operation: 'hover', ...blank },
        { text: /^Refused: no symbol at .*\n.*return square.*\n.*square \(.*size \(/ },
      );
    },
  },
  {
    name: '`goToTypeDefinition`',
    run: (t) => t.check('lsp', { operation: 'goToTypeDefinition', ...t.at('value') }, { locations: ['Square'] }),
  },
  {
    name: '`goToImplementation`',
    run: (t) => t.check('lsp', { operation: 'goToImplementation', symbol: 'Shape.size' }, { locations: ['size.impl'] }),
  },
  {
    name: '`hover`',
    run: (t) =>
      t.check(
        'lsp',
        { operation: 'hover', symbol: 'area' },
        { text: /width[^]*height[^]*Width times height|Width times height[^]*width/ },
      ),
  },
  {
    name: '`documentSymbol`',
    async run(t) {
      const text =
        /^\d+ symbols in 1 file\n[^]* Shape\b[^]* Square\b[^]*size\b[^]* Cube\b[^]*(function|method) measure \(to line \d+\): /;
      await t.check('lsp', { operation: 'documentSymbol', filePath: t.at('Shape').filePath }, { text });
      await t.check(
        'lsp',
        { operation: 'documentSymbol', filePath: t.at('report').filePath },
        { text: t.fixture.hasOnlyMethods ? /^4 symbols/ : /^2 symbols/ },
      );
    },
  },
  {
    name: '`workspaceSymbol`',
    async run(t) {
      await t.check('lsp', { operation: 'workspaceSymbol', query: 'countd' }, { locations: ['countdown'] });
      await t.check('lsp', { operation: 'workspaceSymbol', query: 'twin' }, { locations: ['twin'] });
      await t.check('lsp', { operation: 'workspaceSymbol', query: 'Square.size' }, { locations: ['Square.size'] });
    },
  },
  {
    name: '`prepareCallHierarchy`',
    run: (t) => t.check('lsp', { operation: 'prepareCallHierarchy', symbol: 'area' }, { locations: ['area'] }),
  },
  {
    name: '`incomingCalls`',
    async run(t) {
      const operation = 'incomingCalls';
      await t.check(
        'lsp',
        { operation, symbol: 'area' },
        { locations: t.present('area.call', 'possible'), text: /^2 calls[^]* in report: / },
      );
      await t.check(
        'lsp',
        { operation, symbol: 'area', depth: 3 },
        { locations: t.present('callers', 'possible'), text: /\n {2}\S+ in start: / },
      );
      await t.check(
        'lsp',
        { operation, symbol: 'countdown', depth: 5 },
        { locations: ['countdown.call'], text: /\(cycle\)$/ },
      );
    },
  },
  {
    name: '`outgoingCalls`',
    async run(t) {
      await t.check(
        'lsp',
        { operation: 'outgoingCalls', symbol: 'start', depth: 2 },
        { locations: ['report', 'report.calls'] },
      );
      await t.check(
        'lsp',
        { operation: 'outgoingCalls', symbol: 'countdown', depth: 5 },
        { locations: ['countdown'], text: /\(cycle\)$/ },
      );
    },
  },
  {
    name: '`supertypes`',
    run: (t) => t.check('lsp', { operation: 'supertypes', symbol: 'Square' }, { locations: ['Square.super'] }),
  },
  {
    name: '`subtypes`',
    run: (t) => t.check('lsp', { operation: 'subtypes', symbol: 'Shape', depth: 2 }, { locations: ['Shape.sub'] }),
  },
  {
    name: '`readSymbol`',
    async run(t) {
      const text =
        /^\S*geometry\.\w+:\d+-\d+ (function |method geometry\.)area\n(?=[^]*Width times height)[^]*return width \* height;?(\n *\})?$/;
      await t.check('lsp', { operation: 'readSymbol', ...t.at('area.use') }, { text });
      await t.check(
        'lsp',
        { operation: 'readSymbol', symbol: 'Square.size' },
        { text: /^.* Square\.size\n.*size\(.*\n\s+return 4;?(\n\s*\})?$/ },
      );
    },
  },
  {
    name: '`diagnostics`',
    async run(t) {
      await t.check(
        'lsp',
        { operation: 'diagnostics', filePath: t.at('old').filePath },
        { locations: ['old'], text: /error .*absent/ },
      );
      await t.check('lsp', { operation: 'diagnostics', filePath: t.at('area').filePath }, { text: /^No problems in / });
    },
  },
  {
    name: 'Query straight after a file write',
    async run(t) {
      const count = t.marks.filter(({ tag }) => tag === 'area.ref').length;
      await t.check(
        'lsp',
        { operation: 'findReferences', symbol: 'area' },
        { text: new RegExp(`^${count} references`) },
      );
      t.write(t.fixture.extraUse);
      await t.check(
        'lsp',
        { operation: 'findReferences', symbol: 'area' },
        { text: new RegExp(`^${count + 1} references[^]*area\\(5, 6\\)`) },
      );
    },
  },
];
