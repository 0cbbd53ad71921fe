// In a Vue project, one tsserver reads both components and scripts, through a plugin that uses the project's vue-tsc.
import { type DiagnosticResult, ServerFailure } from '../../base/languageService';
import type { ToolchainContext } from '../projectSupport';
import type { ProjectServerDefinition } from '../projectServer';
import type { ServerProfile, SnapshotConnection } from '../serverDefinition';
import { findInstalledPackage } from './projectPackages';
import { TypeScriptHooks } from './serverHooks';
import { SCRIPT_FILE_TYPES, typescriptLanguageServerProfile } from './servers';
import { findInstallation, findLanguageServerCommand } from './toolchain';
import { TsserverBackend, ignoreRejection, sendTsserverRequest, virtualFilesPlugin } from './tsserver';

/** Each of these depends on the libraries that the plugin loads. */
const TOOLING_PACKAGES = ['vue-tsc', '@vue/typescript-plugin'];
/** `ts.ScriptKind.Deferred`: a plugin determines the language of the file. */
const DEFERRED_SCRIPT_KIND = 7;

class VueHooks extends TypeScriptHooks {
  private isConfigured = false;

  override async synchronize(connection: SnapshotConnection): Promise<void> {
    // Otherwise tsserver matches no component against `include` before it has loaded the project and its plugins.
    const extraFileExtensions = [{ extension: '.vue', isMixedContent: false, scriptKind: DEFERRED_SCRIPT_KIND }];
    if (!this.isConfigured) await sendTsserverRequest(connection, 'configure', { extraFileExtensions });
    this.isConfigured = true;
    await super.synchronize(connection);
  }

  override async getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    const result = await super.getDiagnostics(connection, file);
    if (!isVueFile(file)) return result;
    const response = await sendTsserverRequest(connection, '_sightline:hasVuePlugin', { file }).catch(ignoreRejection);
    if (response?.body !== true) {
      const remedy = 'Run vue-tsc to see why, and update it if it is older than version 2.';
      throw new ServerFailure('noEvidence', `${connection.name} could not load the project's vue-tsc`, remedy);
    }
    if (await this.hasProjectConfiguration(connection, file)) return result;
    return { diagnostics: [], incompleteReason: 'no tsconfig.json or jsconfig.json includes this component' };
  }
}

const vueProfile: ServerProfile = {
  ...typescriptLanguageServerProfile,
  initializationOptions: {
    ...typescriptLanguageServerProfile.initializationOptions,
    plugins: [virtualFilesPlugin, { name: 'sightline-vue', location: virtualFilesPlugin.location, languages: ['vue'] }],
  },
  createHooks: () => new VueHooks(new TsserverBackend()),
};

export const vueServer: ProjectServerDefinition = {
  name: 'vue',
  language: 'Vue',
  fields: { command: 'vue-tsc', extensionToLanguage: { '.vue': 'vue', ...SCRIPT_FILE_TYPES } },
  toolchain: 'typescript',
  install: { commands: ['npm install -D vue-tsc'] },

  getUsage(file, context) {
    if (isVueFile(file)) return undefined;
    return findTooling(context) !== undefined && !usesNativeCompiler(context) ? 'required' : 'excluded';
  },

  findCommand(_args, context) {
    if (usesNativeCompiler(context))
      return {
        cause: "the project's TypeScript 7 cannot load the plugin that reads components",
        remedy: "Run the project's own checker on them, or install vue-tsc with TypeScript 6.",
      };
    const tooling = findTooling(context);
    if (tooling === undefined)
      return { cause: 'the project does not install vue-tsc', remedy: 'Install it with: npm install -D vue-tsc' };
    const command = findLanguageServerCommand(['--stdio'], context);
    return { ...command, profile: vueProfile, env: { SIGHTLINE_VUE_TOOLING: tooling } };
  },
};

function isVueFile(file: string): boolean {
  return /\.vue$/i.test(file);
}

function findTooling(context: ToolchainContext): string | undefined {
  return TOOLING_PACKAGES.map((name) => findInstalledPackage(name, context)).find(Boolean);
}

function usesNativeCompiler(context: ToolchainContext): boolean {
  return findInstallation(context.directory, context)?.kind === 'native';
}
