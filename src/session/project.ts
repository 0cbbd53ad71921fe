import { type CollectedDiagnostics, DiagnosticCollector } from '../diagnostics/collector';
import { removeDuplicates } from '../diagnostics/checkers/duplicates';
import { isComponent } from '../languages/projects';
import type { Project } from '../navigation/project';
import { ServerFailure } from '../base/languageService';
import type { Call } from '../base/result';
import type { Snapshot } from '../workspace/snapshot';
import type { Session } from './session';

/** Runs a query against the session's files as they are now. */
export async function withProject<Result>(
  session: Session,
  filePath: string | undefined,
  options: Call,
  work: (project: Project) => Promise<Result>,
): Promise<Result> {
  const files = filePath === undefined ? [] : [session.guard.resolveForRead(filePath)];
  await session.syncFileChanges(files, options.signal);
  session.diagnostics.recordQuery();
  const snapshot = session.createSnapshot();
  try {
    return await work(createProject(session, snapshot, options));
  } finally {
    snapshot.release();
  }
}

function createProject(session: Session, snapshot: Snapshot, options: Call): Project {
  const { signal } = options;
  const routing = session.createRouting(options);
  return {
    files: snapshot,
    signal,
    cache: session.shared.navigationCache,
    paths: session.guard,
    resolveImports: session.shared.graph.createImportResolver(snapshot, { signal }),
    getServerKey(file) {
      if (!routing.hasServer(file)) return undefined;
      const { key, launch } = routing.getPrimary(file);
      // Uses in a component whose server cannot run are listed as possible, and do not refuse a rename.
      return launch || !isComponent(file) ? key : undefined;
    },
    withService: (file, work) =>
      routing.getPrimary(file).runWithSnapshot(file, snapshot, signal, async (service) => {
        await service.open(file);
        return work(service);
      }),
    async getDiagnostics(file) {
      const { minSeverity } = session.shared.host.getSettings();
      const providers = routing.isInRoots(file) ? routing.listProviders(file) : [routing.getPrimary(file)];
      const gap = routing.isInRoots(file) ? routing.findGap(file) : undefined;
      const results: (CollectedDiagnostics | Error)[] = [];
      for (const provider of providers) {
        const collector = new DiagnosticCollector(provider, { minSeverity, signal });
        await collector.collect({
          snapshot,
          files: [file],
          detectsExclusion: true,
          onResult: (_file, result) => results.push(result),
        });
      }
      for (const checker of routing.listCheckers(file))
        results.push(await checker.getFileDiagnostics(file, snapshot, minSeverity, signal));
      const failure = results.find((result) => result instanceof Error);
      if (failure && (results.length === 1 || !(failure instanceof ServerFailure))) throw failure;
      const answers = results.flatMap((result) => (result instanceof Error ? [] : result));
      const causes = results.map((result) => (result instanceof Error ? result.message : result.incompleteReason));
      return {
        diagnostics: removeDuplicates(
          answers.flatMap(({ diagnostics }) => diagnostics),
          ({ range, code, severity }) => code && [range.start.line, code, severity].join(),
        ),
        incompleteReasons: [gap?.cause, ...causes].filter((cause) => cause !== undefined),
        source: answers.find(({ editorService }) => editorService)?.editorService,
      };
    },
  };
}
