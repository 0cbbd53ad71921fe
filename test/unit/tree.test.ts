import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { FileContent } from '../../src/base/fileContent';
import { FIXED_ENTRIES_PER_POLL, ROTATING_ENTRIES_PER_POLL } from '../../src/workspace/directoryPoller';
import { Snapshot, SourceList } from '../../src/workspace/snapshot';
import { FileStore } from '../../src/workspace/store';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { waitUntil } from '../support/wait';

for (const watchMode of ['events', 'scan']) {
  describe(`change detection in ${watchMode} mode`, () => {
    async function withStore(files, test, setupCommand?: string) {
      const root = writeFiles(createTemporaryDirectory(), files);
      const run = (command: string) => execSync(command, { cwd: root, stdio: 'pipe' });
      if (setupCommand) run(setupCommand);
      const store = new FileStore(
        { getUnsavedTexts: () => new Map(), takeTypedFiles: () => new Set() },
        () => 'utf8',
        watchMode,
      );
      const batches = [];
      store.subscribe((batch) => batches.push(batch));
      await store.track([root], () => true);
      await store.packageWatcher.settled;
      const refresh = async () => {
        await store.refresh();
        await store.packageWatcher.settled;
        return batches.splice(0)[0] ?? { disk: [], packages: [] };
      };
      const sourceList = new SourceList(store, [root], (file) => /\.(ts|js|py)$/.test(file));
      const createSnapshot = () => Snapshot.create(store, sourceList, 'disk');
      const toNames = (paths) => paths.map((file) => path.relative(root, file));
      const listSources = () => toNames(createSnapshot().listSources());
      try {
        await test({ root, store, refresh, run, createSnapshot, toNames, listSources });
      } finally {
        store.dispose();
        rmSync(root, { recursive: true });
      }
    }

    it('reports exactly the files that differ, with their earlier text, immediately after any writes, moves and removals', async () => {
      const directory = fc.constantFrom('a', 'b', 'a/c', 'b/c');
      const action = fc.oneof(
        fc.record({ write: directory, name: fc.constantFrom('x.ts', 'y.ts'), text: fc.constantFrom('1', '2', '3') }),
        fc.record({
          remove: fc.oneof(
            directory,
            directory.map((parent) => `${parent}/x.ts`),
          ),
        }),
        fc.record({ from: directory, to: directory }),
      );
      const property = fc.asyncProperty(fc.array(fc.array(action, { maxLength: 5 }), { maxLength: 6 }), (rounds) =>
        withStore({ 'a/x.ts': '1' }, async ({ root, store, refresh }) => {
          const sources = new SourceList(store, [root], () => true);
          const toAbsolutePath = (name) => path.join(root, name);
          const readSources = () =>
            new Map(
              readdirSync(root, { recursive: true })
                .filter((name) => name.endsWith('.ts'))
                .map((name) => [toAbsolutePath(name), readFileSync(toAbsolutePath(name), 'utf8')]),
            );
          for (const actions of rounds) {
            const before = readSources();
            for (const { write, name, text, remove, from, to } of actions) {
              if (write) writeFiles(root, { [`${write}/${name}`]: text });
              else if (remove) rmSync(toAbsolutePath(remove), { recursive: true, force: true });
              else if (
                existsSync(toAbsolutePath(from)) &&
                !existsSync(toAbsolutePath(to)) &&
                existsSync(path.dirname(toAbsolutePath(to))) &&
                !to.startsWith(from)
              )
                renameSync(toAbsolutePath(from), toAbsolutePath(to));
            }
            const after = readSources();
            const modifiedFiles = [...new Set([...before.keys(), ...after.keys()])].filter(
              (file) => before.get(file) !== after.get(file),
            );
            const reported = (await refresh()).disk.map((change) => [
              change.file,
              change.before.getText(),
              change.exists,
            ]);
            assert.deepEqual(
              reported.sort(),
              modifiedFiles.map((file) => [file, before.get(file) ?? null, after.has(file)]).sort(),
            );
            assert.deepEqual(sources.sources.listFiles(), [...after.keys()].sort());
          }
        }),
      );
      await fc.assert(property, { seed: 9, numRuns: 250 });
    });

    it('reports every change after the kernel event queue overflows', () =>
      withStore({ 'a.ts': '', 'b.ts': '', 'last.ts': '' }, async ({ root, refresh }) => {
        for (let count = 0; count < 10_000; count++) writeFiles(root, { 'a.ts': `${count}`, 'b.ts': `${count}` });
        writeFiles(root, { 'last.ts': 'changed' });
        assert.deepEqual((await refresh()).disk.map(({ file }) => path.basename(file)).sort(), [
          'a.ts',
          'b.ts',
          'last.ts',
        ]);
      }));

    it('follows .gitignore as it changes, with CRLF and a BOM', () =>
      withStore(
        {
          '.gitignore': '\uFEFFout/\r\n*.gen.ts\r\n',
          'src/.gitignore': '!kept.gen.ts',
          'out/a.ts': '',
          'src/b.gen.ts': '',
          'src/kept.gen.ts': '',
        },
        async ({ root, store, refresh }) => {
          const listIgnored = () =>
            [...store.tree.files]
              .filter(([, file]) => file.ignored)
              .map(([file]) => path.basename(file))
              .sort();
          assert.deepEqual(listIgnored(), ['a.ts', 'b.gen.ts']);
          writeFiles(root, { '.gitignore': '*.gen.ts' });
          await refresh();
          assert.deepEqual(listIgnored(), ['b.gen.ts']);
        },
      ));

    it('lists files that git tracks although an ignore rule matches them', () =>
      withStore(
        {
          '.gitignore': 'build\n*.gen.ts\n',
          'a.ts': '',
          'src/build/deep/tracked.js': '1',
          'src/build/other.js': '',
          'ü b.gen.ts': '',
        },
        async ({ root, refresh, run, listSources, toNames }) => {
          assert.deepEqual(listSources(), ['a.ts', 'src/build/deep/tracked.js']);
          writeFiles(root, { 'src/build/deep/tracked.js': '2' });
          assert.deepEqual(
            (await refresh()).disk.filter(({ ignored }) => !ignored).map(({ before }) => before.getText()),
            ['1'],
          );

          run('git add -f "ü b.gen.ts"');
          const added = (await refresh()).disk.filter(({ ignored }) => !ignored);
          assert.deepEqual([toNames(added.map(({ file }) => file)), added[0].before], [['ü b.gen.ts'], undefined]);
          run('git rm -qf --cached src/build/deep/tracked.js');
          await refresh();
          assert.deepEqual(listSources(), ['a.ts', 'ü b.gen.ts']);

          writeFiles(root, { '.gitignore': '*.ts\n*.js\n' });
          await refresh();
          assert.deepEqual(listSources(), ['a.ts', 'ü b.gen.ts']);
        },
        'git init -q && git add -f a.ts src/build/deep/tracked.js',
      ));

    it('applies core.excludesFile and info/exclude, also to a repository that is created later', () =>
      withStore(
        { excludes: 'global*.ts\n', 'global1.ts': '', 'global2.ts': '', 'local.ts': '' },
        async ({ refresh, run, listSources }) => {
          run(
            'git init -q && git config core.excludesFile "$PWD/excludes" && echo local.ts >> .git/info/exclude && git add -f global2.ts',
          );
          await refresh();
          assert.deepEqual(listSources(), ['global2.ts']);
        },
      ));

    it('reports a link whenever its target changes, moves, is deleted or is created', () =>
      withStore(
        { 'lib/b.ts': '1', 'other.ts': 'other' },
        async ({ root, refresh, run, listSources, createSnapshot, toNames }) => {
          const getLinkEvents = async (command: string) => {
            run(command);
            const events = (await refresh()).disk.filter(({ file }) => /(link|chain)\.ts$/.test(file));
            return events.map(({ before, exists, ignored }) => [before.getText(), exists, ignored]);
          };
          const forBothLinks = (before, exists) => Array(2).fill([before, exists, false]);
          assert.deepEqual(listSources(), ['lib/b.ts', 'other.ts']);
          assert.deepEqual(toNames(createSnapshot().listSymlinks()).sort(), ['chain.ts', 'link.ts']);
          assert.deepEqual(await getLinkEvents('printf 2 > lib/b.ts'), forBothLinks('1', true));
          assert.deepEqual(await getLinkEvents('true'), []);
          assert.deepEqual(await getLinkEvents('mv lib moved'), forBothLinks('2', false));
          assert.deepEqual(await getLinkEvents('mv moved lib'), forBothLinks(null, true));
          assert.deepEqual(await getLinkEvents('ln -sf other.ts link.ts'), forBothLinks('2', true));
          assert.deepEqual(await getLinkEvents('rm link.ts'), forBothLinks('other', false));
          const outside = writeFiles(createTemporaryDirectory(), { 'c.ts': '3' });
          assert.deepEqual(await getLinkEvents(`ln -s ${outside}/c.ts ${root}/link.ts`), forBothLinks(null, true));
          assert.deepEqual(await getLinkEvents(`rm -r ${outside}`), forBothLinks('3', false));
        },
        'ln -s lib/b.ts link.ts && ln -s link.ts chain.ts',
      ));

    it('lists and searches scripts and notebooks as sources', () => {
      const createNotebook = (source: string) =>
        JSON.stringify({ cells: [{ cell_type: 'code', outputs: ['in_output'], source }] }, null, 1);
      return withStore(
        {
          'a.py': 'target',
          tool: '#!/usr/bin/env python3\r\ntarget',
          notes: 'target',
          'n.ipynb': `\uFEFF${createNotebook('x\ntarget')}`,
        },
        async ({ root, refresh, createSnapshot, listSources, toNames }) => {
          const [tool, notebook] = ['tool', 'n.ipynb'].map((name) => path.join(root, name));
          const snapshot = createSnapshot();
          assert.deepEqual(toNames(await snapshot.findFilesContaining(['target'])), ['a.py', 'n.ipynb', 'tool']);
          assert.deepEqual(await snapshot.findFilesContaining(['in_output']), []);
          assert.deepEqual(
            [tool, notebook].map((file) => snapshot.getCode(file).extension),
            ['.py', '.py'],
          );
          assert.deepEqual(snapshot.getCode(notebook).toFilePosition({ line: 1, character: 0 }), {
            line: 7,
            character: 17,
          });
          const overlay = new Map([[tool, new FileContent(tool, 'text')]]);
          assert.deepEqual(toNames(snapshot.withOverlay(overlay).listSources()), ['a.py', 'n.ipynb']);

          writeFiles(root, { tool: 'text', notes: '#!/usr/bin/env node\n', 'n.ipynb': createNotebook('changed') });
          await refresh();
          assert.deepEqual(listSources(), ['a.py', 'n.ipynb', 'notes']);
          assert.equal(createSnapshot().getCode(notebook).content.getText(), 'changed\n');
          assert.equal(snapshot.getSourceExtension(tool), '.py');
        },
      );
    });

    it('reports installed packages, and not their files', () =>
      withStore(
        {
          'node_modules/@scope/old/package.json': '{}',
          '.venv/pyvenv.cfg': '',
          '.venv/lib/python3.12/site-packages/old.py': '',
        },
        async ({ root, refresh }) => {
          writeFiles(root, {
            'node_modules/@scope/new/index.js': '',
            'node_modules/.cache/x': '',
            '.venv/lib/python3.12/site-packages/fresh/__init__.py': '',
          });
          const { disk, packages } = await refresh();
          assert.deepEqual(
            [disk, packages.map((directory) => path.basename(directory)).sort()],
            [[], ['fresh', 'new']],
          );
        },
      ));

    const listChangedPackages = async (root, refresh, files) => {
      writeFiles(root, files);
      return (await refresh()).packages.map((directory) => path.basename(directory));
    };

    it('reports each time that a Prisma client is generated', () =>
      withStore(
        {
          'package.json': '{"dependencies": {"@prisma/client": "6"}}',
          'node_modules/@prisma/client/package.json': '{}',
        },
        async ({ root, refresh }) => {
          const generated = 'node_modules/.prisma/client/index.d.ts';
          assert.deepEqual(await listChangedPackages(root, refresh, { [generated]: '1' }), ['client']);
          const first = statSync(path.join(root, generated)).ctimeMs;
          await waitUntil('the clock has moved', () => Date.now() > first + 20);
          assert.deepEqual(await listChangedPackages(root, refresh, { [generated]: '2' }), ['client']);
          assert.deepEqual(await listChangedPackages(root, refresh, {}), []);
        },
      ));

    it('reports a change to the types inside a package, and not to its caches or data', () =>
      withStore(
        {
          'package.json': '{"devDependencies": {"dep": "1"}}',
          'node_modules/dep/dist/types/index.d.ts': '',
          'node_modules/later/index.d.ts': '',
          '.venv/pyvenv.cfg': '',
          '.venv/lib/python3.12/site-packages/kit/parts/__init__.py': '',
        },
        async ({ root, refresh }) => {
          const writeAndRefresh = (files) => listChangedPackages(root, refresh, files);
          const packageDirectory = '.venv/lib/python3.12/site-packages/kit';
          assert.deepEqual(await writeAndRefresh({ 'node_modules/dep/dist/types/index.d.ts': '1' }), ['dep']);
          assert.deepEqual(await writeAndRefresh({ [`${packageDirectory}/parts/__init__.py`]: '1' }), ['kit']);
          assert.deepEqual(await writeAndRefresh({ [`${packageDirectory}/new/a.py`]: '1' }), ['kit']);
          assert.deepEqual(await writeAndRefresh({ [`${packageDirectory}/new/a.py`]: '2' }), ['kit']);
          assert.deepEqual(
            await writeAndRefresh({ [`${packageDirectory}/__pycache__/a.pyc`]: '', 'node_modules/dep/run.log': '' }),
            [],
          );
          assert.deepEqual(await writeAndRefresh({ 'node_modules/later/index.d.ts': 'undeclared' }), ['later']);
          await writeAndRefresh({ 'package.json': '{"dependencies": {"later": "1"}}' });
          assert.deepEqual(await writeAndRefresh({ 'node_modules/later/index.d.ts': '1' }), ['later']);
        },
      ));

    it('reports a change in a package that exceeds the limits for one package and one poll', () => {
      const directoryCount = 240;
      const filesPerDirectory = Math.ceil((FIXED_ENTRIES_PER_POLL + ROTATING_ENTRIES_PER_POLL) / directoryCount);
      const names = Array.from(
        { length: directoryCount * filesPerDirectory },
        (_, index) => `node_modules/large/d${index % directoryCount}/${index}.d.ts`,
      );
      const deepFile = 'node_modules/large/d0/deep/index.d.ts';
      return withStore(
        {
          'package.json': '{"dependencies": {"large": "1"}}',
          ...Object.fromEntries([...names, deepFile].map((name) => [name, ''])),
        },
        async ({ root, refresh }) => {
          const reported = await listChangedPackages(root, refresh, { [deepFile]: '1' });
          if (watchMode === 'scan') reported.push(...(await listChangedPackages(root, refresh, {})));
          assert.deepEqual(reported, ['large']);
        },
      );
    });
  });
}
