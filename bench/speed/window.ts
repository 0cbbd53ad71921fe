// The real editor with the installed VSIX, and the calls that are timed inside its extension host.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listWindowsForDirectory } from '../../src/bridge/windows';
import type { Stopwatch } from '../../test/editor/extensions/stopwatch/extension';
import { type Editor, openEditor } from '../../scripts/editor/codeServer';
import { getTestExtensions } from '../../test/support/editor/extensions';
import { waitUntil } from '../../test/support/wait';
import type { Subject } from './subjects';
import type { TimedResult } from './tasks';
import { getLongTimeoutSettings } from './interfaces';

/** It opens on first use. */
export class Window {
  /** The extension host's longest block in milliseconds, by the interface that was in use. */
  readonly blocks = new Map<string, number>();
  private opening?: Promise<Editor>;

  constructor(
    subject: Subject,
    readonly root: string,
    /** With no settings, nothing loads the engine before the first call. */
    private readonly settings: Record<string, unknown> = { 'sightline.servers': getLongTimeoutSettings(subject) },
  ) {}

  editor(): Promise<Editor> {
    const { settings } = this;
    const extensions = getTestExtensions('chat', 'stopwatch');
    return (this.opening ??= openEditor({ folder: this.root, settings, extensions }).then((opened) =>
      this.waitUntilIdle(opened),
    ));
  }

  /** An extension host in which Sightline has done nothing yet. */
  async reload(): Promise<Editor> {
    if (!this.opening) return this.editor();
    const editor = await this.opening;
    await editor.reload();
    return this.waitUntilIdle(editor);
  }

  async home(): Promise<string> {
    return path.join((await this.editor()).profile, 'home');
  }

  async invoke(tool: string, input: object): Promise<TimedResult> {
    return (await this.editor()).evaluate(
      async (vscode, tool, input) => {
        const stopwatch = await vscode.extensions.getExtension<Stopwatch>('sightline-tests.stopwatch')!.activate();
        return stopwatch.time(tool, input);
      },
      tool,
      input,
    );
  }

  /** Watches the extension host's event loop. The function that it returns ends that, and stops every server. */
  async monitorEventLoop(interfaceName: string): Promise<() => Promise<void>> {
    const { evaluate } = await this.editor();
    await evaluate(() => {
      (globalThis as any).delay = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
      (globalThis as any).delay.enable();
    });
    return async () => {
      const longest = await evaluate(async (vscode) => {
        const { delay } = globalThis as any;
        delay.disable();
        await vscode.commands.executeCommand('sightline.stopServer', '*');
        return delay.max / 1e6;
      });
      this.blocks.set(interfaceName, Math.max(longest, this.blocks.get(interfaceName) ?? 0));
    };
  }

  async close(): Promise<void> {
    await (await this.opening?.catch(() => undefined))?.close();
  }

  private async waitUntilIdle(editor: Editor): Promise<Editor> {
    await waitUntil('Sightline is active', () =>
      editor.evaluate((vscode) => vscode.extensions.getExtension('sightline.sightline')?.isActive),
    );
    await waitUntil(
      'the window has announced its folder',
      () => listWindowsForDirectory(path.join(editor.profile, 'home'), this.root).length > 0,
    );
    // The editor's own extensions start at the same moment, and would compete with the first call.
    await sleep(2000);
    return editor;
  }
}
