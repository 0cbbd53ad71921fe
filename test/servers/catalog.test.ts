import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { catalogCases } from '../support/catalogCases';
import { createTemporaryDirectory } from '../support/projects';
import { openWorkbench } from '../support/workbench';

const includesHeavyServers = process.env.SIGHTLINE_CATALOG === 'all';

const cleanEdit = /^Edited \S+\nClean: .*$/;
const expected = {
  proven: { broken: /^Edited \S+\nNew problems: (?!.*Unverified:)/s, fixed: cleanEdit },
  unproven: { broken: /^Unverified: /m, fixed: /^Unverified: /m },
  off: { broken: /^Unverified: diagnostics are turned off/m, fixed: /\nClean: no source file is affected$/ },
};

describe(`catalog entries (${includesHeavyServers ? 'all that can be installed' : 'the light ones; SIGHTLINE_CATALOG=all runs the rest'})`, () => {
  for (const [name, { install, files, symbol, mistake, verdicts, env, light }] of Object.entries(catalogCases)) {
    if (!light && !includesHeavyServers) continue;
    it(`${name} is found on PATH and answers, with verdicts ${verdicts}`, async function () {
      this.timeout(600_000);
      const PATH = install() + path.delimiter + process.env.PATH;
      const home = createTemporaryDirectory('home');
      const workbench = await openWorkbench({ files, servers: { [name]: { diagnosticWaitTimeout: 60_000 } } });
      try {
        const session = workbench.sessions.open({
          id: name,
          agent: 'test',
          view: 'disk',
          env: { PATH, HOME: home, ...env },
        });
        const [filePath] = Object.keys(files);
        const replaceText = (oldText: string, newText: string) =>
          workbench.call('edit', { edits: [{ filePath, oldText, newText }] }, session);
        assert.match(
          await workbench.call('lsp', { operation: 'documentSymbol', filePath }, session),
          new RegExp(`\\b${symbol}\\b`),
        );

        // Several rounds, since a wrong completion rule causes only an intermittent race.
        for (let round = 0; round < (verdicts === 'proven' ? 3 : 1); round++) {
          assert.match(await replaceText(mistake[0], mistake[1]), expected[verdicts].broken);
          assert.match(await replaceText(mistake[1], mistake[0]), expected[verdicts].fixed);
        }
      } finally {
        await workbench.dispose();
        rmSync(home, { recursive: true, force: true });
      }
    });
  }
});
