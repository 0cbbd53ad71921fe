import assert from 'node:assert/strict';

export interface Replacement {
  filePath: string;
  oldText: string;
  newText: string;
}

/**
 * One small project. It has the same structure in every language, so that each case is written once: `area` is called
 * by `report`, which `start` calls; `Cube` extends `Square`, which implements `Shape`; and two functions are named
 * `twin`.
 */
export interface Fixture {
  /** `«one two»` marks the position that follows it with two tags. */
  files: Record<string, string>;
  /** Files that name the project's directory, which is known only once it exists. */
  generated?(root: string): Record<string, string>;
  /** The first line of `area` as a definition shows it, though its parameters span lines. */
  signature: string;
  /** Every function is a method of a class, and each file's outline also lists its package. */
  hasOnlyMethods?: boolean;
  /** Uses the undefined name `missing`, on the line tagged `fault`. */
  fault: Replacement;
  /** Turns that fault into a syntax error. */
  garbled: string;
  /** Adds a line above the error that was there from the start. */
  shift: Replacement;
  /** Changes a signature, which breaks the line tagged `dependent` in a file that no other case opens. */
  signatureChange: Replacement[];
  /** Only the file tagged `importer` needs this one. */
  module: { filePath: string; newPath: string; newImport: RegExp | undefined; newContent?: string };
  /** Adds a use of `area`. */
  extraUse: Replacement;
  /** Leaves a problem on the line tagged `fault` that has a quick fix. */
  fixable: Replacement & { title: RegExp };
}

export interface Mark {
  tag: string;
  filePath: string;
  line: number;
  character: number;
}

export function parseMarks(marked: Record<string, string>): { files: Record<string, string>; marks: Mark[] } {
  const files: Record<string, string> = {};
  const marks: Mark[] = [];
  for (const [filePath, text] of Object.entries(marked)) {
    let plain = '';
    for (const [index, part] of text.split(/«(.*?)»/).entries()) {
      const lines = plain.split('\n');
      if (index % 2 === 0) plain += part;
      else
        marks.push(
          ...part.split(' ').map((tag) => ({ tag, filePath, line: lines.length, character: lines.at(-1)!.length + 1 })),
        );
    }
    files[filePath] = plain;
  }
  return { files, marks };
}

export function findMarks(marks: Mark[], tag: string): Mark[] {
  const found = marks.filter((mark) => mark.tag === tag);
  assert.ok(found.length > 0, `no position is tagged ${tag}`);
  return found;
}
