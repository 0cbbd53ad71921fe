// What the benchmark runs: each subject is a source of edits, a project, a server and the checker that judges it.
import path from 'node:path';
import { installCondaPackage, installDebianPackage, installNpmPackage } from '../../scripts/support/provision';
import { copyDjango, copyPflag, copyRxjs, installPythonServer, installTypescript } from '../../test/support/projects';
import type { ServerName } from '../../test/support/servers';
import { getRustEntries, programs } from '../../test/support/tools';
import type { Random } from '../random';
import {
  type Checker,
  clangChecker,
  createNodeChecker,
  createTscChecker,
  goChecker,
  javacChecker,
  pyrightChecker,
  tyChecker,
} from './checkers';
import { cargoChecker, mypyChecker, writeMypyProject, writeXmlCrate } from './commandCheckers';
import { listHistoryEdits } from './history';
import { EXTRA_REWRITES, type Language, listMutations } from './mutations';
import { type Files, type Project, readProjectFiles } from './project';
import {
  copyGoldmark,
  copyJoptSimple,
  getReactDependencies,
  readRelease,
  WORKSPACE_CHECKER_CONFIG,
  writeCProject,
  writeJavascriptProject,
  writeProject,
  writePythonProject,
  writeTypescriptProject,
  writeWorkspace,
} from './projects';
import { generateCProject } from './shapes/c';
import { generateGoProject } from './shapes/go';
import { generateJavascriptProject } from './shapes/javascript';
import { type GeneratedProject, IGNORED_DIRECTORY } from './shapes/moduleGraph';
import { generatePythonProject } from './shapes/python';
import { generateTypescriptProject } from './shapes/typescript';
import {
  astroChecker,
  createLinterChecker,
  denoChecker,
  svelteChecker,
  vueChecker,
  writeAstroProject,
  writeDenoProject,
  writeLinterProject,
  writeSvelteProject,
  writeVueProject,
} from './web';

export interface Subject {
  /** `source/project/server`, where the source of the edits is `history`, `mutation` or `shape`. */
  name: string;
  /** Unset: the catalog selects the servers that the project installs. */
  server?: ServerName;
  checker: Checker;
  /** The entry of a command checker. Its problems come in stage 2, so stage 1 is not judged. */
  getServers?(): object;
  editCount: number;
  createProject(editCount: number, random: Random): Project;
}

interface Toolchain {
  server: ServerName;
  checker: Checker;
  language?: Language;
  getServers?(): object;
}

const typescript7: Toolchain = { server: 'typescript7', checker: createTscChecker(7), language: 'typescript' };
const tsserver: Toolchain = { ...typescript7, server: 'typescript-language-server', checker: createTscChecker(5) };
const vtsls: Toolchain = { ...tsserver, server: 'vtsls' };
const workspace7: Toolchain = { ...typescript7, checker: createTscChecker(7, WORKSPACE_CHECKER_CONFIG) };
const workspace5: Toolchain = { ...tsserver, checker: createTscChecker(5, WORKSPACE_CHECKER_CONFIG) };
const esModules: Toolchain = { server: 'typescript7', checker: createNodeChecker(false), language: 'javascript' };
const commonJs: Toolchain = { ...esModules, checker: createNodeChecker(true) };
const ty: Toolchain = { server: 'ty', checker: tyChecker, language: 'python' };
const pyright: Toolchain = { server: 'pyright', checker: pyrightChecker, language: 'python' };
const gopls: Toolchain = { server: 'gopls', checker: goChecker, language: 'go' };
const jdtls: Toolchain = { server: 'jdtls', checker: javacChecker, language: 'java' };
const cargo: Toolchain = {
  server: 'rust-analyzer',
  checker: cargoChecker,
  language: 'rust',
  getServers: () => ({ cargo: getRustEntries().cargo }),
};
const mypy: Toolchain = { ...ty, checker: mypyChecker, getServers: () => ({ mypy: { command: programs.mypy() } }) };
const clangd: Toolchain = { server: 'clangd', checker: clangChecker };

/** Reads the sources of one published release. */
type ReleaseReader = (version: string) => Files;

const fromNpm =
  (name: string, directory: string, prefix = directory, filter?: RegExp): ReleaseReader =>
  (version) =>
    readRelease(path.join(installNpmPackage(`${name}@${version}`), directory), prefix, filter);

const fromConda =
  (name: string): ReleaseReader =>
  (version) =>
    readRelease(path.join(installCondaPackage(`${name}==${version}`), name), name);

/** A TanStack React adapter and the core package that it was released with, as two workspace packages. */
const fromTanstack =
  (coreName: string, adapterName: string): ReleaseReader =>
  (version) => {
    const scopeDirectory = path.dirname(installNpmPackage(`@tanstack/${adapterName}@${version}`));
    // The subdirectories need server frameworks.
    const read = (name: string) =>
      readRelease(path.join(scopeDirectory, name, 'src'), `packages/${name}/src`, /^[^/]+$/);
    return new Map([...read(coreName), ...read(adapterName)]);
  };

