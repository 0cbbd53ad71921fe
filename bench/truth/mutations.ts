// Seeded edits of real code. They are found by regular expressions, and share nothing with the analysis under test.
import path from 'node:path';
import type { Random } from '../random';
import type { Edit, Files } from './project';

export type Language = 'typescript' | 'javascript' | 'python' | 'go' | 'java' | 'rust';

/** Each match of the pattern is a candidate for the edit. Its group `name` is the identifier that other files may use. */
type Rewrite = [pattern: RegExp, replacement: string];

const SOURCE_FILE: Record<Language, RegExp> = {
  typescript: /\.(tsx?|vue|svelte|astro)$/,
  javascript: /\.[cm]?js$/,
  python: /\.py$/,
  go: /\.go$/,
  java: /\.java$/,
  rust: /\.rs$/,
};

const REWRITES: Record<Language, Record<string, Rewrite>> = {
  typescript: {
    'add a parameter': [/^(export function (?<name>\w+)(?:<[^(]*>)?\()/gm, '$1added: symbol, '],
    'add a parameter to an arrow function': [
      /^(export const (?<name>\w+)\b[^=\n]*= (?:<[^(]*>)?\()/gm,
      '$1added: symbol, ',
    ],
    'change a type alias': [/^(export type (?<name>\w+)(?:<[^=\n]*>)? =)(?= \w)/gm, '$1 symbol |'],
    'change a result': [/^(export function (?<name>\w+)(?:<[^(]*>)?\([^{;]*\)): [^{;\n]+ \{$/gm, '$1: symbol {'],
    'change an inferred result': [
      /^(export function (?<name>\w+)(?:<[^(]*>)?\([^{;()]*\) \{\n(?: .*\n|\n)*? {2}return )/gm,
      '$1Math.random() ? Symbol() : ',
    ],
    'change an inferred constant': [/^(export const (?<name>\w+)) =/gm, '$1 = Symbol(), $<name>Before ='],
    'rename an export': [
      /^(export (?:abstract )?(?:function|class|const|interface|type|enum) (?<name>\w+))/gm,
      '$1Renamed',
    ],
    'remove an export': [/^export ((?:function|class|const|interface|type) (?<name>\w+))/gm, '$1'],
    'remove a re-export': [/^export (?:type )?(?:\*|\{[^}]*\}) from .*\n/gm, ''],
    'add a required member': [/^(export (?:interface|type) (?<name>\w+)[^{;]*\{)$/gm, '$1\n  added: symbol;'],
    'rename a member': [
      /^( {2}(?:public |protected |readonly )*(?<name>(?!constructor|if|for)\w+))(?=\??: .*[^,]$|\(.*\).*\{$)/gm,
      '$1Renamed',
    ],
    'change a constructor': [/^( {2}constructor\()/gm, '$1added: symbol, '],
    'harmless: a comment': [/^(export )/gm, '// A comment.\n\n$1'],
    'harmless: a statement': [/^(export function .*\{)$/gm, '$1\n  void 0;'],
    'harmless: an export': [/^(export (?:class|const|interface) )/gm, 'export const addedConstant = 1;\n$1'],
    'harmless: a helper': [
      /^(export (?:class|const|interface) )/gm,
      'function addedHelper(): void {}\naddedHelper();\n$1',
    ],
  },
  javascript: {
    'rename an export': [/^(export (?:function|class|const) (?<name>\w+))/gm, '$1Renamed'],
    'remove an export': [/^export ((?:function|class|const) (?<name>\w+))/gm, '$1'],
    'remove a default export': [/^export default /gm, 'const formerDefault = '],
    'remove a re-export': [/^export (?:\*|\{[^}]*\}) from .*\n/gm, ''],
    'misspell a specifier': [/((?:from |require\()['"]\.\.?\/)/gm, '$1missing/'],
    'drop a file extension': [/(from ['"]\.[^'"]*)\.js/gm, '$1'],
    'add a syntax error': [/^(const |function )/gm, 'const = 1;\n$1'],
    'harmless: a comment': [/^(export |module\.exports)/gm, '// A comment.\n\n$1'],
    'harmless: a type error': [/^(const |function )/gm, "let addedValue = 1;\naddedValue = 'text';\n$1"],
  },
  python: {
    'add a parameter': [/^(def (?<name>\w+)\()/gm, '$1added, '],
    'add a parameter to a method': [/^( {4}def (?<name>[a-z]\w+)\(self)/gm, '$1, added'],
    'change a constructor': [/^( {4}def __init__\(self)/gm, '$1, added'],
    'change a result': [/^( *def (?<name>[a-z]\w+)\(.*\))(?: -> .*)?:$/gm, '$1 -> complex:'],
    'change an inferred result': [
      /^(( *)def (?<name>[a-z]\w+)\(.*\):\n(?:\2 .*\n|\n)*?\2 {4}return )[^\n([{]+(?:\(.*\))?$/gm,
      '$1 1j',
    ],
    'change an inferred constant': [/^((?<name>[A-Za-z]\w+) = )[^\n([{\\]+(?:\(.*\))?(?<!""")$/gm, '$1 1j'],
    'change an inferred attribute': [/^( {8}self\.(?<name>\w+) = )[\w.]+$/gm, '$1 1j'],
    'rename a definition': [/^((?:def|class) (?<name>\w+))/gm, '$1_renamed'],
    'rename a member': [/^( {4}def (?<name>[a-z]\w+))/gm, '$1_renamed'],
    'remove a re-export': [/^from [\w.]+ import (?<name>\w+)[\w, ]*\n/gm, ''],
    'remove a base class': [/^(class (?<name>\w+))\([\w., ]+\):/gm, '$1:'],
    'harmless: a comment': [/^(class )/gm, '# A comment.\n\n$1'],
    'harmless: a statement': [/^(def .*:)$/gm, '$1\n    print()'],
    'harmless: a helper': [/\n\n\n(def )/g, '\n\n\ndef _added_helper():\n    pass\n\n\n$1'],
  },
  rust: {
    'add a parameter': [/^( *pub fn (?<name>\w+)(?:<[^(]*>)?\(&(?:mut )?self)/gm, '$1, _added: u8'],
    'change a result': [/^( *pub fn (?<name>\w+)\([^()]*\)) -> [^{\n]+ \{$/gm, '$1 -> u128 {'],
    'rename a definition': [/^( *pub (?:fn|struct|enum|trait) (?<name>\w+))/gm, '$1x'],
    'make a method private': [/^( {4})pub (fn (?<name>\w+))/gm, '$1$2'],
    'add a variant': [/^(pub enum (?<name>\w+)[^{\n]*\{)$/gm, '$1\n    Added,'],
    'remove Copy': [/^(#\[derive\(.*)Copy, /gm, '$1'],
    'remove a clone': [/\.clone\(\)/gm, ''],
    'remove mut': [/let mut /gm, 'let '],
    'add a warning': [/^(pub (?:fn|struct|enum) )/gm, 'fn AddedHelper() {}\n$1'],
    'harmless: a comment': [/^(impl)/gm, '// A comment.\n\n$1'],
    'harmless: a statement': [/^( *pub fn .*\{)$/gm, '$1\n    let _ = 0;'],
  },
  go: {
    'add a parameter': [/^(func (?<name>\w+)\()(?=\)|\w+[ ,])/gm, '$1added complex64, '],
    'add a parameter to a method': [/^(func \([^)]*\) (?<name>\w+)\()(?=\)|\w+[ ,])/gm, '$1added complex64, '],
    'change a result': [/^(func (?:\([^)]*\) )?(?<name>\w+)\([^()]*\)) [\w*.[\]]+ \{$/gm, '$1 complex64 {'],
    'change an inferred variable': [/^(var (?<name>\w+)) =/gm, '$1 = 1i\nvar _ ='],
    'rename a definition': [/^((?:func|type|var) (?<name>\w+))/gm, '$1Renamed'],
    'rename a method': [/^(func \([^)]*\) (?<name>\w+))/gm, '$1Renamed'],
    'rename a field': [/^(\t(?<name>[A-Z]\w+))(?= +[\w*.[\]]+(?: +\/\/.*)?$)/gm, '$1Renamed'],
    'add a required member': [/^(type (?<name>\w+) interface \{)$/gm, '$1\n\tAdded()'],
    'harmless: a comment': [/^(func )/gm, '// A comment.\n$1'],
    'harmless: a statement': [/^(func .*\{)$/gm, '$1\n\t_ = 0'],
  },
  java: {
    'add a parameter': [/^( {4}(?:\w+ )*[\w<>?]+ (?<name>[a-z]\w+)\()(?= ?\w)/gm, '$1Thread added, '],
    'change a constructor': [/^( {4}(?:public |protected )?(?<name>[A-Z]\w+)\()(?= ?\w)/gm, '$1Thread added, '],
    'change a result': [/^( {4}(?:public |static )*)(?:String|boolean|int) (?<name>\w+)\(/gm, '$1Thread $<name>('],
    'rename a method': [/^( {4}(?:\w+ )*[\w<>?]+ (?<name>[a-z]\w+))(?=\()/gm, '$1Renamed'],
    'make a method private': [/^ {4}public ((?:static )?[\w<>?]+ (?<name>\w+)\()/gm, '    private $1'],
    'add a checked exception': [/^( {4}(?:\w+ )*[\w<>?]+ (?<name>[a-z]\w+)\(.*\)) \{$/gm, '$1 throws Exception {'],
    'add a required member': [/^(public interface (?<name>\w+).*\{)$/gm, '$1\n    void added();'],
    'harmless: a comment': [/^(public (?:final |abstract )?class )/gm, '// A comment.\n$1'],
    'harmless: a statement': [/^( {4}(?:\w+ )*[\w<>?]+ [a-z]\w+\(.*\) \{)$/gm, '$1\n        System.gc();'],
  },
};

/** Further edits of TypeScript, for the subjects whose checker reads components or runs a linter. */
export const EXTRA_REWRITES = {
  components: {
    'add a required prop': [/^((?:export )?interface (?<name>\w*Props)\b[^{;]*\{)$/gm, '$1\n  added: symbol;'],
    'misspell a name in markup': [/^(\s*<?[\w :-]+=["{])(?=[a-z]\w*[.}]|props\b)/gm, '$1missing'],
    'misspell a component': [/(from ['"]\.\/)(?=[\w/]+\.(?:vue|svelte|astro))/gm, '$1Missing'],
  },
  lint: {
    'add a debugger statement': [/^(export function .*\{)$/gm, '$1\n  debugger;'],
    'loosen a comparison': [/ === (?=')/gm, ' == '],
    'use any': [/: unknown\b/gm, ': any'],
  },
} satisfies Record<string, Record<string, Rewrite>>;

/** Up to `count` edits of `files`, taking each kind of edit in turn. */
export function listMutations(
  files: Files,
  language: Language,
  count: number,
  random: Random,
  extraRewrites: Record<string, Rewrite> = {},
): Edit[] {
  const sources = [...files].filter(([file]) => SOURCE_FILE[language].test(file));
  const fileCounts = new Map<string, number>();
  for (const [, text] of sources) {
    for (const word of new Set(text.match(/\w+/g))) fileCounts.set(word, (fileCounts.get(word) ?? 0) + 1);
  }
  const isShared = (name: string | undefined) => name === undefined || (fileCounts.get(name) ?? 0) > 1;
  const candidatesByKind = Object.entries({ ...REWRITES[language], ...extraRewrites }).map(
    ([kind, [pattern, replacement]]) =>
      sources.flatMap(([file, text]) =>
        [...text.matchAll(pattern)]
          .filter((match) => isShared(match.groups?.name))
          .map((match) => (): Edit => {
            const stickyPattern = new RegExp(pattern.source, 'my');
            stickyPattern.lastIndex = match.index;
            const title = `${kind} at ${file}:${text.slice(0, match.index).split('\n').length}`;
            return { title, writes: { [file]: text.replace(stickyPattern, replacement) } };
          }),
      ),
  );
  const importedSources = sources.filter(([file]) => language === 'go' || isShared(path.parse(file).name));
  const addFileEdits = (kind: string, getWrites: (file: string, text: string) => Edit['writes']) =>
    candidatesByKind.push(
      importedSources.map(([file, text]) => () => ({ title: `${kind}: ${file}`, writes: getWrites(file, text) })),
    );
  const getSiblingPath = (file: string) =>
    path.posix.join(path.posix.dirname(file), `other_${path.posix.basename(file)}`);
  const getPackagePath = (file: string) => file.replace(/\.py$/, '/__init__.py');
  const createConflictingFile: Record<Language, (file: string, text: string) => Edit['writes']> = {
    typescript: (file) => ({ [getSiblingPath(file)]: `export { absent } from './${path.parse(file).name}';\n` }),
    javascript: (file) => ({ [getSiblingPath(file)]: `export { absent } from './${path.basename(file)}';\n` }),
    // A package shadows the module of the same name.
    python: (file) => ({ [getPackagePath(file)]: '' }),
    rust: (file, text) => ({ [file.replace(/\.rs$/, '/mod.rs')]: text }),
    go: (file, text) => ({ [getSiblingPath(file)]: text }),
    java: (file, text) => ({ [getSiblingPath(file)]: text }),
  };
  addFileEdits('delete a file', (file) => ({ [file]: null }));
  addFileEdits('move a file', (file, text) => ({ [file]: null, [getSiblingPath(file)]: text }));
  addFileEdits('create a file', createConflictingFile[language]);
  if (language === 'python')
    addFileEdits('move a module into a package', (file, text) => ({ [file]: null, [getPackagePath(file)]: text }));

  const edits: Edit[] = [];
  let kindIndex = random.nextInteger(candidatesByKind.length);
  while (edits.length < count && candidatesByKind.some((candidates) => candidates.length > 0)) {
    const candidates = candidatesByKind[kindIndex++ % candidatesByKind.length]!;
    if (candidates.length > 0) edits.push(candidates.splice(random.nextInteger(candidates.length), 1)[0]!());
  }
  return edits;
}
