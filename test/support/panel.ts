// Drives the status panel in a real editor window.
import axe from 'axe-core';
import type { FrameLocator } from 'playwright-core';
import type { Editor } from '../../scripts/editor/codeServer';

export const themes = {
  dark: 'Dark 2026',
  light: 'Light 2026',
  'high-contrast': 'Default High Contrast',
  'high-contrast-light': 'Default High Contrast Light',
};

export function getPanelFrame(editor: Editor): FrameLocator {
  return editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
}

export async function showPanel(editor: Editor): Promise<FrameLocator> {
  await editor.command('sightline.showStatus');
  const panel = getPanelFrame(editor);
  await panel.getByRole('heading', { name: 'Sightline', level: 1 }).waitFor();
  return panel;
}

export async function setTheme(editor: Editor, theme: string): Promise<void> {
  await editor.evaluate(
    (vscode, name) => vscode.workspace.getConfiguration().update('workbench.colorTheme', name, true),
    theme,
  );
  await getPanelFrame(editor).locator(`body[data-vscode-theme-id="${theme}"]`).waitFor();
}

/** What axe finds in the panel as it is now, one line for each element. */
export async function listAccessibilityViolations(panel: FrameLocator): Promise<string[]> {
  const frame = (await (await panel.locator('body').elementHandle())!.ownerFrame())!;
  if (!(await frame.evaluate('"axe" in window'))) await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/** Waits until the panel's feed has a verdict with this text, under this agent's name. */
export async function waitForFeedEntry(editor: Editor, agent: string, text: string): Promise<void> {
  const panel = await showPanel(editor);
  await panel
    .locator('.entry', { has: panel.getByRole('heading', { name: agent }), hasText: text })
    .first()
    .waitFor();
}
