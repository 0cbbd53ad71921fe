import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../base/errors';
import { mergeSettings } from '../base/json';
import { isInside, resolveRealPath } from '../base/paths';
import { findToolchain, toolchains } from '../languages/projects';
import type {
  BundledPrograms,
  Environment,
  LaunchSetup,
  SetupDetail,
  Toolchain,
  ToolchainCommand,
  ToolchainContext,
} from '../languages/projectSupport';
import { type ApprovalRequest, createProgramApprovalRequest } from './approval';
import { type EditorIntegration, findEditorSetting } from './editorSettings';
import type { FileTypes } from './fileTypes';
import type { CheckerLaunch, Launch, ServerChoice, UnavailableServer } from './launch';
import type { LookupCache } from './lookupCache';
import {
  findCommandProfile,
  findProgram,
  getHomeDirectory,
  getPathVariableName,
  isNodeScript,
  listPathDirectories,
  listSystemProgramDirectories,
} from './programs';
import { type SourceLocation, findMarkedRoot, listSearchDirectories } from './roots';
import { CHECKER_DEFAULTS, DEFAULTS } from './schema';
import type { ServerEntry } from './sources';
import { quoteName } from './validation';
import { expandVariables, replaceTilde } from './variables';

export interface ResolutionContext {
  readonly env: Environment;
  /** The values that the session added to the environment. */
  readonly secrets: readonly string[];
  readonly bundled: BundledPrograms;
  readonly editor?: EditorIntegration;
  readonly isDenied?: (request: ApprovalRequest) => boolean;
  readonly cache: LookupCache;
}

export interface Candidate {
  readonly entry: ServerEntry;
  readonly types: FileTypes;
}

export interface Resolution extends Candidate {
  readonly choice: ServerChoice;
  /** Where the program was found, for display. */
  readonly foundIn?: string;
  /** The server's own file, also if a runtime executes it. */
  readonly program?: string;
  readonly installedByProject?: boolean;
  /** Whether the project's files show that it uses this tool. */
  readonly adopted?: boolean;
  readonly details?: readonly SetupDetail[];
  /** One for each program that a project's file names and that the server would run. */
  readonly setupApprovals?: readonly ApprovalRequest[];
  /** Such a request that the user has dismissed or denied. Doctor asks again. */
  readonly pendingApproval?: ApprovalRequest;
  /** Whether the project uses this server and no other for the file. */
  readonly isRequired?: boolean;
}

interface Command extends ToolchainCommand {
  readonly installedByProject?: boolean;
}

type ResolutionFailure = Pick<UnavailableServer, 'reason' | 'cause' | 'remedy' | 'install' | 'page'>;

export const SEARCHED_LOCATIONS = "in the project's environment or on PATH";

/** Determines how one entry would run for the files in one directory. */
export function resolveCandidate(
  candidate: Candidate,
  location: SourceLocation,
  context: ResolutionContext,
): Resolution {
  try {
    return new Resolver(candidate, location, context).resolve();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { name, origin } = candidate.entry;
    return createFailedResolution(candidate, location.workspaceRoot, {
      reason: 'misconfigured',
      cause: error.message.replace(/\.$/, ''),
      remedy: `Correct ${quoteName(name)} in ${origin?.label ?? 'the project'}, then run Sightline: Restart Server.`,
    });
  }
}

export function createFailedResolution(
  { entry, types }: Candidate,
  root: string,
  failure: ResolutionFailure,
): Resolution {
  const server = { ...failure, name: entry.name, root, fileTypes: types.names, language: entry.builtIn?.language };
  const excludesEditor = entry.builtIn?.excludesEditor;
  return { entry, types, choice: { kind: 'absent', server: excludesEditor ? { ...server, excludesEditor } : server } };
}

/** Returns how the project of `file` uses the candidate's server. See `ProjectServerDefinition.getUsage`. */
export function getUsage(
  candidate: Candidate,
  file: string,
  location: SourceLocation,
  context: ResolutionContext,
): 'required' | 'excluded' | undefined {
  const { builtIn, fields } = candidate.entry;
  const usage = builtIn?.getUsage?.(file, new Resolver(candidate, location, context).toolchainContext);
  // An entry that lists its own file types applies to all such files.
  return usage === 'excluded' && fields.extensionToLanguage !== builtIn?.fields.extensionToLanguage ? undefined : usage;
}

class Resolver {
  private readonly entry: ServerEntry;
  private readonly toolchain: Toolchain | undefined;
  readonly toolchainContext: ToolchainContext;

