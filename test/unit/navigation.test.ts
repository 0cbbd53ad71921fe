import assert from 'node:assert/strict';
import path from 'node:path';
import * as fc from 'fast-check';
import { NavigationCache } from '../../src/navigation/cache';
import { splitName } from '../../src/navigation/outline';
import type { Project } from '../../src/navigation/project';
import { FileContent } from '../../src/base/fileContent';
import { type LanguageService, ServerFailure } from '../../src/base/languageService';
import { lspInput, refactorInput } from '../../src/tools/definitions';
import { runQuery } from '../../src/tools/lsp';
import { planRefactoring } from '../../src/tools/refactor';
import { fromUri, isInside, toUri } from '../../src/base/paths';
import { Refusal } from '../../src/base/errors';

const root = path.resolve('/project');
const getUri = (name) => toUri(path.join(root, name));
const createRange = (line, from, to) => ({ start: { line, character: from }, end: { line, character: to } });
const createLocation = (name, line, from, to = from + 1) => ({ uri: getUri(name), range: createRange(line, from, to) });

/** A project in memory, whose server responds with the result of `respond`. Files under `built/` are git-ignored. */
function createMockProject(
  texts: Record<string, string>,
  respond: (method: string, params) => unknown,
  overrides: Partial<LanguageService> = {},
) {
  const getDisplayPath = (file) => path.relative(root, file).replaceAll(path.sep, '/');
  const sources = Object.keys(texts).map((name) => path.join(root, name));
  const resolveInRoot = (name) => {
    const file = fromUri(name) ?? path.resolve(root, name);
    if (!isInside(root, file)) throw new Refusal('outside the workspace');
    return file;
  };
  const queriedFiles: string[] = [];
  const service: LanguageService = {
    name: 'mock',
    kind: 'server',
    supports: () => true,
    open: async () => {},
    waitUntilReady: async () => undefined,
    request: async (method, params) => respond(method, params) as never,
    getDiagnostics: async () => ({ diagnostics: [] }),
    ...overrides,
  };
  const project: Project = {
    cache: new NavigationCache(),
    signal: new AbortController().signal,
    files: {
      getText: (file) => texts[getDisplayPath(file)],
      getCode: (file) => ({
        extension: path.extname(file),
        content: new FileContent(file, texts[getDisplayPath(file)]!),
      }),
      getSourceExtension: (file) => path.extname(file),
      listSources: () => sources,
      listGeneratedSources: () => [],
      listFiles: () => sources,
      listSymlinks: () => [],
      findFilesContaining: async (words) =>
        sources.filter((file) => words.some((word) => texts[getDisplayPath(file)]!.includes(word))),
      getContentHash: () => 1,
      isIgnored: (file) => getDisplayPath(file).startsWith('built/'),
    },
    paths: {
      resolveForRead: resolveInRoot,
      resolveForWrite: resolveInRoot,
      resolveForRemoval: resolveInRoot,
      resolveServerUri: fromUri,
      getDisplayPath: getDisplayPath,
      isOwn: (file) => isInside(root, file),
    },
    resolveImports: async () => [],
    getServerKey: (file) => path.extname(file),
    withService: (file, callback) => (queriedFiles.push(getDisplayPath(file)), callback(service)),
    getDiagnostics: async () => ({ diagnostics: [], incompleteReasons: ['mock published no diagnostics'] }),
  };
  return {
    queriedFiles,
    lsp: async (input) => (await runQuery(project, lspInput.parse(input))).text,
    refactor: (input) => planRefactoring(project, refactorInput.parse(input)),
  };
}

const firstPosition = { filePath: 'a.ts', line: 1, character: 1 };
const references = { operation: 'findReferences', ...firstPosition };

