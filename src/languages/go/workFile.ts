import path from 'node:path';

/** A `use` directive with one path, or with a block of paths. */
const USE_DIRECTIVE = /^[ \t]*use\b[ \t]*(?:\(([^)]*)\)|(.*))/gm;

/** Whether the go.work file in `workDirectory`, whose content is `text`, lists the module in `moduleDirectory`. */
export function usesModule(text: string, workDirectory: string, moduleDirectory: string): boolean {
  return [...text.replace(/\/\/.*/g, '').matchAll(USE_DIRECTIVE)]
    .flatMap(([, block, single]) => (block ?? single ?? '').split('\n'))
    .map((line) => line.trim().replace(/^["`]|["`]$/g, ''))
    .some((modulePath) => modulePath !== '' && path.resolve(workDirectory, modulePath) === moduleDirectory);
}