  constructor(
    private readonly candidate: Candidate,
    private readonly location: SourceLocation,
    private readonly context: ResolutionContext,
  ) {
    this.entry = candidate.entry;
    this.toolchain = findToolchain(this.entry.builtIn?.toolchain);
    this.toolchainContext = {
      ...location,
      env: context.env,
      bundled: context.bundled,
      listSearchDirectories: (directory) => listSearchDirectories(directory, location),
      getOrCompute: (key, compute) => context.cache.getOrCompute(toolchains, key, compute),
      observeValue: (key, read) => context.cache.observeValue(`${location.workspaceRoot}\0${key}`, read),
      findSetting: (key) => findEditorSetting(key, location.workspaceRoot, context.editor),
      findExtension: (id) => context.editor?.findExtension(id),
      expandVariables: (text) => this.expandVariables(replaceTilde(text)),
    };
  }

  resolve(): Resolution {
    const { entry, location, toolchainContext } = this;
    if (entry.error) throw new Refusal(entry.error);
    const configuredRoot = this.resolveDirectoryField('workspaceFolder');
    const projectRoot =
      configuredRoot ??
      findMarkedRoot(entry, location) ??
      this.toolchain?.findRoot?.(toolchainContext) ??
      location.workspaceRoot;
    const root =
      configuredRoot ?? entry.builtIn?.findConfigurationRoot?.(projectRoot, location.workspaceRoot) ?? projectRoot;
    const { setup, deniedRequest } = this.findSetup(projectRoot);
    const launchKeys = toolchains.map((toolchain) => toolchain.getLaunchKey?.(toolchainContext));
    // A definition's own lookup may find a different installation from each directory.
    const lookupDirectory = entry.builtIn?.findCommand && location.directory;
    const key = [location.workspaceRoot, root, lookupDirectory, JSON.stringify(setup), ...launchKeys].join('\0');
    const resolution = this.context.cache.getOrCompute(entry, key, () => ({
      ...this.resolveInRoot(root, setup),
      pendingApproval: deniedRequest,
    }));
    return { ...resolution, setupApprovals: [...(resolution.setupApprovals ?? []), ...this.listConfiguredPrograms()] };
  }

  private listConfiguredPrograms(): ApprovalRequest[] {
    const { builtIn } = this.entry;
    if (!builtIn?.findConfiguredProgram) return [];
    return listSearchDirectories(this.location.directory, this.location).flatMap((directory) => {
      const found = builtIn.findConfiguredProgram?.(directory);
      return found ? createProgramApprovalRequest(found.program, found.origin) : [];
    });
  }

  private findSetup(root: string): { setup: LaunchSetup; deniedRequest?: ApprovalRequest } {
    const { cache, isDenied } = this.context;
    const setup = this.toolchain?.findSetup?.(root, this.toolchainContext, this.entry.fields.args ?? []) ?? {};
    if (!setup.approval) return { setup };
    const request = createProgramApprovalRequest(setup.approval.program, setup.approval.origin);
    return cache.observeValue(request.id, () => isDenied?.(request))
      ? { setup: setup.approval.fallback, deniedRequest: request }
      : { setup };
  }

  private resolveInRoot(root: string, setup: LaunchSetup): Resolution {
    const { entry, toolchainContext } = this;
    const { programDirectory, approval, requiredProgram } = setup;
    const env = { ...this.context.env, ...setup.env };
    const mayRunEnvironment =
      !approval ||
      !entry.builtIn?.profile?.runsNoProjectProgram ||
      entry.hasConfiguredCommand === true ||
      this.findProgram(entry.fields.command ?? '', [programDirectory ?? '']) !== undefined;
    if (programDirectory && mayRunEnvironment)
      env[getPathVariableName(env)] = [programDirectory, ...listPathDirectories(env)].join(path.delimiter);
    const configuredEnv = Object.fromEntries(
      Object.entries(entry.fields.env ?? {}).map(([name, value]) => [name, this.expandVariables(value, env, '')]),
    );
    Object.assign(env, configuredEnv);

    const projectDirectories = [
      (mayRunEnvironment && programDirectory) || [],
      ...toolchains.map((toolchain) => toolchain.listProjectProgramDirectories?.(root, toolchainContext) ?? []),
    ].flat();
    const command = this.findToolchainCommand() ?? this.findCommand(projectDirectories, env);
    if ('reason' in command) return createFailedResolution(this.candidate, root, command);
    // A wrapper, such as a container, has its own PATH.
    const isWrapped = path.parse(command.program).name !== entry.builtIn?.fields.command;
    if (requiredProgram && !isWrapped && !this.findProgram(requiredProgram.name, listPathDirectories(env))) {
      const { name, page } = requiredProgram;
      const cause = `it needs the ${name} command, which was not found on PATH`;
      return createFailedResolution(this.candidate, root, {
        reason: 'missing',
        cause,
        remedy: `Install ${name} from ${page}, or add its directory to the editor's PATH.`,
      });
    }
    const overriddenName = Object.keys(setup.env ?? {}).find((name) => name in configuredEnv);
    const note = overriddenName ? `\nThe entry's "env" overrides ${overriddenName}.` : '';
    Object.assign(env, command.env, configuredEnv);
    return {
      ...this.candidate,
      choice: { kind: 'found', launch: this.createLaunch(command, root, env, Object.values(configuredEnv), setup) },
      details: setup.details?.map(({ label, text }) => ({ label, text: text + note })),
      setupApprovals:
        approval && mayRunEnvironment ? [createProgramApprovalRequest(approval.program, approval.origin)] : [],
      foundIn: command.foundIn,
      installedByProject: command.installedByProject,
      program: command.displayedProgram ?? command.program,
    };
  }

