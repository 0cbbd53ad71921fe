import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { isInside } from '../base/paths';
import { isComponent } from '../languages/projects';
import type { BundledPrograms, Environment } from '../languages/projectSupport';
import { type ApprovalRequest, createApprovalRequest } from './approval';
import type { EditorIntegration } from './editorSettings';
import { getFileKind } from './fileKinds';
import { FileTypes, listSuffixes } from './fileTypes';
import type { CheckerLaunch, Route, Router, ServerChoice, UnavailableServer } from './launch';
import { LookupCache } from './lookupCache';
import {
  type Candidate,
  type Resolution,
  type ResolutionContext,
  SEARCHED_LOCATIONS,
  createFailedResolution,
  getUsage,
  resolveCandidate,
} from './resolution';
import { type SourceLocation, findNearestMarker, getSourceLocation } from './roots';
import { type Configuration, type ServerEntry, type UnreadableFile, hasFileChanged } from './sources';
import { describeUnreadableConfiguration, describeUnsupportedFile } from './uncheckedFiles';

export interface RouterOptions {
  readonly roots: readonly string[];
  /** Overrides this process's environment. */
  readonly env: Environment;
  readonly bundled: BundledPrograms;
  readonly editor?: EditorIntegration;
  /** Whether a project's command may run now. Called on every route until it returns true. Must not block. */
  readonly approve: (request: ApprovalRequest) => boolean;
  /** Whether the user has denied the command. */
  readonly isDenied?: (request: ApprovalRequest) => boolean;
}

/** A route with the reasons for it. */
export interface Explanation {
  readonly primary: Resolution | undefined;
  /** The other primary servers for the file, in the order in which they were considered. */
  readonly others: readonly Resolution[];
  readonly linters: readonly Resolution[];
}

export interface ExplainingRouter extends Router {
  explain(file: string): Explanation;
  explainCheckers(file: string): readonly Resolution[];
}

export function createRouter(configuration: Configuration, options: RouterOptions): ExplainingRouter {
  return new CachingRouter(configuration, options);
}

/** A session's root, with its enabled entries indexed by file name suffix. */
interface Scope {
  readonly root: string;
  readonly candidatesBySuffix: ReadonlyMap<string, readonly Candidate[]>;
  readonly checkers: readonly Candidate[];
  readonly unreadableFile: UnreadableFile | undefined;
}

class CachingRouter implements ExplainingRouter {
  private readonly scopes: readonly Scope[];
  private readonly context: ResolutionContext;
  private readonly routes = new LRUCache<string, Route>({ maxSize: 20_000, sizeCalculation: () => 1 });
  private readonly checkerChoices = new LRUCache<string, readonly ServerChoice<CheckerLaunch>[]>({
    maxSize: 20_000,
    sizeCalculation: () => 1,
  });
  /** One object for each launch key, however many directories resolve to it. */
  private readonly launches = new Map<string, ServerChoice>();

  constructor(
    configuration: Configuration,
    private readonly options: RouterOptions,
  ) {
    // A child session's root outside its parent's roots, such as a sibling worktree, uses the first scope.
    this.scopes = options.roots.map((root) => {
      const scope = findClosestScope(configuration.scopes, root);
      const { checkers = [], servers = [] } = Object.groupBy(scope?.servers ?? [], ({ fields }) =>
        fields.role === 'checker' ? 'checkers' : 'servers',
      );
      return {
        root,
        candidatesBySuffix: indexBySuffix(servers),
        checkers: createCandidates(checkers),
        unreadableFile: scope?.unreadableFile,
      };
    });
    const secrets = Object.entries(options.env).flatMap(([name, value]) =>
      value && value !== process.env[name] ? [value] : [],
    );
    this.context = {
      env: { ...process.env, ...options.env },
      secrets,
      bundled: options.bundled,
      editor: options.editor,
      isDenied: options.isDenied,
      cache: new LookupCache(),
    };
  }

