import { formatCount } from '../base/format';
import { createPathFilter } from '../base/pathFilter';
import {
  comparePositions,
  deduplicatePositions,
  type FilePosition,
  formatPosition,
  toDisplayPosition,
  toLineNumber,
} from '../base/positions';
import type { DisplayPosition, ToolResult } from '../base/result';
import type { QueryContext } from './queryContext';
import { truncate } from './sourceFile';

export interface Row extends FilePosition {
  /** The text after the position. Default: the source line. */
  readonly formatText?: () => string | Promise<string>;
  /** The depth in a tree. */
  readonly level?: number;
}

export interface Paging {
  readonly path?: string;
  readonly context?: number;
  readonly limit?: number;
  readonly offset?: number;
}

export interface Listing {
  /** What one row is, in the singular. */
  readonly noun: string;
  /** Follows the noun in the first line, such as "of total". */
  readonly subject?: string;
  readonly rows: readonly Row[];
  /** Uses of the same name that could not be resolved. */
  readonly possible?: readonly Row[];
  /** Shown if there are no rows and the result is complete. */
  readonly emptyReason?: string;
  /** `sorted` orders by file and position. `given` keeps the order. `tree` also names the file on each row. */
  readonly layout?: 'sorted' | 'given' | 'tree';
  readonly skipsIgnored?: boolean;
}

export const DEFAULT_LIMIT = 100;
/** Leaves room, within the 100,000 characters of a result, for the lines around the rows and for late diagnostics. */
export const MAX_CHARACTERS = 80_000;
const MAX_INCOMPLETE_REASONS = 5;
/** Above this many possible uses, each file gets one row with a count. */
const MAX_POSSIBLE_ROWS = 20;

/** One page of a listing. The possible uses follow the rows and share their pages. */
export async function formatListing(context: QueryContext, listing: Listing, paging: Paging): Promise<ToolResult> {
  const { noun, layout = 'sorted', emptyReason } = listing;
  const { offset = 0, limit = DEFAULT_LIMIT } = paging;
  const { rows, notes } = await filterRows(context, listing.rows, listing, paging.path);
  const { rows: possibleUses } = await filterRows(context, listing.possible ?? [], {}, paging.path);
  const possible = paging.path === undefined ? collapseByFile(context, possibleUses) : possibleUses;
  const page = new Page(context, paging.context ?? 0);
  const subject = listing.subject === undefined ? '' : ` ${listing.subject}`;
  if (rows.length > 0) {
    page.addLine(`${formatCount(rows.length, noun)}${subject} in ${formatCount(countFiles(rows), 'file')}`);
  } else if (context.incompleteReasons.size === 0) {
    // An incomplete result must not read as a statement that there are none.
    const hasReason = emptyReason !== undefined && notes.length + possible.length === 0;
    page.addLine(`No ${noun}s${subject}${hasReason ? `. ${emptyReason}` : ''}`);
  }
  await page.addRows(rows.slice(offset, offset + limit), layout === 'tree');
  if (possible.length > 0) page.addLine(formatPossibleHeading(possibleUses, possible));
  const possibleOffset = Math.max(0, offset - rows.length);
  if (offset + page.locations.length >= rows.length)
    await page.addRows(possible.slice(possibleOffset, possibleOffset + limit - page.locations.length), false);
  const totalCount = rows.length + possible.length;
  const nextOffset = offset + page.locations.length;
  if (nextOffset < totalCount) page.addLine(`${totalCount - nextOffset} more; pass offset ${nextOffset} to get them`);
  if (offset >= totalCount && totalCount > 0) page.addLine(`Offset ${offset} is past the last of them`);
  return createResult(context, [...page.lines, ...notes], page.locations);
}

/** The `Possible:` section of a refactoring. */
export async function formatPossible(context: QueryContext, positions: readonly Row[]): Promise<string[]> {
  if (positions.length === 0) return [];
  const uses = sortRows(deduplicatePositions(positions));
  const rows = collapseByFile(context, uses);
  const page = new Page(context, 0);
  page.addLine(`${formatPossibleHeading(uses, rows)}, left unchanged`);
  await page.addRows(rows.slice(0, DEFAULT_LIMIT), false);
  if (rows.length > page.locations.length)
    page.addLine(`${rows.length - page.locations.length} more; search for the old name as text`);
  return page.lines;
}

/** Appends the `Source:` and `Incomplete:` lines. */
export function createResult(
  context: QueryContext,
  lines: readonly string[],
  locations: readonly DisplayPosition[] = [],
): ToolResult {
  const reasons = [...context.incompleteReasons].map((reason) => truncate(reason, 1000));
  const omittedCount = reasons.splice(MAX_INCOMPLETE_REASONS).length;
  const incomplete = [...reasons, ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])].join('; ');
  const text = [...lines, ...formatSourceLines(context), ...(incomplete ? [`Incomplete: ${incomplete}`] : [])];
  return { text: text.join('\n'), locations, ...(incomplete !== '' && { incomplete }) };
}

export function formatSourceLines(context: QueryContext): string[] {
  return [...context.editorServiceNames].map((name) => `Source: ${name}`);
}

