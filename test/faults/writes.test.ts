import assert from 'node:assert/strict';
import { appendFileSync, chmodSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { interceptWrites, failAsFullDisk } from '../support/diskFaults';
import { useFake, type Fixture } from './fixture';

describe('an edit of several files', () => {
  const open = useFake();
  const files = { 'a.fake': 'one\n', 'b.fake': 'two\n' };
  const edits = [
    { filePath: 'a.fake', oldText: 'one', newText: 'first' },
    { filePath: 'made/c.fake', content: 'third\n' },
    { filePath: 'b.fake', oldText: 'two', newText: 'second' },
  ];
  let removeFault = () => {};
  afterEach(() => removeFault());

  function assertNothingWritten({ read, root }: Fixture, second = 'two\n') {
    assert.deepEqual([read('a.fake'), read('b.fake')], ['one\n', second]);
    assert.deepEqual(readdirSync(root).sort(), ['a.fake', 'b.fake']);
  }

  it('writes nothing when the last is read-only', async () => {
    const fixture = await open({}, {}, { files });
    chmodSync(path.join(fixture.root, 'b.fake'), 0o444);
    assert.match(await fixture.call('edit', { edits }), /^Refused: .*b\.fake is read-only/);
    assertNothingWritten(fixture);
  });

  it('writes nothing when the disk fills up', async () => {
    const fixture = await open({}, {}, { files });
    removeFault = interceptWrites((text, file) => text === 'second\n' && failAsFullDisk(file));
    assert.match(await fixture.call('edit', { edits }), /^Refused: .*no space left/);
    assertNothingWritten(fixture);
  });

  it("keeps another program's change, made between its read and its write", async () => {
    const fixture = await open({}, {}, { files });
    removeFault = interceptWrites((text) => {
      if (text !== 'second\n') return;
      removeFault();
      appendFileSync(path.join(fixture.root, 'b.fake'), 'theirs\n');
    });
    assert.match(await fixture.call('edit', { edits }), /^Refused: .*b\.fake was changed by someone else/);
    assertNothingWritten(fixture, 'two\ntheirs\n');
  });

  it('writes nothing for a caller outside the editor when one has unsaved typing', async () => {
    const fixture = await open({}, {}, { files });
    fixture.type('b.fake', 'two typed\n');
    const terminal = fixture.sessions.open({ id: 'terminal', agent: 'test', view: 'disk' });
    assert.match(await fixture.call('edit', { edits }, terminal), /^Refused: .*unsaved/);
    assertNothingWritten(fixture);
  });

  it('is not lost among concurrent edits of the same files', async () => {
    const { call, read, sessions } = await open({}, {}, { files });
    const ids = Array.from({ length: 16 }, (_, index) => `agent${index}`);
    const add = (id: string) =>
      Object.entries(files).map(([filePath, oldText]) => ({ filePath, oldText, newText: `${oldText}${id}\n` }));
    const answers = await Promise.all(
      ids.map((id) => call('edit', { edits: add(id) }, sessions.open({ id, agent: id, view: 'disk' }))),
    );
    for (const answer of answers) assert.match(answer, /^Edited /);
    for (const file of Object.keys(files))
      assert.deepEqual(
        read(file)!
          .match(/agent\d+/g)!
          .sort(),
        ids.toSorted(),
      );
  });
});
