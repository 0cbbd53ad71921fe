import path from 'node:path';
import type { TextEdit } from 'vscode-languageserver-textdocument';
import { Refusal } from '../../base/errors';
import { indexOfWord, isIdentifier } from '../../base/identifiers';
import { isInside } from '../../base/paths';
import { type FilePosition, formatPosition } from '../../base/positions';
import type { FlatNode } from '../../syntax/flatTree';
import {
  getNodeAt,
  getNodePosition,
  type MoveContext,
  type MoveResult,
  type Occurrence,
  type ParsedFile,
} from '../navigationSupport';

/**
 * No Python server updates imports for a moved module. The server resolves each occurrence of the module's name, and
 * those that refer to the moved file are rewritten.
 */
export async function updateImportsForMove(context: MoveContext): Promise<MoveResult> {
  const { navigation, from, to, serverEdit } = context;
  if (serverEdit) return { serverEdit };
  const [name, newName] = [path.parse(from).name, path.parse(to).name];
  // A definition at the start of a file represents the module, unless the file starts by declaring the same name.
  if (
    indexOfWord(navigation.getSource(from).text, name) === 0 ||
    [name, newName].includes('__init__') ||
    !isIdentifier(newName) ||
    path.extname(from) !== path.extname(to)
  ) {
    throw createRefusal(navigation.project.paths.getDisplayPath(from));
  }
  const { references, unresolvedImports } = await findModuleReferences(context, name);
  const textEdits = new Map<string, TextEdit[]>();
  for (const file of new Set([from, ...references.map((reference) => reference.file)])) {
    const parsed = await navigation.parseFile(file);
    const fileReferences = references.filter((reference) => reference.file === file);
    textEdits.set(file, [
      ...rewriteReferences(context, parsed, fileReferences),
      ...(file === from ? rebaseRelativeImports(context, parsed) : []),
    ]);
  }
  return { serverEdit: null, textEdits, unresolvedImports };
}

async function findModuleReferences(
  { navigation, from }: MoveContext,
  name: string,
): Promise<{ references: Occurrence[]; unresolvedImports: Occurrence[] }> {
  const occurrences = await navigation.findLanguageOccurrences(name, from);
  const importers = new Set(occurrences.filter(({ role }) => role === 'import').map(({ file }) => file));
  const candidates = await navigation.mapInBatches(
    occurrences.filter(({ file, receiver }) => importers.has(file) || receiver !== undefined),
    async (occurrence) => {
      const parsed = await navigation.parseFile(occurrence.file);
      const key = `${getDottedName(parsed, getNodeAt(parsed, occurrence)).text} ${occurrence.file}`;
      return { occurrence, key, definitions: await navigation.requestDefinitions(occurrence) };
    },
  );
  const isModule = ({ file, position }: FilePosition): boolean =>
    file === from && position.line === 0 && position.character === 0;
  const direct = new Set(candidates.filter(({ definitions }) => definitions.some(isModule)));
  const directKeys = new Set([...direct].map(({ key }) => key));
  // ty resolves a use of `package.module` to nothing, or to the import of that module in the package's `__init__.py`.
  const isPackageBinding = ({ file, position }: FilePosition): boolean =>
    file === path.join(from, '../__init__.py') &&
    [...direct].some(({ occurrence }) => occurrence.file === file && occurrence.position.line === position.line);
  const references: Occurrence[] = [];
  const unresolvedImports: Occurrence[] = [];
  for (const candidate of candidates) {
    const { occurrence, key, definitions } = candidate;
    if (direct.has(candidate) || (directKeys.has(key) && definitions.every(isPackageBinding)))
      references.push(occurrence);
    else if (definitions.length === 0 && occurrence.role === 'import') unresolvedImports.push(occurrence);
  }
  return { references, unresolvedImports };
}

