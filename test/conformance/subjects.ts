import type { ServerName } from '../support/servers';
import { getRustEntries } from '../support/tools';
import type { Fixture } from './fixture';
import { c } from './fixtures/c';
import { go } from './fixtures/go';
import { java } from './fixtures/java';
import { python } from './fixtures/python';
import { rust } from './fixtures/rust';
import { typescript } from './fixtures/typescript';

export interface Subject {
  /** Its column in docs/servers.md. */
  title: string;
  /** Unset: the catalog selects the servers that the project installs. */
  server?: ServerName;
  /** Returns the directory of an npm package, whose node_modules becomes the project's. */
  installPackage?(): string;
  /** Run without its profile, as a server that the catalog does not know. */
  unknown?: boolean;
  /** Run by `npm test -- toolchains` instead of by `npm test`. */
  isOptIn?: boolean;
  /** Further entries, such as the command checker that completes the server. */
  getServers?(): object;
  fixture: Fixture;
  /** What a correct refactoring's verdict says where the server cannot check the edited files against each other. */
  refactoringCaveat?: RegExp;
  /** The cases that it does not pass, by name, with what it must say instead. */
  limits: Record<string, { cell: string; result: RegExp }>;
}

const noFixes = {
  '`codeActions`, `applyCodeAction`': { cell: 'none offered', result: /^No code actions in report\.py/ },
};
const noTypeHierarchy = { cell: 'not offered', result: /^Refused: .* does not offer type hierarchies/ };
const unverified = { cell: '`Unverified:`', result: /^Unverified: pylsp checks each file alone/m };
const oneFileAtATime = {
  'Break in a dependent that was never opened': unverified,
  'Break in a dependent after a file write': unverified,
  'File deleted, then created': unverified,
  'File moved away by a shell, then back': unverified,
};

export const subjects: Subject[] = [
  { title: 'TypeScript 7', server: 'typescript7', fixture: typescript, limits: {} },
  { title: 'typescript-language-server', server: 'typescript-language-server', fixture: typescript, limits: {} },
  { title: 'vtsls', server: 'vtsls', fixture: typescript, limits: {} },
  { title: 'ty', server: 'ty', fixture: python, limits: {} },
  { title: 'pyright', server: 'pyright', fixture: python, limits: noFixes },
  {
    title: 'pylsp',
    server: 'pylsp',
    fixture: python,
    refactoringCaveat: unverified.result,
    limits: { ...noFixes, ...oneFileAtATime },
  },
  {
    title: 'basedpyright',
    server: 'basedpyright',
    isOptIn: true,
    fixture: python,
    limits: { '`goToImplementation`': { cell: 'also the declaration', result: /^2 implementations in 1 file/ } },
  },
  {
    title: 'pyrefly',
    server: 'pyrefly',
    fixture: python,
    refactoringCaveat: /^Unverified: pyrefly .* a dry run cannot try it/m,
    limits: {
      '`workspaceSymbol`': { cell: 'no methods', result: /^1 symbol in 1 file\ngeometry\.py/ },
      '`outgoingCalls`': { cell: 'misses some', result: /^1 function called by start/ },
      '`supertypes`': { cell: 'also indirect ones', result: /^2 supertypes of Square[^]*class object[^]*class Shape/ },
      '`subtypes`': { cell: 'also indirect ones', result: /^3 subtypes of Shape/ },
    },
  },
  {
    title: 'jdtls',
    server: 'jdtls',
    isOptIn: true,
    fixture: java,
    limits: {
      '`incomingCalls`': { cell: 'lists a recursive call twice', result: /^2 calls to countdown[^]*\(cycle\)$/ },
      'File moved away by a shell, then back': {
        cell: '`Unverified:` outside the source roots',
        result: /^Unverified: jdtls .* source directories \(away/m,
      },
    },
  },
  { title: 'gopls', server: 'gopls', fixture: go, limits: {} },
  { title: 'clangd', server: 'clangd', fixture: c, limits: {} },
  {
    title: 'rust-analyzer, cargo',
    server: 'rust-analyzer',
    getServers: () => ({ cargo: { ...getRustEntries().cargo, diagnosticWaitTimeout: 60_000 } }),
    isOptIn: true,
    fixture: rust,
    limits: {
      '`supertypes`': noTypeHierarchy,
      '`subtypes`': noTypeHierarchy,
      'File moved away by a shell, then back': {
        cell: 'also `Unverified:`',
        result: /^src\/ruler\.rs:1:1 error .*\n.*\nUnverified: .* in no crate/m,
      },
    },
  },
  { title: 'unknown', server: 'ty', unknown: true, fixture: python, limits: {} },
];
