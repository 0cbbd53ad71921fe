// enhanced-resolve's implementation of `exports` and `imports`, which works without a file system and has no types.
declare module 'enhanced-resolve/lib/util/entrypoints.js' {
  type FieldProcessor = (request: string, conditions: Set<string>) => [targets: string[], usedKey: string | null];
  export function processExportsField(field: unknown): FieldProcessor;
  export function processImportsField(field: unknown): FieldProcessor;
}
