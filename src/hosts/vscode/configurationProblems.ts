import * as vscode from 'vscode';
import { locateProblems } from '../../config/documents';
import type { Configuration } from '../../config/sources';

export function showProblems({ problems }: Configuration, collection: vscode.DiagnosticCollection): void {
  collection.clear();
  collection.set(
    locateProblems(problems).flatMap(({ file, message, range }): [vscode.Uri, vscode.Diagnostic[]][] => {
      if (!file) return [];
      const { start, end } = range;
      const diagnostic = new vscode.Diagnostic(
        new vscode.Range(start.line, start.character, end.line, end.character),
        message,
      );
      diagnostic.source = 'Sightline';
      return [[vscode.Uri.file(file), [diagnostic]]];
    }),
  );
}
