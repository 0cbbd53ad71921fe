import path from 'node:path';
import { isInside } from '../../base/paths';
import { deduplicatePositions, type FilePosition } from '../../base/positions';
import type { FlatNode } from '../../syntax/flatTree';
import {
  createWordSet,
  type EquivalentDefinitions,
  getNodeAt,
  type NavigationContext,
  type NavigationSupport,
  type ParsedFile,
  type ReferenceContext,
} from '../navigationSupport';
import { findBuiltPackage, findSourceFile } from './builtOutput';
import { classifyName, isDefaultExport, listExports, listTypeHeadings } from './names';
import { findNamedPackage } from './packageManifest';
import { completeRename, listIdentifiers, removeRedundantAliases } from './rename';
import { createOutsideProjectTest, updateImportsForMove } from './tsserverNavigation';

const DECLARATION_FILE = /\.d\.[cm]?ts$/;

export const typescriptNavigation: NavigationSupport = {
  keywords: createWordSet(`
    break case catch class const continue do else enum export extends finally for function if implements import in
    instanceof interface let new return switch throw try typeof var void while`),
  identifierTypes: [
    'identifier',
    'type_identifier',
    'property_identifier',
    'private_property_identifier',
    'shorthand_property_identifier',
    'shorthand_property_identifier_pattern',
  ],
  leadingTypes: ['comment', 'decorator'],
  variableTypes: ['variable_declarator', 'public_field_definition', 'pair', 'assignment_expression'],
  omitsCalledValues: true,
  // Globals, and the auto-imports of frameworks.
  hasImplicitImports: () => true,
  classifyName,
  listTypeHeadings,
  getModuleName,
  listExportedNames,
  hasExportAlias: (root, exportedName, localName) =>
    listExports(root).some((entry) => entry.exportedName === exportedName && entry.localName === localName),
  isProvisionalHover: (text) => text.includes('(loading...)'),
  mayOmitReferences: (file) => /\.(?:[cm]?js|jsx)$/i.test(file),
  findPackageName: ({ project }, file) =>
    findNamedPackage(path.dirname(file), project.files)?.fields.name as string | undefined,
  findEquivalentDefinitions,
  createOutsideProjectTest,
  completeRename,
  simplifyRenamedFile: removeRedundantAliases,
  describeRename,
  updateImportsForMove,
  findModuleImports,
};

export function getModuleName(file: string): string {
  const { dir: directory, name } = path.parse(file);
  return name === 'index' ? path.basename(directory) : name.replace(/\.d$/, '');
}

/** For a default export, the name of the module, which its importers spell instead. */
function listExportedNames(parsed: ParsedFile, node: FlatNode): string[] {
  if (isDefaultExport(node)) return [getModuleName(parsed.file)];
  const { slot, parent } = node;
  if (parent?.type === 'export_specifier') {
    const { text } = parent.findChild('alias') ?? node;
    return [text === 'default' ? getModuleName(parsed.file) : text];
  }
  const alias = slot === 'import_specifier.name' ? parent?.findChild('alias') : undefined;
  return (alias ? listIdentifiers(parsed, alias.text) : [])
    .filter((use) => use.parent?.type !== 'import_specifier')
    .flatMap((use) => listExportedNames(parsed, use));
}

async function findEquivalentDefinitions(context: ReferenceContext): Promise<EquivalentDefinitions> {
  const { navigation, target } = context;
  const { owner } = classifyName(getNodeAt(await navigation.parseFile(target.file), target));
  // The uses of `exports.name = other` resolve to `other`.
  const assigned = owner === 'module' ? await navigation.requestDefinitions(target) : [];
  const copies = await findBuiltCopies(context);
  // The source of a declaration in a bundle is unknown.
  const certain = copies.filter(({ file }) => findSourceFile(file, navigation.project.files) === target.file);
  return { certain: [...assigned, ...certain], possible: copies.filter((copy) => !certain.includes(copy)) };
}

/** The definitions in the built declarations of the target's package that have the target's qualified name. */
async function findBuiltCopies(context: ReferenceContext): Promise<FilePosition[]> {
  const { navigation, target, candidates } = context;
  const { files, paths } = navigation.project;
  const declarations = deduplicatePositions(candidates.flatMap(({ definitions }) => definitions)).filter(
    ({ file }) => file !== target.file && DECLARATION_FILE.test(file) && paths.isOwn(file),
  );
  const builtPackage = declarations.length > 0 ? findBuiltPackage(target.file, files) : undefined;
  const qualifiedName = builtPackage && (await context.findQualifiedName(target));
  if (!builtPackage || qualifiedName === undefined) return [];
  const copies = await navigation.mapInBatches(
    declarations.filter(({ file }) => isInside(builtPackage.directory, file)),
    async (definition) => ((await context.findQualifiedName(definition)) === qualifiedName ? [definition] : []),
  );
  return copies.flat();
}

function describeRename(
  { project }: NavigationContext,
  declaringFile: string,
  changedFiles: readonly string[],
): string | undefined {
  const builtPackage = findBuiltPackage(declaringFile, project.files);
  if (!builtPackage || changedFiles.every((file) => isInside(builtPackage.directory, file))) return undefined;
  return 'Other packages import it from a built .d.ts, so their own builds fail until its package is built again.';
}

/** Matches a path that ends with the module's name, with or without `/index` and an extension. */
async function findModuleImports(
  context: NavigationContext,
  parsed: ParsedFile,
  moduleName: string,
): Promise<number[]> {
  return (await context.listImports(parsed)).flatMap(({ specifier, specifierStart }) => {
    const modulePath = [specifier, specifier.replace(/(?:\/index)?(?:\.\w+)?$/, '')].find((candidate) =>
      candidate.endsWith(`/${moduleName}`),
    );
    return modulePath === undefined ? [] : specifierStart + modulePath.length - moduleName.length;
  });
}
