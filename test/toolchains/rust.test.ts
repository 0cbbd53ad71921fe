import assert from 'node:assert/strict';
import { checkUntilFinished, createManifest, openRustProject } from '../support/rust';
import type { Workbench } from '../support/workbench';

describe('a Cargo project', function () {
  this.timeout(300_000);
  let bench: Workbench;
  const edit = (filePath, oldText, newText, options = {}) =>
    bench.call('edit', { edits: [{ filePath, oldText, newText }], ...options });
  afterEach(() => bench.dispose());

  it('reports an edit that is made while the crate loads, and follows a change of features', async () => {
    bench = await openRustProject({
      'Cargo.toml': createManifest('demo', '[features]\ndefault = []\nwire = []\n'),
      'src/lib.rs': '#[cfg(feature = "wire")]\npub mod wire;\npub fn encode(n: u32) -> u32 { n }\n',
      'src/wire.rs': 'pub fn send() -> u32 { crate::encode(2) }\n',
    });
    assert.doesNotMatch(await edit('src/wire.rs', 'encode(2)', 'encode("two")'), /^Clean:/m);
    assert.match(await checkUntilFinished(bench), /^Unverified: .*\(src\/wire\.rs\)/);
    await edit('Cargo.toml', 'default = []', 'default = ["wire"]');
    assert.match(await checkUntilFinished(bench), /^src\/wire\.rs:1:38 error .*E0308/m);
    await edit('src/wire.rs', 'encode("two")', 'encode(3)');
    assert.match(await checkUntilFinished(bench), /^Clean: /);
    await edit('Cargo.toml', '["wire"]', '["absent"]');
    assert.match(await checkUntilFinished(bench), /^Cargo\.toml:1:1 error cargo failed .*absent/m);
    await edit('Cargo.toml', '["absent"]', '["wire"]');
    assert.match(await checkUntilFinished(bench), /^Clean: /);
  });

  it('checks the features that its configuration enables', async () => {
    bench = await openRustProject({
      '.lsp.json': JSON.stringify({
        'rust-analyzer': { initializationOptions: { cargo: { features: 'all' } } },
        cargo: { args: ['check', '--workspace', '--all-targets', '--all-features'] },
      }),
      'Cargo.toml': createManifest('demo', '[features]\nwire = []\n'),
      'src/lib.rs': '#[cfg(feature = "wire")]\npub mod wire;\n',
      'src/wire.rs': 'pub fn send() -> u32 { 2 }\n',
    });
    await edit('src/wire.rs', '2 }', '3 }');
    assert.match(await checkUntilFinished(bench), /^Clean: 2 files checked \(rust-analyzer, cargo\)/);
  });

  it('checks every member of a workspace, with build scripts, macros and dry runs', async () => {
    bench = await openRustProject({
      'Cargo.toml': '[workspace]\nmembers = ["base", "my app"]\nresolver = "2"\n',
      'base/Cargo.toml': createManifest('base'),
      'base/build.rs': 'fn main() {}\n',
      'base/src/lib.rs': '#[derive(Clone, Copy, Debug)]\r\npub struct Id;\r\nfn never_used() {}\r\n',
      'my app/Cargo.toml': createManifest('app', '[dependencies]\nbase = { path = "../base" }\n'),
      'my app/src/main.rs':
        'fn main() {\n    let id = base::Id;\n    let other = id;\n    println!("{id:?} {other:?}");\n}\n',
    });
    await edit('base/src/lib.rs', 'pub struct', '/// An identifier.\npub struct');
    assert.match(await checkUntilFinished(bench), /^Clean: 3 files checked \(rust-analyzer, cargo\)/);
    const expected = /^New problems: 1 in 1 file\nmy app\/src\/main\.rs:4:\d+ error .*E0382/m;
    assert.match(await edit('base/src/lib.rs', 'Copy, ', '', { dryRun: true }), expected);
    await edit('base/src/lib.rs', 'Copy, ', '');
    assert.match(await checkUntilFinished(bench), expected);
  });

  it('keeps an old error old, and does not vouch for the targets that it blocks', async () => {
    bench = await openRustProject({
      'Cargo.toml': createManifest('demo'),
      'src/lib.rs':
        'pub fn old(name: String) -> usize {\n    drop(name);\n    name.len()\n}\npub fn one() -> u32 { 1 }\n',
    });
    await edit('src/lib.rs', 'pub fn old', '// Moved.\npub fn old');
    assert.match(await checkUntilFinished(bench), /^Clean: 1 file checked \(rust-analyzer, cargo\)/);
    await bench.call('edit', {
      edits: [{ filePath: 'tests/one.rs', content: '#[test]\nfn one() {\n    demo::one();\n}\n' }],
    });
    assert.match(await checkUntilFinished(bench), /^Unverified: .*\(tests\/one\.rs\)/);
  });
});
