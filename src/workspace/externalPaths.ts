import path from 'node:path';
import type { FileContent } from '../base/fileContent';
import { resolveLinkTarget } from '../base/fileSystem';
import { isInside } from '../base/paths';
import { isPackageDirectory } from '../languages/projects';

const PARENT_RELATIVE_PATH = /(?<=["'`\s=])(?:\.\/)?(?:\.\.\/)+[\w@./-]*/g;

/** Finds the existing paths that a file of any format references by a relative path that may leave `root`. */
export function findExternalReferences(fileContent: FileContent, root: string): string[] {
  const { file, content } = fileContent;
  const pathToRootParent = '../'.repeat(file.slice(root.length).split(path.sep).length - 1);
  if (!Buffer.isBuffer(content) || !content.includes(pathToRootParent)) return [];
  return [...new Set(fileContent.getTextOrNull()?.match(PARENT_RELATIVE_PATH))].flatMap((reference) => {
    const target = path.resolve(path.dirname(file), reference);
    return [target, target + path.extname(file), path.dirname(target)].find((entry) => resolveLinkTarget(entry)) ?? [];
  });
}

/** Whether the real path `directory` is disjoint from all `roots` and outside installed packages. */
export function isExternalDirectory(directory: string, roots: Iterable<string>): boolean {
  return (
    !directory.split(path.sep).some(isPackageDirectory) &&
    [...roots].every((root) => !isInside(root, directory) && !isInside(directory, root))
  );
}
