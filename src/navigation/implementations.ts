import { contains, type FilePosition, getPositionKey } from '../base/positions';
import type { Target } from './definitions';
import { getOutline } from './outline';
import type { QueryContext, ResolvedLocation } from './queryContext';
import { findReferences } from './references';
import { findNavigationSupport, getLanguageKey } from './sourceFile';
import { findOverrides, findOwnerType } from './types';

const METHOD = 'textDocument/implementation';

export async function findImplementations(context: QueryContext, target: Target): Promise<FilePosition[]> {
  await context.waitUntilReady(target.file, [target.name]);
  const [response, isOutside] = await Promise.all([
    context.requestAt(target, METHOD),
    createOutsideProjectTest(context, target.file),
  ]);
  if (!response) return findOverrides(context, target);
  const implementations = await context.parseLocations(response);
  const names = [
    target.name,
    ...implementations.flatMap(({ file, position }) => context.getSource(file).getWordAt(position)?.name ?? []),
  ];
  if (!isOutside || !(await context.project.files.findFilesContaining(names)).some(isOutside)) return implementations;
  return [...implementations, ...(await findInOtherProjects(context, target, isOutside))];
}

/** A test for the files that callers and implementations requested in `file` leave out. Undefined if there are none. */
export async function createOutsideProjectTest(
  context: QueryContext,
  file: string,
): Promise<((other: string) => boolean) | undefined> {
  const isOutside = await findNavigationSupport(file)?.createOutsideProjectTest?.(context, file);
  return isOutside && ((other) => getLanguageKey(other) === getLanguageKey(file) && isOutside(other));
}

/** Repeats the request at each reference that another project has to the type or to one of its implementations. */
async function findInOtherProjects(
  context: QueryContext,
  target: Target,
  isOutside: (file: string) => boolean,
): Promise<FilePosition[]> {
  const found = await findOwnerType(context, target);
  if (!found) return [];
  const { declaration, owner } = found;
  const uses = new Map<string, FilePosition>();
  for (const type of [owner, ...(await context.requestLocations(owner, METHOD))]) {
    const word = context.getSource(type.file).getWordAt(type.position);
    for (const use of word ? await findReferences(context, word) : [])
      if (isOutside(use.file)) uses.set(`${getPositionKey(type)} ${use.file}`, use);
  }
  const responses = await context.mapInBatches([...uses.values()], (use) => context.requestLocations(use, METHOD));
  const types = responses.flat().filter(({ file }) => isOutside(file));
  if (owner === declaration) return types;
  return (await context.mapInBatches(types, (type) => findMembers(context, type, target.name))).flat();
}

/** The location of a class is its name, and that of an object literal is the whole literal. */
async function findMembers(context: QueryContext, type: ResolvedLocation, memberName: string): Promise<FilePosition[]> {
  return ((await getOutline(context, type.file)) ?? []).filter(
    ({ name, parent, position }) =>
      name === memberName &&
      ((parent && getPositionKey(parent) === getPositionKey(type)) || contains(type.range, position)),
  );
}
