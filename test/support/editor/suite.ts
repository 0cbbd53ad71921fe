// Runs mocha files inside the extension host.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { createTemporaryDirectory } from '../projects';
import { repository } from '../../../scripts/support/provision';
import { extensionHostBuildOptions } from '../../../scripts/editor/profile';
import { openWindow } from '../../../scripts/editor/window';
import { getTestExtensions } from './extensions';

export interface TestCounts {
  passes: number;
  failures: number;
}

export async function runEditorSuite(files: readonly string[], grep?: string): Promise<TestCounts> {
  const folder = createTemporaryDirectory('workspace');
  const window = await openWindow({
    folder,
    extensions: getTestExtensions('agent-mode', 'chat', 'stopwatch', 'wrapper'),
  });
  try {
    const bundle = path.join(window.driverExtension, 'suite.js');
    await build({
      ...extensionHostBuildOptions,
      stdin: { contents: files.map((file) => `require(${JSON.stringify(file)});`).join('\n'), resolveDir: repository },
      banner: { js: `const console = { ...globalThis.console, log: require('./extension.js').print };` },
      outfile: bundle,
    });
    return await window.evaluate(
      async (vscode, mochaPath, bundle, grep) => {
        await vscode.extensions.getExtension('sightline.sightline')!.activate();
        /* eslint-disable @typescript-eslint/no-require-imports -- this function runs in the extension host */
        const { Mocha } = require(mochaPath);
        Mocha.reporters.Base.consoleLog = require('./extension.js').print;
        /* eslint-enable @typescript-eslint/no-require-imports */
        const mocha = new Mocha({ timeout: 120_000, slow: 5000, forbidPending: true, color: false, grep }).addFile(
          bundle,
        );
        const runner: any = await new Promise((resolve) => {
          const started = mocha.run(() => resolve(started));
        });
        return { passes: runner.stats.passes, failures: runner.stats.failures };
      },
      require.resolve('mocha'),
      bundle,
      grep ?? '',
    );
  } finally {
    await window.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
