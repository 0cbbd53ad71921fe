import path from 'node:path';
import { createYielder } from '../base/yielding';
import { listSuffixes } from './fileTypes';
import type { Resolution } from './resolution';
import type { ExplainingRouter, Explanation } from './router';

/** One server in one project, and the workspace files that are routed to it. */
export interface Finding {
  readonly resolution: Resolution;
  readonly reason: string;
  readonly alternatives: readonly Resolution[];
  readonly files: string[];
}

/** Groups files by the server that they are routed to, most files first. */
export async function findServers(files: readonly string[], router: ExplainingRouter): Promise<Finding[]> {
  const yieldIfDue = createYielder();
  const explanations = new Map<string, Explanation & { checkers: readonly Resolution[] }>();
  const findings = new Map<string, Finding>();
  for (const file of files) {
    await yieldIfDue();
    if (!router.isSource(file)) continue;
    const explanationKey = path.join(path.dirname(file), [...listSuffixes(file)].at(-1) ?? '');
    const explanation = explanations.get(explanationKey) ?? {
      ...router.explain(file),
      checkers: router.explainCheckers(file),
    };
    explanations.set(explanationKey, explanation);
    for (const resolution of [explanation.primary ?? [], explanation.linters, explanation.checkers].flat()) {
      const { choice } = resolution;
      const key = choice.kind === 'found' ? choice.launch.key : `${choice.server.name}\0${choice.server.root}`;
      const alternatives = resolution === explanation.primary ? explanation.others : [];
      const finding = findings.get(key) ?? {
        resolution,
        reason: describeSelection(resolution, alternatives),
        alternatives,
        files: [],
      };
      finding.files.push(file);
      findings.set(key, finding);
    }
  }
  return [...findings.values()].sort((a, b) => b.files.length - a.files.length);
}

function describeSelection(
  { entry, choice, adopted, installedByProject }: Resolution,
  others: readonly Resolution[],
): string {
  const { origin, fields } = entry;
  if (origin) return `configured in ${origin.label}${fields.priority ? ` with priority ${fields.priority}` : ''}`;
  if (adopted) return 'built in, and the project configures it';
  if (installedByProject) return 'built in, and the project installs it';
  return others.length > 0 && choice.kind === 'found' ? 'built in, and the first that is installed' : 'built in';
}
