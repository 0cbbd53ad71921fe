import * as z from 'zod';

const MAX_EDITS = 2000;

const filePath = z.string().min(1).max(4096);
const dryRun = z.boolean().optional().describe('Give the verdict without changing any file.');
const offset = z.int().min(0).optional().describe('Skip this many results. A cut result names the offset to use.');

const target = {
  symbol: z.string().min(1).max(512).optional().describe('`name` or `Class.method`. The best way to name a target.'),
  filePath: filePath.optional().describe('Absolute, or relative to the workspace root. Narrows `symbol` to one file.'),
  line: z.int().min(1).optional().describe('1-based. Narrows `symbol`, or gives a position with `character`.'),
  character: z.int().min(1).optional().describe('1-based column. Not needed with `symbol`.'),
};

export const lspInput = z.strictObject({
  operation: z.enum([
    'goToDefinition',
    'goToTypeDefinition',
    'goToImplementation',
    'findReferences',
    'hover',
    'documentSymbol',
    'workspaceSymbol',
    'prepareCallHierarchy',
    'incomingCalls',
    'outgoingCalls',
    'supertypes',
    'subtypes',
    'readSymbol',
    'diagnostics',
  ]),
  ...target,
  query: z.string().max(512).optional().describe('For `workspaceSymbol`: a name, or part of one.'),
  depth: z.int().min(1).max(5).optional().describe('Levels of calls or types to follow. Default 1.'),
  path: z.string().min(1).max(1024).optional().describe('A glob that filters the results, such as `src/**`.'),
  context: z.int().min(0).max(20).optional().describe('Source lines to show around each result. Default 0.'),
  limit: z.int().min(1).max(10_000).optional().describe('Most results to show. Default 100.'),
  offset,
});

export const checkInput = z.strictObject({
  files: z
    .array(filePath)
    .max(MAX_EDITS)
    .optional()
    .describe('The files you changed. Default: all that changed since you last looked.'),
  scope: z
    .enum(['file', 'dependents', 'workspace'])
    .optional()
    .describe('`dependents` (default) also checks the files that the changes can break.'),
  path: z.string().min(1).max(1024).optional().describe('A glob that narrows the check, such as `packages/core/**`.'),
  offset,
});

// One object and not a union: several model providers reject `anyOf` in a tool's schema.
const fileEdit = z
  .strictObject({
    filePath: filePath.describe('Absolute, or relative to the workspace root.'),
    oldText: z
      .string()
      .min(1)
      .optional()
      .describe('The exact text to replace. It must occur once, unless `line` or `replaceAll` is given.'),
    newText: z.string().optional().describe('What replaces `oldText`.'),
    line: z
      .int()
      .min(1)
      .optional()
      .describe('The 1-based line of the `oldText` that is meant, where it occurs several times.'),
    replaceAll: z.boolean().optional().describe('Replace every occurrence of `oldText`.'),
    content: z.string().optional().describe('The whole text of a new or rewritten file.'),
    delete: z.boolean().optional().describe('True deletes the file.'),
    expectedHash: z
      .string()
      .max(128)
      .optional()
      .describe("The hash that a refusal gave. Lets `content` or `delete` drop somebody else's change."),
  })
  .refine(
    (edit) =>
      [edit.oldText !== undefined, edit.content !== undefined, edit.delete === true].filter(Boolean).length === 1,
    { error: 'give exactly one of `oldText` (with `newText`), `content` and `delete: true`' },
  )
  .refine((edit) => (edit.oldText === undefined) === (edit.newText === undefined), {
    error: '`oldText` and `newText` go together',
  });

export const editInput = z.strictObject({
  edits: z.array(fileEdit).min(1).max(MAX_EDITS).describe('Applied in order, all or none.'),
  scope: z
    .enum(['none', 'file', 'dependents', 'workspace'])
    .optional()
    .describe('What to check afterwards. Default `dependents`. Use `none` in the middle of a refactoring.'),
  dryRun,
});

export const refactorInput = z.strictObject({
  operation: z.enum(['rename', 'renameFile', 'codeActions', 'applyCodeAction']),
  ...target,
  newName: z.string().min(1).max(512).optional().describe('For `rename`.'),
  newPath: filePath.optional().describe('For `renameFile`: where `filePath` moves to.'),
  title: z.string().min(1).max(1024).optional().describe('For `applyCodeAction`: a title that `codeActions` listed.'),
  dryRun,
});

export type LspInput = z.infer<typeof lspInput>;
export type CheckInput = z.infer<typeof checkInput>;
export type EditInput = z.infer<typeof editInput>;
export type FileEdit = z.infer<typeof fileEdit>;
export type RefactorInput = z.infer<typeof refactorInput>;

export type ToolName = 'lsp' | 'check' | 'edit' | 'refactor';

export interface ToolDefinition {
  readonly title: string;
  readonly description: string;
  readonly schema: z.ZodObject;
  readonly readOnly: boolean;
}

/** The one definition that the manifest, the MCP tools and the reference page come from. */
export const tools: Readonly<Record<ToolName, ToolDefinition>> = {
  lsp: {
    title: 'Navigate code',
    description:
      'Ask the compiler about code: definitions, references, types, callers, subtypes, outlines, the source of one symbol, or the ' +
      'problems of a file. Prefer it to a text search for any question about a symbol: it follows imports and aliases, leaves out ' +
      'comments and namesakes, and shows each source line. A result is complete unless a line starts with "Incomplete:". ' +
      'Example: {"operation": "findReferences", "symbol": "Cart.total"}',
    schema: lspInput,
    readOnly: true,
  },
  check: {
    title: 'Check changes',
    description:
      'Say what your changes broke, also in the files that depend on them, whatever tool made the changes. Much faster than running ' +
      'the compiler, and problems that were there before are left out. Call it after editing and before you finish. "Clean:" is ' +
      'proven; "Unverified:" is not clean. Example: {} or {"files": ["src/cart.ts"]}',
    schema: checkInput,
    readOnly: true,
  },
  edit: {
    title: 'Edit and check',
    description:
      'Replace text in files, or create or delete files, all or none, and hear at once what that broke in any file. Prefer it to a ' +
      'plain edit for code. "Clean:" is proven; after "Pending:", check waits for the rest. Example: {"edits": [{"filePath": "src/cart.ts", ' +
      '"oldText": "total()", "newText": "total(tax: number)"}]}',
    schema: editInput,
    readOnly: false,
  },
  refactor: {
    title: 'Refactor',
    description:
      "Rename a symbol everywhere, move a file so that its imports follow, or list and apply the compiler's quick fixes. Safer than " +
      'search and replace, which also hits namesakes. The result says what the change broke. ' +
      'Example: {"operation": "rename", "symbol": "Cart.total", "newName": "sum"}',
    schema: refactorInput,
    readOnly: false,
  },
};