  route(file: string): Route {
    const scope = findClosestScope(this.scopes, file);
    if (!scope) return { primary: undefined, linters: [] };
    const blocked =
      scope.unreadableFile && describeUnreadableConfiguration(scope.unreadableFile.problem, file, scope.root);
    if (blocked) return { primary: toChoice(blocked), linters: [] };
    const { primary, linters } = this.routeToCandidates(file, listCandidates(scope, file));
    return { primary: primary ?? toChoice(describeUnsupportedFile(file, scope.root)), linters };
  }

  listCheckers(file: string): readonly ServerChoice<CheckerLaunch>[] {
    const names = this.listCheckerCandidates(file).map(({ entry }) => entry.name);
    if (names.length === 0) return [];
    const key = [path.dirname(file), ...names].join('\0');
    const cached = this.checkerChoices.get(key);
    if (cached) return cached;
    let resolutions = this.explainCheckers(file);
    if (isProgramMissing({ primary: undefined, others: [], linters: resolutions })) {
      this.context.cache.clear();
      resolutions = this.explainCheckers(file);
    }
    // The launch of an entry with this role has the `checker` member.
    const choices = resolutions.map(({ choice }) => choice as ServerChoice<CheckerLaunch>);
    const isFinal = choices.every(({ kind }) => kind === 'found');
    if (isFinal && !this.listCheckerCandidates(file).some(({ entry }) => this.isDenied(entry)))
      this.checkerChoices.set(key, choices);
    return choices;
  }

  explainCheckers(file: string): readonly Resolution[] {
    const scope = findClosestScope(this.scopes, file);
    if (!scope) return [];
    const location = getSourceLocation(path.dirname(file), scope.root);
    return this.listCheckerCandidates(file)
      .filter(({ entry }) => isActiveChecker(entry, location))
      .map((candidate) => this.requireApproval(this.resolve(candidate, file, location)));
  }

  isCheckerInput(file: string): boolean {
    return this.listCheckerCandidates(file).length > 0;
  }

  isSource(file: string): boolean {
    // A component may have no server, but a search for a name must include its script.
    return isComponent(file) || listCandidates(findClosestScope(this.scopes, file), file).length > 0;
  }

  isCode(file: string): boolean {
    return getFileKind(file) === 'programming';
  }

  isOutdated(): boolean {
    return this.scopes.some(({ unreadableFile }) => unreadableFile && hasFileChanged(unreadableFile));
  }

  clearCache(): void {
    this.routes.clear();
    this.checkerChoices.clear();
    this.launches.clear();
    this.context.cache.clear();
  }

  refreshSetups(): boolean {
    const hasChanged = this.context.cache.hasObservedChange();
    if (hasChanged) this.clearCache();
    return hasChanged;
  }

  explain(file: string): Explanation {
    const scope = findClosestScope(this.scopes, file);
    if (!scope) return { primary: undefined, others: [], linters: [] };
    const location = getSourceLocation(path.dirname(file), scope.root);
    const resolutions = listCandidates(scope, file).flatMap((candidate) => {
      const usage = getUsage(candidate, file, location, this.context);
      if (usage === 'excluded') return [];
      return { ...this.resolve(candidate, file, location), isRequired: usage === 'required' };
    });
    const ranked = resolutions.filter(({ entry }) => entry.fields.role !== 'linter').sort(compareRank);
    const selected = ranked.find((resolution) => !isSkippable(resolution));
    const primary = selected ?? ranked.find(isDenial) ?? ranked[0];
    return {
      primary: selected ? this.requireApproval(selected) : primary && addAlternativesToCause(primary, ranked),
      others: ranked.filter((resolution) => resolution !== primary),
      linters: resolutions.filter(isActiveLinter).map((linter) => this.requireApproval(linter)),
    };
  }

  private listCheckerCandidates(file: string): Candidate[] {
    const checkers = findClosestScope(this.scopes, file)?.checkers ?? [];
    return checkers.filter(({ types }) => types.getLanguageId(file) !== undefined);
  }

