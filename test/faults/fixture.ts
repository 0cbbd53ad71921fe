import { FakeServer, type Script } from '../fake/control';
import { waitUntil } from '../support/wait';
import { openWorkbench } from '../support/workbench';

type WorkbenchOptions = Parameters<typeof openWorkbench>[0];

export type Fixture = Awaited<ReturnType<typeof open>>;

export const addError = { edits: [{ filePath: 'a.fake', oldText: 'two', newText: 'two badOne' }] };
export const addWord = { edits: [{ filePath: 'a.fake', oldText: 'two', newText: 'two more' }] };
export const findOne = { operation: 'findReferences', filePath: 'a.fake', line: 1, character: 1 };

async function open(script: Partial<Script>, fields: object, options: WorkbenchOptions) {
  const fake = new FakeServer(script);
  const bench = await openWorkbench({
    files: { 'a.fake': 'one\ntwo one\n' },
    servers: { fake: fake.entry({ diagnosticWaitTimeout: 30_000, ...fields }) },
    ...options,
  });
  return {
    ...bench,
    fake,
    server: () => bench.sessions.getStatus().servers[0]!,
    /** Waits until the server has been sent this many messages of a method. */
    received: (method: string, count = 1) =>
      waitUntil(`the server got ${method}`, () => fake.journal(method)[count - 1]),
  };
}

/** Gives a way to open a project on the fake server. After each test it is disposed, and must leave no process. */
export function useFake() {
  const opened: Fixture[] = [];
  afterEach(async () => {
    for (const { fake, dispose } of opened.splice(0)) {
      await dispose();
      await waitUntil('no process of the fake server is left', () => fake.processes().length === 0, 5000);
      fake.dispose();
    }
  });
  return async (script: Partial<Script> = {}, fields: object = {}, options: WorkbenchOptions = {}) => {
    const fixture = await open(script, fields, options);
    opened.push(fixture);
    return fixture;
  };
}
