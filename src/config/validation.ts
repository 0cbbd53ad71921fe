import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { isRecord } from '../base/json';
import { ALIASES, type Fields, entrySchema } from './schema';

export type JsonPath = readonly (string | number)[];

/** `path` leads from the entry to the invalid field. No message quotes a value, since it may be a secret. */
export interface FieldError {
  readonly path: JsonPath;
  readonly message: string;
}

/** What other editors call these fields. */
const SYNONYMS = new Map([
  ['cmd', 'command'],
  ['path', 'command'],
  ['arguments', 'args'],
  ['environment', 'env'],
  ['extensions', 'extensionToLanguage'],
  ['filetypes', 'extensionToLanguage'],
  ['languages', 'extensionToLanguage'],
  ['initialization', 'initializationOptions'],
  ['initoptions', 'initializationOptions'],
  ['disabled', 'enabled'],
  ['rootdir', 'workspaceFolder'],
  ['rootpatterns', 'rootMarkers'],
  ['timeout', 'requestTimeout'],
]);

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'an object',
  record: 'an object',
  string: 'a string',
};

/** If there are errors, `fields` contains only the file types and a checker's role, so that results for those files can give the cause. */
export function validateEntry(entry: unknown): { fields: Fields; errors: FieldError[] } {
  if (!isRecord(entry)) return { fields: {}, errors: [{ path: [], message: 'an entry must be an object' }] };
  const parsed = entrySchema.safeParse(entry, { error: formatIssue });
  const errors = [...(parsed.error?.issues.slice(0, 20).flatMap(toFieldErrors) ?? []), ...findDuplicateFields(entry)];
  if (!parsed.success || errors.length > 0) {
    const extensionToLanguage = entrySchema.shape.extensionToLanguage.safeParse(
      entry.extensionToLanguage ?? entry.fileExtensions,
    ).data;
    const role = entry.role === 'checker' ? ({ role: 'checker' } as const) : {};
    return { fields: extensionToLanguage ? { extensionToLanguage, ...role } : {}, errors };
  }
  const translated = Object.entries(parsed.data)
    .filter(([field]) => field !== 'transport')
    .map(([field, value]) => [field in ALIASES ? ALIASES[field as keyof typeof ALIASES] : field, value]);
  return { fields: Object.fromEntries(translated) as Fields, errors };
}

/** Finds the entry of `known` that `word` is most likely a misspelling of. */
export function findClosestMatch(word: string, known: readonly string[]): string | undefined {
  if (word.length > 40) return undefined;
  const scored = known.map((candidate) => ({
    candidate,
    cost: distance(normalizeName(word), normalizeName(candidate)),
  }));
  const best = scored.sort((a, b) => a.cost - b.cost)[0];
  return best && best.cost <= Math.max(1, Math.round(word.length / 3)) ? best.candidate : undefined;
}

export function quoteName(name: string | number): string {
  const text = String(name);
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

function normalizeName(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '');
}

function formatIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}${typeof issue.input === 'string' ? ', not a string' : ''}`;
    case 'too_big':
      return issue.origin === 'array' ? `must have at most ${issue.maximum} items` : `must be at most ${issue.maximum}`;
    case 'too_small':
      return `must be at least ${issue.minimum}`;
    case 'invalid_value':
      return `must be ${issue.values.map((value) => `"${String(value)}"`).join(' or ')}`;
    case 'invalid_key':
      return 'is not a valid name';
    default:
      return undefined;
  }
}

function toFieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code === 'unrecognized_keys')
    return issue.keys.slice(0, 20).map((key) => ({ path: [key], message: describeUnknownField(key) }));
  const path = issue.path as JsonPath;
  const fieldNames = path.map((step) => (typeof step === 'number' ? `item ${step + 1}` : quoteName(step))).reverse();
  return [{ path, message: `${fieldNames.join(' in ')} ${issue.message}` }];
}

function describeUnknownField(field: string): string {
  if (field === 'bash' || field === 'powershell')
    return `"${field}" launch strings are not run; give "command" and "args"`;
  const suggestion = SYNONYMS.get(normalizeName(field)) ?? findClosestMatch(field, Object.keys(entrySchema.shape));
  return `unknown field ${quoteName(field)}${suggestion ? ` (did you mean "${suggestion}"?)` : ''}`;
}

function findDuplicateFields(entry: Record<string, unknown>): FieldError[] {
  return Object.entries(ALIASES)
    .filter(([alias, field]) => alias in entry && field in entry)
    .map(([alias, field]) => ({ path: [alias], message: `"${alias}" and "${field}" mean the same; keep one` }));
}
