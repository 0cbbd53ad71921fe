import path from 'node:path';
import { Refusal, getErrorMessage } from '../base/errors';
import type { TextChange } from '../base/fileView';
import { MAX_FILE_BYTES, encodeText } from '../base/text';
import { createYielder } from '../base/yielding';
import { type DiskWrite, type FileAttributes, readAttributes } from './disk';
import { Journal, type Recovery } from './journal';
import type { Buffers } from './buffers';
import type { FileStore, View } from './store';

const MAX_LISTED_FILES = 5;

/** What a file has besides its text. */
export interface FileFormat {
  /** The byte order mark in base64, or an empty string. */
  readonly bom: string;
  readonly attributes?: FileAttributes;
}

export interface FormattedChange extends TextChange {
  /** For a file that the change creates. Default: the configured encoding and the default mode. */
  readonly format?: FileFormat;
}

export interface WriteRequest {
  readonly changes: readonly FormattedChange[];
  /** A moved file keeps its encoding, mode and owner. */
  readonly moves?: readonly { readonly from: string; readonly to: string }[];
}

export interface Author {
  readonly id: string;
  readonly view: View;
}

export interface WriteResult {
  /** The files whose change is in an editor buffer and not on disk. */
  readonly unsavedFiles: readonly string[];
  /** Resolves when the visible editors show the change. */
  readonly editorsReloaded: Promise<void>;
}

interface WritePlan {
  readonly diskWrites: DiskWrite[];
  readonly bufferEdits: { file: string; before: string; after: string }[];
  /** The effective changes, each with the format of its file. */
  readonly changes: FormattedChange[];
}

/** The only code that changes a project's files. */
export class Writer {
  private readonly journal: Journal;

  /** `onRecovery` receives a sentence on each interrupted edit that was completed or reverted. */
  constructor(
    private readonly store: FileStore,
    private readonly buffers: Buffers,
    journalDirectory: string,
    private readonly onRecovery: (message: string) => void,
  ) {
    this.journal = new Journal(journalDirectory);
  }

  /** Completes or reverts the edits that a crash or a failed rollback interrupted. */
  async recover(): Promise<void> {
    if (!this.journal.needsRecovery()) return;
    await this.store.write(undefined, async () => {
      const recoveries = await this.journal.recover().catch((error: unknown) => {
        throw new Refusal(
          `an interrupted edit could not be completed or reverted (${getErrorMessage(error)}). ` +
            `Remove the cause, or delete its journal in ${this.journal.directory} to keep the files as they are.`,
        );
      });
      for (const recovery of recoveries) this.onRecovery(describeRecovery(recovery));
      return recoveries.flatMap(({ files }) => files);
    });
  }

  /** No other write runs between the call of `createRequest` and the end of `onWritten`. */
  async apply(
    author: Author,
    createRequest: () => WriteRequest | Promise<WriteRequest>,
    onWritten: (changes: readonly FormattedChange[]) => Promise<void>,
  ): Promise<WriteResult> {
    await this.recover();
    let unsavedFiles: string[] = [];
    const savedTexts = new Map<string, string>();
    await this.store.write(author.id, async () => {
      const { diskWrites, bufferEdits, changes } = await this.planWrite(await createRequest(), author.view);
      await this.journal.writeAll(diskWrites, async () => {
        if (bufferEdits.length > 0 && !(await this.buffers.replace(bufferEdits)))
          throw new Refusal('an unsaved document changed in the meantime. Read it again.');
      });
      await onWritten(changes);
      unsavedFiles = bufferEdits.map(({ file }) => file);
      for (const { file, after } of changes)
        if (after !== null && !this.store.unsaved.has(file)) savedTexts.set(file, after);
      return changes.map(({ file }) => file);
    });
    return { unsavedFiles, editorsReloaded: this.buffers.waitForReload(savedTexts) };
  }

  /** Rejects with the `Refusal` that `apply` would. */
  async planWrite({ changes, moves = [] }: WriteRequest, view: View): Promise<WritePlan> {
    const plan: WritePlan = { diskWrites: [], bufferEdits: [], changes: [] };
    const sourceByTarget = new Map(moves.map(({ from, to }) => [to, from]));
    const yieldIfDue = createYielder();
    for (const change of changes) {
      const { file, before, after } = change;
      if (before === after) continue;
      const buffer = this.store.unsaved.get(file);
      if (buffer && (view === 'disk' || before === null || after === null))
        throw new Refusal(`${file} has unsaved changes in the editor. Ask the user to save or revert them.`);
      if ((buffer ?? this.store.retainContent(file)).getText() !== before)
        throw new Refusal(`${file} was changed by someone else in the meantime. Read it again.`);
      const sourceFile = sourceByTarget.get(file) ?? file;
      const original = this.getDiskBytes(sourceFile);
      const format = original ? readFormat(sourceFile, original) : change.format;
      plan.changes.push({ file, before, after, format });
      if (buffer && before !== null && after !== null) plan.bufferEdits.push({ file, before, after });
      else {
        const template = original ?? (format && Buffer.from(format.bom, 'base64'));
        const bytes = after === null ? null : this.encode(after, file, sourceFile, template);
        plan.diskWrites.push({ file, before: this.getDiskBytes(file), after: bytes, attributes: format?.attributes });
      }
      await yieldIfDue();
    }
    return plan;
  }

  private getDiskBytes(file: string): Buffer | null {
    return this.store.getDiskContent(file).content as Buffer | null;
  }

  /** Encodes the `text` of `file` as `sourceFile` was encoded when it held `original`. */
  private encode(text: string, file: string, sourceFile: string, original: Buffer | undefined): Buffer {
    const content = this.store.createContent(sourceFile, original ?? Buffer.alloc(0));
    const { encoding } = content;
    if (original && !encodeText(content.getText() ?? '', original, encoding).equals(original)) {
      throw new Refusal(
        `${sourceFile} is not valid ${encoding}, so an edit would damage it. Set files.encoding to its encoding.`,
      );
    }
    const bytes = encodeText(text, original, encoding);
    if (bytes.length > MAX_FILE_BYTES) throw new Refusal(`${file} would be over the limit of 10 MiB.`);
    if (this.store.createContent(sourceFile, bytes).getText() !== text.replace(/^\uFEFF/, ''))
      throw new Refusal(`the new text has characters that ${file} cannot hold in its encoding, ${encoding}.`);
    return bytes;
  }
}

export function readFormat(file: string, bytes: Buffer): FileFormat {
  return { bom: encodeText('', bytes, 'utf8').toString('base64'), attributes: readAttributes(file) };
}

function describeRecovery({ outcome, files, conflicts }: Recovery): string {
  const listFiles = (list: readonly string[]): string =>
    list
      .slice(0, MAX_LISTED_FILES)
      .map((file) => path.basename(file))
      .join(', ') + (list.length > MAX_LISTED_FILES ? ` and ${list.length - MAX_LISTED_FILES} more files` : '');
  const summary = `An interrupted edit${files.length > 0 ? ` of ${listFiles(files)}` : ''} was ${outcome}.`;
  if (conflicts.length === 0) return summary;
  return `${summary} Not ${outcome}, because the same lines were changed since: ${conflicts.join(', ')}.`;
}
