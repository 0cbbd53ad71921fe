import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageserver-protocol';
import { fromUri } from '../../../base/paths';
import { getEditorUri } from './documents';
import * as converters from './converters';

const MAX_RESOLVED_ACTIONS = 30;

type RequestHandler = (params: never) => Promise<unknown>;

/** LSP requests by method, each as one of the editor's provider commands. */
export const REQUEST_HANDLERS: Readonly<Record<string, RequestHandler>> = {
  'textDocument/definition': createPositionRequest('executeDefinitionProvider', converters.toLspLocation),
  'textDocument/typeDefinition': createPositionRequest('executeTypeDefinitionProvider', converters.toLspLocation),
  'textDocument/implementation': createPositionRequest('executeImplementationProvider', converters.toLspLocation),
  'textDocument/references': createPositionRequest('executeReferenceProvider', converters.toLspLocation),
  'textDocument/prepareCallHierarchy': createPositionRequest('prepareCallHierarchy', converters.toLspHierarchyItem),
  'textDocument/prepareTypeHierarchy': createPositionRequest('prepareTypeHierarchy', converters.toLspHierarchyItem),
  'callHierarchy/incomingCalls': createHierarchyRequest(
    'provideIncomingCalls',
    ({ from, fromRanges }: vscode.CallHierarchyIncomingCall) => ({
      from: converters.toLspHierarchyItem(from),
      fromRanges: fromRanges.map(converters.toLspRange),
    }),
  ),
  'callHierarchy/outgoingCalls': createHierarchyRequest(
    'provideOutgoingCalls',
    ({ to, fromRanges }: vscode.CallHierarchyOutgoingCall) => ({
      to: converters.toLspHierarchyItem(to),
      fromRanges: fromRanges.map(converters.toLspRange),
    }),
  ),
  'typeHierarchy/supertypes': createHierarchyRequest('provideSupertypes', converters.toLspHierarchyItem),
  'typeHierarchy/subtypes': createHierarchyRequest('provideSubtypes', converters.toLspHierarchyItem),
  'textDocument/documentSymbol': ({ textDocument }: lsp.DocumentSymbolParams) =>
    listResults('executeDocumentSymbolProvider', [toEditorUri(textDocument)], converters.toLspDocumentSymbol),
  'workspace/symbol': ({ query }: lsp.WorkspaceSymbolParams) =>
    listResults('executeWorkspaceSymbolProvider', [query], converters.toLspWorkspaceSymbol),
  'textDocument/hover': async (params: lsp.HoverParams): Promise<lsp.Hover | null> => {
    const value = (await listResults('executeHoverProvider', toPositionArguments(params), converters.getHoverText))
      .join('\n\n')
      .trim();
    return value ? { contents: { kind: 'markdown', value } } : null;
  },
  'textDocument/prepareRename': async (params: lsp.PrepareRenameParams) => {
    const found = await executeCommand<{ range: vscode.Range; placeholder: string }>(
      'prepareRename',
      toPositionArguments(params),
    );
    return found ? { range: converters.toLspRange(found.range), placeholder: found.placeholder } : null;
  },
  'textDocument/rename': async (params: lsp.RenameParams) => {
    const edit = await executeCommand<vscode.WorkspaceEdit>('executeDocumentRenameProvider', [
      ...toPositionArguments(params),
      params.newName,
    ]);
    return edit ? converters.toLspWorkspaceEdit(edit) : null;
  },
  'textDocument/codeAction': ({ textDocument, range: { start, end }, context }: lsp.CodeActionParams) => {
    const selection = new vscode.Selection(start.line, start.character, end.line, end.character);
    return listResults(
      'executeCodeActionProvider',
      [toEditorUri(textDocument), selection, context.only?.[0], MAX_RESOLVED_ACTIONS],
      converters.toLspCodeAction,
    );
  },
};

function createPositionRequest<Item>(command: string, convert: (item: Item) => unknown): RequestHandler {
  return (params: lsp.TextDocumentPositionParams) => listResults(command, toPositionArguments(params), convert);
}

function createHierarchyRequest<Item>(command: string, convert: (item: Item) => unknown): RequestHandler {
  return ({ item }: { item: { data: unknown } }) => listResults(command, [item.data], convert);
}

async function listResults<Item, Converted>(
  command: string,
  args: unknown[],
  convert: (item: Item) => Converted,
): Promise<Converted[]> {
  return (await executeCommand<Item[]>(command, args))?.map(convert) ?? [];
}

function executeCommand<Result>(command: string, args: unknown[]): Thenable<Result | undefined> {
  return vscode.commands.executeCommand(`vscode.${command}`, ...args);
}

function toPositionArguments({
  textDocument,
  position,
}: lsp.TextDocumentPositionParams): [vscode.Uri, vscode.Position] {
  return [toEditorUri(textDocument), new vscode.Position(position.line, position.character)];
}

function toEditorUri({ uri }: lsp.TextDocumentIdentifier): vscode.Uri {
  const file = fromUri(uri);
  return file === undefined ? vscode.Uri.parse(uri) : getEditorUri(file);
}
