import { flattenTree } from '../../syntax/flatTree';
import type { SyntaxSupport } from '../../syntax/syntaxSupport';
import { summarizeInterface, summarizeModule } from './moduleSummary';

export const goSyntax: SyntaxSupport = {
  grammars: ['go'],
  functions: [flattenTree, summarizeModule, summarizeInterface],
};
