// Opens a real editor on a copy of the sample project, and makes an agent's tool calls in it. It needs no model and no
// account.
import { cpSync, mkdtempDisposableSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { invokeToolInWindow } from './editor/driver';
import { openWindow } from './editor/window';

const signature = { filePath: 'src/money.ts', oldText: '(cents: number)', newText: '(cents: number, symbol: string)' };
const body = { filePath: 'src/money.ts', oldText: '`$${', newText: '`${symbol}${' };
const caller = { filePath: 'src/receipt.ts', oldText: '(item.cents)', newText: "(item.cents, '$')" };

const steps = [
  {
    description: 'The agent asks who uses formatPrice.',
    tool: 'lsp',
    input: { operation: 'findReferences', symbol: 'formatPrice' },
  },
  {
    description: 'It adds a parameter, which breaks two other files.',
    tool: 'edit',
    input: { edits: [signature, body] },
  },
  { description: 'It repairs one of them.', tool: 'edit', input: { edits: [caller] } },
];

async function main() {
  const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  using temporary = mkdtempDisposableSync(path.join(realpathSync.native(tmpdir()), 'sightline-start-'));
  const folder = path.join(temporary.path, 'sample');
  cpSync(path.join(__dirname, 'sample'), folder, { recursive: true });
  console.log(
    `Building Sightline and opening it in ${hasDisplay ? 'an editor' : 'a headless editor, as there is no display'}.`,
  );
  const window = await openWindow({ folder, headed: hasDisplay });
  try {
    await window.evaluate(
      async (vscode, file) => {
        await vscode.window.showTextDocument(vscode.Uri.file(file));
        await vscode.commands.executeCommand('sightline.showStatus');
      },
      path.join(folder, signature.filePath),
    );
    for (const { description, tool, input } of steps) {
      console.log(`\n${description}\n> sightline_${tool} ${JSON.stringify(input)}\n`);
      console.log(await invokeToolInWindow(window, tool, input));
    }
    if (hasDisplay) {
      console.log('\nThe panel shows what the agent was told. Close the window to end.');
      await window.closed;
    }
  } finally {
    await window.close();
  }
}

void main();
