import path from 'node:path';
import type { ServerChoice, Launch, Route, Router } from '../config/launch';
import {
  CONFIGURATION_PROVIDER_ID,
  type DiagnosticProvider,
  type ProviderLookup,
  NoServerError,
  PRIMARY_PROVIDER_ID,
} from '../diagnostics/provider';
import type { CheckerPool } from '../diagnostics/checkers/checkerRunner';
import { CommandChecker } from '../diagnostics/checkers/commandChecker';
import { RUN_PROJECT_CHECK } from '../diagnostics/coverage';
import type { CoverageGap } from '../diagnostics/fileStatus';
import { isInside } from '../base/paths';
import type { ServerPool } from '../servers/pool';
import { findSampleSource } from '../config/catalog';
import type { Server } from '../servers/server';
import { type LanguageService, ServerFailure } from '../base/languageService';
import type { Snapshot } from '../workspace/snapshot';
import type { FileStore, View } from '../workspace/store';
import type { Host } from './host';

export interface RoutingCaller {
  readonly id: string;
  readonly view: View;
  readonly roots: readonly string[];
  /** The session's id, if its server processes are its own. */
  readonly owner: string | undefined;
  /** Records that the caller has used a server for a file. */
  recordServerUse(serverId: string, file: string): void;
}

/** Finds the providers of a file: its servers, or else the editor. Each call creates one, so that an install is noticed. */
export class Routing implements ProviderLookup {
  private readonly routes = new Map<string, Route>();
  private readonly checkers = new Map<string, readonly CommandChecker[]>();
  private readonly choicesByFileType = new Map<string, ServerChoice | undefined>();

  constructor(
    private readonly router: Router,
    private readonly caller: RoutingCaller,
    private readonly shared: {
      readonly host: Host;
      readonly pool: ServerPool;
      readonly checkers: CheckerPool;
      readonly store: FileStore;
    },
    private readonly onProgress?: (message: string) => void,
  ) {}

  getPrimary(file: string): DiagnosticProvider {
    return this.createProvider(this.getRoute(file).primary, PRIMARY_PROVIDER_ID, file);
  }

  listProviders(file: string): DiagnosticProvider[] {
    if (!this.isInRoots(file)) return [];
    const linters = this.getRoute(file).linters.map((choice) => this.createProvider(choice, getName(choice), file));
    return [this.getPrimary(file), ...linters, ...this.listConfigurationProviders(file)].filter(
      ({ launch }) => launch?.diagnostics ?? true,
    );
  }

  listCheckers(file: string): readonly CommandChecker[] {
    const { router, shared, caller } = this;
    if (!router.isCheckerInput(file) || !this.isInRoots(file)) return [];
    const key = router.isCode(file) ? `${path.dirname(file)}\0${getFileType(file)}` : file;
    const checkers =
      this.checkers.get(key) ??
      router
        .listCheckers(file)
        .filter((choice) => choice.kind === 'absent' || choice.launch.diagnostics)
        .map(
          (choice) =>
            new CommandChecker(choice, shared.checkers, caller.id, () => this.reportUnavailable(choice, file)),
        );
    this.checkers.set(key, checkers);
    return checkers;
  }

  findGap(file: string): CoverageGap | undefined {
    if (!this.isInRoots(file))
      return {
        cause: 'no server checks a file outside the workspace',
        remedy: "Open its directory in the editor, or run that project's own check.",
      };
    const { name, launch } = this.getPrimary(file);
    return launch?.diagnostics === false
      ? { cause: `diagnostics are turned off for ${name}`, remedy: RUN_PROJECT_CHECK }
      : undefined;
  }

  hasServer(file: string): boolean {
    const { primary } = this.getRoute(file);
    return primary?.kind === 'absent' ? primary.server.reason !== 'unsupported' : primary !== undefined;
  }

  isCode(file: string): boolean {
    // Only its route distinguishes a script without an extension from a data file.
    return this.router.isCode(file) || (this.getRoute(file).primary !== undefined && !this.hasServer(file));
  }

  isChecked(file: string): boolean {
    if (this.router.isCode(file) || this.getRoute(file).primary || this.listCheckers(file).length > 0) return true;
    return this.listProviders(file).some(({ launch }) => launch !== undefined);
  }

  isInRoots(file: string): boolean {
    return this.caller.roots.some((root) => isInside(root, file));
  }

