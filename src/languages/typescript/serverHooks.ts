// The behavior that TypeScript 7 and the servers that wrap tsserver share.
import path from 'node:path';
import { type Diagnostic, FileChangeType } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { FileView } from '../../base/fileView';
import { type DiagnosticResult, type LineTerminators, ServerFailure } from '../../base/languageService';
import { convertRange } from '../../base/lineTerminators';
import { isInside, listAncestors, toUri } from '../../base/paths';
import type { ProfileConnection, ServerHooks, SnapshotConnection } from '../serverDefinition';
import { checkComponentImports } from './componentImports';
import {
  type LinkedPackage,
  createReferencingConfigurations,
  findContainingPackage,
  findLinkedPackages,
  isBuildOutdated,
  listLinkedFileChanges,
  listReachablePackages,
} from './linkedPackages';
import { listStrings, readJsonObject, splitPackageSpecifier } from './packageManifest';
import {
  createJsconfigText,
  filterLoadErrors,
  getIncludePattern,
  getVirtualJsconfigPath,
  isJavaScript,
} from './plainJavaScript';
import { TSCONFIG_NAMES, isTsconfig, listFilesToLoad } from './serverProjects';

/** Errors about a referenced project's `composite`, `noEmit` and build information settings. */
const REFERENCE_CODES = new Set<unknown>([6306, 6310, 6377]);
/** Errors for a CommonJS file that imports an ECMAScript module. */
const MODULE_FORMAT_CODES = new Set<unknown>([1471, 1479, 1541, 1542]);
const MISSING_MODULE_CODE = 2307;
/** Errors for a TSX module in a project without `jsx`. The second occurs if a project reference owns the module. */
const JSX_NOT_ENABLED_CODES = new Set<unknown>([6142, 6305]);

/** Configuration files that exist only for the server: text by path. */
export type VirtualFiles = ReadonlyMap<string, string>;

/** The operations that differ between TypeScript 7 and tsserver. One instance serves one process. */
export interface CompilerBackend {
  /** Whether JavaScript outside every project is type-checked. */
  readonly checksInferredProjects: boolean;
  readonly lineTerminators: LineTerminators;
  /** Whether a plugin has added `component` to a loaded project. */
  readsComponent?(connection: ProfileConnection, component: string): Promise<boolean>;
  /** Returns false if the server cannot use virtual files. */
  setVirtualFiles(connection: ProfileConnection, files: VirtualFiles): Promise<boolean>;
  /** For a backend that sends each virtual file on first use. */
  activateVirtualFiles?(connection: ProfileConnection, files: readonly string[]): Promise<void>;
  /** Returns the configuration of the project that responds for `file`, or undefined for an inferred project. */
  findConfiguration(connection: SnapshotConnection, file: string): Promise<string | undefined>;
  /** Returns the diagnostics of a tsconfig whose project is loaded. */
  getOptionDiagnostics(connection: SnapshotConnection, tsconfig: string): Promise<DiagnosticResult>;
}

export class TypeScriptHooks implements ServerHooks {
  private packages: ReadonlyMap<string, LinkedPackage> = new Map();
  /** The virtual manifests and tsconfig files of each package. */
  private virtualFilesByPackage = new Map<LinkedPackage, VirtualFiles>();
  private fileSetVersion: number | undefined;
  /** The disk text of the manifests and tsconfig files from which the virtual files were created. */
  private configurationTexts = new Map<string, string | undefined>();
  private readonly comparedViews = new WeakSet<FileView>();
  private sources: readonly string[] | undefined;
  private jsconfig: string | undefined;
  /** Patterns are never removed, so that alternating between two snapshots reloads nothing. */
  private readonly includePatterns = new Set<string>();
  private supportsVirtualFiles = true;
  private readonly nearestConfigurations = new Map<string, string | undefined>();
  /** For each project, the open file that keeps it loaded. */
  private readonly anchorFiles = new Map<string, string>();
  private readonly outdatedBuilds = new WeakMap<FileView, Map<LinkedPackage, Promise<boolean>>>();