const readQueryCore = fromNpm('@tanstack/query-core', 'src');
const readAxios = fromNpm('axios', 'lib');
const readSemver = fromNpm('semver', '', '', /^(?!bin\/).*\.js$/);
const readTreeSitter = fromNpm('tree-sitter', 'vendor/tree-sitter/lib', '', /^(?!src\/(lib\.c|wasm\/)).*\.[ch]$/);
const readDebianPython = (name: string) =>
  readRelease(installDebianPackage(`python3-${name}`, `/usr/lib/python3/dist-packages/${name}`), name);

function getDependencies(spec: string, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, path.join(installNpmPackage(spec), '..', name)]));
}

const writeTypescript7 = (files: Files) => writeTypescriptProject(files, 7);
const writeTypescript5 = (files: Files) => writeTypescriptProject(files, 5);
const writeTy = (files: Files) => writePythonProject(files, 'ty');
const writePyright = (files: Files) => writePythonProject(files, 'pyright');
const writeAxios = (files: Files) =>
  writeJavascriptProject(
    files,
    'module',
    getDependencies('axios@1.7.9', ['follow-redirects', 'form-data', 'proxy-from-env']),
  );
const writeSemver = (files: Files) =>
  writeJavascriptProject(files, 'commonjs', getDependencies('semver@7.3.8', ['lru-cache']));
const writeTreeSitter = (files: Files) =>
  writeCProject(files, ['-std=gnu11', '-Iinclude', '-Isrc', '-Werror=implicit-function-declaration']);
const writeTanstack = (packageNames: string[], isBuilt: boolean) => (files: Files) =>
  writeWorkspace(files, {
    scope: '@tanstack',
    packageNames,
    version: 7,
    isBuilt,
    dependencies: getReactDependencies(),
  });

/** TanStack Query's core, with the imports of every other file rewritten to a path alias. */
function readAliasedQueryCore(): Files {
  const entries = [...readQueryCore('5.62.0')];
  return new Map(
    entries.map(([file, text], index) => [file, index % 2 ? text : text.replaceAll("from './", "from '@/")]),
  );
}

function defineHistory(
  project: string,
  toolchain: Toolchain,
  editCount: number,
  [read, oldVersion, newVersion]: [ReleaseReader, string, string],
  write: (files: Files) => string,
): Subject {
  return {
    name: `history/${project}/${toolchain.server}`,
    ...toolchain,
    editCount,
    createProject(count, random) {
      const oldRelease = read(oldVersion);
      return {
        edits: listHistoryEdits(oldRelease, read(newVersion), count, random),
        root: write(oldRelease),
        isCumulative: true,
      };
    },
  };
}

function defineMutation(project: string, toolchain: Toolchain, editCount: number, write: () => string): Subject {
  return {
    name: `mutation/${project}/${toolchain.server}`,
    ...toolchain,
    editCount,
    createProject(count, random) {
      const root = write();
      return { root, edits: listMutations(readProjectFiles(root), toolchain.language!, count, random) };
    },
  };
}

/** Mutations of a TypeScript project that installs its own `tool`. */
function defineToolMutation(
  project: string,
  tool: string,
  checker: Checker,
  write: () => string,
  extraRewrites = {},
): Subject {
  return {
    name: `mutation/${project}/${tool}`,
    server: checker.name.startsWith('tsc 7') ? 'typescript7' : undefined,
    checker,
    editCount: 25,
    createProject(count, random) {
      const root = write();
      return { root, edits: listMutations(readProjectFiles(root), 'typescript', count, random, extraRewrites) };
    },
  };
}

/** The edits are those of the configuration, those of declarations, and mutations, in random order. */
function defineShape(
  project: string,
  toolchain: Toolchain,
  editCount: number,
  generate: (random: Random) => GeneratedProject,
  write: (files: Files) => string = writeProject,
): Subject {
  return {
    name: `shape/${project}/${toolchain.server}`,
    ...toolchain,
    editCount,
    createProject(count, random) {
      const { files, edits, configurationEdits, forceTrackedFiles } = generate(random);
      const selected = [
        ...random.shuffle(configurationEdits).slice(0, Math.ceil(count / 8)),
        ...random.shuffle(edits).slice(0, Math.ceil(count * (toolchain.language ? 0.7 : 1))),
      ].slice(0, count);
      const editableFiles = new Map([...files].filter(([file]) => !file.includes(IGNORED_DIRECTORY)));
      if (toolchain.language)
        selected.push(...listMutations(editableFiles, toolchain.language, count - selected.length, random));
      return { root: write(files), edits: random.shuffle(selected), forceTrackedFiles };
    },
  };
}

const generatePackage = (random: Random) => generateTypescriptProject('package', random);
const generateWorkspace = (random: Random) => generateTypescriptProject('workspace', random);
const writeAndInstall = (install: (root: string) => void) => (files: Files) => {
  const root = writeProject(files);
  install(root);
  return root;
};
const writePackage = (version: 5 | 7) => writeAndInstall((root) => installTypescript(root, version));
const writePython = writeAndInstall((root) => installPythonServer(root, 'ty'));
const writeShapes = (version: 5 | 7, isBuilt: boolean) => (files: Files) =>
  writeWorkspace(files, {
    scope: '@shapes',
    packageNames: ['core', 'model', 'view'],
    version,
    isBuilt,
    lib: ['es2022'],
  });

