// The project that the agents work in, and the servers that answer for it.
import { FakeServer } from '../../test/fake/control';
import { getServerEntry } from '../../test/support/servers';
import { openWorkbench } from '../../test/support/workbench';

export const EDIT_BUDGET_MS = 3000;
export const CALL_BUDGET_MS = 30_000;

/**
 * Each file starts with its header. An error is a line that uses an undeclared name, `bad<number>`, which no other line
 * ever uses.
 */
export const languages = {
  pull: { header: 'anchor\n', error: (name: string) => `${name}\n`, note: (name: string) => `${name}\n` },
  push: { header: 'anchor\n', error: (name: string) => `${name}\n`, note: (name: string) => `${name}\n` },
  ts: {
    header: 'export const anchor = 1;\n',
    error: (name: string) => `void ${name};\n`,
    note: (name: string) => `// ${name}\n`,
  },
  py: { header: 'anchor = 1\n', error: (name: string) => `print(${name})\n`, note: (name: string) => `# ${name}\n` },
};

export type Language = keyof typeof languages;

/** Every agent adds lines to both of these in one edit. */
export const sharedFiles = ['shared/left.pull', 'shared/right.pull'];
export const readOnlyFile = 'shared/locked.pull';

export type Fixture = Awaited<ReturnType<typeof openFixture>>;

export async function openFixture(agents: readonly string[]) {
  const fakes = {
    pull: new FakeServer({ journal: false }),
    push: new FakeServer({ journal: false, evidence: 'push' }),
  };
  const limits = {
    startupTimeout: 3000,
    requestTimeout: 700,
    shutdownTimeout: 200,
    diagnosticWaitTimeout: 300,
    maxRestarts: 10,
  };
  const servers = {
    pull: fakes.pull.entry({ ...limits, extensionToLanguage: { '.pull': 'fake' } }),
    push: fakes.push.entry({ ...limits, extensionToLanguage: { '.push': 'fake' } }),
    typescript7: { ...getServerEntry('typescript7'), maxRestarts: 10 },
    ty: { ...getServerEntry('ty'), maxRestarts: 10 },
  };
  const files: Record<string, string> = { 'tsconfig.json': '{}', 'pyproject.toml': '' };
  for (const file of [...sharedFiles, readOnlyFile]) files[file] = languages.pull.header;
  for (const agent of agents) {
    for (const [language, { header }] of Object.entries(languages)) files[`${agent}/main.${language}`] = header;
    files[`${agent}/typed.pull`] = languages.pull.header;
  }
  return { ...(await openWorkbench({ files, servers, git: true })), fakes: Object.values(fakes) };
}
