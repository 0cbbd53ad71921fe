// Installs programs and real code for tests and benchmarks on first use. Whatever cannot be installed is an error.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { spawnSync } from 'cross-spawn';
import which from 'which';

/** The root of this repository. */
export const repository = path.resolve(__dirname, '..', '..');

export const cache = path.resolve(process.env.SIGHTLINE_CACHE ?? path.join(homedir(), '.cache', 'sightline'));

/**
 * The directory of an npm package, given as `name@1.2.3`. `beside` are installed into the same node_modules.
 * Install scripts are not run.
 */
export function installNpmPackage(spec: string, ...beside: string[]): string {
  const specs = [spec, ...beside];
  const unpinnedSpec = specs.find((each) => !/.@\d+\.\d+\.\d+/.test(each));
  if (unpinnedSpec) throw new Error(`Pin "${unpinnedSpec}" to one version, as in name@1.2.3.`);
  const prefix = path.join(cache, 'npm', specs.join('+').replaceAll('/', '_'));
  if (!existsSync(prefix)) {
    mkdirSync(path.dirname(prefix), { recursive: true });
    // The rename makes the installation atomic for an interrupted or concurrent run.
    const staging = mkdtempSync(path.join(cache, 'npm', '.staging-'));
    try {
      writeFileSync(path.join(staging, 'package.json'), '{"private":true}');
      install('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', ...specs], staging);
      if (!existsSync(prefix)) renameSync(staging, prefix);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  return path.join(prefix, 'node_modules', spec.slice(0, spec.lastIndexOf('@')));
}

/** The prefix of one conda-forge package, given as `name==1.2.3`, without its dependencies. */
export function installCondaPackage(spec: string): string {
  return installCondaEnvironment(path.join('conda', spec.replace('==', '-')), [spec], ['--no-deps']);
}

/** The prefix of a conda-forge environment that holds these packages, each given as `name=1.2`. */
export function installCondaEnvironment(name: string, specs: readonly string[], flags: readonly string[] = []): string {
  const prefix = path.join(cache, name);
  const records = path.join(prefix, 'conda-meta');
  const installed = existsSync(records) ? readdirSync(records) : [];
  const isInstalled = (spec: string) => installed.some((record) => record.startsWith(spec.replace(/=+/, '-')));
  if (!specs.every(isInstalled)) {
    if (!which.sync('micromamba', { nothrow: true })) {
      throw new Error(
        `micromamba is needed to install ${specs.join(', ')}, and is not on PATH. Install it, then run this again.`,
      );
    }
    const verb = existsSync(records) ? 'install' : 'create';
    install('micromamba', [
      verb,
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...flags,
      ...specs,
    ]);
  }
  return prefix;
}

/** The path of something that a Debian package provides: an absolute path, or the name of a program on PATH. */
export function installDebianPackage(name: string, provides: string): string {
  const find = () =>
    path.isAbsolute(provides) ? existsSync(provides) && provides : which.sync(provides, { nothrow: true });
  const present = find();
  if (present) return present;
  if (process.getuid?.() !== 0) {
    throw new Error(
      `${provides} is missing, and only root can install it. On Debian, run: sudo apt-get install ${name}`,
    );
  }
  install('apt-get', ['update', '-qq']);
  install('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300', name]);
  const found = find();
  if (!found) throw new Error(`The Debian package ${name} is installed, but ${provides} is still missing.`);
  return found;
}

function install(program: string, args: string[], cwd?: string): void {
  const command = [program, ...args].join(' ');
  console.error(`Installing: ${command}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error(`"${command}" failed.\n${error?.message ?? stdout + stderr}`);
}
