import path from 'node:path';
import { isRecord } from '../../base/json';
import type { DiagnosticResult } from '../../base/languageService';
import { isInside } from '../../base/paths';
import { getNestedValue, parseToml } from '../executionSupport';
import {
  type MarkerFile,
  type ServerProfile,
  type ServerSupport,
  type SnapshotConnection,
  createMarkers,
  mapFileTypes,
} from '../serverDefinition';
import { cargoProfile } from './cargo';

// rustc's findings come from the cargo checker, which can tell which state of the files they are for.
// Priming the caches would delay the first answer, and analyse crates that no request needs.
const initializationOptions = { checkOnSave: false, cachePriming: { enable: false } };

const rustAnalyzerProfile: ServerProfile = {
  programPattern: /\brust-analyzer\b/i,
  lineTerminators: 'lineFeed',
  initializationOptions,
  experimentalCapabilities: { serverStatusNotification: true },
  disablesPushDiagnostics: true,
  // Otherwise a module's rename moves its files, and leaves the text edits to a later `willRenameFiles`.
  omitsFileOperations: true,
  readiness: {
    notification: 'experimental/serverStatus',
    parseStatus(params) {
      const { quiescent, health, message } = isRecord(params) ? params : {};
      const problem = health === 'ok' ? undefined : String(message).replace(/\s+/g, ' ').trim().slice(0, 300);
      return { isReady: quiescent === true, problem, isFatal: health === 'error' };
    },
  },
  projectFiles: ['Cargo.toml', 'rust-project.json', 'rust-analyzer.toml', 'rust-toolchain.toml'],
  readsChangesAsynchronously: true,
  createHooks: () => ({ getDiagnostics }),
};

/** rust-analyzer reports the code that it does not analyse as hints. */
async function getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
  const result = await connection.getDiagnostics(file);
  const {
    inactive = [],
    unlinked,
    problems = [],
  } = Object.groupBy(result.diagnostics, ({ code }) =>
    code === 'inactive-code' ? 'inactive' : code === 'unlinked-file' ? 'unlinked' : 'problems',
  );
  const unlinkedReason = `${connection.name} finds this file in no crate: no \`mod\` includes it, or a feature or \`cfg\` leaves it out`;
  return {
    diagnostics: problems,
    incompleteReason: unlinked ? unlinkedReason : result.incompleteReason,
    inactiveRanges: inactive.map(({ range }) => ({ startLine: range.start.line, endLine: range.end.line })),
  };
}

const workspaceMarker: MarkerFile = {
  file: 'Cargo.toml',
  containing: /^\s*\[workspace[.\]]/m,
  includesProject(text, directory, projectRoot) {
    const excluded = [getNestedValue(parseToml(text), 'workspace.exclude')].flat();
    return !excluded.some(
      (entry) => typeof entry === 'string' && isInside(path.resolve(directory, entry), projectRoot),
    );
  },
};

export const rustServers: ServerSupport = {
  definitions: [
    {
      name: 'rust-analyzer',
      language: 'Rust',
      fields: {
        command: 'rust-analyzer',
        extensionToLanguage: mapFileTypes({ rust: '.rs' }),
        rootMarkers: ['Cargo.toml'],
      },
      workspaceMarkers: [workspaceMarker],
      extension: { id: 'rust-lang.rust-analyzer', path: 'server/rust-analyzer' },
      install: { commands: ['rustup component add rust-analyzer'] },
      profile: rustAnalyzerProfile,
    },
    {
      name: 'cargo',
      language: 'Rust',
      fields: {
        command: 'cargo',
        args: ['check', '--workspace', '--all-targets'],
        role: 'checker',
        extensionToLanguage: mapFileTypes({ rust: '.rs', toml: 'Cargo.toml' }),
        rootMarkers: ['Cargo.toml'],
      },
      workspaceMarkers: [workspaceMarker],
      adoptedBy: createMarkers('Cargo.toml'),
      install: { page: 'https://rustup.rs' },
      checker: cargoProfile,
    },
  ],
};
