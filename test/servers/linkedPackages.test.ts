import { runCase } from '../support/cases';

const createTsconfig = (options = {}) =>
  JSON.stringify({
    compilerOptions: { strict: true, module: 'nodenext', types: [], lib: ['es5'], ...options },
    include: ['src'],
  });
const bundlerOptions = { module: 'esnext', moduleResolution: 'bundler', noEmit: true };
const getDiagnostics = (filePath = 'app/src/main.ts') =>
  `> lsp ${JSON.stringify({ operation: 'diagnostics', filePath })}`;
const replaceText = (filePath, oldText, newText) =>
  `> edit ${JSON.stringify({ edits: [{ filePath, oldText, newText }] })}`;

/** `app` imports `@demo/core` through a link in its own node_modules, as pnpm installs it. */
const createWorkspace = (coreManifest, coreOptions, appOptions = {}) => `
setup mkdir -p app/node_modules/@demo && ln -s ../../../core app/node_modules/@demo/core
-- .gitignore --
node_modules
dist
-- core/package.json --
${JSON.stringify({ name: '@demo/core', type: 'module', ...coreManifest })}
-- core/tsconfig.json --
${createTsconfig(coreOptions)}
-- app/package.json --
{ "name": "app", "type": "module", "dependencies": { "@demo/core": "workspace:*" } }
-- app/tsconfig.json --
${createTsconfig({ rootDir: 'src', outDir: 'dist', composite: true, ...appOptions })}
`;
const measure = 'export const measure = (text: string): number => text.length;';
const staleDeclaration = 'export declare const measure: (text: string) => number;';

for (const server of ['typescript7', 'typescript-language-server', 'vtsls'] as const) {
  describe(`packages that import each other's build output, on ${server}`, () => {
    const runSteps = (steps, ...project) => runCase([...steps, ...project].join('\n'), { server });

    it('are checked and navigated against the sources, before and after a build', () =>
      runSteps(
        [
          getDiagnostics(),
          '= ^No problems',
          '> lsp {"operation":"findReferences","filePath":"core/src/index.ts","symbol":"measure"}',
          '= ^3 references in 2 files',
          `$ mkdir core/dist && echo '${staleDeclaration}' > core/dist/index.d.ts`,
          replaceText('core/src/index.ts', 'text: string', 'text: string, font: string'),
          getDiagnostics(),
          '= ^1 problem in 1 file',
          '= Expected 2 arguments',
          '> check {"files":["app/tsconfig.json"]}',
          '! tsconfig.json:',
          getDiagnostics('app/tsconfig.json'),
          '! composite|emit',
          '$ git status --porcelain',
          '= ^ M core/src/index.ts\\n(?![^])',
        ],
        createWorkspace(
          { exports: { '.': { types: './dist/index.d.ts', default: './dist/index.js' } } },
          { rootDir: 'src', outDir: 'dist', declaration: true },
        ),
        `-- core/src/index.ts --\n${measure}`,
        "-- app/src/main.ts --\nimport { measure } from '@demo/core';\nmeasure('title');",
      ));

    it("follow subpaths, wildcards and the dependency's own aliases in a bundler's layout", () =>
      runSteps(
        [
          getDiagnostics(),
          '= ^3 problems in 1 file',
          "= Type '1' is not assignable",
          "= Type '2' is not assignable",
          "= Type '3' is not assignable",
          '$ echo "export const late = 4 as const;" > core/src/tools/late.ts',
          replaceText('app/src/main.ts', '// end', "import { late } from '@demo/core/tools/late';\nconst d: 0 = late;"),
          "= Type '4' is not assignable",
        ],
        createWorkspace(
          {
            exports: {
              '.': { import: { types: './dist/esm/index.d.ts' }, require: { types: './dist/cjs/index.d.cts' } },
              './server': './dist/esm/server/index.js',
              './tools/*': { types: './dist/esm/tools/*.d.ts' },
            },
          },
          { ...bundlerOptions, paths: { '@/*': ['./src/*'] } },
        ),
        "-- core/src/index.ts --\nexport * from './values';",
        "-- core/src/values.ts --\nexport { one } from '@/one';",
        '-- core/src/one.ts --\nexport const one = 1 as const;',
        '-- core/src/server/index.ts --\nexport const two = 2 as const;',
        '-- core/src/tools/three.ts --\nexport const three = 3 as const;',
        '-- app/src/main.ts --',
        "import { one } from '@demo/core';\nimport { two } from '@demo/core/server';",
        "import { three } from '@demo/core/tools/three';",
        'const a: 0 = one;\nconst b: 0 = two;\nconst c: 0 = three;\n// end',
      ));

    it('follow `types`, deep imports and a hoisted link to a second package', () =>
      runSteps(
        [
          'setup mkdir node_modules && ln -s ../base node_modules/base',
          getDiagnostics('app/tsconfig.json'),
          '! composite|emit',
          getDiagnostics(),
          '= ^2 problems in 1 file',
          "= Type '1' is not assignable",
          "= Type '2' is not assignable",
        ],
        createWorkspace(
          { main: 'dist/index.js', types: 'dist/index.d.ts', dependencies: { base: '*' } },
          bundlerOptions,
          bundlerOptions,
        ),
        '-- base/package.json --\n{ "name": "base", "main": "./dist/index" }',
        `-- base/tsconfig.json --\n${createTsconfig(bundlerOptions)}`,
        '-- base/src/index.ts --\nexport const one = 1 as const;',
        "-- core/src/index.ts --\nexport * from 'base';",
        '-- core/src/deep.ts --\nexport const two = 2 as const;',
        "-- app/src/main.ts --\nimport { one } from '@demo/core';\nimport { two } from '@demo/core/dist/deep';",
        'const a: 0 = one;\nconst b: 0 = two;',
      ));

    it('are incomplete while an entry point without a known source is out of date', () =>
      runSteps(
        [
          `setup mkdir core/dist && echo '${staleDeclaration}' > core/dist/bundle.d.ts`,
          getDiagnostics(),
          '= ^No problems',
          replaceText('core/src/main.ts', 'text: string', 'text: string, font: string'),
          getDiagnostics(),
          '= reads the build output of @demo/core',
          `$ echo 'export declare const measure: (a: string, b: string) => number;' > core/dist/bundle.d.ts`,
          getDiagnostics(),
          '= Expected 2 arguments',
          '! reads the build output',
        ],
        createWorkspace({ types: 'dist/bundle.d.ts' }, bundlerOptions),
        `-- core/src/main.ts --\n${measure}`,
        "-- app/src/main.ts --\nimport { measure } from '@demo/core';\nmeasure('title');",
      ));

    it('are incomplete, without a false error, if the importer cannot read a TSX entry point', () =>
      runSteps(
        [getDiagnostics(), '= unless this project sets "jsx"', '! 6142'],
        createWorkspace({ types: 'dist/index.d.ts' }, { ...bundlerOptions, jsx: 'preserve' }),
        `-- core/src/index.tsx --\n${measure}`,
        "-- app/src/main.ts --\nimport { measure } from '@demo/core';\nmeasure('title');",
      ));
  });
}

