import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import * as fc from 'fast-check';
import { afterEdit, beforeEdit, beginTurn } from '../../src/tools/externalEdits';
import { createTemporaryDirectory, writeFiles } from '../support/projects';
import { openWorkbench } from '../support/workbench';

const names = ['a.txt', 'b.txt', 'c.txt'];
const name = fc.constantFrom(...names);
const agent = fc.constantFrom('one', 'two');
const renameIndex = fc.integer({ min: 1, max: names.length });
const step = fc.oneof(
  fc.record({ kind: fc.constant('save'), name }),
  fc.record({ kind: fc.constantFrom('read', 'rewrite', 'delete', 'hookedEdit', 'deniedEdit'), agent, name }),
  fc.record({ kind: fc.constantFrom('editAll', 'deniedCommand', 'prompt', 'undo', 'redo'), agent }),
  fc.record({ kind: fc.constantFrom('saveDuringEdit', 'crash', 'failedRollback'), agent, name, renameIndex }),
  fc.record({ kind: fc.constant('saveDuringCommand'), agent, name }),
);

// The first line of every file holds the same version, which only an edit of all files changes. A save appends a line.
describe('edits, saves, hooks and crashes in any order', () => {
  afterEach(() => mock.restoreAll());

  it('lose no completed save and leave no partial edit', () =>
    fc.assert(fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), runSteps), {
      seed: 9,
      numRuns: Number(process.env.SIGHTLINE_RUNS ?? 30),
      endOnFailure: true,
    }));
});

async function runSteps(steps: any[]) {
  const root = writeFiles(
    createTemporaryDirectory(),
    Object.fromEntries(names.map((name) => [name, 'version 0\n-\n'])),
  );
  const stateDirectory = createTemporaryDirectory('state');
  const savedLines: [string, string][] = [];
  let workbench;
  const readTexts: Record<string, string> = {};
  let sessionIds: readonly string[] = [];
  const knownSessions = { load: () => sessionIds, save: (ids) => void (sessionIds = ids) };
  let counter = 0;
  const getSession = (id: string) => workbench.sessions.open({ id, agent: id, view: 'disk' });
  const getVersion = (text: string) => text.split('\n')[0];
  const edit = (id: string, edits: object[]) => workbench.call('edit', { edits }, getSession(id));
  const editAll = (id: string) => {
    const newText = `version ${++counter}`;
    return edit(
      id,
      names.map((filePath) => ({ filePath, oldText: getVersion(workbench.read(filePath)), newText })),
    );
  };
  const readAs = (id: string, name: string) => {
    readTexts[id + name] = workbench.read(name);
    return workbench.call('check', { files: [name] }, getSession(id));
  };
  function save(name: string) {
    savedLines.push([name, `saved ${++counter}\n`]);
    fs.appendFileSync(workbench.file(name), `saved ${counter}\n`);
  }
  function interceptRenames(action: (index: number) => void) {
    const { renameSync } = fs;
    let index = 0;
    mock.method(fs, 'renameSync', (from, to) => (action(++index), renameSync(from, to)));
  }
  async function startHost() {
    workbench = await openWorkbench({ root, host: { stateDirectory, knownSessions } });
    // The agents outlive the host, and keep the texts that they read before it crashed.
    for (const id of ['one', 'two']) await workbench.call('check', {}, getSession(id));
  }

  const actions = {
    save: ({ name }) => save(name),
    read: ({ agent, name }) => readAs(agent, name),
    editAll: ({ agent }) => editAll(agent),
    prompt: ({ agent }) => beginTurn(getSession(agent)),
    deniedCommand: ({ agent }) => beforeEdit(getSession(agent), undefined, { toolCallId: `${++counter}` }),
    deniedEdit: ({ agent, name }) => beforeEdit(getSession(agent), [name], { toolCallId: `${++counter}` }),
    // The agent rewrites the text that it last read, which may lack later saves.
    rewrite: ({ agent, name }) => {
      const content = readTexts[agent + name]!.replace(/.*\n.*/, `${getVersion(workbench.read(name))}\n- ${++counter}`);
      return edit(agent, [{ filePath: name, content }]);
    },
    async delete({ agent, name }) {
      const content = `${getVersion(workbench.read(name))}\n-\n`;
      if ((await edit(agent, [{ filePath: name, delete: true }])).startsWith('Deleted'))
        await edit(agent, [{ filePath: name, content }]);
    },
    async hookedEdit({ agent, name }) {
      const options = { toolCallId: `${++counter}` };
      await beforeEdit(getSession(agent), [name], options);
      workbench.write(name, workbench.read(name).replace(/\n.*/, `\n- ${counter}`));
      await afterEdit(getSession(agent), [name], options);
    },
    async saveDuringCommand({ agent, name }) {
      const options = { toolCallId: `${++counter}` };
      await beforeEdit(getSession(agent), undefined, options);
      workbench.type(name, 'typing');
      workbench.unsaved.clear();
      save(name);
      await afterEdit(getSession(agent), undefined, options);
    },
    saveDuringEdit({ agent, name, renameIndex }) {
      // The save lands on any file but the one that is between its comparison and its rename.
      interceptRenames((index) => index === renameIndex && names[index - 1] !== name && save(name));
      return editAll(agent);
    },
    async failedRollback({ agent, name, renameIndex }) {
      interceptRenames((index) => index >= renameIndex && assert.fail('ENOSPC'));
      await editAll(agent);
      mock.restoreAll();
      save(name);
      await edit(agent, [{ filePath: name, oldText: 'absent', newText: '' }]);
    },
    // From the crash on, no call reaches the disk, as in a dead process.
    async crash({ agent, name, renameIndex }) {
      interceptRenames((index) => {
        if (index < renameIndex) return;
        if (index === renameIndex) {
          for (const method of ['writeFileSync', 'rmSync', 'rmdirSync'] as const)
            mock.method(fs, method, () => assert.fail('dead'));
          mock.method(fs.promises, 'rename', () => assert.fail('dead'));
        }
        assert.fail('dead');
      });
      await editAll(agent);
      mock.restoreAll();
      await workbench.dispose();
      save(name);
      await startHost();
    },
    undo: () => applyTurn('undo'),
    redo: () => applyTurn('redo'),
  };
  async function applyTurn(direction: string) {
    const preview = await workbench.sessions.history.previewTurn(direction);
    if (preview?.conflicts.length === 0) await workbench.sessions.history.applyTurn(preview);
  }

  await startHost();
  try {
    for (const id of ['one', 'two']) for (const name of names) await readAs(id, name);
    for (const step of steps) {
      await actions[step.kind](step);
      mock.restoreAll();
      const message = `after ${JSON.stringify(step)}: ${JSON.stringify(names.map(workbench.read))}`;
      for (const [name, line] of savedLines)
        assert.ok(workbench.read(name).includes(line), `${line} is lost ${message}`);
      assert.equal(new Set(names.map(workbench.read).map(getVersion)).size, 1, `partial edit ${message}`);
      assert.deepEqual(fs.readdirSync(root).sort(), names, message);
    }
  } finally {
    mock.restoreAll();
    await workbench.dispose();
    for (const directory of [root, stateDirectory]) fs.rmSync(directory, { recursive: true });
  }
}
