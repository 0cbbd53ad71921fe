import { hash } from 'node:crypto';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../base/errors';
import type { TextChange } from '../base/fileView';
import { readText } from '../base/text';
import { createYielder } from '../base/yielding';
import type { ExecutionSettings } from '../languages/executionSupport';
import { otherExecution } from '../languages/otherExecution';
import { adapters } from '../languages/registry';
import { normalizeFileName } from './guard';

/** A write that changes which code a server or checker executes. */
export interface ExecutionChange extends TextChange {
  /** Equal for the same file and texts. */
  readonly id: string;
  /** What the write changes, as a noun phrase. */
  readonly subject: string;
}

/** Finds the `changes` that need the user's approval. */
export async function findExecutionChanges(changes: readonly TextChange[]): Promise<ExecutionChange[]> {
  const supports = [...adapters.flatMap(({ execution }) => execution ?? []), otherExecution];
  const changeByFile = new Map(changes.map((change) => [change.file, change]));
  const diskTexts = new Map<string, string | undefined>();
  const getSettings = (file: string, side: 'before' | 'after'): ExecutionSettings[] => {
    const readSide = (other: string): string | undefined => {
      const change = changeByFile.get(other);
      if (change) return change[side]?.replace(/^\uFEFF/, '');
      if (!diskTexts.has(other)) diskTexts.set(other, readTextIfValid(other));
      return diskTexts.get(other);
    };
    const normalizedPath = file.split(path.sep).map(normalizeFileName).join('/');
    const context = { file, normalizedPath, text: readSide(file), readText: readSide };
    return supports.map((support) => support.getExecutionSettings(context));
  };
  const found: ExecutionChange[] = [];
  const yieldIfDue = createYielder();
  for (const { file, before, after } of changes) {
    if (before === after) continue;
    const oldSettings = getSettings(file, 'before');
    const [subject] = getSettings(file, 'after').flatMap((settings, index) =>
      Object.keys({ ...oldSettings[index], ...settings }).filter(
        (key) => !isDeepStrictEqual(oldSettings[index]?.[key], settings[key]),
      ),
    );
    if (subject !== undefined)
      found.push({ file, before, after, subject, id: hash('sha256', JSON.stringify([file, before, after])) });
    await yieldIfDue();
  }
  return found;
}

function readTextIfValid(file: string): string | undefined {
  try {
    return readText(file);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
