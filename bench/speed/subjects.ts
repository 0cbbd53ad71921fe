// The projects that are measured, each with a server, its command-line checker, and facts that were read from its
// sources.
import { cpSync } from 'node:fs';
import path from 'node:path';
import {
  copyDjango,
  copyRxjs,
  installTypescript,
  createTemporaryDirectory,
  writeFiles,
} from '../../test/support/projects';
import { installNpmPackage } from '../../scripts/support/provision';
import type { ServerName } from '../../test/support/servers';
import { type Checker, createTscChecker, pyrightChecker, tyChecker } from '../truth/checkers';

export interface Subject {
  name: string;
  server: ServerName;
  checker: Checker;
  symbols: ProjectSymbols;
  /** Makes a copy, and returns its root. */
  copy(): string;
}

/** `symbol`, in the first occurrence of `text`. */
export type SymbolOccurrence = [file: string, text: string, symbol: string];

export interface ProjectSymbols {
  /** A function that several files use. */
  declaration: SymbolOccurrence;
  references: number;
  /** How many other files import and call it. */
  users: number;
  /** One of its calls. */
  call: SymbolOccurrence;
  /** A piece of its body. */
  source: string;
  /** A function, and one that it calls. */
  caller: [SymbolOccurrence, string];
  /** A value, and the name of its class. */
  value: [SymbolOccurrence, string];
  /** A class, its base and one of its subclasses. */
  type: [SymbolOccurrence, string, string];
  /** A statement in a function body of a widely imported file. */
  statement: [file: string, text: string];
}

const small: ProjectSymbols = {
  declaration: ['src/price.ts', 'function price', 'price'],
  references: 5,
  users: 2,
  call: ['src/cart.ts', 'price(1)', 'price'],
  source: 'return net',
  caller: [['src/invoice.ts', 'function invoice', 'invoice'], 'price'],
  value: [['src/cart.ts', 'const basket', 'basket'], 'Basket'],
  type: [['src/cart.ts', 'class Cart', 'Cart'], 'Holder', 'Basket'],
  statement: ['src/price.ts', 'return net'],
};

const rxjs: ProjectSymbols = {
  declaration: ['src/internal/util/isFunction.ts', 'function isFunction', 'isFunction'],
  references: 72,
  users: 28,
  call: ['src/internal/util/isPromise.ts', 'return isFunction', 'isFunction'],
  source: 'typeof value',
  caller: [['src/internal/util/isPromise.ts', 'function isPromise', 'isPromise'], 'isFunction'],
  value: [['src/internal/AsyncSubject.ts', 'subscriber.error', 'subscriber'], 'Subscriber'],
  type: [['src/internal/Subject.ts', 'class Subject<T>', 'Subject'], 'Observable', 'AsyncSubject'],
  statement: ['src/internal/util/isFunction.ts', 'return typeof'],
};

const django: ProjectSymbols = {
  declaration: ['django/utils/text.py', 'def capfirst', 'capfirst'],
  references: 33,
  users: 10,
  call: ['django/test/selenium.py', 'capfirst(browser)', 'capfirst'],
  source: 'Capitalize the first letter',
  caller: [
    ['django/core/management/utils.py', 'def get_random_secret_key', 'get_random_secret_key'],
    'get_random_string',
  ],
  value: [['django/contrib/admin/sites.py', 'site = DefaultAdminSite', 'site'], 'DefaultAdminSite'],
  type: [['django/utils/functional.py', 'class SimpleLazyObject', 'SimpleLazyObject'], 'LazyObject', 'Truncator'],
  statement: ['django/utils/text.py', 'return x and str(x)'],
};

const effect: ProjectSymbols = {
  declaration: ['src/internal/errors.ts', 'const getBugErrorMessage', 'getBugErrorMessage'],
  references: 12,
  users: 5,
  call: ['src/Utils.ts', 'getBugErrorMessage("', 'getBugErrorMessage'],
  source: 'please report an issue',
  caller: [['src/Predicate.ts', 'const isPromiseLike', 'isPromiseLike'], 'hasProperty'],
  value: [['src/SchemaAST.ts', 'e : new OptionalType', 'e'], 'OptionalType'],
  type: [['src/SchemaAST.ts', 'class OptionalType', 'OptionalType'], 'Type', 'FromPropertySignature'],
  statement: ['src/Function.ts', 'switch (arguments.length)'],
};

export const subjects: Subject[] = [
  { name: 'small/ts7', server: 'typescript7', checker: createTscChecker(7), symbols: small, copy: writeSmall },
  { name: 'rxjs/ts7', server: 'typescript7', checker: createTscChecker(7), symbols: rxjs, copy: () => copyRxjs(7) },
  {
    name: 'rxjs/ts5',
    server: 'typescript-language-server',
    checker: createTscChecker(5),
    symbols: rxjs,
    copy: () => copyRxjs(5),
  },
  { name: 'django/ty', server: 'ty', checker: tyChecker, symbols: django, copy: () => copyDjango('ty') },
  {
    name: 'django/pyright',
    server: 'pyright',
    checker: pyrightChecker,
    symbols: django,
    copy: () => copyDjango('pyright'),
  },
  { name: 'effect/ts7', server: 'typescript7', checker: createTscChecker(7), symbols: effect, copy: copyEffect },
  { name: 'tenfold/ts7', server: 'typescript7', checker: createTscChecker(7), symbols: rxjs, copy: copyRxjsTenTimes },
];

function configureTypescriptProject(root: string): string {
  const compilerOptions = {
    target: 'es2022',
    module: 'preserve',
    types: [],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  };
  installTypescript(root, 7);
  return writeFiles(root, {
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    '.gitignore': 'node_modules\n',
  });
}

function writeSmall(): string {
  const classes =
    'class Holder {}\nclass Cart extends Holder {\n  total = price(1);\n}\nclass Basket extends Cart {}\n';
  return writeFiles(configureTypescriptProject(createTemporaryDirectory('small')), {
    'src/price.ts': 'export function price(net: number): number {\n  return net * 1.2;\n}\n',
    'src/cart.ts': `import { price } from './price';\n${classes}export const basket = new Basket();\n`,
    'src/invoice.ts': "import { price } from './price';\nexport function invoice() {\n  return price(2);\n}\n",
  });
}

function copyEffect(): string {
  const [root, source] = [createTemporaryDirectory('effect'), installNpmPackage('effect@3.22.6')];
  cpSync(path.join(source, 'src'), path.join(root, 'src'), { recursive: true });
  for (const name of ['fast-check', 'pure-rand', '@standard-schema']) {
    cpSync(path.join(source, '..', name), path.join(root, 'node_modules', name), { recursive: true });
  }
  return configureTypescriptProject(root);
}

/** The same edit to the same file, among ten times as many. */
function copyRxjsTenTimes(): string {
  const root = copyRxjs(7);
  const internal = path.join(root, 'src', 'internal');
  for (let copy = 1; copy <= 10; copy++)
    cpSync(internal, path.join(root, 'src', `copy${copy}`, 'internal'), { recursive: true });
  return root;
}
