import path from 'node:path';
import { listAncestors } from '../../base/paths';
import type { DiagnosticSupport } from '../diagnosticSupport';

export const pythonDiagnostics: DiagnosticSupport = {
  unresolvedImportPattern: /^Cannot resolve imported module|^Import ".*" could not be resolved$/,

  /** `import jinja2` does not mean `templates/jinja2.py` if `templates` is a package. */
  isNamesake(specifier, target, exists) {
    const [topName] = specifier.split('.');
    const module = [...listAncestors(target, path.parse(target).root)].find(
      (each) => path.parse(each).name === topName,
    );
    const directory = module && path.dirname(module);
    // A source root often has a stray `__init__.py`.
    return !!directory && !/^(src|lib)$/.test(path.basename(directory)) && exists(path.join(directory, '__init__.py'));
  },

  /** `a/__init__.py` shadows `a.py`. */
  findShadowedModule(file) {
    const { dir, name, ext } = path.parse(file);
    if (name !== '__init__') return undefined;
    return {
      file: dir + ext,
      relocateSpecifier: ({ specifier }) => (specifier.startsWith('.') ? `.${specifier}` : specifier),
    };
  },
};
