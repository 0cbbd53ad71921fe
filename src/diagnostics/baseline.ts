import path from 'node:path';
import { FileContent, type Overlay } from '../base/fileContent';
import { containsIdentifier } from '../base/identifiers';
import { findAdapter } from '../languages/registry';
import { readsFile } from '../servers/readableFiles';
import type { Snapshot } from '../workspace/snapshot';
import {
  type Baselines,
  type ChangeTracker,
  type FileBaseline,
  ORIGINS,
  type Origin,
  mergeBaseline,
} from './changeTracker';
import type { ImportLookup } from './dependents';
import { type Problem, isUnresolvedImport } from './problem';
import type { DiagnosticProvider } from './provider';

const MAX_OVERLAY_FILES = 1000;
const MAX_MOVE_CANDIDATES = 50;
const MIN_MOVE_SIMILARITY = 0.5;

/** An earlier state. A problem that it lacks, and that the preceding layer has, comes from `origin`. */
export interface BaselineLayer {
  readonly origin: Origin;
  /** The sequence number of the last change of this origin. */
  readonly lastSequence: number;
  /** Undefined where the provider cannot be shown this state. */
  readonly overlay: Overlay | undefined;
}

/** A copy of a session's baselines at the start of a run. */
export class BaselineSet {
  private readonly byOrigin: Record<Origin, Baselines>;
  private readonly lastClean: Baselines;

  /** A `workspace` check also compares files that no change is known to affect, with the start of the session. */
  constructor(changes: ChangeTracker, includesWholeSession: boolean) {
    const [own, foreign] = [new Map(changes.getBaselines('own')), new Map(changes.getBaselines('foreign'))];
    const unknown = new Map(changes.getBaselines('unknown'));
    for (const [file, baseline] of includesWholeSession ? changes.getSessionBaselines() : [])
      if (!own.has(file) && !foreign.has(file)) mergeBaseline(unknown, file, baseline);
    this.byOrigin = { own, unknown, foreign };
    this.lastClean = new Map(changes.getLastClean());
  }

  hasChanged(file: string, origin: Origin): boolean {
    return this.byOrigin[origin].has(file);
  }

  /** First without the session's own changes, then also without those of unknown origin, then without any. */
  listLayers(provider: DiagnosticProvider, isServed: (file: string) => boolean): BaselineLayer[] {
    return createLayers(this.byOrigin, provider, isServed);
  }

  /** The state before the first open error. It also undoes the changes of unknown origin, where those are tested. */
  getLastClean(
    provider: DiagnosticProvider,
    isServed: (file: string) => boolean,
    testedOrigins: readonly Origin[],
  ): Overlay | undefined {
    const unknown = testedOrigins.includes('unknown') && this.lastClean.size > 0 ? this.byOrigin.unknown : undefined;
    return createLayers({ own: this.lastClean, unknown }, provider, isServed).at(-1)?.overlay;
  }

  /** Pairs each created file among `files` with the deleted file that it was moved from. */
  findMoves(files: readonly string[], snapshot: Snapshot): [from: string, to: string][] {
    const contents = Object.values(this.byOrigin).flatMap((baselines) =>
      [...baselines.values()].flatMap(({ content }) => content ?? []),
    );
    const findMoveSource = createMoveFinder(listDeleted(contents, snapshot));
    const created = new Set(contents.filter(({ exists }) => !exists).map(({ file }) => file));
    return files.flatMap((file): [string, string][] => {
      const source = created.has(file) ? findMoveSource(snapshot.getContent(file)) : undefined;
      return source ? [[source.file, file]] : [];
    });
  }
}

/** An earlier state, as closely as a server can be shown it. */
export class BaselineView {
  private readonly deleted: ReadonlySet<string>;
  private readonly created: Overlay;
  private readonly snapshotWithCreated: Snapshot;
  private readonly findMoveSource: MoveFinder;

  private constructor(
    readonly snapshot: Snapshot,
    current: Snapshot,
    deleted: readonly FileContent[],
    created: readonly string[],
    /** By the shadowed file. */
    private readonly substitutes: ReadonlyMap<string, FileContent>,
    private readonly findImports: ImportLookup,
  ) {
    this.deleted = new Set(deleted.map(({ file }) => file));
    this.created = new Map(created.map((file) => [file, current.getContent(file)]));
    this.snapshotWithCreated = snapshot.withOverlay(this.created);
    this.findMoveSource = createMoveFinder(deleted);
  }

