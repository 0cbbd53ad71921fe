// Configuration entries for the real servers that the tests run.
import path from 'node:path';
import { repository } from '../../scripts/support/provision';
import { getGoEnvironment, getJavaEnvironment, getRustEntries, packages, programs } from './tools';

export type ServerName =
  | 'typescript7'
  | 'typescript-language-server'
  | 'vtsls'
  | 'ty'
  | 'pyright'
  | 'basedpyright'
  | 'pyrefly'
  | 'jdtls'
  | 'pylsp'
  | 'gopls'
  | 'clangd'
  | 'rust-analyzer';

export const languageServerScript = path.join(
  repository,
  'node_modules',
  'typescript-language-server',
  'lib',
  'cli.mjs',
);

export const getTsserverScript = () => path.join(packages.typescript5(), 'lib', 'tsserver.js');

const typescript = {
  '.ts': 'typescript',
  '.tsx': 'typescriptreact',
  '.mts': 'typescript',
  '.js': 'javascript',
  '.mjs': 'javascript',
};
const python = { '.py': 'python', '.pyi': 'python' };
const node = process.execPath;

export function getServerEntry(name: ServerName) {
  switch (name) {
    case 'typescript7':
      return { command: node, args: [programs.tsc7(), '--lsp', '--stdio'], extensionToLanguage: typescript };
    case 'typescript-language-server': {
      const initializationOptions = { tsserver: { path: getTsserverScript() } };
      return {
        command: node,
        args: [languageServerScript, '--stdio'],
        extensionToLanguage: typescript,
        initializationOptions,
      };
    }
    case 'vtsls':
      return { command: node, args: [programs.vtsls(), '--stdio'], extensionToLanguage: typescript };
    case 'ty':
      return { command: programs.ty(), args: ['server'], extensionToLanguage: python };
    case 'pyright':
      return { command: node, args: [programs.pyrightLangserver(), '--stdio'], extensionToLanguage: python };
    case 'basedpyright':
      return {
        command: node,
        args: [programs.basedpyrightLangserver(), '--stdio'],
        extensionToLanguage: python,
        // Its default mode warns about the fixtures, which are shared with the other servers.
        settings: { basedpyright: { analysis: { typeCheckingMode: 'standard' } } },
      };
    case 'pyrefly':
      return { command: programs.pyrefly(), args: ['lsp'], extensionToLanguage: python };
    case 'jdtls':
      return {
        command: programs.jdtls(),
        extensionToLanguage: { '.java': 'java' },
        env: getJavaEnvironment(),
        startupTimeout: 120_000,
        requestTimeout: 120_000,
      };
    case 'pylsp':
      return { command: programs.pylsp(), extensionToLanguage: python };
    case 'gopls':
      return { command: programs.gopls(), extensionToLanguage: { '.go': 'go' }, env: getGoEnvironment() };
    case 'rust-analyzer':
      return getRustEntries()['rust-analyzer'];
    case 'clangd':
      return {
        command: programs.clangd(),
        extensionToLanguage: { '.c': 'c', '.h': 'c', '.cpp': 'cpp', '.hpp': 'cpp' },
      };
  }
}
