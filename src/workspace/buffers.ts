/** The editor's open documents. */
export interface Buffers {
  /** Documents with unsaved changes, by real path. */
  getUnsavedTexts(): ReadonlyMap<string, string>;
  /** The files that the user has typed in since the previous call. */
  takeTypedFiles(): ReadonlySet<string>;
  /** Replaces the text of unsaved documents as one undo step, if each still contains `before`. Saves nothing. */
  replace(changes: readonly { file: string; before: string; after: string }[]): Promise<boolean>;
  /** Resolves when visible editors show the text that was written to these files on disk. */
  waitForReload(files: ReadonlyMap<string, string>): Promise<void>;
}
