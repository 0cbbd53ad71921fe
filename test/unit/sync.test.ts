import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { DocumentSynchronizer } from '../../src/servers/documents';
import { computeTextChange } from '../../src/servers/textChange';
import { fromUri } from '../../src/base/paths';
import { FileStore } from '../../src/workspace/store';
import { createTemporaryDirectory, writeFiles } from '../support/projects';

const text = fc
  .array(fc.constantFrom('a', 'b', '\n', '\r\n', '\r', '\t', 'é', '😀', '😁', '\u2028'), { maxLength: 12 })
  .map((parts) => parts.join(''));
const name = fc.constantFrom('a.x', 'b.x', 'deep/c.x');

/** Stores documents as a server does, and asserts that each notification is valid in the protocol. */
function createRecordingConnection(root, syncKind) {
  const documents = new Map();
  const notify = async (method, { textDocument, contentChanges }) => {
    const file = fromUri(textDocument.uri);
    const known = documents.get(file);
    assert.equal(known === undefined, method === 'textDocument/didOpen', `${method} for ${file}`);
    if (method === 'textDocument/didOpen')
      documents.set(file, TextDocument.create(file, 'x', textDocument.version, textDocument.text));
    if (method === 'textDocument/didClose') documents.delete(file);
    if (method !== 'textDocument/didChange') return;
    assert.ok(textDocument.version > known.version);
    TextDocument.update(known, contentChanges, textDocument.version);
  };
  const launch = { root, getLanguageId: () => 'x' };
  return {
    documents,
    connection: {
      launch,
      notify,
      messages: { registrations: new Map() },
      capabilities: { textDocumentSync: syncKind },
    },
  };
}

describe('document sync', () => {
  it('turns any text into any other with one change', () => {
    const property = fc.property(text, text, text, text, (head, removed, added, tail) => {
      const [before, after] = [head + removed + tail, head + added + tail];
      const document = TextDocument.update(
        TextDocument.create('', '', 0, before),
        [computeTextChange(before, after)],
        1,
      );
      assert.equal(document.getText(), after);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it("leaves the server's text equal to ours after any sequence of writes, deletions and overlays", async () => {
    const step = fc.record({ name, disk: fc.option(text), overlay: fc.dictionary(name, fc.option(text)), open: name });
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 8 }),
      fc.constantFrom(0, 1, 2),
      async (steps, syncKind) => {
        const root = createTemporaryDirectory();
        const store = new FileStore(
          { getUnsavedTexts: () => new Map(), takeTypedFiles: () => new Set() },
          () => 'utf8',
        );
        const server = createRecordingConnection(root, syncKind);
        const documents = new DocumentSynchronizer(server.connection, store);
        store.subscribe(({ disk }) => documents.queueFileEvents(disk));
        await store.track([root], () => true);
        const onDisk = new Map();
        try {
          for (const { name, disk, overlay, open } of steps) {
            if (disk === null) rmSync(path.join(root, name), { force: true });
            else writeFiles(root, { [name]: disk });
            onDisk.set(path.join(root, name), disk);
            await store.refresh();
            const overlayContents = new Map(
              Object.entries(overlay).map(([key, value]) => [
                path.join(root, key),
                store.createContent(path.join(root, key), value),
              ]),
            );
            await documents.synchronize(() => overlayContents);
            const getContent = (file) => overlayContents.get(file) ?? store.getDiskContent(file);
            if (getContent(path.join(root, open)).exists) await documents.open(getContent(path.join(root, open)));
            for (const file of new Set([...onDisk.keys(), ...overlayContents.keys()])) {
              const expected = overlayContents.has(file) ? overlayContents.get(file).getText() : onDisk.get(file);
              const actual = server.documents.get(file)?.getText() ?? onDisk.get(file) ?? null;
              // A file that is on disk cannot be hidden, only emptied.
              assert.equal(actual, expected ?? (typeof onDisk.get(file) === 'string' ? '' : null), file);
            }
          }
        } finally {
          store.dispose();
          rmSync(root, { recursive: true });
        }
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });
});
