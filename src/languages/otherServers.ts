import { type ServerDefinition, createMarkers, createPypiInstall, mapFileTypes } from './serverDefinition';

/** The built-in servers that no language adapter defines. */
export const otherServers: readonly ServerDefinition[] = [
  {
    name: 'kotlin-lsp',
    language: 'Kotlin',
    fields: {
      command: 'kotlin-lsp',
      args: ['--stdio'],
      extensionToLanguage: mapFileTypes({ kotlin: '.kt .kts' }),
      startupTimeout: 120_000,
    },
    workspaceMarkers: createMarkers('settings.gradle', 'settings.gradle.kts'),
    install: { page: 'https://github.com/Kotlin/kotlin-lsp' },
  },
  {
    name: 'metals',
    language: 'Scala',
    fields: {
      command: 'metals',
      extensionToLanguage: mapFileTypes({ scala: '.scala .sbt' }),
      rootMarkers: ['build.sbt', 'build.mill'],
      startupTimeout: 120_000,
    },
    install: { commands: ['cs install metals'] },
  },
  {
    name: 'csharp-ls',
    language: 'C#',
    fields: { command: 'csharp-ls', extensionToLanguage: mapFileTypes({ csharp: '.cs' }), rootMarkers: ['*.csproj'] },
    workspaceMarkers: createMarkers('*.sln', '*.slnx'),
    install: { commands: ['dotnet tool install --global csharp-ls'] },
  },
  {
    name: 'sourcekit-lsp',
    language: 'Swift',
    fields: {
      command: 'sourcekit-lsp',
      extensionToLanguage: mapFileTypes({ swift: '.swift' }),
      rootMarkers: ['Package.swift'],
    },
    install: { page: 'https://www.swift.org/install' },
  },
  {
    name: 'ruby-lsp',
    language: 'Ruby',
    fields: {
      command: 'ruby-lsp',
      extensionToLanguage: mapFileTypes({ ruby: '.rb .rake .gemspec .ru Gemfile Rakefile', erb: '.erb' }),
      rootMarkers: ['Gemfile'],
    },
    install: { commands: ['gem install ruby-lsp'] },
  },
  {
    name: 'intelephense',
    language: 'PHP',
    fields: { command: 'intelephense', args: ['--stdio'], extensionToLanguage: mapFileTypes({ php: '.php' }) },
    install: { commands: ['npm install -g intelephense'] },
    // It reports no diagnostics until indexing has finished.
    profile: { programPattern: /\bintelephense\b/i, readiness: { log: /Indexing finished/ }, opensWhenReady: true },
  },
  {
    name: 'lua-language-server',
    language: 'Lua',
    fields: {
      command: 'lua-language-server',
      extensionToLanguage: mapFileTypes({ lua: '.lua' }),
      rootMarkers: ['.luarc.json', '.luarc.jsonc'],
    },
    install: { page: 'https://luals.github.io' },
    // It pushes a file's diagnostics in several parts. Its pull, a preview feature, returns an empty list after the
    // last part.
    profile: {
      programPattern: /\blua-language-server\b|^sumneko\.lua$/i,
      args: ['--preview'],
      pushCompletion: { afterRequest: 'textDocument/diagnostic' },
    },
  },
  {
    name: 'dart',
    language: 'Dart',
    fields: {
      command: 'dart',
      args: ['--suppress-analytics', 'language-server'],
      extensionToLanguage: mapFileTypes({ dart: '.dart' }),
    },
    install: { page: 'https://dart.dev/get-dart' },
    profile: {
      programPattern: /^dart(\.\w+)? .*language-server|^Dart SDK LSP/i,
      pushCompletion: { afterRequest: 'textDocument/documentSymbol' },
    },
  },
  {
    name: 'zls',
    language: 'Zig',
    fields: { command: 'zls', extensionToLanguage: mapFileTypes({ zig: '.zig' }), rootMarkers: ['build.zig'] },
    install: { page: 'https://github.com/zigtools/zls' },
  },
  {
    name: 'haskell-language-server',
    language: 'Haskell',
    fields: {
      command: 'haskell-language-server-wrapper',
      args: ['--lsp'],
      extensionToLanguage: mapFileTypes({ haskell: '.hs' }),
      rootMarkers: ['*.cabal', 'package.yaml'],
    },
    workspaceMarkers: createMarkers('hie.yaml', 'cabal.project', 'stack.yaml'),
    install: { commands: ['ghcup install hls'] },
  },
  {
    name: 'ocamllsp',
    language: 'OCaml',
    fields: {
      command: 'ocamllsp',
      extensionToLanguage: mapFileTypes({ ocaml: '.ml', 'ocaml.interface': '.mli' }),
      rootMarkers: ['dune-project'],
    },
    workspaceMarkers: createMarkers('dune-workspace'),
    install: { commands: ['opam install ocaml-lsp-server'] },
  },
  {
    name: 'elixir-ls',
    language: 'Elixir',
    fields: {
      command: 'elixir-ls',
      extensionToLanguage: mapFileTypes({ elixir: '.ex .exs' }),
      rootMarkers: ['mix.exs'],
    },
    workspaceMarkers: [{ file: 'mix.exs', containing: /\bapps_path:/ }],
    install: { page: 'https://github.com/elixir-lsp/elixir-ls' },
  },
  {
    name: 'gleam',
    language: 'Gleam',
    fields: {
      command: 'gleam',
      args: ['lsp'],
      extensionToLanguage: mapFileTypes({ gleam: '.gleam' }),
      rootMarkers: ['gleam.toml'],
    },
    install: { page: 'https://gleam.run' },
    // It compiles before it responds to any request.
    profile: {
      programPattern: /^gleam(\.exe)? lsp\b/i,
      pushCompletion: { afterRequest: 'textDocument/documentSymbol' },
    },
  },
  {
    name: 'clojure-lsp',
    language: 'Clojure',
    fields: {
      command: 'clojure-lsp',
      extensionToLanguage: mapFileTypes({ clojure: '.clj .cljs .cljc' }),
      rootMarkers: ['deps.edn', 'project.clj'],
    },
    install: { page: 'https://clojure-lsp.io' },
  },
  {
    name: 'r-languageserver',
    language: 'R',
    fields: {
      command: 'R',
      args: ['--no-echo', '-e', 'languageserver::run()'],
      extensionToLanguage: mapFileTypes({ r: '.r' }),
      rootMarkers: ['DESCRIPTION'],
    },
    install: { page: 'https://github.com/REditorSupport/languageserver' },
  },
  {
    name: 'fortls',
    language: 'Fortran',
    fields: {
      command: 'fortls',
      extensionToLanguage: mapFileTypes({ fortran: '.f90 .f95 .f03 .f08' }),
      rootMarkers: ['.fortls', 'fpm.toml'],
    },
    install: createPypiInstall('fortls'),
  },
  {
    name: 'svelte',
    language: 'Svelte',
    fields: {
      command: 'svelteserver',
      args: ['--stdio'],
      extensionToLanguage: mapFileTypes({ svelte: '.svelte' }),
      rootMarkers: ['package.json'],
    },
    install: { commands: ['npm install -g svelte-language-server'] },
  },
  {
    name: 'terraform-ls',
    language: 'Terraform',
    fields: {
      command: 'terraform-ls',
      args: ['serve'],
      extensionToLanguage: mapFileTypes({ terraform: '.tf', 'terraform-vars': '.tfvars' }),
    },
    optional: true,
    install: { page: 'https://github.com/hashicorp/terraform-ls' },
  },
  {
    name: 'prisma',
    language: 'Prisma',
    fields: {
      command: 'prisma-language-server',
      args: ['--stdio'],
      extensionToLanguage: mapFileTypes({ prisma: '.prisma' }),
      rootMarkers: ['package.json'],
    },
    optional: true,
    install: { commands: ['npm install -g @prisma/language-server'] },
    // It crashes if its section of the settings is missing.
    profile: { programPattern: /\bprisma[-/]language-server\b/i, settings: { prisma: {} } },
  },
  {
    name: 'buf',
    language: 'Protocol Buffers',
    // Its first push for a file with errors is empty.
    fields: {
      command: 'buf',
      args: ['lsp', 'serve'],
      extensionToLanguage: mapFileTypes({ proto: '.proto' }),
      rootMarkers: ['buf.yaml'],
      diagnostics: false,
    },
    optional: true,
    install: { commands: ['npm install -g @bufbuild/buf'] },
  },
  {
    name: 'bash-language-server',
    language: 'Shell',
    fields: {
      command: 'bash-language-server',
      args: ['start'],
      extensionToLanguage: mapFileTypes({ shellscript: '.sh .bash' }),
    },
    optional: true,
    install: { commands: ['npm install -g bash-language-server'] },
    profile: {
      programPattern: /\bbash-language-server\b/i,
      readiness: { log: /BackgroundAnalysis: (Completed|failed)/ },
      opensWhenReady: true,
    },
  },
  {
    name: 'docker-langserver',
    language: 'Dockerfile',
    fields: {
      command: 'docker-langserver',
      args: ['--stdio'],
      extensionToLanguage: mapFileTypes({ dockerfile: 'Dockerfile Containerfile' }),
    },
    optional: true,
    install: { commands: ['npm install -g dockerfile-language-server-nodejs'] },
    profile: { programPattern: /\bdocker-langserver\b/i, pushCompletion: 'firstAfterOpen' },
  },
  {
    name: 'yaml-language-server',
    language: 'YAML',
    fields: {
      command: 'yaml-language-server',
      args: ['--stdio'],
      extensionToLanguage: mapFileTypes({ yaml: '.yaml .yml' }),
    },
    optional: true,
    install: { commands: ['npm install -g yaml-language-server'] },
    // Otherwise it downloads a catalog of schemas.
    profile: {
      programPattern: /\byaml-language-server\b/i,
      pushCompletion: 'firstAfterOpen',
      settings: { yaml: { schemaStore: { enable: false } } },
    },
  },
];
