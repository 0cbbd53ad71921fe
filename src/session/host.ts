import type { UnavailableServer, Router } from '../config/launch';
import type { CreateProtocolClient } from '../servers/protocolClient';
import type { LanguageService } from '../base/languageService';
import type { FileView } from '../base/fileView';
import type { Buffers } from '../workspace/buffers';
import type { WatchMode } from '../workspace/directoryWatcher';
import type { ExecutionChange } from '../workspace/executionGuard';

/** All that the core needs from the editor. */
export interface Host {
  readonly connect: CreateProtocolClient;
  listWorkspaceFolders(): readonly WorkspaceFolder[];
  isTrusted(): boolean;
  getSettings(): Settings;
  /** Reads the configuration as it is now, and freezes it. `servers` are an API caller's own entries. */
  loadConfiguration(roots: readonly string[], servers?: unknown): SessionConfiguration;
  readonly buffers: Buffers;
  /** How file changes are detected. Default: `events`. */
  readonly watchMode?: WatchMode;
  /**
   * The editor's own language support for a file, if it has any. Never used for a caller that sees the disk where a
   * buffer differs.
   */
  findEditorService(file: string, files: FileView, signal: AbortSignal): Promise<LanguageService | undefined>;
  /** The `files.encoding` that applies to a file without a BOM. */
  getEncoding(file: string): string;
  /** An agent touched a file whose server cannot be run. Must not block. */
  onServerUnavailable(server: UnavailableServer): void;
  /** Session ids kept across window reloads, so that a lost record is noticed. */
  readonly knownSessions: { load(): readonly string[]; save(ids: readonly string[]): void };
  /** A directory outside the project, private to the user and the workspace, for the journal and the undo history. */
  readonly stateDirectory: string;
  /** Must not block: an unanswered question is `pending`. */
  requestWriteApproval(agent: string, changes: readonly ExecutionChange[]): WriteApproval;
  showWarning(message: string): void;
  log(line: string): void;
}

export type WriteApproval = 'approved' | 'denied' | 'pending';

export interface SessionConfiguration {
  /** `env` is laid over the extension host's environment. */
  createRouter(roots: readonly string[], env: Readonly<Record<string, string>>): Router;
}

export interface WorkspaceFolder {
  readonly name: string;
  readonly uri: string;
}

export interface Settings {
  readonly enabled: boolean;
  readonly isolation: 'shared' | 'session';
  readonly checkOnEdit: boolean;
  readonly minSeverity: 'error' | 'warning' | 'information' | 'hint';
}

/** What decides whether Sightline can work at all. */
export type HostState = Pick<Host, 'listWorkspaceFolders' | 'isTrusted' | 'getSettings'>;
