import type { LanguageAdapter } from '../adapter';
import { cNavigation } from './navigation';
import { cSyntax } from './syntax';
import { cProject } from './project';
import { cModules } from './modules';
import { cServers } from './servers';

export const cAdapter: LanguageAdapter = {
  id: 'c',
  extensions: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp', '.hxx', '.m', '.mm', '.cu', '.cuh'],
  syntax: cSyntax,
  navigation: cNavigation,
  modules: cModules,
  servers: cServers,
  project: cProject,
  diagnostics: { unresolvedImportPattern: / file not found/ },
};
