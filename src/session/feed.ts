import type { FeedEntry, FeedLine } from '../base/status';
import type { Report } from '../diagnostics/report';

const MAX_ENTRIES = 200;

interface StoredEntry {
  readonly entry: FeedEntry;
  /** The id of each line's problem. */
  readonly problemIds: readonly (number | undefined)[];
  /** A live view of the session's open problems. */
  readonly openIds: ReadonlySet<number>;
}

/** The latest reports, as the agents received them. */
export class Feed {
  private readonly entries: StoredEntry[] = [];
  private lastId = 0;

  addReport(sessionId: string, agent: string, { data, lines, omitted }: Report, openIds: ReadonlySet<number>): void {
    const entry: FeedEntry = {
      id: ++this.lastId,
      at: Date.now(),
      sessionId,
      agent,
      verdict: data.kind,
      lines: lines.map(({ text, position, problem }) => ({
        text,
        position,
        problem: problem && { severity: problem.severity, state: 'open' },
      })),
      omitted: omitted,
    };
    const problemIds = lines.map(({ problem }) => problem?.id);
    if (this.entries.push({ entry, problemIds, openIds }) > MAX_ENTRIES) this.entries.shift();
  }

  listEntries(): FeedEntry[] {
    return this.entries.map(({ entry, problemIds, openIds }) => {
      const updateLine = (line: FeedLine, index: number): FeedLine =>
        line.problem && !openIds.has(problemIds[index] ?? 0)
          ? { ...line, problem: { ...line.problem, state: 'fixed' } }
          : line;
      return { ...entry, lines: entry.lines.map(updateLine) };
    });
  }
}