  constructor(private readonly backend: CompilerBackend) {}

  async synchronize(connection: SnapshotConnection): Promise<void> {
    const { disk, files, root } = connection;
    const hasLayoutChanged = this.fileSetVersion !== disk.fileSetVersion || this.hasConfigurationChanged(connection);
    const sources = files.listSources();
    if (!hasLayoutChanged && this.sources === sources) return;
    if (hasLayoutChanged) {
      this.nearestConfigurations.clear();
      const earlierPackages = this.packages;
      this.packages = await findLinkedPackages(disk);
      const changes = listLinkedFileChanges(earlierPackages, this.packages).map(({ file, wasCreated }) => ({
        uri: toUri(file),
        type: wasCreated ? FileChangeType.Created : FileChangeType.Deleted,
      }));
      if (changes.length > 0) await connection.notify('workspace/didChangeWatchedFiles', { changes });
      this.virtualFilesByPackage = new Map(
        [...this.packages.values()].map((linked) => [linked, createPackageFiles(linked, connection)]),
      );
      const configurationFiles = [...this.virtualFilesByPackage].flatMap(([{ directory }, packageFiles]) => [
        path.join(directory, 'package.json'),
        ...[...packageFiles.keys()].filter((file) => path.dirname(file) === directory),
      ]);
      this.configurationTexts = new Map(configurationFiles.map((file) => [file, disk.getText(file)]));
    }
    const virtualFiles = new Map([...this.virtualFilesByPackage.values()].flatMap((each) => [...each]));
    for (const file of sources)
      if (isJavaScript(file) && isInside(root, file)) this.includePatterns.add(getIncludePattern(file));
    this.jsconfig ??= getVirtualJsconfigPath(root);
    if (this.includePatterns.size > 0) virtualFiles.set(this.jsconfig, createJsconfigText(this.includePatterns));
    this.supportsVirtualFiles = await this.backend.setVirtualFiles(connection, virtualFiles);
    this.fileSetVersion = disk.fileSetVersion;
    this.sources = sources;
  }

  /** Not every change restarts the server: a new dependency does not, for example. */
  private hasConfigurationChanged({ disk, files }: SnapshotConnection): boolean {
    if (this.comparedViews.has(files)) return false;
    this.comparedViews.add(files);
    return [...this.configurationTexts].some(([file, text]) => disk.getText(file) !== text);
  }

  async beforeOpen(connection: ProfileConnection, file: string): Promise<void> {
    // An import that no manifest declares can still resolve through a hoisted link.
    const links = [...this.packages.values()].flatMap((linked) => [...linked.links]);
    const packages = [findContainingPackage(file, this.packages) ?? [], listReachablePackages(file, this.packages)];
    await this.backend.activateVirtualFiles?.(connection, [
      ...links.filter((link) => isInside(getLinkOwner(link), file)).map((link) => path.join(link, 'package.json')),
      ...packages
        .flat()
        .reverse()
        .flatMap((linked) => [...(this.virtualFilesByPackage.get(linked)?.keys() ?? [])]),
      ...(this.jsconfig !== undefined && isJavaScript(file) ? [this.jsconfig] : []),
    ]);
  }

  /** Most files need not be open, and the compiler does no work before a request. */
  prepare(): Promise<void> {
    return Promise.resolve();
  }

  async getDiagnostics(connection: SnapshotConnection, file: string): Promise<DiagnosticResult> {
    if (isTsconfig(file) && !connection.handlesFile(file)) return this.getConfigurationDiagnostics(connection, file);
    const isLoaded = await this.isLoadedWithoutOpening(connection, file);
    const result = await (isLoaded ? connection.pullDiagnostics(file) : connection.getDiagnostics(file));
    const filtered = await checkComponentImports(
      connection,
      file,
      this.removeRedirectionErrors(connection, file, this.convertPositions(connection, file, result)),
      async (component) => (await this.backend.readsComponent?.(connection, component)) ?? false,
    );
    if (!isJavaScript(file)) return filtered;
    const configuration = await this.backend.findConfiguration(connection, file);
    if (configuration !== undefined && configuration !== this.jsconfig) return filtered;
    const diagnostics = await filterLoadErrors(file, filtered.diagnostics, connection.files);
    if (configuration !== undefined || this.backend.checksInferredProjects) return { ...filtered, diagnostics };
    return {
      diagnostics,
      incompleteReason: `${connection.name} checks only the syntax of JavaScript outside its projects, such as a git-ignored file`,
    };
  }

