import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../../base/json';
import type { ProjectSupport } from '../projectSupport';
import { jupyterNotebook } from './notebook';
import { pythonToolchain } from './toolchain';

/** The tables under `[tool]` in pyproject.toml that a server reads. */
const SERVER_TABLES = ['ty', 'pyright', 'basedpyright', 'pyrefly', 'ruff'];

export const pythonProject: ProjectSupport = {
  generatedExtensions: ['.py', '.pyi'],
  externalFileExtensions: ['.toml'],
  cacheDirectories: ['__pycache__', '.mypy_cache', '.ruff_cache', '.pytest_cache', '.ipynb_checkpoints'],
  shebang: { pattern: /^#!.*\b(?:python|pypy|uv run\b)/, extension: '.py' },
  notebook: jupyterNotebook,
  packages: {
    directoryNames: ['site-packages', 'dist-packages'],
    consumerExtensions: ['.py'],
    typeFilePattern: /\.pyi?$|^py\.typed$/,
    getPackageName: (packagePath) => (packagePath.endsWith('-info') ? undefined : path.basename(packagePath)),
    getImportName: (packagePath) => path.basename(packagePath).replace(/(-\d.*|-stubs|\.pyi?|\.cpython.*|\.pth)$/, ''),
  },
  environments: { markers: ['pyvenv.cfg', 'conda-meta'], packagePathPattern: /^(lib|python[\d.t]*|site-packages)$/i },
  toolchain: pythonToolchain,

  getRelevantSettings(file, text) {
    if (path.basename(file) !== 'pyproject.toml') return undefined;
    try {
      const { project, tool } = parseToml(text);
      const tables = isRecord(tool) ? SERVER_TABLES.map((name) => tool[name]) : [];
      return JSON.stringify([isRecord(project) ? project['requires-python'] : null, ...tables.filter(Boolean)]);
    } catch {
      // Any change to a file with a syntax error is relevant.
      return text;
    }
  },
};
