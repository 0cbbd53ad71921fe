import assert from 'node:assert/strict';
import path from 'node:path';
import * as fc from 'fast-check';
import { agentNames, dialects } from '../../src/bridge/dialects';
import { truncateVerdict, readEvent } from '../../src/bridge/payload';
import { wires } from '../support/bridge';

const cwd = path.resolve('/shop');
const file = path.join(cwd, 'a (1).ts');

describe('hook payloads', () => {
  for (const agent of agentNames) {
    const wire = wires[agent];
    const parsePayload = (payload: unknown) => readEvent(dialects[agent], payload);

    it(`${agent}: an edit names its file, a shell command names none, and other tools are ignored`, () => {
      for (const phase of ['before', 'after'] as const) {
        const { name: _name, ...event } = parsePayload(wire.payload(phase, 'id', cwd, wire.edit(file)))!;
        assert.deepEqual(event, { phase, conversation: 'id', directory: cwd, files: [file] });
        const command = parsePayload(wire.payload(phase, 'id', cwd, wire.shell));
        assert.deepEqual([command?.phase, command?.files], [phase, undefined]);
        for (const tool of wire.ignored(file))
          assert.equal(parsePayload(wire.payload(phase, 'id', cwd, tool)), undefined);
      }
    });

    it(`${agent}: a turn whose stop was already blocked, or was aborted, may stop`, () => {
      const stop = wire.payload('stop', 'id', cwd);
      assert.equal(parsePayload(stop)?.phase, 'stop');
      assert.equal(parsePayload({ ...stop, stop_hook_active: true, status: 'aborted' }), undefined);
    });

    it(`${agent}: any value in any field gives a well-formed event or none`, () => {
      const valid = wire.payload('after', 'id', cwd, wire.edit(file));
      const unusualValue = fc.oneof(
        fc.jsonValue(),
        fc.constantFrom('__proto__', 'constructor', '', '\0', '{', '"\\"x\\""'),
      );
      const input = fc.dictionary(
        fc.constantFrom('file_path', 'filePath', 'path', 'replacements', 'command', 'input'),
        unusualValue,
      );
      const corruptedFields = fc.dictionary(fc.constantFrom(...Object.keys(valid)), fc.oneof(unusualValue, input), {
        maxKeys: 2,
      });
      fc.assert(
        fc.property(
          fc.oneof(
            unusualValue,
            corruptedFields.map((fields) => ({ ...valid, ...fields })),
          ),
          (payload) => {
            const event = parsePayload(payload);
            if (!event) return;
            assert.ok(['prompt', 'before', 'after', 'stop'].includes(event.phase));
            assert.equal(typeof event.conversation, 'string');
            assert.ok([event.directory, ...(event.files ?? [])].every((each) => path.isAbsolute(each)));
          },
        ),
        { seed: 4, numRuns: 500 },
      );
    });
  }

  it('finds every file of a patch, with CRLF too, and none in its content', () => {
    const lines = [
      '*** Add File: new.ts',
      '+*** Delete File: no.ts',
      '*** Update File: a b.ts',
      '*** Move to: c.ts',
      '*** Delete File: d.ts',
    ];
    const expected = ['new.ts', 'a b.ts', 'c.ts', 'd.ts'].map((name) => path.join(cwd, name));
    for (const patch of [lines.join('\n'), lines.join('\r\n')]) {
      assert.deepEqual(
        readEvent(dialects.vscode, wires.vscode.payload('after', 'id', cwd, ['apply_patch', { input: patch }]))?.files,
        expected,
      );
      assert.deepEqual(
        readEvent(dialects.copilot, wires.copilot.payload('after', 'id', cwd, ['apply_patch', patch]))?.files,
        expected,
      );
    }
  });

  it("ignores the editors that run other agents' hook files, so that no edit is reported twice", () => {
    for (const editor of ['vscode', 'cursor'] as const) {
      const payload = wires[editor].payload('after', 'id', cwd, wires[editor].edit(file));
      assert.equal(readEvent(dialects.claude, payload), undefined);
      assert.equal(readEvent(dialects.copilot, payload), undefined);
    }
  });

  it('checks after a command that Claude Code counts as failed', () => {
    const payload = {
      ...wires.claude.payload('after', 'id', cwd, wires.claude.shell),
      hook_event_name: 'PostToolUseFailure',
    };
    const event = readEvent(dialects.claude, payload);
    assert.deepEqual([event?.name, event?.phase], ['PostToolUseFailure', 'after']);
  });

  it('fits a long verdict into a limit and still names every problem', () => {
    const locations = Array.from({ length: 30 }, (_, index) => `src/file${index}.ts:1:1 error`);
    const text = [
      'New problems: 30 in 30 files',
      ...locations.map((location) => `${location} ${'型😀'.repeat(200)}\n    source`),
    ].join('\n');
    const truncated = truncateVerdict(text, 9500);
    assert.ok(Buffer.byteLength(truncated) <= 9500);
    assert.equal(Buffer.from(truncated).toString(), truncated);
    assert.deepEqual(
      locations.filter((location) => !truncated.includes(location)),
      [],
    );
    assert.equal(truncateVerdict('New problems: 1\n    source', 9500), 'New problems: 1\n    source');
  });
});
