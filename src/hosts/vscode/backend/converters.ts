// Converts the editor's objects to protocol types. Symbol kinds and severities are 0-based in the editor and 1-based in
// the protocol.
import type * as vscode from 'vscode';
import type * as lsp from 'vscode-languageserver-protocol';

export function toLspRange({ start, end }: vscode.Range): lsp.Range {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}

export function toLspLocation(target: vscode.Location | vscode.LocationLink): lsp.Location {
  if ('targetUri' in target)
    return { uri: target.targetUri.toString(), range: toLspRange(target.targetSelectionRange ?? target.targetRange) };
  return { uri: target.uri.toString(), range: toLspRange(target.range) };
}

export function toLspDocumentSymbol(symbol: vscode.DocumentSymbol): lsp.DocumentSymbol {
  return { ...getSymbolFields(symbol), children: symbol.children.map(toLspDocumentSymbol) };
}

export function toLspWorkspaceSymbol({
  name,
  kind,
  containerName,
  location: target,
}: vscode.SymbolInformation): lsp.WorkspaceSymbol {
  // The editor's TypeScript labels a function `name()`.
  return {
    name: name.replace(/\(\)$/, ''),
    kind: (kind + 1) as lsp.SymbolKind,
    containerName,
    location: toLspLocation(target),
  };
}

/** The editor accepts only items that it created, so the original is kept in `data`. */
export function toLspHierarchyItem(item: vscode.CallHierarchyItem | vscode.TypeHierarchyItem): lsp.CallHierarchyItem {
  return { ...getSymbolFields(item), uri: item.uri.toString(), data: item };
}

export function getHoverText({ contents }: { contents: readonly (string | { value: string })[] }): string {
  return contents.map((part) => (typeof part === 'string' ? part : part.value)).join('\n\n');
}

export function toLspWorkspaceEdit(edit: vscode.WorkspaceEdit): lsp.WorkspaceEdit {
  const toLspTextEdit = (each: vscode.TextEdit): lsp.TextEdit => ({
    range: toLspRange(each.range),
    newText: each.newText,
  });
  return {
    changes: Object.fromEntries(edit.entries().map(([uri, edits]) => [uri.toString(), edits.map(toLspTextEdit)])),
  };
}

/** The action's command is omitted: it would edit through the editor and bypass the path guard and the verdict. */
export function toLspCodeAction({ title, kind, edit, isPreferred }: vscode.CodeAction): lsp.CodeAction {
  return { title, kind: kind?.value, isPreferred, edit: edit?.size ? toLspWorkspaceEdit(edit) : undefined };
}

export function toLspDiagnostic({ range, severity, message, source, code }: vscode.Diagnostic): lsp.Diagnostic {
  const plainCode = typeof code === 'object' ? code.value : code;
  return {
    range: toLspRange(range),
    severity: (severity + 1) as lsp.DiagnosticSeverity,
    message,
    source,
    code: plainCode,
  };
}

function getSymbolFields(item: Omit<vscode.CallHierarchyItem, 'uri'>): Omit<lsp.CallHierarchyItem, 'uri'> {
  const { name, detail, kind } = item;
  return {
    name,
    detail,
    kind: (kind + 1) as lsp.SymbolKind,
    range: toLspRange(item.range),
    selectionRange: toLspRange(item.selectionRange),
  };
}
