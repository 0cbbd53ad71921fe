import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { DiagnosticSeverity } from 'vscode-languageserver-protocol';
import * as z from 'zod';
import { fromUri, toUri } from '../../base/paths';
import type { OutputFormat, ProblemMatcher, ProblemPattern } from '../../config/checkerSchema';
import {
  type CheckerOutput,
  type CheckerProblem,
  type CheckerReport,
  createRange,
} from '../../languages/checkerProfile';
import { gccProblemMatcher } from '../../languages/problemMatchers';

/** Bounds the time that a configured regular expression can take. */
const MAX_LINE_LENGTH = 2000;
const CAPTURE_NAMES = [
  'file',
  'location',
  'line',
  'column',
  'endLine',
  'endColumn',
  'severity',
  'code',
  'message',
] as const;

type Captures = Partial<Record<(typeof CAPTURE_NAMES)[number], string>>;

const artifactLocation = z.object({ uri: z.string(), uriBaseId: z.string(), index: z.number() }).partial();
const region = z
  .object({ startLine: z.number(), startColumn: z.number(), endLine: z.number(), endColumn: z.number() })
  .partial();
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().optional() }).optional() });
const sarifResult = z
  .object({
    ruleId: z.string().nullable(),
    kind: z.string(),
    level: z.string(),
    message: z.object({ text: z.string().optional() }),
    suppressions: z.array(z.object({ status: z.string().optional() })),
    locations: z.array(z.object({ physicalLocation: z.object({ artifactLocation, region }).partial().optional() })),
  })
  .partial();
const sarifRun = z.object({
  results: z.array(sarifResult),
  tool: z.object({ driver: z.object({ rules: z.array(rule).optional() }) }).optional(),
  artifacts: z.array(z.object({ location: artifactLocation.optional() })).optional(),
  originalUriBaseIds: z.record(z.string(), artifactLocation).optional(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).optional(),
});
const sarifLog = z.object({ runs: z.array(sarifRun).min(1) });

export function parseOutput(format: OutputFormat, output: CheckerOutput): CheckerReport {
  if (format === 'sarif') return parseSarif(output);
  return applyProblemMatcher(format.problemMatcher === '$gcc' ? gccProblemMatcher : format.problemMatcher, output);
}

function parseSarif({ stdout, stderr, cwd }: CheckerOutput): CheckerReport {
  // Compilers print their log to stderr.
  const log = parseSarifLog(stdout) ?? parseSarifLog(stderr);
  if (!log)
    return { problems: [], isMalformed: true, remainingOutput: `its output is not SARIF\n${stdout}\n${stderr}` };
  const problems = log.runs.flatMap((run) => run.results.flatMap((result) => toSarifProblem(result, run, cwd) ?? []));
  const hasFailed = log.runs.some(({ invocations }) => invocations?.some((each) => each.executionSuccessful === false));
  return {
    problems,
    remainingOutput: stderr,
    findIncompleteReason: () => (hasFailed && problems.length === 0 ? 'reports that its run failed' : undefined),
  };
}

