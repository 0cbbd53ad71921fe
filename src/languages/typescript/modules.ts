import type { ModuleSupport } from '../moduleSupport';
import {
  isDeclaredDependency,
  listImplicitImportKeys,
  listModuleKeys,
  listSpecifierWords,
  resolveImport,
} from './importResolver';
import { summarizeInterface } from './moduleInterface';
import { summarizeModule } from './moduleSummary';

export const typescriptModules: ModuleSupport = {
  summarizeModule,
  summarizeInterface,
  resolveImport,
  listModuleKeys,
  listImplicitImportKeys,
  listSpecifierWords,
  isDeclaredDependency,
  wildcardReexportHints: ['export *', 'export type *', 'module.exports = require'],
  importableFilePattern: /\.json$/i,
};
