// A small project for each catalog entry that the tests can install, beyond those of the conformance suite.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { installCondaEnvironment, installDebianPackage, installNpmPackage } from '../../scripts/support/provision';

export interface CatalogCase {
  /** As the catalog page shows it. */
  readonly version: string;
  /** Installs it, and returns what to put on PATH. */
  install(): string;
  /** Small and quick enough for every run. The others run with SIGHTLINE_CATALOG=all. */
  readonly light?: boolean;
  /** The first file is the one that is asked about. */
  readonly files: Record<string, string>;
  readonly env?: Record<string, string>;
  /** `unproven`: what it reports is passed on, and every verdict also says `Unverified:`. */
  readonly verdicts: 'proven' | 'unproven' | 'off';
  /** A name that its outline must hold. */
  readonly symbol: string;
  /** A replacement that puts an error in it. */
  readonly mistake: readonly [oldText: string, newText: string];
}

function npm(name: string, version: string, ...beside: string[]) {
  const install = () =>
    installNpmPackage(`${name}@${version}`, ...beside).replace(/node_modules.*/, path.join('node_modules', '.bin'));
  return { version, install };
}

function conda(folder: string, name: string, version: string) {
  return { version, install: () => path.join(installCondaEnvironment(folder, [`${name}=${version}`]), 'bin') };
}

export const catalogCases: Record<string, CatalogCase> = {
  intelephense: {
    ...npm('intelephense', '1.18.5'),
    files: { 'cart.php': '<?php\nfunction total(): int {\n  return 1;\n}\n' },
    verdicts: 'unproven',
    symbol: 'total',
    mistake: ['return 1', 'return missing()'],
  },
  'lua-language-server': {
    ...conda('lua', 'lua-language-server', '3.17'),
    light: true,
    files: { 'cart.lua': 'local function total()\n  return 1\nend\nreturn total\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['return 1', 'return 1 +'],
  },
  dart: {
    version: '3.12',
    install() {
      // conda-forge's build leaves out this file of the SDK, and the analyzer reads it at start.
      const prefix = installCondaEnvironment('dart', ['dart-sdk=3.12']);
      writeFileSync(path.join(prefix, 'version'), '3.12.0\n');
      return path.join(prefix, 'bin');
    },
    files: { 'cart.dart': 'int total() {\n  return 1;\n}\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['return 1', "return 'one'"],
  },
  gleam: {
    ...conda('gleam', 'gleam', '1.14'),
    light: true,
    files: {
      'src/cart.gleam': 'pub fn total() -> Int {\n  1\n}\n',
      'gleam.toml': 'name = "cart"\nversion = "1.0.0"\n',
    },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['  1', '  "one"'],
  },
  'r-languageserver': {
    ...conda('r', 'r-languageserver', '0.3'),
    files: { 'cart.R': 'total <- function() {\n  1\n}\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['  1', '  1 +'],
  },
  fortls: {
    version: '2.13',
    install: () => path.dirname(installDebianPackage('fortran-language-server', 'fortls')),
    files: { 'cart.f90': 'module cart\n  integer :: total\nend module cart\n' },
    verdicts: 'unproven',
    symbol: 'cart',
    mistake: ['  integer :: total\n', '  integer :: total\n  integer :: total\n'],
  },
  svelte: {
    ...npm('svelte-language-server', '0.18.8', 'typescript@5.9.3'),
    files: { 'Cart.svelte': '<script lang="ts">\n  const total: number = 1;\n</script>\n\n<p>{total}</p>\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['= 1', '= "one"'],
  },
  prisma: {
    ...npm('@prisma/language-server', '31.12.10'),
    files: { 'schema.prisma': 'model Cart {\n  id    Int @id\n  total Int\n}\n' },
    verdicts: 'unproven',
    symbol: 'Cart',
    mistake: ['total Int', 'total Missing'],
  },
  buf: {
    ...conda('buf', 'buf', '1.66'),
    light: true,
    files: {
      'cart/v1/cart.proto': 'syntax = "proto3";\n\npackage cart.v1;\n\nmessage Cart {\n  int32 total = 1;\n}\n',
      'buf.yaml': 'version: v2\n',
    },
    verdicts: 'off',
    symbol: 'Cart',
    mistake: ['int32', 'Missing'],
  },
  'bash-language-server': {
    version: '5.8.1',
    install: () =>
      [
        npm('bash-language-server', '5.8.1').install(),
        path.dirname(installDebianPackage('shellcheck', 'shellcheck')),
      ].join(path.delimiter),
    files: { 'cart.sh': '#!/bin/sh\ntotal() {\n  echo 1\n}\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['echo 1', 'if true; then echo 1'],
  },
  'docker-langserver': {
    ...npm('dockerfile-language-server-nodejs', '0.15.0'),
    light: true,
    files: { Dockerfile: 'FROM scratch\nWORKDIR /cart\n' },
    verdicts: 'proven',
    symbol: 'WORKDIR',
    mistake: ['WORKDIR', 'WORKDIRR'],
  },
  'yaml-language-server': {
    ...npm('yaml-language-server', '1.25.0'),
    light: true,
    files: { 'cart.yaml': 'total: 1\n' },
    verdicts: 'proven',
    symbol: 'total',
    mistake: ['total: 1', 'total: 1\ntotal: 2'],
  },
};
