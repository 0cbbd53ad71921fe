import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { type Workbench, openWorkbench } from '../support/workbench';

const manifest = '[package]\nname = "a"\n';
const plugins = '{ "compilerOptions": { "plugins": [{ "name": "p" }] } }';
const files = {
  'Cargo.toml': manifest,
  'macros/Cargo.toml': `${manifest}[lib]\nproc-macro = true\n`,
  'custom/Cargo.toml': `${manifest}build = "tools/generate.rs"\n`,
  'orphan/build.rs': 'fn main() {}\n',
  'tsconfig.json': '{ "extends": "./base.txt" }',
  'base.txt': '{}',
  'with-plugins.json': plugins,
  'pyproject.toml': '[tool.mypy]\nplugins = ["tools/plugin.py", "local.typing"]\n',
  'mypy.ini': '[mypy]\nplugins =\n  one\nstrict = true\n',
  'eslint.config.js': 'export default [];\n',
  'notes.txt': 'text\n',
};

describe('a write that decides which code a server executes', () => {
  let workbench: Workbench;
  let approval;
  const write = (filePath: string, content: string, dryRun = false) =>
    workbench.call('edit', { edits: [{ filePath, content }], scope: 'none', dryRun });
  before(async () => {
    workbench = await openWorkbench({
      files,
      settings: { checkOnEdit: false },
      host: { requestWriteApproval: () => approval },
    });
  });
  beforeEach(() => (approval = 'denied'));
  after(() => workbench.dispose());

  for (const [filePath, content] of [
    ['.cargo/config.toml', '[build]\nrustc-wrapper = "x"\n'],
    ['sub/.Cargo/CONFIG', ''],
    ['rust-toolchain.toml', '[toolchain]\npath = "x"\n'],
    ['build.rs', 'fn main() {}\n'],
    ['custom/tools/generate.rs', 'fn main() {}\n'],
    ['orphan/Cargo.toml', manifest],
    ['Cargo.toml', `${manifest}build = "src/lib.rs"\n`],
    ['Cargo.toml', `${manifest}[lib]\ncrate-type = ["proc-macro"]\n`],
    ['Cargo.toml', `${manifest}[target.'cfg(unix)'.build-dependencies]\nx = "1"\n`],
    ['macros/src/lib.rs', ''],
    ['tsconfig.json', plugins],
    ['tsconfig.json', `\uFEFF// comment\n${plugins.replace('plugins', 'plu\\u0067ins')}`],
    ['tsconfig.json', plugins.replaceAll('"', "'")],
    ['tsconfig.json', '{ "extends": ["./with-plugins"] }'],
    ['base.txt', plugins],
    ['.yarn/sdks/typescript/lib/tsserver.js', ''],
    ['.pnp.cjs', ''],
    ['eslint.config.js', 'run();\n'],
    ['.eslintrc.json', '{ "parser": "./x.js" }'],
    ['package.json', '{ "prettier": { "plugins": ["./x.js"] } }'],
    ['pyproject.toml', '[tool.mypy]\nplugins = ["other.py"]\n'],
    ['mypy.ini', '[mypy]\nplugins =\n  one,\n\n  two\nstrict = true\n'],
    ['tools/plugin.py', ''],
    ['src/local/typing.py', ''],
    ['go.mod', 'module a\ntoolchain go1.99-custom\n'],
    ['build.gradle.kts', ''],
  ]) {
    it(`is refused: ${filePath} ${JSON.stringify(content)}`, async () => {
      assert.match(await write(filePath!, content!), /^Refused: this edit changes which code/);
    });
  }

  for (const [filePath, content] of [
    ['Cargo.toml', `${manifest}[dependencies]\nserde = "1"\n`],
    ['src/build.rs', ''],
    ['tsconfig.json', '{ "extends": "./base.txt", "compilerOptions": { "strict": true, } }'],
    ['with-plugins.json', plugins.replace('"plugins"', '"strict": true, "plugins"')],
    ['package.json', '{ "devDependencies": { "prettier": "3" }, "prettier": { "semi": false } }'],
    ['pyproject.toml', `${files['pyproject.toml']}strict = true\n`],
    ['mypy.ini', '[mypy]\nplugins =\n  one\nstrict = false\n'],
    ['tools/other.py', ''],
  ]) {
    it(`is not detected in: ${filePath} ${JSON.stringify(content)}`, async () => {
      assert.match(await write(filePath!, content!, true), /^Would /);
    });
  }

  it('is refused as a move, a dry run, or through a link', async () => {
    const move = { operation: 'renameFile', filePath: 'notes.txt', newPath: '.pnp.cjs' };
    assert.match(await workbench.call('refactor', move), /^Refused: this edit changes which code/);
    assert.match(await write('build.rs', '', true), /^Refused: this edit changes which code/);
    symlinkSync('notes.txt', workbench.file('rust-toolchain'));
    assert.match(await write('rust-toolchain', 'x'), /^Refused: this edit changes which code/);
  });

  it('is applied once the user allows it', async () => {
    approval = 'pending';
    assert.match(await write('.pnp.cjs', ''), /^Refused: .*The user has been asked/);
    approval = 'approved';
    assert.match(await write('.pnp.cjs', ''), /^Created/);
  });
});
