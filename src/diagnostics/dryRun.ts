import type { TextChange } from '../base/fileView';
import type { Snapshot } from '../workspace/snapshot';
import type { FileStore } from '../workspace/store';
import type { DiagnosticContext } from './context';
import { FileStatusStore } from './fileStatus';

/** Returns a copy of `original` in which `changes` are made, and the snapshot that shows them. */
export function prepareDryRun(
  changes: readonly TextChange[],
  original: DiagnosticContext,
  current: Snapshot,
  files: FileStore,
): { context: DiagnosticContext; snapshot: Snapshot } {
  const [tracker, store] = [original.changes.clone(), original.store.clone()];
  const deleted = changes.flatMap(({ file, after }) => (after === null ? file : []));
  const createsFile = changes.some(({ before }) => before === null);
  for (const { file } of changes) tracker.addFileChange(file, current.getContent(file), 'own', true);
  for (const file of deleted)
    for (const source of files.findAssetDependents({ file, exists: false }, deleted))
      tracker.addAssetChange(source, true, 'own');
  const toOverlay = (selected: readonly TextChange[]): Parameters<Snapshot['withOverlay']>[0] =>
    new Map(selected.map(({ file, after }) => [file, files.createContent(file, after)]));
  const withDeletedFiles = current.withOverlay(toOverlay(changes.filter(({ after }) => after !== null)));
  const earlierIds = new Set(store.getOpenIds());

  const context: DiagnosticContext = {
    ...original,
    changes: tracker,
    store,
    statuses: new FileStatusStore(original.statuses.getAll()),
    limitations: {
      findGapBeforeCheck(file, { isDependent, originWithoutBaseline }) {
        const { name } = original.providers.getPrimary(file);
        const cause = `${name} reads this kind of change only from the disk, so a dry run cannot try it`;
        return isDependent && originWithoutBaseline ? { cause } : undefined;
      },
      async findGapAfterCheck(file, findImports) {
        const { name, launch, providerId } = original.providers.getPrimary(file);
        const problems = store.getRecord(file, providerId)?.problems ?? [];
        if (problems.some(({ id, origin }) => origin === 'own' && !earlierIds.has(id))) {
          const cause = `${name} cannot import a file that is not on disk yet, so errors about the new file may be false`;
          return createsFile && launch?.profile?.importsFromDiskOnly ? { cause } : undefined;
        }
        const imports = deleted.length > 0 ? await findImports(file, withDeletedFiles) : [];
        const cause = `a dry run shows ${name} a deleted file as an empty one, so an import of it may go unnoticed`;
        return imports.some((each) => each.files.some((target) => deleted.includes(target))) ? { cause } : undefined;
      },
    },
  };
  return { context, snapshot: current.withOverlay(toOverlay(changes)) };
}
