import { runCase } from '../support/cases';

const replaceText = (filePath, oldText, newText, options = {}) =>
  `> edit ${JSON.stringify({ edits: [{ filePath, oldText, newText }], ...options })}`;

describe('the C preprocessor', () => {
  it('leaves a change in a skipped branch unverified, and one in an active branch checked', () =>
    runCase(`
      ${replaceText('main.c', 'compiled = 1', 'compiled = 2')}
      = ^Clean:
      ${replaceText('main.c', 'inactive = 1', 'inactive = 1 +')}
      = ^Unverified:
      ${replaceText('main.c', 'inactive = 1 +', 'inactive = 1')}
      ${replaceText('header.h', 'int skipped;', 'int skipped')}
      = ^Unverified: .*header\\.h
      -- compile_flags.txt --
      -xc
      -- header.h --
      #ifndef HEADER_H
      #define HEADER_H
      #  if 0

      int skipped;
      #  endif
      #endif
      -- main.c --
      #include "header.h"
      #ifndef UNDEFINED
      int compiled = 1;
      #else
      int inactive = 1;
      #endif
    `));

  it('includes files of any type, from disk and from an overlay', () =>
    runCase(`
      ${replaceText('ops.def', 'limit', 'maximum', { dryRun: true })}
      = ^main.c:2:.*undeclared identifier 'limit'
      > lsp {"operation":"diagnostics","filePath":"main.c"}
      = ^No problems
      $ echo 'int other;' > tables/nested
      > check {}
      = ^New problems: 1 in 1 file
      = undeclared identifier 'nested'
      -- ops.def --
      #include "tables/nested"
      int limit;
      -- tables/nested --
      int nested;
      -- main.c --
      #include "ops.def"
      int main(void) { return limit + nested; }
    `));
});
