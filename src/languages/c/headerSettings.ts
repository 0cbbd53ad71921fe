import { existsSync } from 'node:fs';
import path from 'node:path';
import { listAncestors } from '../../base/paths';

/** The files in which clangd looks for compiler flags, in each parent directory of a source file. */
const FLAG_FILES = ['compile_commands.json', 'build/compile_commands.json', 'compile_flags.txt', '.clangd'];
const NON_C_FILE = /\.(cc|cpp|cxx|hh|hpp|hxx|C|H|m|mm|cu)$|compile_commands\.json$/;

/**
 * Without compiler flags, clangd parses a `.h` file as Objective-C++ and rejects valid C in it. Returns settings that
 * select C for `header` if the project contains only C.
 */
export function getHeaderSettings(header: string, projectFiles: Iterable<string>): object | undefined {
  if (!header.endsWith('.h')) return undefined;
  const directory = path.dirname(header);
  const ancestors = [...listAncestors(directory, path.parse(directory).root)];
  if (ancestors.some((ancestor) => FLAG_FILES.some((name) => existsSync(path.join(ancestor, name))))) return undefined;
  const files = [...projectFiles];
  if (!files.some((file) => file.endsWith('.c')) || files.some((file) => NON_C_FILE.test(file))) return undefined;
  return {
    compilationDatabaseChanges: {
      [header]: { workingDirectory: directory, compilationCommand: ['clang', '-xc-header', header] },
    },
  };
}
