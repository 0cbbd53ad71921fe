// A window of whichever real editor this machine is to use.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode, runTests, runVSCodeCommand } from '@vscode/test-electron';
import which from 'which';
import { cache } from '../support/provision';
import { getCurrentVsix } from '../support/vsix';
import { openEditor } from './codeServer';
import { Driver, type Evaluate } from './driver';
import { createProfile, getEditorEnvironment, type WindowOptions } from './profile';

export interface Window {
  readonly evaluate: Evaluate;
  /** The directory of the driver extension. Code that lies in it may import `vscode`. */
  readonly driverExtension: string;
  /** Resolves when the window has been closed. */
  readonly closed: Promise<unknown>;
  close(): Promise<void>;
}

/**
 * SIGHTLINE_EDITOR decides. Without it, Linux with micromamba gets code-server, which needs no display and no
 * access to VS Code's download site, and any other machine gets desktop VS Code. The network is not probed.
 */
export function getEditorKind(): 'desktop' | 'code-server' {
  const named = process.env.SIGHTLINE_EDITOR;
  if (named === 'desktop' || named === 'code-server') return named;
  if (named) throw new Error(`SIGHTLINE_EDITOR is "${named}", and must be "desktop" or "code-server".`);
  return process.platform === 'linux' && which.sync('micromamba', { nothrow: true }) ? 'code-server' : 'desktop';
}

export async function openWindow(options: WindowOptions & { headed?: boolean }): Promise<Window> {
  if (getEditorKind() === 'desktop') return openDesktop(options);
  const { evaluate, close, page, profile } = await openEditor(options);
  const closed = new Promise((resolve) => page.once('close', resolve));
  return { evaluate, close, closed, driverExtension: path.join(profile, 'extensions', 'driver-extension') };
}

async function openDesktop(options: WindowOptions): Promise<Window> {
  const release = { version: '1.114.0', cachePath: path.join(cache, 'desktop') };
  const vscodeExecutablePath = await downloadAndUnzipVSCode(release);
  const profile = await createProfile(options);
  await runVSCodeCommand([...profile.args, '--install-extension', getCurrentVsix()], release);

  const driver = new Driver(profile.root);
  const started = driver.nextHost();
  const launchArgs = [options.folder, ...profile.args];
  const env = getEditorEnvironment(options, profile, driver.address);
  const closed = options.dialogs
    ? once(spawn(vscodeExecutablePath, [...launchArgs, '--disable-workspace-trust'], { env, stdio: 'ignore' }), 'exit')
    : runTests({
        vscodeExecutablePath,
        launchArgs,
        extensionDevelopmentPath: profile.driverExtension,
        extensionTestsPath: path.join(profile.driverExtension, 'extension.js'),
        extensionTestsEnv: env,
      });
  await Promise.race([
    started,
    closed.then(() => Promise.reject(new Error('VS Code ended before its extension host started.'))),
  ]);

  async function close() {
    driver.dispose();
    await closed;
    rmSync(profile.root, { recursive: true, force: true, maxRetries: 10 });
  }
  return { evaluate: driver.evaluate, driverExtension: profile.driverExtension, closed, close };
}
