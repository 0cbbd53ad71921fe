import type { Diagnostic } from 'vscode-languageserver-protocol';

type Environment = Readonly<Record<string, string | undefined>>;

/** How a built-in command checker is run, and how its output is read. */
export interface CheckerProfile {
  /** Completes the configured command line, so that the output can be parsed and nothing is cached in the project. */
  createCommand(context: CheckerContext): { readonly args: readonly string[]; readonly env?: Environment };
  parseOutput(output: CheckerOutput & Pick<CheckerContext, 'cacheDirectory'>): CheckerReport | Promise<CheckerReport>;
  /** Set if its cache identifies a file by its size and its modification time in whole seconds. */
  readonly hasCoarseTimestamps?: boolean;
  /** Set if it reports every problem that the server would, so that the server need not check distant dependents. */
  readonly supersedesServer?: boolean;
}

export interface CheckerContext {
  readonly args: readonly string[];
  readonly env: Environment;
  /** The working directory, in the project or in its copy. */
  readonly cwd: string;
  /** A directory outside the project that persists between runs. */
  readonly cacheDirectory: string;
  /** For a run in the project's copy: the files that differ from the project, each with the path of its copy. */
  readonly replacedFiles: ReadonlyMap<string, string>;
}

export interface CheckerOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly cwd: string;
}

export interface CheckerProblem extends Diagnostic {
  readonly message: string;
  /** Absolute. Undefined for a problem without a location. */
  readonly file: string | undefined;
}

export interface CheckerReport {
  readonly problems: readonly CheckerProblem[];
  /** The output that is not a problem. It describes a failure that no problem explains. */
  readonly remainingOutput: string;
  /** Set if the output is not in the expected format, whatever the exit code. */
  readonly isMalformed?: boolean;
  /** Completes the sentence "<checker> …" for a file that the run did not check completely. */
  findIncompleteReason?(file: string): string | undefined;
}

/** Converts 1-based positions. A missing end makes the range empty. */
export function createRange(line = 1, column = 1, endLine = line, endColumn = column): Diagnostic['range'] {
  const toIndex = (value: number): number => (Number.isInteger(value) && value > 0 ? value - 1 : 0);
  return {
    start: { line: toIndex(line), character: toIndex(column) },
    end: { line: toIndex(endLine), character: toIndex(endColumn) },
  };
}

/** Parses the lines of `text` that hold a JSON object, and returns the other lines as they are. */
export function parseJsonLines(text: string): { records: unknown[]; otherLines: string[] } {
  const [records, otherLines]: [unknown[], string[]] = [[], []];
  for (const line of text.split(/\r?\n/)) {
    try {
      if (line.startsWith('{')) records.push(JSON.parse(line));
      else otherLines.push(line);
    } catch {
      otherLines.push(line);
    }
  }
  return { records, otherLines };
}
