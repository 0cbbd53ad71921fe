import path from 'node:path';
import type { Position, Range } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { indexOfWord, listWords } from '../base/identifiers';
import { getNameRange } from '../base/positions';
import type { NamedPosition, NavigationSupport, ParsedFile } from '../languages/navigationSupport';
import { runSyntaxFunction } from '../languages/parser';
import { findAdapter } from '../languages/registry';
import { FlatNode, flattenTree } from '../syntax/flatTree';
import { ParseFailure } from '../syntax/syntaxWorker';

const MAX_EXCERPT_LENGTH = 160;
const MAX_NAME_LENGTH = 512;

/** One file's text, addressed by line and position. The extension of `file` selects the grammar. */
export class SourceFile {
  readonly document: TextDocument;
  /** Some servers end a line at U+2028 and U+2029, although the protocol does not. */
  readonly hasLineSeparator: boolean;
  private parsed: Promise<ParsedFile> | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.document = TextDocument.create(file, '', 0, text);
    this.hasLineSeparator = /[\u2028\u2029]/.test(text);
  }

  /** A text that has no grammar, or on which the parser fails, has an unparsed root, so that every word matches. */
  parse(): Promise<ParsedFile> {
    const { file, text, document } = this;
    return (this.parsed ??= parseText(file, text).then((root) => {
      return { file, text, document, root, support: findNavigationSupport(file) };
    }));
  }

  /** Without the line ending. Empty past the end of the file. */
  getLine(line: number): string {
    return this.document.getText({ start: { line, character: 0 }, end: { line, character: Number.MAX_SAFE_INTEGER } });
  }

  /** The trimmed line, truncated around `character` if it is longer than `maxLength`. */
  getExcerpt({ line, character }: Position, maxLength = MAX_EXCERPT_LENGTH): string {
    const text = this.getLine(line);
    const trimmed = text.trim();
    if (trimmed.length <= maxLength) return trimmed;
    const start = character < maxLength * 0.75 ? 0 : character - maxLength / 4;
    const tail = text.slice(start).trim();
    return (start > 0 ? '…' : '') + truncate(tail.replace(/^[\udc00-\udfff]/, ''), maxLength);
  }

  /** The words on a line. On a very long line, only those near `character`. */
  listWordsNear({ line, character }: Position): NamedPosition[] {
    const start = Math.max(0, character - MAX_NAME_LENGTH);
    return listWords(this.getLine(line).slice(start, character + MAX_NAME_LENGTH)).map(({ name, offset }) => ({
      file: this.file,
      name,
      position: { line, character: start + offset },
    }));
  }

  getWordAt(at: Position): NamedPosition | undefined {
    return this.listWordsNear(at).find(
      ({ name, position }) => position.character <= at.character && at.character < position.character + name.length,
    );
  }

  /** The first position of the whole word `name` in `range`. */
  findWord(name: string, range: Range): Position | undefined {
    const index = indexOfWord(this.document.getText(range), name);
    return index < 0 ? undefined : this.document.positionAt(this.document.offsetAt(range.start) + index);
  }

  /** A server that reads a file from disk may count its byte order mark, which shifts the first line by one column. */
  correctBomOffset(range: Range): Range {
    const { start, end } = range;
    if (end.line > 0 || start.character === 0) return range;
    const word = this.getWordAt({ line: 0, character: start.character - 1 });
    const isShifted =
      word?.position.character === start.character - 1 && word.name.length === end.character - start.character;
    return isShifted ? getNameRange(word.position, word.name) : range;
  }
}

export function findNavigationSupport(file: string): NavigationSupport | undefined {
  return findAdapter(file)?.navigation;
}

/** Equal for files whose code can refer to each other. */
export function getLanguageKey(file: string): string {
  return findAdapter(file)?.id ?? path.extname(file).toLowerCase();
}

/** The name by which imports spell `file`. */
export function getModuleName(file: string): string {
  return findNavigationSupport(file)?.getModuleName?.(file) ?? path.parse(file).name;
}

export function truncate(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '')}…`;
}

async function parseText(file: string, text: string): Promise<FlatNode> {
  const adapter = findAdapter(file);
  try {
    if (adapter?.navigation) return new FlatNode(await runSyntaxFunction(adapter, flattenTree, { file, text }), text);
  } catch (error) {
    if (!(error instanceof ParseFailure)) throw error;
  }
  return FlatNode.createUnparsed(text);
}
