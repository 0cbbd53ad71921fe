import { flattenTree } from '../../syntax/flatTree';
import type { LanguageAdapter } from '../adapter';
import { javaNavigation } from './navigation';
import { javaProject } from './project';
import { javaServers } from './servers';

export const javaAdapter: LanguageAdapter = {
  id: 'java',
  extensions: ['.java'],
  syntax: { grammars: ['java'], functions: [flattenTree] },
  navigation: javaNavigation,
  servers: javaServers,
  project: javaProject,
  diagnostics: { unresolvedImportPattern: /^The import \S+ cannot be resolved$/ },
};