  /** The file's servers, started or not. Unavailable ones are registered for the panel. */
  listServers(file: string): Server[] {
    const { primary, linters } = this.getRoute(file);
    return [primary, ...linters].flatMap((choice) => {
      if (choice?.kind === 'found') return [this.getServer(choice.launch, file)];
      this.reportUnavailable(choice, file);
      return [];
    });
  }

  getServerName(file: string): string | undefined {
    const choice = this.getChoiceForFileType(file);
    return choice && getName(choice);
  }

  /** Only the compiler can report an invalid option in its own configuration file. */
  private listConfigurationProviders(file: string): DiagnosticProvider[] {
    const source = findSampleSource(file);
    const choice = source === undefined ? undefined : this.getRoute(source).primary;
    return choice?.kind === 'found' && choice.launch.profile?.projects?.isConfigurationFile(file)
      ? [this.createProvider(choice, CONFIGURATION_PROVIDER_ID, file)]
      : [];
  }

  private getChoiceForFileType(file: string): ServerChoice | undefined {
    if (!this.router.isSource(file)) return undefined;
    const fileType = getFileType(file);
    if (!this.choicesByFileType.has(fileType)) this.choicesByFileType.set(fileType, this.getRoute(file).primary);
    return this.choicesByFileType.get(fileType);
  }

  private getRoute(file: string): Route {
    const route = this.routes.get(file) ?? this.router.route(file);
    this.routes.set(file, route);
    return route;
  }

  private createProvider(choice: ServerChoice | undefined, providerId: string, sample: string): DiagnosticProvider {
    const launch = choice?.kind === 'found' ? choice.launch : undefined;
    const name = choice ? getName(choice) : 'the editor';
    const root = choice?.kind === 'absent' ? choice.server.root : getFileType(sample);
    return {
      key: launch?.key ?? `${name}\0${root}`,
      name,
      providerId,
      launch,
      runWithSnapshot: async (file, snapshot, signal, work) => {
        let failure: ServerFailure;
        if (launch) {
          const server = this.getServer(launch, file);
          if (!server.isStarted) this.onProgress?.(`Starting ${name}`);
          try {
            return await server.runWithSnapshot(snapshot, signal, work);
          } catch (error) {
            if (!(error instanceof ServerFailure) || error.kind !== 'down') throw error;
            failure = error;
          }
        } else failure = this.reportUnavailable(choice, file);
        const mayUseEditor =
          providerId === PRIMARY_PROVIDER_ID && !(choice?.kind === 'absent' && choice.server.excludesEditor);
        const service = mayUseEditor && (await this.findEditorService(file, snapshot, signal, failure));
        if (!service) throw failure;
        return work(service);
      },
    };
  }

  private getServer(launch: Launch, file: string): Server {
    const server = this.shared.pool.get(launch, this.caller.owner);
    this.caller.recordServerUse(server.id, file);
    return server;
  }

  private reportUnavailable(choice: ServerChoice | undefined, file: string): ServerFailure {
    if (choice?.kind !== 'absent') return new NoServerError(getFileType(file));
    const { server } = choice;
    if (server.reason === 'unsupported') return new ServerFailure('absent', server.cause, server.remedy);
    this.caller.recordServerUse(this.shared.pool.registerUnavailable(server), file);
    this.shared.host.onServerUnavailable(server);
    return new ServerFailure('absent', `${server.name} cannot run: ${server.cause}`, server.remedy);
  }

  private async findEditorService(
    file: string,
    snapshot: Snapshot,
    signal: AbortSignal,
    failure: ServerFailure,
  ): Promise<LanguageService | undefined> {
    const { host, store } = this.shared;
    const hasUnsavedText =
      this.caller.view === 'disk' &&
      [...store.unsaved.keys()].some((other) => getFileType(other) === getFileType(file));
    const service = await host.findEditorService(file, snapshot, signal);
    if (!service || (snapshot.hypotheticalContents.size === 0 && !hasUnsavedText)) return service;
    if (!(failure instanceof NoServerError)) return undefined;
    throw new ServerFailure('noEvidence', `${service.name} can only be asked about the text that the editor holds`);
  }
}

function getName(choice: ServerChoice): string {
  return choice.kind === 'found' ? choice.launch.name : choice.server.name;
}

function getFileType(file: string): string {
  return path.extname(file) || path.basename(file);
}
