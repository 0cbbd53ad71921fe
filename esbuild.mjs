// Builds dist/: the bundles, the files copied beside them, and the licence notices for both.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';

process.chdir(import.meta.dirname);

const nodeOptions = {
  platform: 'node',
  // The Node.js of the oldest supported editor. Hooks and MCP run dist/cli.js and dist/mcp.js on it too.
  target: 'node22.22',
  // jsonc-parser's UMD entry hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

// The largest libraries are bundles of their own, so that the extension host can yield between loading them, and
// the engine and the language client share the protocol.
const libraries = [
  {
    name: 'protocol',
    entry: 'vscode-languageserver-protocol/node',
    filter: /^vscode-(languageserver-protocol|jsonrpc)(\/node)?$/,
  },
  { name: 'encodings', entry: 'iconv-lite', filter: /^iconv-lite$/ },
  { name: 'linguist', entry: 'linguist-languages', filter: /^linguist-languages$/ },
];
const separateLibraries = {
  name: 'separate libraries',
  setup({ onResolve }) {
    for (const { name, filter } of libraries) onResolve({ filter }, () => ({ path: `./${name}`, external: true }));
  },
};

// esbuild would copy the editor's several hundred exports once for each file that imports them.
const oneEditorImport = {
  name: 'one editor import',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/, namespace: 'file' }, ({ kind }) =>
      kind === 'import-statement' ? { path: 'editor', namespace: 'editor' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'editor' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

// PrivateClient registers no editor feature, and loading them all would hold up a window's first answer.
const NEEDED_BY_CLIENT = /^\.\/(client|features|progressPart|codeConverter|protocolConverter|textSynchronization)$/;
const noEditorFeatures = {
  name: 'no editor features',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/\w+$/ }, ({ importer, path: name }) =>
      /vscode-languageclient.lib.common.(client|api)\.js$/.test(importer) && !NEEDED_BY_CLIENT.test(name)
        ? { path: name, namespace: 'inert' }
        : undefined,
    );
    // The client still constructs each feature, before it offers it to `registerFeature`.
    onLoad({ filter: /./, namespace: 'inert' }, () => ({
      contents: 'module.exports = new Proxy({}, { get: () => class {} });',
    }));
  },
};

// tree-sitter finds its WebAssembly files beside its own script, so it is copied and not bundled.
const copiedTreeSitter = {
  name: 'copied tree-sitter',
  setup({ onResolve }) {
    onResolve({ filter: /^@vscode\/tree-sitter-wasm$/ }, () => ({
      path: '../tree-sitter/tree-sitter.js',
      external: true,
    }));
  },
};

const { adapters } = await tsImport('./src/languages/registry.ts', import.meta.url);
const grammars = new Set(adapters.flatMap(({ syntax }) => syntax?.grammars ?? []));

// These run as processes of their own, and the engine finds them beside its script.
const processScripts = ['eslintServer', 'biomeLauncher'];
const scriptImports = processScripts.map((name) => `./${name}`);

const bundles = [
  // Activation pays only for the registrations. The engine and the language client are each loaded on first use.
  {
    ...nodeOptions,
    entryPoints: ['src/extension.ts'],
    outfile: 'dist/extension.js',
    external: ['vscode'],
    plugins: [oneEditorImport],
  },
  {
    ...nodeOptions,
    entryPoints: ['src/hosts/vscode/engine.ts'],
    outfile: 'dist/editor/engine.js',
    external: ['vscode', './client', './syntaxThread', ...scriptImports],
    plugins: [separateLibraries, oneEditorImport],
  },
  {
    ...nodeOptions,
    entryPoints: ['src/hosts/vscode/client.ts'],
    outfile: 'dist/editor/client.js',
    external: ['vscode'],
    plugins: [separateLibraries, noEditorFeatures],
  },
  {
    ...nodeOptions,
    entryPoints: ['src/languages/syntaxThread.ts'],
    outfile: 'dist/editor/syntaxThread.js',
    external: ['./syntaxThread', ...scriptImports],
    plugins: [separateLibraries, copiedTreeSitter],
  },
  ...processScripts.map((name) => ({
    ...nodeOptions,
    entryPoints: [`src/languages/typescript/${name}.ts`],
    outfile: `dist/editor/${name}.js`,
    plugins: [separateLibraries],
  })),
  ...libraries.map(({ name, entry }) => ({ ...nodeOptions, entryPoints: [entry], outfile: `dist/editor/${name}.js` })),
  // A hook runs on every edit, so it must not pay for parsing the MCP SDK.
  { ...nodeOptions, entryPoints: ['src/bridge/cli.ts'], outfile: 'dist/cli.js', external: ['./mcp', './mcp.js'] },
  { ...nodeOptions, entryPoints: ['src/bridge/mcp.ts'], outfile: 'dist/mcp.js' },
  {
    entryPoints: ['src/panel/main.tsx'],
    outfile: 'dist/panel.js',
    target: 'es2022',
    jsx: 'automatic',
    jsxImportSource: 'preact',
  },
];

const copies = [
  {
    from: 'node_modules/@vscode/tree-sitter-wasm',
    into: 'dist/tree-sitter',
    base: 'wasm',
    files: ['tree-sitter.js', 'tree-sitter.wasm', ...[...grammars].map((grammar) => `tree-sitter-${grammar}.wasm`)],
  },
  { from: 'node_modules/@vscode/codicons', into: 'dist/codicons', base: 'dist', files: ['codicon.css', 'codicon.ttf'] },
  {
    from: 'node_modules/typescript-language-server',
    into: 'dist/typescript-language-server',
    base: '',
    files: ['package.json', 'lib/cli.mjs'],
  },
];

function listBundledPackages(metafile) {
  return Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([file]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
}

function createNotice(directory) {
  const { name, version, license } = JSON.parse(readFileSync(path.join(directory, 'package.json'), 'utf8'));
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file))
    .map((file) => readFileSync(path.join(directory, file), 'utf8').trim());
  if (texts.length === 0) throw new Error(`${name} is shipped in dist/, but has no licence file to ship with it.`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');

const results = await Promise.all(
  bundles.map((bundle) =>
    build({ bundle: true, minify: true, metafile: true, legalComments: 'none', logLevel: 'warning', ...bundle }),
  ),
);

for (const { from, into, base, files } of copies) {
  for (const file of files) cpSync(path.join(from, base, file), path.join(into, file));
}

const { createJsonSchemas } = await tsImport('./src/config/jsonSchema.ts', import.meta.url);
writeFileSync('dist/lsp.schema.json', JSON.stringify(createJsonSchemas().file));

// The engine finds the plugin beside its own script.
cpSync('src/languages/typescript/tsserverPlugin', 'dist/editor/tsserverPlugin', { recursive: true });

const shipped = [
  ...results.flatMap((result) => listBundledPackages(result.metafile)),
  ...copies.map((copy) => copy.from),
];
const notices = [...new Set([...new Set(shipped)].map(createNotice))].sort();
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `${['Sightline includes this software.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`,
);
