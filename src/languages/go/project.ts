import path from 'node:path';
import { Minimatch } from 'minimatch';
import type { FileContent } from '../../base/fileContent';
import type { AssetMatcher, ProjectSupport } from '../projectSupport';
import { findGoSetup } from './setup';

const EMBED_DIRECTIVE = '//go:embed';
const GLOB_OPTIONS = { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true };

/** Go skips names that start with a dot or an underscore when it embeds a directory. */
const ALWAYS_EMBEDDED_NAME = /^[a-z\d][\w.-]*$/i;
/** Go rejects many other characters in the name of an embedded file. */
const ALWAYS_VALID_NAME = /^[\w.~-]+$/;

export const goProject: ProjectSupport = {
  generatedExtensions: ['.go'],
  parseAssetDependencies: parseEmbedDirectives,
  toolchain: {
    findSetup: findGoSetup,
    listUserProgramDirectories: (env, homeDirectory) => [
      env.GOBIN ?? '',
      path.join(env.GOPATH ?? '', 'bin'),
      path.join(homeDirectory, 'go', 'bin'),
    ],
  },
};

/** An asset matters if a pattern matches it or a parent directory, unless a sibling satisfies that pattern anyway. */
function parseEmbedDirectives(source: FileContent): AssetMatcher | undefined {
  const { file, content } = source;
  if (!(typeof content === 'string' || Buffer.isBuffer(content)) || !content.includes(EMBED_DIRECTIVE))
    return undefined;
  const patternLists = source.getTextOrNull()?.match(/(?<=^[ \t]*\/\/go:embed[ \t]).*/gm) ?? [];
  const globs = [...patternLists.join(' ').matchAll(/"([^"]*)"|`([^`]*)`|\S+/g)]
    .map(([bare, quoted, backquoted]) => (quoted ?? backquoted ?? bare).replace(/^all:/, ''))
    .flatMap((pattern) => [new Minimatch(pattern, GLOB_OPTIONS), new Minimatch(`${pattern}/**`, GLOB_OPTIONS)]);
  const prefix = path.dirname(file) + path.sep;
  return (asset, listSiblings) =>
    asset.startsWith(prefix) &&
    globs.some((glob) => {
      const matches = (candidate: string): boolean => glob.match(candidate.slice(prefix.length));
      const satisfiesPattern = (sibling: string): boolean =>
        ALWAYS_EMBEDDED_NAME.test(path.basename(sibling)) && matches(sibling);
      return matches(asset) && !(ALWAYS_VALID_NAME.test(path.basename(asset)) && listSiblings().some(satisfiesPattern));
    });
}
