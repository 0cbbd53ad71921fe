import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readSmallText, resolveLinkTarget } from '../base/fileSystem';

/** The git ignore rules that apply in one directory, innermost first. */
export type IgnoreRules = readonly { readonly base: string; readonly patterns: Ignore }[];

/** `excludeFiles` are the repository-wide rule files that apply from `directory`, lowest precedence first. */
export function readIgnoreRules(
  directory: string,
  entryNames: readonly string[],
  inherited: IgnoreRules,
  excludeFiles: readonly string[],
): IgnoreRules {
  const outerRules = entryNames.includes('.git') ? [] : inherited;
  if (excludeFiles.length === 0 && !entryNames.includes('.gitignore')) return outerRules;
  const patterns = ignore({ allowRelativePaths: true, ignorecase: false });
  for (const file of excludeFiles) patterns.add(readSmallText(resolveLinkTarget(file)?.path ?? file));
  patterns.add(readSmallText(path.join(directory, '.gitignore')));
  return [{ base: directory, patterns }, ...outerRules];
}

export function matchesIgnoreRules(rules: IgnoreRules, entry: string, isDirectory: boolean): boolean {
  for (const { base, patterns } of rules) {
    const relativePath = entry.slice(base.length + 1).replaceAll(path.sep, '/');
    const { ignored, unignored } = patterns.test(isDirectory ? `${relativePath}/` : relativePath);
    if (ignored || unignored) return ignored;
  }
  return false;
}
