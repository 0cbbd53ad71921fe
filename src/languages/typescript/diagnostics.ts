import path from 'node:path';
import type { DiagnosticSupport } from '../diagnosticSupport';

export const typescriptDiagnostics: DiagnosticSupport = {
  unresolvedImportPattern:
    /^Cannot find module|^Could not find a declaration file|has not been built from source|^Import ".*" not a dependency|^Unable to load a local module/,

  /** `a.ts` shadows `a/index.ts`. */
  findShadowedModule(file) {
    const { dir, name, ext } = path.parse(file);
    return {
      file: path.join(dir, name, `index${ext}`),
      relocateSpecifier: ({ specifier }) => (specifier.startsWith('.') ? `./${name}/${specifier}` : specifier),
    };
  },
};
