import { flattenTree } from '../../syntax/flatTree';
import type { SyntaxSupport } from '../../syntax/syntaxSupport';
import { findLoadSites } from './loadSites';
import { summarizeInterface } from './moduleInterface';
import { summarizeModule } from './moduleSummary';
import { prepareSource } from './scriptSource';

export const typescriptSyntax: SyntaxSupport = {
  grammars: ['typescript', 'tsx'],
  prepareSource,
  functions: [flattenTree, summarizeModule, summarizeInterface, findLoadSites],
};