  async getIncompleteReason(connection: SnapshotConnection, file: string): Promise<string | undefined> {
    const cache = this.outdatedBuilds.get(connection.files) ?? new Map<LinkedPackage, Promise<boolean>>();
    this.outdatedBuilds.set(connection.files, cache);
    for (const linked of listReachablePackages(file, this.packages)) {
      if (!cache.has(linked)) cache.set(linked, this.readsOutdatedBuild(connection, linked));
      if (await cache.get(linked))
        return `${connection.name} reads the build output of ${String(linked.fields.name)}, which is missing or older than its sources; install and build that package`;
    }
    return undefined;
  }

  /** Whether a tsconfig or jsconfig of the workspace includes the open `file`. */
  protected async hasProjectConfiguration(connection: SnapshotConnection, file: string): Promise<boolean> {
    const configuration = await this.backend.findConfiguration(connection, file);
    return configuration !== undefined && configuration !== this.jsconfig;
  }

  private convertPositions({ files }: SnapshotConnection, file: string, result: DiagnosticResult): DiagnosticResult {
    const text = result.diagnostics.length > 0 ? (files.getText(file) ?? '') : '';
    if (!/[\u2028\u2029]/.test(text)) return result;
    const diagnostics = result.diagnostics.map((diagnostic) => ({
      ...diagnostic,
      range: convertRange(text, diagnostic.range, this.backend.lineTerminators, 'protocol'),
    }));
    return { ...result, diagnostics };
  }

  private async readsOutdatedBuild(connection: SnapshotConnection, linked: LinkedPackage): Promise<boolean> {
    const isUnredirected = !this.supportsVirtualFiles && linked.sourceManifestText !== undefined;
    const outputs = isUnredirected ? listEntryPoints(linked) : linked.unmappedOutputs;
    if (outputs.length === 0) return false;
    const hasOverlay = connection.listOverlayFiles().some((file) => isInside(linked.directory, file));
    return hasOverlay || isBuildOutdated(linked, outputs);
  }

  /**
   * Whether the server responds for the closed `file` from the project that opening it would select. Otherwise it may
   * use any loaded project that imports the file, with that project's options.
   */
  private async isLoadedWithoutOpening(connection: SnapshotConnection, file: string): Promise<boolean> {
    const expected =
      this.findNearestConfiguration(connection, file) ?? (isJavaScript(file) ? this.jsconfig : undefined);
    if (expected === undefined || connection.isOpen(file)) return false;
    const anchor = this.anchorFiles.get(expected);
    if (anchor === undefined || !connection.isOpen(anchor)) {
      this.anchorFiles.set(expected, file);
      return false;
    }
    try {
      return (await this.backend.findConfiguration(connection, file)) === expected;
    } catch (error) {
      // tsserver rejects a request for a file that is in no loaded project.
      if (error instanceof ServerFailure && error.kind === 'rejected') return false;
      throw error;
    }
  }

  /** Returns the nearest tsconfig, or an empty string if it references a project that may own the file. */
  private findNearestConfiguration({ disk }: SnapshotConnection, file: string): string | undefined {
    const directory = path.dirname(file);
    if (this.nearestConfigurations.has(directory)) return this.nearestConfigurations.get(directory);
    const nearest = [...listAncestors(directory, path.parse(directory).root)]
      .flatMap((ancestor) => TSCONFIG_NAMES.map((name) => path.join(ancestor, name)))
      .find((candidate) => disk.listFiles().has(candidate));
    const mayOwnFile = (reference: string): boolean => {
      const target = path.resolve(path.dirname(nearest ?? ''), reference);
      return isInside(target.endsWith('.json') ? path.dirname(target) : target, file);
    };
    const isShared = nearest !== undefined && listStrings(readJsonObject(nearest, disk)?.references).some(mayOwnFile);
    this.nearestConfigurations.set(directory, isShared ? '' : nearest);
    return isShared ? '' : nearest;
  }

