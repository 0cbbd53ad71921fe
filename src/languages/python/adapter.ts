import type { LanguageAdapter } from '../adapter';
import { pythonExecution } from './execution';
import { pythonNavigation } from './navigation';
import { pythonSyntax } from './syntax';
import { pythonProject } from './project';
import { pythonModules } from './modules';
import { pythonServers } from './servers';
import { pythonDiagnostics } from './diagnostics';

export const pythonAdapter: LanguageAdapter = {
  id: 'python',
  execution: pythonExecution,
  extensions: ['.py', '.pyi', '.pyw'],
  syntax: pythonSyntax,
  navigation: pythonNavigation,
  modules: pythonModules,
  servers: pythonServers,
  project: pythonProject,
  diagnostics: pythonDiagnostics,
};
