import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../base/errors';
import type { FileView } from '../../base/fileView';
import { resolveRealPath } from '../../base/paths';
import { getFileStats } from '../../base/fileSystem';
import type { ResolutionContext } from '../../languages/moduleSupport';

interface FileListing {
  readonly files: ReadonlySet<string>;
  /** The directories of which every file is in `files`. */
  readonly completeDirectories: ReadonlySet<string>;
  readonly matchesByPattern: Map<RegExp, readonly string[]>;
}

interface RecordedRead {
  readonly read: (view: FileView) => unknown;
  readonly value: unknown;
}

const listings = new WeakMap<readonly string[], FileListing>();

/** Keeps a resolver's results for as long as everything that it read stays the same. */
export class ResolutionCache {
  private reads = new Map<string, RecordedRead>();
  private memoizedValues = new Map<string, unknown>();

  /** Discards all memoized values if one recorded read has another result in `view`. */
  createContext(view: FileView): ResolutionContext {
    for (const { read, value } of this.reads.values()) {
      const current = read(view);
      if (current === value || isDeepStrictEqual(current, value)) continue;
      this.reads = new Map();
      this.memoizedValues = new Map();
      break;
    }
    const { reads, memoizedValues } = this;
    function recordRead<Value>(key: string, read: (view: FileView) => Value): Value {
      const recorded = reads.get(key) ?? { read, value: read(view) };
      reads.set(key, recorded);
      return recorded.value as Value;
    }
    return {
      getText: (file) => recordRead(`text\0${file}`, readers.text(file)),
      isTracked: (file) => recordRead(`tracked\0${file}`, readers.tracked(file)),
      findFiles: (namePattern) => recordRead(`files\0${namePattern.source}`, readers.files(namePattern)),
      getRealPath: (entry) => recordRead(`real\0${entry}`, readers.realPath(entry)),
      memoize<Value>(key: string, compute: () => Value): Value {
        if (!memoizedValues.has(key)) memoizedValues.set(key, compute());
        return memoizedValues.get(key) as Value;
      },
    };
  }
}

// Created outside `createContext`, so that a recorded read does not keep its first view alive.
const readers = {
  text(file: string) {
    const directory = path.dirname(file);
    return (view: FileView): string | undefined => {
      const { files, completeDirectories } = getFileListing(view);
      return files.has(file) || !completeDirectories.has(directory) ? readText(file, view) : undefined;
    };
  },
  tracked: (file: string) => (view: FileView) => hasFile(file, view) && !view.isIgnored(file),
  files: (namePattern: RegExp) => (view: FileView) => {
    const { matchesByPattern } = getFileListing(view);
    const matches =
      matchesByPattern.get(namePattern) ??
      view
        .listFiles()
        .filter((file) => namePattern.test(path.basename(file)))
        .sort();
    matchesByPattern.set(namePattern, matches);
    return matches;
  },
  realPath: (entry: string) => () => (getFileStats(entry) ? findLinkTarget(entry) : undefined),
};

export function hasFile(file: string, view: FileView): boolean {
  return getFileListing(view).files.has(file);
}

/** Also for a dangling link. Undefined for a loop. */
export function findLinkTarget(link: string): string | undefined {
  return ignoreRefusal(() => resolveRealPath(link));
}

function readText(file: string, view: FileView): string | undefined {
  return ignoreRefusal(() => view.getText(file));
}

function ignoreRefusal<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function getFileListing(view: FileView): FileListing {
  const files = view.listFiles();
  const listing = listings.get(files) ?? {
    files: new Set([...files, ...view.listSymlinks()]),
    completeDirectories: new Set(files.filter((file) => !view.isIgnored(file)).map((file) => path.dirname(file))),
    matchesByPattern: new Map(),
  };
  listings.set(files, listing);
  return listing;
}
