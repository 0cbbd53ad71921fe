import { type JSONPath, visit } from 'jsonc-parser';
import type { Position } from 'vscode-languageserver-protocol';
import type { NotebookFormat } from '../projectSupport';

/** One JSON string in the `source` of a cell. */
interface SourceString {
  /** With its quotes and escape sequences. */
  readonly literal: string;
  readonly length: number;
  readonly start: Position;
}

interface Cell {
  isCode: boolean;
  text: string;
  readonly strings: SourceString[];
}

export const jupyterNotebook: NotebookFormat = {
  extension: '.ipynb',
  codeExtension: '.py',

  extractCode(text) {
    const cells = parseCells(text).filter((cell) => cell.isCode && cell.strings.length > 0);
    // Each cell ends with a line break, which belongs to its last string.
    const strings = cells.flatMap((cell) =>
      cell.strings.map((string, index) =>
        index === cell.strings.length - 1 ? { ...string, length: string.length + 1 } : string,
      ),
    );
    return { code: cells.map((cell) => `${cell.text}\n`).join(''), toFilePosition: createPositionMapper(strings) };
  },
};

/** The parser recovers from syntax errors, so a truncated notebook yields the cells before the error. */
function parseCells(text: string): Cell[] {
  const cells = new Map<unknown, Cell>();
  const isTopLevelOrCell = (jsonPath: JSONPath): boolean =>
    jsonPath.length === 0 || (jsonPath[0] === 'cells' && jsonPath.length === 2);
  visit(text, {
    onObjectBegin: (_offset, _length, _line, _character, getPath) => isTopLevelOrCell(getPath()),
    // jsonc-parser resumes the callbacks after a skipped object only if this one is defined.
    onObjectEnd: () => undefined,
    onLiteralValue(value: unknown, offset, length, line, character, getPath) {
      const [section, index, property] = getPath();
      if (section !== 'cells' || typeof value !== 'string') return;
      const cell = cells.get(index) ?? { isCode: false, text: '', strings: [] };
      cells.set(index, cell);
      if (property === 'cell_type') cell.isCode = value === 'code';
      if (property !== 'source') return;
      // A slice would keep the whole notebook in memory, outputs included.
      const literal = Buffer.from(text.slice(offset, offset + length)).toString();
      cell.text += value;
      cell.strings.push({ literal, length: value.length, start: { line, character } });
    },
  });
  return [...cells.values()];
}

function createPositionMapper(strings: readonly SourceString[]): (codeOffset: number) => Position {
  return (codeOffset) => {
    let remaining = codeOffset;
    for (const { literal, length, start } of strings) {
      if (remaining < length)
        return { line: start.line, character: start.character + getLiteralIndex(literal, remaining) };
      remaining -= length;
    }
    return strings.at(-1)?.start ?? { line: 0, character: 0 };
  };
}

/** Converts an offset in a string's value to an index in its JSON literal. */
function getLiteralIndex(literal: string, offset: number): number {
  let index = 1;
  for (let count = 0; count < offset; count++)
    index += literal[index] !== '\\' ? 1 : literal[index + 1] === 'u' ? 6 : 2;
  return index;
}