  private routeToCandidates(file: string, candidates: readonly Candidate[]): Route {
    if (candidates.length === 0) return { primary: undefined, linters: [] };
    const key = [path.dirname(file), ...candidates.map(({ entry }) => entry.name)].join('\0');
    const cached = this.routes.get(key);
    if (cached) return cached;

    let explanation = this.explain(file);
    if (isProgramMissing(explanation)) {
      // The program may have been installed since the last lookup.
      this.context.cache.clearComputedValues();
      explanation = this.explain(file);
    }
    const { primary, linters } = explanation;
    const route = {
      primary: primary && this.getPrimaryChoice(primary, file),
      linters: linters.map(({ choice }) => this.internChoice(choice)),
    };
    const isFinal = [primary, ...linters].every((resolution) => resolution?.choice.kind !== 'absent');
    if (isFinal && !candidates.some(({ entry }) => this.isDenied(entry))) this.routes.set(key, route);
    return route;
  }

  private getPrimaryChoice({ entry, choice }: Resolution, file: string): ServerChoice | undefined {
    if (choice.kind === 'found' || entry.origin || !entry.builtIn?.optional) return this.internChoice(choice);
    // Without `language`, the user gets no offer to install the optional server.
    return this.isCode(file) ? toChoice({ ...choice.server, language: undefined }) : undefined;
  }

  /** A denied entry is replaced by the entry that it overrides, if that one can check the file. */
  private resolve(candidate: Candidate, file: string, location: SourceLocation): Resolution {
    const { entry } = candidate;
    if (!this.isDenied(entry))
      return { ...resolveCandidate(candidate, location, this.context), adopted: isAdopted(entry, location) };
    const [overridden] = createCandidates(entry.approval?.overriddenEntry ? [entry.approval.overriddenEntry] : []);
    const replacement = overridden?.types.getLanguageId(file) && this.resolve(overridden, file, location);
    if (replacement && replacement.choice.kind === 'found') {
      if (replacement.entry.fields.role !== 'linter' || isActiveLinter(replacement)) return replacement;
    }
    return createFailedResolution(candidate, location.workspaceRoot, {
      reason: 'denied',
      cause: `its command comes from ${entry.approval?.label} and the user has denied it`,
      remedy: 'The user can allow it through Sightline: Doctor.',
    });
  }

  private isDenied(entry: ServerEntry): boolean {
    const request = createApprovalRequest(entry);
    return request !== undefined && (this.options.isDenied?.(request) ?? false);
  }

  private requireApproval(resolution: Resolution): Resolution {
    if (resolution.choice.kind === 'absent') return resolution;
    const request = [createApprovalRequest(resolution.entry), ...(resolution.setupApprovals ?? [])].find(
      (each) => each && !this.options.approve(each),
    );
    if (!request) return resolution;
    const pendingApproval = resolution.setupApprovals?.includes(request) ? request : undefined;
    const subject = pendingApproval?.fields.command ?? 'its command';
    const failed = createFailedResolution(resolution, resolution.choice.launch.root, {
      reason: 'unapproved',
      cause: `${subject} comes from ${request.label} and the user has not approved it`,
      remedy: "It needs the user's approval, in the notification or through Sightline: Doctor.",
    });
    return { ...failed, pendingApproval };
  }

  private internChoice(choice: ServerChoice): ServerChoice {
    if (choice.kind === 'absent') return choice;
    if (!this.launches.has(choice.launch.key)) this.launches.set(choice.launch.key, choice);
    return this.launches.get(choice.launch.key) ?? choice;
  }
}

function toChoice(server: UnavailableServer | undefined): ServerChoice | undefined {
  return server && { kind: 'absent', server };
}

/** Finds the scope with the deepest root that contains `file`, or else the first scope. */
function findClosestScope<T extends { readonly root: string }>(scopes: readonly T[], file: string): T | undefined {
  if (scopes.length === 1) return scopes[0];
  return (
    scopes.filter(({ root }) => isInside(root, file)).sort((a, b) => b.root.length - a.root.length)[0] ?? scopes[0]
  );
}

