import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { applyChanges, planConnect, planDisconnect } from '../../src/bridge/connect/plan';
import { Offers } from '../../src/config/offers';
import { PROGRAM, useProjects } from '../support/configuration';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { agentFiles, globalState, launcher, projectServers, workspaceState } from '../support/storedState';

describe('what version 0.1.0 stored', () => {
  const createProject = useProjects();

  it('still answers the approval requests for the same servers', () => {
    const answers = {};
    const approve = ({ name, id }) => (answers[name] = workspaceState[`approval:${id}`]);
    const files = { '.lsp.json': projectServers, '../bin/plain-ls': PROGRAM, '../bin/full-ls': PROGRAM };
    ['a.plain', 'a.full'].forEach(createProject(files, {}, { approve }).primary);
    assert.deepEqual(answers, { plain: true, full: false });
  });

  it('still suppresses the install offer that the user declined, and counts the ignored ones', async () => {
    const state = { ...globalState };
    const offers = new Offers({ get: (key) => state[key], update: async (key, value) => void (state[key] = value) });
    const { getUnavailableServer } = createProject({});
    assert.equal(await offers.createOffer(getUnavailableServer('a.py')), undefined);
    assert.equal((await offers.createOffer(getUnavailableServer('a.go')))?.language, 'Go');
    assert.equal(state['offers.ignored'], 2);
  });

  for (const agent of ['claude', 'codex', 'gemini', 'cursor', 'copilot'] as const) {
    it(`still counts as a complete connection of ${agent}, and can be disconnected`, () => {
      const files = Object.entries(agentFiles[agent]).map(([name, content]) => [
        name,
        typeof content === 'string' ? content : JSON.stringify(content, null, 2),
      ]);
      const userHome = writeFiles(createTemporaryDirectory('user'), Object.fromEntries(files));
      try {
        const machine = { userHome, env: {}, launcher, platform: 'linux' } as const;
        assert.deepEqual(planConnect(agent, machine), []);
        applyChanges(planDisconnect(agent, machine));
        for (const [name] of files) assert.doesNotMatch(readFileSync(path.join(userHome, name!), 'utf8'), /sightline/);
      } finally {
        rmSync(userHome, { recursive: true });
      }
    });
  }
});
