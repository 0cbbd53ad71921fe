import { flattenTree } from '../../syntax/flatTree';
import type { LanguageAdapter } from '../adapter';
import { rustExecution } from './execution';
import { rustNavigation } from './navigation';
import { rustServers } from './servers';

export const rustAdapter: LanguageAdapter = {
  id: 'rust',
  execution: rustExecution,
  extensions: ['.rs'],
  syntax: { grammars: ['rust'], functions: [flattenTree] },
  navigation: rustNavigation,
  servers: rustServers,
};