  /**
   * A server cannot be made to ignore a file on disk, so a created file still shadows the module that it replaced. It
   * is shown with that module's text.
   */
  static async create(overlay: Overlay, current: Snapshot, findImports: ImportLookup): Promise<BaselineView> {
    const earlier = current.withOverlay(overlay);
    const substitutes = new Map<string, FileContent>();
    const created: string[] = [];
    for (const { file, exists } of overlay.values()) {
      if (exists || !current.getContent(file).exists) continue;
      const shadowed = findAdapter(file)?.diagnostics?.findShadowedModule?.(file);
      let text = shadowed && earlier.getContent(shadowed.file).getTextOrNull();
      if (!shadowed || typeof text !== 'string') {
        created.push(file);
        continue;
      }
      const imports = new Map((await findImports(shadowed.file, earlier)).map((each) => [each.specifierStart, each]));
      for (const each of [...imports.values()].sort((a, b) => b.specifierStart - a.specifierStart))
        text = text.slice(0, each.specifierStart) + shadowed.relocateSpecifier(each) + text.slice(each.specifierEnd);
      substitutes.set(shadowed.file, new FileContent(file, text));
    }
    const snapshot = earlier.withOverlay(new Map([...substitutes.values()].map((content) => [content.file, content])));
    return new BaselineView(
      snapshot,
      current,
      listDeleted(overlay.values(), current),
      created,
      substitutes,
      findImports,
    );
  }

  /** What a file was in this state, possibly at another path. */
  findEarlierContent(current: FileContent): FileContent | undefined {
    const samePath = this.substitutes.get(current.file) ?? this.snapshot.getContent(current.file);
    const earlier = samePath.exists ? samePath : this.findMoveSource(current);
    return earlier?.getTextOrNull() === null ? undefined : earlier;
  }

  async importsDeletedFile(file: string): Promise<boolean> {
    const imports = this.deleted.size > 0 ? await this.findImports(file, this.snapshotWithCreated) : [];
    return imports.some(({ files }) => files.some((each) => this.deleted.has(each)));
  }

  /**
   * A created file is shown as an empty one, and some servers cannot import a deleted one. This drops the problems that
   * may come from that difference, since they do not describe the baseline.
   */
  async filterReliable(problems: readonly Problem[]): Promise<readonly Problem[]> {
    const file = problems[0]?.file;
    if (file === undefined || this.deleted.size + this.created.size === 0) return problems;
    const imports = await this.findImports(file, this.snapshotWithCreated);
    return problems.filter(
      (problem) =>
        !imports.some(({ files, startLine, endLine, bindings }) => {
          const importsDeleted = files.some((each) => this.deleted.has(each));
          if (problem.severity !== 'error' || !(importsDeleted || files.some((each) => this.created.has(each))))
            return false;
          // Creating a file cannot make an import unresolved.
          if (startLine < problem.line && problem.line <= endLine + 1)
            return importsDeleted || !isUnresolvedImport(problem);
          const isAboutModule = /\b(module|import)\b/i.test(problem.message);
          return isAboutModule && bindings.some(({ localName }) => containsIdentifier(problem.excerpt, localName));
        }),
    );
  }
}

function createLayers(
  byOrigin: Partial<Record<Origin, Baselines>>,
  { launch }: DiagnosticProvider,
  isServed: (file: string) => boolean,
): BaselineLayer[] {
  const accumulated = new Map<string, FileBaseline>();
  return ORIGINS.flatMap((origin): BaselineLayer[] => {
    const baselines = [...(byOrigin[origin] ?? [])].filter(([file]) =>
      launch ? readsFile(launch, file) : isServed(file),
    );
    if (baselines.length === 0) return [];
    for (const [file, baseline] of baselines) mergeBaseline(accumulated, file, baseline);
    const known = [...accumulated].flatMap(([file, { content }]) => (content ? [[file, content] as const] : []));
    const lastSequence = baselines.reduce((latest, [, baseline]) => Math.max(latest, baseline.lastSequence), 0);
    return [
      { origin, lastSequence, overlay: launch && known.length <= MAX_OVERLAY_FILES ? new Map(known) : undefined },
    ];
  });
}

function listDeleted(earlier: Iterable<FileContent>, current: Snapshot): FileContent[] {
  return [...earlier].filter(({ file, exists }) => exists && !current.getContent(file).exists);
}

type MoveFinder = (created: FileContent) => FileContent | undefined;

/** Among many deleted files, only those with the created file's name are compared. */
function createMoveFinder(deleted: readonly FileContent[]): MoveFinder {
  if (deleted.length <= MAX_MOVE_CANDIDATES) return (created) => findMostSimilar(created, deleted);
  const byName = Map.groupBy(deleted, ({ file }) => path.basename(file));
  return (created) =>
    findMostSimilar(created, byName.get(path.basename(created.file))?.slice(0, MAX_MOVE_CANDIDATES) ?? []);
}

/** The candidate that shares most of its lines with `created`. */
function findMostSimilar(created: FileContent, candidates: readonly FileContent[]): FileContent | undefined {
  if (candidates.length === 0) return undefined;
  const getLines = (content: FileContent): Set<string> =>
    new Set((content.getTextOrNull() ?? '').split('\n').flatMap((line) => line.trim() || []));
  const lines = getLines(created);
  const similarities = candidates.map((candidate) => {
    const candidateLines = getLines(candidate);
    return candidateLines.intersection(lines).size / Math.max(candidateLines.size, lines.size, 1);
  });
  const best = Math.max(...similarities);
  return best >= MIN_MOVE_SIMILARITY ? candidates[similarities.indexOf(best)] : undefined;
}
