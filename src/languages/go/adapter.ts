import type { LanguageAdapter } from '../adapter';
import { goExecution } from './execution';
import { goNavigation } from './navigation';
import { goSyntax } from './syntax';
import { goProject } from './project';
import { goModules } from './modules';
import { goServers } from './servers';

export const goAdapter: LanguageAdapter = {
  id: 'go',
  execution: goExecution,
  extensions: ['.go'],
  syntax: goSyntax,
  navigation: goNavigation,
  modules: goModules,
  servers: goServers,
  project: goProject,
  diagnostics: { unresolvedImportPattern: /^could not import / },
};
