// The tasks that every candidate performs, and the criteria for a correct result.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { ProjectSymbols, SymbolOccurrence } from './subjects';

interface Expectation {
  /** Substrings that a correct result contains. */
  expectedTexts: string[];
  /** How many references, or broken files, it names. */
  count?: number;
}

/** `line` and `character` are 1-based. */
export interface Query extends Expectation {
  kind: 'query';
  operation: string;
  file: string;
  symbol: string;
  line: number;
  character: number;
  /** Further input of the `refactor` tool, for its operations. */
  refactor?: { newName?: string; newPath?: string; dryRun?: true };
}

export interface Edit extends Expectation {
  kind: 'edit';
  file: string;
  before: string;
  after: string;
  /** The same change, as a replacement. */
  replacement: { oldText: string; newText: string; line: number };
  /** `body` and `signature` have the default scope. Only `signature` can break another file. */
  impact: 'file' | 'body' | 'signature';
}

export type Step = Query | Edit;

export interface Task {
  name: string;
  next(): Step;
}

export interface TimedResult {
  ms: number;
  text: string;
  count?: number;
}

export const names = {
  references: 'findReferences',
  broken: 'file verdict, broken edit',
  clean: 'file verdict, clean edit',
  harmless: 'harmless edit, default scope',
  dependents: 'verdict with dependents',
};

/** Matches what the `signature` edit causes in other files, and nothing that was there before. */
export const BREAKAGE_PATTERN = /Expected 2 arguments|capfirst/;

let lastEditId = 0;

export function createTasks(root: string, symbols: ProjectSymbols): Task[] {
  const { declaration, call, caller, value, type, statement } = symbols;
  const [declarationFile, , symbol] = declaration;
  const isPython = declarationFile.endsWith('.py');

  function locate(file: string, text: string, word = text) {
    const source = readFileSync(path.join(root, file), 'utf8');
    if (!source.includes(text)) throw new Error(`${file} does not hold "${text}".`);
    const offset = source.indexOf(text) + text.lastIndexOf(word, text.startsWith(word) ? 0 : undefined);
    const lines = source.slice(0, offset).split('\n');
    return { source, offset, line: lines.length, character: lines.at(-1)!.length + 1 };
  }

  function query(
    operation: string,
    [file, text, symbol]: SymbolOccurrence,
    expectedTexts: string[],
    more?: Partial<Query>,
  ): Task {
    const { line, character } = locate(file, text, symbol);
    return {
      name: operation,
      next: () => ({ kind: 'query', operation, file, symbol, line, character, expectedTexts, ...more }),
    };
  }

  /** Each edit has a number of its own, so that no earlier answer fits it. */
  function edit(
    name: string,
    impact: Edit['impact'],
    [file, oldText]: string[],
    change: (id: number) => string,
    count?: number,
  ): Task {
    const { source: before, offset, line } = locate(file!, oldText!);
    return {
      name,
      next() {
        const newText = change(++lastEditId);
        const after = before.slice(0, offset) + newText + before.slice(offset + oldText!.length);
        const expectedTexts = newText.match(/missing\d+/) ?? [];
        return {
          kind: 'edit',
          file: file!,
          before,
          after,
          replacement: { oldText: oldText!, newText, line },
          impact,
          expectedTexts,
          count,
        };
      },
    };
  }

  const createStatement = (operand: string) => `${isPython ? `print(${operand})` : `void ${operand}`}; ${statement[1]}`;
  const opening = /^.*?\(/.exec(locate(declarationFile, declaration[1]).source.split(declaration[1])[1]!)![0];
  const head = declaration[1] + opening;
  // A decorator hides capfirst's parameters from its callers, so it is renamed instead.
  const incompatible = (id: number) => (isPython ? `def renamed${id}(` : `${head}extra${id}: unknown, `);
  const getBaseName = (file: string) => path.basename(file);
  const moved = declarationFile.replace(/\.\w+$/, '_moved$&');
  return [
    query(names.references, declaration, [getBaseName(call[0])], { count: symbols.references }),
    query('goToDefinition', call, [getBaseName(declarationFile)]),
    query('goToTypeDefinition', value[0], [value[1]]),
    query('goToImplementation', type[0], [type[2]]),
    query('documentSymbol', declaration, [symbol]),
    query('workspaceSymbol', declaration, [getBaseName(declarationFile)]),
    query('prepareCallHierarchy', declaration, [symbol, getBaseName(declarationFile)]),
    query('incomingCalls', declaration, [getBaseName(call[0])]),
    query('outgoingCalls', caller[0], [caller[1]]),
    query('supertypes', type[0], [type[1]]),
    query('subtypes', type[0], [type[2]]),
    query('readSymbol', declaration, [symbols.source]),
    query('diagnostics', declaration, []),
    // Both peers hang on this with typescript-language-server, and answer nothing after it.
    query('hover', caller[0], [caller[0][2]]),
    query('rename', declaration, [], { count: symbols.users + 1, refactor: { newName: 'renamed', dryRun: true } }),
    ...(isPython ? [] : [query('renameFile', declaration, [], { count: symbols.users, refactor: { newPath: moved } })]),
    edit(names.broken, 'file', statement, (id) => createStatement(`missing${id}`)),
    edit(names.clean, 'file', statement, (id) => createStatement(`${id}`)),
    edit(names.harmless, 'body', statement, (id) => createStatement(`${id}`)),
    edit(names.dependents, 'signature', [declarationFile, head], incompatible, symbols.users),
  ];
}

/** Returns the reason why a result is incorrect, if it is. */
export function findFault(step: Step, { text, count }: TimedResult): string | undefined {
  const marked = /^(Incomplete|Unverified|Refused):.*/m.exec(text);
  if (marked) return marked[0];
  const absent = step.expectedTexts.find((piece) => !text.includes(piece));
  if (absent !== undefined) return `wrong: no "${absent.replace(/\d+$/, '')}" in: ${text}`;
  if (step.count !== undefined && count !== step.count) return `wrong: ${count ?? 'none'} of ${step.count}`;
  const stale = text.match(/missing\d+/g)?.find((name) => !step.expectedTexts.includes(name));
  if (stale) return 'wrong: it reports an error that is gone';
  const mustBeClean = step.kind === 'query' || (step.impact !== 'signature' && step.expectedTexts.length === 0);
  return mustBeClean && /^(New problems|Still open):/m.test(text) ? `wrong: ${text}` : undefined;
}
