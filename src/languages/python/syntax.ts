import { flattenTree } from '../../syntax/flatTree';
import type { SyntaxSupport } from '../../syntax/syntaxSupport';
import { summarizeInterface, summarizeModule } from './moduleSummary';

export const pythonSyntax: SyntaxSupport = {
  grammars: ['python'],
  functions: [flattenTree, summarizeModule, summarizeInterface],
};
