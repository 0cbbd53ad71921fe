import { formatCount } from '../base/format';
import type { Delivery, DeliveryHistory } from './deliveryLog';
import {
  type CheckReason,
  type CoverageGap,
  type FileStatus,
  type FileStatuses,
  getServerStatus,
  listAwaitedCheckers,
} from './fileStatus';

const MAX_CAUSES = 6;
const MAX_FILES_FOR_NEW_CAUSE = 8;
const MAX_FILES_FOR_REPEATED_CAUSE = 3;
const MAX_NAMED_PACKAGES = 5;
/** This many packages in one directory are written as `directory/*`. */
const MIN_COLLAPSED_PACKAGES = 3;

/**
 * `hook` reports on an edit by the agent's own tool, and is silent where nothing is wrong. `late` holds what the
 * background proof found.
 */
export type Occasion = 'edit' | 'hook' | 'dryRun' | 'check' | 'late' | 'stop';

export interface StatusInput {
  readonly occasion: Occasion;
  /** The statuses of the files in the request's scope. */
  readonly statuses: FileStatuses;
  readonly sequence: number;
  /** Whether the files of stage 1 are known. */
  readonly isPlanned: boolean;
  /** Whether some change has dependents that are not yet known. */
  readonly hasUnknownDependents: boolean;
  /** Changed paths of unknown origin that the request left out. */
  readonly uncheckedChangeCount: number;
  /** How the caller narrowed the scope, to be named by `Clean:`. */
  readonly narrowing: { readonly path?: string; readonly excludesDependents: boolean };
  readonly isSinceHead: boolean;
  /** The old problems in the files that were named to `check`. */
  readonly namedOldProblemCount: number;
  readonly history: DeliveryHistory;
  readonly getDisplayPath: (file: string) => string;
  /** The display path of the package directory that holds a file. */
  readonly getPackagePath: (file: string) => string;
  readonly getProviderName: (file: string) => string;
}

export interface StatusLines {
  readonly kind: 'clean' | 'pending' | 'unverified';
  readonly lines: readonly string[];
  readonly delivery: Pick<Delivery, 'explanations' | 'unverifiedSequences' | 'stopKeys'>;
}

type Entry<Kind extends FileStatus['kind']> = { file: string } & Extract<FileStatus, { kind: Kind }>;

/** Computes the `Unverified:`, `Pending:` and `Clean:` lines. It changes no state. */
export function formatStatusLines(
  input: StatusInput,
  { hasProblems, fixedCount }: { hasProblems: boolean; fixedCount: number },
): StatusLines {
  const { occasion, history, sequence } = input;
  const entries = Object.groupBy(
    [...input.statuses].map(([file, status]) => ({ file, ...getServerStatus(status) })),
    ({ kind }) => kind,
  ) as { [Kind in FileStatus['kind']]?: Entry<Kind>[] };
  const { checked = [], pending = [], unverified = [] } = entries;
  const checkers = listAwaitedCheckers(input.statuses);
  const isEdit = occasion === 'edit' || occasion === 'hook';
  const isSearching = !input.isPlanned || (input.hasUnknownDependents && !input.narrowing.excludesDependents);
  // Only stage 2 of an edit may be outstanding without that being a failure.
  const isOverdue = isEdit
    ? !input.isPlanned || pending.some(({ reason }) => reason.distance === 0)
    : occasion !== 'late' && (isSearching || pending.length + checkers.length > 0);
  const isPending = pending.length + checkers.length > 0 || isSearching || (isEdit && input.hasUnknownDependents);
  const awaitsCheck = isEdit && input.uncheckedChangeCount > 0;
  const kind = isOverdue || unverified.length > 0 ? 'unverified' : isPending || awaitsCheck ? 'pending' : 'clean';

  const isUnreported = ({ file, reason, cause }: Entry<'unverified'>): boolean => {
    if (occasion === 'stop') return !history.stopKeys.has(getStopKey(file, cause));
    const reportsOnlyChanges = occasion === 'hook' || occasion === 'late';
    return !reportsOnlyChanges || reason.sequence > (history.unverifiedSequences.get(file) ?? -1);
  };
  const gaps = unverified.filter(isUnreported);
  const lines = formatGaps(gaps, input);
  const overdueKey = `overdue\0${sequence}`;
  if (isOverdue && !(occasion === 'stop' && history.stopKeys.has(overdueKey)))
    lines.push(`Unverified: ${formatProgress(checked, pending, isSearching, input)}`);
  const omitsStatusLine = occasion === 'stop' || ((occasion === 'hook' || occasion === 'late') && !hasProblems);
  if (!omitsStatusLine && !isOverdue && (isPending || awaitsCheck))
    lines.push(`Pending: ${formatPending(kind === 'pending' && !hasProblems ? checked : [], pending, input)}`);
  if (!omitsStatusLine && !hasProblems && kind === 'clean')
    lines.push(`Clean: ${formatProof(checked, fixedCount, input)}`);
  return {
    kind,
    lines,
    delivery: {
      explanations: gaps.flatMap(({ cause, remedy }) => (remedy === undefined ? [cause] : [cause, remedy])),
      unverifiedSequences: new Map(gaps.map(({ file, reason }) => [file, reason.sequence])),
      stopKeys: [...gaps.map(({ file, cause }) => getStopKey(file, cause)), ...(isOverdue ? [overdueKey] : [])],
    },
  };
}

function getStopKey(file: string, cause: string): string {
  return `${file}\0${cause}`;
}

