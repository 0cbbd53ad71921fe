import path from 'node:path';
import { parse } from 'jsonc-parser';
import { resolveLinkTarget } from '../../base/fileSystem';
import { isRecord } from '../../base/json';
import type { PackageLayout, ProjectSupport } from '../projectSupport';
import { typescriptToolchain } from './toolchain';

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

/** The fields of package.json that affect module resolution. */
const RESOLUTION_FIELDS = [
  'name',
  'type',
  'main',
  'module',
  'types',
  'typings',
  'typesVersions',
  'exports',
  'imports',
  'workspaces',
];

const npmLayout: PackageLayout = {
  directoryNames: ['node_modules'],
  isInherited: true,
  consumerExtensions: ['.ts', '.js', '.vue', '.svelte'],
  typeFilePattern: /\.([cm]?ts|tsx)$|^package\.json$/,
  manifest: {
    name: 'package.json',
    listDependencies(text) {
      const manifest = parse(text) as Record<string, object | undefined> | undefined;
      return DEPENDENCY_FIELDS.flatMap((field) => Object.keys(manifest?.[field] ?? {}));
    },
  },
  getPackageName(packagePath) {
    const segments = packagePath.split(path.sep);
    return segments.slice(segments.lastIndexOf('node_modules') + 1).join('/');
  },
  getImportName: (packagePath) => path.basename(packagePath),
  isScope: (entry) => path.basename(entry).startsWith('@'),
  declaresGlobals: (packagePath) => path.basename(path.dirname(packagePath)) === '@types',
  getOwnerDirectory: (packagePath) => packagePath.slice(0, packagePath.indexOf(`${path.sep}node_modules`)),
  findGeneratedTypes(packagePath) {
    const prismaClient = packagePath.endsWith(path.join('@prisma', 'client')) && resolveLinkTarget(packagePath);
    if (!prismaClient) return undefined;
    const directory = path.resolve(prismaClient.path, '../../.prisma');
    return { directory, entryFile: path.join(directory, 'client', 'index.d.ts') };
  },
};

export const typescriptProject: ProjectSupport = {
  generatedExtensions: ['.ts', '.mts', '.cts'],
  externalFileExtensions: ['.js', '.mjs', '.cjs', '.json'],
  components: { extensions: ['.vue', '.svelte', '.astro'], extension: '.ts' },
  shebang: { pattern: /^#!.*\b(?:node|nodejs|bun|deno|tsx)(?:\s|$)/, extension: '.js' },
  packages: npmLayout,
  toolchain: typescriptToolchain,

  // A tsconfig can extend a JSON file of any name.
  isCompilerConfiguration: (file, getTexts) =>
    file.endsWith('.json') && getTexts().some((text) => text?.includes('"compilerOptions"')),

  getRelevantSettings(file, text) {
    if (!file.endsWith('.json')) return undefined;
    const value: unknown = parse(text, [], { allowTrailingComma: true });
    const isManifest = path.basename(file) === 'package.json' && isRecord(value);
    return JSON.stringify((isManifest ? RESOLUTION_FIELDS.map((field) => value[field]) : value) ?? null);
  },
};
