import { existsSync } from 'node:fs';
import path from 'node:path';
import { spawnSync } from 'cross-spawn';
import which from 'which';

const editors = ['code', 'code-insiders', 'codium', 'code-server', 'cursor'];

/** Hands the VSIX that came in the npm package to an editor's own command line. */
export function install(editor: string | undefined): void {
  const vsix = path.join(__dirname, '..', 'sightline.vsix');
  if (!existsSync(vsix)) {
    throw new Error(`There is no ${vsix}. It comes with the npm package; in a clone, "npm run package" writes it.`);
  }
  const candidates = editor === undefined ? editors : [editor];
  const program = candidates.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
  if (!program) {
    throw new Error(
      `Found no editor command on the PATH (looked for ${candidates.join(', ')}). ` +
        `Name one with --editor, or run "Extensions: Install from VSIX" in the editor and choose ${vsix}.`,
    );
  }
  const { status, error } = spawnSync(program, ['--install-extension', vsix, '--force'], { stdio: 'inherit' });
  if (status !== 0)
    throw new Error(`${program} did not install the extension (${error?.message ?? `exit code ${status}`}).`);
}