function rewriteReferences(context: MoveContext, parsed: ParsedFile, references: readonly Occurrence[]): TextEdit[] {
  const { name, dir: directory } = path.parse(context.from);
  const { name: newName, dir: newDirectory } = path.parse(context.to);
  /** The new dotted name for each one that an import binds to the module. */
  const bindings = new Map<string, string>();
  return references
    .toSorted((a, b) => Number(b.role === 'import') - Number(a.role === 'import'))
    .flatMap((reference) => {
      const node = getNodeAt(parsed, reference);
      if (directory === newDirectory) return createEdit(parsed, node.start, node.end, newName);
      const refuse = (): never => {
        throw createRefusal(formatFilePosition(context, reference));
      };
      const getMovedName = (dottedName: string, oldPath: string, newPath: string): string =>
        (dottedName.startsWith('.')
          ? formatImportedName(findTopPackage(context, parsed.file, dottedName), path.dirname(parsed.file), newPath)
          : formatAbsoluteName(path.resolve(oldPath, ...dottedName.split('.').map(() => '..')), newPath)) ?? refuse();
      const dotted = getDottedName(parsed, node);
      if (reference.role !== 'import')
        return createEdit(parsed, dotted.start, node.end, bindings.get(dotted.text) ?? refuse());
      const statement = node.findAncestor(['import_from_statement']);
      const packageName = statement?.findChild('module_name');
      if (!statement || !packageName || node.start < packageName.end) {
        const movedName = getMovedName(dotted.text, path.join(directory, name), path.join(newDirectory, newName));
        if (!statement) bindings.set(dotted.text, movedName);
        return createEdit(parsed, dotted.start, node.end, movedName);
      }
      // Among other names, the module would need an import statement of its own.
      if (statement.children.filter(({ field }) => field === 'name').length > 1) refuse();
      bindings.set(name, newName);
      const newPackageName = getMovedName(packageName.text, directory, newDirectory);
      return [
        createEdit(parsed, packageName.start, packageName.end, newPackageName),
        createEdit(parsed, node.start, node.end, newName),
      ];
    });
}

/** The dotted name that ends with the identifier `node`, including the leading dots of a relative import. */
function getDottedName({ text }: ParsedFile, node: FlatNode): { start: number; text: string } {
  const isQualified = node.slot === 'dotted_name' || node.slot === 'attribute.attribute';
  const { start } = node.findAncestor(['relative_import']) ?? (isQualified ? node.parent : undefined) ?? node;
  return { start, text: text.slice(start, node.end) };
}

/** Updates the relative imports in the moved module. */
function rebaseRelativeImports(context: MoveContext, parsed: ParsedFile): TextEdit[] {
  const { from, to } = context;
  if (path.dirname(from) === path.dirname(to)) return [];
  return parsed.root.findDescendants(['relative_import']).map((node) => {
    const segments = node.findDescendants(['identifier']).map(({ text }) => text);
    const importedPath = path.join(from, '../'.repeat(countLeadingDots(node.text)), ...segments);
    const newText = formatImportedName(findTopPackage(context, from, node.text), path.dirname(to), importedPath);
    if (newText === undefined) throw createRefusal(formatFilePosition(context, getNodePosition(parsed, node)));
    return createEdit(parsed, node.start, node.end, newText);
  });
}

/** The highest package directory above `file`: it has an `__init__.py`, or `relativeName` ascends to it. */
function findTopPackage({ navigation: { project } }: MoveContext, file: string, relativeName: string): string {
  let topPackage = path.resolve(file, '../'.repeat(countLeadingDots(relativeName)));
  for (let parent = path.dirname(topPackage); parent !== path.dirname(parent); parent = path.dirname(parent)) {
    const marker = path.join(parent, '__init__.py');
    if (project.paths.isOwn(marker) && project.files.getText(marker) !== undefined) topPackage = parent;
  }
  return topPackage;
}

/** The name by which a file in `directory` imports `modulePath`. A relative import cannot leave `topPackage`. */
function formatImportedName(topPackage: string, directory: string, modulePath: string): string | undefined {
  if (!isInside(topPackage, directory) || !isInside(topPackage, modulePath))
    return formatAbsoluteName(path.dirname(topPackage), modulePath);
  const segments = path.relative(directory, modulePath).split(path.sep);
  const names = segments.filter((segment) => segment !== '..');
  return '.'.repeat(segments.length - names.length + 1) + names.join('.');
}

function formatAbsoluteName(searchPath: string, modulePath: string): string | undefined {
  const segments = path.relative(searchPath, modulePath).split(path.sep);
  return segments.every(isIdentifier) ? segments.join('.') : undefined;
}

function countLeadingDots(dottedName: string): number {
  return dottedName.length - dottedName.replace(/^\.+/, '').length;
}

function createEdit({ document }: ParsedFile, start: number, end: number, newText: string): TextEdit {
  return { range: { start: document.positionAt(start), end: document.positionAt(end) }, newText };
}

function formatFilePosition({ navigation }: MoveContext, { file, position }: FilePosition): string {
  return `${navigation.project.paths.getDisplayPath(file)}:${formatPosition(position)}`;
}

function createRefusal(location: string): Refusal {
  return new Refusal(
    `imports cannot be updated for this move (${location}). Move the file yourself, then call check: it lists the imports to fix.`,
  );
}