  private async getConfigurationDiagnostics(
    connection: SnapshotConnection,
    tsconfig: string,
  ): Promise<DiagnosticResult> {
    const members = listFilesToLoad(connection, tsconfig);
    if (members.length === 0) return { diagnostics: [] };
    for (const member of members) await connection.getDiagnostics(member);
    const result = await this.backend.getOptionDiagnostics(connection, tsconfig);
    const ownReferences = listStrings(readJsonObject(tsconfig, connection.disk)?.references).map((reference) =>
      path.resolve(path.dirname(tsconfig), reference),
    );
    const addedReferences = listReachablePackages(tsconfig, this.packages)
      .filter(({ directory }) => !ownReferences.some((reference) => isInside(directory, reference)))
      .map(({ directory }) => `${directory.replaceAll(path.sep, '/')}/tsconfig.json`);
    const isCausedByReference = ({ code, message }: Diagnostic): boolean =>
      REFERENCE_CODES.has(code) && addedReferences.some((reference) => JSON.stringify(message).includes(reference));
    return { ...result, diagnostics: result.diagnostics.filter((diagnostic) => !isCausedByReference(diagnostic)) };
  }

  /** Removes the errors that an import of a package's sources has and an import of its build output would not have. */
  private removeRedirectionErrors(
    connection: SnapshotConnection,
    file: string,
    result: DiagnosticResult,
  ): DiagnosticResult {
    const packages = result.diagnostics.length > 0 ? listReachablePackages(file, this.packages) : [];
    if (packages.length === 0) return result;
    const document = TextDocument.create(file, '', 0, connection.files.getText(file) ?? '');
    let { incompleteReason } = result;
    const diagnostics = result.diagnostics.filter(({ code, range }) => {
      const { packageName } = splitPackageSpecifier(document.getText(range).slice(1, -1));
      const linked = packages.find(({ fields }) => fields.name === packageName);
      if (!linked) return true;
      const isRedirected = linked.sourceManifestText !== undefined;
      if (isRedirected && MODULE_FORMAT_CODES.has(code))
        return !JSON.stringify(linked.fields.exports ?? '').includes('"require"');
      if (isRedirected && JSX_NOT_ENABLED_CODES.has(code))
        incompleteReason = `${connection.name} cannot read the sources of ${packageName} unless this project sets "jsx"`;
      else if (code === MISSING_MODULE_CODE && hasUnsavedFile(connection, linked))
        incompleteReason = `${connection.name} cannot resolve a file of ${packageName} that is not on disk`;
      else return true;
      return false;
    });
    return { diagnostics, incompleteReason };
  }
}

function createPackageFiles(linked: LinkedPackage, { disk }: SnapshotConnection): VirtualFiles {
  const { links, directory, sourceManifestText } = linked;
  // The compiler reads a manifest through each link, and at its real path for imports within the package.
  const manifests = [...links, directory].flatMap((location) =>
    sourceManifestText === undefined ? [] : [[path.join(location, 'package.json'), sourceManifestText] as const],
  );
  return new Map([...manifests, ...createReferencingConfigurations(linked, disk)]);
}

function getLinkOwner(link: string): string {
  return link.slice(0, link.lastIndexOf(`${path.sep}node_modules${path.sep}`));
}

function listEntryPoints({ directory, fields }: LinkedPackage): string[] {
  return listStrings([fields.exports, fields.types, fields.main]).map((target) => path.resolve(directory, target));
}

/** Through a link, the compiler finds only files that are on disk. */
function hasUnsavedFile(connection: SnapshotConnection, { directory }: LinkedPackage): boolean {
  return connection
    .listOverlayFiles()
    .some((file) => isInside(directory, file) && !connection.disk.listFiles().has(file));
}
