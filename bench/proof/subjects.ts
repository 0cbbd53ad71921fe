// The projects of the proof benchmark, each with an interface change to a widely imported file that breaks nothing.
import { copyPflag, createTemporaryDirectory, installTypescript, writeFiles } from '../../test/support/projects';
import { tsconfig } from '../../test/support/scenarios';
import { type Subject as SpeedSubject, subjects as speedSubjects } from '../speed/subjects';
import { createTscChecker, goChecker } from '../truth/checkers';

export interface Subject extends Pick<SpeedSubject, 'name' | 'server' | 'checker' | 'copy'> {
  file: string;
  symbol: string;
  /** The text to replace, and its replacement with `#` for a number that differs in each repetition. */
  change: [string, string];
  repetitions: number;
}

const AFFECTED_FILE_COUNT = 100;

const rxjs = {
  file: 'src/internal/util/isFunction.ts',
  symbol: 'isFunction',
  change: ['isFunction(value: any', 'isFunction(value: any, extra#?: number'],
} satisfies Partial<Subject>;

const django = {
  file: 'django/utils/text.py',
  symbol: 'capfirst',
  change: ['def capfirst(x', 'def capfirst(x, extra#=None'],
} satisfies Partial<Subject>;

const getSpeedSubject = (name: string) => speedSubjects.find((subject) => subject.name === name)!;

/** Chains of modules. The change affects one chain, however many there are. */
function defineGenerated(fileCount: number): Subject {
  const createModule = (index: number) => {
    const [chain, position] = [Math.floor(index / AFFECTED_FILE_COUNT), index % AFFECTED_FILE_COUNT];
    const name = `run${chain}x${position}`;
    const previous = `run${chain}x${position - 1}`;
    const text =
      position === 0
        ? `export function ${name}(size: number): number {\n  return size;\n}\n`
        : `import { ${previous} } from './m${position - 1}';\nexport const ${name} = (size: number) => ${previous}(size);\n`;
    return [`src/c${chain}/m${position}.ts`, text];
  };
  return {
    name: `${fileCount} files/ts7`,
    server: 'typescript7',
    checker: createTscChecker(7),
    file: 'src/c0/m0.ts',
    symbol: 'run0x0',
    change: ['(size: number', '(size: number, extra#?: number'],
    repetitions: 5,
    copy() {
      const root = createTemporaryDirectory('generated');
      installTypescript(root, 7);
      return writeFiles(root, {
        'tsconfig.json': tsconfig({ noEmit: true }),
        '.gitignore': 'node_modules\n',
        ...Object.fromEntries(Array.from({ length: fileCount }, (_, index) => createModule(index))),
      });
    },
  };
}

export const subjects: Subject[] = [
  { ...getSpeedSubject('rxjs/ts7'), ...rxjs, repetitions: 5 },
  { ...getSpeedSubject('rxjs/ts5'), ...rxjs, repetitions: 3 },
  { ...getSpeedSubject('django/ty'), ...django, repetitions: 3 },
  { ...getSpeedSubject('django/pyright'), ...django, repetitions: 1 },
  {
    name: 'pflag/gopls',
    server: 'gopls',
    checker: goChecker,
    copy: copyPflag,
    file: 'flag.go',
    symbol: 'NewFlagSet',
    change: [
      'func NewFlagSet(name string, errorHandling ErrorHandling',
      'func NewFlagSet(name string, errorHandling ErrorHandling, extra# ...int',
    ],
    repetitions: 5,
  },
  defineGenerated(2000),
  defineGenerated(20_000),
];
