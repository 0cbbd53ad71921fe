// Resolves the words of a slash command to files, so that no result is read as covering a file that was not checked.
import path from 'node:path';
import { Refusal } from '../../../base/errors';
import { getFileStats } from '../../../base/fileSystem';
import { isInside } from '../../../base/paths';

const MAX_LISTED_CANDIDATES = 10;

export interface FileIndex {
  readonly sourceFiles: readonly string[];
  /** Whether `file` has the name of a source file. It need not exist. */
  isSource(file: string): boolean;
  /** Returns the absolute path, or throws a `Refusal` for one outside the workspace. */
  resolvePath(filePath: string): string;
  getDisplayPath(file: string): string;
}

/** For `/check`. A word that matches nothing is passed on: `check` accepts a deleted file, and refuses a typo. */
export function resolveFileArguments(words: readonly string[], index: FileIndex): string[] {
  return [...new Set(words.flatMap((word) => findFiles(word, index) ?? index.resolvePath(word)))];
}

/**
 * For `/fix`, whose prompt may also contain instructions. A word is a path if it is the only word, contains a path
 * separator, or has the name of a source file. A path that matches nothing is refused.
 */
export function resolveMentionedFiles(words: readonly string[], index: FileIndex): string[] {
  const names = words.map((word) => word.replace(/(?<=[^./\\])(:\d+)*[.,;:!?]?$/, ''));
  const files = names.flatMap((name) => {
    if (names.length > 1 && !/[/\\]/.test(name) && !index.isSource(name)) return [];
    const matches = findFiles(name, index);
    if (matches) return matches;
    throw new Refusal(`no file or directory matches "${name}". Check the path, or use /fix with no argument.`);
  });
  return [...new Set(files)];
}

/** The file at `name`, the source files under the directory `name`, or the one source file whose path ends in `name`. */
function findFiles(name: string, index: FileIndex): string[] | undefined {
  const file = index.resolvePath(name);
  const stats = getFileStats(file);
  if (stats?.isDirectory()) {
    const files = index.sourceFiles.filter((each) => isInside(file, each));
    if (files.length === 0) throw new Refusal(`the directory ${name} contains no source file.`);
    return files;
  }
  if (stats) return [file];
  const matches = index.sourceFiles.filter((each) => each.endsWith(path.sep + path.normalize(name)));
  if (matches.length <= 1) return matches.length === 1 ? matches : undefined;
  const candidates = matches.slice(0, MAX_LISTED_CANDIDATES).map((each) => index.getDisplayPath(each));
  throw new Refusal(`${matches.length} files match "${name}". Name one of them, such as ${candidates.join(', ')}.`);
}