function parseSarifLog(text: string): z.infer<typeof sarifLog> | undefined {
  try {
    return sarifLog.parse(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

function toSarifProblem(
  { ruleId, kind = 'fail', level, message, suppressions, locations }: z.infer<typeof sarifResult>,
  run: z.infer<typeof sarifRun>,
  cwd: string,
): CheckerProblem | undefined {
  if (kind !== 'fail' || suppressions?.some(({ status = 'accepted' }) => status === 'accepted')) return undefined;
  const { artifactLocation: reference, region: span } = locations?.[0]?.physicalLocation ?? {};
  const artifact = reference?.uri === undefined ? run.artifacts?.[reference?.index ?? -1]?.location : reference;
  const cwdUri = `${toUri(cwd)}/`;
  const baseUri = URL.parse(run.originalUriBaseIds?.[artifact?.uriBaseId ?? '']?.uri ?? '', cwdUri)?.href;
  const uri = artifact?.uri === undefined ? undefined : URL.parse(artifact.uri, baseUri)?.href;
  const defaultLevel = run.tool?.driver.rules?.find(({ id }) => id === ruleId)?.defaultConfiguration?.level;
  return {
    file: uri && fromUri(uri),
    range: createRange(span?.startLine, span?.startColumn, span?.endLine, span?.endColumn),
    severity: parseSeverity(level ?? defaultLevel) ?? 2,
    code: ruleId ?? undefined,
    message: message?.text ?? ruleId ?? 'a problem without a message',
  };
}

function applyProblemMatcher(matcher: ProblemMatcher, { stdout, stderr, cwd }: CheckerOutput): CheckerReport {
  const patterns = [matcher.pattern].flat().map((pattern) => ({ ...pattern, expression: new RegExp(pattern.regexp) }));
  const lines = stripVTControlCharacters(`${stdout}\n${stderr}`)
    .split(/\r?\n/)
    .map((line) => line.slice(0, MAX_LINE_LENGTH));
  const captureLine = (patternIndex: number, lineIndex: number): Captures | undefined => {
    const [pattern, line] = [patterns[patternIndex], lines[lineIndex]];
    const match = line === undefined ? undefined : pattern?.expression.exec(line);
    return pattern && match ? getCaptures(pattern, match, patterns.length === 1) : undefined;
  };
  const problems: CheckerProblem[] = [];
  const otherLines: string[] = [];
  const lastIndex = patterns.length - 1;
  for (let start = 0; start < lines.length;) {
    const header = patterns.slice(0, -1).map((_pattern, index) => captureLine(index, start + index));
    let end = start + lastIndex;
    while (!header.includes(undefined) && (end === start + lastIndex || patterns[lastIndex]?.loop)) {
      const captures = captureLine(lastIndex, end);
      if (!captures) break;
      problems.push(toMatchedProblem(Object.assign({}, ...header, captures) as Captures, matcher, cwd));
      end++;
    }
    if (end > start + lastIndex) start = end;
    else otherLines.push(lines[start++] ?? '');
  }
  return { problems, remainingOutput: otherLines.join('\n') };
}

/** A single pattern has the default groups that VS Code gives it. */
function getCaptures(pattern: ProblemPattern, match: RegExpExecArray, isSingle: boolean): Captures {
  const position = pattern.location === undefined ? { line: 2, column: 3 } : {};
  const groups: ProblemPattern = isSingle ? { file: 1, message: 0, ...position, ...pattern } : pattern;
  return Object.fromEntries(
    CAPTURE_NAMES.flatMap((name) => {
      const value = match[groups[name] ?? -1]?.trim();
      return value ? [[name, value]] : [];
    }),
  );
}

function toMatchedProblem(captures: Captures, matcher: ProblemMatcher, cwd: string): CheckerProblem {
  const { file, location, line, column, endLine, endColumn, severity, code, message = '' } = captures;
  const baseDirectory = Array.isArray(matcher.fileLocation) ? matcher.fileLocation[1] : '';
  const position = location?.split(',') ?? [line, column, endLine, endColumn];
  return {
    file: file && path.resolve(cwd, baseDirectory.replace(/^\$\{workspaceFolder\}/, '.'), file),
    range: createRange(...position.map((value) => (value === undefined ? undefined : Number(value)))),
    severity: parseSeverity(severity) ?? parseSeverity(matcher.severity) ?? 1,
    code,
    message,
  };
}

function parseSeverity(text = ''): DiagnosticSeverity | undefined {
  if (/^(e|error|fatal.*)$/i.test(text)) return 1;
  if (/^(w|warn|warning)$/i.test(text)) return 2;
  if (/^(i|info|information|note)$/i.test(text)) return 3;
  return /^(hint|none)$/i.test(text) ? 4 : undefined;
}
