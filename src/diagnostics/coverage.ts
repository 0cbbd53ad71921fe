import type { FileContent } from '../base/fileContent';
import { type Hunk, computeHunks, splitLines } from '../base/lineDiff';
import { containsIdentifier } from '../base/identifiers';
import { WILDCARD } from '../languages/moduleSupport';
import { findAdapter } from '../languages/registry';
import type { Snapshot } from '../workspace/snapshot';
import type { CollectedDiagnostics } from './collector';
import type { DiagnosticContext } from './context';
import type { DependentFinder } from './dependents';
import { isOpenProblem } from './diagnosticStore';
import type { CheckReason, CoverageGap } from './fileStatus';
import { isUnresolvedImport } from './problem';
import type { DiagnosticProvider } from './provider';

export const RUN_PROJECT_CHECK = "Run the project's own check script to be sure.";

/** Finds the cases in which a server has answered for a file, and the result does not cover the change. */
export class CoverageAnalyzer {
  /** The files whose content in the snapshot is not on disk. */
  private readonly unsavedFiles: readonly string[];

  constructor(
    private readonly context: DiagnosticContext,
    private readonly snapshot: Snapshot,
    private readonly finder: DependentFinder,
  ) {
    // A new snapshot's overlay holds nothing else yet.
    this.unsavedFiles = [...snapshot.getOverlay().keys()];
  }

  async findGap(
    file: string,
    reason: CheckReason,
    provider: DiagnosticProvider,
    result: CollectedDiagnostics,
  ): Promise<CoverageGap | undefined> {
    return (
      (reason.isDependent ? this.findUnseenChange(file, provider) : undefined) ??
      this.findInactiveChange(file, provider, result) ??
      (await this.findUnresolvedImport(file, reason, provider))
    );
  }

  private findUnseenChange(file: string, { name, launch }: DiagnosticProvider): CoverageGap | undefined {
    if (launch?.profile?.checksFilesAlone) {
      const cause = `${name} checks each file alone, so it cannot tell what a change broke in another`;
      return { cause, remedy: RUN_PROJECT_CHECK };
    }
    const adapter = findAdapter(file);
    if (!launch || !adapter) return undefined;
    for (const changed of this.unsavedFiles) {
      if (findAdapter(changed) !== adapter || !this.context.changes.hasChanged(changed)) continue;
      if (launch.profile?.importsSavedTextOnly)
        return { cause: `${name} reads imports from the disk, which lacks this change until it is saved` };
      if (!launch.getLanguageId(changed))
        return { cause: `${name} reads scripts from the disk, which lacks this change until it is saved` };
    }
    return undefined;
  }

  private findInactiveChange(
    file: string,
    { name }: DiagnosticProvider,
    { inactiveRanges = [] }: CollectedDiagnostics,
  ): CoverageGap | undefined {
    // A deletion is an empty hunk, and counts where it lies between two lines of the region.
    const isInactive = ({ newStart, newEnd }: Hunk): boolean =>
      inactiveRanges.some(({ startLine, endLine }) => newStart <= endLine && newEnd > startLine);
    if (inactiveRanges.length === 0 || !this.listChangedHunks(file).some(isInactive)) return undefined;
    return {
      cause: `${name} did not read the changed lines, since they lie in a region that this build leaves out`,
      remedy: 'Build with the configuration that enables them.',
    };
  }

  /** An import that was unresolved before the change has no type, so no use of it can be reported. */
  private async findUnresolvedImport(
    file: string,
    reason: CheckReason,
    { name, providerId }: DiagnosticProvider,
  ): Promise<CoverageGap | undefined> {
    const { store, changes } = this.context;
    const problems = store.getRecord(file, providerId)?.problems ?? [];
    const lines = problems
      .filter((each) => !isOpenProblem(each) && isUnresolvedImport(each))
      .map(({ line }) => line - 1);
    if (lines.length === 0 || !reason.isAffected) return undefined;
    const imports = (await this.finder.findImports(file, this.snapshot)).filter(({ startLine, endLine }) =>
      lines.some((line) => startLine <= line && line <= endLine),
    );
    const exists = (each: string): boolean => this.snapshot.getContent(each).exists;
    const support = findAdapter(file)?.diagnostics;
    const dependency = imports.find(({ specifier, files }) =>
      files.some(
        (target) =>
          (reason.isDependent || changes.hasChanged(target)) && !support?.isNamesake?.(specifier, target, exists),
      ),
    );
    if (dependency) {
      const cause = `${name} cannot resolve the import of ${dependency.specifier}, so it cannot tell what the change broke`;
      return { cause, remedy: 'Add the package to the search path, or install it.' };
    }
    const textLines = getLines(this.snapshot.getContent(file));
    const changedText = this.listChangedHunks(file)
      .flatMap(({ newStart, newEnd }) => textLines.slice(newStart, newEnd))
      .join('\n');
    const isUsed = (localName: string): boolean =>
      localName === WILDCARD ? changedText !== '' : containsIdentifier(changedText, localName);
    const missing = imports.find(
      (each) => each.isDeclaredDependency && each.bindings.some(({ localName }) => isUsed(localName)),
    );
    return (
      missing && {
        cause: `the changed lines use ${missing.specifier}, which the project declares and ${name} cannot find`,
        remedy: "Install the project's dependencies.",
      }
    );
  }

  /** The lines that differ from the start of the session. */
  private listChangedHunks(file: string): Hunk[] {
    const baseline = this.context.changes.getSessionBaselines().get(file);
    if (!baseline) return [];
    return computeHunks(getLines(baseline.content), getLines(this.snapshot.getContent(file)));
  }
}

function getLines(content: FileContent | undefined): string[] {
  return splitLines(content?.getTextOrNull() ?? '');
}
