import path from 'node:path';
import { TextDocument, type TextEdit } from 'vscode-languageserver-textdocument';
import type { TextChange } from '../base/fileView';
import { getErrorMessage, Refusal } from '../base/errors';
import { adaptLineEndings } from '../base/lineDiff';
import { isInside } from '../base/paths';
import { getEncoding, readBytes } from '../base/text';
import type { QueryContext } from './queryContext';
import { contains, getNameRange } from '../base/positions';
import { isRange, toArray, toRecord } from '../base/responses';
import type { Replacement } from '../languages/navigationSupport';
import { convertServerEdits, createMoveValidator, createRenameValidator } from './serverPositions';

export interface Move {
  readonly from: string;
  readonly to: string;
}

interface Renaming {
  /** An edit of lines that lack it is refused: it was computed for some other text. */
  readonly name: string;
  readonly newName: string;
  /** Uses that the server may have missed. They are renamed along with the first edit of their file. */
  readonly replacements: readonly Replacement[];
}

/** What a server's edit was requested for. */
interface EditRequest {
  readonly movedFile?: string;
  /** A file whose text the server got from us, and so without a byte order mark. */
  readonly openFile?: string;
}

/** The result of applying a server's edits to the files, in memory. */
export class Draft {
  readonly moves: Move[] = [];
  private readonly texts = new Map<string, string | null>();

  constructor(
    private readonly context: QueryContext,
    private readonly renaming?: Renaming,
  ) {}

  listChanges(): TextChange[] {
    const all = [...this.texts].map(([file, after]) => ({
      file,
      before: this.context.project.files.getText(file) ?? null,
      after,
    }));
    return all.filter(({ before, after }) => before !== after);
  }

  hasFile(file: string): boolean {
    return this.texts.has(file);
  }

  /** Applies a `WorkspaceEdit`. Any part that is malformed or out of bounds refuses the whole. */
  async applyWorkspaceEdit(workspaceEdit: unknown, request: EditRequest = {}): Promise<void> {
    const { changes, documentChanges } = toRecord(workspaceEdit);
    const byUri = Object.entries(toRecord(changes)).map(([uri, edits]) => ({ textDocument: { uri }, edits }));
    for (const step of toArray(documentChanges).length > 0 ? toArray(documentChanges) : byUri) {
      this.applyOperation(toRecord(step), request);
      await this.context.yieldIfDue();
    }
  }

  applyTextEdits(file: string, edits: readonly TextEdit[]): void {
    const text = this.getExistingText(file);
    const document = TextDocument.create(file, '', 0, text);
    const uniqueEdits = new Map<string, TextEdit>();
    for (const [index, { range, newText }] of this.addReplacements(edits, file).entries()) {
      const lines = document.getText({
        start: { line: range.start.line, character: 0 },
        end: { line: range.end.line + 1, character: 0 },
      });
      if (this.renaming && !lines.includes(this.renaming.name))
        throw this.createRefusal(`does not fit the text of ${this.getDisplayPath(file)}`);
      // A file in two projects gets each replacement twice. Equal insertions are intentional.
      const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
      uniqueEdits.set(start === end ? `${index}` : `${start} ${end} ${newText}`, {
        range,
        newText: adaptLineEndings(text, newText.replace(/\r+\n/g, '\r\n'), start, end),
      });
    }
    try {
      this.texts.set(file, TextDocument.applyEdits(document, [...uniqueEdits.values()]));
    } catch (error) {
      throw this.createRefusal(`cannot be applied to ${this.getDisplayPath(file)} (${getErrorMessage(error)})`);
    }
  }

  rewriteFile(file: string, change: (text: string) => string): void {
    this.texts.set(file, change(this.getExistingText(file)));
  }

  moveFile(from: string, to: string): void {
    if (this.getCurrentText(to) !== null)
      throw new Refusal(`${this.getDisplayPath(to)} exists already. Delete it first, or choose another name.`);
    this.texts.set(to, this.getExistingText(from));
    this.texts.set(from, null);
    this.moves.push({ from, to });
  }