  private expandVariables(text: string, env = this.context.env, unsetValue?: string): string {
    const projectVariables = ['CLAUDE_PROJECT_DIR', 'BLADE_PROJECT_DIR', 'workspaceFolder'].map(
      (name) => [name, this.location.workspaceRoot] as const,
    );
    return expandVariables(
      text,
      new Map([...projectVariables, ['userHome', getHomeDirectory(env)], ...(this.entry.plugin?.variables ?? [])]),
      env,
      unsetValue,
    );
  }

  private resolveDirectoryField(field: 'workspaceFolder' | 'cwd'): string | undefined {
    const { workspaceRoot } = this.location;
    const value = this.entry.fields[field];
    if (value === undefined) return undefined;
    const resolved = path.resolve(workspaceRoot, this.expandVariables(value));
    if (!existsSync(resolved) || !statSync(resolved).isDirectory())
      throw new Refusal(`its "${field}", ${value}, is not a directory`);
    const directory = resolveRealPath(resolved);
    if (field === 'workspaceFolder' && !isInside(workspaceRoot, directory))
      throw new Refusal(`its "${field}", ${value}, is outside the workspace`);
    return directory;
  }

  private findToolchainCommand(): Command | ResolutionFailure | undefined {
    const { builtIn, fields, hasConfiguredCommand } = this.entry;
    if (hasConfiguredCommand) return undefined;
    const result = (builtIn?.findCommand ? builtIn : this.toolchain)?.findCommand?.(
      fields.args ?? [],
      this.toolchainContext,
    );
    return result && 'cause' in result ? { ...result, reason: 'missing' } : result;
  }

  private findCommand(projectDirectories: readonly string[], env: Environment): Command | ResolutionFailure {
    const { fields, plugin } = this.entry;
    const command = fields.command ?? '';
    const name = this.expandVariables(replaceTilde(command), env);
    const args = (fields.args ?? []).map((argument) => this.expandVariables(argument, env));
    if (/[/\\]/.test(name)) {
      const file = path.resolve(plugin?.root ?? this.location.workspaceRoot, name);
      const program = findProgram(file, []);
      return program
        ? { program, args, foundIn: 'the configured path' }
        : this.createMissingFailure(`${command} ${existsSync(file) ? 'is not executable' : 'does not exist'}`);
    }
    const projectProgram = this.findProgram(name, projectDirectories);
    if (projectProgram)
      return { program: projectProgram, args, foundIn: "the project's environment", installedByProject: true };
    const extensionCommand = this.findExtensionCommand(args, env);
    if (extensionCommand) return extensionCommand;
    const program = this.findProgram(name, listSystemProgramDirectories(env));
    if (program) return { program, args, foundIn: "PATH or an installer's directory" };
    return this.createMissingFailure(`${command} was not found ${SEARCHED_LOCATIONS}`);
  }

  private findExtensionCommand(args: readonly string[], env: Environment): Command | undefined {
    const { builtIn, hasConfiguredCommand } = this.entry;
    if (!builtIn?.extension || hasConfiguredCommand) return undefined;
    const { extension, profile } = builtIn;
    const { cache, editor, bundled } = this.context;
    const directory = cache.observeValue(extension.id, () => editor?.findExtension(extension.id)?.directory);
    if (directory === undefined) return undefined;
    const file = path.join(directory, extension.path);
    const find = (name: string): string | undefined => this.findProgram(name, listSystemProgramDirectories(env));
    const createDefaultCommand = (): { program: string; args: string[] } | undefined => {
      if (/\.[cm]?js$/.test(file)) return existsSync(file) ? { program: bundled.node, args: [file] } : undefined;
      const program = find(file);
      return program === undefined ? undefined : { program, args: [] };
    };
    const command = extension.createCommand ? extension.createCommand(file, find) : createDefaultCommand();
    const foundIn = `the extension ${extension.id}`;
    return command && { ...command, args: [...command.args, ...args], foundIn, displayedProgram: file, profile };
  }

