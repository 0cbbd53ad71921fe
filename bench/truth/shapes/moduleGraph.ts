// The language-independent part of a generated project: which module declares, uses and forwards which symbol.
import type { Random } from '../../random';
import { createReplacement, type Edit, type Files } from '../project';

/** The name of the git-ignored directory in the projects that have one. */
export const IGNORED_DIRECTORY = 'autogen';

/** A kind of declaration. In every template, `NAME` is the symbol and `ID` is a number that is unique in the project. */
export interface Feature {
  name: string;
  isType?: boolean;
  declaration: string;
  usage: string;
  /** Replacements within `declaration`, by title. */
  edits: Record<string, [oldText: string, newText: string]>;
}

export interface GeneratedSymbol {
  name: string;
  moduleIndex: number;
  feature: Feature;
}

export interface GeneratedImport {
  id: number;
  symbol: GeneratedSymbol;
  /** Set if the module exports the symbol under this new name, so that its users never spell the original one. */
  forwardedName?: string;
}

export interface GeneratedModule {
  index: number;
  declarations: GeneratedSymbol[];
  imports: GeneratedImport[];
}

export interface GeneratedProject {
  files: Files;
  edits: Edit[];
  /** Edits of configuration files. */
  configurationEdits: Edit[];
  forceTrackedFiles?: string[];
}

/** Each module imports only from modules with a lower index. */
export function generateModules(features: readonly Feature[], moduleCount: number, random: Random): GeneratedModule[] {
  const symbols: GeneratedSymbol[] = [];
  const usedSymbols = new Set<GeneratedSymbol>();
  let nextId = 0;
  return Array.from({ length: moduleCount }, (_, index) => {
    // Half of the imports are of symbols that nothing uses yet, so that most edits can break another file.
    const imported = new Set([
      ...random.shuffle(symbols.filter((each) => !usedSymbols.has(each))).slice(0, 4),
      ...random.shuffle(symbols).slice(0, 4),
    ]);
    const imports = [...imported].map((symbol) => {
      usedSymbols.add(symbol);
      const id = nextId++;
      return { id, symbol, forwardedName: random.nextInteger(4) === 0 ? `Forwarded${id}` : undefined };
    });
    // The last modules declare nothing, since nothing could use it.
    const declarations = random
      .shuffle(features)
      .slice(0, index < moduleCount * 0.7 ? 3 : 0)
      .map((feature) => ({ name: `${feature.name}${index}`, moduleIndex: index, feature }));
    symbols.push(...declarations);
    for (const { symbol, forwardedName } of imports)
      if (forwardedName) symbols.push({ name: forwardedName, moduleIndex: index, feature: symbol.feature });
    return { index, declarations, imports };
  });
}

export function fillTemplate(template: string, name: string, id: number | string = ''): string {
  return template.replaceAll('NAME', name).replaceAll('ID', String(id));
}

export function formatDeclaration({ name, feature }: GeneratedSymbol): string {
  return fillTemplate(feature.declaration, name);
}

/** Every edit of every declaration. `getPath` gives the file of a module. */
export function listDeclarationEdits(
  files: Files,
  modules: readonly GeneratedModule[],
  getPath: (index: number) => string,
): Edit[] {
  return modules.flatMap(({ declarations }) =>
    declarations.flatMap((symbol) =>
      Object.entries(symbol.feature.edits).map(([title, [oldText, newText]]) => {
        const before = formatDeclaration(symbol);
        const after = before.replace(fillTemplate(oldText, symbol.name), fillTemplate(newText, symbol.name));
        if (after === before) throw new Error(`"${title}" does not change ${symbol.name}.`);
        return createReplacement(files, `${title}: ${symbol.name}`, getPath(symbol.moduleIndex), before, after);
      }),
    ),
  );
}

export function joinLines(...lines: (string | string[])[]): string {
  return `${lines.flat().join('\n')}\n`;
}

export function formatJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
