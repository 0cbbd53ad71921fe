import * as z from 'zod';
import { outputFormatSchema } from './checkerSchema';

export const MAX_SERVERS = 64;
export const MAX_CONFIGURATION_BYTES = 1024 * 1024;
const MAX_OPTION_BYTES = 256 * 1024;
const MAX_FILE_TYPES = 64;

// A NUL cannot be passed to a process.
const text = z.string().refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const word = text.trim().min(1, 'must not be empty');

const fileType = z.string().regex(/^(\*?\.)?[^\s/\\*,.][^\s/\\*,]*$/);
const fileTypes = z
  .record(fileType, word, {
    error: (issue) => (issue.code === 'invalid_key' ? 'must be one extension or file name' : undefined),
  })
  .refine((map) => Object.keys(map).length > 0, 'must name at least one file type')
  .refine((map) => Object.keys(map).length <= MAX_FILE_TYPES, `must have at most ${MAX_FILE_TYPES} file types`);

function limitSize<T extends z.ZodType>(schema: T): T {
  return schema.refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_OPTION_BYTES,
    'must be at most 256 KiB',
  );
}

function createDurationSchema(max: number, description: string): z.ZodNumber {
  return z.number().int().min(0).max(max).describe(`${description}, in milliseconds.`);
}

/** One server as it is written. Every field is optional here, since an entry may only adjust a built-in server. */
export const entrySchema = z
  .strictObject({
    command: word.describe('The program to run: a name to look up, or a path. No shell is involved.'),
    args: z.array(text).max(128).describe('Its arguments.'),
    extensionToLanguage: fileTypes.describe(
      'The language id for each extension or exact file name, such as {".go": "go"}.',
    ),
    env: limitSize(z.record(z.string().regex(/^[^=\0]+$/), text)).describe('Environment variables to add.'),
    initializationOptions: limitSize(z.unknown()).describe('Sent to the server in `initialize`.'),
    settings: limitSize(z.unknown()).describe('Given to the server as its configuration.'),
    enabled: z.boolean().describe('Set to false to turn this server off.'),
    diagnostics: z.boolean().describe('Set to false to use this server for navigation only.'),
    restartOnCrash: z.boolean().describe('Whether the next use after a crash starts it again.'),
    priority: z.number().int().min(-1000).max(1000).describe('Among servers for one file, the highest answers.'),
    role: z
      .enum(['primary', 'linter', 'checker'])
      .describe(
        'A linter adds its diagnostics beside the primary server. A checker is a command that runs after them.',
      ),
    format: outputFormatSchema.describe("The format of a checker's output."),
    rootMarkers: z
      .array(word)
      .max(64)
      .describe('Names or globs of files. The nearest directory with one is the project root.'),
    workspaceFolder: word.describe('A fixed project root inside the workspace.'),
    cwd: word.describe('The working directory. By default, the project root.'),
    startupTimeout: createDurationSchema(600_000, 'How long it may take to start').min(1),
    requestTimeout: createDurationSchema(600_000, 'How long it may take to answer').min(1),
    shutdownTimeout: createDurationSchema(60_000, 'How long it may take to stop before it is killed'),
    diagnosticWaitTimeout: createDurationSchema(60_000, 'How long an edit waits for its verdict'),
    maxRestarts: z.number().int().min(0).max(10).describe('After this many crashes it stays down until Restart.'),
    transport: z.enum(['stdio', 'socket']).describe('Accepted from Claude Code files. stdio is always used.'),
    fileExtensions: fileTypes.describe("Copilot CLI's name for `extensionToLanguage`."),
    rootUri: word.describe("Copilot CLI's name for `workspaceFolder`."),
    requestTimeoutMs: createDurationSchema(600_000, "Copilot CLI's name for `requestTimeout`").min(1),
  })
  .partial();

export const ALIASES = {
  fileExtensions: 'extensionToLanguage',
  rootUri: 'workspaceFolder',
  requestTimeoutMs: 'requestTimeout',
} as const;

/** A valid entry, with other tools' field names translated. */
export type Fields = Omit<z.infer<typeof entrySchema>, keyof typeof ALIASES | 'transport'>;

/** A checker's first run may have to compile every dependency. An edit does not wait for it. */
export const CHECKER_DEFAULTS = { requestTimeout: 600_000, diagnosticWaitTimeout: 0 } as const satisfies Fields;

export const DEFAULTS = {
  enabled: true,
  diagnostics: true,
  restartOnCrash: true,
  priority: 0,
  role: 'primary',
  startupTimeout: 30_000,
  requestTimeout: 30_000,
  shutdownTimeout: 2000,
  diagnosticWaitTimeout: 3000,
  maxRestarts: 3,
} as const satisfies Fields;
