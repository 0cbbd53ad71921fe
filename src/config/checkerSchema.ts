import * as z from 'zod';

const group = z.number().int().min(0).max(99).optional();

function isRegularExpression(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

const problemPattern = z.strictObject({
  regexp: z.string().min(1).max(2000).refine(isRegularExpression, 'must be a regular expression'),
  file: group,
  location: group,
  line: group,
  column: group,
  endLine: group,
  endColumn: group,
  severity: group,
  code: group,
  message: group,
  loop: z.boolean().optional(),
  kind: z.enum(['file', 'location']).optional(),
});

const problemMatcher = z.strictObject({
  pattern: z.union([problemPattern, z.array(problemPattern).min(1).max(8)]),
  severity: z.enum(['error', 'warning', 'info']).optional(),
  fileLocation: z
    .union([z.enum(['absolute', 'relative', 'autoDetect']), z.tuple([z.enum(['relative', 'autoDetect']), z.string()])])
    .optional(),
  // Accepted so that a matcher can be copied from tasks.json. They have no effect.
  owner: z.string().optional(),
  source: z.string().optional(),
  applyTo: z.string().optional(),
});

export const outputFormatSchema = z.union(
  [z.literal('sarif'), z.strictObject({ problemMatcher: z.union([z.literal('$gcc'), problemMatcher]) })],
  'must be "sarif", or an object whose "problemMatcher" is "$gcc" or has a valid "pattern"',
);

export type ProblemPattern = z.infer<typeof problemPattern>;
export type ProblemMatcher = z.infer<typeof problemMatcher>;
export type OutputFormat = z.infer<typeof outputFormatSchema>;
