// The pinned servers and real code that the tests run on. Each function installs what it names, and returns its path.
import { cpSync, existsSync, realpathSync, renameSync } from 'node:fs';
import { devNull } from 'node:os';
import path from 'node:path';
import {
  cache,
  installCondaEnvironment,
  installCondaPackage,
  installDebianPackage,
  installNpmPackage,
} from '../../scripts/support/provision';

/** Package directories. */
export const packages = {
  typescript7: () => installNpmPackage('typescript@7.1.2'),
  typescript5: () => installNpmPackage('typescript@5.9.3'),
  vtsls: () => installNpmPackage('@vtsls/language-server@0.3.0'),
  pyright: () => installNpmPackage('pyright@1.1.414'),
  vue: () => installNpmPackage('vue-tsc@3.4.6', 'vue@3.5.49', 'typescript@5.9.3'),
  svelte: () =>
    installNpmPackage(
      'svelte-check@4.8.2',
      'svelte@5.66.0',
      'svelte-language-server@0.18.8',
      'typescript-svelte-plugin@0.3.53',
      'typescript@5.9.3',
    ),
  astro: () => installNpmPackage('@astrojs/check@0.9.12', 'astro@7.5.8', 'typescript@5.9.3'),
  deno: () => installNpmPackage('deno@2.9.10'),
  eslint: () => installNpmPackage('eslint@10.17.0', 'typescript-eslint@8.80.0', 'typescript@5.9.3'),
  biome: () => installNpmPackage('@biomejs/biome@2.6.13'),
  oxlint: () => installNpmPackage('oxlint@1.101.0'),
  rxjs: () => installNpmPackage('rxjs@7.8.2'),
  django: () => installDebianPackage('python3-django', '/usr/lib/python3/dist-packages/django'),
  pflag: () => installDebianPackage('golang-github-spf13-pflag-dev', '/usr/share/gocode/src/github.com/spf13/pflag'),
};

/** Executables. Those from npm are scripts that begin with `#!/usr/bin/env node`. */
export const programs = {
  tsc7: () => path.join(packages.typescript7(), 'bin', 'tsc'),
  tsc5: () => path.join(packages.typescript5(), 'bin', 'tsc'),
  vtsls: () => path.join(packages.vtsls(), 'bin', 'vtsls.js'),
  pyright: () => path.join(packages.pyright(), 'index.js'),
  pyrightLangserver: () => path.join(packages.pyright(), 'langserver.index.js'),
  basedpyrightLangserver: () => path.join(installNpmPackage('basedpyright@1.40.1'), 'langserver.index.js'),
  pyrefly: () => path.join(installCondaPackage('pyrefly==0.59.1'), 'bin', 'pyrefly'),
  jdtls: () => path.join(getJavaPrefix(), 'libexec', 'jdtls', 'bin', 'jdtls'),
  javac: () => path.join(getJavaPrefix(), 'bin', 'javac'),
  ty: () => path.join(getServerBinDirectory(), 'ty'),
  ruff: () => path.join(getServerBinDirectory(), 'ruff'),
  pylsp: () => path.join(getServerBinDirectory(), 'pylsp'),
  python: () => path.join(getServerBinDirectory(), 'python'),
  gopls: () => path.join(getServerBinDirectory(), 'gopls'),
  go: () => path.join(getServerBinDirectory(), 'go'),
  mypy: () => path.join(installCondaEnvironment('mypy', ['mypy=2.3']), 'bin', 'mypy'),
  gcc: () => installDebianPackage('gcc', 'gcc'),
  make: () => installDebianPackage('make', 'make'),
  clangd: () => installDebianPackage('clangd', 'clangd'),
};

/** The directory that contains ty, ruff, pylsp, python, gopls and go. */
export function getServerBinDirectory(): string {
  const specs = ['ty=0.0.28', 'ruff=0.16', 'gopls=0.20', 'go-nocgo=1.26', 'python-lsp-server=1.14', 'pyflakes=3.2'];
  return path.join(installCondaEnvironment('servers', specs), 'bin');
}

/** Entries for Debian's rust-analyzer and cargo, which run offline and without rustup. */
export function getRustEntries() {
  installDebianPackage('cargo-web', '/usr/share/cargo/bin/cargo');
  const command = installDebianPackage('rust-web-analyzer', '/usr/bin/rust-analyzer');
  const env = {
    PATH: '/usr/bin:/bin',
    CARGO: '/usr/bin/cargo',
    RUSTC: '/usr/bin/rustc',
    CARGO_NET_OFFLINE: 'true',
    RUST_SRC_PATH: getRustLibrary(),
  };
  return {
    'rust-analyzer': { command, env, requestTimeout: 120_000, diagnosticWaitTimeout: 60_000 },
    cargo: { command: env.CARGO, env },
  };
}

/** The standard library's sources without their workspace manifest, whose dependencies cannot be fetched offline. */
function getRustLibrary(): string {
  const source = realpathSync(installDebianPackage('rust-web-src', '/usr/lib/rustlib/src/rust/library'));
  const library = path.join(cache, 'rust', path.basename(path.dirname(source)));
  if (existsSync(library)) return library;
  const staging = `${library}.${process.pid}`;
  const omitted = ['Cargo.toml', 'Cargo.lock', 'vendor'].map((name) => path.join(source, name));
  cpSync(source, staging, { recursive: true, filter: (file) => !omitted.includes(file) });
  renameSync(staging, library);
  return library;
}

export function getJavaPrefix(): string {
  return installCondaEnvironment('java', ['jdtls=1.57', 'openjdk=25']);
}

/** The launcher script of jdtls needs a JDK and Python. */
export function getJavaEnvironment(): Record<string, string> {
  const prefix = getJavaPrefix();
  return {
    PATH: path.join(prefix, 'bin') + path.delimiter + process.env.PATH,
    JAVA_HOME: path.join(prefix, 'lib', 'jvm'),
    // Without the optimizing compiler, a short-lived JVM starts sooner. The empty hosts file keeps jdtls off the network.
    JAVA_TOOL_OPTIONS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.net.hosts.file=${devNull}`,
  };
}

/** What gopls and go need in their environment: `go` on PATH, and no network. */
export function getGoEnvironment(): Record<string, string> {
  return {
    PATH: getServerBinDirectory() + path.delimiter + process.env.PATH,
    GOTOOLCHAIN: 'local',
    GOPROXY: 'off',
    CGO_ENABLED: '0',
  };
}