describe('navigation results', () => {
  const texts = { 'a.ts': 'n + n;\n  n;\nlast\n', 'lib/[id]/b.ts': 'n;\r\n', 'built/c.ts': 'n;' };
  const locations = [
    createLocation('lib/[id]/b.ts', 0, 0),
    createLocation('a.ts', 1, 2),
    createLocation('a.ts', 0, 4),
    createLocation('a.ts', 0, 0),
    createLocation('built/c.ts', 0, 0),
  ];
  const { lsp } = createMockProject(texts, () => [...locations, ...locations]);

  it('groups locations by file, shares a line between them, and counts the ignored ones', async () => {
    const text =
      '4 references in 2 files\na.ts\n  1:1\n  1:5 n + n;\n  2:3 n;\nlib/[id]/b.ts\n  1:1 n;\n1 in git-ignored files left out';
    assert.equal(await lsp(references), text);
  });

  it('counts the rows after the page, and gives their offset', async () => {
    assert.match(await lsp({ ...references, limit: 1 }), /\n {2}1:1 n \+ n;\n3 more; pass offset 1 /);
    assert.match(
      await lsp({ ...references, offset: 3 }),
      /^4 references in 2 files\nlib\/\[id\]\/b\.ts\n {2}1:1 n;\n1 in git/,
    );
    assert.match(await lsp({ ...references, offset: 4 }), /Offset 4 is past the last/);
  });

  it('filters by a glob, a file name or a directory', async () => {
    for (const glob of ['lib/**', './lib/', 'b.ts', 'lib/[id]', 'lib\\**']) {
      assert.match(await lsp({ ...references, path: glob }), /^1 reference in 1 file\nlib.*\n.*\n.*\n3 outside /, glob);
    }
  });

  it('shows each line of context once', async () => {
    assert.match(
      await lsp({ ...references, context: 1, path: 'a.ts' }),
      /\na\.ts\n {2}1:1\n {2}1:5 n \+ n;\n {2}2:3 n;\n {2}3\| last\n1 /,
    );
  });

  it('truncates minified lines, and keeps a result under 100,000 characters', async () => {
    const manyLocations = Array.from({ length: 10_000 }, (_, index) => createLocation('a.ts', 0, index * 9));
    const minified = createMockProject(
      { 'a.ts': manyLocations.map((_, index) => `n(${100_000 + index})`).join('') },
      () => manyLocations,
    );
    const text = await minified.lsp({ ...references, limit: 10_000 });
    assert.ok(text.length < 100_000);
    assert.match(text, /\n {2}1:901 ….*n\(100100\).*…\n[^]*\n\d+ more; pass offset \d+ to get them$/);
  });

  it('names the editor as its source, and the reason why it is incomplete', async () => {
    const editor = createMockProject(texts, () => locations, {
      kind: 'editor',
      name: "the editor's CSS",
      waitUntilReady: async () => 'it is indexing',
    });
    assert.match(await editor.lsp(references), /\nSource: the editor's CSS\nIncomplete: it is indexing$/);
  });

  it('does not state that there are no references while the server is loading', async () => {
    const loading = createMockProject({ 'a.ts': 'n;' }, () => [], { waitUntilReady: async () => 'it is indexing' });
    assert.equal(await loading.lsp(references), 'Incomplete: it is indexing');
  });

  it('is incomplete if the server omits even the declaration', async () => {
    const outline = [{ name: 'encode', kind: 12, range: createRange(0, 0, 14) }];
    const loading = createMockProject({ 'a.rs': 'fn encode() {}', 'b.rs': 'use a::encode;' }, (method) =>
      method.endsWith('documentSymbol') ? outline : [],
    );
    const text = await loading.lsp({ operation: 'findReferences', filePath: 'a.rs', symbol: 'encode' });
    assert.match(text, /^Possible: [^]*\nb\.rs\n {2}1:8 use a::encode;\nIncomplete: .*may still be loading/);
  });

  it('counts many possible uses per file, and lists each of them for a `path`', async () => {
    const texts = { 'a.py': 'def n(): ...', 'b.py': 'x.n()\n'.repeat(30), 'c.py': 'y.n()' };
    const { lsp } = createMockProject(texts, (method) => {
      if (method.endsWith('documentSymbol')) return [{ name: 'n', kind: 12, range: createRange(0, 0, 12) }];
      return method.endsWith('references') ? [createLocation('a.py', 0, 4)] : [];
    });
    const input = { operation: 'findReferences', symbol: 'n' };
    assert.match(
      await lsp(input),
      /\nPossible: 31 uses .*, in 2 files\nb\.py\n {2}1:3 x\.n\(\) \(and 29 more in this file\)\nc\.py\n {2}1:3 y\.n\(\)$/,
    );
    assert.equal((await lsp({ ...input, path: 'b.py' })).match(/x\.n\(\)$/gm)?.length, 30);
  });

  it('never reports a file as clean without a complete diagnostic result', async () => {
    assert.equal(
      await lsp({ operation: 'diagnostics', filePath: 'a.ts' }),
      'Incomplete: mock published no diagnostics',
    );
  });

  it('keeps the readable part of a malformed response, and reports it as incomplete', async () => {
    const broken = createMockProject(texts, () => [
      7,
      { uri: getUri('a.ts') },
      { uri: 'jar:/x', range: createRange(0, 0, 1) },
      createLocation('a.ts', 1, 2),
    ]);
    assert.match(
      await broken.lsp(references),
      /^1 reference in 1 file\n.*\n.*\nIncomplete: .*malformed.*not files on this disk$/,
    );
  });

  it('returns a result or a refusal for any server response', async () => {
    const keys =
      'uri range name kind children location from to fromRanges contents changes documentChanges edits title edit'.split(
        ' ',
      );
    const values = [getUri('a.ts'), createRange(0, 0, 1), createRange(9, 5, 0), 'n', createLocation('a.ts', 0, 0)].map(
      (value) => fc.constant(value),
    );
    const responses = fc.anything({
      key: fc.constantFrom(...keys),
      values: [...values, fc.jsonValue({ maxDepth: 1 })],
      maxDepth: 3,
    });
    const property = fc.asyncProperty(
      responses,
      fc.constantFrom(firstPosition, { symbol: 'n' }),
      async (response, target) => {
        const server = createMockProject({ 'a.ts': 'n = class n extends n { n() {} }' }, () => response);
        const calls = [
          ...lspInput.shape.operation.options.map((operation) =>
            server.lsp({ operation, ...target, query: 'n', depth: 2 }),
          ),
          ...refactorInput.shape.operation.options.map((operation) =>
            server.refactor({ operation, ...target, newName: 'm', newPath: 'b.ts', title: 'n' }),
          ),
        ];
        for (const outcome of await Promise.allSettled(calls)) {
          if (
            outcome.status === 'rejected' &&
            !(outcome.reason instanceof Refusal || outcome.reason instanceof ServerFailure)
          )
            throw outcome.reason;
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe('navigation targets', () => {
  const respondWithDeclaration = (method) =>
    method.endsWith('documentSymbol')
      ? [{ name: 'total', kind: 12, range: createRange(0, 0, 19) }]
      : createLocation('a.ts', 0, 9);

  it('queries only the files that may declare a name', async () => {
    const texts = {
      'a.ts': 'function total() {}',
      'b.ts': "import { total } from './a';\nif (total()) {}",
      'c.py': '# total',
      'd.go': 'x := "total"',
    };
    const { lsp, queriedFiles } = createMockProject(texts, respondWithDeclaration);
    assert.equal(
      await lsp({ operation: 'goToDefinition', symbol: 'total' }),
      '1 definition in 1 file\na.ts\n  1:10 function total() {}',
    );
    assert.deepEqual([...new Set(queriedFiles)], ['a.ts']);
  });

  it("reports when another language's server could not be queried", async () => {
    const { lsp } = createMockProject(
      { 'a.ts': 'function total() {}', 'c.py': 'def total(): pass' },
      (method, { textDocument }) => {
        if (textDocument.uri === getUri('c.py')) throw new ServerFailure('absent', 'ty is not installed');
        return respondWithDeclaration(method);
      },
    );
    assert.match(
      await lsp({ operation: 'goToDefinition', symbol: 'total' }),
      /^1 definition[^]*\nIncomplete: ty is not installed$/,
    );
  });

  for (const [input, message] of [
    [{}, /^no target/],
    [{ symbol: 'total', line: 1 }, /needs `filePath`/],
    [{ filePath: 'gone.ts', symbol: 'total' }, /gone\.ts does not exist/],
    [{ filePath: 'a.ts', line: 9, character: 1 }, /ends at line 2/],
    [
      { filePath: 'a.ts', line: 1, character: 2 },
      /^no symbol at a\.ts:1:2.*\n {2}1: function total\(\) \{\}\n.*: total \(1:10\)$/,
    ],
    [{ filePath: 'a.ts', line: 1, character: 9999 }, /total \(1:10\)$/],
    [{ filePath: 'a.ts', line: 2, symbol: 'total' }, /occurs on these lines: 1\./],
    [{ symbol: 'Cart.total' }, /try total alone/],
    [{ symbol: '(*' }, /^no symbol \(\*/],
  ] as const) {
    it(`refuses ${JSON.stringify(input)}`, async () => {
      await assert.rejects(
        createMockProject({ 'a.ts': 'function total() {}\n' }, respondWithDeclaration).lsp({
          operation: 'hover',
          ...input,
        }),
        { message },
      );
    });
  }

  it("splits the servers' forms of a name", () => {
    const labels = ['A.b', '(*A).b', '(A).b', 'A::b', '(*A[T]).b', 'A<T>.b()'];
    assert.deepEqual(
      labels.map(splitName),
      labels.map(() => ['A', 'b']),
    );
    assert.deepEqual(splitName('items.map() callback'), ['items.map() callback']);
  });
});

describe("a server's edits", () => {
  const rename = { operation: 'rename', ...firstPosition, newName: 'm' };
  const createRenameMock = (edit, overrides?) =>
    createMockProject(
      { 'a.ts': 'n;\r\nother;\r\n', 'b.ts': 'b' },
      (method) => (method.endsWith('rename') ? edit : null),
      overrides,
    );
  const createEdit = (...edits) => ({ changes: { [getUri('a.ts')]: edits } });
  const validEdit = { range: createRange(0, 0, 1), newText: 'm' };

  it("keep the file's line ends, and count once when repeated", async () => {
    const edit = { ...validEdit, newText: 'm;\nm' };
    const plan = await createRenameMock(createEdit(edit, edit)).refactor(rename);
    assert.deepEqual(plan.kind === 'changes' && plan.changes.map(({ after }) => after), ['m;\r\nm;\r\nother;\r\n']);
  });

  for (const [fault, edit, message] of [
    [
      'leave the workspace',
      { changes: { [getUri('a.ts')]: [validEdit], [getUri('../x.ts')]: [validEdit] } },
      /outside the workspace/,
    ],
    ['overlap', createEdit(validEdit, { range: createRange(0, 0, 2), newText: 'x' }), /cannot be applied/],
    [
      'were made for other text',
      createEdit({ range: createRange(1, 0, 1), newText: 'm' }),
      /does not fit the text of a\.ts/,
    ],
    ['are malformed', createEdit(validEdit, { newText: 3 }), /malformed/],
    [
      'would overwrite a file',
      { documentChanges: [{ kind: 'rename', oldUri: getUri('a.ts'), newUri: getUri('b.ts') }] },
      /b\.ts exists already/,
    ],
    ['change nothing', null, /cannot rename n/],
  ] as const) {
    it(`are refused when they ${fault}`, () => assert.rejects(createRenameMock(edit).refactor(rename), { message }));
  }

  for (const [before, after] of [
    ["import { n } from './a'; n('n'); // n", "import { m } from './a'; m('n'); // n"],
    ["import { n } from './a'; f({ n });", "import { m as n } from './a'; f({ n });"],
    ["import { n as k } from './a'; k();", "import { m as k } from './a'; k();"],
    ["const { n } = await import('./a'); n();", "const { m: n } = await import('./a'); n();"],
    ["import * as a from './a'; a.n();", "import * as a from './a'; a.m();"],
  ] as const) {
    it(`are completed in a file of another server: ${before}`, async () => {
      const declaration = createLocation('a.ts', 0, 16);
      const { refactor } = createMockProject({ 'a.ts': 'export function n() {}', 'b.mts': before }, (method) => {
        if (method.endsWith('documentSymbol')) return [{ name: 'n', kind: 12, range: createRange(0, 0, 22) }];
        return method.endsWith('rename') ? createEdit({ range: declaration.range, newText: 'm' }) : declaration;
      });
      const plan = await refactor({ ...rename, character: 17 });
      assert.deepEqual(plan.kind === 'changes' && plan.changes.map((change) => change.after), [
        'export function m() {}',
        after,
      ]);
    });
  }

  it('are not requested on an incomplete index', async () => {
    await assert.rejects(
      createRenameMock(createEdit(validEdit), { waitUntilReady: async () => 'it is indexing' }).refactor(rename),
      /could miss uses now: it is indexing/,
    );
  });

  it('are not requested with a bad name', async () => {
    for (const newName of ['a b', 'class', '1st', 'm;'])
      await assert.rejects(
        createRenameMock(createEdit(validEdit)).refactor({ ...rename, newName }),
        /not a valid name/,
      );
  });
});
