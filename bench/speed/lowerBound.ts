// The lower bound, named `floor` in the tables: a bare server that receives only the requests that a correct result
// needs. It is given the position of each symbol, and the files that an edit breaks.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { supportsMethod } from '../../src/servers/capabilities';
import { fromUri } from '../../src/base/paths';
import { readSourceFiles } from '../truth/project';
import { type BareServer, resolveLaunch, startBareServer } from './bareServer';
import { type Candidate, measureTime } from './measure';
import type { Subject } from './subjects';
import { BREAKAGE_PATTERN, type Edit, type Query } from './tasks';

/** The requests of each operation. A second one takes the first item of the answer before it. */
const requests: Record<string, [string, string?]> = {
  findReferences: ['textDocument/references'],
  goToDefinition: ['textDocument/definition'],
  goToTypeDefinition: ['textDocument/typeDefinition'],
  goToImplementation: ['textDocument/implementation'],
  hover: ['textDocument/hover'],
  documentSymbol: ['textDocument/documentSymbol'],
  readSymbol: ['textDocument/documentSymbol'],
  workspaceSymbol: ['workspace/symbol'],
  prepareCallHierarchy: ['textDocument/prepareCallHierarchy'],
  incomingCalls: ['textDocument/prepareCallHierarchy', 'callHierarchy/incomingCalls'],
  outgoingCalls: ['textDocument/prepareCallHierarchy', 'callHierarchy/outgoingCalls'],
  supertypes: ['textDocument/prepareTypeHierarchy', 'typeHierarchy/supertypes'],
  subtypes: ['textDocument/prepareTypeHierarchy', 'typeHierarchy/subtypes'],
  rename: ['textDocument/rename'],
};

export function createLowerBoundCandidate(subject: Subject, root: string): Candidate {
  const [declarationFile, , symbol] = subject.symbols.declaration;
  const imports = new RegExp(`^(import \\{[^}]*|from django.utils.text import (\\([^)]*|.*))\\b${symbol}\\b`, 'm');
  const importers = [...readSourceFiles(root)]
    .filter(([file, text]) => !file.includes('/copy') && imports.test(text))
    .map(([file]) => file);
  const launch = resolveLaunch(subject, root);
  const read = (file: string) => readFileSync(path.resolve(root, file), 'utf8');

  async function checkEdit(server: BareServer, { file, after, impact }: Edit) {
    const files = impact === 'signature' ? [file, ...importers] : [file];
    await server.syncDocument(file, after);
    for (const each of files) await server.syncDocument(each);
    const problems = await Promise.all(files.map(server.pullDiagnostics));
    return {
      text: problems.flat().join('\n'),
      count: problems.filter((messages) => messages.some((each) => BREAKAGE_PATTERN.test(each))).length,
    };
  }

  async function runQuery(server: BareServer, { operation, file, symbol, line, character }: Query) {
    await server.syncDocument(file);
    if (operation === 'diagnostics') return (await server.pullDiagnostics(file)).join('\n');
    const [first, second] = requests[operation]!;
    if (/references|rename|implementation|incoming|subtypes|^workspace/.test(second ?? first)) await server.indexed;
    const at = { textDocument: { uri: server.getUri(file) }, position: { line: line - 1, character: character - 1 } };
    let answer = await server.request(first, {
      ...at,
      query: symbol,
      newName: 'renamed',
      context: { includeDeclaration: true },
    });
    if (second) answer = await server.request(second, { item: answer[0] });
    if (operation === 'rename') return checkWorkspaceEdit(server, answer);
    // A location holds no name, so these need the text that it points to.
    if (operation === 'readSymbol') return answer.some(({ name }: any) => name === symbol) ? read(file) : '';
    if (/^goTo(Type|Impl)/.test(operation)) return [answer].flat().map(readLineAt).join('\n');
    return { text: JSON.stringify(answer), count: answer?.length };
  }

  function readLineAt(location: any): string | undefined {
    const { start } = location.targetSelectionRange ?? location.range;
    return read(fromUri(location.targetUri ?? location.uri)!).split('\n')[start.line];
  }

  /** A dry run includes the verdict on the changed files. */
  async function checkWorkspaceEdit(server: BareServer, { changes, documentChanges }: any) {
    const edits: [string, any][] =
      documentChanges?.map((each: any) => [each.textDocument.uri, each.edits]) ?? Object.entries(changes);
    const files = edits.map(([uri]) => fromUri(uri)!);
    for (const [at, file] of files.entries()) {
      await server.syncDocument(
        file,
        TextDocument.applyEdits(TextDocument.create('', '', 0, read(file)), edits[at]![1]),
      );
    }
    return { text: (await Promise.all(files.map(server.pullDiagnostics))).flat().join('\n'), count: files.length };
  }

  return {
    name: 'floor',
    supports: (step) => step.kind === 'edit' || step.operation !== 'renameFile',
    async open(isCold) {
      let starting: Promise<BareServer> | undefined;
      return {
        async perform(step) {
          let isSupported = true;
          const answer = await measureTime(async () => {
            const server = await (starting ??= startBareServer(launch));
            if (step.kind === 'edit') return checkEdit(server, step);
            isSupported =
              step.operation === 'diagnostics' || supportsMethod(requests[step.operation]![0], server.capabilities, []);
            return isSupported ? runQuery(server, step) : '';
          });
          const server = await starting!;
          const changed = step.kind === 'edit' ? [step.file] : step.refactor ? [declarationFile, ...importers] : [];
          for (const file of changed) await server.syncDocument(file, read(file));
          // Sightline also checks the edit that reverts a change, so the bare server must reach the same state.
          if (step.kind === 'edit' && !isCold) await checkEdit(server, { ...step, after: step.before });
          return isSupported ? answer : undefined;
        },
        close: async () => (await starting)?.stop(),
      };
    },
  };
}
