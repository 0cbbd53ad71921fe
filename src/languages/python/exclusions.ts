import path from 'node:path';
import { parse } from 'smol-toml';
import { isRecord } from '../../base/json';
import { isInside } from '../../base/paths';
import type { ExclusionRule, FilePredicate } from '../serverDefinition';

/** A superset of the directories that ty and ruff exclude by default, most of which start with a dot. */
const DEFAULT_EXCLUDES =
  /(^|[/\\])(\.[^/\\]+|__pypackages__|_?build|buck-out|dist|node_modules|site-packages|venv)[/\\]/;
const EXCLUSION_KEY = /exclude|include|"extend"|configuration/i;

/** Creates the rule for ty or ruff. It over-approximates their globs, and a probe decides for the files that match. */
export function createExclusionRule(tool: 'ty' | 'ruff'): ExclusionRule {
  return {
    defaultPattern: DEFAULT_EXCLUDES,
    parseSettings(text, settingsFile) {
      if (settingsFile === undefined) return EXCLUSION_KEY.test(text) ? () => true : undefined;
      try {
        const document = parse(text);
        const tools = isRecord(document.tool) ? document.tool : {};
        const settings = path.basename(settingsFile) === 'pyproject.toml' ? tools[tool] : document;
        const predicates = listPredicates(settings, path.dirname(settingsFile));
        return (file) => predicates.some((matches) => matches(file));
      } catch {
        // The tool may accept a file that this parser rejects.
        return () => true;
      }
    },
  };
}

function listPredicates(settings: unknown, directory: string): FilePredicate[] {
  if (Array.isArray(settings)) return settings.flatMap((item) => listPredicates(item, directory));
  if (!isRecord(settings)) return [];
  return Object.entries(settings).flatMap(([key, value]): FilePredicate[] => {
    const globs = Array.isArray(value) ? value.map(String) : [];
    if (key === 'extend') return [() => true];
    // An `overrides` entry can disable rules for the files that it includes, but not syntax errors.
    if (key === 'overrides') return [];
    if (key === 'include') return [(file) => !globs.some((glob) => isInside(path.resolve(directory, glob), file))];
    if (key.endsWith('exclude')) return globs.map((glob) => (file) => mayMatchGlob(glob, file));
    return listPredicates(value, directory);
  });
}

/** A path can match a glob only if it contains each of the glob's literal fragments. */
function mayMatchGlob(glob: string, file: string): boolean {
  if (/[[{\\~$]|\.\./.test(glob)) return true;
  return glob.split(/[*?/]/).every((fragment) => fragment === '.' || file.includes(fragment));
}