// prettier-ignore
export const subjects: Subject[] = [
  defineHistory('query-core', typescript7, 150, [readQueryCore, '5.62.0', '5.90.2'], writeTypescript7),
  defineHistory('query-core', tsserver, 16, [readQueryCore, '5.62.0', '5.90.2'], writeTypescript5),
  defineHistory('table-core', typescript7, 70, [fromNpm('@tanstack/table-core', 'src'), '8.10.0', '8.21.3'], writeTypescript7),
  defineHistory('immer', typescript7, 30, [fromNpm('immer', 'src'), '10.0.0', '10.1.3'], writeTypescript7),
  defineHistory('react-form', workspace7, 50, [fromTanstack('form-core', 'react-form'), '0.41.0', '1.0.0'], writeTanstack(['form-core', 'react-form'], false)),
  defineHistory('react-query', workspace7, 70, [fromTanstack('query-core', 'react-query'), '5.62.0', '5.90.2'], writeTanstack(['query-core', 'react-query'], true)),
  defineHistory('axios', esModules, 100, [readAxios, '1.2.0', '1.7.9'], writeAxios),
  defineHistory('semver', commonJs, 60, [readSemver, '7.3.8', '7.7.2'], writeSemver),
  defineHistory('click', ty, 200, [fromConda('click'), '8.1.3', '8.3.1'], writeTy),
  defineHistory('packaging', ty, 200, [fromConda('packaging'), '23.0', '25.0'], writeTy),
  defineHistory('packaging', pyright, 10, [fromConda('packaging'), '23.0', '25.0'], writePyright),
  defineHistory('tree-sitter', clangd, 30, [readTreeSitter, '0.21.1', '0.22.4'], writeTreeSitter),

  defineMutation('rxjs', typescript7, 19, () => copyRxjs(7)),
  defineMutation('query-core', typescript7, 38, () => writeTypescript7(readAliasedQueryCore())),
  defineMutation('query-core', tsserver, 10, () => writeTypescript5(readAliasedQueryCore())),
  defineMutation('query-core', vtsls, 10, () => writeTypescript5(readAliasedQueryCore())),
  defineMutation('redux', typescript7, 57, () => writeTypescript7(fromNpm('redux', 'src')('5.0.1'))),
  // Zod reaches nearly everything through namespace imports and `export *`.
  defineMutation('zod', typescript7, 10, () => writeTypescript7(fromNpm('zod', 'src/v4', 'src')('4.6.7'))),
  defineMutation('axios', esModules, 48, () => writeAxios(readAxios('1.7.9'))),
  defineMutation('semver', commonJs, 24, () => writeSemver(readSemver('7.7.2'))),
  defineMutation('django', ty, 8, () => copyDjango('ty')),
  defineMutation('jinja2', ty, 72, () => writeTy(readDebianPython('jinja2'))),
  defineMutation('sqlparse', pyright, 10, () => writePyright(readDebianPython('sqlparse'))),
  defineMutation('packaging-mypy', mypy, 50, () => writeMypyProject(fromConda('packaging')('25.0'))),
  defineMutation('xml-rs', cargo, 50, writeXmlCrate),
  defineMutation('pflag', gopls, 13, () => copyPflag()),
  defineMutation('goldmark', gopls, 13, copyGoldmark),
  defineToolMutation('reka-ui', 'vue', vueChecker, writeVueProject, EXTRA_REWRITES.components),
  defineToolMutation('svelte-query', 'svelte', svelteChecker, writeSvelteProject, EXTRA_REWRITES.components),
  defineToolMutation('astro-seo', 'astro', astroChecker, writeAstroProject, EXTRA_REWRITES.components),
  defineToolMutation('query-core', 'deno', denoChecker, () => writeDenoProject(readAliasedQueryCore())),
  ...(['eslint', 'biome', 'oxlint'] as const).map((linter) =>
    defineToolMutation('redux', linter, createLinterChecker(linter), () => writeLinterProject(linter, fromNpm('redux', 'src')('5.0.1')), EXTRA_REWRITES.lint)),
  defineMutation('jopt-simple', jdtls, 12, copyJoptSimple),

  ...[1, 2, 3, 4].map((number) => defineShape(`package-${number}`, typescript7, 64, generatePackage, writePackage(7))),
  defineShape('package-5', tsserver, 16, generatePackage, writePackage(5)),
  defineShape('built-workspace', workspace7, 64, generateWorkspace, writeShapes(7, true)),
  defineShape('built-workspace', workspace5, 12, generateWorkspace, writeShapes(5, true)),
  defineShape('unbuilt-workspace', workspace7, 48, generateWorkspace, writeShapes(7, false)),
  ...[1, 2].map((number) => defineShape(`javascript-${number}`, esModules, 48, generateJavascriptProject)),
  ...[1, 2, 3, 4].map((number) => defineShape(`python-${number}`, ty, 64, generatePythonProject, writePython)),
  defineShape('go', gopls, 32, generateGoProject),
  defineShape('c', clangd, 32, generateCProject),
];