function formatPossibleHeading(uses: readonly Row[], rows: readonly Row[]): string {
  const grouping = rows.length < uses.length ? `, in ${formatCount(rows.length, 'file')}` : '';
  return `Possible: ${formatCount(uses.length, 'use')} of the same name that could not be resolved${grouping}`;
}

/** If there are many `uses`, keeps the first of each file and adds the count of the others. */
function collapseByFile(context: QueryContext, uses: readonly Row[]): readonly Row[] {
  if (uses.length <= MAX_POSSIBLE_ROWS) return uses;
  return [...Map.groupBy(uses, ({ file }) => file).values()].flatMap(([first, ...others]) => {
    if (!first || others.length === 0) return first ?? [];
    const suffix = ` (and ${others.length} more in this file)`;
    return { ...first, formatText: async () => (await formatRowText(context, first)) + suffix };
  });
}

function formatRowText(context: QueryContext, { file, position, formatText }: Row): string | Promise<string> {
  return formatText?.() ?? context.getSource(file).getExcerpt(position);
}

function countFiles(rows: readonly Row[]): number {
  return new Set(rows.map(({ file }) => file)).size;
}

function sortRows(rows: Row[]): Row[] {
  return rows.sort((a, b) => (a.file === b.file ? comparePositions(a.position, b.position) : a.file < b.file ? -1 : 1));
}

async function filterRows(
  context: QueryContext,
  allRows: readonly Row[],
  { layout = 'sorted', skipsIgnored }: Pick<Listing, 'layout' | 'skipsIgnored'>,
  glob: string | undefined,
): Promise<{ rows: Row[]; notes: string[] }> {
  const { files, paths } = context.project;
  const matchesGlob = glob === undefined ? undefined : createPathFilter(glob);
  const categories = new Map<string, 'included' | 'ignored' | 'unmatched'>();
  for (const file of new Set(allRows.map((row) => row.file))) {
    const isUnmatched = matchesGlob !== undefined && !matchesGlob(paths.getDisplayPath(file)) && !matchesGlob(file);
    categories.set(file, skipsIgnored && files.isIgnored(file) ? 'ignored' : isUnmatched ? 'unmatched' : 'included');
    await context.yieldIfDue();
  }
  const {
    included = [],
    ignored,
    unmatched,
  } = Object.groupBy(allRows, ({ file }) => categories.get(file) ?? 'included');
  const notes = [
    ...(ignored ? [`${ignored.length} in git-ignored files left out`] : []),
    ...(unmatched ? [`${unmatched.length} outside ${glob} left out`] : []),
  ];
  return { rows: layout === 'sorted' ? sortRows(included) : included, notes };
}

class Page {
  readonly lines: string[] = [];
  readonly locations: DisplayPosition[] = [];
  private characterCount = 0;

  constructor(
    private readonly context: QueryContext,
    private readonly contextLineCount: number,
  ) {}

  addLine(line: string): void {
    this.lines.push(line);
    this.characterCount += line.length + 1;
  }

  /** Stops at `MAX_CHARACTERS`. */
  async addRows(rows: readonly Row[], isTree: boolean): Promise<void> {
    let lastShownLine = -1;
    let displayPath = '';
    for (const [index, row] of rows.entries()) {
      if (this.characterCount > MAX_CHARACTERS) return;
      const { file, position, level = 0 } = row;
      const isNewFile = rows[index - 1]?.file !== file;
      const next = !isTree && rows[index + 1]?.file === file ? rows[index + 1] : undefined;
      if (isNewFile) displayPath = this.context.project.paths.getDisplayPath(file);
      if (isNewFile && !isTree) this.addLine(displayPath);
      if (isNewFile || isTree) lastShownLine = -1;
      const indent = '  '.repeat(isTree ? level : level + 1);
      const firstLine = Math.max(lastShownLine + 1, position.line - this.contextLineCount);
      this.addContextLines(file, firstLine, position.line, indent);
      const text = await formatRowText(this.context, row);
      // Rows on one line share its text, which follows the last of them.
      const isShared = next?.position.line === position.line && (await formatRowText(this.context, next)) === text;
      const label = `${indent}${isTree ? `${displayPath}:` : ''}${formatPosition(position)}`;
      this.addLine(isShared || text === '' ? label : `${label} ${text}`);
      const nextLine = next && next.position.line >= position.line ? next.position.line : Infinity;
      lastShownLine = Math.max(position.line, Math.min(position.line + this.contextLineCount, nextLine - 1));
      this.addContextLines(file, position.line + 1, lastShownLine + 1, indent);
      this.locations.push(toDisplayPosition(file, position));
      await this.context.yieldIfDue();
    }
  }

  private addContextLines(file: string, startLine: number, endLine: number, indent: string): void {
    if (startLine >= endLine) return;
    const source = this.context.getSource(file);
    for (let line = startLine; line < Math.min(endLine, source.document.lineCount); line++)
      this.addLine(`${indent}${toLineNumber(line)}| ${truncate(source.getLine(line), 160)}`.trimEnd());
  }
}