describe('a package whose dependency cannot be redirected', () => {
  const project = [
    createWorkspace({ types: 'dist/index.d.ts' }, bundlerOptions),
    `-- core/src/index.ts --\n${measure}`,
    "-- app/src/main.ts --\nimport { measure } from '@demo/core';\nmeasure('title');",
  ];
  const runSteps = (...steps) => runCase([...steps, ...project].join('\n'), { server: 'typescript7' });

  it('is incomplete if the dependency is installed as a copy', () =>
    runSteps(
      '$ rm app/node_modules/@demo/core && cp -R core app/node_modules/@demo/core && mkdir app/node_modules/@demo/core/dist',
      `$ echo '${staleDeclaration}' > app/node_modules/@demo/core/dist/index.d.ts`,
      replaceText('core/src/index.ts', 'text: string', 'text: string, font: string'),
      '= ^Unverified: .*reads the build output of @demo/core',
    ));

  it('is incomplete from when its manifest declares the dependency', () =>
    runSteps(
      `$ rm core/src/index.ts && echo '${measure}' > core/src/main.ts && echo '{ "name": "app" }' > app/package.json`,
      '$ mkdir -p node_modules/@demo && ln -s ../../core node_modules/@demo/core',
      getDiagnostics(),
      '! reads the build output',
      '$ git checkout app/package.json',
      getDiagnostics(),
      '= reads the build output of @demo/core',
    ));

  it('is incomplete in a worktree whose imports lead to the main checkout', () =>
    runSteps(
      'setup mkdir -p node_modules/@demo && ln -s ../../core node_modules/@demo/core',
      '$ git worktree add --quiet branch',
      replaceText('branch/core/src/index.ts', 'text: string', 'text: string, font: string'),
      getDiagnostics('branch/app/src/main.ts'),
      '= reads the build output of @demo/core',
    ));
});

describe('a source of a linked package', () => {
  for (const server of ['typescript7', 'typescript-language-server'] as const) {
    it(`is missing once deleted, and is found once restored, on ${server}`, () =>
      runCase(
        `
        setup mkdir -p node_modules/@s && ln -s ../../packages/a node_modules/@s/a
        > check {"files":["packages/a/src/one.ts"]}
        $ rm packages/a/src/two.ts
        > check {}
        = ^New problems: 1 in 1 file\\npackages/b/src/use.ts:1:
        ! Unverified
        $ git checkout -q .
        > check {}
        = ^Clean: .*1 problem fixed
        -- package.json --
        { "private": true, "workspaces": ["packages/*"] }
        -- .gitignore --
        node_modules
        dist
        -- packages/a/package.json --
        { "name": "@s/a", "type": "module", "exports": { "./*": { "types": "./dist/*.d.ts" } } }
        -- packages/a/tsconfig.json --
        { "compilerOptions": { "module": "preserve", "declaration": true, "rootDir": "src", "outDir": "dist" } }
        -- packages/a/src/one.ts --
        export const one = 1;
        -- packages/b/package.json --
        { "name": "@s/b", "type": "module", "dependencies": { "@s/a": "*" } }
        -- packages/b/tsconfig.json --
        { "compilerOptions": { "module": "preserve", "noEmit": true } }
        -- packages/b/src/use.ts --
        import { two } from '@s/a/two';
        two.toFixed();
        -- packages/a/src/two.ts --
        export const two = 2;
        `,
        { server },
      ));
  }
});
