import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { locateProblems } from '../../src/config/documents';
import { entrySchema } from '../../src/config/schema';
import { PROGRAM, useProjects } from '../support/configuration';

const entry = { command: 'foo-ls', args: ['--stdio'], extensionToLanguage: { '.foo': 'foo' } };
const installed = { '../bin/foo-ls': PROGRAM };

describe('configuration', () => {
  const project = useProjects();
  const openWithEntry = (fields: object) => project({ ...installed, '.lsp.json': { foo: { ...entry, ...fields } } });

  describe('sources', () => {
    it('lets each later source replace an entry of the same name', () => {
      const createSourceEntry = (source: string) => ({ foo: { ...entry, args: [source] } });
      const sources = { userServers: createSourceEntry('user'), workspaceServers: createSourceEntry('workspace') };
      const github = { ...installed, '.github/lsp.json': createSourceEntry('github') };
      const allFiles = { ...github, '.lsp.json': createSourceEntry('lsp') };
      const precedenceCases = [
        project(installed, {
          userServers: { foo: { ...entry, args: ['user'], maxRestarts: 9 } },
          workspaceServers: createSourceEntry('workspace'),
        }),
        project(github, sources),
        project(allFiles, sources),
        project(allFiles, { ...sources, extraServers: createSourceEntry('api') }),
      ].map(({ launch }) => launch('a.foo'));
      assert.deepEqual(
        precedenceCases.map(({ args }) => args[0]),
        ['workspace', 'github', 'lsp', 'api'],
      );
      assert.equal(precedenceCases[0]!.maxRestarts, 3);
    });

    it('applies partial entries to a built-in server in source order', () => {
      const files = { '../opt/pyright': PROGRAM, '.lsp.json': { pyright: { requestTimeout: 5 } } };
      const launch = project(files, (root) => ({
        userServers: { pyright: { command: `${root}/../opt/pyright` } },
      })).launch('a.py');
      assert.deepEqual([launch.name, launch.args, launch.requestTimeout], ['pyright', ['--stdio'], 5]);
    });

    it('keeps no built-in argument in a complete entry of the same name', () => {
      const ty = { command: 'foo-ls', extensionToLanguage: { '.py': 'python' } };
      assert.deepEqual(project({ ...installed, '.lsp.json': { ty } }).launch('a.py').args, []);
    });

    it('applies the documented defaults', () => {
      const { startupTimeout, requestTimeout, shutdownTimeout, diagnosticWaitTimeout, maxRestarts } = openWithEntry(
        {},
      ).launch('a.foo');
      assert.deepEqual(
        [startupTimeout, requestTimeout, shutdownTimeout, diagnosticWaitTimeout, maxRestarts],
        [3e4, 3e4, 2000, 3000, 3],
      );
    });

    it('is immutable after loading', () => {
      const extraServers = { foo: { ...entry, settings: { level: 1 } } };
      const { launch, write, primary } = project(installed, { extraServers });
      extraServers.foo.settings.level = 2;
      write({ '.lsp.json': { bar: { ...entry, extensionToLanguage: { '.bar': 'bar' } } } });
      assert.deepEqual(launch('a.foo').settings, { level: 1 });
      assert.equal(primary('a.bar'), undefined);
    });

    it('reads nothing that an untrusted workspace supplies', () => {
      const files = {
        ...installed,
        '.lsp.json': { foo: entry },
        '.github/lsp.json': '{',
        'plugin/.lsp.json': { foo: entry },
      };
      const sources = {
        trusted: false,
        workspaceServers: { foo: entry },
        plugins: ['plugin'],
        workspacePlugins: ['plugin'],
      };
      const { primary, messages } = project(files, sources);
      assert.deepEqual([primary('a.foo'), messages], [undefined, []]);
    });

    it("applies a workspace folder's files to that root only", () => {
      const files = { ...installed, 'one/.lsp.json': { foo: entry }, 'two/a.foo': '' };
      const { launch, primary, at } = project(files, (root) => ({ roots: [`${root}/one`, `${root}/two`] }));
      assert.equal(launch('one/a.foo').root, at('one'));
      assert.equal(primary('two/a.foo'), undefined);
    });
  });

  describe("other tools' files", () => {
    it('loads Claude Code and Blade fields', () => {
      const claude = {
        transport: 'socket',
        startupTimeout: 120_000,
        shutdownTimeout: 0,
        restartOnCrash: false,
        diagnostics: false,
      };
      const { launch, messages, root } = openWithEntry({
        ...claude,
        priority: 5,
        workspaceFolder: '${CLAUDE_PROJECT_DIR}',
        settings: null,
      });
      const found = launch('deep/a.foo');
      assert.deepEqual([messages, found.root, found.startupTimeout, found.diagnostics], [[], root, 120_000, false]);
    });

    it("translates Copilot CLI's fields and variables", () => {
      const env = { A: '${TOKEN}', B: '${NOT_SET:-else}', C: '${NOT_SET}', D: '${env:TOKEN}$&' };
      const foo = {
        command: 'foo-ls',
        fileExtensions: { '.foo': 'foo' },
        rootUri: 'web',
        cwd: 'web/src',
        requestTimeoutMs: 90_000,
        env,
      };
      const files = { ...installed, 'web/src/a.foo': '', '.github/lsp.json': { lspServers: { foo } } };
      const { launch, at } = project(files, {}, { env: { TOKEN: 's3cret' } });
      const found = launch('web/src/a.foo');
      assert.deepEqual([found.root, found.cwd, found.requestTimeout], [at('web'), at('web/src'), 90_000]);
      assert.deepEqual([found.env.A, found.env.B, found.env.C, found.env.D], ['s3cret', 'else', '', 's3cret$&']);
      assert(found.secrets.includes('s3cret') && found.secrets.includes('else'));
    });

    const validText = JSON.stringify({ foo: entry }, null, 2);
    const spellings = {
      'comments and trailing commas': `// mine\n${validText.replace('"--stdio"', '/* x */ "--stdio",')}`,
      'a BOM and CRLF': `\uFEFF${validText.replaceAll('\n', '\r\n')}`,
      'UTF-16': Buffer.from(`\uFEFF${validText}`, 'utf16le'),
      'a wrapper and a schema': { $schema: 'x', lspServers: { foo: entry } },
      'spaces around the command': { foo: { ...entry, command: ' foo-ls ' } },
      'a schema': { $schema: 'x', foo: entry },
    };
    for (const [name, text] of Object.entries(spellings)) {
      it(`reads a file with ${name}`, () => {
        const { launch, messages } = project({ ...installed, '.lsp.json': text });
        assert.deepEqual([launch('a.foo').args, messages], [['--stdio'], []]);
      });
    }

    it('matches file types with or without a dot, in any case unless two differ only by it', () => {
      const extensionToLanguage = { foo: 'a', '.q': 'b', '.Q': 'c', '*.BAR': 'd', '.t.foo': 'e', Foofile: 'f' };
      const { getLanguageId: languageOf } = openWithEntry({ extensionToLanguage }).launch('x.FOO');
      const names = ['x.FOO', 'x.q', 'x.Q', 'x.bar', 'x.t.foo', 'dir/Foofile', 'foo', 'x.foo.txt'];
      assert.deepEqual(names.map(languageOf), ['a', 'b', 'c', 'd', 'e', 'f', undefined, undefined]);
    });
  });

  describe('plugins', () => {
    const manifest = '../plugin/.claude-plugin/plugin.json';
    const createPluginFiles = (files: Record<string, string | object>) =>
      project({ ...installed, ...files }, (root) => ({ plugins: ['../plugin'], pluginData: `${root}/data` }));

    it('names servers after the plugin, and takes a map, a path or a list of both', () => {
      const other = { bar: { ...entry, extensionToLanguage: { '.bar': 'bar' } } };
      for (const lspServers of [{ foo: entry, ...other }, './all.json', ['./foo.json', other]]) {
        const files = {
          '../plugin/all.json': { foo: entry, ...other },
          '../plugin/foo.json': { lspServers: { foo: entry } },
        };
        const { launch } = createPluginFiles({ ...files, [manifest]: { name: 'kit', lspServers } });
        assert.deepEqual([launch('a.foo').name, launch('a.bar').name], ['plugin:kit:foo', 'plugin:kit:bar']);
      }
    });

    it('substitutes its variables', () => {
      const args = ['${BLADE_PLUGIN_ROOT}/x', '${CLAUDE_PLUGIN_DATA}', '${CLAUDE_PROJECT_DIR}', '--n=${user_config.n}'];
      const { launch, at, root } = createPluginFiles({
        '../plugin/ls': PROGRAM,
        '../plugin/.lsp.json': { foo: { ...entry, command: '${CLAUDE_PLUGIN_ROOT}/ls', args } },
        [manifest]: { name: 'kit', userConfig: { n: { type: 'number', default: 4 } } },
      });
      assert.equal(launch('a.foo').program, at('../plugin/ls'));
      assert.deepEqual(launch('a.foo').args, [at('../plugin/x'), at('data/kit'), root, '--n=4']);
    });

    for (const fields of [
      { command: '${CLAUDE_PLUGIN_ROOT}/../bin/foo-ls' },
      { command: '../bin/foo-ls' },
      { args: ['--config=${CLAUDE_PLUGIN_ROOT}/a/../../b'] },
      { env: { LIB: '${CLAUDE_PLUGIN_ROOT}/lib:${CLAUDE_PLUGIN_ROOT}/..' } },
    ]) {
      it(`refuses ${JSON.stringify(fields)}, which resolves outside the plugin`, () => {
        assert.match(
          createPluginFiles({ '../plugin/.lsp.json': { foo: { ...entry, ...fields } } }).getUnavailableServer('a.foo')
            .cause,
          /leads out of the plugin/,
        );
      });
    }

    it('follows no path or link from the manifest out of the plugin', () => {
      const outer = project({
        'outside.json': { foo: entry },
        'kit/.claude-plugin/plugin.json': { lspServers: ['../outside.json', 'link'] },
      });
      symlinkSync(outer.at('outside.json'), outer.at('kit/link'));
      const { messages, primary } = project(installed, { plugins: [outer.at('kit')] });
      assert.deepEqual(
        messages.map((message) => /leads out of the plugin/.test(message)),
        [true, true],
      );
      assert.equal(primary('a.foo'), undefined);
    });

    it('reports a missing directory, and an option with no value', () => {
      assert.match(createPluginFiles({}).messages[0]!, /^user settings: The plugin directory .* does not exist/);
      const { messages } = createPluginFiles({
        '../plugin/.lsp.json': { foo: { ...entry, args: ['${user_config.key}'] } },
      });
      assert.match(messages[0]!, /user_config.key} has no default/);
    });
  });

  describe('errors', () => {
    const cases: [object, string][] = [
      [{ comand: 'x' }, 'unknown field "comand" (did you mean "command"?)'],
      [{ Startup_Timeout: 1 }, 'unknown field "Startup_Timeout" (did you mean "startupTimeout"?)'],
      [{ filetypes: [] }, 'unknown field "filetypes" (did you mean "extensionToLanguage"?)'],
      [{ bash: 'foo-ls' }, '"bash" launch strings are not run; give "command" and "args"'],
      [{ args: '--stdio' }, '"args" must be a list, not a string'],
      [{ args: ['a', 2] }, 'item 2 in "args" must be a string'],
      [{ enabled: 'false' }, '"enabled" must be true or false, not a string'],
      [{ role: 'lint' }, '"role" must be "primary" or "linter" or "checker"'],
      [{ env: { KEY: 12345 } }, '"KEY" in "env" must be a string'],
      [{ command: ' ' }, '"command" must not be empty'],
      [
        { extensionToLanguage: { '.a,.b': 'x' } },
        '".a,.b" in "extensionToLanguage" must be one extension or file name',
      ],
      [{ rootUri: '.', workspaceFolder: '.' }, '"rootUri" and "workspaceFolder" mean the same; keep one'],
      [
        { command: '${CLAUDE_PLUGIN_ROOT}/x' },
        '${CLAUDE_PLUGIN_ROOT} is set only in a directory listed in sightline.plugins',
      ],
    ];
    for (const [fields, message] of cases) {
      it(`reports: ${message}`, () =>
        assert.deepEqual(openWithEntry(fields).messages, [`.lsp.json: "foo" is disabled: ${message}.`]));
    }

    it('disables only that entry, reports its line, and gives the cause for its files', () => {
      const text = `\uFEFF{\r\n"good": ${JSON.stringify(entry)},\r\n"bad": {"extensionToLanguage": {".bar": "bar"},\r\n  "comand": "x"}}`;
      const { configuration, launch, getUnavailableServer } = project({ ...installed, '.lsp.json': text });
      assert.equal(launch('a.foo').name, 'good');
      assert.match(getUnavailableServer('a.bar').cause, /^\.lsp\.json: unknown field "comand"/);
      const ranges = locateProblems(configuration.problems).map(({ range }) => range);
      assert.deepEqual(ranges, [{ start: { line: 3, character: 2 }, end: { line: 3, character: 10 } }]);
    });

    it('uses nothing of a file with a syntax error', () => {
      const { messages, getUnavailableServer } = project({
        ...installed,
        '.lsp.json': `{"foo": ${JSON.stringify(entry)}\n"bar": {}}`,
      });
      assert.deepEqual(messages, ['.lsp.json: Not valid JSON (comma expected on line 2), so none of it is used.']);
      assert.match(getUnavailableServer('a.foo').cause, /^\.lsp\.json:2:1: Not valid JSON/);
    });

    it('suggests the built-in server that a partial entry was meant for', () => {
      assert.match(
        project({ '.lsp.json': { pyrigth: { priority: 1 } } }).messages[0]!,
        /needs "command".*built-in server "pyright"/,
      );
      assert.match(project({ '.lsp.json': { Gopls: { enabled: false } } }).messages[0]!, /built-in server "gopls"/);
    });

    it('refuses a root outside the workspace, and a command with its arguments in it', () => {
      assert.match(
        openWithEntry({ workspaceFolder: '..' }).getUnavailableServer('a.foo').cause,
        /outside the workspace/,
      );
      assert.match(
        openWithEntry({ command: 'foo-ls --stdio' }).getUnavailableServer('a.foo').remedy,
        /Move the arguments/,
      );
    });

    it('treats names from Object.prototype as any other', () => {
      const { launch, messages } = project({
        ...installed,
        '.lsp.json': `{"__proto__": ${JSON.stringify(entry)}, "b": {"constructor": 1}}`,
      });
      assert.equal(launch('a.foo').name, '__proto__');
      assert.match(messages.join(), /unknown field "constructor"/);
    });
  });

  describe('limits', () => {
    const createRecord = (count: number, key: (index: number) => string, value: unknown) =>
      Object.fromEntries(Array.from({ length: count }, (_, index) => [key(index), value]));
    const createJsonOfSize = (bytes: number) => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) });
    const limits: [string, number, (size: number) => unknown][] = [
      ['args', 128, (size) => Array(size).fill('a')],
      ['extensionToLanguage', 64, (size) => createRecord(size, (index) => `.e${index}`, 'e')],
      ['rootMarkers', 64, (size) => Array(size).fill('a')],
      ['env', 256 * 1024, createJsonOfSize],
      ['settings', 256 * 1024, createJsonOfSize],
      ['initializationOptions', 256 * 1024, createJsonOfSize],
      ['priority', 1000, (size) => size],
      ['priority', 1000, (size) => -size],
      ['startupTimeout', 600_000, Number],
      ['requestTimeout', 600_000, Number],
      ['requestTimeoutMs', 600_000, Number],
      ['shutdownTimeout', 60_000, Number],
      ['diagnosticWaitTimeout', 60_000, Number],
      ['maxRestarts', 10, Number],
    ];
    for (const [field, limit, make] of limits) {
      it(`accepts ${field} up to its limit and no further`, () => {
        const getMessages = (size: number) =>
          project({}, { userServers: { foo: { ...entry, [field]: make(size) } } }).messages;
        for (const size of [limit - 1, limit]) assert.deepEqual(getMessages(size), []);
        for (const size of [limit + 1, limit * 100])
          assert.match(getMessages(size).join('\n'), new RegExp(`^.*"${field}" must .*at (most|least).*$`));
      });
    }

    it('accepts 64 servers, and reports the rest once', () => {
      const loadServers = (count: number) =>
        project({}, { userServers: createRecord(count, (index) => `s${index}`, entry) });
      assert.deepEqual(loadServers(64).messages, []);
      const { messages, configuration } = loadServers(10_000);
      assert.deepEqual(messages, [
        'user settings: At most 64 servers can be configured. "s64" and those after it are ignored.',
      ]);
      assert.equal(configuration.scopes[0]!.servers.filter(({ origin }) => origin).length, 64);
    });

    it('accepts a name of 128 characters, and a list of 64 plugins', () => {
      const getNameMessages = (length: number) =>
        project({}, { userServers: { ['n'.repeat(length)]: entry } }).messages.join();
      const getPluginMessages = (count: number) =>
        project({ 'p/.lsp.json': {} }, { plugins: Array(count).fill('p') }).messages.join();
      assert.deepEqual([getNameMessages(128), getPluginMessages(64)], ['', '']);
      for (const length of [129, 100_000])
        assert.match(getNameMessages(length), /must be one line of 1 to 128 characters/);
      for (const count of [65, 10_000]) assert.match(getPluginMessages(count), /at most 64 directories/);
    });

    it('refuses a file that is huge, too deeply nested, binary or a FIFO', () => {
      const getMessage = (content: string) => project({ '.lsp.json': content }).messages.join();
      assert.equal(getMessage(`{}${' '.repeat(1024 * 1024 - 2)}`), '');
      assert.match(getMessage(`{}${' '.repeat(1024 * 1024)}`), /over the limit of 1 MiB/);
      assert.match(getMessage(`{}${' '.repeat(50 * 1024 * 1024)}`), /over the limit/);
      assert.match(getMessage('['.repeat(500_000)), /nested too deeply/);
      assert.match(getMessage('\0\0'), /binary/);
      const { at } = project({});
      execFileSync('mkfifo', [at('.lsp.json')]);
      assert.match(project({}, { roots: [at('.')] }).messages.join(), /not a regular file/);
    });
  });

  describe('fuzzing', () => {
    const assertUsable = ({ configuration, primary, router, at }: ReturnType<typeof project>) => {
      for (const { message, range } of locateProblems(configuration.problems))
        assert(message.length < 500 && range.start.line >= 0);
      for (const file of ['a.foo', 'a.py', 'a.ts'])
        assert(primary(file)?.kind !== 'found' || router.isSource(at(file)));
    };

    it('gives any entry either a server or a reason', () => {
      const value = fc.oneof(
        fc.jsonValue({ maxDepth: 2 }),
        fc.string({ unit: 'binary' }),
        fc.constantFrom('${', '/', '..', '*(', '~/'),
      );
      const fields = fc.dictionary(
        fc.constantFrom(...Object.keys(entrySchema.shape)),
        fc.oneof(value, fc.array(value)),
        { maxKeys: 2 },
      );
      const property = fc.property(fields, fc.constantFrom('foo', 'ty', 'typescript'), (changed, name) => {
        const loaded = project({ ...installed, '.lsp.json': { [name]: { ...entry, ...changed } } });
        assertUsable(loaded);
        const isRerouted = changed.enabled === false || 'extensionToLanguage' in changed;
        assert(isRerouted || loaded.primary('a.foo') !== undefined);
      });
      fc.assert(property, { seed: 5, numRuns: 300 });
    });

    it('handles corrupted text', () => {
      const validText = JSON.stringify({ lspServers: { foo: { ...entry, env: { A: 'b' } } } }, null, 1);
      const splice = fc.tuple(
        fc.nat(validText.length),
        fc.nat(12),
        fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n0a\uFEFF'), maxLength: 4 }),
      );
      const property = fc.property(fc.array(splice, { maxLength: 3 }), (splices) => {
        const corruptedText = splices.reduce(
          (text, [offset, length, insertedText]) => text.slice(0, offset) + insertedText + text.slice(offset + length),
          validText,
        );
        assertUsable(project({ ...installed, '.lsp.json': corruptedText }));
      });
      fc.assert(property, { seed: 5, numRuns: 300 });
    });
  });
});
