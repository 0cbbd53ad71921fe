import type { LanguageAdapter } from '../adapter';
import { typescriptExecution } from './execution';
import { typescriptNavigation } from './navigation';
import { typescriptSyntax } from './syntax';
import { typescriptProject } from './project';
import { typescriptModules } from './modules';
import { typescriptServers } from './servers';
import { typescriptDiagnostics } from './diagnostics';
import { astroServer } from './astroServer';
import { linterServers } from './linters';
import { denoServer } from './denoServer';
import { vueServer } from './vueServer';

export const typescriptAdapter: LanguageAdapter = {
  id: 'typescript',
  execution: typescriptExecution,
  extensions: ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs', '.vue', '.svelte', '.astro'],
  syntax: typescriptSyntax,
  navigation: typescriptNavigation,
  modules: typescriptModules,
  servers: {
    ...typescriptServers,
    definitions: [...typescriptServers.definitions, denoServer, astroServer, vueServer, ...linterServers],
  },
  project: typescriptProject,
  diagnostics: typescriptDiagnostics,
};
