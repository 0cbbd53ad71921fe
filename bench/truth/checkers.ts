// The command-line checkers that judge a verdict, and a disk cache of their output.
import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { cache, installDebianPackage } from '../../scripts/support/provision';
import { getGoEnvironment, programs } from '../../test/support/tools';
import { type Files, readProjectFiles } from './project';

export interface Problem {
  file: string;
  /** 0 if the checker is compared by file. */
  line: number;
  message: string;
  code?: string;
  isWarning?: boolean;
  /** A consequence of an error in another file, which a verdict may report or omit. */
  isUncertain?: boolean;
}

export interface Findings {
  problems: Problem[];
  /** The checker stopped early, so the absence of a problem proves nothing. */
  isPartial?: boolean;
}

export interface Checker {
  name: string;
  run(root: string): Promise<Findings>;
  /** The checker and the server attribute a problem to the same file, but not always to the same line. */
  isComparedByFile?: boolean;
  /** Only the reported problems with this `source` are judged. */
  source?: string;
  /** True for a reported problem of a kind that this checker does not look for. */
  isOutOfScope?(problem: Problem): boolean;
}

/** `configFile` is the tsconfig that covers the whole project. */
export function createTscChecker(version: 5 | 7, configFile = 'tsconfig.json'): Checker {
  return {
    name: `tsc ${version}`,
    async run(root) {
      const program = version === 5 ? programs.tsc5() : programs.tsc7();
      const output = await runProgram(program, ['-p', configFile, '--noEmit', '--pretty', 'false'], root);
      const problems = parseProblems(output, /^(.+?)\((\d+),\d+\): error (.*(?:\n .*)*)/gm, /^TS\d+/);
      // With a syntax error anywhere, tsc reports nothing else.
      const isPartial = [...new Set(problems.map(({ file }) => file))].some((file) =>
        hasSyntaxError(path.resolve(root, file)),
      );
      return { problems, isPartial };
    },
  };
}

export const tyChecker: Checker = {
  name: 'ty',
  async run(root) {
    const output = await runProgram(programs.ty(), ['check', '--output-format', 'concise', '--no-progress'], root);
    return { problems: parseProblems(output, /^(.+?):(\d+):\d+: ((?:error|warning).*)/gm, /\[[\w-]+\]/) };
  },
};

export const pyrightChecker: Checker = {
  name: 'pyright',
  async run(root) {
    const output = await runProgram(programs.pyright(), [], root);
    const pattern = /^ {2}(\S.*?):(\d+):\d+ - ((?:error|warning): .*(?:\n {2}\s.*)*)/gm;
    return { problems: parseProblems(output, pattern, /\(report\w+\)$/) };
  },
};

/** `go vet` prints only some errors of a package that does not compile, so typecheck.go supplies the rest. */
export const goChecker: Checker = {
  name: 'go vet',
  // gopls has more analyzers than vet.
  isOutOfScope: ({ isWarning }) => isWarning === true,
  async run(root) {
    const runGo = async (...args: string[]) => {
      const lines = new Set((await runProgram(programs.go(), args, root, getGoEnvironment())).split('\n'));
      return parseProblems([...lines].join('\n'), /^(?:vet: |\t)?(?:\.\/)?(\S+\.go):(\d+):\d+: (.*)/gm);
    };
    const [vetted, errors] = [await runGo('vet', './...'), await runGo('run', path.join(__dirname, 'typecheck.go'))];
    const others = vetted.filter((each) => !errors.some(({ file, line }) => file === each.file && line === each.line));
    return { problems: [...errors, ...others.map((each) => ({ ...each, isWarning: true }))] };
  },
};

/** Compiles each .c file with the flags in compile_flags.txt, by the release of clang that Debian's clangd is built on. */
export const clangChecker: Checker = {
  name: 'clang -fsyntax-only',
  isComparedByFile: true,
  // clangd also compiles each header by itself, and repeats a header's errors in the files that include it.
  isOutOfScope: ({ file, message, isWarning }) =>
    isWarning || file.endsWith('.h') || /^In included file/i.test(message),
  async run(root) {
    const sources = [...readProjectFiles(root).keys()].filter((file) => file.endsWith('.c'));
    const args = ['@compile_flags.txt', '-fsyntax-only', '-ferror-limit=0', '-fno-caret-diagnostics', ...sources];
    const output = await runProgram(installDebianPackage('clang-14', 'clang-14'), args, root);
    const lines = [...new Set(output.split('\n'))].join('\n');
    const problems = parseProblems(lines, /^(\S+?):(\d+):\d+: ((?:fatal )?error: .*)/gm);
    return {
      problems: problems.map((each) => ({ ...each, file: path.posix.normalize(each.file), line: 0 })),
      isPartial: output.includes('fatal error:'),
    };
  },
};

