import type { FileContent } from '../base/fileContent';
import type { Snapshot } from '../workspace/snapshot';
import { type DiagnosticProvider, PRIMARY_PROVIDER_ID } from './provider';

/**
 * Finds the files for which `provider` reports nothing whatever they contain, each with the cause. Call it before
 * checking them, since a probe invalidates the server's analysis of the file.
 */
export async function findExcludedFiles(
  provider: DiagnosticProvider,
  files: readonly string[],
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const causes = new Map<string, string>();
  const [first] = files;
  // The primary server still checks what a linter excludes.
  if (first === undefined || !provider.launch || provider.providerId !== PRIMARY_PROVIDER_ID) return causes;
  const cause = `${provider.name} is configured to skip this file, and would not report even a syntax error in it`;
  const probes = new Map<string, FileContent>();
  await provider.runWithSnapshot(first, snapshot, signal, ({ exclusions }) => {
    for (const file of files) {
      const content = snapshot.getContent(file);
      const isExcluded = exclusions?.isExcluded(content);
      if (isExcluded) causes.set(file, cause);
      else if (exclusions && isExcluded === undefined && content.getTextOrNull() !== null)
        probes.set(file, exclusions.createProbe(content));
    }
    return Promise.resolve();
  });
  if (probes.size === 0) return causes;
  await provider.runWithSnapshot(first, snapshot.withOverlay(probes), signal, async (service) => {
    for (const [file, probe] of probes) {
      const { incompleteReason } = await service.getDiagnostics(file);
      if (service.exclusions?.isExcluded(probe) !== false) causes.set(file, incompleteReason ?? cause);
    }
  });
  return causes;
}
