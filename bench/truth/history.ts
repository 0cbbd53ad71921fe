// Edits from real history: the difference between two releases of a package.
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Random } from '../random';
import type { Edit, Files } from './project';

/**
 * `count` cumulative edits that turn `oldRelease` into `newRelease`, then back, and so on. Files come in random order.
 * One in four is written whole, and the others hunk by hunk.
 */
export function listHistoryEdits(oldRelease: Files, newRelease: Files, count: number, random: Random): Edit[] {
  const allFiles = new Set([...oldRelease.keys(), ...newRelease.keys()]);
  const changedFiles = [...allFiles].filter((file) => oldRelease.get(file) !== newRelease.get(file));
  if (changedFiles.length === 0) throw new Error('The two releases have the same files.');
  const edits: Edit[] = [];
  for (let isUpgrade = true; edits.length < count; isUpgrade = !isUpgrade) {
    const [source, target] = isUpgrade ? [oldRelease, newRelease] : [newRelease, oldRelease];
    for (const file of random.shuffle(changedFiles)) {
      const [before, after] = [source.get(file), target.get(file)];
      const title = `${isUpgrade ? 'upgrade' : 'downgrade'} ${file}`;
      if (before === undefined || after === undefined || random.nextInteger(4) === 0) {
        edits.push({ title, writes: { [file]: after ?? null } });
        continue;
      }
      const { hunks } = structuredPatch(file, file, before, after, '', '', { context: 3 });
      const applied = new Set<StructuredPatchHunk>();
      for (const hunk of random.shuffle(hunks)) {
        applied.add(hunk);
        const text = applyHunks(
          before,
          after,
          hunks.filter((each) => applied.has(each)),
        );
        edits.push({ title: `${title}, hunk at line ${hunk.oldStart}`, writes: { [file]: text } });
      }
    }
  }
  return edits.slice(0, count);
}

/** `hunks` is an ordered subset of the hunks between `before` and `after`. */
function applyHunks(before: string, after: string, hunks: readonly StructuredPatchHunk[]): string {
  const [lines, newLines] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  for (const hunk of hunks.toReversed())
    lines.splice(
      hunk.oldStart - 1,
      hunk.oldLines,
      ...newLines.slice(hunk.newStart - 1, hunk.newStart - 1 + hunk.newLines),
    );
  return lines.join('');
}
