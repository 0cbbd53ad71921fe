/** One call of a `SyntaxFunction`. */
export interface SyntaxJob {
  readonly languageId: string;
  /** Index into the language's `SyntaxSupport.functions`. */
  readonly functionIndex: number;
  readonly file: string;
  readonly text: string;
  readonly argument: unknown;
}

export interface SyntaxBatch {
  readonly jobs: readonly SyntaxJob[];
  readonly isBackground: boolean;
}

/** The worker replies with one for each job, in order. A preempted batch has fewer results than jobs. */
export type SyntaxJobResult = { readonly value: unknown } | { readonly error: string };

export interface SyntaxWorkerData {
  /** One element in shared memory, nonzero while a foreground job waits. */
  readonly preemptionFlag: Int32Array;
}
