import { Parser } from 'htmlparser2';

const FRONTMATTER_FENCE = '---';

/** A single-file component: markup with embedded scripts. */
export function isComponentFile(file: string): boolean {
  return /\.(?:vue|svelte|astro)$/i.test(file);
}

/** JavaScript is parsed with the TSX grammar, a superset, so that one set of node types serves both languages. */
export function prepareSource(text: string, file: string): { grammar: string; text: string } {
  if (!isComponentFile(file)) return { grammar: /\.[cm]?ts$/i.test(file) ? 'typescript' : 'tsx', text };
  const { ranges, hasJsx } = findScriptBlocks(text, file);
  let script = '';
  for (const [start, end] of [...ranges, [text.length, text.length]]) {
    script += text.slice(script.length, start).replace(/[^\r\n]/g, ' ') + text.slice(start, end);
  }
  return { grammar: hasJsx ? 'tsx' : 'typescript', text: script };
}

export interface ScriptBlocks {
  /** Start and end offsets of each script's text. */
  readonly ranges: [start: number, end: number][];
  /** The `src` attributes of the script elements. */
  readonly externalScripts: { specifier: string; offset: number }[];
  hasJsx: boolean;
}

export function findScriptBlocks(text: string, file: string): ScriptBlocks {
  const blocks: ScriptBlocks = { ranges: [], externalScripts: [], hasJsx: false };
  let markupStart = 0;
  if (/\.astro$/i.test(file) && text.trimStart().startsWith(FRONTMATTER_FENCE)) {
    const start = text.indexOf(FRONTMATTER_FENCE) + FRONTMATTER_FENCE.length;
    const end = text.indexOf(`\n${FRONTMATTER_FENCE}`, start);
    markupStart = end < 0 ? text.length : end + 1;
    blocks.ranges.push([start, markupStart]);
  }
  let scriptStart: number | undefined;
  const parser: Parser = new Parser(
    {
      onopentag(name, { src, lang, type }) {
        if (name !== 'script' || type?.endsWith('json')) return;
        scriptStart = markupStart + parser.endIndex + 1;
        blocks.hasJsx ||= lang === 'tsx' || lang === 'jsx';
        if (src) blocks.externalScripts.push({ specifier: src, offset: markupStart + parser.startIndex });
      },
      onclosetag(name) {
        if (name !== 'script' || scriptStart === undefined) return;
        blocks.ranges.push([scriptStart, Math.max(scriptStart, markupStart + parser.startIndex)]);
        scriptStart = undefined;
      },
    },
    { recognizeSelfClosing: true },
  );
  parser.end(text.slice(markupStart));
  return blocks;
}