  /** Moves a file, or every file in a directory. */
  private moveEntry(from: string, to: string): void {
    const { files, paths } = this.context.project;
    const children = [...new Set([...files.listFiles(), ...this.texts.keys()])].filter(
      (file) => file !== from && isInside(from, file) && this.getCurrentText(file) !== null,
    );
    if (children.length === 0) return this.moveFile(from, to);
    for (const file of children)
      this.moveFile(paths.resolveForWrite(file), paths.resolveForWrite(path.join(to, path.relative(from, file))));
  }

  private applyOperation(operation: Readonly<Record<string, unknown>>, request: EditRequest): void {
    const { kind, uri, oldUri, newUri, textDocument, edits, options } = operation;
    if (kind === 'rename') return this.moveEntry(this.resolveWritableUri(oldUri), this.resolveWritableUri(newUri));
    if (kind === 'delete') return void this.texts.set(this.resolveWritableUri(uri), null);
    if (kind === 'create') {
      const file = this.resolveWritableUri(uri);
      if (this.getCurrentText(file) === null) this.texts.set(file, '');
      else if (toRecord(options).ignoreIfExists !== true)
        throw this.createRefusal(`would overwrite ${this.getDisplayPath(file)}`);
      return;
    }
    if (!Array.isArray(edits) || !edits.every(isTextEdit)) throw this.createRefusal('is malformed');
    if (edits.length === 0) return;
    const file = this.resolveWritableUri(toRecord(textDocument).uri);
    const { movedFile, openFile } = request;
    const converted = convertServerEdits(this.getExistingText(file), edits, {
      lineTerminators: this.context.lineTerminators,
      mayCountBom: () => file !== openFile && getEncoding(readBytes(file), 'none') !== 'none',
      validate: this.renaming
        ? createRenameValidator(this.renaming.name)
        : movedFile === undefined
          ? undefined
          : createMoveValidator(movedFile),
    });
    if (!converted) throw this.createRefusal(`does not fit the text of ${this.getDisplayPath(file)}`);
    this.applyTextEdits(file, converted);
  }

  private addReplacements(edits: readonly TextEdit[], file: string): readonly TextEdit[] {
    if (!this.renaming || this.hasFile(file)) return edits;
    const { name, newName } = this.renaming;
    const replacements = this.renaming.replacements.filter(
      (replacement) => replacement.file === file && !(replacement.defersToServer && edits.length > 0),
    );
    const isReplaced = replacements.some(({ isExhaustive }) => isExhaustive);
    const kept = isReplaced ? edits.filter(({ range }) => range.start.line === range.end.line) : edits;
    const missed = replacements.filter(({ position }) => !kept.some(({ range }) => contains(range, position)));
    return [
      ...kept,
      ...missed.map(({ position, newText = newName }) => ({ range: getNameRange(position, name), newText })),
    ];
  }

  private resolveWritableUri(uri: unknown): string {
    if (typeof uri !== 'string') throw this.createRefusal('is malformed');
    return this.context.project.paths.resolveForWrite(uri);
  }

  private getCurrentText(file: string): string | null {
    const drafted = this.texts.get(file);
    return drafted === undefined ? (this.context.project.files.getText(file) ?? null) : drafted;
  }

  private getExistingText(file: string): string {
    const text = this.getCurrentText(file);
    if (text === null) throw this.createRefusal(`changes ${this.getDisplayPath(file)}, which does not exist`);
    return text;
  }

  private getDisplayPath(file: string): string {
    return this.context.project.paths.getDisplayPath(file);
  }

  private createRefusal(reason: string): Refusal {
    return new Refusal(
      `the edit from ${this.context.serverName} ${reason}. Nothing was changed; try again, or use edit.`,
    );
  }
}

function isTextEdit(value: unknown): value is TextEdit {
  const { range, newText } = toRecord(value);
  return isRange(range) && typeof newText === 'string';
}