export const javacChecker: Checker = {
  name: 'javac',
  // jdtls reports a missing override or a wrong file name on other lines, and has warnings of its own.
  isComparedByFile: true,
  isOutOfScope: ({ isWarning }) => isWarning === true,
  async run(root) {
    const sources = [...readProjectFiles(root).keys()].filter((file) => file.endsWith('.java'));
    // By default javac skips flow analysis after a type error. These options also keep it from writing class files.
    const options = ['-XDshould-stop.ifError=FLOW', '-XDshould-stop.ifNoError=FLOW', '-Xmaxerrs', '10000'];
    const output = await runProgram(programs.javac(), ['-J-XX:TieredStopAtLevel=1', ...options, ...sources], root);
    const problems = parseProblems(output, /^(\S+\.java):(\d+): (error: .*)/gm);
    return { problems: problems.map((each) => ({ ...each, line: 0 })) };
  },
};

/** In CommonJS a missing export is not a link error, so `isCommonJs` puts what else is reported out of scope. */
export function createNodeChecker(isCommonJs: boolean): Checker {
  return {
    name: 'node',
    isComparedByFile: true,
    isOutOfScope: () => isCommonJs,
    async run(root) {
      const flags = ['--no-warnings', '--experimental-vm-modules', '--experimental-import-meta-resolve'];
      const sources = [...readProjectFiles(root).keys()].filter((file) => /\.[cm]?js$/.test(file));
      const args = [...flags, path.join(__dirname, 'linkModules.mjs'), ...sources];
      return { problems: JSON.parse(await runProgram(process.execPath, args, root)) };
    },
  };
}

/** The cache is invalid once a checker, its pinned version or a project's installed packages change. */
const CACHE_INPUTS = [
  'checkers.ts',
  'commandCheckers.ts',
  'linkModules.mjs',
  'typecheck.go',
  'projects.ts',
  'web.ts',
  '../../test/support/tools.ts',
];
const cacheVersion = CACHE_INPUTS.map((file) => readFileSync(path.join(__dirname, file), 'utf8')).join('\0');

/** `files` must be what is on disk under `root`. */
export async function runCachedChecker(checker: Checker, root: string, files: Files): Promise<Findings> {
  const hash = createHash('sha256').update(`${cacheVersion}\0${checker.name}`);
  for (const file of [...files.keys()].sort()) hash.update(`\0${file}\0${files.get(file)}`);
  const cacheFile = path.join(cache, 'truth', `${hash.digest('hex')}.json`);
  if (existsSync(cacheFile)) return JSON.parse(readFileSync(cacheFile, 'utf8'));
  const findings = await checker.run(root);
  const temporaryFile = `${cacheFile}.${randomUUID()}`;
  mkdirSync(path.dirname(cacheFile), { recursive: true });
  writeFileSync(temporaryFile, JSON.stringify(findings));
  renameSync(temporaryFile, cacheFile);
  return findings;
}

function hasSyntaxError(file: string): boolean {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);
  return (source as any).parseDiagnostics.length > 0;
}

/** The groups of `pattern` are the file, the line and the message. `codePattern` finds the code in the message. */
export function parseProblems(output: string, pattern: RegExp, codePattern?: RegExp): Problem[] {
  return [...output.matchAll(pattern)].map(([, file = '', line, message = '']) => ({
    file,
    line: Number(line),
    message,
    code: codePattern?.exec(message)?.[0],
    isWarning: message.startsWith('warning'),
  }));
}

/**
 * Resolves to the program's output, with paths relative to `cwd`. A checker exits with 1 or 2 when it finds problems.
 * It has crashed if it fails without a position in its output, or with a stack trace, as tsc's launcher does when the
 * compiler is killed.
 */
function runProgram(program: string, args: string[], cwd: string, env: Record<string, string> = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity }, (error, stdout, stderr) => {
      const output = (stdout + stderr).replaceAll(cwd + path.sep, '');
      const hasProblems = /[:(]\d+[:,](\d+| error: )/.test(output) && !/^ +at .*:\d+:\d+\)?$/m.test(stderr);
      if (error && !(typeof error.code === 'number' && hasProblems)) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(output);
    });
  });
}
