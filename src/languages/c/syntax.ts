import { flattenTree } from '../../syntax/flatTree';
import type { SyntaxSupport } from '../../syntax/syntaxSupport';
import { summarizeInterface, summarizeModule } from './moduleSummary';

export const cSyntax: SyntaxSupport = {
  grammars: ['cpp'],
  functions: [flattenTree, summarizeModule, summarizeInterface],
};
