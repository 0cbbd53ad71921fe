import path from 'node:path';
import type {
  ClientCapabilities,
  InitializeParams,
  Registration,
  ServerCapabilities,
} from 'vscode-languageserver-protocol';
import type { Launch } from '../config/launch';
import type { ServerProfile } from '../languages/serverDefinition';
import { isRecord, mergeSettings } from '../base/json';
import { toUri } from '../base/paths';

const PROVIDERS: Readonly<Record<string, keyof ServerCapabilities>> = {
  'textDocument/definition': 'definitionProvider',
  'textDocument/declaration': 'declarationProvider',
  'textDocument/typeDefinition': 'typeDefinitionProvider',
  'textDocument/implementation': 'implementationProvider',
  'textDocument/references': 'referencesProvider',
  'textDocument/documentHighlight': 'documentHighlightProvider',
  'textDocument/hover': 'hoverProvider',
  'textDocument/documentSymbol': 'documentSymbolProvider',
  'textDocument/prepareCallHierarchy': 'callHierarchyProvider',
  'callHierarchy/incomingCalls': 'callHierarchyProvider',
  'callHierarchy/outgoingCalls': 'callHierarchyProvider',
  'textDocument/prepareTypeHierarchy': 'typeHierarchyProvider',
  'typeHierarchy/supertypes': 'typeHierarchyProvider',
  'typeHierarchy/subtypes': 'typeHierarchyProvider',
  'textDocument/rename': 'renameProvider',
  'textDocument/codeAction': 'codeActionProvider',
  'textDocument/diagnostic': 'diagnosticProvider',
  'workspace/symbol': 'workspaceSymbolProvider',
  'workspace/executeCommand': 'executeCommandProvider',
};

export function supportsMethod(
  method: string,
  capabilities: ServerCapabilities,
  registrations: Iterable<Registration>,
): boolean {
  const hasFlag = (options: unknown, flag: string): boolean =>
    Boolean((options as Record<string, unknown> | null | undefined)?.[flag]);
  if (method === 'textDocument/prepareRename') return hasFlag(capabilities.renameProvider, 'prepareProvider');
  if (method === 'codeAction/resolve') return hasFlag(capabilities.codeActionProvider, 'resolveProvider');
  if (method === 'workspace/willRenameFiles') return hasFlag(capabilities.workspace?.fileOperations, 'willRename');
  if (method === 'workspace/diagnostic') {
    const providers = [...registrations].map(({ registerOptions }): unknown => registerOptions);
    return [capabilities.diagnosticProvider, ...providers].some((options) => hasFlag(options, 'workspaceDiagnostics'));
  }
  const provider = PROVIDERS[method];
  if (provider === undefined) return false;
  return (
    Boolean(capabilities[provider]) ||
    [...registrations].some((registered) => PROVIDERS[registered.method] === provider)
  );
}

export function createInitializeParams(launch: Launch, profile: ServerProfile | undefined): InitializeParams {
  const uri = toUri(launch.root);
  return {
    processId: process.pid,
    clientInfo: { name: 'Sightline' },
    locale: 'en',
    /* eslint-disable @typescript-eslint/no-deprecated -- many servers read only these fields */
    rootUri: uri,
    rootPath: launch.root,
    /* eslint-enable @typescript-eslint/no-deprecated */
    workspaceFolders: [{ uri, name: path.basename(launch.root) }],
    initializationOptions: mergeSettings(profile?.initializationOptions, launch.initializationOptions),
    capabilities: getClientCapabilities(profile),
  };
}

/** Returns `section` of `settings`, whose keys may be nested or joined with dots. */
export function getSettingsSection(settings: unknown, section: string | undefined): unknown {
  if (!section) return settings ?? {};
  if (!isRecord(settings)) return undefined;
  let result: unknown;
  for (const [key, value] of Object.entries(settings)) {
    if (key === section) result = mergeSettings(result, value);
    else if (section.startsWith(`${key}.`))
      result = mergeSettings(result, getSettingsSection(value, section.slice(key.length + 1)));
    else if (key.startsWith(`${section}.`)) {
      const parts = key.slice(section.length + 1).split('.');
      result = mergeSettings(
        result,
        parts.reduceRight<unknown>((inner, part) => ({ [part]: inner }), value),
      );
    }
  }
  return result;
}

function getClientCapabilities(profile: ServerProfile | undefined): ClientCapabilities {
  const symbolKind = { valueSet: Array.from({ length: 26 }, (_, index) => (index + 1) as 1) };
  const links = { linkSupport: true };
  return {
    general: { positionEncodings: ['utf-16'] },
    experimental: profile?.experimentalCapabilities,
    window: { workDoneProgress: true },
    workspace: {
      configuration: true,
      workspaceFolders: true,
      diagnostics: { refreshSupport: true },
      symbol: { symbolKind },
      didChangeWatchedFiles: { dynamicRegistration: true, relativePatternSupport: true },
      workspaceEdit: {
        documentChanges: true,
        resourceOperations: ['create', 'rename', 'delete'],
        failureHandling: 'transactional',
      },
      fileOperations: profile?.omitsFileOperations ? undefined : { willRename: true },
    },
    textDocument: {
      synchronization: { didSave: true },
      publishDiagnostics: profile?.disablesPushDiagnostics ? undefined : { versionSupport: true, dataSupport: true },
      diagnostic: { dynamicRegistration: true },
      hover: { contentFormat: ['markdown', 'plaintext'] },
      declaration: links,
      definition: links,
      typeDefinition: links,
      implementation: links,
      references: {},
      documentSymbol: { hierarchicalDocumentSymbolSupport: true, symbolKind },
      callHierarchy: {},
      typeHierarchy: {},
      rename: { prepareSupport: true },
      codeAction: {
        codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix', 'refactor', 'source'] } },
        dataSupport: true,
        disabledSupport: true,
        resolveSupport: { properties: ['edit'] },
      },
    },
  };
}