function createCandidates(entries: readonly ServerEntry[]): Candidate[] {
  return entries
    .filter(({ fields }) => fields.enabled !== false)
    .map((entry) => ({ entry, types: new FileTypes(entry.fields.extensionToLanguage ?? {}) }));
}

function indexBySuffix(entries: readonly ServerEntry[]): Map<string, Candidate[]> {
  const index = new Map<string, Candidate[]>();
  for (const candidate of createCandidates(entries)) {
    for (const suffix of candidate.types.listSuffixes()) index.set(suffix, [...(index.get(suffix) ?? []), candidate]);
  }
  return index;
}

function listCandidates(scope: Scope | undefined, file: string): Candidate[] {
  const candidates = new Set<Candidate>();
  for (const suffix of listSuffixes(file))
    for (const candidate of scope?.candidatesBySuffix.get(suffix.toLowerCase()) ?? []) candidates.add(candidate);
  return [...candidates];
}

function isProgramMissing({ primary, linters }: Explanation): boolean {
  return [primary, ...linters].some(
    (resolution) => resolution?.choice.kind === 'absent' && resolution.choice.server.reason === 'missing',
  );
}

function isDenial({ choice }: Resolution): boolean {
  return choice.kind === 'absent' && choice.server.reason === 'denied';
}

/** A built-in checker applies only where the project configures it or gives its command line, installed or not. */
function isActiveChecker(entry: ServerEntry, location: SourceLocation): boolean {
  return entry.name !== entry.builtIn?.name || entry.approval !== undefined || isAdopted(entry, location);
}

/** A built-in linter runs only if the project requires it, or if it is installed and the project uses it. */
function isActiveLinter({ entry, choice, adopted, installedByProject, isRequired }: Resolution): boolean {
  if (entry.fields.role !== 'linter') return false;
  if (isRequired) return true;
  return entry.origin !== undefined || (choice.kind === 'found' && Boolean(adopted || installedByProject));
}

/**
 * Whether the next server may be used instead. That applies to a denied or invalid entry, and to a built-in server that
 * is not installed, unless a configuration selected it by its command or priority.
 */
function isSkippable(resolution: Resolution): boolean {
  const { entry, choice } = resolution;
  if (choice.kind === 'found' || resolution.isRequired) return false;
  if (!entry.origin || entry.error || isDenial(resolution)) return true;
  const isSelected = entry.hasConfiguredCommand === true || (entry.fields.priority ?? 0) > 0;
  return choice.server.reason === 'missing' && !isSelected;
}

/** Names every built-in program for the file in the cause, because the user may prefer one other than `first`. */
function addAlternativesToCause(first: Resolution, all: readonly Resolution[]): Resolution {
  if (first.entry.origin || first.choice.kind === 'found' || all.length === 1) return first;
  const commands = all.flatMap(({ entry }) => (entry.origin ? [] : (entry.fields.command ?? [])));
  const { server } = first.choice;
  const cause = `none of ${commands.join(', ')} was found ${SEARCHED_LOCATIONS}`;
  return createFailedResolution(first, server.root, { ...server, cause });
}

function isAdopted({ builtIn }: ServerEntry, { directory, workspaceRoot }: SourceLocation): boolean {
  return findNearestMarker(builtIn?.adoptedBy ?? [], directory, workspaceRoot) !== undefined;
}

/** Orders by priority, then required, configured, built in. Configured servers then go by name, built-in ones by use. */
function compareRank(a: Resolution, b: Resolution): number {
  const compareBy = (predicate: (resolution: Resolution) => unknown): number =>
    Number(Boolean(predicate(b))) - Number(Boolean(predicate(a)));
  const order =
    (b.entry.fields.priority ?? 0) - (a.entry.fields.priority ?? 0) ||
    compareBy(({ isRequired }) => isRequired) ||
    compareBy(({ entry }) => entry.origin);
  if (order !== 0) return order;
  if (a.entry.origin) return a.entry.name < b.entry.name ? -1 : 1;
  return compareBy(({ adopted }) => adopted) || compareBy(({ installedByProject }) => installedByProject);
}
