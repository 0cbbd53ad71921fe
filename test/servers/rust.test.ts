import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { checkUntilFinished, createManifest, openRustProject } from '../support/rust';
import type { Workbench } from '../support/workbench';

describe('Rust', function () {
  this.timeout(180_000);
  let bench: Workbench;
  const edit = (filePath, oldText, newText) => bench.call('edit', { edits: [{ filePath, oldText, newText }] });

  // The first test is also the server's first use.
  before(async () => {
    bench = await openRustProject({
      'Cargo.toml': createManifest('demo', '[features]\nwire = []\n'),
      'src/lib.rs': [
        'pub mod codec;',
        'pub mod net;',
        'fn never_used() {}',
        'pub fn one() -> u32 { codec::encode(1) }',
        '#[cfg(feature = "wire")]',
        'pub fn two() -> u32 {\n    codec::encode(2)\n}\n',
      ].join('\n'),
      'src/codec.rs': 'pub fn encode(n: u32) -> u32 { n }\n',
      'src/net.rs': 'pub mod socket;\n',
      'src/net/socket.rs':
        'fn keep(_name: String) {}\npub fn send(name: String) -> usize {\n    keep(name.clone());\n    name.len()\n}\n',
      'tests/send.rs': '#[test]\nfn sends() {\n    demo::net::socket::send(String::new());\n}\n',
    });
  });
  after(() => bench.dispose());

  it('answers the first query only when the crate has loaded', async () => {
    const text = await bench.call('lsp', { operation: 'findReferences', filePath: 'src/codec.rs', symbol: 'encode' });
    assert.match(text, /^src\/lib\.rs\n +4:/m);
  });

  it('reports a use after a move, and keeps an old warning old', async () => {
    assert.match(await edit('src/net/socket.rs', 'name.clone()', 'name'), /^Pending: .*cargo follows/m);
    assert.match(
      await checkUntilFinished(bench),
      /^New problems: 1 in 1 file\nsrc\/net\/socket\.rs:4:5 .*\[cargo E0382\]/,
    );
    await edit('src/net/socket.rs', 'keep(name)', 'keep(name.clone())');
    assert.match(await checkUntilFinished(bench), /^Clean: .*\(rust-analyzer, cargo\), 1 problem fixed/);
  });

  it('reports once what both tools find', async () => {
    assert.match(await edit('src/lib.rs', 'encode(1)', 'encode("one")'), /^New problems: 1 in 1 file/m);
    assert.match(await checkUntilFinished(bench), /^Still open: 1 in 1 file/);
    await edit('src/lib.rs', 'encode("one")', 'encode(1)');
    assert.match(await checkUntilFinished(bench), /^Clean: /);
  });

  it('does not vouch for lines behind a feature, or for a file that no crate includes', async () => {
    await edit('src/lib.rs', 'encode(2)', 'encode("two")');
    assert.match(await checkUntilFinished(bench), /^Unverified: .*this build leaves out \(src\/lib\.rs\)/);
    await edit('src/lib.rs', 'encode("two")', 'encode(2)');
    await bench.call('edit', { edits: [{ filePath: 'src/extra.rs', content: 'pub const X: u8 = "x";\n' }] });
    assert.match(await checkUntilFinished(bench), /^Unverified: .*in no crate.*\(src\/extra\.rs\)/);
    await bench.call('edit', { edits: [{ filePath: 'src/extra.rs', delete: true }] });
    assert.match(await checkUntilFinished(bench), /^Clean: /);
  });

  it('renames a module with its file and its directory', async () => {
    const text = await bench.call('refactor', {
      operation: 'rename',
      filePath: 'src/lib.rs',
      line: 2,
      character: 9,
      newName: 'network',
    });
    assert.match(text, /^Renamed net to network/);
    assert.match(bench.read('tests/send.rs'), /demo::network::socket/);
    const files = ['src/net.rs', 'src/net/socket.rs', 'src/network.rs', 'src/network/socket.rs'];
    assert.deepEqual(
      files.filter((file) => existsSync(bench.file(file))),
      files.slice(2),
    );
    assert.match(await checkUntilFinished(bench), /^Clean: /);
  });
});
