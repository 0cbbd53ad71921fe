import assert from 'node:assert/strict';
import { createHandler } from '../../src/bridge/handler';
import { type Workbench, openWorkbench } from '../support/workbench';

describe('the origin of a change during a tool call', () => {
  let workbench: Workbench;
  let sendHook: (conversation: string, phase: string, toolCallId?: string, fields?: object) => Promise<string>;
  const breakFile = () => workbench.write('a.ts', 'export const a: number = "one";\n');
  const assertNotBlamed = async (conversation: string) =>
    assert.doesNotMatch(await sendHook(conversation, 'stop'), /Your edits caused/);
  const assertBlamed = async (conversation: string) =>
    assert.match(await sendHook(conversation, 'stop'), /a\.ts:1[^]*Your edits caused/);

  beforeEach(async () => {
    const files = {
      'tsconfig.json': '{ "compilerOptions": { "types": [] } }',
      'a.ts': 'export const a: number = 1;\n',
    };
    workbench = await openWorkbench({ files, server: 'typescript7', git: true });
    const handle = createHandler(workbench.sessions, () => [workbench.root], undefined as never);
    sendHook = async (conversation, phase, toolCallId, fields) => {
      const request = { kind: 'hook', agent: 'claude', folder: workbench.root, parent: process.pid };
      return (await handle({ ...request, conversation, phase, toolCallId, ...fields } as never, {})).text;
    };
  });
  afterEach(() => workbench.dispose());

  it('is the agent whose command ran alone, also if another session saw the change first', async () => {
    await sendHook('A', 'before', '1');
    breakFile();
    await workbench.call('lsp', { operation: 'documentSymbol', filePath: 'a.ts' });
    assert.match(await sendHook('A', 'after', '1'), /a\.ts:1/);
    await assertBlamed('A');
  });

  it("is unknown where two agents' commands overlap: both are told, and neither is blamed", async () => {
    await sendHook('A', 'before', '1');
    await sendHook('B', 'before', '2');
    breakFile();
    assert.match(await sendHook('B', 'after', '2'), /a\.ts:1/);
    assert.match(await sendHook('A', 'after', '1'), /a\.ts:1/);
    await assertNotBlamed('A');
    await assertNotBlamed('B');
  });

  it('is not the agent during whose command the editor saved the file', async () => {
    await sendHook('A', 'before', '1');
    breakFile();
    workbench.sessions.recordEditorSave(workbench.file('a.ts'));
    await sendHook('A', 'after', '1');
    await assertNotBlamed('A');
    assert.equal(await workbench.sessions.history.previewTurn('undo'), undefined);
  });

  for (const toolCallId of ['1', undefined]) {
    it(`is not the agent whose command was denied (tool call id ${toolCallId})`, async () => {
      await sendHook('A', 'before', toolCallId);
      breakFile();
      await sendHook('A', 'before', toolCallId && '2');
      await sendHook('A', 'after', toolCallId && '2');
      await assertNotBlamed('A');
    });
  }

  it('is not the agent whose edit of that file was denied or failed', async () => {
    const files = [workbench.file('a.ts')];
    await sendHook('A', 'before', '1', { files });
    await sendHook('B', 'before', '2', { files });
    breakFile();
    await sendHook('B', 'after', '2', { files, hasFailed: true });
    await assertNotBlamed('A');
    await assertNotBlamed('B');
  });

  it('is unknown for an "after" event that pairs with no "before" event', async () => {
    await sendHook('A', 'before', '1');
    breakFile();
    assert.match(await sendHook('A', 'after', '2'), /a\.ts:1/);
    await assertNotBlamed('A');
  });

  it("is certain again once a prompt has closed another agent's denied command", async () => {
    await sendHook('B', 'before', '1');
    await sendHook('B', 'prompt');
    await sendHook('A', 'before', '2');
    breakFile();
    await sendHook('A', 'after', '2');
    await assertBlamed('A');
  });
});