function formatGaps(gaps: readonly (CoverageGap & { file: string })[], input: StatusInput): string[] {
  const explained = new Set(input.history.explanations);
  const lines = [...Map.groupBy(gaps, ({ cause }) => cause)].map(([cause, group]) => {
    const isRepeated = explained.has(cause);
    const named = group.slice(0, isRepeated ? MAX_FILES_FOR_REPEATED_CAUSE : MAX_FILES_FOR_NEW_CAUSE);
    const others = group.length > named.length ? ` and ${formatCount(group.length - named.length, 'other file')}` : '';
    const files = named.map(({ file }) => input.getDisplayPath(file)).join(', ') + others;
    const remedy = group[0]?.remedy;
    const remedyText = remedy === undefined || explained.has(remedy) ? '' : `. ${remedy}`;
    if (remedy !== undefined) explained.add(remedy);
    return `${cause.replace(isRepeated ? /; stderr: [^]*|\.$/ : /\.$/, '')} (${files})${remedyText}`;
  });
  const shown =
    lines.length > MAX_CAUSES
      ? [...lines.slice(0, MAX_CAUSES - 1), `${lines.length - MAX_CAUSES + 1} more causes`]
      : lines;
  return shown.map((line) => `Unverified: ${line}`);
}

/** Says what an unfinished check has finished, and where the rest is. */
function formatProgress(
  checked: readonly Entry<'checked'>[],
  pending: readonly Entry<'pending'>[],
  isSearching: boolean,
  input: StatusInput,
): string {
  const remedyText = 'call check to wait for them';
  const isDirect = ({ reason }: { reason: CheckReason }): boolean => reason.distance <= 1;
  const nearest = pending.filter(({ reason }) => reason.distance === 0);
  if (nearest.length > 0) {
    const names = [...new Set(nearest.map(({ file }) => input.getProviderName(file)))].join(', ');
    const total = nearest.length + checked.filter(({ reason }) => reason.distance === 0).length;
    const further = pending.length > nearest.length ? `, and ${pending.length - nearest.length} more follow` : '';
    return `${names} has not finished ${nearest.length} of ${formatCount(total, 'file')}${further}; ${remedyText}`;
  }
  if (isSearching) return `the files to check are still being sought; ${remedyText}`;
  if (pending.length === 0)
    return `${listAwaitedCheckers(input.statuses).join(', ')} has not finished; call check to wait for it`;
  const remaining = new Set(pending.map(({ file }) => input.getPackagePath(file)));
  const finished = new Set(checked.map(({ file }) => input.getPackagePath(file))).difference(remaining);
  const users = pending.some(isDirect) ? 'the nearest files' : 'direct users';
  const done = finished.size > 0 ? `${users} and ${formatPackages(finished, remaining)}` : users;
  const count = `${formatCount(pending.length, 'file')} ${pending.length === 1 ? 'remains' : 'remain'}`;
  return `${done} are checked; ${count} in ${formatPackages(remaining, finished)}; ${remedyText}`;
}

function formatPackages(packages: ReadonlySet<string>, others: ReadonlySet<string>): string {
  const getParent = (directory: string): string => directory.slice(0, directory.lastIndexOf('/') + 1);
  const mixedParents = new Set(['', ...[...others].map(getParent)]);
  const names = [...Map.groupBy([...packages].sort(), getParent)].flatMap(([parent, members]) =>
    members.length >= MIN_COLLAPSED_PACKAGES && !mixedParents.has(parent) ? [`${parent}*`] : members,
  );
  const omitted = names.length > MAX_NAMED_PACKAGES ? ` and ${names.length - MAX_NAMED_PACKAGES} more` : '';
  return names.slice(0, MAX_NAMED_PACKAGES).join(', ') + omitted;
}

function formatPending(
  checked: readonly Entry<'checked'>[],
  pending: readonly Entry<'pending'>[],
  { hasUnknownDependents, uncheckedChangeCount, narrowing, statuses }: StatusInput,
): string {
  const clauses: string[] = [];
  if (checked.length > 0)
    clauses.push(`nothing new in the ${checked.length === 1 ? 'nearest file' : `${checked.length} nearest files`}`);
  if (hasUnknownDependents)
    clauses.push(narrowing.excludesDependents ? 'importers wait for check' : 'importers follow');
  else if (pending.length > 0)
    clauses.push(`${formatCount(pending.length, 'importer')} ${pending.length === 1 ? 'follows' : 'follow'}`);
  for (const name of listAwaitedCheckers(statuses)) clauses.push(`${name} follows`);
  if (uncheckedChangeCount > 0) clauses.push(`call check for ${formatCount(uncheckedChangeCount, 'other change')}`);
  return clauses.join('; ');
}

function formatProof(checked: readonly Entry<'checked'>[], fixedCount: number, input: StatusInput): string {
  const { narrowing, namedOldProblemCount, uncheckedChangeCount } = input;
  const providers = [...new Set(checked.flatMap((entry) => entry.providers))].join(', ');
  const scope = narrowing.path === undefined ? '' : ` in ${narrowing.path}`;
  const getClaim = (): string => {
    if (namedOldProblemCount > 0)
      return `no new problems${scope}; ${formatCount(namedOldProblemCount, 'older one')} (use diagnostics)`;
    if (checked.length === 0) return input.sequence === 0 ? 'nothing changed' : `no source file is affected${scope}`;
    return `${formatCount(checked.length, 'file')} checked${scope} (${providers})`;
  };
  return [
    getClaim(),
    input.isSinceHead ? ' since HEAD' : '',
    fixedCount > 0 ? `, ${formatCount(fixedCount, 'problem')} fixed` : '',
    narrowing.excludesDependents && input.hasUnknownDependents ? '; importers were not checked' : '',
    uncheckedChangeCount > 0 ? `; ${formatCount(uncheckedChangeCount, 'other change')} not checked` : '',
  ].join('');
}