  private findProgram(name: string, directories: readonly string[]): string | undefined {
    const key = [name, ...directories].join('\0');
    return this.context.cache.getOrCompute(findProgram, key, () => findProgram(name, directories));
  }

  private createMissingFailure(cause: string): ResolutionFailure {
    const { builtIn, fields, origin } = this.entry;
    const command = fields.command ?? '';
    const field = `"command" in ${origin?.label ?? 'the settings'}`;
    if (/\s-|^[^/\\]+\s/.test(command))
      return { reason: 'missing', cause, remedy: `Move the arguments from ${field} to "args".` };
    if (builtIn?.fields.command !== command)
      return { reason: 'missing', cause, remedy: `Install it, or correct ${field}.` };
    if ('page' in builtIn.install) {
      const { page } = builtIn.install;
      return { reason: 'missing', cause, remedy: `To install it, see ${page}`, page };
    }
    const { commands } = builtIn.install;
    const directories = listSystemProgramDirectories(this.context.env);
    const install = commands.find((line) => this.findProgram(line.split(' ')[0] ?? '', directories)) ?? commands.at(-1);
    return { reason: 'missing', cause, remedy: `Install it with: ${install}`, install };
  }

  private describeChecker(root: string): CheckerLaunch['checker'] {
    const { fields, builtIn, origin } = this.entry;
    const markers = [...(fields.rootMarkers ?? []), ...(builtIn?.adoptedBy ?? []).map(({ file }) => file)];
    const location = {
      workspaceRoot: this.location.workspaceRoot,
      definitionFiles: [...markers.map((name) => path.join(root, name)), ...(origin?.file ? [origin.file] : [])],
    };
    if (fields.format) return { ...location, format: fields.format };
    if (builtIn?.checker) return { ...location, profile: builtIn.checker };
    throw new Refusal('a checker needs a "format"');
  }

  private createLaunch(
    command: Command,
    root: string,
    env: Environment,
    secrets: readonly string[],
    setup: LaunchSetup,
  ): Launch {
    const { types } = this.candidate;
    const { node } = this.context.bundled;
    const isChecker = this.entry.fields.role === 'checker';
    const fields = { ...DEFAULTS, ...(isChecker && CHECKER_DEFAULTS), ...this.entry.fields };
    const profile = command.profile ?? findCommandProfile(command.program, command.args);
    const usesBundledNode = isNodeScript(command.program) && !this.findProgram('node', listPathDirectories(env));
    const program = usesBundledNode ? node : command.program;
    const identity = {
      name: this.entry.name,
      program,
      args: [...(usesBundledNode ? [command.program] : []), ...command.args, ...(setup.args ?? [])],
      env: Object.fromEntries(
        Object.entries(program === node ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env).sort(([a], [b]) =>
          a < b ? -1 : 1,
        ),
      ),
      cwd: this.resolveDirectoryField('cwd') ?? root,
      root,
      initializationOptions: toolchains.reduce<unknown>(
        (options, toolchain) =>
          toolchain.getInitializationOptions?.({ ...command, profile }, options, this.toolchainContext) ?? options,
        fields.initializationOptions ?? command.initializationOptions,
      ),
      settings: mergeSettings(setup.settings, fields.settings),
      startupFiles: setup.startupFiles,
      diagnostics: fields.diagnostics,
      restartOnCrash: fields.restartOnCrash,
      maxRestarts: fields.maxRestarts,
      startupTimeout: fields.startupTimeout,
      requestTimeout: fields.requestTimeout,
      shutdownTimeout: fields.shutdownTimeout,
      diagnosticWaitTimeout: fields.diagnosticWaitTimeout,
    };
    return {
      ...identity,
      ...(isChecker && { checker: this.describeChecker(root) }),
      key: createHash('sha256')
        .update(JSON.stringify([identity, fields.extensionToLanguage, fields.format]))
        .digest('hex')
        .slice(0, 32),
      secrets: [...secrets, ...this.context.secrets],
      profile,
      fileTypes: types.names,
      getLanguageId: (file) => types.getLanguageId(file),
    };
  }
}
