// The real VS Code workbench and extension host, from code-server, in Chromium.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { waitForExit } from '../support/processes';
import { installCondaEnvironment, installDebianPackage } from '../support/provision';
import { getCurrentVsix } from '../support/vsix';
import { Driver, type Evaluate } from './driver';
import { createProfile, getEditorEnvironment, type Profile, type WindowOptions } from './profile';

export interface EditorOptions extends WindowOptions {
  /** `false` opens the folder in Restricted Mode, which implies `dialogs`. */
  trust?: boolean;
  headed?: boolean;
  /** Viewport, colour scheme, scale factor and the like. */
  browser?: BrowserContextOptions;
}

export interface Editor {
  readonly page: Page;
  /** The directory that contains `data/` (settings, logs, global storage) and `extensions/`. */
  readonly profile: string;
  readonly evaluate: Evaluate;
  /** Runs a command, and resolves to its result as JSON has it. */
  command<Result = string>(id: string, ...args: unknown[]): Promise<Result>;
  /** Saves a screenshot of the window, or of a part, where SIGHTLINE_SCREENSHOTS names a directory. */
  saveScreenshot(name: string, part?: Locator): Promise<void>;
  /** Reloads the window, and waits for its new extension host. */
  reload(): Promise<void>;
  /** Closes the window as a user would, and leaves code-server running. */
  closeWindow(): Promise<void>;
  close(): Promise<void>;
}

/** Installs code-server and the Node.js that it runs on, and returns their prefix. */
export function getCodeServerPrefix(): string {
  return installCondaEnvironment('editor', ['code-server=4.114.0']);
}

/** bin/code-server splits its arguments on spaces, and runs whichever Node is on PATH. */
export function getCodeServerCommand(configDirectory: string): [string, ...string[]] {
  const prefix = getCodeServerPrefix();
  return [
    path.join(prefix, 'bin/node'),
    path.join(prefix, 'share/code-server/out/node/entry.js'),
    `--config=${configDirectory}/config.yaml`,
  ];
}

/** Opens a window in a fresh profile, with sightline.vsix installed. */
export async function openEditor(options: EditorOptions): Promise<Editor> {
  const vsix = getCurrentVsix();
  const profile = await createProfile(options);
  const driver = new Driver(profile.root);
  const [node, ...command] = [...getCodeServerCommand(profile.root), ...profile.args] as const;
  const env = { ...getEditorEnvironment(options, profile, driver.address), EXTENSIONS_GALLERY: '{}' };

  let server: ChildProcess | undefined;
  let browser: Browser | undefined;
  let hostPid: number | undefined;
  const stopServer = () => server?.kill();
  process.once('exit', stopServer);

  async function close() {
    await browser?.close();
    driver.dispose();
    process.off('exit', stopServer);
    if (server && stopServer()) await once(server, 'exit');
    if (hostPid !== undefined) await waitForExit(hostPid);
    rmSync(profile.root, { recursive: true, force: true, maxRetries: 10 });
  }

  async function startHost(navigate: () => Promise<unknown>) {
    await Promise.all([driver.nextHost(), navigate()]);
    hostPid = await driver.evaluate(() => process.pid);
  }

  try {
    await promisify(execFile)(node, [...command, '--install-extension', vsix], { env });
    const flags = [
      '--auth=none',
      '--bind-addr=127.0.0.1:0',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
    ];
    if (options.trust !== false) flags.push('--disable-workspace-trust');
    server = spawn(node, [...command, ...flags], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    const address = waitForListeningAddress(server);
    browser = await launchBrowser(options.headed ?? false).finally(() => address);
    const page = await browser.newPage({
      viewport: options.headed ? null : { width: 1280, height: 800 },
      ...options.browser,
    });
    page.setDefaultTimeout(60_000);
    const url = getWindowUrl(await address, profile, options);
    await startHost(() => page.goto(url, { waitUntil: 'commit' }));
    return {
      page,
      profile: profile.root,
      evaluate: driver.evaluate,
      command: (id, ...args) =>
        driver.evaluate((vscode, id, args) => vscode.commands.executeCommand<any>(id, ...args), id, args),
      async saveScreenshot(name, part) {
        const directory = process.env.SIGHTLINE_SCREENSHOTS;
        if (directory)
          await (part ?? page).screenshot({ path: path.join(directory, `${name}.png`), animations: 'disabled' });
      },
      reload: () => startHost(() => page.reload({ waitUntil: 'commit' })),
      async closeWindow() {
        // On a busy machine, a navigation can drop the message with which the workbench ends its extension host.
        await page.evaluate("dispatchEvent(new Event('beforeunload'))");
        await page.waitForTimeout(500);
        await page.goto('about:blank');
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function waitForListeningAddress(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer) => {
      output = (output + chunk).slice(-10_000);
      const address = /server listening on http:\/\/([\d.:]+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout!.on('data', read);
    server.stderr!.on('data', read);
    server.once('exit', () => reject(new Error(`code-server ended before it listened:\n${output}`)));
  });
}

function launchBrowser(headed: boolean): Promise<Browser> {
  return chromium.launch({
    executablePath: installDebianPackage('chromium', 'chromium'),
    headless: !headed,
    handleSIGTERM: false,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

function getWindowUrl(address: string, profile: Profile, options: EditorOptions): string {
  const query = new URLSearchParams({
    [options.folder.endsWith('.code-workspace') ? 'workspace' : 'folder']: options.folder,
  });
  // Test mode trusts every folder.
  if (!options.dialogs && options.trust !== false) {
    const driver = `vscode-remote://${address}${profile.driverExtension}`;
    const payload = { extensionDevelopmentPath: driver, extensionTestsPath: `${driver}/extension.js` };
    query.set('payload', JSON.stringify(Object.entries(payload)));
  }
  return `http://${address}/?${query}`;
}
