import { type Workbench, openWorkbench } from './workbench';
import { getRustEntries } from './tools';

export const createManifest = (name: string, rest = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;

export function openRustProject(files: Record<string, string>): Promise<Workbench> {
  return openWorkbench({
    servers: getRustEntries(),
    git: true,
    files: { '.gitignore': 'target\nCargo.lock\n', ...files },
  });
}

/** Repeats a check that has not finished, as an agent would, so that no test depends on the speed of a build. */
export async function checkUntilFinished(bench: Workbench, input = {}): Promise<string> {
  for (;;) {
    const report = await bench.call('check', input);
    if (!/call check to wait/.test(report)) return report;
  }
}
