import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** Texts by path. Every path in this benchmark is relative to the project's root, with `/` as separator. */
export type Files = ReadonlyMap<string, string>;

export interface Edit {
  title: string;
  /** New texts by path. Null deletes the file. */
  writes: Record<string, string | null>;
}

/** A project on disk, and the edits to make in it. The caller removes `root`. */
export interface Project {
  root: string;
  edits: Edit[];
  /** Each edit builds on the previous one. Otherwise each is undone before the next. */
  isCumulative?: boolean;
  /** Files that git tracks although .gitignore matches them. */
  forceTrackedFiles?: string[];
}

/** Reads the sources and configuration files under `root`, without installed packages and build output. */
export function readProjectFiles(root: string, directory = ''): Map<string, string> {
  const entries = readdirSync(path.join(root, directory), { withFileTypes: true });
  return new Map(
    entries
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry): [string, string][] => {
        const file = path.posix.join(directory, entry.name);
        // compile_commands.json contains the absolute root, which would defeat the cache of checker output.
        if (/^\.|^(node_modules|dist|target|__tests__|tests|compile_commands\.json)$/.test(entry.name)) return [];
        if (entry.isDirectory()) return [...readProjectFiles(root, file)];
        const isText = /\.(tsx?|vue|svelte|astro|[cm]?js|py|go|rs|java|[ch]|json|toml|mod|txt)$/.test(file);
        return isText ? [[file, readFileSync(path.join(root, file), 'utf8')]] : [];
      }),
  );
}

/** The TypeScript, Python and Go sources under `root`. */
export function readSourceFiles(root: string): Files {
  return new Map([...readProjectFiles(root)].filter(([file]) => /\.(ts|py|go)$/.test(file)));
}

export function applyWrites(files: Files, writes: Edit['writes']): Files {
  const result = new Map(files);
  for (const [file, text] of Object.entries(writes)) {
    if (text === null) result.delete(file);
    else result.set(file, text);
  }
  return result;
}

/** An edit that replaces the first `oldText` in `file`. */
export function createReplacement(files: Files, title: string, file: string, oldText: string, newText: string): Edit {
  const text = files.get(file);
  if (!text?.includes(oldText)) throw new Error(`${title}: ${file} does not contain ${JSON.stringify(oldText)}.`);
  return { title: `${title} in ${file}`, writes: { [file]: text.replace(oldText, () => newText) } };
}
