import path from 'node:path';

/** Matches files against the keys of an `extensionToLanguage` map. */
export class FileTypes {
  /** For display: `.ts`, `Dockerfile`. */
  readonly names: readonly string[];
  private readonly languagesBySuffix = new Map<string, string>();
  private readonly languagesByLowerCaseSuffix = new Map<string, string>();

  constructor(map: Readonly<Record<string, string>>) {
    const names = new Set<string>();
    for (const [key, language] of Object.entries(map)) {
      const extension = key.replace(/^\*?\.?/, '.');
      // Without a leading dot, `ts` is an extension, while `Gemfile` and `go.mod` are also complete file names.
      const isFileName = /^[^*.]/.test(key) && /[A-Z.]/.test(key);
      names.add(isFileName ? key : extension);
      for (const variant of isFileName ? [key, extension] : [extension]) {
        this.languagesBySuffix.set(variant, language);
        const lowerCase = variant.toLowerCase();
        if (variant === lowerCase || !this.languagesByLowerCaseSuffix.has(lowerCase))
          this.languagesByLowerCaseSuffix.set(lowerCase, language);
      }
    }
    this.names = [...names];
  }

  getLanguageId(file: string): string | undefined {
    for (const suffix of listSuffixes(file)) {
      const language = this.languagesBySuffix.get(suffix) ?? this.languagesByLowerCaseSuffix.get(suffix.toLowerCase());
      if (language !== undefined) return language;
    }
    return undefined;
  }

  /** Every suffix that can match, in lowerCase case. */
  listSuffixes(): Iterable<string> {
    return this.languagesByLowerCaseSuffix.keys();
  }
}

/** Yields the file's name, then each suffix of it that starts at a dot: `a.d.ts`, `.d.ts`, `.ts`. */
export function* listSuffixes(file: string): Generator<string> {
  const name = path.basename(file);
  for (let index = 0; index !== -1; index = name.indexOf('.', index + 1)) yield name.slice(index);
}
