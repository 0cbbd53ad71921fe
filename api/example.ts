import { writeFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { SightlineApi, SightlineSession } from './sightline';

/** Make one session for each conversation, and dispose it at the end. */
export async function startConversation(): Promise<SightlineSession | undefined> {
  const sightline = await vscode.extensions.getExtension<SightlineApi>('sightline.sightline')?.activate();
  return sightline?.createSession({ agent: 'Example agent' });
}

/** An agent's own write tool. What the write broke is added to the text that the model reads. */
export async function writeTool(
  session: SightlineSession,
  file: string,
  content: string,
  signal?: AbortSignal,
): Promise<string> {
  await session.beforeEdit([file], signal);
  await writeFile(file, content);
  const { text } = await session.afterEdit([file], signal);
  return `Wrote ${file}\n${text}`.trimEnd();
}
