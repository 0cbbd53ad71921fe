import path from 'node:path';
import { listWordOffsets } from '../../base/identifiers';
import { createWordSet, type NavigationSupport } from '../navigationSupport';
import { updateImportsForMove } from './move';
import { classifyName, listTypeHeadings } from './names';
import { completeRename } from './rename';

export const pythonNavigation: NavigationSupport = {
  keywords: createWordSet(`
    and as assert async await break class continue def del elif else except finally for from global if import in is
    lambda nonlocal not or pass raise return try while with yield`),
  identifierTypes: ['identifier'],
  leadingTypes: ['comment', 'decorator'],
  variableTypes: ['assignment', 'type_alias_statement'],
  omitsAliasReferences: true,
  omitsAssignedFields: true,
  hasImplicitImports: ({ root }) => root.findDescendants(['wildcard_import']).length > 0,
  classifyName,
  listTypeHeadings,
  getModuleName(file) {
    const { dir: directory, name } = path.parse(file);
    return name === '__init__' ? path.basename(directory) : name;
  },
  mayOmitReferences: () => true,
  completeRename,
  updateImportsForMove,
  findModuleImports: (_context, { root, text }, moduleName) =>
    Promise.resolve(
      listWordOffsets(text, moduleName).filter((offset) => classifyName(root.getNodeAt(offset)).role === 'import'),
    ),
};
