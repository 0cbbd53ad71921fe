import path from 'node:path';
import type { Session } from '../../src/session/session';
import type { ToolName } from '../../src/tools/definitions';
import type { ToolResult } from '../../src/base/result';
import type { Workbench } from '../support/workbench';
import { type Fixture, type Mark, type Replacement, findMarks } from './fixture';

export interface Case {
  /** Also its row in docs/servers.md. */
  name: string;
  /** The tag that a fixture must have, for a case that does not arise in every language. */
  needs?: string;
  run(context: CaseContext): Promise<unknown>;
}

interface Expected {
  text?: RegExp | string;
  /** The result shows the locations with these tags, and no others. */
  locations?: string[];
  /** Its new problems are on the lines with these tags, and no others. */
  problems?: string[];
}

/** A result that is not what a case expects. Where a server has a known limit, it is matched against that. */
export class MismatchError extends Error {
  constructor(
    expectation: string,
    readonly result: string,
  ) {
    super(`expected ${expectation}, but the result was:\n${result}`);
  }
}

/** One case's run on one server, in a session of its own. */
export class CaseContext {
  constructor(
    readonly bench: Workbench,
    readonly fixture: Fixture,
    readonly marks: Mark[],
    private readonly session: Session,
    private readonly refactoringCaveat?: RegExp,
  ) {}

  /** Calls a tool. A result with an `Incomplete:`, `Unverified:` or `Refused:` line fails unless `text` expects it. */
  async check(tool: ToolName, input: object, { text, locations, problems }: Expected): Promise<ToolResult> {
    const result = await this.bench.run(tool, input, this.session);
    const expect = (condition: boolean, expectation: string) => {
      if (!condition) throw new MismatchError(expectation, result.text);
    };
    const caveat = /^(Incomplete|Unverified|Refused):/m.exec(
      tool === 'refactor' && this.refactoringCaveat ? result.text.replace(this.refactoringCaveat, '') : result.text,
    )?.[0];
    expect(caveat === undefined || String(text).includes(caveat), `no ${caveat} line`);
    if (text) expect(typeof text === 'string' ? result.text.includes(text) : text.test(result.text), String(text));
    if (locations) {
      const expected = formatSorted(
        locations
          .flatMap((tag) => findMarks(this.marks, tag))
          .map((mark) => `${mark.filePath}:${mark.line}:${mark.character}`),
      );
      expect(
        formatSorted(
          (result.locations ?? []).map(
            (location) => `${this.getRelativePath(location.file)}:${location.line}:${location.character}`,
          ),
        ) === expected,
        expected,
      );
    }
    if (problems) {
      const expected = formatSorted(
        problems.flatMap((tag) => findMarks(this.marks, tag)).map((mark) => `${mark.filePath}:${mark.line}`),
      );
      const lines = new Set(
        (result.verdict?.new ?? []).map((problem) => `${this.getRelativePath(problem.file)}:${problem.line}`),
      );
      expect(formatSorted([...lines]) === expected, `new problems at [${expected}]`);
    }
    return result;
  }

  /** The first position with this tag, as a tool's target. */
  at(tag: string) {
    const { filePath, line, character } = findMarks(this.marks, tag)[0]!;
    return { filePath, line, character };
  }

  /** These tags, without those that the language does not have. */
  present(...tags: string[]) {
    return tags.filter((tag) => this.marks.some((mark) => mark.tag === tag));
  }

  /** Changes a file as a shell command would, unknown to the tools. */
  write({ filePath, oldText, newText }: Replacement) {
    this.bench.write(filePath, this.bench.read(filePath).replace(oldText, newText));
  }

  private getRelativePath(file: string) {
    return path.relative(this.bench.root, file).replaceAll(path.sep, '/');
  }
}

function formatSorted(items: string[]) {
  return items.sort().join(', ');
}
