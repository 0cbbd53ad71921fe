// Changes inside installed packages.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { assertVerdict, tsconfig } from '../support/scenarios';
import { openWorkbench } from '../support/workbench';

describe('a change inside an installed package', () => {
  let workbench;
  afterEach(() => workbench.dispose());

  async function breakAndRepair(server, files, [types, validText, brokenText], location) {
    workbench = await openWorkbench({
      server,
      files: { '.gitignore': 'node_modules\n.venv\n', ...files, [types]: validText },
    });
    assertVerdict(await workbench.call('check', { scope: 'workspace' }), /^Clean: \d files checked/);
    await workbench.session.shared.store.packageWatcher.settled;
    workbench.write(types, brokenText);
    assertVerdict(await workbench.call('check', {}), /^New problems: 1 in 1 file/, [location]);
    await workbench.session.shared.store.packageWatcher.settled;
    workbench.write(types, validText);
    assertVerdict(await workbench.call('check', {}), /^Clean: .* 1 problem fixed$/);
  }

  for (const server of ['typescript7', 'typescript-language-server']) {
    it(`is detected in a generated client, and followed to a file that never names it, on ${server}`, () =>
      breakAndRepair(
        server,
        {
          'tsconfig.json': tsconfig(),
          'package.json': '{"dependencies": {"@prisma/client": "6"}}',
          'node_modules/@prisma/client/index.d.ts': "export * from '.prisma/client/index';\n",
          'db.ts': "export { user } from '@prisma/client';\n",
          'page.ts': "import { user } from './db';\nexport const shown = user.name;\n",
        },
        [
          'node_modules/.prisma/client/index.d.ts',
          'export const user: { name: string };\n',
          'export const user: { title: string };\n',
        ],
        'page.ts:2',
      ));
  }

  describe('that several projects link to', () => {
    const kit = 'node_modules/.pnpm/kit@1/node_modules/kit';
    const check = async (input = {}) => {
      const text = await workbench.call('check', input);
      await workbench.session.shared.store.packageWatcher.settled;
      return text;
    };
    beforeEach(async () => {
      const files = { '.gitignore': 'node_modules\n', [`${kit}/index.d.ts`]: 'export const n: number;\n' };
      for (const project of ['a', 'b']) {
        files[`${project}/tsconfig.json`] = tsconfig();
        files[`${project}/package.json`] = '{"dependencies": {"kit": "1"}}';
      }
      files['b/use.ts'] = "import { n } from 'kit';\nexport const m: number = n;\n";
      workbench = await openWorkbench({ server: 'typescript7', files });
      for (const project of ['a', 'b']) {
        mkdirSync(workbench.file(`${project}/node_modules`));
        symlinkSync(workbench.file(kit), workbench.file(`${project}/node_modules/kit`));
      }
      assertVerdict(await check({ scope: 'workspace' }), /^Clean: /);
    });

    it('is detected after one of them drops it', async () => {
      rmSync(workbench.file('a/node_modules/kit'));
      assertVerdict(await check(), /^Clean: /);
      workbench.write(`${kit}/index.d.ts`, 'export const n: string;\n');
      assertVerdict(await check(), /^New problems: 1 in 1 file/, ['b/use.ts:2']);
    });

    it('is not reported while a new directory contains no types', async () => {
      const getPid = () => workbench.sessions.getStatus().servers[0].pid;
      const firstPid = getPid();
      workbench.write(`${kit}/build/Release/kit.node`, '');
      assert.equal(await check(), 'Clean: 1 file checked (typescript7)');
      assert.equal(getPid(), firstPid);
      workbench.write(`${kit}/build/Release/kit.d.ts`, '');
      assert.equal(await check(), 'Clean: 1 file checked (typescript7)');
      assert.notEqual(getPid(), firstPid);
    });
  });

  for (const server of ['ty', 'pyright']) {
    it(`is detected in a Python environment, on ${server}`, () =>
      breakAndRepair(
        server,
        {
          'pyrightconfig.json': '{"venvPath": ".", "venv": ".venv"}',
          '.venv/pyvenv.cfg': 'home = /usr/bin\nversion = 3.11.2\n',
          'db.py': 'from kit import count as count\n',
          'page.py': 'from db import count\nshown: int = count\n',
        },
        ['.venv/lib/python3.11/site-packages/kit/__init__.py', 'count: int = 1\n', "count: str = ''\n"],
        'page.py:2',
      ));
  }
});
