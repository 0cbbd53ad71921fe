// The panel's page in the real editor, with its real themes and policy, given synthetic states.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import type { FrameLocator } from 'playwright-core';
import type { Update } from '../../src/panel/protocol';
import { openEditor, type Editor } from '../../scripts/editor/codeServer';
import { listAccessibilityViolations, setTheme, showPanel, themes } from '../support/panel';
import { busy, entry, problem, server, session, states, update } from '../support/panelStates';
import { createTemporaryDirectory } from '../support/projects';

describe('the panel page', () => {
  let folder: string;
  let editor: Editor;
  let panel: FrameLocator;

  before(async () => {
    folder = createTemporaryDirectory();
    editor = await openEditor({ folder, browser: { viewport: { width: 1280, height: 900 } } });
    await editor.command('workbench.action.closeSidebar');
    panel = await showPanel(editor);
  });

  after(async () => {
    await editor?.close();
    rmSync(folder, { recursive: true });
  });

  async function show(state: Update) {
    await panel.locator('body').evaluate((_, data) => void dispatchEvent(new MessageEvent('message', { data })), state);
  }

  async function inspect(name: string) {
    await editor.saveScreenshot(name, editor.page.locator('iframe.webview'));
    assert.deepEqual(await listAccessibilityViolations(panel), [], name);
    const overflow = await panel.locator('html').evaluate((page) => page.scrollWidth - page.clientWidth);
    assert.equal(overflow, 0, `${name} scrolls sideways`);
  }

  const listLocations = () => panel.locator('.place').allTextContents();
  const focused = () => panel.locator(':focus').evaluate((element) => element.ariaLabel ?? element.textContent);

  for (const [name, theme] of Object.entries(themes)) {
    it(`passes axe in each state of the ${name} theme`, async () => {
      await setTheme(editor, theme);
      for (const [state, data] of Object.entries(states)) {
        await show(data);
        if (data === busy) await panel.getByText('Restart history').click();
        await inspect(`${name}-${state}`);
      }
    });
  }

  it('names the remedy for each state', async () => {
    const steps = {
      disabled: 'Open the Setting',
      untrusted: 'Manage Workspace Trust',
      remote: 'Open Folder',
      'no-folder': 'Open Folder',
    };
    for (const [state, step] of Object.entries(steps)) {
      await show(states[state]);
      assert.deepEqual(await panel.locator('main button').allTextContents(), [step]);
    }
    await show(busy);
    assert.equal(await panel.locator('.remedy code').textContent(), 'go install golang.org/x/tools/gopls@latest');
  });

  it('filters the feed by file, severity, state and session', async () => {
    await show(busy);
    const clear = () => panel.getByRole('button', { name: 'Clear filters' }).click();
    await panel.getByRole('textbox', { name: 'File' }).fill('RECEIPT');
    assert.deepEqual(await listLocations(), ['src/app/(admin)/receipt.tsx:18:7']);
    assert.equal(await panel.locator('.aside').first().textContent(), '2 problems hidden by your filters');
    await clear();
    await panel.getByRole('combobox', { name: 'Severity' }).selectOption('warning');
    assert.deepEqual(await listLocations(), ['src/cart.ts:4:7']);
    await clear();
    await panel.getByRole('checkbox', { name: 'Open only' }).check();
    assert.deepEqual(await listLocations(), ['src/checkout.ts:6:7', 'src/cart.ts:4:7']);
    await clear();
    await panel.getByRole('button', { name: 'Show only the feed of Claude Code' }).click();
    assert.deepEqual(await listLocations(), ['services/billing/tax.py:31:7']);
    assert.equal(await panel.locator('.matches').textContent(), '3 of 4 verdicts shown');
    await clear();
  });

  it('moves between problems with the arrow keys, and keeps the focus through updates', async () => {
    await show(busy);
    await panel.getByRole('link').first().focus();
    await editor.page.keyboard.press('ArrowDown');
    await show({
      ...busy,
      feedIds: [...busy.feedIds, 5],
      changed: [entry({ id: 5, lines: [problem('a.ts', 1, 'error', 'open', 'x')] })],
    });
    assert.equal((await listLocations())[0], 'a.ts:1:7');
    assert.match((await focused())!, /^src\/app\/\(admin\)\/receipt\.tsx:18:7/);

    await panel.getByRole('button', { name: 'Stop typescript' }).focus();
    await show({ ...busy, servers: [server({ name: 'typescript', state: 'stopped' }), server({ name: 'added' })] });
    assert.equal(await focused(), 'Stop typescript');
  });

  it('labels no problem as open when it is not tracked: in a dry run, or after its session', async () => {
    const lines = [problem('a.ts', 1, 'error', 'open', 'x')];
    const changed = [
      entry({ id: 1, lines, sessionId: 'ended', agent: 'Codex' }),
      entry({ id: 2, lines, agent: 'VS Code chat (dry run)' }),
    ];
    await show(update({ sessions: [session({ id: 'chat' })], changed }));
    assert.deepEqual(await panel.locator('.entry .title').allTextContents(), ['VS Code chat (dry run)', 'Codex']);
    assert.equal(await panel.locator('.entry .tag').count(), 0);
  });

  it('shows older verdicts on request', async () => {
    await show(update({ changed: Array.from({ length: 70 }, (_, id) => entry({ id, verdict: 'clean' })) }));
    assert.equal(await panel.locator('.entry').count(), 40);
    await panel.getByRole('button', { name: 'Show Older (30)' }).click();
    assert.equal(await panel.locator('.entry').count(), 70);
  });

  it('keeps markup from code and servers as text, and runs no inline script', async () => {
    const markup = '<img src=x onerror=alert(1)><a href="command:x">x</a>';
    const history = [{ at: 0, cause: markup, stderr: markup }];
    await show(
      update({
        servers: [server({ name: markup, state: 'error', lastError: markup, remedy: `\`${markup}\``, history })],
        sessions: [session({ id: 'chat', agent: markup })],
        changed: [entry({ id: 1, lines: [problem('a.ts', 1, 'error', 'open', markup)] })],
      }),
    );
    assert.equal(await panel.getByRole('link').textContent(), `a.ts:1:7 error ${markup}`);
    assert.equal(await panel.locator('img, a').count(), 0);
    const ran = await panel.locator('body').evaluate((body) => {
      document.head.append(
        Object.assign(document.createElement('script'), { textContent: 'document.body.title = "ran"' }),
      );
      return body.title;
    });
    assert.equal(ran, '');
  });

  it('fits narrow columns', async () => {
    await setTheme(editor, themes.dark);
    for (const width of [640, 330]) {
      await editor.page.setViewportSize({ width, height: 1700 });
      await panel.locator('body').evaluate(async (body, most) => {
        while (body.clientWidth > most) await new Promise(requestAnimationFrame);
      }, width);
      for (const state of ['empty', 'busy']) {
        await show(states[state]);
        await inspect(`${width}-${state}`);
      }
    }
  });
});
