import path from 'node:path';
import { isRecord } from '../../base/json';
import {
  type ExecutionContext,
  type ExecutionSettings,
  type ExecutionSupport,
  getNestedValue,
  listParentDirectories,
  parseToml,
  selectSettings,
} from '../executionSupport';

const TOOLCHAIN_FILES =
  /\/(\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?|\.?rust-analyzer\.toml|\.?rust-project\.json)$/;

/** rust-analyzer and `cargo check` run build scripts, procedural macros and the configured compiler wrapper. */
export const rustExecution: ExecutionSupport = {
  getExecutionSettings(context) {
    const { file, normalizedPath, text, readText } = context;
    if (TOOLCHAIN_FILES.test(normalizedPath)) return { 'the Rust toolchain configuration': text };
    if (normalizedPath.endsWith('/cargo.toml')) return getManifestSettings(context);
    for (const directory of listParentDirectories(file)) {
      const manifestText = readText(path.join(directory, 'Cargo.toml'));
      if (manifestText === undefined) continue;
      const manifest = parseToml(manifestText);
      if (findBuildScript(manifest, directory)?.toLowerCase() === file.toLowerCase())
        return { 'a Cargo build script': text };
      if (normalizedPath.endsWith('.rs') && isProcMacro(manifest)) return { 'a procedural macro': text };
    }
    // A build script would run as soon as a manifest appears beside it. In src/, the name is an ordinary module.
    return /(?<!\/src(\/.*)?)\/build\.rs$/.test(normalizedPath) ? { 'a Cargo build script': text } : {};
  },
};

function getManifestSettings({ file, text, readText }: ExecutionContext): ExecutionSettings {
  if (text === undefined) return {};
  const manifest = parseToml(text);
  const buildScript = findBuildScript(manifest, path.dirname(file));
  const targets = getNestedValue(manifest, 'target');
  const tables = [manifest, getNestedValue(manifest, 'workspace'), ...Object.values(isRecord(targets) ? targets : {})];
  const listDependencies = (kinds: readonly string[]): [string, unknown][] =>
    tables.flatMap((table) =>
      kinds
        .map((kind) => getNestedValue(table, kind))
        .filter(isRecord)
        .flatMap(Object.entries),
    );
  const dependencies = [
    ...listDependencies(['build-dependencies', 'build_dependencies']),
    ...listDependencies(['dependencies', 'dev-dependencies', 'dev_dependencies']).filter(
      ([, source]) => getNestedValue(source, 'git') !== undefined,
    ),
  ];
  return {
    ...selectSettings(manifest, ['package.build', 'patch', 'replace']),
    ...Object.fromEntries(dependencies.map(([name, source]) => [`the dependency ${name}`, source])),
    'a Cargo build script': buildScript && readText(buildScript),
    'a procedural macro': isProcMacro(manifest) ? getNestedValue(manifest, 'lib') : undefined,
  };
}

function findBuildScript(manifest: unknown, directory: string): string | undefined {
  const build = getNestedValue(manifest, 'package.build');
  return build === false ? undefined : path.resolve(directory, typeof build === 'string' ? build : 'build.rs');
}

function isProcMacro(manifest: unknown): boolean {
  const getValue = (key: string): unknown => getNestedValue(manifest, `lib.${key}`);
  return (
    ['proc-macro', 'proc_macro'].some((key) => getValue(key) === true) ||
    ['crate-type', 'crate_type'].flatMap(getValue).includes('proc-macro')
  );
}
