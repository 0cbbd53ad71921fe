// Node.js resolves the relative imports of an ES module literally, while the compiler also tries extensions and indexes.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver-protocol';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileView } from '../../base/fileView';
import { listAncestors } from '../../base/paths';
import type { LoadSite } from './loadSites';
import { readPackageManifest, toJsonObject } from './packageManifest';

/** Packages that load a project's modules with their own, more permissive resolution. */
const MODULE_LOADERS =
  /^(vite|vitest|webpack|rollup|rolldown|esbuild|parcel|next|nuxt|astro|gatsby|expo|react-native|react-scripts|tsx|tsup|@rspack\/core|@rsbuild\/core|@types\/bun)$/;

/** Whether Node.js loads `file` as an ES module, with no bundler or loader in its project. */
export function isNativeModule(file: string, files: FileView): boolean {
  if (!/\.m?js$/i.test(file)) return false;
  const manifests = [...listAncestors(path.dirname(file), path.parse(file).root)].flatMap(
    (directory) => readPackageManifest(directory, files) ?? [],
  );
  const hasLoader = manifests.some(({ fields: { dependencies, devDependencies } }) =>
    Object.keys({ ...toJsonObject(dependencies), ...toJsonObject(devDependencies) }).some((name) =>
      MODULE_LOADERS.test(name),
    ),
  );
  return !hasLoader && (/\.mjs$/i.test(file) || manifests[0]?.fields.type === 'module');
}

/** Reports the relative imports that name a directory, or a file without its extension. */
export function findIncompleteSpecifiers(document: TextDocument, sites: readonly LoadSite[]): Diagnostic[] {
  return sites.flatMap(({ specifier, start, end, isRequire }) => {
    if (!specifier?.startsWith('.') || isRequire) return [];
    const target = path.resolve(path.dirname(document.uri), specifier);
    const suffix = ['.js', '.mjs', '/index.js'].find((candidate) => existsSync(target + candidate));
    if (suffix === undefined || /\.[cm]?js$/.test(specifier)) return [];
    return {
      range: { start: document.positionAt(start), end: document.positionAt(end) },
      severity: DiagnosticSeverity.Error,
      source: 'node',
      code: 'ERR_MODULE_NOT_FOUND',
      message: `An ES module must import the full path. Write '${specifier.replace(/\/$/, '')}${suffix}'.`,
    };
  });
}
