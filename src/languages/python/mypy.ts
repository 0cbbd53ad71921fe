import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readSmallText } from '../../base/fileSystem';
import { type CheckerProblem, type CheckerProfile, createRange, parseJsonLines } from '../checkerProfile';
import { getNestedValue, parseToml } from '../executionSupport';
import { type MarkerFile, type ServerDefinition, createPypiInstall, mapFileTypes } from '../serverDefinition';

/** In mypy's order of precedence. */
const CONFIGURATION_MARKERS: readonly MarkerFile[] = [
  { file: 'mypy.ini' },
  { file: '.mypy.ini' },
  { file: 'pyproject.toml', containing: /^\s*\[+tool\.mypy[.\]]/m },
  { file: 'setup.cfg', containing: /^\[mypy\]/m },
];
const TARGET_SETTINGS = ['files', 'packages', 'modules'];
/** mypy stopped at a blocking error, such as a syntax error or a duplicate module. */
const BLOCKING_EXIT_CODE = 2;

const messageSchema = z.object({
  file: z.string(),
  line: z.number(),
  column: z.number(),
  message: z.string(),
  code: z.string().nullable(),
  severity: z.string(),
});

/** The text format is read too, since mypy prints blocking errors in it whatever `--output` says. */
const TEXT_ERROR =
  /^(?<file>.+?\.pyi?):(?<line>\d+):(?:(?<column>\d+):)? error: (?<message>.*?)(?: {2}\[(?<code>[\w-]+)\])?$/;

const mypyProfile: CheckerProfile = {
  hasCoarseTimestamps: true,

  createCommand({ args, env, cwd, cacheDirectory, replacedFiles }) {
    const prefix = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
    const interpreter = ['bin/python', 'Scripts/python.exe', 'python.exe']
      .flatMap((name) => (prefix ? path.join(prefix, name) : []))
      .find((file) => existsSync(file));
    return {
      args: [
        ...['--output', 'json', '--cache-dir', cacheDirectory, '--no-error-summary', '--no-pretty'],
        // A mypy that is installed outside the project's environment must still see that environment's packages.
        ...(interpreter === undefined ? [] : ['--python-executable', interpreter]),
        // An editable install leads from the copy back to the project's files.
        ...[...replacedFiles].flatMap(([file, copy]) => (/\.pyi?$/.test(file) ? ['--shadow-file', file, copy] : [])),
        ...(args.length > 0 || configuresTargets(cwd) ? args : ['.']),
      ],
    };
  },

  parseOutput({ exitCode, stdout, stderr, cwd }) {
    const { records, otherLines } = parseJsonLines(`${stdout}\n${stderr}`);
    const problems = records.map((record): CheckerProblem => {
      const { file, line, column, message, code, severity } = messageSchema.parse(record);
      return {
        file: line > 0 ? path.resolve(cwd, file) : undefined,
        range: createRange(line, column + 1),
        severity: severity === 'error' ? 1 : 3,
        code: code ?? undefined,
        message: line > 0 ? message : `${file}: ${message}`,
      };
    });
    for (const text of otherLines) {
      const { file, line, column = '1', message = '', code } = TEXT_ERROR.exec(text)?.groups ?? {};
      if (file === undefined) continue;
      const range = createRange(Number(line), Number(column));
      problems.push({ file: path.resolve(cwd, file), range, severity: 1, code, message });
    }
    return {
      problems,
      remainingOutput: otherLines.join('\n'),
      findIncompleteReason: () =>
        exitCode === BLOCKING_EXIT_CODE ? 'stopped at a blocking error, before it checked any types' : undefined,
    };
  },
};

/** mypy needs its targets on the command line unless its configuration names them. */
function configuresTargets(directory: string): boolean {
  for (const { file, containing } of CONFIGURATION_MARKERS) {
    const text = readSmallText(path.join(directory, file));
    if (text === '' || containing?.test(text) === false) continue;
    if (file.endsWith('.toml'))
      return TARGET_SETTINGS.some((key) => getNestedValue(parseToml(text), `tool.mypy.${key}`) !== undefined);
    const section = /^\[mypy\][^]*?(?=^\[|(?![^]))/m.exec(text)?.[0] ?? '';
    return TARGET_SETTINGS.some((key) => new RegExp(String.raw`^${key}\s*[=:]`, 'm').test(section));
  }
  return false;
}

export const mypyDefinition: ServerDefinition = {
  name: 'mypy',
  language: 'Python',
  toolchain: 'python',
  fields: {
    command: 'mypy',
    role: 'checker',
    extensionToLanguage: mapFileTypes({ python: '.py .pyi', ini: 'mypy.ini setup.cfg', toml: 'pyproject.toml' }),
  },
  workspaceMarkers: CONFIGURATION_MARKERS,
  adoptedBy: CONFIGURATION_MARKERS,
  install: createPypiInstall('mypy'),
  checker: mypyProfile,
};
