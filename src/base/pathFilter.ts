import { Minimatch } from 'minimatch';

/** Matches display paths. A directory matches its contents, and a name with brackets, such as `app/[id]`, itself. */
export function createPathFilter(glob: string): (displayPath: string) => boolean {
  const pattern = glob.replaceAll('\\', '/').replace(/^\.\/|\/$/g, '');
  const compiled = new Minimatch(pattern, { dot: true, matchBase: true, nocomment: true });
  return (displayPath) =>
    displayPath === pattern || displayPath.startsWith(`${pattern}/`) || compiled.match(displayPath);
}
